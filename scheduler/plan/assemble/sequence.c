/* Writes the script's tasks, from the plan's groups in order. Vulkan has no loop in a command buffer, so the
 * passes of a long loop are gathered into a batch that the host submits again and again. A pass runs the
 * loop's body once, which is several steps if the body is the wide one. */
#include "scheduler/plan/assemble/assemble.h"

#include "scheduler/plan/slabs/visit.h"

/* Dispatches after a stop are empty but not free, so a loop that can stop has batches so many times shorter.
 */
enum { TESTS_PER_SUBMISSION = 4 };

/* Gives `v` its first contents in `to`: a copy of `from`, or zeros if that is NULL. */
static void initialise(writer *w, const value *v, buffer *to, buffer *from)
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

/* ---- One group ---- */

/* A stage that writes at positions of its own choosing may leave some elements as they start. */
static void initialise_scattered_outputs(writer *w, const group *g)
{
    buffer *const *buffer_of = w->script->buffer_of;
    FOR_EACH (stage, g->stages)
        FOR_EACH (out, stage->outputs)
            if (out->mode != WRITE_EACH && !out->covered && out->value->producer == stage)
                initialise(w, out->value, buffer_of[out->value->id],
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

static buffer *bound_buffer(const script *s, const binding *b)
{
    if (b->value)
        return s->buffer_of[b->value->id];
    return b->use == USE_TABLE ? s->table : s->control;
}

static void write_group(writer *w, const group *g)
{
    script *s = w->script;
    initialise_scattered_outputs(w, g);
    if (needs_slabs(s, g->layout)) {
        fr_write_visit(w, fr_visit_group(s, g));
        return;
    }
    action dispatch = {.kind = ACTION_DISPATCH, .group = g};
    FOR_EACH (b, g->layout->bindings)
        PUSH(s->arena, dispatch.buffers, bound_buffer(s, b));
    FOR_EACH (v, g->sources)
        dispatch.bytes += fr_value_bytes(s, v);
    FOR_EACH (v, g->layout->stores)
        dispatch.bytes += fr_value_bytes(s, v);
    fr_write_pieces(w, &dispatch, fr_find_grid(s, g, NULL));
}

static void write_loop(writer *w, const node *loop);

static void write_body(writer *w, const subgraph *body)
{
    FOR_EACH (g, body->notes->groups) {
        if (g->loop)
            write_loop(w, g->loop);
        else
            write_group(w, g);
    }
}

/* ---- Loops ----
 *
 * Each state has two buffers, its result's and a spare. A round reads one and writes the other. A round is
 * one pass, or one visit of several passes where the states are cut into slabs. */

/* Where a loop's states are, as its rounds are written. */
typedef enum { IN_INITIAL, IN_RESULT, IN_SPARE } state_place;

typedef struct {
    state_place states;
    state_place first_target; /* which the round that reads the initial values writes */
    int record;               /* in the control buffer if the loop has a stop condition, and otherwise 0 */
    bool plain;               /* the body has no inner loop and no slabs, so the device alone can skip it */
} loop_cursor;

/* A number of equal rounds. */
typedef struct {
    const subgraph *body;
    int passes_per_visit; /* 0 if a round is one pass, and not a visit */
    int64_t rounds;
} phase;

static buffer *state_buffer(const script *s, const state *carried, state_place where)
{
    if (where == IN_INITIAL)
        return s->buffer_of[carried->initial->id];
    return (where == IN_RESULT ? s->buffer_of : s->spare_of)[carried->result->id];
}

static void bind_states(script *s, const subgraph *body, state_place from, state_place to)
{
    FOR_EACH (carried, body->states) {
        s->buffer_of[carried->current->id] = state_buffer(s, carried, from);
        s->buffer_of[carried->next->id] = state_buffer(s, carried, to);
    }
}

static void copy_states_to_results(writer *w, const subgraph *body, state_place from)
{
    FOR_EACH (carried, body->states)
        initialise(w, carried->result, state_buffer(w->script, carried, IN_RESULT),
                   state_buffer(w->script, carried, from));
}

static void write_stop_test(writer *w, const value *stop, const loop_cursor *at)
{
    /* Devices may round differently and the processes must stop together, so the first decides for all. */
    if (w->script->plan->team)
        fr_write_broadcast(w, stop, 0, 0);
    fr_write_test(w, stop, at->record);
    /* The host drives inner loops and slabs, so it must learn of a stop before the next pass. */
    if (!at->plain)
        fr_add_task(w, (task){.kind = TASK_TEST, .loop = at->record});
}

static void write_round(writer *w, const phase *part, loop_cursor *at)
{
    const state_place other = at->states == IN_RESULT ? IN_SPARE : IN_RESULT;
    const state_place target = at->states == IN_INITIAL ? at->first_target : other;
    bind_states(w->script, part->body, at->states, target);
    at->states = target;
    if (part->passes_per_visit)
        fr_write_visit(w, fr_visit_passes(w->script, part->body, part->passes_per_visit));
    else
        write_body(w, part->body);
    if (at->record)
        write_stop_test(w, part->body->stop, at);
}

/* As many rounds as fill one submission. The number is even, so that a batch leaves the states in the buffers
 * where it found them and can be repeated. */
static int64_t rounds_per_batch(const script *s, const subgraph *body, const loop_cursor *at)
{
    if (!at->plain)
        return 2;
    double seconds = s->plan->profile.dispatch_seconds;
    FOR_EACH (g, body->notes->groups)
        seconds += fr_find_grid(s, g, NULL).seconds;
    const int most_actions = at->record ? MOST_ACTIONS / TESTS_PER_SUBMISSION : MOST_ACTIONS;
    const int most_rounds = most_actions / (body->notes->groups.count + 1);
    const int64_t rounds = (int64_t)MIN(fr_submit_seconds(s->plan) / seconds, most_rounds);
    return 2 * MAX(rounds / 2, 1);
}

static void write_phase(writer *w, const phase *part, loop_cursor *at)
{
    int64_t left = part->rounds;
    /* The first round reads other buffers than the rest, so it cannot be in a batch. */
    if (left && at->states == IN_INITIAL) {
        write_round(w, part, at);
        left--;
    }
    const int64_t batch = left ? rounds_per_batch(w->script, part->body, at) : 1;
    if (left / batch > 1) {
        task *repeat = fr_add_task(w, (task){.kind = TASK_REPEAT, .count = left / batch});
        writer inner = {.script = w->script, .parent = repeat, .gate = w->gate};
        for (int64_t i = 0; i < batch; i++)
            write_round(&inner, part, at);
        if (w->gate)
            fr_add_task(&inner, (task){.kind = TASK_TEST, .loop = at->record});
        left %= batch;
    }
    for (; left; left--)
        write_round(w, part, at);
}

/* A pass is always computed, and the stop condition then decides whether it counts. Only the run knows how
 * many count, so the states start in their results' buffers, and are copied back there after an odd number.
 */
static void write_until(writer *w, const subgraph *body, int64_t count, bool plain)
{
    script *s = w->script;
    copy_states_to_results(w, body, IN_INITIAL);
    loop_cursor at = {.states = IN_RESULT, .record = fr_add_record(s), .plain = plain};
    task *until = fr_add_task(w, (task){.kind = TASK_UNTIL, .loop = at.record});
    writer inner = {.script = s, .parent = until, .gate = plain ? at.record : 0};
    write_phase(&inner, &(phase){body, .rounds = count}, &at);
    until->loop_end = plain ? s->control_words : at.record + CONTROL_RECORD;

    writer odd = {.script = s, .parent = fr_add_task(w, (task){.kind = TASK_IF_ODD, .loop = at.record})};
    copy_states_to_results(&odd, body, IN_SPARE);
}

/* A loop has a phase of full visits and a phase of one shorter visit, for each of its two bodies. */
typedef struct {
    phase items[4];
    int count;
} phase_list;

static void add_phases(script *s, const subgraph *body, int64_t passes, phase_list *phases)
{
    if (!passes)
        return;
    /* The cost of a visit depends on whether the states' buffers are on the device. */
    bind_states(s, body, IN_SPARE, IN_RESULT);
    const int per_visit = fr_passes_per_visit(s, body, passes);
    phases->items[phases->count++] = (phase){body, per_visit, passes / MAX(per_visit, 1)};
    if (per_visit && passes % per_visit)
        phases->items[phases->count++] = (phase){body, (int)(passes % per_visit), 1};
}

/* The wide body takes as many of the steps as it can, after single passes have taken the remainder. */
static void write_counted(writer *w, const node *loop, int64_t count, bool plain)
{
    const subgraph *wide = loop->notes->wide_body;
    phase_list phases = {0};
    add_phases(w->script, loop->body, wide ? count % wide->notes->steps : count, &phases);
    if (wide)
        add_phases(w->script, wide, count / wide->notes->steps, &phases);
    int64_t rounds = 0;
    for (int i = 0; i < phases.count; i++)
        rounds += phases.items[i].rounds;
    if (!rounds)
        copy_states_to_results(w, loop->body, IN_INITIAL);
    /* The first round writes whichever buffer leaves the last round writing the results. */
    loop_cursor at = {
        .states = IN_INITIAL, .first_target = rounds % 2 ? IN_RESULT : IN_SPARE, .plain = plain};
    for (int i = 0; i < phases.count; i++)
        write_phase(w, &phases.items[i], &at);
}

static void write_loop(writer *w, const node *loop)
{
    script *s = w->script;
    bool plain = !s->cut;
    FOR_EACH (g, loop->body->notes->groups)
        plain &= !g->loop;
    /* What a loop collects is zero for the steps that it does not take. */
    FOR_EACH (out, loop->outputs)
        initialise(w, out->value, s->buffer_of[out->value->id], NULL);
    const int64_t count = fr_number(s, loop->count);
    if (loop->body->stop)
        write_until(w, loop->body, count, plain);
    else
        write_counted(w, loop, count, plain);
}

static double add_up_seconds(task *parent)
{
    const double repeats = parent->kind == TASK_REPEAT ? (double)parent->count : 1;
    FOR_EACH (inner, parent->tasks)
        parent->seconds += add_up_seconds(inner) * repeats;
    return parent->seconds;
}

void fr_sequence(script *s)
{
    s->root = (task){.kind = TASK_REPEAT, .count = 1};
    s->control_words = CONTROL_RECORD;
    writer w = {.script = s, .parent = &s->root};
    write_body(&w, s->plan->ir.root);
    add_up_seconds(&s->root);
    s->table->bytes = (uint64_t)s->plan->table_words * sizeof(uint32_t);
    s->control->bytes = (uint64_t)s->control_words * sizeof(uint32_t);
}
