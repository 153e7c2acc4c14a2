/* Temporal blocking: gives a loop a second body of several steps, which is fused like any other. It also
 * decides whether each pass recomputes what does not change, since that can be cheaper than loading it. */
#include "scheduler/plan/plan.h"

#include <assert.h>

enum {
    MOST_STAGES = 192,
    MOST_FORCED_STEPS = 64,
    EVERY_COUNT_UP_TO = 4, /* and then powers of two, which leave fewer steps over from usual counts */
};

typedef enum { RECOMPUTE_NOTHING, RECOMPUTE_HOISTED, RECOMPUTE_PRODUCERS, RECOMPUTE_CHOICES } recompute;

static bool is_read_by(const subgraph *body, const node *producer)
{
    FOR_EACH (n, body->nodes)
        FOR_EACH (in, n->inputs)
            if (in->aligned && in->source->producer == producer)
                return true;
    return false;
}

static bool is_wanted(const node *outer, const node *loop, recompute choice)
{
    return choice != RECOMPUTE_NOTHING && fr_is_map(outer) && outer->shape.rank &&
           !outer->kernel->facts->loops &&
           (outer->notes->hoisted_from == loop ||
            (choice == RECOMPUTE_PRODUCERS && is_read_by(loop->body, outer)));
}

/* A pass counts only if none of its steps meets the stop condition. */
static void repeat_step(plan *p, copier *c, const subgraph *from, subgraph *body)
{
    for (int i = 0; i < from->states.count; i++)
        c->values[from->states.items[i]->current->id] = body->states.items[i]->next;
    FOR_EACH (n, from->nodes) {
        fr_clone_node(c, n);
        if (!from->stop || n != from->stop->producer)
            continue;
        value **stop = &c->values[from->stop->id];
        body->stop = *stop = fr_either_stop(&p->ir, body->stop, *stop);
        if (!body->stop->producer->kernel->facts)
            fr_prepare_stage(p, body->stop->producer);
    }
    body->stop = fr_mapped(c, from->stop);
    for (int i = 0; i < from->states.count; i++)
        body->states.items[i]->next = fr_mapped(c, from->states.items[i]->next);
}

static subgraph *repeat_body(plan *p, node *loop, int steps, recompute choice)
{
    ir *g = &p->ir;
    const subgraph *from = loop->body;
    subgraph *body = g->open = fr_new_subgraph(g, from->parent, loop);
    body->notes->steps = steps;
    copier c = fr_copier(g, g);
    FOR_EACH (s, from->states) {
        value *current = fr_clone_value(&c, s->current);
        current->producer = loop;
        PUSH(p->arena, body->states, NEW(p->arena, state, s->initial, current, current, s->result));
    }
    FOR_EACH (outer, from->parent->nodes)
        if (is_wanted(outer, loop, choice))
            fr_clone_node(&c, outer);
    for (int step = 0; step < steps; step++)
        repeat_step(p, &c, from, body);
    g->open = g->root;
    fr_merge_equal_stages(p, body);
    fr_mark_inline_subgraph(p, body);
    return body;
}

static bool is_collective(const node *n)
{
    return n->sweep.chunk || n->combines;
}

/* Whether some state with axes depends on a collective, of this step or of the one before. */
static bool waits_for_collective(arena *a, const ir *g, const subgraph *body)
{
    bool *waits = NEW_ARRAY(a, bool, g->values.count), found = false;
    for (int step = 0; step < 2; step++) {
        FOR_EACH (n, body->nodes) {
            bool late = is_collective(n);
            FOR_EACH (in, n->inputs)
                late |= waits[in->source->id];
            FOR_EACH (out, n->outputs)
                waits[out->value->id] = waits[(out->last ? out->last : out->value)->id] = late;
        }
        FOR_EACH (s, body->states) {
            waits[s->current->id] = waits[s->next->id];
            found |= s->next->shape.rank && waits[s->next->id];
        }
    }
    return found;
}

const char *fr_why_single_steps(arena *a, const plan *p, const node *loop)
{
    FOR_EACH (n, loop->body->nodes) {
        if (n->body)
            return "a loop in its body keeps steps from sharing a pass; move that out of the body if it need "
                   "not run in every step";
        /* A pass that overshoots runs steps that the loop never takes, which must not report anything. */
        const bool may_fail = n->overflow || (n->kernel->facts->loops && !n->kernel->brief);
        if (loop->body->stop && (may_fail || p->options.flags & FR_CHECKED))
            return "a step could fail after its stop condition has held, so steps cannot share a pass; give "
                   "its kernels' loops constant bounds, and leave FR_CHECKED off";
    }
    /* Nothing is fused across a collective, so more steps would only be more shaders. */
    if (!p->options.shuffle && waits_for_collective(a, &p->ir, loop->body))
        return "its states depend on a collective, which keeps steps from sharing a pass; move that out of "
               "the body if it need not run in every step";
    return NULL;
}

static int most_steps(const plan *p, const node *loop)
{
    int most = MIN(p->profile.most_steps, MOST_STAGES / MAX(loop->body->nodes.count, 1));
    if (p->options.steps_per_dispatch)
        most = (int)MIN(p->options.steps_per_dispatch, (uint32_t)MOST_FORCED_STEPS);
    else if (p->options.shuffle)
        most = 1 + (int)(fr_shuffled(p, loop->body->nodes.count, 3) % 3);
    if (loop->count->kind == EXTENT_LITERAL)
        most = (int)MIN(most, loop->count->number);
    return fr_why_single_steps(p->arena, p, loop) ? 1 : MAX(most, 1);
}

static void block_loop(plan *p, node *loop)
{
    const int most = most_steps(p, loop);
    const bool forced = p->options.steps_per_dispatch || p->options.shuffle;
    subgraph *best = NULL;
    recompute best_choice = RECOMPUTE_NOTHING;
    double least = 0;
    for (int steps = forced ? most : 1; steps <= most;
         steps = steps < EVERY_COUNT_UP_TO ? steps + 1 : 2 * steps) {
        for (recompute choice = 0; choice < RECOMPUTE_CHOICES; choice++) {
            subgraph *body = repeat_body(p, loop, steps, choice);
            double cost = fr_fuse_subgraph(p, body) / steps;
            if (p->options.shuffle)
                cost = fr_shuffled(p, p->ir.values.count, 4);
            if (!best || cost < least * p->profile.clear_step_gain) {
                best = body;
                best_choice = choice;
                least = cost;
            }
        }
    }
    assert(best);
    loop->notes->wide_body = best->notes->steps > 1 ? best : NULL;
    loop->body = best->notes->steps > 1 ? repeat_body(p, loop, 1, best_choice) : best;
}

/* Returns whether the subgraph has no loops. */
static bool block_steps(plan *p, const subgraph *b)
{
    bool innermost = true;
    FOR_EACH (n, b->nodes) {
        if (!n->body)
            continue;
        innermost = false;
        if (block_steps(p, n->body) && n->body->nodes.count <= MOST_STAGES)
            block_loop(p, n);
    }
    return innermost;
}

void fr_block_steps(plan *p)
{
    if (!(p->options.flags & FR_NO_FUSE))
        block_steps(p, p->ir.root);
}
