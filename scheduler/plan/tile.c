/* Chooses a group's block, walk and workgroup: each of the profile's tilings is fitted to the group, and the
 * cheapest that is within the budgets wins. */
#include "scheduler/plan/plan.h"

enum { LARGEST_FORCED_BLOCK = 64, LONGEST_FORCED_WALK = 4096 };

/* Later tilings are larger or stranger, so they must win by more than the model's error. */
static const double CLEAR_GAIN = 0.96;

static void note_store(arena *a, const group *g, layout *l, value *v, bool always)
{
    if (!v)
        return;
    bool needed = always || v->pinned;
    FOR_EACH (reader, v->readers)
        needed |= fr_host_group(reader) != g;
    if (needed)
        PUSH(a, l->stores, v);
}

static const char *find_stores_and_sweep(arena *a, const group *g, layout *l)
{
    FOR_EACH_BACK (stage, g->stages) {
        const sweep *order = &stage->sweep;
        if (order->active && l->sweep.active &&
            (order->axis != l->sweep.axis || order->reverse != l->sweep.reverse ||
             order->chunk != l->sweep.chunk || order->lead != l->sweep.lead))
            return "its reader sweeps in another order";
        if (order->active)
            l->sweep = *order;
        FOR_EACH (out, stage->outputs) {
            if (!CONTAINS(l->stores, out->value))
                note_store(a, g, l, out->value, out->mode != WRITE_EACH);
            note_store(a, g, l, out->last, fr_may_resume(*order));
        }
    }
    return NULL;
}

/* One invocation owns each stored word. */
static int fewest_lanes(const layout *l)
{
    int lanes = 1;
    FOR_EACH (v, l->stores)
        while (!fr_unit_words(v->type, lanes))
            lanes *= 2;
    return lanes;
}

static const char *fit_block(const plan *p, const group *g, const tiling *style, layout *l)
{
    bool loops = false;
    FOR_EACH (stage, g->stages)
        loops |= stage->kernel->loops;
    /* A kernel with loops of its own is heavy enough alone, and shares the driver's cap on iterations. */
    FOR_AXES (axis, FR_MAX_RANK)
        l->block[axis] = axis < MIN(l->shape.rank, 3) && !loops ? style->block[axis] : 1;
    l->axis = l->sweep.active ? l->sweep.axis : l->shape.rank > 1;
    l->walk = l->sweep.lead || (l->shape.rank > 1 && !loops && !l->sweep.active) ? style->walk : 1;

    const extent *chunk = l->sweep.chunk;
    const int lanes = fewest_lanes(l);
    if (chunk && (chunk->kind != EXTENT_LITERAL || chunk->number % l->block[l->axis]))
        l->block[l->axis] = 1;
    /* A rank takes up a line wherever its part starts. */
    if (p->team && fr_sweeps_whole_lines(l) && l->axis == l->shape.rank - 1) {
        if (!l->axis && lanes > 1 && g->stages.count > 1)
            return "a rank's part may start inside a word";
        l->block[l->axis] = 1;
    }
    l->block[0] = CEIL_DIV(l->block[0], lanes) * lanes;
    if (chunk && l->block[l->axis] > 1 &&
        (chunk->kind != EXTENT_LITERAL || chunk->number % l->block[l->axis]))
        return "its reader's chunks would split a word";
    l->slides = l->axis == 1 && !l->sweep.reverse && (l->walk > 1 || l->sweep.active);
    return NULL;
}

static void fit_workgroup(const plan *p, const tiling *style, layout *l)
{
    const device_limits *limits = &p->profile.limits;
    int x = style->workgroup[0], y = style->workgroup[1];
    const bool along_rows =
        l->sweep.active && l->axis == 0 && (fr_sweeps_whole_lines(l) || l->shape.rank > 1);
    if (!l->shape.rank || (along_rows && l->shape.rank == 1)) {
        x = y = 1;
    } else if (along_rows) {
        y *= x;
        x = 1;
    } else if (l->shape.rank == 1 || l->sweep.active) {
        x = MAX(x * y, l->sweep.active || p->options.shuffle ? 1 : p->profile.line_workgroup);
        y = 1;
    }
    x = MIN(x, (int)MIN(limits->max_workgroup[0], limits->max_invocations));
    y = MIN(y, (int)MIN(limits->max_workgroup[1], limits->max_invocations / (uint32_t)x));
    l->workgroup[0] = x;
    l->workgroup[1] = y;
    l->workgroup[2] = 1;
}

