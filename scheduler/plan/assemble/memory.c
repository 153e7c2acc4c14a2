/* Gives each stored value a buffer. It walks the groups in order, and reuses a buffer once its value has been
 * read for the last time. What then exceeds the device's budget goes to host memory. */
#include "scheduler/plan/assemble/assemble.h"

/* The pool of staging slots may always have one part in so many of the budget, if that much is left. */
enum { POOL_SHARE = 4 };

typedef struct {
    script *script;
    LIST(buffer) free;
    const group **last_reader; /* by value id, within the body that computes the value */
    bool exact_sizes;          /* a value reuses only a buffer of its own size */
} allocator;

/* The last reader of what is needed from one pass to the next. */
static const group whole_body;

static buffer *new_buffer(script *s, buffer_role role)
{
    buffer *b = NEW(s->arena, buffer, .id = s->buffers.count, .role = role);
    PUSH(s->arena, s->buffers, b);
    return b;
}

/* Ports and constants have streams of their own, which the script only refers to. */
static void place_in_stream(script *s, buffer_role role, const value *v)
{
    buffer *b = s->buffer_of[v->id] = new_buffer(s, role);
    b->value = v;
    b->bytes = fr_value_bytes(s, v);
    b->on_host = s->site.on_host && s->site.on_host[v->id];
}

/* ---- Scratch buffers ---- */

/* The best buffer is the smallest that is large enough. If none is, the largest needs to grow the least. */
static bool fits_better(const buffer *b, const buffer *best, uint64_t bytes)
{
    if (!best)
        return true;
    if (best->bytes < bytes)
        return b->bytes > best->bytes;
    return b->bytes >= bytes && b->bytes < best->bytes;
}

static buffer *acquire(allocator *al, const value *v)
{
    const uint64_t bytes = fr_value_bytes(al->script, v);
    buffer *best = NULL;
    FOR_EACH (b, al->free)
        if (al->exact_sizes ? b->bytes == bytes : fits_better(b, best, bytes))
            best = b;
    KEEP_IF(b, al->free, b != best);
    if (!best)
        best = new_buffer(al->script, BUFFER_SCRATCH);
    best->bytes = MAX(best->bytes, bytes);
    return best;
}

static void release(allocator *al, buffer *b)
{
    PUSH(al->script->arena, al->free, b);
}

/* Some have a buffer already: outputs, and the next values of a loop's states. */
static void place_values(allocator *al, value_list values)
{
    FOR_EACH (v, values)
        if (!al->script->buffer_of[v->id])
            al->script->buffer_of[v->id] = acquire(al, v);
}

/* Releases those of the body's own values whose last reader is `reader`, or that have none if it is NULL. */
static void release_dead(allocator *al, const subgraph *body, value_list values, const group *reader)
{
    FOR_EACH (v, values)
        if (v->scope == body && v->kind == VALUE_COMPUTED && !v->notes->pinned &&
            al->last_reader[v->id] == reader)
            release(al, al->script->buffer_of[v->id]);
}

/* ---- The walk over the plan ---- */

static void place_body(allocator *al, const subgraph *body);

/* A state alternates between its result's buffer and a spare, whatever the count. Returns the values that the
 * loop leaves for later groups. */
static value_list place_loop(allocator *al, const node *loop)
{
    script *s = al->script;
    value_list results = {0};
    FOR_EACH (out, loop->outputs)
        PUSH(s->arena, results, out->value);
    FOR_EACH (carried, loop->body->states) {
        PUSH(s->arena, results, carried->result);
        s->spare_of[carried->result->id] = acquire(al, carried->result);
    }
    place_values(al, results);
    place_body(al, loop->body);
    if (loop->notes->wide_body)
        place_body(al, loop->notes->wide_body);
    FOR_EACH (carried, loop->body->states)
        release(al, s->spare_of[carried->result->id]);
    return results;
}

/* Finds each value's last reader, and gives each constant its buffer when it is first read. */
static void note_reads(allocator *al, const subgraph *body)
{
    FOR_EACH (g, body->notes->groups) {
        FOR_EACH (v, g->sources) {
            if (v->scope == body)
                al->last_reader[v->id] = g;
            if (v->kind == VALUE_CONSTANT && !al->script->buffer_of[v->id])
                place_in_stream(al->script, BUFFER_CONSTANT, v);
        }
    }
}

/* A tile that is skipped keeps what an earlier pass stored, so nothing else in the body may use those
 * buffers. */
static value_list place_kept_values(allocator *al, const subgraph *body)
{
    value_list kept = {0};
    FOR_EACH (g, body->notes->groups)
        for (int i = 0; g->skips && i < g->layout->stores.count; i++)
            if (!g->layout->stores.items[i]->notes->pinned)
                PUSH(al->script->arena, kept, g->layout->stores.items[i]);
    place_values(al, kept);
    FOR_EACH (v, kept)
        al->last_reader[v->id] = &whole_body;
    return kept;
}

