/* Random reductions, scans, windows, selections and scatters. */
#include "model.h"

static bool is_scalar(const value *candidate)
{
    return FR_COMPONENTS(candidate->type) == 1;
}

/* `source` if `op` takes it and gives an exact answer, or else a kernel on it for which that holds. */
static value *operand_for(fr_op op, value *source)
{
    const bool floats = is_float(source->type);
    if (op == COMPOSE)
        return add_kernel_for(source, FR_VEC(FR_U32, 2), (range){1 << 20, 1, 2});
    if (op == FR_PRODUCT || ((op == FR_AND || op == FR_OR) && floats))
        return add_kernel_for(source, FR_VEC(FR_I16, FR_COMPONENTS(source->type)), (range){500, -499, 2});
    if ((op == FR_SUM && floats) || (op >= FR_ARGMIN && !is_scalar(source)))
        return add_kernel_for(source, op == FR_SUM ? source->type : FR_SCALAR(source->type), SMALL_RANGE);
    return source;
}

static fr_fold_desc fold_of(const node *self)
{
    if (self->op == COMPOSE)
        return *fr_fold_desc(COMPOSE_GLSL, .axes = self->axes, .exclusive = self->flag);
    return *fr_fold_desc(.op = self->op, .axes = self->axes, .exclusive = self->flag);
}

static void evaluate_reduce(const node *self)
{
    self->out[0]->data = grid_reduce(self->in[0]->data, self->op, self->axes);
}

static void add_reduce(value *source)
{
    node draft = {.op = chance(20) ? COMPOSE : chance(25) ? FR_SUM : between(FR_SUM, FR_ARGMAX)};
    draft.axes = chance(35) ? 0 : between(1, (1 << source->rank) - 1);
    draft.in[0] = operand_for(draft.op, source);
    node *self = add_drafted_node(evaluate_reduce, &draft);
    const fr_fold_desc fold = fold_of(self);
    self->out[0] = add_value(fr_reduce(g, use(self->in[0]), &fold), NULL);
    self->out[0]->length = self->out[0]->rank ? source->length : FIXED;
}

static void evaluate_scan(const node *self)
{
    self->out[0]->data = grid_scan(self->in[0]->data, self->op, self->count, self->flag);
}

static void add_scan(value *source)
{
    node draft = {.op = chance(25) ? COMPOSE : chance(35) ? FR_SUM : between(FR_SUM, FR_OR)};
    draft.count = between(0, source->rank - 1);
    draft.axes = FR_X << draft.count;
    draft.flag = chance(40);
    draft.in[0] = operand_for(draft.op, source);
    node *self = add_drafted_node(evaluate_scan, &draft);
    const fr_fold_desc fold = fold_of(self);
    self->out[0] = add_value(fr_scan(g, use(self->in[0]), &fold), source);
}

static fr_op sum_min_or_max(void)
{
    return chance(50) ? FR_SUM : between(FR_MIN, FR_MAX);
}

static void evaluate_window(const node *self)
{
    place radius = {{0}};
    for (int axis = 0; axis < FR_MAX_RANK; axis++)
        radius.at[axis] = self->sizes[axis] ? integer_in(self->sizes[axis]) : 0;
    self->out[0]->data = grid_window(self->in[0]->data, self->op, radius, self->maps[0].border, self->fill);
}

static void add_window(value *source)
{
    static const int widest[] = {0, 70, 5, 2, 1};
    node draft = {.op = sum_min_or_max()};
    draft.fill = between(0, 8);
    draft.maps[0].border = random_border();
    fr_window_desc desc = *fr_window_desc(.op = draft.op, .fill = draft.fill, .border = draft.maps[0].border);
    const int axes = between(1, (1 << source->rank) - 1);
    for (int axis = 0; axis < source->rank; axis++) {
        if (axes >> axis & 1) {
            draft.sizes[axis] = add_small_extent(0, widest[source->rank]);
            desc.radius[axis] = use(draft.sizes[axis]);
        }
    }
    draft.in[0] = operand_for(draft.op, source);
    node *self = add_drafted_node(evaluate_window, &draft);
    self->out[0] = add_value(fr_window(g, use(self->in[0]), &desc), source);
}

/* A selection's payloads are in[1] on, and its results out[1] on. */
static void draw_payloads(node *self, fr_payload *payloads, fr_value *handles)
{
    self->count = between(0, 2);
    for (int i = 0; i < self->count; i++) {
        self->in[i + 1] = pick(same_shape, self->in[0]);
        payloads[i] = (fr_payload){use(self->in[i + 1]), &handles[i]};
    }
}

static void take_payloads(const node *self, grid selection)
{
    for (int i = 1; i <= self->count; i++)
        self->out[i]->data = grid_take(self->in[i]->data, selection);
}

static void evaluate_compact(const node *self)
{
    const grid kept = grid_kept(self->in[0]->data, INT64_MAX);
    self->out[0]->data = grid_places(self->in[0]->data, kept);
    take_payloads(self, kept);
}

