/* Merges equal stages, and drops the stages and loop states that no output depends on. */
#include "scheduler/plan/plan.h"

#include <string.h>

static void forward(value **v)
{
    while (*v && (*v)->notes->replacement)
        *v = (*v)->notes->replacement;
}

static void forward_stage(node *stage)
{
    forward(&stage->shape.length);
    FOR_EACH (in, stage->inputs)
        forward(&in->source);
    FOR_EACH (out, stage->outputs) {
        forward(&out->base);
        forward(&out->value->shape.length);
    }
}

/* Constants and extents are made anew wherever they are written. */
static bool same_value(const value *a, const value *b)
{
    if (a == b || a->kind != b->kind || a->type != b->type || a->shape.rank || b->shape.rank)
        return a == b;
    return a->kind == VALUE_EXTENT
               ? a->extent == b->extent
               : a->kind == VALUE_CONSTANT && !memcmp(a->data, b->data, fr_type_size(a->type));
}

static bool same_stage(const node *a, const node *b)
{
    if (a->kernel != b->kernel || !fr_same_domain(a->shape, b->shape) || a->sweep.active != b->sweep.active ||
        a->sweep.axis != b->sweep.axis || a->sweep.reverse != b->sweep.reverse ||
        a->sweep.chunk != b->sweep.chunk || a->sweep.lookback != b->sweep.lookback ||
        a->sweep.fold != b->sweep.fold || a->sweep.dropped != b->sweep.dropped ||
        a->combines != b->combines || a->notes->part != b->notes->part)
        return false;
    for (int i = 0; i < a->inputs.count; i++) {
        const input *x = a->inputs.items[i], *y = b->inputs.items[i];
        if (!same_value(x->source, y->source) || !fr_same_border(x, y, -1) || x->aligned != y->aligned ||
            memcmp(x->map, y->map, sizeof x->map) != 0)
            return false;
    }
    for (int i = 0; i < a->outputs.count; i++)
        if (a->outputs.items[i]->value->type != b->outputs.items[i]->value->type ||
            a->outputs.items[i]->mode != WRITE_EACH)
            return false;
    return !a->overflow;
}

static bool merge_into(const node *stage, const node *earlier)
{
    if (!same_stage(stage, earlier))
        return false;
    for (int i = 0; i < stage->outputs.count; i++) {
        const output *out = stage->outputs.items[i], *kept = earlier->outputs.items[i];
        out->value->notes->replacement = kept->value;
        if (out->last)
            out->last->notes->replacement = kept->last;
    }
    return true;
}

static void merge_loop(plan *p, const node *loop)
{
    FOR_EACH (s, loop->body->states) {
        forward(&s->initial);
        if (s->next == s->current)
            s->current->notes->replacement = s->result->notes->replacement = s->initial;
        forward(&s->current->shape.length);
        forward(&s->result->shape.length);
    }
    KEEP_IF(s, loop->body->states, !s->current->notes->replacement);
    fr_merge_equal_stages(p, loop->body);
}

void fr_merge_equal_stages(plan *p, subgraph *b)
{
    typedef LIST(node) bucket;
    const size_t bucket_count = (size_t)b->nodes.count + 1;
    bucket *buckets = NEW_ARRAY(p->arena, bucket, bucket_count);
    FOR_EACH (n, b->nodes) {
        if (n->body) {
            merge_loop(p, n);
            continue;
        }
        forward_stage(n);
        size_t hash = 0;
        FOR_EACH (in, n->inputs)
            hash = hash * 31 + (in->source->kind < VALUE_COMPUTED ? 0 : (size_t)in->source->id);
        bucket *candidates = &buckets[hash % bucket_count];
        bool merged = false;
        FOR_EACH (earlier, *candidates)
            merged = merged || merge_into(n, earlier);
        if (!merged)
            PUSH(p->arena, *candidates, n);
    }
    KEEP_IF(n, b->nodes, n->body || !n->outputs.items[0]->value->notes->replacement);
    FOR_EACH (s, b->states)
        forward(&s->next);
    forward(&b->stop);
}

static void mark(arena *a, value_list *pending, value *v)
{
    if (v && !v->notes->live) {
        v->notes->live = true;
        PUSH(a, *pending, v);
    }
}

static void mark_stage(arena *a, value_list *pending, const node *stage)
{
    mark(a, pending, stage->shape.length);
    FOR_EACH (in, stage->inputs)
        mark(a, pending, in->source);
    FOR_EACH (out, stage->outputs)
        mark(a, pending, out->base);
}

static void mark_producer(arena *a, value_list *pending, const value *v)
{
    const subgraph *body = v->producer->body;
    if (!body) {
        mark_stage(a, pending, v->producer);
        return;
    }
    mark(a, pending, body->stop);
    FOR_EACH (s, body->states) {
        if (s->current != v && s->result != v)
            continue;
        mark(a, pending, s->current);
        mark(a, pending, s->initial);
        mark(a, pending, s->next);
    }
    FOR_EACH (n, body->nodes)
        if (!n->body && n->outputs.items[0]->value == v)
            mark_stage(a, pending, n);
}

static bool drop_dead(node *n)
{
    bool live = false;
    if (n->body) {
        KEEP_IF(s, n->body->states, s->current->notes->live);
        KEEP_IF(out, n->outputs, out->value->notes->live);
        KEEP_IF(inner, n->body->nodes, drop_dead(inner));
        live = n->body->states.count > 0;
    }
    FOR_EACH (out, n->outputs)
        live |= out->value->notes->live || (out->last && out->last->notes->live);
    return live;
}

void fr_simplify(plan *p)
{
    ir *g = &p->ir;
    fr_merge_equal_stages(p, g->root);
    value_list pending = {0};
    FOR_EACH (named, g->ports) {
        forward(&named->value);
        if (named->kind >= PORT_OUTPUT)
            mark(p->arena, &pending, named->value);
    }
    for (int i = 0; i < pending.count; i++) {
        const value *v = pending.items[i];
        mark(p->arena, &pending, v->shape.length);
        if (v->producer)
            mark_producer(p->arena, &pending, v);
    }
    KEEP_IF(n, g->root->nodes, drop_dead(n));
}
