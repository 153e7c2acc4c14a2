/* What must hold of every script, whatever the planner chose. */
#include "planner.h"

#define require(s, condition, ...)                                                                           \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            fail_with(format("%s\n%s", format(__VA_ARGS__), fr_explain_plan((s)->arena, (s)->plan)),         \
                      __FILE__, __LINE__);                                                                   \
    } while (0)

static void check_barriers(const script *s, const task *submission)
{
    const char *hazard = find_hazard(s, submission, NULL);
    require(s, !hazard, "in submission %d, %s", submission->id, hazard);
    FOR_EACH (act, submission->actions)
        if (act->kind == ACTION_BARRIER || act->kind == ACTION_HOST_BARRIER)
            require(s, find_hazard(s, submission, act), "in submission %d, barrier %d is not needed",
                    submission->id, INDEX_OF(submission->actions, act));
}

static uint64_t bound_bytes(const script *s, const action *act, const binding *b)
{
    if (act->pages && act->pages[b->index] > 1)
        return fr_page_bytes(fr_binding_bytes(s->plan, b));
    return act->pages && b->value ? act->regions[b->index].bytes : act->buffers.items[b->index]->bytes;
}

/* A slab lies within its buffer, and within one of that buffer's allocations. */
static void check_regions(const script *s, const action *act)
{
    for (int i = 0; act->regions && i < act->buffers.count; i++) {
        const region r = act->regions[i];
        const uint64_t size = act->buffers.items[i]->bytes;
        require(s, r.offset + r.bytes <= size, "an action overruns buffer %d", act->buffers.items[i]->id);
        if (!act->pages || act->pages[i] > 1 || !r.bytes)
            continue;
        const uint64_t part = fr_allocation_bytes(&s->plan->profile.limits, size);
        require(s, r.offset % BINDING_ALIGNMENT == 0 && r.offset / part == (r.offset + r.bytes - 1) / part,
                "a slab of \"%s\" cannot be bound", act->group->label);
    }
}

static void check_limits(const script *s, const action *act)
{
    const device_limits *limits = &s->plan->profile.limits;
    const layout *l = act->group->layout;
    const char *label = act->group->label;
    uint32_t storage = 0, texels = 0, invocations = 1;
    FOR_EACH (b, l->bindings) {
        if (b->use != USE_TABLE)
            *(b->use == USE_TEXELS ? &texels : &storage) += act->pages ? (uint32_t)act->pages[b->index] : 1;
        const uint64_t bytes = bound_bytes(s, act, b);
        require(s, bytes <= limits->max_buffer_bytes, "\"%s\" binds too much", label);
        require(s, b->use != USE_TEXELS || bytes / 4 / (uint64_t)b->unit <= limits->max_texels,
                "\"%s\" has too many texels", label);
    }
    FOR_AXES (axis, 3) {
        invocations *= (uint32_t)l->workgroup[axis];
        require(s, (uint32_t)l->workgroup[axis] <= limits->max_workgroup[axis], "\"%s\" is too wide", label);
        require(s, act->workgroups[axis] <= limits->max_groups[axis], "\"%s\" has too many workgroups",
                label);
    }
    require(s, invocations <= limits->max_invocations, "\"%s\" has too many invocations", label);
    require(s, storage <= limits->storage_bindings && texels <= limits->texel_bindings,
            "\"%s\" has too many bindings", label);
    require(s, (uint32_t)l->shared_bytes <= limits->shared_bytes, "\"%s\" shares too much memory", label);
}

static bool is_empty(const script *s, const value *v)
{
    FOR_AXES (axis, v->shape.rank)
        if (!s->numbers[v->shape.size[axis]->id])
            return true;
    return false;
}

/* `holds` is the value that a dispatch last stored in each buffer. A loop's states and results move between
 * buffers under other names, so only the results of stages are followed. */
