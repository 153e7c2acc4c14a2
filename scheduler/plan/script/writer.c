/* Adds actions to a script, gathering them into submissions. */
#include "scheduler/plan/script/writer.h"

#include "scheduler/plan/script/review.h"

task *fr_add_task(writer *w, task wanted)
{
    task *added = CLONE(w->script->arena, &wanted);
    PUSH(w->script->arena, w->parent->tasks, added);
    w->open = NULL;
    return added;
}

writer fr_write_if(writer *w, int word, word_test test)
{
    task *condition = fr_add_task(w, (task){.kind = TASK_IF, .word = word, .test = test});
    writer inner = *w;
    inner.parent = condition;
    return inner;
}

void fr_open_transfer(writer *w)
{
    task *transfer = fr_add_task(w, (task){.kind = TASK_TRANSFER});
    w->open = transfer;
}

static bool is_full(const script *s, const task *open)
{
    return open->kind == TASK_SUBMIT &&
           (open->actions.count >= MOST_ACTIONS || open->seconds > fr_submit_seconds(s->plan));
}

action *fr_add_action(writer *w, const action *wanted, double seconds)
{
    script *s = w->script;
    task *open = w->open && !is_full(s, w->open) ? w->open : fr_add_task(w, (task){.kind = TASK_SUBMIT});
    if (!open->actions.count) {
        open->id = s->submissions.count;
        PUSH(s->arena, s->submissions, open);
    }
    action *added = CLONE(s->arena, wanted);
    added->seconds = seconds;
    PUSH(s->arena, open->actions, added);
    open->seconds += seconds;
    open->tiles += wanted->tiles;
    w->open = open;
    return added;
}

/* A dispatch that takes no list reads nothing from that binding, so the table can stand in. */
buffer *fr_steering_buffer(const writer *w, const binding *b)
{
    const script *s = w->script;
    return b->use == USE_CONTROL                ? s->control
           : b->use == USE_LISTS && w->reviewer ? s->review_buffer
                                                : s->table;
}

void fr_write_copy(writer *w, buffer *to, uint64_t to_offset, buffer *from, uint64_t from_offset,
                   uint64_t bytes)
{
    arena *a = w->script->arena;
    const profile *device = &w->script->plan->profile;
    /* A long copy is cut into parts that can each cross the bus within one submission. */
    const uint64_t most =
        (uint64_t)(device->submit_seconds / device->copy_seconds) / ROW_ALIGNMENT * ROW_ALIGNMENT;
    for (uint64_t done = 0; done < bytes; done += most) {
        const uint64_t part = MIN(most, bytes - done);
        const region regions[] = {{to_offset + done, part}, {from_offset + done, part}};
        action copy = {from ? ACTION_COPY : ACTION_CLEAR, .regions = fr_duplicate(a, regions, sizeof regions),
                       .bytes = part};
        PUSH(a, copy.buffers, to);
        if (from)
            PUSH(a, copy.buffers, from);
        fr_add_action(w, &copy, (double)part * device->op_seconds);
    }
}

/* Only a stop test writes to the table. An action that sizes a dispatch binds the control buffer in its
 * place, so that it needs no barrier against the shaders that read the table. */
static action *write_control(writer *w, const value *v, int loop, buffer *table)
{
    script *s = w->script;
    action control = {ACTION_CONTROL, .workgroups = {1, 1, 1}, .push[PUSH_LOOP] = (uint32_t)loop};
    PUSH(s->arena, control.buffers, s->control);
    PUSH(s->arena, control.buffers, s->buffer_of[v->id]);
    PUSH(s->arena, control.buffers, table);
    return fr_add_action(w, &control, s->plan->profile.dispatch_seconds);
}

void fr_write_test(writer *w, const value *stop, int loop)
{
    write_control(w, stop, loop, w->script->table)->push[PUSH_STOPPED] =
        (uint32_t)w->script->plan->stopped_word;
}

int fr_add_record(script *s)
{
    s->control_words += CONTROL_RECORD;
    return s->control_words - CONTROL_RECORD;
}

static void push_segment(uint32_t *push, const layout *l, const grid *cover, int64_t segment)
{
    const int64_t from =
        cover->swept.first + (l->sweep.reverse ? cover->segments - 1 - segment : segment) * cover->segment;
    const int64_t end = MIN(from + cover->segment, cover->swept.end);
    push[PUSH_SPAN] = (uint32_t)cover->span;
    push[PUSH_FROM] = (uint32_t)from;
    push[PUSH_SEGMENT] = (uint32_t)(end - from);
    push[PUSH_RESUME] = fr_may_resume(l->sweep) && (l->sweep.reverse ? end < cover->span : from > 0);
}

static action *add_piece(writer *w, action piece, const grid *cover, const int64_t first[3], int64_t segment)
{
    script *s = w->script;
    const layout *l = piece.group->layout;
    piece.bytes = 0;
    double seconds = cover->seconds / (double)cover->segments;
    FOR_AXES (axis, 3) {
        piece.workgroups[axis] = (uint32_t)MIN(cover->piece[axis], cover->workgroups[axis] - first[axis]);
        piece.push[PUSH_GROUP_X + axis] = (uint32_t)first[axis];
        seconds *= piece.workgroups[axis] / (double)cover->workgroups[axis];
    }
    push_segment(piece.push, l, cover, segment);
    const tile_range tiles = fr_tiles_of_piece(&piece, cover);
    piece.tiles = piece.group->looped ? fr_tiles_in(&tiles) : 0;
    if (w->reviewer && !cover->dense && fr_find_binding(l, USE_LISTS, NULL, 0)) {
        fr_take_list(w->reviewer, &tiles, &piece);
        return fr_add_action(w, &piece, seconds);
    }
    piece.indirect = cover->indirect || w->gate ? fr_add_record(s) : 0;
    FOR_AXES (axis, piece.group->stages.items[0]->kernel->raw ? 3 : 0)
        piece.push[PUSH_SPAN + axis] = (uint32_t)cover->workgroups[axis];
    if (cover->indirect) {
        uint32_t *push = write_control(w, l->shape.length, w->gate, s->control)->push;
        push[PUSH_RECORD] = (uint32_t)piece.indirect;
        push[PUSH_SKIPPED] = (uint32_t)first[0];
        push[PUSH_PER_GROUP] = (uint32_t)(fr_walks_along(l, 0) * cover->span);
        push[PUSH_MOST] = piece.workgroups[0];
    }
    action *added = fr_add_action(w, &piece, seconds);
    if (added->indirect)
        PUSH(s->arena, s->indirect_dispatches, added);
    return added;
}

void fr_write_pieces(writer *w, const action *bound, grid cover)
{
    action *last = NULL;
    int64_t at[3];
    for (int64_t segment = 0; segment < cover.segments; segment++)
        for (at[2] = 0; at[2] < cover.workgroups[2]; at[2] += cover.piece[2])
            for (at[1] = 0; at[1] < cover.workgroups[1]; at[1] += cover.piece[1])
                for (at[0] = 0; at[0] < cover.workgroups[0]; at[0] += cover.piece[0])
                    last = add_piece(w, *bound, &cover, at, segment);
    if (last)
        last->bytes = bound->bytes;
}
