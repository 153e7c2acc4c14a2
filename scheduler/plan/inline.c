/* Finds the stages that are cheaper to recompute at each read than to store: views, generators, arithmetic
 * on parameters, and light producers of gathers. */
#include "scheduler/plan/plan.h"

/* In operations. The limit allows a few loads, so that chains of views fuse and trees of gathers do not. */
enum { LOAD = 32, DEAREST_INLINE = 100 };

/* Whether a stage is recomputed from fewer elements than it has, as a broadcast or an upsampling is. */
static bool expands(const node *stage)
{
    if (!stage || stage->notes->inline_cost <= 0)
        return false;
    bool found = false;
    FOR_EACH (in, stage->inputs) {
        if (in->aligned && !expands(in->source->producer))
            return false;
        found |= in->aligned || (in->access == FR_POINT && fr_rearranges(stage, in) &&
                                 fr_usual_elements(in->source->shape) < fr_usual_elements(stage->shape));
    }
    return found;
}

bool fr_is_recomputed(const input *in, bool nested)
{
    const node *producer = in->source->producer;
    return producer && producer->notes->inline_cost > 0 &&
           (nested || !in->aligned || producer->notes->always_inline);
}

/* A stage that reads a whole stored value in step is better fused than recomputed: it is evaluated once. */
static bool is_always_inline(const node *stage)
{
    bool aligned = false;
    FOR_EACH (in, stage->inputs)
        aligned |= in->aligned;
    return !aligned || expands(stage);
}

static bool decimates(const input *in)
{
    bool found = false;
    FOR_AXES (axis, in->source->shape.rank) {
        const affine_map map = in->map[axis];
        if (!fr_is_static(map) || !fr_is_bounded(in, axis))
            return false;
        found |= map.along >= 0 && map.scale.number > map.divisor.number;
    }
    return found;
}

/* Recomputing a stage means storing its inputs, which could otherwise be fused into it. */
static bool saves_memory(const node *stage)
{
    const value *result = stage->outputs.items[0]->value;
    size_t stored = 0, spared = 0;
    FOR_EACH (in, stage->inputs) {
        const node *producer = in->source->producer;
        if ((in->aligned || decimates(in)) && producer && !producer->body &&
            in->source->scope == result->scope && !fr_is_recomputed(in, true) &&
            (in->aligned || fr_is_map(producer)))
            stored += fr_type_size(in->source->type);
    }
    FOR_EACH (out, stage->outputs)
        spared += fr_type_size(out->value->type);
    return stored < spared;
}

static double inline_cost(const node *stage)
{
    const kernel_facts *facts = stage->kernel->facts;
    if (!fr_is_map(stage) || facts->loops || !saves_memory(stage))
        return 0;
    double cost = facts->ops;
    for (int i = 0; i < stage->inputs.count; i++) {
        const input *in = stage->inputs.items[i];
        const double taps = MAX(facts->uses[i].taps, 1);
        if (in->access == FR_STENCIL)
            return 0;
        /* A rank-0 input of a larger stage is read once for the whole invocation. */
        if (fr_is_uniform(in->source) || (stage->shape.rank && !in->source->shape.rank))
            continue;
        cost += taps * (fr_is_recomputed(in, true) ? in->source->producer->notes->inline_cost : LOAD);
    }
    return cost <= DEAREST_INLINE ? cost : 0;
}

static bool may_inline(const plan *p, const node *stage)
{
    return !(p->options.flags & FR_NO_FUSE) &&
           (!p->options.shuffle || fr_shuffled(p, stage->outputs.items[0]->value->id, 2) % 4);
}

void fr_mark_inline_subgraph(const plan *p, subgraph *b)
{
    FOR_EACH (n, b->nodes) {
        if (n->body) {
            fr_mark_inline_subgraph(p, n->body);
        } else if (may_inline(p, n)) {
            n->notes->inline_cost = inline_cost(n);
            n->notes->always_inline = n->notes->read_twice || is_always_inline(n);
        }
    }
}

void fr_mark_inline(plan *p)
{
    fr_mark_inline_subgraph(p, p->ir.root);
}