static void check_buffers(const script *s, const action *act, const value **holds)
{
    const layout *l = act->group->layout;
    FOR_EACH (b, l->bindings) {
        const value *v = b->value;
        const buffer *in = act->buffers.items[b->index];
        if (!v || in == s->pool)
            continue;
        require(s, in->bytes >= fr_value_bytes(s, v), "\"%s\" does not fit its buffer", v->name);
        FOR_EACH (other, l->bindings)
            require(s, b->use != USE_STORE || other->value == v || act->buffers.items[other->index] != in,
                    "\"%s\" is stored over another value of its dispatch", v->name);
        if (b->use == USE_STORE)
            holds[in->id] = v;
        else if (v->producer && !v->producer->body && !is_empty(s, v))
            require(s, holds[in->id] == v || !holds[in->id], "\"%s\" is read after \"%s\" took its buffer",
                    v->name, holds[in->id]->name);
    }
}

static void check_action(const script *s, const action *act, const value **holds)
{
    for (int i = 0; i < act->buffers.count; i++) {
        const value *v = act->buffers.items[i]->value;
        require(s, !action_writes(act, i) || !v || v->kind == VALUE_COMPUTED, "\"%s\" is overwritten",
                v->name);
    }
    check_regions(s, act);
    if (act->kind == ACTION_DISPATCH) {
        check_limits(s, act);
        check_buffers(s, act, holds);
    } else if (act->kind == ACTION_COPY || act->kind == ACTION_CLEAR) {
        holds[act->buffers.items[0]->id] = NULL;
    }
}

static const task *parent_of(const task *outer, const task *wanted)
{
    FOR_EACH (inner, outer->tasks) {
        const task *found = inner == wanted ? outer : parent_of(inner, wanted);
        if (found)
            return found;
    }
    return NULL;
}

static bool clash(const script *s, const action *copy, const action *other)
{
    for (int i = 0; i < copy->buffers.count; i++) {
        for (int j = 0; j < other->buffers.count; j++) {
            if (copy->buffers.items[i] != other->buffers.items[j] ||
                !(action_writes(copy, i) || action_writes(other, j)))
                continue;
            if (!other->regions)
                return true;
            const region a = copy->regions[i], b = other->regions[j];
            /* A binding that is in place starts early, to be aligned. */
            const uint64_t slack = other->buffers.items[j] == s->pool ? 0 : BINDING_ALIGNMENT;
            if (a.offset < b.offset + b.bytes && b.offset + slack < a.offset + a.bytes)
                return true;
        }
    }
    return false;
}

/* A transfer or a submission may stand under a condition of its own. */
static void check_beside(const script *s, const task *transfer, const task *later)
{
    FOR_EACH (copy, transfer->actions)
        FOR_EACH (other, later->actions)
            require(s, !clash(s, copy, other), "submission %d races with %d", transfer->id, later->id);
    FOR_EACH (inner, later->tasks)
        check_beside(s, transfer, inner);
}

/* Its copies have nothing in common with the submissions that run beside them. */
static void check_transfer(const script *s, const task *transfer)
{
    require(s, !find_hazard(s, transfer, NULL), "submission %d lacks a barrier", transfer->id);
    const task *start = parent_of(&s->root, transfer)->skips ? parent_of(&s->root, transfer) : transfer;
    const task *parent = parent_of(&s->root, start);
    for (task **later = parent->tasks.items + INDEX_OF(parent->tasks, start) + 1;; later++) {
        require(s, *later, "nothing waits for submission %d", transfer->id);
        if ((*later)->kind == TASK_WAIT)
            return;
        check_beside(s, transfer, *later);
    }
}

void check_script(const script *s)
{
    const value **holds = scratch((size_t)s->buffers.count * sizeof(void *));
    FOR_EACH (submission, s->submissions) {
        if (submission->kind == TASK_TRANSFER)
            check_transfer(s, submission);
        else
            check_barriers(s, submission);
        FOR_EACH (act, submission->actions)
            check_action(s, act, holds);
    }
}
