/* Keeps submissions short where the script's estimates cannot, since a GPU's driver resets the device when
 * one outlasts its watchdog. A kernel's loop may take any number of turns, and a GPU may be far slower than
 * its profile. So a doubtful dispatch is run in pieces that start small, and each is sized from the time that
 * the last one took. Once a submission is known to be short, its recording is used whole. */
#include "scheduler/run/player.h"

#include <math.h>

enum {
    FEWEST_INVOCATIONS = 1024, /* in a piece: fewer would hardly be quicker on any device */
    /* A first measurement takes its pieces from so many stretches of the workgroups in turn, because one
     * part of a picture may loop far longer than another. */
    STRETCHES = 16,
    STRETCH_STRIDE = 7,
    GROWTH = 4,        /* from a piece to the next, at most */
    PROBED_SHARE = 16, /* new data is tried on one part in so many of what fitted before */
    TOLERANCE = 4,     /* times the profile's submission, which is 200 ms; the strictest watchdogs are 500 */
};

/* NULL for an action that is not a group's dispatch. */
static pace *pace_of(const player *p, const action *act)
{
    return act->group ? &p->run->session->paces[act->group->id] : NULL;
}

static double expected_seconds(const player *p, const action *act)
{
    const pace *known = pace_of(p, act);
    if (known && known->slowness > 0 && !known->stale)
        return act->seconds * known->slowness;
    return known && act->group->layout->open_ended ? INFINITY : act->seconds * p->script->plan->profile.doubt;
}

static double expected_total(const player *p, const task *submission)
{
    double seconds = 0;
    FOR_EACH (act, submission->actions)
        seconds += expected_seconds(p, act);
    return seconds;
}

bool fr_is_open_ended(const task *submission)
{
    FOR_EACH (act, submission->actions)
        if (act->group && act->group->layout->open_ended)
            return true;
    return false;
}

bool fr_needs_pacing(const player *p, const task *submission)
{
    const plan *planned = p->script->plan;
    const double allowed = TOLERANCE * MAX(fr_submit_seconds(planned), planned->profile.submit_seconds);
    return expected_total(p, submission) > MAX(allowed, 2 * submission->seconds);
}

/* Whether some parameter has doubled or halved since the last time that one had. */
static bool parameters_have_moved(fr_program *program)
{
    bool moved = false;
    FOR_SLOTS (s, program) {
        for (int i = 0; i < COUNT_OF(s->number) && s->kind == SLOT_PARAM; i++) {
            const double ratio = s->number[i] / s->paced_number[i];
            if (s->number[i] != s->paced_number[i] && !(ratio > 0.5 && ratio < 2)) {
                s->paced_number[i] = s->number[i];
                moved = true;
            }
        }
    }
    return moved;
}

static bool inputs_are_new(fr_program *program)
{
    bool changed = false;
    FOR_SLOTS (s, program) {
        if (s->kind != SLOT_INPUT)
            continue;
        changed |= fr_stream_version(s->stream) != s->paced_version;
        s->paced_version = fr_stream_version(s->stream);
    }
    return changed;
}

/* Trying new data on a small piece means waiting for the device. fr_run waits anyway, but fr_submit must not,
 * so it keeps the old paces. */
void fr_review_paces(const player *p)
{
    const bool moved = parameters_have_moved(p->program);
    const bool probes = p->stride == RUN_STRIDE && inputs_are_new(p->program);
    FOR_EACH (g, p->script->plan->shaders) {
        pace *known = &p->run->session->paces[g->id];
        if (g->layout->open_ended)
            *known = (pace){moved ? 0 : known->slowness, known->stale || probes};
    }
}

void fr_learn_paces(player *p, const task *submission, double seconds)
{
    double factor = seconds / expected_total(p, submission), dense = 0;
    /* A listed dispatch may have had nothing to do, so only the others can show that the device is faster. */
    FOR_EACH (act, submission->actions)
        dense += act->listed ? 0 : expected_seconds(p, act);
    factor = factor < 1 ? MIN(seconds / dense, 1) : factor;
    /* Dispatches after a stop take no time, so a short submission says nothing of how long its passes take.
     */
    const bool stopped = factor < 1 && p->loop && fr_read_control(p)[p->loop + LOOP_STOPPED];
    bool *corrected = NEW_ARRAY(&p->program->scratch, bool, p->script->plan->shaders.count);
    FOR_EACH (act, submission->actions) {
        if (!act->group || corrected[act->group->id] || (stopped && act->group->gated))
            continue;
        corrected[act->group->id] = true;
        *pace_of(p, act) = (pace){.slowness = factor * expected_seconds(p, act) / act->seconds};
    }
}

static fr_status time_recording(recording *list, double *elapsed, double *seconds, fr_error *error)
{
    const double start = fr_seconds_now();
    TRY(fr_recording_submit(list, error));
    TRY(fr_recording_wait(list, error));
    *elapsed = MAX(fr_seconds_now() - start, 1e-6);
    return fr_recording_times(list, seconds, error);
}

static void add_action(const player *p, task *batch, action *act)
{
    arena *a = &p->program->scratch;
    if (!batch->actions.count && act->kind != ACTION_BARRIER)
        PUSH(a, batch->actions, NEW(a, action, .kind = ACTION_BARRIER));
    PUSH(a, batch->actions, act);
    batch->seconds += act->seconds;
}

