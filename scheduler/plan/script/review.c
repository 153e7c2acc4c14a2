/* Every few rounds, a review compares each state's two buffers, which hold the results of the last two
 * rounds. Each invocation takes a small box, a strip, and wakes the zones that its differences can reach
 * before the next review. It then lists, for each dispatch, the tiles that meet such a zone, and the dispatch
 * becomes an indirect one over its list. Any other tile is quiet: both buffers already hold what it would
 * store.
 *
 * So the loop's own shaders compare nothing. Where all changes, a review reads two corners of each strip, and
 * where all is quiet it reads no state at all. */
#include "scheduler/plan/script/review.h"

#include <math.h>
#include <string.h>

enum {
    ROUNDS_PER_REVIEW_COST = 32, /* a period takes at least so many times as long as its review */
    /* What a strip costs where all changes. lavapipe stores each stamp a lane at a time. */
    GPU_STRIP_OPS = 700,
    CPU_STRIP_OPS = 5000,
    EMPTY_DISPATCHES = 3, /* that take as long as the least of a review's */
    REVIEW_MISSES = 8,    /* one after another, in each of its dispatches */
    LONGEST_PERIOD = 64,
    LONGEST_PERIOD_IN_SLABS = 4, /* where a round takes longer than its dispatches, and many recordings */
    LONGEST_REACH = 1 << 28,
    MOST_LISTS = 1024,
    MOST_TILE_ZONES = 4096, /* which one invocation looks through */
    LARGEST_PAGE = 1 << 28, /* of a state, in one dispatch */
    HEADER_WORDS = 4,       /* of the review's buffer */
    ENTRY_WORDS = 4,
};

typedef struct {
    tile_range tiles;
    int uses; /* in the two rounds of the survey */
    int record;
    int64_t start; /* in the review's buffer, in entries */
} tile_list;

/* Positions count from the start of this process's part. */
struct reviewer {
    script *script;
    const node *loop;
    const skipping *known;
    interval own;
    int64_t period;
    int32_t size[FR_MAX_RANK], reach[FR_MAX_RANK];
    int32_t strip[FR_MAX_RANK], zone[FR_MAX_RANK]; /* their sides, as powers of two */
    LIST(tile_list) lists;
    int record; /* that tells of a fixed point, and is followed by those of the lists; 0 during the survey */
    uint64_t bytes;
};

/* The push constants of shaders/runtime/compare.glsl. */
typedef struct {
    int32_t size[FR_MAX_RANK], strip[FR_MAX_RANK], zone[FR_MAX_RANK], reach[FR_MAX_RANK];
    uint32_t wraps, element_bytes, first_strip, end_strip, first_unit, units, stopped, rank, shared_out;
} compare_job;

/* And those of list.glsl. */
typedef struct {
    int32_t zones[FR_MAX_RANK], zone[FR_MAX_RANK], side[FR_MAX_RANK], origin[FR_MAX_RANK];
    int32_t first[3], planes;
    uint32_t count[3], lanes, start, record, axis, turn, rounds, stopped, settled, carries;
} list_job;

_Static_assert(MAX(sizeof(compare_job), sizeof(list_job)) <= PUSH_COUNT * sizeof(uint32_t),
               "a job fits an action");

/* ---- Tiles ---- */

static int64_t tile_side(const layout *l, const grid *cover, int axis)
{
    return fr_tile_walks(l, axis) * (axis == l->axis ? cover->span : l->block[axis]);
}

tile_range fr_tiles_of_piece(const action *piece, const grid *cover)
{
    const layout *l = piece->group->layout;
    tile_range tiles = {piece->group, .first_layer = cover->first_layer};
    FOR_AXES (axis, 3) {
        const int64_t each = l->lone_tiles ? fr_walks_along(l, axis) : 1;
        tiles.first[axis] = piece->push[PUSH_GROUP_X + axis] * each;
        tiles.count[axis] = MIN(piece->workgroups[axis] * each, cover->tiles[axis] - tiles.first[axis]);
    }
    FOR_AXES (axis, FR_MAX_RANK)
        tiles.side[axis] = tile_side(l, cover, axis);
    return tiles;
}

