/* Proves that a submission has a barrier for every hazard, by comparing each pair of its actions.
 *
 * Nothing is assumed of what ran before it, which may be any submission of any program, and the host may read
 * the control buffer after it. So the proof holds in whatever order the host replays the submissions. */
#include "planner.h"

bool action_writes(const action *act, int index)
{
    if (act->kind == ACTION_COMPARE || act->kind == ACTION_LIST)
        return index <= 1;
    if (act->kind != ACTION_DISPATCH)
        return index == 0 || (act->kind == ACTION_CONTROL && index == 2);
    const binding_use use = act->group->layout->bindings.items[index]->use;
    return use != USE_TABLE && use != USE_LISTS && use != USE_TEXELS && use != USE_LOAD;
}

static bool touches(const script *s, const action *act, const buffer *b)
{
    return CONTAINS(act->buffers, b) || (act->indirect && b == s->control);
}

static const buffer *written_and_touched(const script *s, const action *first, const action *other)
{
    for (int i = 0; i < first->buffers.count; i++)
        if (action_writes(first, i) && touches(s, other, first->buffers.items[i]))
            return first->buffers.items[i];
    return NULL;
}

static const char *device_hazard(const script *s, action *const *actions, int later, const action *without)
{
    for (int i = later - 1; i >= 0; i--) {
        if (actions[i]->kind == ACTION_BARRIER && actions[i] != without)
            return NULL;
        const buffer *shared = written_and_touched(s, actions[i], actions[later]);
        shared = shared ? shared : written_and_touched(s, actions[later], actions[i]);
        if (shared)
            return format("actions %d and %d race on buffer %d", i, later, shared->id);
    }
    return format("action %d races with earlier submissions", later);
}

static const char *host_hazard(const script *s, const task *submission, const action *without)
{
    FOR_EACH_BACK (act, submission->actions) {
        if (act->kind == ACTION_HOST_BARRIER && act != without)
            return NULL;
        for (int i = 0; i < act->buffers.count; i++)
            if (act->buffers.items[i] == s->control && action_writes(act, i))
                return "the host may read the control buffer before the device's writes reach it";
    }
    return NULL;
}

const char *find_hazard(const script *s, const task *submission, const action *without)
{
    const char *hazard = host_hazard(s, submission, without);
    for (int i = 0; i < submission->actions.count && !hazard; i++)
        if (submission->actions.items[i]->buffers.count)
            hazard = device_hazard(s, submission->actions.items, i, without);
    return hazard;
}
