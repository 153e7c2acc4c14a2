/* Draws random kernels and adds them to the graph. */
#include "model.h"

/* Returns the number of elements within it. */
static int draw_reach(fr_operand *operand, int rank)
{
    const bool symmetric = chance(50), far = chance(8);
    int volume = 1;
    for (int axis = 0; axis < rank; axis++) {
        if (rank > 1 && chance(15 * rank - 10))
            continue;
        const int radius = far ? between(3, 12) : between(1, 2);
        operand->lo[axis] = symmetric ? -radius : between(-radius - 1, radius);
        operand->hi[axis] = symmetric ? radius : operand->lo[axis] + between(0, radius + 1);
        volume *= operand->hi[axis] - operand->lo[axis] + 1;
    }
    return volume;
}

static void draw_stencil(reading *read)
{
    fr_operand *operand = &read->operand;
    operand->access = FR_STENCIL;
    const int volume = draw_reach(operand, read->source->rank);
    read->style = chance(40) && volume <= 15 ? IN_LOOP
                  : chance(20)               ? FROM_DATA
                  : chance(35)               ? THROUGH_HELPER
                                             : LITERAL;
    read->tap_count = between(2, MAX_TAPS);
    for (int tap = 0; tap < read->tap_count; tap++) {
        for (int axis = 0; axis < read->source->rank; axis++) {
            const int lo = operand->lo[axis], hi = operand->hi[axis];
            read->taps[tap][axis] = chance(40) ? between(lo, hi) : chance(50) ? lo : hi;
        }
    }
}

static void draw_borders(fr_operand *operand)
{
    const fr_border common = chance(30) ? FR_CLAMP : m.resamples && chance(30) ? FR_WRAP : random_border();
    const bool mixed = chance(m.resamples ? 15 : 35);
    for (int axis = 0; axis < FR_MAX_RANK; axis++)
        operand->border[axis] = mixed ? random_border() : common;
    operand->fill = random_fill();
}

static reading random_reading(const kernel *recipe, int i)
{
    const bool gathers = recipe->form == RAW || chance(recipe->like->rank ? 13 : 50);
    reading read = {.source = gathers               ? pick(has_axes, NULL)
                              : i > 0 && chance(20) ? pick(is_single, NULL)
                                                    : NULL};
    if (!read.source)
        read.source = i == 0 ? recipe->like : pick(same_shape, recipe->like);
    read.operand = fr_point(i == 0 ? "a" : i == 1 ? "x" : "src", read.source->handle);
    read.guarded = chance(10);
    if (read.source->rank == 0)
        return read;
    draw_borders(&read.operand);
    if (gathers) {
        const bool linear = m.everything && read.source->modest && is_float(read.source->type) && chance(60);
        read.operand.access = linear ? FR_LINEAR : FR_GATHER;
        read.style = recipe->like->rank == 0 || chance(50) ? FROM_DATA : LITERAL;
    } else if (chance(70)) {
        draw_stencil(&read);
    }
    return read;
}

kernel random_kernel(value *like)
{
    kernel recipe = {.like = like};
    const bool special = m.everything && like->rank > 0 && chance(16);
    const bool may_be_raw = like->rank <= 3 && like->length != ON_DEVICE;
    recipe.form = !special ? MAP : may_be_raw && chance(40) ? RAW : SWEEP;
    recipe.factor = (uint32_t)between(1 << 20, INT32_MAX) | 1;
    recipe.spelling = between(0, 255);
    recipe.axis = like->rank ? between(0, like->rank - 1) : 0;
    recipe.reverse = chance(50);
    recipe.starts = chance(50);
    recipe.hashes_position = chance(25);
    recipe.read_count = chance(4) ? 0 : chance(55) ? 1 : between(2, MAX_READS);
    for (int i = 0; i < recipe.read_count; i++)
        recipe.reads[i] = random_reading(&recipe, i);
    if (!recipe.read_count || recipe.reads[0].operand.access >= FR_GATHER)
        recipe.hashes_position = true;
    if (chance(25))
        recipe.routine = draw_routine(recipe.read_count && recipe.reads[0].operand.access <= FR_STENCIL);
    recipe.result_count = chance(80) ? 1 : between(2, MAX_RESULTS);
    for (int i = 0; i < recipe.result_count; i++) {
        result *out = &recipe.results[i];
        out->inexact = i > 0 && recipe.form == MAP && chance(25);
        out->type = out->inexact ? FR_F32 : recipe.form == RAW ? widened(random_type()) : random_type();
        out->sparse = chance(10);
    }
    return recipe;
}