uint64_t fr_tiles_in(const tile_range *tiles)
{
    return (uint64_t)(tiles->count[0] * tiles->count[1] * tiles->count[2]);
}

/* The tiles that a workgroup takes from a list, or 0 if there is only a count. */
static int lanes_of(const tile_range *tiles)
{
    return !tiles->group ? 0 : tiles->group->layout->lone_tiles ? fr_invocations(tiles->group->layout) : 1;
}

/* Of the dispatch that takes them all. */
static uint64_t most_workgroups(const tile_range *tiles)
{
    return CEIL_DIV(fr_tiles_in(tiles), (uint64_t)MAX(lanes_of(tiles), 1));
}

/* ---- Strips, zones and the period ---- */

static int32_t boxes_along(const int32_t *size, const int32_t *sides, int axis)
{
    return ((size[axis] - 1) >> sides[axis]) + 1;
}

static int64_t boxes_in(const int32_t *size, const int32_t *sides)
{
    int64_t count = 1;
    FOR_AXES (axis, FR_MAX_RANK)
        count *= boxes_along(size, sides, axis);
    return count;
}

/* A strip has at least 16 elements along x, so that it starts with a unit whatever their type. A GPU's are
 * smaller, since one invocation reads them slowly. A longer reach wakes more around each change, and a
 * shorter one needs more reviews. */
typedef struct {
    int32_t strip[FR_MAX_RANK]; /* as powers of two */
    int reach;                  /* of a period, in elements */
} grain;

static const grain *grain_of(const reviewer *r)
{
    static const grain on_gpu[] = {{{7}, 16}, {{4, 3}, 16}, {{4, 2, 1}, 8}};
    static const grain on_cpu[] = {{{10}, 16}, {{5, 5}, 16}, {{4, 3, 3}, 4}};
    return &(r->script->plan->profile.lanes > 0 ? on_gpu : on_cpu)[MIN(r->known->shape.rank, 3) - 1];
}

/* A shuffle takes the smallest, which meet the most edges. */
static void choose_strips(reviewer *r)
{
    const plan *p = r->script->plan;
    memcpy(r->strip, grain_of(r)->strip, sizeof r->strip);
    FOR_AXES (axis, p->options.shuffle ? r->known->shape.rank : 0)
        r->strip[axis] = (axis ? 0 : 4) + (int32_t)(fr_shuffled(p, axis, 30) % 2);
}

static double strip_cost(const profile *device)
{
    return device->limits.is_cpu ? CPU_STRIP_OPS : GPU_STRIP_OPS;
}

/* In operations. Its dispatches are small, and spend their time starting and waiting for memory. */
static double review_cost(const reviewer *r)
{
    const profile *device = &r->script->plan->profile;
    const double on_gpu = device->dispatch_cost + REVIEW_MISSES * device->miss_cycles * device->lanes;
    const double dispatch = MAX(device->limits.is_cpu ? 0 : on_gpu,
                                EMPTY_DISPATCHES * device->dispatch_seconds / device->op_seconds);
    const int states = r->known->body->states.count;
    return (states + 2) * dispatch + states * (double)boxes_in(r->size, r->strip) * strip_cost(device);
}

static int64_t choose_period(const reviewer *r, int passes)
{
    const plan *p = r->script->plan;
    const subgraph *body = r->known->body;
    if (p->options.shuffle)
        return 2 + 2 * (fr_shuffled(p, body->nodes.count, 31) % 4 == 0);
    int64_t reach = MAX(body->notes->steps, 1);
    FOR_AXES (axis, r->known->shape.rank)
        reach = r->size[axis] > SHORT_AXIS ? MAX(reach, r->known->pass.reach[axis]) : reach;
    const double round = passes * fr_pass_seconds(r->script, body) / p->profile.op_seconds;
    const double by_reach = grain_of(r)->reach / (double)(reach * passes);
    const double rounds = MAX(by_reach, ROUNDS_PER_REVIEW_COST * review_cost(r) / round);
    return 2 * (int64_t)ceil(MIN(rounds, r->script->cut ? LONGEST_PERIOD_IN_SLABS : LONGEST_PERIOD) / 2);
}

