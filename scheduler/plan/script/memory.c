/* Gives each stored value a buffer, reusing those whose values have been read for the last time. */
#include "scheduler/plan/script/script.h"

#include <inttypes.h>

typedef struct {
    script *script;
    LIST(buffer) free;
    const group **last_reader; /* by value id */
    bool tight;                /* no value takes a larger buffer than it needs, which might not be bound */
} placer;

uint64_t fr_value_bytes(const script *s, const value *v)
{
    fr_shape shape = fr_sizes(s, v->shape);
    const uint64_t row_bytes = fr_row_bytes(v->type, shape);
    if (v->split) {
        const interval own = fr_own_layers(s, v->shape, true, s->site.parts.rank);
        shape.size[shape.rank - 1] = own.end - own.first;
    }
    const uint64_t bytes = fr_stream_bytes(v->type, shape), limit = s->plan->profile.limits.max_stream_bytes;
    /* A shader counts a row's words in an int. */
    const bool wide = row_bytes / sizeof(uint32_t) > INT32_MAX;
    if (bytes > limit || wide)
        fr_raise(s->arena, FR_ERROR_LIMIT, "\"%s\" is %s of %s, which is more than the %s", v->name,
                 fr_shape_name(shape).text, fr_type_name(v->type),
                 wide ? "8 GiB that a row can hold"
                      : fr_format(s->arena, "%" PRIu64 " bytes of max_stream_bytes", limit));
    return bytes;
}

static buffer *new_buffer(script *s, buffer_role role, const value *v)
{
    buffer *b = NEW(s->arena, buffer, s->buffers.count, role, v, v ? fr_value_bytes(s, v) : 0,
                    v && s->site.on_host && s->site.on_host[v->id]);
    PUSH(s->arena, s->buffers, b);
    return b;
}

/* The smallest free buffer that is large enough; failing that the largest, grown. */
static buffer *take(placer *pl, const value *v)
{
    const uint64_t bytes = fr_value_bytes(pl->script, v);
    buffer *best = NULL;
    FOR_EACH (b, pl->free)
        if (pl->tight ? b->bytes == bytes
                      : !best || (best->bytes < bytes ? b->bytes > best->bytes
                                                      : b->bytes >= bytes && b->bytes < best->bytes))
            best = b;
    KEEP_IF(b, pl->free, b != best);
    best = best ? best : new_buffer(pl->script, BUFFER_SCRATCH, NULL);
    best->bytes = MAX(best->bytes, bytes);
    return best;
}

static void place_value(placer *pl, const value *v)
{
    if (!pl->script->buffer_of[v->id])
        pl->script->buffer_of[v->id] = take(pl, v);
}

static void release(placer *pl, buffer *b)
{
    PUSH(pl->script->arena, pl->free, b);
}

static void release_after(placer *pl, const block *b, const value_list *values, const group *reader)
{
    FOR_EACH (v, *values)
        if (v->scope == b && v->kind == VALUE_COMPUTED && !v->pinned && pl->last_reader[v->id] == reader)
            release(pl, pl->script->buffer_of[v->id]);
}

static void place_block(placer *pl, const block *b);

/* A state alternates between its result's buffer and a spare, whatever the count. */
static value_list place_loop(placer *pl, const node *loop)
{
    script *s = pl->script;
    value_list results = {0};
    FOR_EACH (out, loop->outputs)
        PUSH(s->arena, results, out->value);
    FOR_EACH (carried, loop->body->states) {
        PUSH(s->arena, results, carried->result);
        s->spare_of[carried->result->id] = take(pl, carried->result);
    }
    FOR_EACH (v, results)
        place_value(pl, v);
    place_block(pl, loop->body);
    if (loop->wide_body)
        place_block(pl, loop->wide_body);
    FOR_EACH (carried, loop->body->states)
        release(pl, s->spare_of[carried->result->id]);
    return results;
}

