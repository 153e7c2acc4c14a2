/* Chooses a group's block, walk and workgroup: each of the profile's tilings is fitted to the group, and the
 * cheapest that is within the budgets wins. */
#include "scheduler/plan/plan.h"

enum {
    LARGEST_FORCED_BLOCK = 64,
    LONGEST_FORCED_WALK = 4096,
    TALL_REACH = 8, /* rows or planes, from which a block of several may pay */
};

/* What a group does, as far as that decides which tilings are worth trying. */
static void find_traits(const node *stage, bool nested, unsigned *traits)
{
    FOR_EACH (in, stage->inputs) {
        *traits |= fr_rearranges(stage, in) ? FOR_MAPS : 0;
        FOR_AXES (axis, in->source->shape.rank)
            *traits |= in->hi[axis] > in->lo[axis] ? FOR_STENCILS : 0;
        for (int axis = 1; axis < in->source->shape.rank; axis++)
            *traits |= in->hi[axis] - in->lo[axis] >= TALL_REACH ? (axis == 1 ? FOR_TALL : FOR_DEEP) : 0;
        if (in->source->shape.rank && fr_is_recomputed(in, nested))
            find_traits(in->source->producer, true, traits);
    }
    *traits |= stage->shape.rank > 2 ? FOR_VOLUMES : 0;
    *traits |= stage->sweep.fold ? FOR_FOLDS : 0;
    *traits |= fr_small_scatter(stage, MOST_PRIVATE_WORDS) ? FOR_SCATTERS : 0;
    if (stage->sweep.active && stage->sweep.axis)
        *traits |= FOR_COLUMN_SWEEPS |
                   (stage->sweep.chunk || stage->sweep.lookback || stage->sweep.fold ? 0 : FOR_WHOLE_COLUMNS);
    else if (stage->sweep.active)
        *traits |= FOR_ROW_SWEEPS | (fr_usual_size(stage->shape, 0) <= SHORT_AXIS ? FOR_TALL : 0);
}

static unsigned traits_of(const group *g)
{
    unsigned traits = 0;
    FOR_EACH (stage, g->stages)
        find_traits(stage, false, &traits);
    const bool sweeps = traits & (FOR_ROW_SWEEPS | FOR_COLUMN_SWEEPS);
    return traits | (sweeps && traits & FOR_MAPS && traits & FOR_VOLUMES ? FOR_PRODUCTS : 0);
}

/* The short axes that one invocation could take whole. Invocations lie side by side along x or along y, so
 * one of those is left. */
static unsigned find_short_axes(const plan *p, const group *g)
{
    const domain shape = g->stages.items[0]->shape;
    unsigned axes = 0;
    FOR_AXES (axis, shape.rank > 1 ? shape.rank - p->layered : 0)
        axes |= (unsigned)(fr_known(shape.size[axis]) && fr_known(shape.size[axis]) <= SHORT_AXIS) << axis;
    FOR_EACH (stage, g->stages)
        if (stage->sweep.active)
            axes &= ~(stage->sweep.axis ? 1U << stage->sweep.axis : FR_X | FR_Y);
    if (axes & FR_X && axes & FR_Y)
        axes &= fr_known(shape.size[0]) > fr_known(shape.size[1]) ? ~(unsigned)FR_X : ~(unsigned)FR_Y;
    return fr_has_loops(g) || g->stages.items[0]->kernel->raw ? 0 : axes;
}

