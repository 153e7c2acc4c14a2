/* The slow paths that a plan takes, each as a sentence that ends in what the user can do about it. */
#include "scheduler/plan/plan.h"

#include <string.h>

/* A stencil with fewer taps costs little even as loads. */
enum { MANY_TAPS = 32 };

static void advise(text *t, const node *stage, const char *advice)
{
    fr_line(t, "slow   \"%s\" (%s): %s", stage->name, stage->where, advice);
}

static bool is_gathered(const input *in)
{
    FOR_AXES (axis, in->source->shape.rank)
        if (in->map[axis].along == ANYWHERE)
            return true;
    return false;
}

/* Whether neighbours along x are neighbours in the source, or the same element. */
static bool keeps_neighbours(const input *in)
{
    const affine_map x = in->map[0];
    return x.along == NO_AXIS ||
           (fr_is_static(x) && x.scale.number > 0 && x.scale.number <= x.divisor.number);
}

/* The advice for a read that is not served from wide loads, or NULL. */
static const char *read_advice(arena *a, const member *m, int index)
{
    const route *from = &m->routes[index];
    const input *in = from->read;
    const char *name = in->source->name;
    const bool loaded = !from->producer || from->producer->anywhere;
    if (!in->source->shape.rank || fr_is_uniform(in->source) || from->window || !loaded ||
        m->stage->kernel->raw || m->stage->kernel->brief)
        return NULL;
    if (in->access == FR_STENCIL && !m->anywhere && fr_dynamic_axes(m, index))
        return fr_format(
            a,
            "it reads \"%s\" at offsets that are not known when compiling, so each tap is a load; "
            "make them constants, or counters of loops with constant bounds",
            name);
    if (in->access == FR_STENCIL && m->stage->kernel->facts->uses[index].taps >= MANY_TAPS)
        return fr_format(
            a, "it loads each of its %.0f taps of \"%s\"; make the filter separable, or use fr_window",
            m->stage->kernel->facts->uses[index].taps, name);
    if (in->access == FR_LINEAR)
        return fr_format(
            a,
            "it interpolates \"%s\" from %d loads; for a whole-number scale, a view and a stencil "
            "share them",
            name, 1 << in->source->shape.rank);
    if (in->access == FR_GATHER && is_gathered(in) && in->source->shape.rank > 1)
        return fr_format(a,
                         "it gathers \"%s\" an element at a time; where it can, write each coordinate as "
                         "fr_pos times a constant plus a constant, or use a view or a stencil",
                         name);
    if (in->access == FR_POINT && !in->aligned && !keeps_neighbours(in) &&
        !fr_is_literal(in->map[0].scale, 1))
        return fr_format(
            a,
            "it reads the rows of \"%s\" backwards or at a scale that is not a small constant, an "
            "element at a time; use fr_int for the scale, or rearrange another axis than x",
            name);
    return NULL;
}

/* A stage that several steps or several readers repeat is advised on once. */
static bool is_repeat(const layout *l, const member *m)
{
    for (int i = 0; i < m->id; i++)
        if (l->members.items[i]->stage->kernel == m->stage->kernel &&
            !strcmp(l->members.items[i]->stage->where, m->stage->where))
            return true;
    return false;
}

void fr_advise_on_group(text *t, const group *g)
{
    const layout *l = g->layout;
    FOR_EACH (m, l->members) {
        const node *stage = m->stage;
        if (is_repeat(l, m))
            continue;
        if (stage->notes->remark)
            advise(t, stage, stage->notes->remark);
        FOR_EACH (remark, stage->kernel->facts->remarks)
            advise(t, stage, remark);
        for (int i = 0; i < stage->inputs.count; i++) {
            const char *advice = read_advice(t->arena, m, i);
            if (advice)
                advise(t, stage, advice);
        }
        if (stage->sweep.active && !stage->sweep.early_start && l->shape.rank == 1 &&
            fr_sweeps_whole_lines(l))
            advise(t, stage,
                   "one invocation sweeps the whole stream; use fr_scan if the step is associative, or "
                   "sweep many lines at once");
    }
}

void fr_advise_on_loop(text *t, const plan *p, const node *loop)
{
    const bool chosen = p->options.flags & FR_NO_FUSE || p->options.steps_per_dispatch;
    const char *why = chosen || loop->notes->wide_body ? NULL : fr_why_single_steps(t->arena, p, loop);
    if (why && (loop->body->stop || loop->body->notes->groups.count > 1))
        advise(t, loop, why);
}
