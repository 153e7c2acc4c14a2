/* Finds the stages that are cheaper to recompute at each read than to store: views, generators, arithmetic
 * on parameters, and light producers of gathers. */
#include "scheduler/plan/plan.h"

/* In operations. The limit allows a few loads, so that chains of views fuse and trees of gathers do not. */
enum { LOAD = 32, DEAREST_INLINE = 100 };

bool fr_is_recomputed(const input *in, bool nested)
{
    const node *producer = in->source->producer;
    if (!producer || producer->inline_cost <= 0)
        return false;
    /* Otherwise a producer that follows the reader's position is better fused: its own loads stay wide. */
    bool aligned = false;
    FOR_EACH (read, producer->inputs)
        aligned |= fr_is_aligned(read);
    return nested || in->again || in->access > FR_STENCIL || !aligned;
}

/* Recomputing a stage means storing its inputs, which could otherwise be fused into it. */
static bool saves_memory(const node *stage)
{
    const value *result = stage->outputs.items[0]->value;
    size_t stored = 0, spared = 0;
    FOR_EACH (in, stage->inputs) {
        const node *producer = in->source->producer;
        if (fr_is_aligned(in) && producer && !producer->body && in->source->scope == result->scope &&
            !fr_is_recomputed(in, true))
            stored += fr_type_size(in->source->type);
    }
    FOR_EACH (out, stage->outputs)
        spared += fr_type_size(out->value->type);
    return stored < spared;
}

static double inline_cost(const node *stage)
{
    if (!fr_is_map(stage) || stage->kernel->loops || !saves_memory(stage))
        return 0;
    double cost = stage->view.active ? 1 : stage->kernel->ops;
    for (int i = 0; i < stage->inputs.count; i++) {
        const input *in = stage->inputs.items[i];
        const double taps = MAX(stage->kernel->uses[i].taps, 1);
        if (in->access == FR_STENCIL)
            return 0;
        /* A rank-0 input of a larger stage is read once for the whole invocation. */
        if (fr_is_uniform(in->source) || (stage->shape.rank && !in->source->shape.rank))
            continue;
        cost += taps * (fr_is_recomputed(in, true) ? in->source->producer->inline_cost : LOAD);
    }
    return cost <= DEAREST_INLINE || stage->view.unbounded ? cost : 0;
}

static bool may_inline(const plan *p, const node *stage)
{
    return !(p->options.flags & FR_NO_FUSE) &&
           (!p->options.shuffle || fr_shuffled(p, stage->outputs.items[0]->value->id, 2) % 4);
}

void fr_mark_inline_block(const plan *p, block *b)
{
    FOR_EACH (n, b->nodes) {
        if (n->body)
            fr_mark_inline_block(p, n->body);
        else if (n->view.unbounded || may_inline(p, n))
            n->inline_cost = inline_cost(n);
    }
}

void fr_mark_inline(plan *p)
{
    fr_mark_inline_block(p, p->ir.root);
}