static const char *take_raw_workgroup(const plan *p, const node *stage, layout *l)
{
    uint64_t invocations = 1;
    bool fits = true;
    FOR_AXES (axis, 3) {
        l->workgroup[axis] = stage->workgroup[axis];
        invocations *= (uint64_t)stage->workgroup[axis];
        fits &= (uint32_t)stage->workgroup[axis] <= p->profile.limits.max_workgroup[axis];
    }
    return fits && invocations <= p->profile.limits.max_invocations ? NULL : "its workgroup is too large";
}

static const char *try_tiling(const plan *p, const group *g, const tiling *style, layout *l)
{
    const node *last = g->stages.items[0];
    *l = (layout){.shape = last->shape};
    l->minimal =
        g->stages.count == 1 && !style->windows && style->block[0] * style->block[1] * style->block[2] == 1;
    const char *why = find_stores_and_sweep(p->arena, g, l);
    if (!why && style->for_rows && (!l->sweep.active || l->sweep.axis))
        why = "it does not sweep along x";
    why = why ? why : fit_block(p, g, style, l);
    if (last->kernel->raw)
        why = why ? why : take_raw_workgroup(p, last, l);
    else
        fit_workgroup(p, style, l);
    why = why ? why : fr_place_members(p, g, style, l);
    why = why ? why : fr_bind_layout(p, l);
    return why ? why : fr_cost_layout(p, l);
}

static tiling shuffled_tiling(const plan *p, const group *g)
{
    static const int lanes[] = {1, 2, 3, 4, 4, 8, 16}, walks[] = {1, 2, 3, 5, 32}, widths[] = {1, 3, 8, 16};
    const int key = g->stages.items[0]->outputs.items[0]->value->id;
    return (tiling){
        .block = {lanes[fr_shuffled(p, key, 10) % COUNT_OF(lanes)], fr_shuffled(p, key, 11) % 4 ? 1 : 2,
                  fr_shuffled(p, key, 12) % 3 ? 1 : 2},
        .walk = walks[fr_shuffled(p, key, 13) % COUNT_OF(walks)],
        .workgroup = {widths[fr_shuffled(p, key, 14) % COUNT_OF(widths)],
                      1 + (int)(fr_shuffled(p, key, 15) % 3)},
        .windows = fr_shuffled(p, key, 16) % 4 != 0,
        .tiles = fr_shuffled(p, key, 17) % 2 != 0,
        .lean = fr_shuffled(p, key, 18) % 2 != 0,
    };
}

static tiling with_overrides(const fr_compile_desc *options, tiling style)
{
    FOR_AXES (axis, 3)
        if (options->block[axis])
            style.block[axis] = (int)MIN(options->block[axis], (uint32_t)LARGEST_FORCED_BLOCK);
    FOR_AXES (axis, 2)
        if (options->workgroup[axis])
            style.workgroup[axis] = (int)MIN(options->workgroup[axis], 1024U);
    if (options->walk)
        style.walk = (int)MIN(options->walk, (uint32_t)LONGEST_FORCED_WALK);
    return style;
}

layout *fr_choose_layout(plan *p, const group *g, const char **why)
{
    const profile *device = &p->profile;
    /* The last tiling asks the least of a device, so a single stage can always fall back on it. */
    tiling best = device->tilings[device->tiling_count - 1];
    double least = -1;
    const char *fault = NULL;
    for (int i = 0; i < (p->options.shuffle ? 1 : device->tiling_count); i++) {
        const tiling style =
            with_overrides(&p->options, p->options.shuffle ? shuffled_tiling(p, g) : device->tilings[i]);
        const arena_mark mark = fr_arena_mark(p->arena);
        layout trial;
        const char *failure = try_tiling(p, g, &style, &trial);
        fr_arena_rewind(p->arena, mark);
        fault = fault ? fault : failure;
        if (!failure && (least < 0 || trial.cost < least * CLEAR_GAIN)) {
            least = trial.cost;
            best = style;
        }
    }
    if (least < 0 && g->stages.count > 1) {
        *why = fault;
        return NULL;
    }
    layout *chosen = NEW_ARRAY(p->arena, layout, 1);
    *why = try_tiling(p, g, &best, chosen);
    return *why ? NULL : chosen;
}