static void place_body(allocator *al, const subgraph *body)
{
    script *s = al->script;
    /* This only keeps them from acquiring buffers: sequence.c points them at the right one for each pass. */
    FOR_EACH (carried, body->states)
        s->buffer_of[carried->next->id] = s->buffer_of[carried->result->id];
    note_reads(al, body);
    const value_list kept = place_kept_values(al, body);
    FOR_EACH (g, body->notes->groups) {
        /* Sources are released last, because a group must not write over what it reads. */
        const value_list stores = g->loop ? place_loop(al, g->loop) : g->layout->stores;
        place_values(al, stores);
        release_dead(al, body, g->sources, g);
        release_dead(al, body, stores, NULL);
    }
    release_dead(al, body, kept, &whole_body);
    if (body->stop)
        release(al, s->buffer_of[body->stop->id]);
}

static void place_all(script *s, bool exact_sizes)
{
    const ir *g = &s->plan->ir;
    s->buffers.count = 0;
    s->buffer_of = NEW_ARRAY(s->arena, buffer *, g->values.count);
    s->spare_of = NEW_ARRAY(s->arena, buffer *, g->values.count);
    s->table = new_buffer(s, BUFFER_TABLE);
    s->control = new_buffer(s, BUFFER_CONTROL);
    FOR_EACH (named, g->ports)
        if (named->kind != PORT_PARAM)
            place_in_stream(s, BUFFER_PORT, named->value);
    allocator al = {.script = s,
                    .last_reader = NEW_ARRAY(s->arena, const group *, g->values.count),
                    .exact_sizes = exact_sizes};
    place_body(&al, g->root);
    /* These start empty, and grow as visits and reviews are written. */
    s->review_buffer = new_buffer(s, BUFFER_SCRATCH);
    s->pool = new_buffer(s, BUFFER_SCRATCH);
    s->message_buffer = new_buffer(s, BUFFER_SCRATCH);
    s->message_buffer->on_host = true;
}

/* ---- The budget ---- */

static uint64_t scratch_on_device(const script *s)
{
    uint64_t bytes = 0;
    FOR_EACH (b, s->buffers)
        bytes += b->role == BUFFER_SCRATCH && !b->on_host ? b->bytes : 0;
    return bytes;
}

static buffer *largest_scratch_on_device(const script *s)
{
    buffer *largest = s->pool;
    FOR_EACH (b, s->buffers)
        if (b->role == BUFFER_SCRATCH && !b->on_host && b->bytes > largest->bytes)
            largest = b;
    return largest;
}

/* Moves the largest scratch buffers to the host until the others fit. Returns the bytes of those that stay.
 */
static uint64_t spill_to_host(script *s)
{
    uint64_t kept = scratch_on_device(s);
    while (kept > fr_room_to_stay(&s->plan->profile.limits, s->site.room)) {
        buffer *largest = largest_scratch_on_device(s);
        largest->on_host = true;
        kept -= largest->bytes;
    }
    return kept;
}

/* The pool takes half of the bytes that are left, so that later streams find room too. */
static uint64_t room_for_slabs(const script *s, uint64_t left)
{
    /* All processes must put the same passes in a visit, so none may go by what it alone has left. */
    if (s->plan->team)
        return s->site.parts.least_budget / POOL_SHARE;
    return MAX(left / 2, MIN(left, s->plan->profile.limits.memory_budget / POOL_SHARE));
}

static uint64_t narrowest_binding(const plan *p)
{
    uint64_t narrowest = p->profile.limits.max_buffer_bytes;
    FOR_EACH (g, p->shaders)
        FOR_EACH (b, g->layout->bindings)
            narrowest = MIN(narrowest, fr_binding_bytes(p, b));
    return narrowest;
}

static void place_within_budget(script *s, bool exact_sizes)
{
    place_all(s, exact_sizes);
    s->slab_room = room_for_slabs(s, s->site.room - spill_to_host(s));
    const uint64_t narrowest = narrowest_binding(s->plan);
    bool oversized = false;
    s->off_device = s->plan->team;
    FOR_EACH (b, s->buffers) {
        s->off_device |= b->on_host && b != s->message_buffer;
        oversized |= b->bytes > narrowest;
    }
    s->cut = s->off_device || oversized;
}

void fr_place_buffers(script *s)
{
    fr_count_tiles(s);
    place_within_budget(s, false);
    /* A small value that shared a large value's buffer could not be bound whole either, or would follow it to
     * the host. */
    if (s->cut)
        place_within_budget(s, true);
}

/* A value that exists only a slab at a time, within a visit, needs no buffer of its own. */
static void drop_unused_buffers(script *s)
{
    bool *used = NEW_ARRAY(s->arena, bool, s->buffers.count);
    used[s->message_buffer->id] = true; /* by the host, if by no action */
    FOR_EACH (submission, s->submissions)
        FOR_EACH (act, submission->actions)
            FOR_EACH (b, act->buffers)
                used[b->id] = true;
    FOR_EACH (b, s->buffers)
        if (b->role == BUFFER_SCRATCH && !used[b->id])
            b->bytes = 0;
}

void fr_trim_buffers(script *s)
{
    if (s->cut)
        drop_unused_buffers(s);
    /* The lists came too late for the budget, but are small, and can be used from anywhere. */
    s->review_buffer->on_host = s->review_buffer->bytes && scratch_on_device(s) > s->site.room;
}
