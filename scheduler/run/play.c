/* Hands a recorded run to the device, as its script directs. */
#include "scheduler/run/player.h"

/* Waits for the marker before this one, so the device stays busy and a cancellation is still prompt. */
static void mark(player *p)
{
    for (int i = 0; i < COUNT_OF(p->program->markers); i++)
        if (!p->program->markers[i])
            MUST(p->program, fr_recording_create, p->program->device,
                 &(command){.kind = COMMAND_HOST_BARRIER}, 1, RECORD_PLAIN, &p->program->markers[i]);
    MUST(p->program, fr_recording_submit, p->program->markers[p->turn]);
    p->turn = !p->turn;
    MUST(p->program, fr_recording_wait, p->program->markers[p->turn]);
    p->unmarked = 0;
}

void fr_finish_submitted(player *p)
{
    if (!p->unmarked)
        return;
    mark(p);
    MUST(p->program, fr_recording_wait, p->program->markers[!p->turn]);
}

void fr_catch_up(player *p)
{
    p->unmarked += !p->caught_up;
    p->caught_up = true;
    fr_finish_submitted(p);
}

void fr_count_tiles_of(const player *p, const action *act)
{
    p->run->tiles += act->tiles;
    p->run->dense_tiles += act->listed ? 0 : act->tiles;
}

void fr_account(player *p, const task *submission, const double *seconds)
{
    fr_program *program = p->program;
    p->done += submission->seconds;
    program->stats.submissions++;
    FOR_EACH (act, submission->actions) {
        program->stats.barriers += fr_is_barrier(act);
        if (!fr_runs_shader(act))
            continue;
        fr_timing *timing = &fr_shader_of(program->code, act)->timing;
        timing->dispatches++;
        timing->seconds += seconds ? seconds[act_at - submission->actions.items] : 0;
        program->stats.dispatches++;
        program->stats.bytes_moved += act->bytes;
        fr_count_tiles_of(p, act);
    }
}

void fr_report_progress(const player *p)
{
    fr_program *program = p->program;
    if (program->progress && program->stats.submissions &&
        !program->progress(program->progress_user, MIN(p->done / p->script->root.seconds, 1.0)))
        fr_raise(&program->scratch, FR_ERROR_CANCELLED, "the run of \"%s\" was cancelled",
                 program->code->plan.ir.name);
}

/* If the caller is waiting anyway, a submission with an open-ended loop is timed, so that the pace is
 * corrected when that loop grows slower. */
static void queue(player *p, const task *submission)
{
    fr_program *program = p->program;
    const bool watched = p->stride == RUN_STRIDE && fr_is_open_ended(submission);
    if (watched)
        fr_catch_up(p);
    else if (p->unmarked >= p->stride)
        mark(p);
    fr_report_progress(p);
    recording *list = p->run->recordings[submission->id];
    fr_send_control(p);
    const double start = fr_seconds_now();
    MUST(program, fr_recording_queue, list);
    p->unmarked++;
    if (watched) {
        fr_finish_submitted(p);
        fr_learn_paces(p, submission, fr_seconds_now() - start);
    }
    double *seconds = NULL;
    if (program->options.flags & FR_TIMED) {
        seconds = NEW_ARRAY(&program->scratch, double, submission->actions.count);
        fr_finish_submitted(p);
        MUST(program, fr_recording_times, list, seconds);
    }
    fr_account(p, submission, seconds);
}

static void submit(player *p, const task *submission)
{
    const arena_mark before = fr_arena_mark(&p->program->scratch);
    if (p->target) {
        fr_send_control(p);
        fr_recording_copy(p->run->recordings[submission->id],
                          fr_submission_commands(p->program, p->run, submission).items, p->target);
        fr_account(p, submission, NULL);
    } else {
        (fr_needs_pacing(p, submission) ? fr_pace : queue)(p, submission);
    }
    fr_arena_rewind(&p->program->scratch, before);
}

static void wait_for_all(player *p)
{
    fr_catch_up(p);
    if (p->transfer)
        MUST(p->program, fr_recording_wait, p->transfer);
    p->transfer = NULL;
}

static void start_transfer(player *p, const task *transfer)
{
    if (transfer->actions.count)
        MUST(p->program, fr_recording_submit, p->transfer = p->run->recordings[transfer->id]);
    p->done += transfer->seconds;
    FOR_EACH (act, transfer->actions)
        p->program->stats.bytes_staged += act->bytes;
}

static bool passes_test(uint32_t word, word_test test)
{
    if (test == IS_ZERO || test == IS_NOT_ZERO)
        return (word == 0) == (test == IS_ZERO);
    return word % 2 == (test == IS_ODD);
}

