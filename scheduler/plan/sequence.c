/* Writes the script's steps. Vulkan has no loop in a command buffer, so a long loop becomes a submission of
 * an even number of passes, which the host repeats. */
#include "scheduler/plan/script.h"

enum { MOST_ACTIONS = 512, TESTS_PER_SUBMISSION = 4 };

typedef struct {
    script *script;
    step *parent;
    step *open; /* the submission that actions are added to, or NULL */
    int gate;   /* the control word of the loop whose stop empties these dispatches, or 0 */
} writer;

static step *add_step(writer *w, step wanted)
{
    step *added = CLONE(w->script->arena, &wanted);
    PUSH(w->script->arena, w->parent->steps, added);
    w->open = NULL;
    return added;
}

static action *add_action(writer *w, action_kind kind, double seconds)
{
    script *s = w->script;
    if (!w->open || w->open->actions.count >= MOST_ACTIONS || w->open->seconds > fr_submit_seconds(s->plan)) {
        step *submission = add_step(w, (step){.kind = STEP_SUBMIT, .id = s->submissions.count});
        PUSH(s->arena, s->submissions, submission);
        w->open = submission;
    }
    action *added = NEW(s->arena, action, .kind = kind);
    PUSH(s->arena, w->open->actions, added);
    w->open->seconds += seconds;
    return added;
}

/* Copies, or clears if `from` is NULL. */
static void fill(writer *w, const value *like, buffer *to, buffer *from)
{
    const profile *device = &w->script->plan->profile;
    const uint64_t bytes = fr_value_bytes(w->script, like);
    action *added = add_action(w, from ? ACTION_COPY : ACTION_CLEAR, (double)bytes * device->op_seconds);
    added->bytes = bytes;
    PUSH(w->script->arena, added->buffers, to);
    if (from)
        PUSH(w->script->arena, added->buffers, from);
}

static action *add_control(writer *w, const value *v, int loop)
{
    script *s = w->script;
    action *added = add_action(w, ACTION_CONTROL, s->plan->profile.dispatch_seconds);
    PUSH(s->arena, added->buffers, s->control);
    PUSH(s->arena, added->buffers, s->buffer_of[v->id]);
    added->groups[0] = added->groups[1] = added->groups[2] = 1;
    added->push[PUSH_LOOP] = (uint32_t)loop;
    return added;
}

static int add_record(script *s)
{
    s->control_words += CONTROL_RECORD;
    return s->control_words - CONTROL_RECORD;
}

static action *add_piece(writer *w, const group *g, const grid *cover, const int64_t first[3],
                         int64_t segment)
{
    script *s = w->script;
    const layout *l = g->layout;
    const int launch = cover->indirect || w->gate ? add_record(s) : 0;
    uint32_t groups[3];
    double seconds = cover->seconds / (double)cover->segments;
    FOR_AXES (axis, 3) {
        groups[axis] = (uint32_t)MIN(cover->piece[axis], cover->groups[axis] - first[axis]);
        seconds *= groups[axis] / (double)cover->groups[axis];
    }
    if (cover->indirect) {
        uint32_t *push = add_control(w, l->shape.length, w->gate)->push;
        push[PUSH_LAUNCH] = (uint32_t)launch;
        push[PUSH_SKIPPED] = (uint32_t)first[0];
        push[PUSH_PER_GROUP] = (uint32_t)fr_tile_size(l, 0);
        push[PUSH_MOST] = groups[0];
    }
    action *added = add_action(w, ACTION_DISPATCH, seconds);
    added->group = g;
    added->launch = launch;
    FOR_AXES (axis, 3) {
        added->groups[axis] = groups[axis];
        added->push[PUSH_GROUP_X + axis] = (uint32_t)first[axis];
    }
    added->push[PUSH_SPAN] = (uint32_t)cover->span;
    added->push[PUSH_FROM] =
        (uint32_t)((l->sweep.reverse ? cover->segments - 1 - segment : segment) * cover->segment);
    added->push[PUSH_SEGMENT] = (uint32_t)cover->segment;
    added->push[PUSH_RESUME] = segment > 0;
    FOR_EACH (b, l->bindings)
        PUSH(s->arena, added->buffers,
             b->value              ? s->buffer_of[b->value->id]
             : b->use == USE_TABLE ? s->table
                                   : s->control);
    if (launch)
        PUSH(s->arena, s->launches, added);
    return added;
}

