/* A session's script recorded for one set of streams. A session keeps its latest takes, since streams that
 * take turns come round again. An idle take does not keep its streams alive. */
#include "scheduler/run/program.h"

#include <stdlib.h>
#include <string.h>

_Static_assert((int)PUSH_COUNT <= (int)MOST_PUSH_WORDS, "a script's push constants fit a command");

static int port_count(const take *t)
{
    return t->session->code->plan.ir.ports.count;
}

static device_buffer *buffer_for(const take *t, const buffer *b)
{
    const executable *code = t->session->code;
    if (b->role == BUFFER_TABLE || b->role == BUFFER_CONTROL)
        return b->role == BUFFER_TABLE ? t->table : t->control;
    if (b->role == BUFFER_CONSTANT)
        return fr_stream_buffer(code->constants[b->value->id]);
    for (int i = 0; b->role == BUFFER_PORT && i < port_count(t); i++)
        if (code->plan.ir.ports.items[i]->value == b->value)
            return fr_stream_buffer(t->streams[i]);
    return t->session->scratch[b->id];
}

/* Narrows each binding to its region, and puts its further pages after them all. */
static device_buffer **bind_regions(arena *a, const take *t, const action *act, device_buffer **wholes)
{
    int count = act->buffers.count;
    device_buffer **slices = NEW_ARRAY(a, device_buffer *, count + 2 * MOST_PAGES);
    for (int i = 0; i < act->buffers.count; i++) {
        const region all = act->regions[i];
        const uint64_t most =
            fr_binding_bytes(&t->session->code->plan, act->group->layout->bindings.items[i]);
        const uint64_t each = act->pages[i] > 1 ? fr_page_bytes(most) : all.bytes;
        slices[i] = wholes[i];
        for (uint64_t at = 0; at < all.bytes; at += each)
            fr_must(a, fr_buffer_slice(wholes[i], all.offset + at, MIN(each, all.bytes - at),
                                       &slices[at ? count++ : i], &a->error));
    }
    return slices;
}

static command translate(arena *a, const take *t, const action *act)
{
    if (act->kind == ACTION_BARRIER || act->kind == ACTION_HOST_BARRIER)
        return (command){.kind = act->kind == ACTION_BARRIER ? COMMAND_BARRIER : COMMAND_HOST_BARRIER};
    device_buffer **buffers = NEW_ARRAY(a, device_buffer *, act->buffers.count + 2);
    for (int i = 0; i < act->buffers.count; i++)
        buffers[i] = buffer_for(t, act->buffers.items[i]);
    if (act->kind == ACTION_COPY || act->kind == ACTION_CLEAR)
        return (command){.kind = buffers[1] ? COMMAND_COPY : COMMAND_FILL,
                         .to = buffers[0],
                         .from = buffers[1],
                         .to_offset = act->regions[0].offset,
                         .from_offset = act->regions[1].offset,
                         .bytes = act->bytes};
    command dispatch = {.kind = COMMAND_DISPATCH,
                        .pipe = fr_pipeline_of(t->session->code, act),
                        .buffers = act->pages ? bind_regions(a, t, act, buffers) : buffers,
                        .indirect = act->launch ? t->control : NULL,
                        .indirect_offset = (uint64_t)act->launch * sizeof(uint32_t)};
    memcpy(dispatch.push, act->push, sizeof act->push);
    memcpy(dispatch.groups, act->groups, sizeof act->groups);
    return dispatch;
}

command_list fr_step_commands(fr_program *program, const take *t, const step *submission)
{
    command_list list = {NEW_ARRAY(&program->scratch, command, submission->actions.count), 0};
    FOR_EACH (act, submission->actions)
        list.items[list.count++] = translate(&program->scratch, t, act);
    return list;
}

/* Each submission of a script opens with a barrier, and the exit is what closes the last. */
command_list fr_edge_commands(fr_program *program, const take *t, bool entry)
{
    command_list list = {NEW_ARRAY(&program->scratch, command, program->slot_count + 3), 1};
    list.items[0].kind = COMMAND_BARRIER;
    for (int i = 0; i < program->slot_count; i++) {
        if (program->slots[i].kind != (entry ? SLOT_INPUT : SLOT_OUTPUT))
            continue;
        list.items[list.count] = fr_stream_mirror(t->streams[i], entry);
        list.count += list.items[list.count].bytes > 0;
    }
    if (entry)
        return list.count > 1 ? list : (command_list){0};
    if (list.count > 1)
        list.items[list.count++] = (command){.kind = COMMAND_BARRIER};
    list.items[list.count++] = (command){.kind = COMMAND_HOST_BARRIER};
    return list;
}

