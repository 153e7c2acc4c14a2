/* Writes the script's tasks, from the plan's groups in order. */
#include "scheduler/plan/assemble/assemble.h"

#include "scheduler/plan/slabs/visit.h"

void fr_initialise(writer *w, const value *v, buffer *to, buffer *from)
{
    const script *s = w->script;
    region bytes = {0, fr_value_bytes(s, v)};
    /* A split state may start as an input that every process has whole, and then copies only its part. */
    if (v->notes->split && from && from->value && !from->value->notes->split) {
        const interval own = fr_own_layers(s, v->shape, true, s->site.parts.process);
        const uint64_t each = fr_layer_bytes(s, v);
        bytes = (region){(uint64_t)own.first * each, (uint64_t)(own.end - own.first) * each};
    }
    fr_write_copy(w, to, 0, from, bytes.offset, bytes.bytes);
}

/* A stage that writes at positions of its own choosing may leave some elements as they start. */
static void initialise_scattered_outputs(writer *w, const group *g)
{
    buffer *const *buffer_of = w->script->buffer_of;
    FOR_EACH (stage, g->stages)
        FOR_EACH (out, stage->outputs)
            if (out->mode != WRITE_EACH && !out->covered && out->value->producer == stage)
                fr_initialise(w, out->value, buffer_of[out->value->id],
                              out->base ? buffer_of[out->base->id] : NULL);
}

/* A value in host memory is staged through the device's, unless it is a single element. */
static bool can_bind_whole(const script *s, const binding *b)
{
    const buffer *home = s->buffer_of[b->value->id];
    const bool staged = home->on_host && b->value->shape.rank;
    return !b->value->notes->split && !staged && home->bytes <= fr_binding_bytes(s->plan, b);
}

static bool needs_slabs(const script *s, const layout *l)
{
    FOR_EACH (b, l->bindings)
        if (b->value && (fr_is_split(l->shape) || !can_bind_whole(s, b)))
            return true;
    return false;
}

static void write_group(writer *w, const group *g)
{
    script *s = w->script;
    initialise_scattered_outputs(w, g);
    if (needs_slabs(s, g->layout)) {
        /* The program then makes a plan that is layered. */
        if (g->layout->combines || g->layout->carries)
            fr_raise(s->arena, FR_ERROR_LIMIT, "\"%s\" cannot be cut into slabs", g->label);
        fr_write_visit(w, fr_visit_group(s, g));
        return;
    }
    action dispatch = {.kind = ACTION_DISPATCH, .group = g};
    FOR_EACH (b, g->layout->bindings)
        PUSH(s->arena, dispatch.buffers, b->value ? s->buffer_of[b->value->id] : fr_steering_buffer(w, b));
    FOR_EACH (v, g->sources)
        dispatch.bytes += fr_value_bytes(s, v);
    FOR_EACH (v, g->layout->stores)
        dispatch.bytes += fr_value_bytes(s, v);
    fr_write_pieces(w, &dispatch, fr_find_grid(s, g, NULL));
}

void fr_write_body(writer *w, const subgraph *body)
{
    FOR_EACH (g, body->notes->groups) {
        if (g->loop)
            fr_write_loop(w, g->loop);
        else
            write_group(w, g);
    }
}

static void add_up(task *parent)
{
    const int64_t repeats = parent->kind == TASK_REPEAT ? parent->count : 1;
    FOR_EACH (inner, parent->tasks) {
        add_up(inner);
        parent->seconds += inner->seconds * (double)repeats;
        parent->tiles += inner->tiles * (uint64_t)repeats;
    }
}

void fr_sequence(script *s)
{
    s->root = (task){.kind = TASK_REPEAT, .count = 1};
    s->control_words = CONTROL_RECORD;
    writer w = {.script = s, .parent = &s->root};
    fr_write_body(&w, s->plan->ir.root);
    add_up(&s->root);
    s->table->bytes = (uint64_t)s->plan->table_words * sizeof(uint32_t);
    s->control->bytes = (uint64_t)s->control_words * sizeof(uint32_t);
}