static void declare_raw(const kernel *recipe, const fr_kernel_desc *desc)
{
    fr_raw_desc raw = *fr_raw_desc(.workgroup = {0});
    for (int axis = 0; axis < recipe->like->rank; axis++) {
        raw.workgroup[axis] = 8 >> axis;
        raw.groups[axis] = fr_extent(g, fr_size_of(g, desc->like, axis), FR_CEIL_DIV, fr_int(g, 8 >> axis));
    }
    fr_raw(g, &raw, desc);
}

value *add_kernel(const kernel *recipe)
{
    fr_operand operands[MAX_READS];
    fr_result results[MAX_RESULTS];
    fr_value handles[MAX_RESULTS] = {{0}};
    bool shaped = recipe->like->rank == 0;
    for (int i = 0; i < recipe->read_count; i++) {
        operands[i] = recipe->reads[i].operand;
        use(recipe->reads[i].source);
        shaped = shaped || (operands[i].access <= FR_STENCIL && recipe->reads[i].source->rank > 0);
    }
    for (int i = 0; i < recipe->result_count; i++)
        results[i] = fr_out_to(result_name(i), recipe->results[i].type, &handles[i]);
    const fr_kernel_desc *desc = fr_kernel_desc(.name = format("v%d", m.value_count),
                                                .inputs = {operands, recipe->read_count, sizeof *operands},
                                                .outputs = {results, recipe->result_count, sizeof *results},
                                                .helpers = helpers_of(recipe), .glsl = body_of(recipe),
                                                .like = shaped ? (fr_value){0} : recipe->like->handle);
    if (recipe->form == RAW)
        declare_raw(recipe, desc);
    else if (recipe->form == SWEEP)
        fr_sweep(g,
                 fr_sweep_desc(.along = FR_X << recipe->axis, .reverse = recipe->reverse,
                               .start = recipe->starts ? "o = fr_typeof(o)(3);" : NULL),
                 desc);
    else
        fr_map(g, desc);

    node *added = add_node(evaluate_kernel);
    added->kernel = *recipe;
    for (int i = 0; i < recipe->result_count; i++) {
        added->out[i] = add_value(handles[i], recipe->like);
        added->out[i]->modest = true;
        added->out[i]->hidden = added->out[i]->inexact = recipe->results[i].inexact;
    }
    return added->out[0];
}

value *add_kernel_for(value *like, fr_type type, range numbers)
{
    kernel recipe = random_kernel(like);
    while (recipe.form == RAW && type != widened(type))
        recipe = random_kernel(like);
    if (numbers.first < 0 && !is_signed(type))
        numbers.first = 0;
    recipe.results[0] = (result){.type = type, .range = numbers};
    return add_kernel(&recipe);
}

void add_mapped_gather(value *like, value *source, const axis_map *maps)
{
    kernel recipe = random_kernel(like);
    reading *read = &recipe.reads[0];
    *read = (reading){source, fr_gather("a", source->handle), MAPPED, .tap_count = between(1, MAX_TAPS)};
    draw_borders(&read->operand);
    for (int axis = 0; axis < source->rank; axis++) {
        read->maps[axis] = maps[axis];
        for (int tap = 1; tap < read->tap_count; tap++)
            read->taps[tap][axis] = chance(50) ? between(-2, 2) : 0;
    }
    recipe.read_count += !recipe.read_count;
    recipe.routine = NULL;
    add_kernel(&recipe);
}

/* Repeats the last kernel, which the scheduler should then compute once, or changes one thing in it that
 * the text of its body does not show. */
void add_twin_kernel(void)
{
    const node *last = &m.nodes[m.node_count - 1];
    if (last->evaluate != evaluate_kernel || last->out[0]->hidden)
        return;
    kernel twin = last->kernel;
    switch (between(0, 4)) {
    case 0:
        draw_borders(&twin.reads[0].operand);
        break;
    case 1:
        twin.reads[0].operand.fill = random_fill();
        break;
    case 2:
        twin.factor += 2;
        break;
    default:
        break;
    }
    add_kernel(&twin);
}
