/* A recorded run's table and control buffer, which the host writes and which shaders and indirect dispatches
 * read. They lie in the device's own memory, so that no such read crosses the bus. Nearly every device can
 * map a little of that memory. On one that cannot, the host works on copies, which this file keeps in step by
 * recordings of their own. */
#include "scheduler/run/player.h"

#include <string.h>

static bool uses_control(const script *written)
{
    if (written->control_words > CONTROL_RECORD)
        return true;
    FOR_EACH (g, written->plan->shaders)
        if (g->layout->reports)
            return true;
    return false;
}

static command copy_of(const control_buffer *b, bool upward)
{
    return (command){.kind = COMMAND_COPY,
                     .from = upward ? b->mapped : b->bound,
                     .to = upward ? b->bound : b->mapped,
                     .bytes = b->bytes};
}

/* Whatever follows an upload starts with a barrier of its own. */
enum { UPLOAD_COMMANDS = 2 };

static void create(fr_program *program, memory_kind kind, uint64_t bytes, control_buffer *b)
{
    b->bytes = bytes;
    MUST(program, fr_buffer_create, program->device, kind, bytes, &b->bound);
    if (fr_buffer_data(b->bound)) {
        b->mapped = b->bound;
        return;
    }
    MUST(program, fr_buffer_create, program->device, MEMORY_UPLOAD, bytes, &b->mapped);
    const command upload[UPLOAD_COMMANDS] = {{.kind = COMMAND_BARRIER}, copy_of(b, true)};
    MUST(program, fr_recording_create, program->device, upload, UPLOAD_COMMANDS, RECORD_PLAIN, &b->upload);
}

void fr_create_control(fr_program *program, recorded_run *r)
{
    const script *written = r->session->script;
    create(program, MEMORY_CONTROL, written->table->bytes, &r->table);
    memcpy(fr_buffer_data(r->table.mapped), program->code->table, written->table->bytes);
    /* If no command names the control buffer, it only tells the host that there was no fault. */
    create(program, uses_control(written) ? MEMORY_CONTROL : MEMORY_UPLOAD, written->control->bytes,
           &r->control);
    const command download[] = {
        {.kind = COMMAND_BARRIER}, fr_control_download(r), {.kind = COMMAND_HOST_BARRIER}};
    if (download[1].bytes)
        MUST(program, fr_recording_create, program->device, download, COUNT_OF(download), RECORD_PLAIN,
             &r->download);
}

static void destroy(const control_buffer *b)
{
    fr_recording_destroy(b->upload);
    if (b->mapped != b->bound)
        fr_buffer_destroy(b->mapped);
    fr_buffer_destroy(b->bound);
}

void fr_destroy_control(const recorded_run *r)
{
    fr_recording_destroy(r->download);
    destroy(&r->table);
    destroy(&r->control);
}

command fr_control_download(const recorded_run *r)
{
    return r->control.upload ? copy_of(&r->control, false) : (command){.kind = COMMAND_COPY};
}

static void reset_indirect_counts(const player *p, uint32_t *control, int first, int end)
{
    FOR_EACH (act, p->script->indirect_dispatches)
        if (act->indirect >= first && act->indirect < end)
            memcpy(control + act->indirect, act->workgroups, sizeof act->workgroups);
}

/* Mapped memory may be slow to read, so a change of the table is found from what goes into it. */
static bool table_changes(const player *p, const int64_t *numbers)
{
    const size_t extents = (size_t)p->script->plan->ir.extents.count;
    cache_key key = fr_key_with((cache_key){0}, numbers, extents * sizeof *numbers);
    FOR_SLOTS (s, p->program)
        if (fr_port_of(p->program, s)->kind == PORT_PARAM)
            key = fr_key_with(key, s->number, sizeof s->number);
    const cache_key before = p->run->table_key;
    p->run->table_key = key;
    return memcmp(&key, &before, sizeof key) != 0;
}

void fr_start_control(player *p, const int64_t *numbers)
{
    recorded_run *r = p->run;
    uint32_t *table = fr_buffer_data(r->table.mapped), *control = fr_buffer_data(r->control.mapped);
    FOR_EACH (e, p->script->plan->ir.extents)
        table[e->id] = (uint32_t)(e->kind == EXTENT_TILES ? p->script->numbers : numbers)[e->id];
    fr_write_parameters(p->program, table);
    r->table.unsent |= r->table.upload && table_changes(p, numbers);
    control[CONTROL_FAULT] = control[CONTROL_TILES_LOW] = control[CONTROL_TILES_HIGH] = 0;
    reset_indirect_counts(p, control, 0, p->script->control_words);
    r->control.unsent = true;
}

/* All of the control buffer is uploaded, so the host's copy must first get the faults and the outer loops'
 * records. */
void fr_start_loop(player *p, const task *until)
{
    recorded_run *r = p->run;
    uint32_t *table = fr_buffer_data(r->table.mapped), *control = fr_read_control(p);
    control[until->loop + LOOP_STOPPED] = control[until->loop + LOOP_PASSES] = 0;
    control[until->loop + LOOP_END] = (uint32_t)until->loop_end;
    reset_indirect_counts(p, control, until->loop, until->loop_end);
    table[p->script->plan->stopped_word] = 0;
    r->table.unsent = r->control.unsent = true;
}

/* The caller's command buffer may never run, so an upload that went there is not counted as sent. */
static void send(const player *p, control_buffer *b)
{
    if (!b->upload || !b->unsent)
        return;
    if (p->target) {
        const command upload[UPLOAD_COMMANDS] = {{.kind = COMMAND_BARRIER}, copy_of(b, true)};
        fr_recording_copy(b->upload, upload, p->target);
        return;
    }
    MUST(p->program, fr_recording_queue, b->upload);
    b->unsent = false;
}

void fr_send_control(player *p)
{
    /* The host steers no run in the caller's command buffer, so one upload serves all of it. */
    if (p->target && p->device_ahead)
        return;
    send(p, &p->run->table);
    send(p, &p->run->control);
    p->device_ahead = true;
}

uint32_t *fr_read_control(player *p)
{
    if (p->run->download && p->device_ahead) {
        MUST(p->program, fr_recording_queue, p->run->download);
        p->unmarked++;
    }
    fr_finish_submitted(p);
    p->device_ahead = false;
    return fr_buffer_data(p->run->control.mapped);
}
