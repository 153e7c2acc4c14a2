/* Writes the script's steps. Vulkan has no loop in a command buffer, so a long loop becomes a submission of
 * an even number of passes, which the host repeats. */
#include "scheduler/plan/slabs/visit.h"

enum { TESTS_PER_SUBMISSION = 4 };

/* Copies, or clears if `from` is NULL. */
static void fill(writer *w, const value *like, buffer *to, buffer *from)
{
    const script *s = w->script;
    region bytes = {0, fr_value_bytes(s, like)};
    /* A split state may start as an input that every rank has whole. */
    if (like->split && from && from->value && !from->value->split) {
        const interval own = fr_own_layers(s, like->shape, true, s->site.parts.rank);
        const uint64_t each = fr_layer_bytes(s, like);
        bytes = (region){(uint64_t)own.first * each, (uint64_t)(own.end - own.first) * each};
    }
    fr_write_copy(w, to, 0, from, bytes.offset, bytes.bytes);
}

/* A single element is read where it lies. */
static bool binds_whole(const script *s, const binding *b)
{
    const buffer *home = s->buffer_of[b->value->id];
    return !b->value->split && home->bytes <= fr_binding_bytes(s->plan, b) &&
           !(home->on_host && b->value->shape.rank);
}

static void write_dispatch(writer *w, const group *g)
{
    script *s = w->script;
    FOR_EACH (stage, g->stages)
        FOR_EACH (out, stage->outputs)
            if (out->mode != WRITE_EACH && !out->covered && out->value->producer == stage)
                fill(w, out->value, s->buffer_of[out->value->id],
                     out->base ? s->buffer_of[out->base->id] : NULL);
    action whole = {.kind = ACTION_DISPATCH, .group = g};
    FOR_EACH (b, g->layout->bindings) {
        if (b->value && (fr_is_split(g->layout->shape) || !binds_whole(s, b))) {
            fr_write_visit(w, fr_visit_group(s, g));
            return;
        }
        PUSH(s->arena, whole.buffers,
             b->value              ? s->buffer_of[b->value->id]
             : b->use == USE_TABLE ? s->table
                                   : s->control);
    }
    FOR_EACH (v, g->sources)
        whole.bytes += fr_value_bytes(s, v);
    FOR_EACH (v, g->layout->stores)
        whole.bytes += fr_value_bytes(s, v);
    fr_write_pieces(w, &whole, fr_find_grid(s, g, NULL));
}

static void write_loop(writer *w, const node *loop);

static void write_block(writer *w, const block *b)
{
    FOR_EACH (g, b->groups) {
        if (g->loop)
            write_loop(w, g->loop);
        else
            write_dispatch(w, g);
    }
}

/* The passes of one loop, which alternate between its results' buffers and their spares. */
typedef struct {
    bool started;   /* otherwise the states are still the initial values */
    bool in_result; /* where the states are now */
    int control;    /* the loop's word, if it has a stop condition */
    bool innermost; /* its body is dispatches alone, which the device can skip */
} run;

/* Equal passes. One that is a visit takes the body `depth` times, and changes the buffers once. */
typedef struct {
    const block *body;
    int depth;
    int64_t count;
} leg;

static void place_states(script *s, const block *body, const run *r)
{
    FOR_EACH (carried, body->states) {
        buffer *result = s->buffer_of[carried->result->id], *spare = s->spare_of[carried->result->id];
        buffer *now = r->in_result ? result : spare;
        s->buffer_of[carried->current->id] = r->started ? now : s->buffer_of[carried->initial->id];
        s->buffer_of[carried->next->id] = r->in_result ? spare : result;
    }
}

static void write_pass(writer *w, leg way, run *r)
{
    place_states(w->script, way.body, r);
    r->started = true;
    r->in_result = !r->in_result;
    if (way.depth)
        fr_write_visit(w, fr_visit_passes(w->script, way.body, way.depth));
    else
        write_block(w, way.body);
    /* Devices may round differently, and the ranks must stop together. */
    if (r->control && w->script->plan->team)
        fr_write_broadcast(w, way.body->stop, 0, 0);
    if (r->control)
        fr_write_test(w, way.body->stop, r->control);
    /* An inner loop's steps are the host's to take, so the host must know of a stop at once. */
    if (r->control && !r->innermost)
        fr_add_step(w, (step){.kind = STEP_TEST, .loop = r->control});
}

/* How many passes, an even number, make one submission. */
static int64_t passes_per_batch(const writer *w, const block *body, const run *r)
{
    if (!r->innermost)
        return 2;
    double seconds = w->script->plan->profile.dispatch_seconds;
    FOR_EACH (g, body->groups)
        seconds += fr_find_grid(w->script, g, NULL).seconds;
    /* Dispatches after a stop are empty but not free, so such a loop is tested more often. */
    const int most = MOST_ACTIONS / (r->control ? TESTS_PER_SUBMISSION : 1) / (body->groups.count + 1);
    return 2 * MAX((int64_t)MIN(fr_submit_seconds(w->script->plan) / seconds, most) / 2, 1);
}