/* A change should wake only a few zones along an axis. On a GPU, where an invocation waits for each zone that
 * it looks at, a tile should also meet only a few. */
static int32_t choose_zone(const reviewer *r, int axis)
{
    const bool waits = r->script->plan->profile.lanes > 0;
    int64_t least = r->reach[axis] / (waits ? 1 : 2);
    FOR_EACH (g, r->known->body->notes->groups) {
        if (!waits || !g->skips)
            continue;
        const grid cover = fr_find_grid(r->script, g, NULL);
        const int64_t across = axis == g->layout->axis && fr_trims_walks(g->layout) ? 4 : 2;
        least = MAX(least, tile_side(g->layout, &cover, axis) / across);
    }
    int32_t zone = r->strip[axis];
    while (INT64_C(1) << zone < least)
        zone++;
    return zone;
}

reviewer *fr_new_reviewer(script *s, const node *loop, int passes)
{
    const skipping *known = loop->notes->skipping;
    const domain shape = known->shape;
    reviewer *r = NEW(s->arena, reviewer, s, loop, known,
                      .own = fr_own_layers(s, shape, fr_is_split(shape), s->site.parts.process));
    const fr_shape sizes = fr_sizes(s, shape);
    FOR_AXES (axis, FR_MAX_RANK) {
        r->size[axis] =
            (int32_t)(axis == shape.rank - 1 ? r->own.end - r->own.first : fr_shape_size(sizes, axis));
        if (!r->size[axis])
            return NULL;
    }
    choose_strips(r);
    r->period = choose_period(r, passes);
    FOR_AXES (axis, FR_MAX_RANK) {
        r->reach[axis] = (int32_t)MIN(known->pass.reach[axis] * passes * r->period, (int64_t)r->size[axis]);
        r->zone[axis] = choose_zone(r, axis);
        if (r->reach[axis] > LONGEST_REACH)
            return NULL;
    }
    return boxes_in(r->size, r->strip) <= INT32_MAX / 2 ? r : NULL;
}

int64_t fr_review_period(const reviewer *r)
{
    return r->period;
}

int fr_settled_word(const reviewer *r)
{
    return r->record;
}

/* ---- Lists ---- */

static const tile_list *find_list(reviewer *r, const tile_range *tiles)
{
    tile_list *found = NULL;
    for (int i = 0; i < MIN(r->lists.count, MOST_LISTS) && !found; i++)
        found = memcmp(&r->lists.items[i]->tiles, tiles, sizeof *tiles) ? NULL : r->lists.items[i];
    if (!found)
        PUSH(r->script->arena, r->lists, found = NEW(r->script->arena, tile_list, .tiles = *tiles));
    found->uses += !r->record;
    return found;
}

void fr_take_list(reviewer *r, const tile_range *tiles, action *piece)
{
    const tile_list *list = find_list(r, tiles);
    piece->listed = true;
    piece->indirect = list->record;
    piece->push[PUSH_GROUP_X] = 0;
    piece->push[PUSH_GROUP_Y] = (uint32_t)list->start;
    piece->push[PUSH_GROUP_Z] = UINT32_MAX;
    piece->workgroups[0] = (uint32_t)most_workgroups(tiles);
    piece->workgroups[1] = piece->workgroups[2] = 1;
}

int fr_watch_layers(reviewer *r, interval layers)
{
    const int slowest = r->known->shape.rank - 1;
    layers = fr_overlap(layers, r->own);
    const int64_t first = MAX(layers.first - r->own.first, 0) >> r->zone[slowest];
    const int64_t last = MAX(layers.end - 1 - r->own.first, 0) >> r->zone[slowest];
    tile_range zones = {.count = {1, 1, 1}, .first_layer = r->own.first + (first << r->zone[slowest])};
    FOR_AXES (axis, FR_MAX_RANK) {
        zones.side[axis] = INT64_C(1) << r->zone[axis];
        zones.count[MIN(axis, 2)] *= axis == slowest ? last - first + 1 : boxes_along(r->size, r->zone, axis);
    }
    return find_list(r, &zones)->record;
}