static void record_list(fr_program *program, command_list list, recording_kind kind, recording **result)
{
    if (list.count)
        MUST(program, fr_recording_create, program->device, list.items, list.count, kind, result);
}

/* It matches no streams until it is complete. */
static void record(fr_program *program, take *t)
{
    const script *written = t->session->script;
    MUST(program, fr_buffer_create, program->device, MEMORY_UPLOAD, written->table->bytes, &t->table);
    MUST(program, fr_buffer_create, program->device, MEMORY_UPLOAD, written->control->bytes, &t->control);
    memcpy(fr_buffer_data(t->table), program->code->table, written->table->bytes);
    const arena_mark mark = fr_arena_mark(&program->scratch);
    record_list(program, fr_edge_commands(program, t, true), RECORD_PLAIN, &t->entry);
    record_list(program, fr_edge_commands(program, t, false), RECORD_PLAIN, &t->exit);
    FOR_EACH (submission, written->submissions) {
        record_list(program, fr_step_commands(program, t, submission),
                    submission->kind == STEP_ASIDE      ? RECORD_TRANSFER
                    : program->options.flags & FR_TIMED ? RECORD_TIMED
                                                        : RECORD_PLAIN,
                    &t->recordings[submission->id]);
        fr_arena_rewind(&program->scratch, mark);
    }
    for (int i = 0; i < program->slot_count; i++)
        t->serials[i] = t->streams[i] ? fr_buffer_serial(fr_stream_buffer(t->streams[i])) : 0;
    program->stats.recordings++;
}

static bool matches(const fr_program *program, const take *t)
{
    FOR_SLOTS (s, program)
        if (s->stream && t->serials[s - program->slots] != fr_buffer_serial(fr_stream_buffer(s->stream)))
            return false;
    return true;
}

/* In the place of none, or else of the idle take that has gone longest unused. */
static take *new_take(fr_program *program, session *s)
{
    take **spot = NULL;
    for (take **t = s->takes; t < s->takes + MOST_TAKES && (!spot || *spot); t++)
        if (!*t || (!(*t)->busy && (!spot || (*t)->last_used < (*spot)->last_used)))
            spot = t;
    const size_t ports = (size_t)program->slot_count, submissions = (size_t)s->script->submissions.count;
    take *made = calloc(1, sizeof *made + ports * sizeof(uint64_t) + (ports + submissions) * sizeof(void *));
    if (!made || !spot) {
        free(made);
        fr_raise(&program->scratch, FR_ERROR_MEMORY, "out of host memory");
    }
    made->session = s;
    made->serials = (uint64_t *)(made + 1);
    made->streams = (fr_stream **)(made->serials + ports);
    made->recordings = (recording **)(made->streams + ports);
    fr_destroy_take(*spot);
    return *spot = made;
}

void fr_start_take(fr_program *program)
{
    session *s = program->code->session;
    take *known = NULL;
    for (int i = 0; i < MOST_TAKES && s->takes[i] && !known; i++)
        if (!s->takes[i]->busy && matches(program, s->takes[i]))
            known = s->takes[i];
    take *t = program->starting = known ? known : new_take(program, s);
    t->busy = true;
    t->last_used = ++s->runs;
    s->references++;
    for (int i = 0; i < program->slot_count; i++)
        t->streams[i] = program->slots[i].stream ? fr_stream_hold(program->slots[i].stream) : NULL;
    if (!known)
        record(program, t);
}

void fr_release_take(take *t)
{
    for (int i = 0; i < port_count(t); i++)
        if (t->streams[i])
            fr_stream_let_go(t->streams[i]);
    t->busy = false;
    fr_release_session(t->session);
}

void fr_destroy_take(take *t)
{
    if (!t)
        return;
    fr_recording_destroy(t->exit);
    fr_recording_destroy(t->entry);
    for (int i = 0; i < t->session->script->submissions.count; i++)
        fr_recording_destroy(t->recordings[i]);
    fr_buffer_destroy(t->table);
    fr_buffer_destroy(t->control);
    free(t);
}