static void write_passes(writer *w, leg way, run *r)
{
    int64_t count = way.count;
    if (count && !r->started) {
        write_pass(w, way, r);
        count--;
    }
    const int64_t batch = count ? passes_per_batch(w, way.body, r) : 1;
    if (count / batch > 1) {
        step *repeat = fr_add_step(w, (step){.kind = STEP_REPEAT, .count = count / batch});
        writer inner = {w->script, repeat, NULL, w->gate};
        for (int64_t i = 0; i < batch; i++)
            write_pass(&inner, way, r);
        if (w->gate)
            fr_add_step(&inner, (step){.kind = STEP_TEST, .loop = r->control});
        count %= batch;
    }
    for (; count; count--)
        write_pass(w, way, r);
}

/* A step is always computed, and its stop condition then decides whether it counts. */
static void write_until(writer *w, const node *loop, int64_t count, run *r)
{
    script *s = w->script;
    r->control = fr_add_record(s);
    step *until = fr_add_step(w, (step){.kind = STEP_UNTIL, .loop = r->control});
    writer inner = {s, until, NULL, r->innermost ? r->control : 0};
    write_passes(&inner, (leg){loop->body, 0, count}, r);
    until->loop_end = r->innermost ? s->control_words : r->control + CONTROL_RECORD;

    writer odd = {s, fr_add_step(w, (step){.kind = STEP_IF_ODD, .loop = r->control}), NULL, 0};
    FOR_EACH (carried, loop->body->states)
        fill(&odd, carried->result, s->buffer_of[carried->result->id], s->spare_of[carried->result->id]);
}

/* The visits that take so many passes, and a shorter one for what is left over. */
static void plan_legs(script *s, const block *body, int64_t count, leg legs[2])
{
    if (!count)
        return;
    place_states(s, body, &(run){.started = true});
    const int depth = fr_passes_per_visit(s, body, count);
    legs[0] = (leg){body, depth, count / MAX(depth, 1)};
    if (depth && count % depth)
        legs[1] = (leg){body, (int)(count % depth), 1};
}

static void write_loop(writer *w, const node *loop)
{
    script *s = w->script;
    const int64_t count = fr_number(s, loop->count);
    const int64_t wide = loop->wide_body ? count / loop->wide_body->steps : 0;
    const int64_t single = loop->wide_body ? count % loop->wide_body->steps : count;
    leg legs[4] = {{0}};
    plan_legs(s, loop->body, single, legs);
    plan_legs(s, loop->wide_body, wide, legs + 2);
    /* The last pass writes the result. */
    run r = {.in_result = true, .innermost = !s->cut};
    for (int i = 0; i < COUNT_OF(legs); i++)
        r.in_result ^= legs[i].count % 2;
    FOR_EACH (g, loop->body->groups)
        r.innermost &= !g->loop;
    FOR_EACH (out, loop->outputs)
        fill(w, out->value, s->buffer_of[out->value->id], NULL);
    if (!count || loop->body->stop) {
        FOR_EACH (carried, loop->body->states)
            fill(w, carried->result, s->buffer_of[carried->result->id], s->buffer_of[carried->initial->id]);
        r.started = r.in_result = true;
    }
    if (loop->body->stop) {
        write_until(w, loop, count, &r);
        return;
    }
    for (int i = 0; i < COUNT_OF(legs); i++)
        write_passes(w, legs[i], &r);
}

static double add_up_seconds(step *parent)
{
    FOR_EACH (inner, parent->steps)
        parent->seconds += add_up_seconds(inner) * (parent->kind == STEP_REPEAT ? (double)parent->count : 1);
    return parent->seconds;
}

void fr_sequence(script *s)
{
    s->root = (step){.kind = STEP_REPEAT, .count = 1};
    s->control_words = CONTROL_RECORD;
    writer w = {.script = s, .parent = &s->root};
    write_block(&w, s->plan->ir.root);
    add_up_seconds(&s->root);
    s->table->bytes = (uint64_t)s->plan->table_words * sizeof(uint32_t);
    s->control->bytes = (uint64_t)s->control_words * sizeof(uint32_t);
}

script *fr_write_script(arena *a, const plan *p, const int64_t *numbers, site where)
{
    script *s = NEW(a, script, .arena = a, .site = where, .plan = p, .numbers = numbers);
    s->depends_on = NEW_ARRAY(a, bool, p->ir.extents.count);
    fr_place_buffers(s);
    fr_sequence(s);
    fr_drop_unused_buffers(s);
    fr_insert_barriers(s);
    return s;
}