/* Records the actions, runs them and waits. Returns the seconds that the device took. */
static double run_batch(player *p, task *batch)
{
    fr_program *program = p->program;
    arena *a = &program->scratch;
    fr_report_progress(p);
    fr_send_control(p);
    PUSH(a, batch->actions, NEW(a, action, .kind = ACTION_HOST_BARRIER));
    const command_list commands = fr_submission_commands(program, p->run, batch);
    double elapsed = 0, *seconds = NEW_ARRAY(a, double, commands.count);
    recording *list;
    MUST(program, fr_recording_create, program->device, commands.items, commands.count,
         program->options.flags & FR_TIMED ? RECORD_TIMED : RECORD_PLAIN, &list);
    const fr_status status = time_recording(list, &elapsed, seconds, &a->error);
    fr_recording_destroy(list);
    fr_must(a, status);
    fr_account(p, batch, seconds);
    return elapsed;
}

/* A dispatch that is being run in pieces. Its workgroups are numbered with x fastest. */
typedef struct {
    const action *whole;
    uint32_t workgroups[3];
    int64_t total, left;
    int64_t least, size; /* of a piece */
    double latency;      /* the longest that a least piece has taken, which no cutting can shorten */
    double seconds;      /* of all pieces but the first, in which a driver may compile the shader */
} cutter;

/* Runs the largest box of workgroups that starts the stretch and is not beyond a piece's size. */
static double run_piece(player *p, cutter *c, interval *stretch)
{
    const arena_mark mark = fr_arena_mark(&p->program->scratch);
    const int64_t most = MIN(c->size, stretch->end - stretch->first);
    action piece = *c->whole;
    int64_t count = 1, rest = stretch->first;
    bool spans = true; /* all of each earlier axis */
    FOR_AXES (axis, 3) {
        const uint32_t first = (uint32_t)(rest % c->workgroups[axis]);
        rest /= c->workgroups[axis];
        piece.push[PUSH_GROUP_X + axis] += first;
        piece.workgroups[axis] = spans ? (uint32_t)MIN(most / count, c->workgroups[axis] - first) : 1;
        spans &= piece.workgroups[axis] == c->workgroups[axis];
        count *= piece.workgroups[axis];
    }
    stretch->first += count;
    c->left -= count;
    piece.indirect = 0;
    piece.seconds *= (double)count / (double)c->total;
    piece.bytes = c->left ? 0 : piece.bytes;
    piece.tiles = 0;
    task batch = {0};
    add_action(p, &batch, &piece);
    const double seconds = run_batch(p, &batch);
    fr_arena_rewind(&p->program->scratch, mark);
    return seconds;
}

static void resize(cutter *c, int64_t count, double seconds, double allowed, double growth)
{
    allowed = MAX(allowed, 2 * c->latency);
    /* The end of a row or of a stretch makes a short piece, which says little. */
    if (count < c->size / 2 && seconds < allowed)
        return;
    const double fitting = (double)count * allowed / seconds;
    c->size = MAX((int64_t)MIN(fitting, growth * (double)MIN(c->size, c->total)), c->least);
}

/* All earlier actions are done, so the count of an indirect dispatch can be read. */
static cutter start_cutting(player *p, const action *act)
{
    const uint32_t *counts = act->indirect ? fr_read_control(p) + act->indirect : act->workgroups;
    cutter c = {act, .total = 1};
    FOR_AXES (axis, 3)
        c.total *= c.workgroups[axis] = counts[axis];
    c.left = c.total;
    c.size = c.least = CEIL_DIV(FEWEST_INVOCATIONS, fr_invocations(act->group->layout));
    const pace *known = pace_of(p, act);
    if (known->slowness > 0) {
        const double share = MIN(fr_submit_seconds(p->script->plan) / (act->seconds * known->slowness), 1.0);
        c.size = MAX((int64_t)ceil(share * (double)c.total / (known->stale ? PROBED_SHARE : 1)), c.least);
    }
    return c;
}

static void run_in_pieces(player *p, const action *act)
{
    pace *known = pace_of(p, act);
    cutter c = start_cutting(p, act);
    const int count = known->slowness > 0 ? 1 : (int)MIN(MAX(c.total / c.least, 1), STRETCHES);
    interval stretches[STRETCHES] = {{0}};
    for (int i = 0; i < count; i++)
        stretches[i] = (interval){c.total * i / count, c.total * (i + 1) / count};
    int64_t timed = 0;
    for (int turn = 0; c.left; turn = (turn + STRETCH_STRIDE) % STRETCHES) {
        if (stretches[turn].first == stretches[turn].end)
            continue;
        const int64_t before = c.left;
        const double seconds = run_piece(p, &c, &stretches[turn]);
        const bool first = before == c.total;
        if (!first || !c.left) {
            c.seconds += seconds;
            timed += before - c.left;
            c.latency = before - c.left <= c.least ? MAX(c.latency, seconds) : c.latency;
        }
        resize(&c, before - c.left, seconds, fr_submit_seconds(p->script->plan),
               first && known->slowness > 0 ? PROBED_SHARE : GROWTH);
    }
    fr_count_tiles_of(p, act);
    if (timed && !act->listed)
        *known = (pace){.slowness = c.seconds * (double)c.total / (double)timed / act->seconds};
}

static void flush(player *p, task *batch)
{
    if (batch->seconds > 0)
        fr_learn_paces(p, batch, run_batch(p, batch));
    *batch = (task){0};
}

void fr_pace(player *p, const task *submission)
{
    const double allowed = fr_submit_seconds(p->script->plan);
    fr_catch_up(p);
    task batch = {0};
    double expected = 0;
    FOR_EACH (act, submission->actions) {
        if (act->seconds > 0 && expected + expected_seconds(p, act) > allowed) {
            flush(p, &batch);
            expected = 0;
        }
        if (act->group && expected_seconds(p, act) > allowed) {
            run_in_pieces(p, act);
        } else {
            add_action(p, &batch, act);
            expected += expected_seconds(p, act);
        }
    }
    flush(p, &batch);
}