static bool is_listable(const reviewer *r, const tile_range *tiles)
{
    int64_t zones = 1;
    FOR_AXES (axis, FR_MAX_RANK)
        zones *= MIN((tiles->side[axis] >> r->zone[axis]) + 2, (int64_t)boxes_along(r->size, r->zone, axis));
    const uint64_t workgroups =
        tiles->group ? most_workgroups(tiles) : CEIL_DIV(fr_tiles_in(tiles), LIST_LANES);
    return zones <= MOST_TILE_ZONES && workgroups <= r->script->plan->profile.limits.max_groups[0];
}

bool fr_reserve_lists(reviewer *r)
{
    script *s = r->script;
    /* Some list must end each review. */
    if (!r->lists.count)
        fr_watch_layers(r, r->own);
    int64_t entries = CEIL_DIV(HEADER_WORDS + 2 * boxes_in(r->size, r->zone), ENTRY_WORDS);
    bool fits = r->lists.count <= MOST_LISTS;
    FOR_EACH (list, r->lists) {
        /* The list's shader leaves a count for each of its workgroups ahead of the list. */
        list->start = entries += (int64_t)CEIL_DIV(fr_tiles_in(&list->tiles), LIST_LANES * ENTRY_WORDS);
        entries += (int64_t)most_workgroups(&list->tiles) * lanes_of(&list->tiles);
        fits &= is_listable(r, &list->tiles);
    }
    r->bytes = (uint64_t)entries * ENTRY_WORDS * sizeof(uint32_t);
    if (!fits || r->bytes > s->plan->profile.limits.max_buffer_bytes)
        return false;
    s->review_buffer->bytes = MAX(s->review_buffer->bytes, r->bytes);
    r->record = fr_add_record(s);
    FOR_EACH (list, r->lists)
        list->record = fr_add_record(s);
    return true;
}

/* ---- Writing ---- */

/* With zeros for stamps, every zone is awake when the first review begins. */
void fr_start_reviews(writer *w, reviewer *r)
{
    w->reviewer = r;
    fr_write_copy(w, w->script->review_buffer, 0, NULL, 0, r->bytes);
}

static action review_action(script *s, action_kind kind, const void *job, size_t bytes, uint64_t invocations)
{
    action act = {kind, .workgroups = {(uint32_t)CEIL_DIV(invocations, LIST_LANES), 1, 1}};
    memcpy(act.push, job, bytes);
    PUSH(s->arena, act.buffers, s->review_buffer);
    PUSH(s->arena, act.buffers, s->control);
    return act;
}

/* Takes the strips of every layer that the page has a part of. */
static void compare_page(writer *w, const value *result, buffer *const homes[2], compare_job job, region page)
{
    script *s = w->script;
    const int slowest = MAX(result->shape.rank - 1, 0);
    const uint64_t each = fr_layer_bytes(s, result), layers = (uint64_t)job.size[slowest];
    const uint64_t across =
        (uint64_t)(boxes_in(job.size, job.strip) / boxes_along(job.size, job.strip, slowest));
    const uint64_t last = MIN((page.offset + page.bytes - 1) / each, layers - 1);
    const uint64_t end = ((last >> job.strip[slowest]) + 1) * across;
    const uint64_t most = (uint64_t)s->plan->profile.limits.max_groups[0] * LIST_LANES;
    const region regions[] = {{0}, {0}, page, page};
    job.first_unit = (uint32_t)(page.offset / ROW_ALIGNMENT);
    job.units = (uint32_t)(page.bytes / ROW_ALIGNMENT);
    for (uint64_t first = (page.offset / each >> job.strip[slowest]) * across; first < end; first += most) {
        job.first_strip = (uint32_t)first;
        job.end_strip = (uint32_t)MIN(first + most, end);
        const uint32_t strips = job.end_strip - job.first_strip;
        action compare = review_action(s, ACTION_COMPARE, &job, sizeof job, strips);
        PUSH(s->arena, compare.buffers, homes[0]);
        PUSH(s->arena, compare.buffers, homes[1]);
        compare.regions = fr_duplicate(s->arena, regions, sizeof regions);
        const profile *device = &s->plan->profile;
        fr_add_action(w, &compare,
                      device->dispatch_seconds + (double)strips * strip_cost(device) * device->op_seconds);
    }
}

