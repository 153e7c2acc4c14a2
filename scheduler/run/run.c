/* Replays a program's recorded commands, as its script directs. */
#include "scheduler/run/program.h"

#include <string.h>

typedef struct {
    fr_program *program;
    arena *arena;
    const script *script;
    uint32_t *control;
    recording *pending; /* the latest submission, which may still be running */
    double done;        /* estimated seconds */
} player;

static void finish(player *p)
{
    if (p->pending)
        fr_must(p->arena, fr_recording_wait(p->pending, &p->arena->error));
    p->pending = NULL;
}

static void account(player *p, const step *submission)
{
    fr_program *program = p->program;
    const arena_mark mark = fr_arena_mark(p->arena);
    double *seconds = NEW_ARRAY(p->arena, double, submission->actions.count);
    if (program->plan.options.flags & FR_TIMED) {
        recording *timed = p->pending;
        finish(p);
        fr_must(p->arena, fr_recording_times(timed, seconds, &p->arena->error));
    }
    program->stats.submissions++;
    FOR_EACH (act, submission->actions) {
        program->stats.barriers += act->kind >= ACTION_BARRIER;
        if (act->kind > ACTION_CONTROL)
            continue;
        fr_timing *timing = &fr_shader_of(program, act)->timing;
        timing->dispatches++;
        timing->seconds += seconds[act_at - submission->actions.items];
        program->stats.dispatches++;
        program->stats.bytes_moved += act->bytes;
    }
    fr_arena_rewind(p->arena, mark);
}

/* One submission runs while the next is queued, so the device stays busy and a cancellation is prompt. */
static void submit(player *p, const step *submission)
{
    fr_program *program = p->program;
    if (program->progress && program->stats.submissions &&
        !program->progress(program->progress_user, MIN(p->done / p->script->root.seconds, 1.0)))
        fr_raise(p->arena, FR_ERROR_CANCELLED, "the run of \"%s\" was cancelled", program->plan.ir.name);
    recording *next = program->session.recordings[submission->id];
    fr_must(p->arena, fr_recording_submit(next, &p->arena->error));
    if (p->pending != next)
        finish(p);
    p->pending = next;
    p->done += submission->seconds;
    account(p, submission);
}

static void reset_launches(const player *p, int first, int end)
{
    FOR_EACH (act, p->script->launches)
        if (act->launch >= first && act->launch < end)
            memcpy(p->control + act->launch, act->groups, sizeof act->groups);
}

static bool play(player *p, const step *s);

/* Returns false when a test finds its loop stopped. */
static bool play_steps(player *p, const step *parent, int64_t count)
{
    for (int64_t i = 0; i < count && parent->steps.count; i++)
        FOR_EACH (s, parent->steps)
            if (!play(p, s))
                return false;
    return true;
}

static bool play(player *p, const step *s)
{
    uint32_t *loop = p->control + s->loop;
    if (s->kind == STEP_SUBMIT) {
        submit(p, s);
        return true;
    }
    if (s->kind == STEP_REPEAT)
        return play_steps(p, s, s->count);
    finish(p);
    if (s->kind == STEP_TEST)
        return !loop[LOOP_STOPPED];
    if (s->kind == STEP_IF_ODD)
        return play_steps(p, s, loop[LOOP_STEPS] % 2);
    loop[LOOP_STOPPED] = loop[LOOP_STEPS] = 0;
    loop[LOOP_END] = (uint32_t)s->loop_end;
    reset_launches(p, s->loop, s->loop_end);
    const double after = p->done + s->seconds;
    play_steps(p, s, 1);
    p->done = after;
    return true;
}

/* A parameter that is only read by kernels is an extent too, but needs no new commands. */
static bool fits(const fr_program *program, const int64_t *numbers)
{
    const script *written = program->session.script;
    if (!written)
        return false;
    FOR_EACH (e, program->plan.ir.extents)
        if (written->depends_on[e->id] && written->numbers[e->id] != numbers[e->id])
            return false;
    return true;
}

static void start(player *p, const int64_t *numbers)
{
    fr_program *program = p->program;
    const session *s = &program->session;
    FOR_EACH (e, program->plan.ir.extents)
        program->table[e->id] = (uint32_t)numbers[e->id];
    memcpy(fr_buffer_data(s->buffers[p->script->table->id]), program->table, p->script->table->bytes);
    p->control = fr_buffer_data(s->buffers[p->script->control->id]);
    p->control[CONTROL_FAULT] = 0;
    reset_launches(p, 0, p->script->control_words);

    fr_stats *stats = &program->stats;
    stats->dispatches = stats->barriers = stats->submissions = stats->bytes_moved = 0;
    for (int i = 0; i < program->shader_count; i++)
        program->shaders[i].timing = (fr_timing){.label = program->shaders[i].timing.label};
}

static void mark_results(fr_program *program, bool present)
{
    for (int i = 0; i < program->plan.ir.ports.count; i++)
        program->slots[i].has_result = present;
}

static fr_status try_run(fr_program *program, fr_error *error)
{
    ENTER(program, error);
    const int64_t *numbers = fr_present_extents(program);
    fr_provide_outputs(program, numbers);
    if (!fits(program, numbers))
        TRY(fr_open_session(program, numbers, error));

    player p = {.program = program, .arena = &program->scratch, .script = program->session.script};
    start(&p, numbers);
    mark_results(program, false);
    play(&p, &p.script->root);
    finish(&p);
    const fault *reported =
        p.control[CONTROL_FAULT] ? program->faults.items[p.control[CONTROL_FAULT] - 1] : NULL;
    mark_results(program, !reported || reported->status != FR_ERROR_LIMIT);
    return reported ? fr_fail(error, reported->status, "%s", reported->message) : FR_OK;
}

fr_status fr_run(fr_program *program, fr_error *error)
{
    const fr_status status = try_run(program, error);
    /* Whatever went wrong, nothing may still be running when the caller gets its streams back. */
    for (int i = 0; status != FR_OK && program && i < program->session.recording_count; i++)
        fr_recording_wait(program->session.recordings[i], NULL);
    return status;
}

void fr_program_on_progress(fr_program *program, fr_progress progress, void *user)
{
    if (program) {
        program->progress = progress;
        program->progress_user = user;
    }
}
