/* Chooses a group's block, walk and workgroup: each of the profile's tilings is fitted to the group, and the
 * cheapest that is within the budgets wins. */
#include "scheduler/plan/plan.h"

enum {
    LARGEST_FORCED_BLOCK = 64,
    LONGEST_FORCED_WALK = 4096,
    FEW_ROWS = 4,   /* which cannot keep a workgroup busy along y */
    MOST_DEEP = 64, /* invocations along z that every device allows a workgroup */
    TALL_REACH = 8, /* rows or planes, from which a block of several may pay */
};

static void note_store(arena *a, const group *g, layout *l, value *v, bool always)
{
    if (!v)
        return;
    bool needed = always || v->notes->pinned;
    FOR_EACH (reader, v->notes->readers)
        needed |= fr_host_group(reader) != g;
    if (needed)
        PUSH(a, l->stores, v);
}

static const char *find_stores_and_sweep(arena *a, const group *g, layout *l)
{
    FOR_EACH_BACK (stage, g->stages) {
        const sweep *order = &stage->sweep;
        if (!fr_is_map(stage) && !fr_same_domain(stage->shape, l->shape))
            return "its reader has another shape";
        if (order->active && l->sweep.active &&
            (order->axis != l->sweep.axis || order->reverse != l->sweep.reverse ||
             order->chunk != l->sweep.chunk || order->lookback != l->sweep.lookback ||
             !order->fold != !l->sweep.fold || order->exact != l->sweep.exact))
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

static bool has_loops(const group *g)
{
    bool loops = false;
    FOR_EACH (stage, g->stages)
        loops |= stage->kernel->facts->loops;
    return loops;
}

/* A private copy repays its clearing and its flushing only over a walk, and an atomic's few retries leave
 * room for one within the driver's cap on iterations. */
static bool may_walk(const group *g, const layout *l)
{
    bool may = l->shape.rank > !l->private_words && !l->sweep.active;
    FOR_EACH (stage, g->stages)
        may &= !stage->kernel->facts->loops || (stage->kernel->facts->retries && l->private_words);
    return may;
}

/* The stages that have private copies share the tiling's words equally. */
static int private_words(const group *g, const tiling *style)
{
    int scatters = 0;
    FOR_EACH (stage, g->stages)
        scatters += fr_small_scatter(stage, style->private_words) != NULL;
    return scatters ? style->private_words / scatters : 0;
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
    return has_loops(g) || g->stages.items[0]->kernel->raw ? 0 : axes;
}

/* The size of an axis if it is known and at most `most`, and otherwise 0. */
static int size_within(const layout *l, int axis, int most)
{
    const int64_t size = axis < l->shape.rank ? fr_known(l->shape.size[axis]) : 0;
    return size <= most ? (int)size : 0;
}

static const char *fit_block(const plan *p, const group *g, const tiling *style, layout *l)
{
    /* A kernel with loops of its own is heavy enough alone, and shares the driver's cap on iterations. */
    const bool loops = has_loops(g);
    FOR_AXES (axis, FR_MAX_RANK)
        l->block[axis] = style->whole >> axis & 1                 ? (int)fr_known(l->shape.size[axis])
                         : axis < MIN(l->shape.rank, 3) && !loops ? style->block[axis]
                                                                  : 1;
    FOR_EACH (stage, g->stages)
        l->block[0] = stage->kernel->appends && !(style->whole & FR_X) ? 1 : l->block[0];
    /* A row is padded to 16 bytes, so an odd one is moved in wide units too. */
    if (style->whole & FR_X && l->block[0] > 2)
        l->block[0] = CEIL_DIV(l->block[0], 4) * 4;
    l->axis = l->sweep.active ? l->sweep.axis : style->marches && l->shape.rank > 2 ? 2 : l->shape.rank > 1;
    if (l->sweep.active && l->axis && style->depth && !loops && !p->options.block[MIN(l->axis, 2)])
        l->block[l->axis] = style->depth;
    const bool walks = may_walk(g, l) && !(style->whole >> l->axis & 1);
    l->walk = l->sweep.lookback || walks ? style->walk : 1;
    if (!l->sweep.active && size_within(l, l->axis, SHORT_AXIS))
        l->walk = MIN(l->walk, CEIL_DIV(size_within(l, l->axis, SHORT_AXIS), l->block[l->axis]));

    const extent *chunk = l->sweep.chunk;
    const int lanes = fewest_lanes(l);
    /* Deep blocks may hang over the end of a chunk. Rows are loaded from multiples of the block, and so may
     * not. */
    l->ragged =
        chunk && fr_known_factor(chunk) % l->block[l->axis] && l->axis && style->depth && !l->sweep.fold;
    if (chunk && fr_known_factor(chunk) % l->block[l->axis] && !l->ragged)
        l->block[l->axis] = 1;
    /* Each process of a team resumes a line where its own part starts, which may be inside any block. */
    if (p->team && fr_sweeps_whole_lines(l) && l->axis == l->shape.rank - 1) {
        if (!l->axis && lanes > 1 && g->stages.count > 1)
            return "a rank's part may start inside a word";
        l->block[l->axis] = 1;
    }
    l->block[0] = CEIL_DIV(l->block[0], lanes) * lanes;
    if (chunk && fr_known_factor(chunk) % l->block[l->axis] && !l->ragged)
        return "its reader's chunks would split a word";
    FOR_AXES (axis, l->shape.rank) {
        l->frame.along[axis] = style->whole >> axis & 1 ? NO_AXIS : axis;
        l->frame.stride[axis] = style->whole >> axis & 1 ? 0 : l->block[axis];
    }
    l->holds_layers = style->whole >> MAX(l->shape.rank - 1, 0);
    return NULL;
}

/* How many of `x` invocations have work side by side in a row. */
static int busy_along_x(const plan *p, const layout *l, int x)
{
    const int blocks = CEIL_DIV(size_within(l, 0, NARROW_ROW), l->block[0]), usual = x;
    while (blocks && x % 2 == 0 && x / 2 >= blocks)
        x /= 2;
    return x < usual && p->profile.vectors_along_x ? 1 : x;
}

static bool has_few_rows(const tiling *style, const layout *l)
{
    return style->whole & FR_Y || (size_within(l, 1, FEW_ROWS) && !size_within(l, 0, NARROW_ROW));
}

/* Partners take a fold in whole runs. They also spread the walk of a single row, whose invocations would
 * otherwise lie a whole walk apart. */
static bool suits_partners(const group *g, const layout *l)
{
    const int side = l->block[l->axis];
    if (!l->sweep.active)
        return l->shape.rank == 1 && l->walk > 1;
    return l->sweep.fold && side % FOLD_RUN == 0 && FOLD_SEGMENT % side == 0 && !has_loops(g);
}

/* The invocations that are not partners take other lines, or else other chunks of the same line. */
static void fit_partners(const plan *p, const tiling *style, layout *l)
{
    const device_limits *limits = &p->profile.limits;
    const uint32_t wanted = (uint32_t)(style->workgroup[0] * style->workgroup[1]);
    const uint32_t most =
        MIN(limits->max_invocations, MIN(limits->max_workgroup[0], limits->max_workgroup[1]));
    const int all = 1 << (31 - __builtin_clz(MIN(wanted, most)));
    const bool one_row = l->shape.rank == 1 || (!l->axis && size_within(l, 1, FEW_ROWS));
    const int usual = MAX(all / style->partners, 1);
    l->partners = all / (one_row ? 1 : l->axis ? busy_along_x(p, l, usual) : usual);
    l->partners = l->axis > 1 ? MIN(l->partners, MOST_DEEP) : l->partners;
    while (l->sweep.chunk && fr_known_factor(l->sweep.chunk) % fr_turn_length(l))
        l->partners /= 2;
    const int others = fr_sweeps_whole_lines(l) && one_row ? 1 : all / l->partners;
    l->workgroup[0] = l->workgroup[1] = l->workgroup[2] = 1;
    l->workgroup[!l->axis && !one_row] = others;
    l->workgroup[MIN(l->axis, 2)] *= l->partners;
}

static void fit_workgroup(const plan *p, const tiling *style, layout *l)
{
    const device_limits *limits = &p->profile.limits;
    int x = style->workgroup[0], y = style->workgroup[1];
    const bool whole_lines = fr_sweeps_whole_lines(l), few_rows = has_few_rows(style, l);
    /* Invocations that sweep along x take a row each. If rows are few, they take a chunk each. */
    const bool along_rows =
        l->sweep.active && l->axis == 0 && (whole_lines || (l->shape.rank > 1 && !few_rows));
    if (!l->shape.rank || (along_rows && l->shape.rank == 1)) {
        x = y = 1;
    } else if (along_rows) {
        y *= x;
        x = 1;
    } else if (l->shape.rank > 1 && l->axis && !few_rows && !(l->axis == 1 && whole_lines) &&
               busy_along_x(p, l, x) < x) {
        y *= x / busy_along_x(p, l, x);
        x = busy_along_x(p, l, x);
    } else if (l->shape.rank == 1 || (l->sweep.active && l->axis < 2) || few_rows) {
        /* A workgroup of very short chunks would spend much of its time starting. */
        const int64_t chunk = l->sweep.chunk && !l->axis ? fr_known(l->sweep.chunk) : 0;
        const bool brief = !l->sweep.active || (chunk && chunk < FOLD_SEGMENT);
        x = MAX(x * y, brief && !p->options.shuffle ? p->profile.line_workgroup : 1);
        y = 1;
    }
    x = MIN(x, (int)MIN(limits->max_workgroup[0], limits->max_invocations));
    y = MIN(y, (int)MIN(limits->max_workgroup[1], limits->max_invocations / (uint32_t)x));
    l->workgroup[0] = x;
    l->workgroup[1] = y;
    l->workgroup[2] = 1;
}

static const char *fit_sliding(const tiling *style, layout *l)
{
    if (l->partners > 1 && l->sweep.fold && !l->sweep.exact && fr_turn_length(l) % FOLD_SEGMENT)
        return "its partners would split a segment";
    l->slides =
        l->partners == 1 && (l->sweep.active ? l->axis == 1 && !l->sweep.reverse : l->walk > 1 && l->axis);
    l->paired = style->paired && l->slides && !l->sweep.active;
    return NULL;
}

/* The apron is added along x where rows of invocations can be given up for it. What a workgroup stores then
 * still starts and ends on whole cache lines. */
static const char *fit_apron(const plan *p, layout *l)
{
    const int wider = l->workgroup[0] + l->apron[0][0] + l->apron[0][1], rows = fr_invocations(l) / wider;
    if (rows > l->apron[1][0] + l->apron[1][1] + 1 && (uint32_t)wider <= p->profile.limits.max_workgroup[0]) {
        l->workgroup[0] = wider;
        l->workgroup[1] = rows;
    }
    return fr_storing_invocations(l, 0) > 0 && fr_storing_invocations(l, 1) > 0
               ? NULL
               : "its readers reach further than a workgroup does";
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
    *l = (layout){.shape = last->shape,
                  .partners = 1,
                  .private_words = private_words(g, style),
                  .edge_branches = style->edge_branches};
    l->minimal = g->stages.count == 1 && !style->windows && !style->whole &&
                 style->block[0] * style->block[1] * style->block[2] == 1;
    const char *why = find_stores_and_sweep(p->arena, g, l);
    why = why ? why : fit_block(p, g, style, l);
    if (last->kernel->raw)
        why = why ? why : take_raw_workgroup(p, last, l);
    else if (!why && style->partners && suits_partners(g, l))
        fit_partners(p, style, l);
    else
        fit_workgroup(p, style, l);
    why = why ? why : fit_sliding(style, l);
    why = why ? why : fr_place_members(p, g, style, l);
    why = why ? why : fit_apron(p, l);
    why = why ? why : fr_size_windows(p, style, l);
    why = why ? why : fr_bind_layout(p, l);
    return why ? why : fr_cost_layout(p, l);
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
        .partners = fr_shuffled(p, key, 24) % 3 * 16,
        .private_words = fr_shuffled(p, key, 25) % 3 * 100,
    };
    /* Enough invocations for a segment. */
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
    const char *fault = try_tiling(p, g, &style, &trial);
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
    *why = try_tiling(p, g, &best.style, chosen);
    return *why ? NULL : chosen;
}