static tiling shuffled_tiling(const plan *p, const group *g)
{
    static const int lanes[] = {1, 2, 3, 4, 4, 8, 16}, walks[] = {1, 1, 1, 2, 3, 5, 32},
                     widths[] = {1, 3, 8, 16}, heights[] = {1, 2, 3, 7}, depths[] = {0, 0, 3, 4, 4, 8};
    const int key = g->stages.items[0]->outputs.items[0]->value->id;
    tiling style = {
        .block = {lanes[fr_shuffled(p, key, 10) % COUNT_OF(lanes)], fr_shuffled(p, key, 11) % 3 ? 1 : 2,
                  fr_shuffled(p, key, 12) % 3 ? 1 : 2},
        .walk = walks[fr_shuffled(p, key, 13) % COUNT_OF(walks)],
        .workgroup = {widths[fr_shuffled(p, key, 14) % COUNT_OF(widths)],
                      heights[fr_shuffled(p, key, 15) % COUNT_OF(heights)]},
        .windows = fr_shuffled(p, key, 16) % 4 != 0,
        .tiles = fr_shuffled(p, key, 17) % 2 != 0,
        .exchanges = fr_shuffled(p, key, 18) & (FR_X | FR_Y),
        .whole = fr_shuffled(p, key, 19),
        .marches = fr_shuffled(p, key, 20) % 2 != 0,
        .edge_branches = fr_shuffled(p, key, 21) % 2 != 0,
        .paired = fr_shuffled(p, key, 22) % 4 == 0,
        .depth = depths[fr_shuffled(p, key, 23) % COUNT_OF(depths)],
        .partners = (int)(fr_shuffled(p, key, 24) % 3) * 16,
        .private_words = (int)(fr_shuffled(p, key, 25) % 3) * 100,
    };
    /* Enough invocations for a packet. */
    style.workgroup[0] *= style.partners && traits_of(g) & FOR_FOLDS ? 16 : 1;
    return style;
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

/* The cheapest tiling so far. */
typedef struct {
    tiling style;
    double cost; /* negative until one has worked */
    double code;
    const char *fault; /* of the first that did not */
} choice;

/* A long shader delays the start. In a loop it runs often enough to repay that. */
static bool is_clear_gain(const profile *device, const group *g, const layout *trial, double cost,
                          const choice *best)
{
    const bool in_loop = g->stages.items[0]->outputs.items[0]->value->scope->parent;
    const bool longer = !in_loop && trial->code > device->long_code && trial->code > best->code;
    return cost < best->cost * (longer ? device->clear_code_gain : device->clear_gain);
}

/* Returns its cost, or 0 if it is impossible. */
static double consider(plan *p, const group *g, tiling style, choice *best)
{
    const arena_mark mark = fr_arena_mark(p->arena);
    layout trial;
    style = with_overrides(&p->options, style);
    const char *fault = fr_try_tiling(p, g, &style, &trial);
    fr_arena_rewind(p->arena, mark);
    best->fault = best->fault ? best->fault : fault;
    const double cost = fault ? 0 : fr_dispatch_cost(p, &trial) - p->profile.dispatch_cost;
    if (!fault && (best->cost < 0 || is_clear_gain(&p->profile, g, &trial, cost, best))) {
        best->code = trial.code;
        best->cost = cost;
        best->style = style;
    }
    return cost;
}

static bool differ_in_width(const tiling *a, const tiling *b)
{
    return a->block[0] != b->block[0] && a->block[1] == b->block[1] && a->block[2] == b->block[2] &&
           a->windows == b->windows && a->tiles == b->tiles && a->exchanges == b->exchanges &&
           a->marches == b->marches && a->depth == b->depth && a->private_words == b->private_words &&
           a->workgroup[0] == b->workgroup[0] && a->workgroup[1] == b->workgroup[1];
}

/* Cost rises on either side of the best width. So if a step towards the width of tiling `next` has already
 * raised it, that tiling need not be tried. */
static bool is_past_best_width(const tiling *tilings, const double *costs, int next)
{
    for (int far = 0; far < next; far++) {
        for (int near = 0; near < next && costs[far] > 0 && differ_in_width(&tilings[far], &tilings[next]);
             near++) {
            const int step = tilings[near].block[0] - tilings[far].block[0];
            if (costs[near] > costs[far] && differ_in_width(&tilings[near], &tilings[next]) &&
                step * (tilings[next].block[0] - tilings[near].block[0]) > 0)
                return true;
        }
    }
    return false;
}

static bool is_for(const tiling *style, unsigned traits)
{
    return !style->only_for || style->only_for & traits;
}

static void consider_all(plan *p, const group *g, unsigned whole, choice *best)
{
    const unsigned traits = traits_of(g) | (whole & FR_X ? FOR_TALL : 0);
    const tiling *tilings = p->profile.tilings;
    const uint32_t asked = p->options.tiling;
    const bool forced =
        asked && asked <= (uint32_t)p->profile.tiling_count && is_for(&tilings[asked - 1], traits);
    double costs[MOST_TILINGS] = {0};
    for (int i = 0; i < p->profile.tiling_count; i++) {
        tiling style = tilings[i];
        style.whole = whole;
        const bool wanted = forced ? asked == (uint32_t)i + 1 : is_for(&style, traits);
        if (wanted && !is_past_best_width(tilings, costs, i))
            costs[i] = consider(p, g, style, best);
    }
}

layout *fr_choose_layout(plan *p, const group *g, const char **why)
{
    /* The last tiling asks the least of a device, so a single stage can always fall back on it. */
    choice best = {p->profile.tilings[p->profile.tiling_count - 1], .cost = -1};
    const unsigned short_axes = find_short_axes(p, g), thin = short_axes & (FR_X | FR_Y);
    if (p->options.shuffle) {
        tiling style = shuffled_tiling(p, g);
        style.whole &= short_axes;
        consider(p, g, style, &best);
    } else {
        consider_all(p, g, 0, &best);
        if (thin)
            consider_all(p, g, thin, &best);
        if (short_axes != thin)
            consider_all(p, g, short_axes, &best);
    }
    if (best.cost < 0 && g->stages.count > 1) {
        *why = best.fault;
        return NULL;
    }
    layout *chosen = NEW_ARRAY(p->arena, layout, 1);
    *why = fr_try_tiling(p, g, &best.style, chosen);
    return *why ? NULL : chosen;
}