/* No tile reads a scalar state, so those matter only to a fixed point. */
void fr_compare_state(writer *w, const state *carried, buffer *const homes[2], int stopped)
{
    const reviewer *r = w->reviewer;
    const value *result = carried->result;
    if (!result->shape.rank && (!r->known->may_settle || fr_counts_steps(r->loop, carried)))
        return;
    const script *s = w->script;
    compare_job job = {.wraps = r->known->pass.wraps,
                       .element_bytes = (uint32_t)fr_type_size(result->type),

                       .stopped = (uint32_t)stopped,
                       .rank = (uint32_t)result->shape.rank,
                       .shared_out = result->notes->split};
    FOR_AXES (axis, FR_MAX_RANK) {
        job.size[axis] = job.rank ? r->size[axis] : 1;
        job.strip[axis] = r->strip[axis];
        job.zone[axis] = r->zone[axis];
        job.reach[axis] = r->reach[axis];
    }
    const uint64_t bytes = fr_value_bytes(s, result), most = s->plan->profile.limits.max_buffer_bytes;
    const uint64_t page = bytes <= MIN(most, LARGEST_PAGE) ? bytes : MIN(fr_page_bytes(most), LARGEST_PAGE);
    for (uint64_t done = 0; done < bytes; done += page)
        compare_page(w, result, homes, job, (region){done, MIN(page, bytes - done)});
}

static void write_list(writer *w, const tile_list *list, int64_t rounds, int stopped)
{
    const reviewer *r = w->reviewer;
    const tile_range *tiles = &list->tiles;
    const layout *l = tiles->group ? tiles->group->layout : NULL;
    const int rank = r->known->shape.rank, axis = tiles->group ? l->axis : 0;
    list_job job = {.planes = rank > 3 ? (int32_t)CEIL_DIV(r->size[2], tiles->side[2]) : INT32_MAX,
                    .lanes = (uint32_t)lanes_of(tiles),
                    .start = (uint32_t)(list->start * ENTRY_WORDS - HEADER_WORDS),
                    .axis = (uint32_t)axis,
                    .turn = (uint32_t)(l && fr_trims_walks(l) ? fr_turn_length(l) : tiles->side[axis]),
                    .rounds = l ? (uint32_t)(rounds * list->uses / 2) : 0,
                    .stopped = (uint32_t)stopped,
                    .settled = (uint32_t)r->record,
                    .carries = l && l->carries};
    FOR_AXES (each, FR_MAX_RANK) {
        job.zones[each] = boxes_along(r->size, r->zone, each);
        job.zone[each] = r->zone[each];
        job.side[each] = (int32_t)tiles->side[each];
    }
    job.origin[rank - 1] = (int32_t)(tiles->first_layer - r->own.first);
    FOR_AXES (each, 3) {
        job.first[each] = (int32_t)tiles->first[each];
        job.count[each] = (uint32_t)tiles->count[each];
    }
    for (int counts = fr_tiles_in(tiles) > LIST_LANES; counts >= 0; counts--) {
        job.record = counts ? 0 : (uint32_t)list->record;
        const action act = review_action(w->script, ACTION_LIST, &job, sizeof job, fr_tiles_in(tiles));
        fr_add_action(w, &act, w->script->plan->profile.dispatch_seconds);
    }
}

void fr_write_lists(writer *w, int64_t rounds, int stopped)
{
    FOR_EACH (list, w->reviewer->lists)
        write_list(w, list, rounds, stopped);
}
