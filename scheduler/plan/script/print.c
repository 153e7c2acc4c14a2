/* Prints a script: a line for each buffer, task and action. */
#include "scheduler/plan/script/print.h"

#include <inttypes.h>

static const char *buffer_purpose(arena *a, const script *s, const buffer *b)
{
    switch (b->role) {
    case BUFFER_PORT:
        FOR_EACH (named, s->plan->ir.ports)
            if (named->value == b->value)
                return fr_format(a, "%s \"%s\"", named->kind == PORT_INPUT ? "input" : "output",
                                 fr_one_line(a, named->name));
        return "port";
    case BUFFER_CONSTANT:
        return fr_format(a, "constant \"%s\"", b->value->name);
    case BUFFER_TABLE:
        return "table of sizes and parameters";
    case BUFFER_CONTROL:
        return "control";
    default:
        if (b == s->review_buffer)
            return "zones and lists of tiles";
        return b == s->pool ? "staging slots" : b == s->message_buffer ? "messages" : "scratch";
    }
}

/* "b4", or "b4[256, 512)" for some of its bytes. */
static const char *operand(arena *a, const action *act, int index)
{
    const int id = act->buffers.items[index]->id;
    const region part = act->regions ? act->regions[index] : (region){0};
    if (!part.bytes)
        return fr_format(a, "b%d", id);
    return fr_format(a, "b%d[%" PRIu64 ", %" PRIu64 ")", id, part.offset, part.offset + part.bytes);
}

/* The values that a dispatch reads, or those that it writes, each with its buffer. */
static const char *operands(arena *a, const action *act, bool written)
{
    text list = {.arena = a};
    FOR_EACH (b, act->group->layout->bindings)
        if (b->value && fr_action_writes(act, b->index) == written)
            fr_join(&list, ", ", "\"%s\" in %s", b->value->name, operand(a, act, b->index));
    return list.length ? list.chars : "nothing";
}

static void print_dispatch(text *t, const action *act)
{
    text extra = {.arena = t->arena};
    const uint32_t *push = act->push;
    if (act->listed)
        fr_append(&extra, " of listed tiles");
    else if (push[PUSH_GROUP_X] || push[PUSH_GROUP_Y] || push[PUSH_GROUP_Z])
        fr_append(&extra, " from (%u, %u, %u)", push[PUSH_GROUP_X], push[PUSH_GROUP_Y], push[PUSH_GROUP_Z]);
    if (act->indirect)
        fr_append(&extra, " at most, counted in control word %d", act->indirect);
    if (act->pages && push[PUSH_END] != INT32_MAX)
        fr_append(&extra, ", layers [%u, %u)", push[PUSH_FIRST], push[PUSH_END]);
    fr_line(t, "dispatch %d \"%s\": %u x %u x %u workgroups%s; reads %s; writes %s", act->group->id,
            act->group->label, act->workgroups[0], act->workgroups[1], act->workgroups[2], fr_chars(&extra),
            operands(t->arena, act, false), operands(t->arena, act, true));
}

static void print_action(text *t, const action *act)
{
    arena *a = t->arena;
    switch (act->kind) {
    case ACTION_DISPATCH:
        print_dispatch(t, act);
        break;
    case ACTION_CONTROL:
        if (act->push[PUSH_RECORD])
            fr_line(t, "count workgroups into control word %u, from the length in %s", act->push[PUSH_RECORD],
                    operand(a, act, 1));
        else
            fr_line(t, "test the stop condition of loop %u, in %s", act->push[PUSH_LOOP], operand(a, act, 1));
        break;
    case ACTION_COMPARE:
        fr_line(t, "compare %s with %s, and wake zones in %s", operand(a, act, 2), operand(a, act, 3),
                operand(a, act, 0));
        break;
    case ACTION_LIST:
        fr_line(t, "list the tiles that are awake, in %s", operand(a, act, 0));
        break;
    case ACTION_COPY:
        fr_line(t, "copy %s to %s", operand(a, act, 1), operand(a, act, 0));
        break;
    case ACTION_CLEAR:
        fr_line(t, "clear %s", operand(a, act, 0));
        break;
    case ACTION_BARRIER:
        fr_line(t, "barrier");
        break;
    case ACTION_HOST_BARRIER:
        fr_line(t, "host barrier");
        break;
    }
}

static const char *heading(arena *a, const task *each)
{
    static const char *const tests[] = {"zero", "not zero", "even", "odd"};
    switch (each->kind) {
    case TASK_SUBMIT:
        return fr_format(a, "submission %d, estimated at %.0f microseconds", each->id, each->seconds * 1e6);
    case TASK_REPEAT:
        return fr_format(a, "repeat %" PRId64 " times%s", each->count,
                         each->word ? ", or up to a fixed point" : "");
    case TASK_UNTIL:
        return fr_format(a, "until loop %d stops", each->loop);
    case TASK_TEST:
        return fr_format(a, "wait, and leave loop %d if it has stopped", each->loop);
    case TASK_IF:
        return fr_format(a, "wait, and if control word %d is %s", each->word, tests[each->test]);
    case TASK_WAIT:
        return "wait";
    case TASK_TRANSFER:
        return each->actions.count ? fr_format(a, "start transfer %d", each->id) : "transfer nothing";
    case TASK_EXCHANGE:
        return "exchange halos";
    default:
        return "broadcast";
    }
}

static void print_task(text *t, const script *s, const task *each)
{
    if (!each->actions.count && !each->tasks.count && !each->messages.count) {
        fr_line(t, "%s", heading(t->arena, each));
        return;
    }
    fr_line(t, "%s {", heading(t->arena, each));
    FOR_EACH (act, each->actions)
        print_action(t, act);
    FOR_EACH (m, each->messages)
        fr_line(t, "b%d[%" PRIu64 ", %" PRIu64 ") %s process %d", s->message_buffer->id, m->place.offset,
                m->place.offset + m->place.bytes, m->incoming || each->kind == TASK_BROADCAST ? "from" : "to",
                m->peer);
    FOR_EACH (inner, each->tasks)
        print_task(t, s, inner);
    fr_line(t, "}");
}

const char *fr_print_script(arena *a, const script *s)
{
    text t = {.arena = a};
    fr_line(&t, "script of \"%s\"", s->plan->ir.name);
    FOR_EACH (b, s->buffers)
        if (b->bytes)
            fr_line(&t, "b%d: %s, %" PRIu64 " bytes%s", b->id, buffer_purpose(a, s, b), b->bytes,
                    b->on_host ? " in host memory" : "");
    FOR_EACH (each, s->root.tasks)
        print_task(&t, s, each);
    return t.chars;
}
