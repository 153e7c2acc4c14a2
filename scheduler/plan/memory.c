/* Gives each stored value a buffer, reusing those whose values have been read for the last time. */
#include "scheduler/plan/script.h"

#include <inttypes.h>

typedef struct {
    script *script;
    LIST(buffer) free;
    const group **last_reader; /* by value id */
} placer;

uint64_t fr_value_bytes(const script *s, const value *v)
{
    const fr_shape shape = fr_sizes(s, v->shape);
    const uint64_t bytes = fr_stream_bytes(v->type, shape), limit = s->plan->profile.limits.max_buffer_bytes;
    if (bytes > limit)
        fr_raise(s->arena, FR_ERROR_LIMIT,
                 "\"%s\" is %s of %s, which is more than the %" PRIu64 " bytes that this device can bind",
                 v->name, fr_shape_name(shape).text, fr_type_name(v->type), limit);
    return bytes;
}

static buffer *new_buffer(script *s, buffer_role role, const value *v)
{
    buffer *b = NEW(s->arena, buffer, s->buffers.count, role, v, v ? fr_value_bytes(s, v) : 0);
    PUSH(s->arena, s->buffers, b);
    return b;
}

/* The smallest free buffer that is large enough; failing that the largest, grown. */
static buffer *take(placer *pl, const value *v)
{
    const uint64_t bytes = fr_value_bytes(pl->script, v);
    buffer *best = NULL;
    FOR_EACH (b, pl->free)
        if (!best ||
            (best->bytes < bytes ? b->bytes > best->bytes : b->bytes >= bytes && b->bytes < best->bytes))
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

void fr_place_buffers(script *s)
{
    const ir *g = &s->plan->ir;
    s->buffer_of = NEW_ARRAY(s->arena, buffer *, g->values.count);
    s->spare_of = NEW_ARRAY(s->arena, buffer *, g->values.count);
    s->table = new_buffer(s, BUFFER_TABLE, NULL);
    s->control = new_buffer(s, BUFFER_CONTROL, NULL);
    FOR_EACH (named, g->ports)
        if (named->kind != PORT_PARAM)
            s->buffer_of[named->value->id] = new_buffer(s, BUFFER_PORT, named->value);
    placer pl = {.script = s, .last_reader = NEW_ARRAY(s->arena, const group *, g->values.count)};
    place_block(&pl, g->root);
}
