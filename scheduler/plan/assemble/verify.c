/* What must hold of a script after each of its passes. A mistake in one would otherwise show only as wrong
 * numbers, or as a lost device. */
#include "scheduler/plan/assemble/assemble.h"

#include "scheduler/plan/require.h"

#include <inttypes.h>

/* ---- After "memory": every value has a buffer that is large enough, and keeps it while it is needed ---- */

/* A loop's states and results move between buffers under several names, so only these can be followed. */
static bool is_stage_result(const value *v)
{
    return v->kind == VALUE_COMPUTED && v->producer && !v->producer->body;
}

/* `holder` is the value that was last stored in each buffer. */
static const char *verify_stores(const script *s, const group *g, const value **holder)
{
    FOR_EACH (v, g->layout->stores) {
        const buffer *b = s->buffer_of[v->id];
        REQUIRE(s, b, "\"%s\" has no buffer", v->name);
        REQUIRE(s, b->bytes >= fr_value_bytes(s, v), "\"%s\" does not fit buffer %d", v->name, b->id);
        holder[b->id] = v;
    }
    FOR_EACH (v, g->layout->stores)
        REQUIRE(s, holder[s->buffer_of[v->id]->id] == v,
                "\"%s\" shares its buffer with another result of \"%s\"", v->name, g->label);
    return NULL;
}

static const char *verify_sources(const script *s, const group *g, const value **holder)
{
    FOR_EACH (v, g->sources) {
        const buffer *b = s->buffer_of[v->id];
        /* A loop's states are given buffers only as its passes are written. */
        REQUIRE(s, b || v->kind == VALUE_STATE, "\"%s\" has no buffer", v->name);
        if (b && holder[b->id] && is_stage_result(v))
            REQUIRE(s, holder[b->id] == v, "\"%s\" is still needed when \"%s\" overwrites buffer %d", v->name,
                    holder[b->id]->name, b->id);
    }
    return NULL;
}

static const char *verify_body(const script *s, const subgraph *body, const value **holder)
{
    FOR_EACH (g, body->notes->groups) {
        VERIFY(g->loop ? verify_body(s, g->loop->body, holder) : verify_stores(s, g, holder));
        if (g->loop && g->loop->notes->wide_body)
            VERIFY(verify_body(s, g->loop->notes->wide_body, holder));
        /* Sources must outlast the group's own stores, and those of every pass if it is a loop. */
        VERIFY(verify_sources(s, g, holder));
    }
    return NULL;
}

const char *fr_verify_placement(const script *s)
{
    FOR_EACH (named, s->plan->ir.ports) {
        const buffer *b = s->buffer_of[named->value->id];
        REQUIRE(s, named->kind == PORT_PARAM || (b && b->role == BUFFER_PORT),
                "port \"%s\" is not in its own stream", named->name);
    }
    return verify_body(s, s->plan->ir.root, NEW_ARRAY(s->arena, const value *, s->buffers.count));
}

/* ---- After "sequence": the tasks are well formed, and the device can take each action ---- */

static bool is_record(const script *s, int word)
{
    return word >= CONTROL_RECORD && word % CONTROL_RECORD == 0 && word < s->control_words;
}

static const char *verify_action(const script *s, const task *submission, const action *act)
{
    const int id = submission->id;
    REQUIRE(s, submission->kind == TASK_SUBMIT || !fr_runs_shader(act), "transfer %d runs a shader", id);
    REQUIRE(s, !act->indirect || is_record(s, act->indirect),
            "submission %d reads workgroup counts from outside the control buffer", id);
    if (act->kind == ACTION_DISPATCH)
        REQUIRE(s, act->buffers.count == act->group->layout->bindings.count,
                "\"%s\" is given %d buffers for %d bindings", act->group->label, act->buffers.count,
                act->group->layout->bindings.count);
    FOR_AXES (axis, 3)
        REQUIRE(s, act->workgroups[axis] <= s->plan->profile.limits.max_groups[axis],
                "submission %d has more workgroups along axis %d than the device allows", id, axis);
    for (int i = 0; i < act->buffers.count; i++) {
        const buffer *b = act->buffers.items[i];
        REQUIRE(s, b, "submission %d binds a value that has no buffer", id);
        if (b->value && fr_action_writes(act, i))
            REQUIRE(s, b->value->kind == VALUE_COMPUTED,
                    "submission %d overwrites \"%s\", which is read-only", id, b->value->name);
    }
    return NULL;
}

