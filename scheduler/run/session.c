/* Turns a script into device buffers and recorded commands. */
#include "scheduler/run/program.h"

#include <string.h>

_Static_assert((int)PUSH_COUNT <= (int)PUSH_WORDS, "a script's push constants fit a command");

static fr_stream *stream_of(const fr_program *program, const buffer *b)
{
    if (b->role == BUFFER_CONSTANT)
        return program->constants[b->value->id];
    for (int i = 0; i < program->plan.ir.ports.count; i++)
        if (program->slots[i].port->value == b->value)
            return program->slots[i].stream;
    return NULL;
}

static void provide_buffer(fr_program *program, const buffer *b)
{
    session *s = &program->session;
    program->stats.device_bytes += b->bytes;
    program->stats.scratch_bytes += b->role == BUFFER_PORT ? 0 : b->bytes;
    if (b->value) {
        s->buffers[b->id] = fr_stream_buffer(stream_of(program, b));
        return;
    }
    const memory_kind kind = b->role == BUFFER_TABLE     ? MEMORY_UPLOAD
                             : b->role == BUFFER_CONTROL ? MEMORY_READBACK
                                                         : MEMORY_DEVICE;
    fr_must(&s->arena,
            fr_buffer_create(program->device, kind, b->bytes, &s->buffers[b->id], &s->arena.error));
    s->owned[b->id] = true;
}

static command translate(fr_program *program, const script *written, const action *act)
{
    session *s = &program->session;
    device_buffer **buffers = NEW_ARRAY(&s->arena, device_buffer *, act->buffers.count + 2);
    for (int i = 0; i < act->buffers.count; i++)
        buffers[i] = s->buffers[act->buffers.items[i]->id];
    switch (act->kind) {
    case ACTION_BARRIER:
        return (command){.kind = COMMAND_BARRIER};
    case ACTION_HOST_BARRIER:
        return (command){.kind = COMMAND_HOST_BARRIER};
    case ACTION_COPY:
    case ACTION_CLEAR:
        return (command){.kind = buffers[1] ? COMMAND_COPY : COMMAND_FILL,
                         .to = buffers[0],
                         .from = buffers[1],
                         .bytes = act->bytes};
    default:
        break;
    }
    command dispatch = {.kind = COMMAND_DISPATCH,
                        .pipe = fr_shader_of(program, act)->pipe,
                        .buffers = buffers,
                        .indirect = act->launch ? s->buffers[written->control->id] : NULL,
                        .indirect_offset = (uint64_t)act->launch * sizeof(uint32_t)};
    memcpy(dispatch.push, act->push, sizeof act->push);
    memcpy(dispatch.groups, act->groups, sizeof act->groups);
    return dispatch;
}

shader *fr_shader_of(const fr_program *program, const action *act)
{
    return &program->shaders[act->group ? act->group->id : program->plan.shaders.count];
}

static void record(fr_program *program, const script *written, const step *submission)
{
    session *s = &program->session;
    const arena_mark mark = fr_arena_mark(&s->arena);
    command *commands = NEW_ARRAY(&s->arena, command, submission->actions.count);
    for (int i = 0; i < submission->actions.count; i++)
        commands[i] = translate(program, written, submission->actions.items[i]);
    fr_must(&s->arena, fr_recording_create(program->device, commands, submission->actions.count,
                                           program->plan.options.flags & FR_TIMED,
                                           &s->recordings[submission->id], &s->arena.error));
    fr_arena_rewind(&s->arena, mark);
}

static void fill_session(fr_program *program, const int64_t *numbers)
{
    session *s = &program->session;
    arena *a = &s->arena;
    const size_t bytes = (size_t)program->plan.ir.extents.count * sizeof *numbers;
    script *written = fr_write_script(a, &program->plan, fr_duplicate(a, numbers, bytes));

    s->buffers = NEW_ARRAY(a, device_buffer *, written->buffers.count);
    s->owned = NEW_ARRAY(a, bool, written->buffers.count);
    s->buffer_count = written->buffers.count;
    program->stats.device_bytes = program->stats.scratch_bytes = 0;
    FOR_EACH (b, written->buffers)
        provide_buffer(program, b);

    s->recordings = NEW_ARRAY(a, recording *, written->submissions.count);
    s->recording_count = written->submissions.count;
    FOR_EACH (submission, written->submissions)
        record(program, written, submission);
    program->stats.recordings++;
    s->script = written;
}

fr_status fr_open_session(fr_program *program, const int64_t *numbers, fr_error *error)
{
    fr_close_session(&program->session);
    if (CATCH(&program->session.arena)) {
        const fr_status status = fr_caught(&program->session.arena, error);
        fr_close_session(&program->session);
        return status;
    }
    fill_session(program, numbers);
    return FR_OK;
}

void fr_close_session(session *s)
{
    for (int i = 0; i < s->recording_count; i++)
        fr_recording_destroy(s->recordings[i]);
    for (int i = 0; i < s->buffer_count; i++)
        if (s->owned[i])
            fr_buffer_destroy(s->buffers[i]);
    fr_arena_free(&s->arena);
    *s = (session){0};
}