static void evaluate_length(const node *self)
{
    self->out[0]->data = grid_scalar(FR_I32, (double)grid_count(self->in[0]->data));
}

static void add_compact(value *source)
{
    const fr_type type = between(FR_U8, FR_I32);
    value *keep = add_kernel_for(source, type, (range){(uint32_t)between(1, 4), 0, 1});
    node *self = add_node(evaluate_compact);
    fr_payload payloads[2];
    fr_value handles[2] = {{0}};
    self->in[0] = keep;
    draw_payloads(self, payloads, handles);
    self->out[0] =
        add_value(fr_compact(g, fr_compact_desc(.keep = use(keep),
                                                .payloads = {payloads, self->count, sizeof *payloads})),
                  NULL);
    self->out[0]->length = ON_DEVICE;
    for (int i = 0; i < self->count; i++)
        self->out[i + 1] = add_value(handles[i], self->out[0]);
    if (chance(30)) {
        node *length = add_node(evaluate_length);
        length->in[0] = self->out[0];
        length->out[0] = add_value(fr_length_of(g, self->out[0]->handle), NULL);
    }
}

static void evaluate_sort(const node *self)
{
    const grid order =
        grid_order(self->in[0]->data, self->flag, self->sizes[0] ? integer_in(self->sizes[0]) : INT64_MAX);
    self->out[0]->data = grid_take(self->in[0]->data, order);
    take_payloads(self, order);
}

static void add_sort(value *source)
{
    const bool ties = !is_scalar(source) || chance(40);
    node draft = {.in = {ties ? add_kernel_for(source, FR_SCALAR(source->type), SMALL_RANGE) : source}};
    draft.sizes[0] = chance(40) ? add_small_extent(1, 40) : NULL;
    draft.flag = chance(50);
    node *self = add_drafted_node(evaluate_sort, &draft);
    fr_payload payloads[2];
    fr_value handles[2] = {{0}};
    draw_payloads(self, payloads, handles);
    const fr_value sorted =
        fr_sort(g, fr_sort_desc(.key = use(self->in[0]), .descending = self->flag,
                                .limit = self->sizes[0] ? use(self->sizes[0]) : (fr_value){0},
                                .payloads = {payloads, self->count, sizeof *payloads}));
    self->out[0] = add_value(sorted, self->sizes[0] ? NULL : source);
    self->out[0]->length = source->length;
    for (int i = 0; i < self->count; i++)
        self->out[i + 1] = add_value(handles[i], self->out[0]);
}

static void evaluate_scatter(const node *self)
{
    self->out[0]->data = grid_scatter(self->in[0]->data, self->op, self->in[1]->data, self->in[2]->data);
}

static void add_scatter(value *source)
{
    const fr_type scalar = chance(40) ? FR_F32 : between(FR_U32, FR_I32);
    const fr_type type = FR_VEC(scalar, chance(80) ? 1 : between(2, 4)), index_type = between(FR_U8, FR_I32);
    value *base = pick(has_axes, NULL);
    node draft = {.op = sum_min_or_max()};
    draft.in[0] = base->type == type && base->modest ? base : add_kernel_for(base, type, SMALL_RANGE);
    draft.in[1] = add_kernel_for(source, FR_VEC(index_type, base->rank), (range){chance(50) ? 7 : 44, -2, 1});
    value *single = chance(25) ? pick(is_single, NULL) : NULL;
    draft.in[2] = add_kernel_for(single ? single : source, type, SMALL_RANGE);
    node *self = add_drafted_node(evaluate_scatter, &draft);
    self->out[0] = add_value(
        fr_scatter(g, fr_scatter_desc(.op = self->op, .base = use(self->in[0]), .target = use(self->in[1]),
                                      .value = use(self->in[2]), .unordered = chance(30))),
        base);
}

static void evaluate_histogram(const node *self)
{
    self->out[0]->data = grid_histogram(self->in[0]->data, integer_in(self->sizes[0]));
}

static void add_histogram(value *source)
{
    const bool suits = source->type == FR_U8 || source->type == FR_I8;
    node draft = {.in = {suits ? source : add_kernel_for(source, between(FR_U8, FR_I32), SMALL_RANGE)}};
    draft.sizes[0] = add_small_extent(1, 120);
    node *self = add_drafted_node(evaluate_histogram, &draft);
    self->out[0] = add_value(fr_histogram(g, use(self->in[0]), use(self->sizes[0])), NULL);
}

void add_collective(void)
{
    static void (*const kinds[])(value *) = {add_reduce, add_reduce,  add_reduce,  add_scan,
                                             add_scan,   add_compact, add_compact, add_histogram,
                                             add_window, add_scatter};
    value *source = pick(has_axes, NULL);
    if (!source) {
        add_view();
        return;
    }
    void (*const add)(value *) = kinds[between(0, LENGTH(kinds) - 1)];
    if ((source->rank == 1 && chance(30)) || (add == add_window && source->length == ON_DEVICE))
        add_sort(source);
    else
        add(source);
}
