/* Writes a loop's tasks. A pass runs the loop's body once, which is several steps if the body is the wide
 * one. Each state has two buffers, its result's and a spare. A round reads one and writes the other, and is
 * one pass, or one visit of several passes where the states are cut into slabs. Vulkan has no loop in a
 * command buffer, so the rounds of a long loop are gathered into a batch that the host submits again and
 * again. */
#include "scheduler/plan/assemble/assemble.h"

#include "scheduler/plan/script/review.h"
#include "scheduler/plan/slabs/visit.h"

/* Dispatches after a stop are empty but not free, so a loop that can stop has batches so many times shorter.
 */
enum { TESTS_PER_SUBMISSION = 4 };

/* A loop takes at least so many times as long as a copy that it may not need. */
enum { ROUNDS_PER_COPY_COST = 100 };

/* Where a loop's states are, as its rounds are written. */
typedef enum { IN_INITIAL, IN_RESULT, IN_SPARE } state_place;

typedef struct {
    state_place states, before; /* now, and before the last round */
    state_place first_target;   /* which the round that reads the initial values writes */
    int record;                 /* in the control buffer if the loop has a stop condition, and otherwise 0 */
    int settled;                /* what write_phase returned, if there is a stop condition */
    bool plain;                 /* the body has no inner loop and no slabs, so the device alone can skip it */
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
        fr_initialise(w, carried->result, state_buffer(w->script, carried, IN_RESULT),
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

static state_place next_place(const loop_cursor *at)
{
    const state_place other = at->states == IN_RESULT ? IN_SPARE : IN_RESULT;
    return at->states == IN_INITIAL ? at->first_target : other;
}

static void write_round(writer *w, const phase *part, loop_cursor *at)
{
    const state_place target = next_place(at);
    bind_states(w->script, part->body, at->states, target);
    at->before = at->states;
    at->states = target;
    if (part->passes_per_visit)
        fr_write_visit(w, fr_visit_passes(w->script, part->body, part->passes_per_visit));
    else
        fr_write_body(w, part->body);
    if (at->record)
        write_stop_test(w, part->body->stop, at);
}

static int64_t rounds_per_submission(const script *s, const subgraph *body, const loop_cursor *at)
{
    if (!at->plain)
        return 1;
    const double seconds = s->plan->profile.dispatch_seconds + fr_pass_seconds(s, body);
    const int most_actions = at->record ? MOST_ACTIONS / TESTS_PER_SUBMISSION : MOST_ACTIONS;
    const int most_rounds = most_actions / (body->notes->groups.count + 1);
    return (int64_t)MIN(fr_submit_seconds(s->plan) / seconds, most_rounds);
}

/* Writes two rounds into nothing, which shows the reviewer what they ask of it. */
static void survey(const writer *w, const phase *part, reviewer *r, loop_cursor at)
{
    script *s = w->script;
    const script before = *s;
    writer nowhere = {.script = s, .parent = NEW_ARRAY(s->arena, task, 1), .reviewer = r};
    at.states = IN_RESULT;
    write_round(&nowhere, part, &at);
    write_round(&nowhere, part, &at);
    s->submissions.items[s->submissions.count = before.submissions.count] = NULL;
    s->control_words = before.control_words;
    if (s->indirect_dispatches.count)
        s->indirect_dispatches.items[s->indirect_dispatches.count = before.indirect_dispatches.count] = NULL;
}

/* NULL if so many rounds cannot skip, or are no more than one period. Their lists are reserved however few
 * they are, so that a loop's memory does not depend on its count. */
static reviewer *plan_reviews(const writer *w, const phase *part, int64_t rounds, const loop_cursor *at)
{
    const node *loop = part->body->loop;
    if (!loop->notes->skipping || loop->notes->skipping->body != part->body)
        return NULL;
    reviewer *r = fr_new_reviewer(w->script, loop, MAX(part->passes_per_visit, 1));
    if (!r || (w->script->cut && rounds <= fr_review_period(r)))
        return NULL;
    survey(w, part, r, *at);
    return fr_reserve_lists(r) && rounds > fr_review_period(r) ? r : NULL;
}

/* After the first round, the buffer that the second will write has yet to hold what its quiet tiles should.
 */
static void write_review(writer *w, const subgraph *body, int64_t rounds, const loop_cursor *at)
{
    const script *s = w->script;
    const int stopped = at->record ? at->record + LOOP_STOPPED : 0;
    FOR_EACH (carried, body->states) {
        buffer *const homes[] = {state_buffer(s, carried, at->states), state_buffer(s, carried, at->before)};
        fr_compare_state(w, carried, homes, stopped);
        if (at->before == IN_INITIAL && carried->result->shape.rank)
            fr_initialise(w, carried->result, state_buffer(s, carried, next_place(at)), homes[0]);
    }
    fr_write_lists(w, rounds, stopped);
}

/* That copy spares a second round of every tile, but is wasted where everything changes. */
static bool may_review_first_round(const script *s, const phase *part)
{
    const profile *device = &s->plan->profile;
    double copy = 0;
    FOR_EACH (carried, part->body->states)
        copy += 2 * (double)fr_value_bytes(s, carried->result) * device->byte_cost * device->op_seconds;
    return !s->cut && copy * ROUNDS_PER_COPY_COST < fr_pass_seconds(s, part->body) * (double)part->rounds;
}

static void write_rounds(writer *w, const phase *part, int64_t count, loop_cursor *at)
{
    const int64_t period = w->reviewer ? fr_review_period(w->reviewer) : 0;
    for (int64_t i = 0; i < count; i++) {
        if (period && i % period == 0)
            write_review(w, part->body, MIN(period, count - i), at);
        write_round(w, part, at);
    }
}

/* Returns the control word that tells whether the phase has reached a fixed point, or 0. */
static int write_phase(writer *w, const phase *part, loop_cursor *at)
{
    /* A review needs a round before it. A round or a review that reads the initial values cannot be in a
     * batch. */
    const bool initial = at->states == IN_INITIAL;
    reviewer *r = plan_reviews(w, part, part->rounds - 1 - initial, at);
    int64_t ahead = r && initial && !may_review_first_round(w->script, part) ? 2 : r || initial;
    write_rounds(w, part, ahead, at);
    if (r)
        fr_start_reviews(w, r);
    if (r && at->before == IN_INITIAL) {
        write_rounds(w, part, fr_review_period(r), at);
        ahead += fr_review_period(r);
    }
    const int settled = r && part->body->loop->notes->skipping->may_settle ? fr_settled_word(r) : 0;

    /* A batch has an even number of rounds, so that it leaves the states in the buffers where it found them.
     */
    const int64_t unit = r ? fr_review_period(r) : 2;
    const int64_t batch = MAX(rounds_per_submission(w->script, part->body, at) / unit, 1) * unit;
    int64_t left = part->rounds - ahead;
    if (left / batch > 1) {
        task *repeat = fr_add_task(w, (task){.kind = TASK_REPEAT, .count = left / batch, .word = settled});
        writer inner = {.script = w->script, .parent = repeat, .gate = w->gate, .reviewer = r};
        write_rounds(&inner, part, batch, at);
        if (w->gate)
            fr_add_task(&inner, (task){.kind = TASK_TEST, .loop = at->record});
        left %= batch;
    }
    write_rounds(w, part, left, at);
    w->reviewer = NULL;
    return settled;
}

/* ---- Loops that can stop ----
 *
 * A pass is always computed, and the stop condition then decides whether it counts. If it does not, the
 * states are still in the buffers that it read. */

/* Returns the loop's record. */
static int write_until(writer *w, const phase *part, loop_cursor *at)
{
    script *s = w->script;
    at->record = fr_add_record(s);
    task *until = fr_add_task(w, (task){.kind = TASK_UNTIL, .loop = at->record});
    writer inner = {.script = s, .parent = until, .gate = at->plain ? at->record : 0};
    at->settled = write_phase(&inner, part, at);
    until->loop_end = at->plain ? s->control_words : at->record + CONTROL_RECORD;
    return at->record;
}

/* Brings the states to their results' buffers, from wherever the passes that counted have left them. */
static void write_gather(writer *w, const subgraph *body, const loop_cursor *start, int record)
{
    writer spare = fr_write_if(w, record + LOOP_PASSES, next_place(start) == IN_SPARE ? IS_ODD : IS_EVEN);
    copy_states_to_results(&spare, body, IN_SPARE);
    if (start->states != IN_INITIAL)
        return;
    writer none = fr_write_if(w, record + LOOP_PASSES, IS_ZERO);
    copy_states_to_results(&none, body, IN_INITIAL);
}

/* At a fixed point the stop never comes, so the loop takes all its steps, though not all are counted. */
static void write_full_count(writer *w, const node *loop, int settled)
{
    const script *s = w->script;
    FOR_EACH (carried, loop->body->states) {
        if (!fr_counts_steps(loop, carried))
            continue;
        writer inner = fr_write_if(w, settled, IS_NOT_ZERO);
        fr_write_copy(&inner, state_buffer(s, carried, IN_RESULT), 0, s->table,
                      (uint64_t)loop->count->id * sizeof(uint32_t), sizeof(uint32_t));
    }
}

/* Returns a writer for what follows if the phase does not stop. A pass of several steps does not tell at
 * which of them it stopped, so single passes take those steps again. */
static writer write_stopping_phase(writer *w, const node *loop, const phase *part, loop_cursor *at)
{
    const loop_cursor start = *at;
    const int record = write_until(w, part, at);
    writer stopped = fr_write_if(w, record + LOOP_STOPPED, IS_NOT_ZERO);
    write_gather(&stopped, loop->body, &start, record);
    if (part->body != loop->body) {
        const loop_cursor again = {.states = IN_RESULT, .plain = at->plain};
        const phase singles = {loop->body, .rounds = part->body->notes->steps - 1};
        write_gather(&stopped, loop->body, &again,
                     write_until(&stopped, &singles, CLONE(w->script->arena, &again)));
    }
    writer running = fr_write_if(w, record + LOOP_STOPPED, IS_ZERO);
    if (at->settled)
        write_full_count(&running, loop, at->settled);
    return running;
}

/* ---- The phases ---- */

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
static void write_phases(writer *w, const node *loop, int64_t count, bool plain)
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
    writer running;
    for (int i = 0; i < phases.count; i++) {
        if (loop->body->stop) {
            running = write_stopping_phase(w, loop, &phases.items[i], &at);
            w = &running;
        } else {
            write_phase(w, &phases.items[i], &at);
        }
    }
}

void fr_write_loop(writer *w, const node *loop)
{
    script *s = w->script;
    bool plain = !s->cut;
    FOR_EACH (g, loop->body->notes->groups)
        plain &= !g->loop;
    /* What a loop collects is zero for the steps that it does not take. */
    FOR_EACH (out, loop->outputs)
        fr_initialise(w, out->value, s->buffer_of[out->value->id], NULL);
    write_phases(w, loop, fr_number(s, loop->count), plain);
}