/* `submissions` counts those that have been met, and `until` is the innermost TASK_UNTIL, or NULL. */
static const char *verify_task(const script *s, const task *t, const task *until, int *submissions)
{
    if (t->actions.count) {
        REQUIRE(s, t->id == *submissions && t->id < s->submissions.count && s->submissions.items[t->id] == t,
                "submission %d is not listed in its place", t->id);
        ++*submissions;
    }
    FOR_EACH (act, t->actions)
        VERIFY(verify_action(s, t, act));
    REQUIRE(s, t->word < s->control_words, "word %d is tested, but is outside the control buffer", t->word);
    if (t->kind == TASK_UNTIL)
        REQUIRE(s, is_record(s, t->loop), "a loop's record, at word %d, is outside the control buffer",
                t->loop);
    if (t->kind == TASK_TEST)
        REQUIRE(s, until && until->loop == t->loop, "the test of word %d is outside its loop", t->loop);
    FOR_EACH (inner, t->tasks)
        VERIFY(verify_task(s, inner, t->kind == TASK_UNTIL ? t : until, submissions));
    return NULL;
}

const char *fr_verify_tasks(const script *s)
{
    int submissions = 0;
    VERIFY(verify_task(s, &s->root, NULL, &submissions));
    REQUIRE(s, submissions == s->submissions.count, "submission %d belongs to no task", submissions);
    return NULL;
}

/* ---- After "trim": the buffers have their final sizes, and everything lies within them ---- */

static const char *verify_region(const script *s, const buffer *b, region used)
{
    REQUIRE(s, used.offset + used.bytes <= b->bytes,
            "bytes %" PRIu64 " to %" PRIu64 " of buffer %d are used, but it has %" PRIu64, used.offset,
            used.offset + used.bytes, b->id, b->bytes);
    return NULL;
}

static const char *verify_regions(const script *s, const task *t)
{
    FOR_EACH (act, t->actions) {
        for (int i = 0; i < act->buffers.count; i++) {
            const buffer *b = act->buffers.items[i];
            REQUIRE(s, b->bytes, "submission %d uses buffer %d, which has no memory", t->id, b->id);
            if (act->regions)
                VERIFY(verify_region(s, b, act->regions[i]));
        }
    }
    FOR_EACH (each, t->messages)
        VERIFY(verify_region(s, s->message_buffer, each->place));
    FOR_EACH (inner, t->tasks)
        VERIFY(verify_regions(s, inner));
    return NULL;
}

const char *fr_verify_buffer_sizes(const script *s)
{
    return verify_regions(s, &s->root);
}

/* ---- After "barriers": no two actions race, and the host sees what it reads ---- */

/* When a buffer was last read and written, as the number of barriers that had come before. */
typedef struct {
    int read, written;
} last_use;

static const char *verify_ordered(const script *s, const task *submission, const action *act,
                                  const last_use *uses, int barriers)
{
    REQUIRE(s, !act->indirect || uses[s->control->id].written != barriers,
            "submission %d lacks a barrier before it reads workgroup counts", submission->id);
    for (int i = 0; i < act->buffers.count; i++) {
        const int id = act->buffers.items[i]->id;
        REQUIRE(s, uses[id].written != barriers && !(fr_action_writes(act, i) && uses[id].read == barriers),
                "submission %d lacks a barrier between two uses of buffer %d", submission->id, id);
    }
    return NULL;
}

static const char *verify_submission(const script *s, const task *submission, last_use *uses, int *barriers)
{
    REQUIRE(s, submission->actions.items[0]->kind == ACTION_BARRIER,
            "submission %d does not start with a barrier", submission->id);
    bool host_waits = false; /* for writes that no host barrier has followed yet */
    FOR_EACH (act, submission->actions) {
        *barriers += act->kind == ACTION_BARRIER;
        host_waits &= act->kind != ACTION_HOST_BARRIER;
        VERIFY(verify_ordered(s, submission, act, uses, *barriers));
        if (act->indirect)
            uses[s->control->id].read = *barriers;
        for (int i = 0; i < act->buffers.count; i++) {
            const buffer *b = act->buffers.items[i];
            const bool writes = fr_action_writes(act, i);
            *(writes ? &uses[b->id].written : &uses[b->id].read) = *barriers;
            host_waits |= writes && (b == s->control || b == s->message_buffer);
        }
    }
    REQUIRE(s, !host_waits, "submission %d lacks a host barrier after writes that the host reads",
            submission->id);
    return NULL;
}

const char *fr_verify_barriers(const script *s)
{
    last_use *uses = NEW_ARRAY(s->arena, last_use, s->buffers.count);
    int barriers = 0;
    FOR_EACH (submission, s->submissions)
        VERIFY(verify_submission(s, submission, uses, &barriers));
    return NULL;
}
