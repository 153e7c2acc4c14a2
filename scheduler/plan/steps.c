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
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < from->states.count; i++)
            c.values[from->states.items[i]->current->id] = body->states.items[i]->next;
        FOR_EACH (n, from->nodes)
            fr_clone_node(&c, n);
        for (int i = 0; i < from->states.count; i++)
            body->states.items[i]->next = fr_mapped(&c, from->states.items[i]->next);
    }
    body->stop = fr_mapped(&c, from->stop);
    g->open = g->root;
    fr_merge_equal_stages(p, body);
    fr_mark_inline_subgraph(p, body);
    return body;
}

static int most_steps(const plan *p, const node *loop)
{
    int most = MIN(p->profile.most_steps, MOST_STAGES / MAX(loop->body->nodes.count, 1));
    if (p->options.steps_per_dispatch)
        most = (int)MIN(p->options.steps_per_dispatch, (uint32_t)MOST_FORCED_STEPS);
    else if (p->options.shuffle)
        most = 1 + (int)(fr_shuffled(p, loop->body->nodes.count, 3) % 3);
    /* Nothing is fused across a collective, so more steps would only be more shaders. */
    FOR_EACH (n, loop->body->nodes)
        if (n->sweep.chunk && !p->options.shuffle)
            most = 1;
    if (loop->count->kind == EXTENT_LITERAL)
        most = (int)MIN(most, loop->count->number);
    /* A stop condition is tested between any two steps. */
    return loop->body->stop ? 1 : MAX(most, 1);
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
