/* Puts a barrier before each action that conflicts with one since the last barrier, and nowhere else. */
#include "scheduler/plan/script/script.h"

/* The barrier after which each buffer was last read and written, by buffer id. */
typedef struct {
    const script *script;
    int *read, *written;
    int epoch;
} tracker;

static bool writes(const action *act, int index)
{
    if (act->kind != ACTION_DISPATCH)
        return index != 1;
    const binding_use use = act->group->layout->bindings.items[index]->use;
    return use == USE_STORE || use == USE_CONTROL;
}

static bool conflicts(const tracker *t, const action *act)
{
    for (int i = 0; i < act->buffers.count; i++) {
        const int id = act->buffers.items[i]->id;
        if (t->written[id] == t->epoch || (writes(act, i) && t->read[id] == t->epoch))
            return true;
    }
    return act->launch && t->written[t->script->control->id] == t->epoch;
}

static void note(tracker *t, const action *act)
{
    for (int i = 0; i < act->buffers.count; i++)
        (writes(act, i) ? t->written : t->read)[act->buffers.items[i]->id] = t->epoch;
    if (act->launch)
        t->read[t->script->control->id] = t->epoch;
}

void fr_insert_barriers(script *s)
{
    tracker t = {s, NEW_ARRAY(s->arena, int, s->buffers.count), NEW_ARRAY(s->arena, int, s->buffers.count),
                 0};
    FOR_EACH (submission, s->submissions) {
        const __typeof__(submission->actions) bare = submission->actions;
        const int first_epoch = t.epoch + 1;
        submission->actions = (__typeof__(submission->actions)){0};
        FOR_EACH (act, bare) {
            /* The order of submissions protects nothing, and one may follow any other, or itself. */
            if (!submission->actions.count || conflicts(&t, act)) {
                PUSH(s->arena, submission->actions, NEW(s->arena, action, .kind = ACTION_BARRIER));
                t.epoch++;
            }
            note(&t, act);
            PUSH(s->arena, submission->actions, act);
        }
        if (t.written[s->control->id] >= first_epoch || t.written[s->mail->id] >= first_epoch ||
            submission->kind == STEP_ASIDE)
            PUSH(s->arena, submission->actions, NEW(s->arena, action, .kind = ACTION_HOST_BARRIER));
    }
}