static bool play(player *p, const task *s);

/* Returns false when a test finds its loop stopped. */
static bool play_tasks(player *p, const task *parent)
{
    FOR_EACH (s, parent->tasks)
        if (!play(p, s))
            return false;
    return true;
}

/* Looking for a fixed point means waiting, which fr_submit does only in a run that is long or can stop. */
static bool may_wait(const player *p)
{
    return !p->target &&
           (p->stride == RUN_STRIDE || p->loop || p->program->stats.submissions >= 2 * (uint64_t)p->stride);
}

static bool repeat(player *p, const task *s)
{
    for (int64_t left = s->tasks.count ? s->count : 0; left > 0;) {
        if (!play_tasks(p, s))
            return false;
        if (--left && s->word && may_wait(p) && fr_read_control(p)[s->word]) {
            p->done += s->seconds / (double)s->count * (double)left;
            p->run->tiles += s->tiles / (uint64_t)s->count * (uint64_t)left;
            break;
        }
    }
    return true;
}

/* What a condition or a stop leaves out counts as done. */
static void play_conditionally(player *p, const task *s)
{
    const double after = p->done + s->seconds;
    const int outer = p->loop;
    if (s->kind == TASK_UNTIL) {
        fr_start_loop(p, s);
        p->loop = s->loop;
    }
    if (s->kind == TASK_UNTIL || passes_test(fr_read_control(p)[s->word], s->test))
        play_tasks(p, s);
    else if (s->skips)
        p->run->tiles += s->tiles;
    p->loop = outer;
    p->done = after;
}

static void play_messages(player *p, const task *s)
{
    fr_finish_submitted(p);
    const device_buffer *message_buffer = p->run->session->scratch[p->script->message_buffer->id];
    fr_play_messages(p->program, s, message_buffer ? fr_buffer_data(message_buffer) : NULL);
}

static bool play(player *p, const task *s)
{
    switch (s->kind) {
    case TASK_REPEAT:
        return repeat(p, s);
    case TASK_TEST:
        return !fr_read_control(p)[s->loop + LOOP_STOPPED];
    case TASK_SUBMIT:
        submit(p, s);
        break;
    case TASK_UNTIL:
    case TASK_IF:
        play_conditionally(p, s);
        break;
    case TASK_WAIT:
        wait_for_all(p);
        break;
    case TASK_TRANSFER:
        start_transfer(p, s);
        break;
    case TASK_EXCHANGE:
    case TASK_BROADCAST:
        play_messages(p, s);
    }
    return true;
}

static bool needs_host(const task *s)
{
    FOR_EACH (inner, s->tasks)
        if (needs_host(inner))
            return true;
    return fr_host_steers(s);
}

static void start_stats(fr_program *program, const script *written)
{
    fr_stats *stats = &program->stats;
    stats->dispatches = stats->barriers = stats->submissions = 0;
    stats->bytes_moved = stats->device_bytes = stats->scratch_bytes = 0;
    stats->host_bytes = stats->bytes_staged = stats->exchanges = stats->bytes_received = 0;
    FOR_EACH (b, written->buffers) {
        *(b->on_host ? &stats->host_bytes : &stats->device_bytes) += b->bytes;
        stats->scratch_bytes += b->role == BUFFER_PORT || b->on_host ? 0 : b->bytes;
    }
    for (shader *s = program->code->shaders; s < program->code->shaders + program->code->shader_count; s++)
        s->timing = (fr_timing){.label = s->timing.label};
}

static void play_edge(player *p, bool entry)
{
    recording *list = entry ? p->run->entry : p->run->exit;
    if (list && p->target)
        fr_recording_copy(list, fr_edge_commands(p->program, p->run, entry).items, p->target);
    else if (list)
        MUST(p->program, (entry ? fr_recording_queue : fr_recording_submit), list);
}

void fr_play(fr_program *program, const int64_t *numbers, int stride, struct VkCommandBuffer_T *target)
{
    recorded_run *r = program->starting;
    player p = {program, r, r->session->script, target, .stride = stride};
    if (target && needs_host(&p.script->root))
        fr_raise(&program->scratch, FR_ERROR_UNSUPPORTED,
                 "program \"%s\" has a loop with a stop condition or slabs to copy, which the host steers; "
                 "use fr_submit",
                 program->code->plan.ir.name);
    fr_start_control(&p, numbers);
    start_stats(program, p.script);
    r->tiles = r->dense_tiles = 0;
    fr_review_paces(&p);

    play_edge(&p, true);
    play(&p, &p.script->root);
    fr_send_control(&p);
    play_edge(&p, false);
}