static void place_block(placer *pl, const block *b)
{
    script *s = pl->script;
    FOR_EACH (carried, b->states)
        s->buffer_of[carried->next->id] = s->buffer_of[carried->result->id];
    FOR_EACH (g, b->groups) {
        FOR_EACH (v, g->sources) {
            if (v->scope == b)
                pl->last_reader[v->id] = g;
            if (v->kind == VALUE_CONSTANT && !s->buffer_of[v->id])
                s->buffer_of[v->id] = new_buffer(s, BUFFER_CONSTANT, v);
        }
    }
    FOR_EACH (g, b->groups) {
        const value_list stores = g->loop ? place_loop(pl, g->loop) : g->layout->stores;
        FOR_EACH (v, stores)
            place_value(pl, v);
        release_after(pl, b, &g->sources, g);
        release_after(pl, b, &stores, NULL);
    }
    if (b->stop)
        release(pl, s->buffer_of[b->stop->id]);
}

static void place_values(script *s, bool tight)
{
    const ir *g = &s->plan->ir;
    s->buffers.count = 0;
    s->buffer_of = NEW_ARRAY(s->arena, buffer *, g->values.count);
    s->spare_of = NEW_ARRAY(s->arena, buffer *, g->values.count);
    s->table = new_buffer(s, BUFFER_TABLE, NULL);
    s->control = new_buffer(s, BUFFER_CONTROL, NULL);
    FOR_EACH (named, g->ports)
        if (named->kind != PORT_PARAM)
            s->buffer_of[named->value->id] = new_buffer(s, BUFFER_PORT, named->value);
    placer pl = {
        .script = s, .last_reader = NEW_ARRAY(s->arena, const group *, g->values.count), .tight = tight};
    place_block(&pl, g->root);
    s->pool = new_buffer(s, BUFFER_SCRATCH, NULL);
    s->mail = new_buffer(s, BUFFER_SCRATCH, NULL);
    s->mail->on_host = true;
}

/* Sends the largest scratch buffers to the host until the others fit, and gives slabs half of what is left.
 */
static void keep_to_budget(script *s)
{
    const device_limits *limits = &s->plan->profile.limits;
    uint64_t kept = 0;
    FOR_EACH (b, s->buffers)
        kept += b->role == BUFFER_SCRATCH ? b->bytes : 0;
    while (kept > fr_room_to_stay(limits, s->site.room)) {
        buffer *largest = s->pool;
        FOR_EACH (b, s->buffers)
            if (b->role == BUFFER_SCRATCH && !b->on_host && b->bytes > largest->bytes)
                largest = b;
        largest->on_host = true;
        kept -= largest->bytes;
    }
    const uint64_t left = s->site.room - kept;
    s->slab_room = MAX(left / 2, MIN(left, limits->memory_budget / 4));
    /* All ranks must take the same passes on a visit. */
    if (s->plan->team)
        s->slab_room = s->site.parts.least_budget / 4;
}

static void find_cuts(script *s)
{
    uint64_t narrowest = s->plan->profile.limits.max_buffer_bytes;
    FOR_EACH (g, s->plan->shaders)
        FOR_EACH (b, g->layout->bindings)
            narrowest = MIN(narrowest, fr_binding_bytes(s->plan, b));
    s->cut = s->travels = s->plan->team;
    FOR_EACH (b, s->buffers) {
        s->travels |= b->on_host && b != s->mail;
        s->cut |= s->travels || b->bytes > narrowest;
    }
}

void fr_place_buffers(script *s)
{
    for (int tight = 0; tight <= s->cut; tight++) {
        place_values(s, tight);
        keep_to_budget(s);
        find_cuts(s);
    }
}

/* A value that lives only in slabs has no need of its own. */
void fr_drop_unused_buffers(script *s)
{
    bool *used = NEW_ARRAY(s->arena, bool, s->buffers.count);
    FOR_EACH (submission, s->submissions)
        FOR_EACH (act, submission->actions)
            FOR_EACH (b, act->buffers)
                used[b->id] = true;
    FOR_EACH (b, s->buffers)
        if (s->cut && b->role == BUFFER_SCRATCH && !used[b->id] && b != s->mail)
            b->bytes = 0;
}