static void write_dispatch(writer *w, const group *g)
{
    script *s = w->script;
    FOR_EACH (stage, g->stages)
        FOR_EACH (out, stage->outputs)
            if (out->mode != WRITE_EACH && !out->covered && out->value->producer == stage)
                fill(w, out->value, s->buffer_of[out->value->id],
                     out->base ? s->buffer_of[out->base->id] : NULL);
    const grid cover = fr_find_grid(s, g);
    action *last = NULL;
    int64_t at[3];
    for (int64_t segment = 0; segment < cover.segments; segment++)
        for (at[2] = 0; at[2] < cover.groups[2]; at[2] += cover.piece[2])
            for (at[1] = 0; at[1] < cover.groups[1]; at[1] += cover.piece[1])
                for (at[0] = 0; at[0] < cover.groups[0]; at[0] += cover.piece[0])
                    last = add_piece(w, g, &cover, at, segment);
    if (!last)
        return;
    FOR_EACH (v, g->sources)
        last->bytes += fr_value_bytes(s, v);
    FOR_EACH (v, g->layout->stores)
        last->bytes += fr_value_bytes(s, v);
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
    bool innermost;
} run;

static void write_pass(writer *w, const block *body, run *r)
{
    script *s = w->script;
    FOR_EACH (carried, body->states) {
        buffer *result = s->buffer_of[carried->result->id], *spare = s->spare_of[carried->result->id];
        buffer *now = r->in_result ? result : spare;
        s->buffer_of[carried->current->id] = r->started ? now : s->buffer_of[carried->initial->id];
        s->buffer_of[carried->next->id] = r->in_result ? spare : result;
    }
    r->started = true;
    r->in_result = !r->in_result;
    write_block(w, body);
    if (r->control)
        add_control(w, body->stop, r->control);
    /* An inner loop's steps are the host's to take, so the host must know of a stop at once. */
    if (r->control && !r->innermost)
        add_step(w, (step){.kind = STEP_TEST, .loop = r->control});
}

/* How many passes, an even number, make one submission. */
static int64_t passes_per_batch(const writer *w, const block *body, const run *r)
{
    if (!r->innermost)
        return 2;
    double seconds = w->script->plan->profile.dispatch_seconds;
    FOR_EACH (g, body->groups)
        seconds += fr_find_grid(w->script, g).seconds;
    /* Dispatches after a stop are empty but not free, so such a loop is tested more often. */
    const int most = MOST_ACTIONS / (r->control ? TESTS_PER_SUBMISSION : 1) / (body->groups.count + 1);
    return 2 * MAX((int64_t)MIN(fr_submit_seconds(w->script->plan) / seconds, most) / 2, 1);
}

static void write_passes(writer *w, const block *body, int64_t count, run *r)
{
    if (count && !r->started) {
        write_pass(w, body, r);
        count--;
    }
    const int64_t batch = count ? passes_per_batch(w, body, r) : 1;
    if (count / batch > 1) {
        step *repeat = add_step(w, (step){.kind = STEP_REPEAT, .count = count / batch});
        writer inner = {w->script, repeat, NULL, w->gate};
        for (int64_t i = 0; i < batch; i++)
            write_pass(&inner, body, r);
        if (w->gate)
            add_step(&inner, (step){.kind = STEP_TEST, .loop = r->control});
        count %= batch;
    }
    for (; count; count--)
        write_pass(w, body, r);
}

/* A step is always computed, and its stop condition then decides whether it counts. */
static void write_until(writer *w, const node *loop, int64_t count, run *r)
{
    script *s = w->script;
    r->control = add_record(s);
    step *until = add_step(w, (step){.kind = STEP_UNTIL, .loop = r->control});
    writer inner = {s, until, NULL, r->innermost ? r->control : 0};
    write_passes(&inner, loop->body, count, r);
    until->loop_end = r->innermost ? s->control_words : r->control + CONTROL_RECORD;

    writer odd = {s, add_step(w, (step){.kind = STEP_IF_ODD, .loop = r->control}), NULL, 0};
    FOR_EACH (carried, loop->body->states)
        fill(&odd, carried->result, s->buffer_of[carried->result->id], s->spare_of[carried->result->id]);
}

static void write_loop(writer *w, const node *loop)
{
    script *s = w->script;
    const int64_t count = fr_number(s, loop->count);
    const int64_t wide = loop->wide_body ? count / loop->wide_body->steps : 0;
    const int64_t single = loop->wide_body ? count % loop->wide_body->steps : count;
    /* The last pass writes the result. */
    run r = {.in_result = (wide + single) % 2 == 0, .innermost = true};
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
    write_passes(w, loop->body, single, &r);
    if (wide)
        write_passes(w, loop->wide_body, wide, &r);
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

script *fr_write_script(arena *a, const plan *p, const int64_t *numbers)
{
    script *s = NEW(a, script, .arena = a, .plan = p, .numbers = numbers);
    s->depends_on = NEW_ARRAY(a, bool, p->ir.extents.count);
    fr_place_buffers(s);
    fr_sequence(s);
    fr_insert_barriers(s);
    return s;
}
