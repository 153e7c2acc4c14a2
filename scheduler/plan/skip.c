/* Finds the loops that can skip tiles. A value is local if each of its elements depends only on the states'
 * elements within some reach of it, and on what does not change. If all next states are local, then a tile
 * that is further than that from every change would compute what it did in the pass before. */
#include "scheduler/plan/plan.h"

#include <stdlib.h>

/* How a value depends on the states of the loop. One from outside it has all zeros. */
typedef struct {
    bool varies;
    bool counts;     /* it follows from the step's index */
    const char *why; /* it is not local, or NULL */
    influence from;  /* the states, if it is local */
} dependence;

typedef struct {
    plan *plan;
    const node *loop;
    skipping *found;
    dependence *of; /* by value id */
} analysis;

#define BECAUSE(...) fr_format(an->plan->arena, __VA_ARGS__)

bool fr_counts_steps(const node *loop, const state *carried)
{
    return loop->index && carried->result == loop->index->result;
}

static void widen(influence *all, influence one)
{
    FOR_AXES (axis, FR_MAX_RANK)
        all->reach[axis] = MAX(all->reach[axis], one.reach[axis]);
    all->wraps |= one.wraps;
}

/* No border leads further from the reader than the offset does, but for FR_WRAP. An axis that is short counts
 * as a whole, however it is read. Returns false if the read may take any element. */
static bool add_reach(const input *in, influence *from)
{
    FOR_AXES (axis, in->source->shape.rank) {
        const affine_map map = in->map[axis];
        const int64_t known = fr_known(in->source->shape.size[axis]), offset = map.offset.number;
        if (map.along == axis && fr_is_static(map) && map.scale.number == 1 && map.divisor.number == 1)
            from->reach[axis] += MAX(llabs(offset + in->lo[axis]), llabs(offset + in->hi[axis]));
        else if (known && known <= SHORT_AXIS)
            from->reach[axis] += known;
        else
            return false;
        from->wraps |= (unsigned)(in->border[axis] == FR_WRAP && fr_looks_outside(in, axis)) << axis;
    }
    return true;
}

/* Why a read of something that varies is not local; or NULL, and `from` is widened. */
static const char *follow_read(const analysis *an, const node *stage, const input *in, influence *from)
{
    const dependence *source = &an->of[in->source->id];
    influence reached = source->from;
    if (!in->source->shape.rank)
        return source->counts ? BECAUSE("\"%s\" depends on the step's index", stage->name)
                              : BECAUSE("\"%s\" reads \"%s\", a scalar that changes from step to step",
                                        stage->name, in->source->name);
    if (source->why)
        return source->why;
    if (!fr_same_domain(stage->shape, an->found->shape))
        return BECAUSE("\"%s\" has another shape than the states", stage->name);
    if (stage->kernel->raw || !add_reach(in, &reached))
        return BECAUSE("\"%s\" gathers from \"%s\", which changes", stage->name, in->source->name);
    widen(from, reached);
    return NULL;
}

/* How all that the stage reads depends on the states. */
static dependence follow_reads(const analysis *an, const node *stage)
{
    dependence all = {0};
    FOR_EACH (in, stage->inputs) {
        const dependence *source = &an->of[in->source->id];
        const value *length = in->source->shape.length;
        all.varies |= source->varies;
        all.counts |= source->counts;
        if (length && an->of[length->id].varies)
            all.why = BECAUSE("the length of \"%s\" changes", in->source->name);
        if (source->varies && !all.why)
            all.why = follow_read(an, stage, in, &all.from);
    }
    all.varies |= all.why != NULL;
    return all;
}

static void follow_stage(const analysis *an, const node *stage)
{
    dependence result = follow_reads(an, stage);
    widen(&an->found->pass, result.from);
    if (!fr_is_map(stage) || stage->shape.length) {
        an->found->may_settle &= !result.counts;
        result.varies = true;
        result.why = BECAUSE("\"%s\" is neither a map nor a stencil", stage->name);
    }
    FOR_EACH (out, stage->outputs)
        an->of[out->value->id] = an->of[(out->last ? out->last : out->value)->id] = result;
}

static const char *find_shape(const analysis *an)
{
    domain *shape = &an->found->shape;
    FOR_EACH (s, an->found->body->states) {
        const value *v = s->current;
        an->of[v->id] = (dependence){.varies = true, .counts = fr_counts_steps(an->loop, s)};
        if (v->shape.length)
            return BECAUSE("\"%s\" has its length on the device", v->name);
        if (v->shape.rank && shape->rank && !fr_same_domain(v->shape, *shape))
            return "its states have different shapes";
        *shape = v->shape.rank ? v->shape : *shape;
    }
    return shape->rank ? NULL : "none of its states has axes";
}

/* Returns why the loop cannot skip, or NULL. */
static const char *analyse(const analysis *an)
{
    const subgraph *body = an->found->body;
    if (an->plan->options.flags & (FR_NO_SKIP | FR_NO_FUSE))
        return "skipping is off";
    FOR_EACH (n, body->nodes)
        if (n->body)
            return BECAUSE("it holds loop \"%s\", and only an innermost loop skips", n->name);
    const char *why = find_shape(an);
    if (why)
        return why;
    FOR_EACH (stage, body->nodes)
        follow_stage(an, stage);
    FOR_EACH (s, body->states) {
        const dependence *next = &an->of[s->next->id];
        why = why || !s->next->shape.rank ? why : next->why;
        an->found->may_settle &= !next->counts || fr_counts_steps(an->loop, s);
    }
    an->found->may_settle &= !body->stop || !an->of[body->stop->id].counts;
    return why;
}

/* A tile of a short sweep holds all of its chunk, so it too depends only on what it reads. */
static bool keeps_to_its_tile(const analysis *an, const node *stage)
{
    bool keeps = !stage->kernel->raw && !stage->sweep.lookback && !fr_may_resume(stage->sweep);
    FOR_EACH (out, stage->outputs)
        keeps &= out->mode == WRITE_EACH;
    return keeps && !follow_reads(an, stage).why;
}

/* A value that is read anywhere may need every spare binding for its pages. */
static void bind_lists(plan *p, layout *l)
{
    uint32_t storage = 0;
    bool paged = false;
    FOR_EACH (b, l->bindings) {
        storage += b->use != USE_TABLE && b->use != USE_TEXELS;
        paged |= b->value && fr_stray_user(l, b->value);
    }
    if (storage == p->profile.limits.storage_bindings || (paged && p->layered))
        return;
    p->holds_layers |= paged;
    PUSH(p->arena, l->bindings, NEW(p->arena, binding, l->bindings.count, USE_LISTS, .unit = 4));
}

static void mark_group(const analysis *an, group *g)
{
    g->skips = fr_same_domain(g->layout->shape, an->found->shape);
    FOR_EACH (stage, g->stages)
        g->skips &= stage->notes->rides || keeps_to_its_tile(an, stage);
    if (g->skips)
        bind_lists(an->plan, g->layout);
}

static void plan_loop(plan *p, const node *loop)
{
    const subgraph *body = loop->notes->wide_body ? loop->notes->wide_body : loop->body;
    /* The processes of a team would have to agree that the loop is over. */
    const analysis an = {p, loop, NEW(p->arena, skipping, body, .may_settle = !p->team),
                         NEW_ARRAY(p->arena, dependence, p->ir.values.count)};
    if ((loop->notes->why_dense = analyse(&an)))
        return;
    loop->notes->skipping = an.found;
    FOR_EACH (g, body->notes->groups)
        mark_group(&an, g);
}

static void plan_subgraph(plan *p, const subgraph *b)
{
    FOR_EACH (n, b->nodes) {
        if (!n->body)
            continue;
        plan_loop(p, n);
        plan_subgraph(p, n->body);
    }
}

void fr_plan_skipping(plan *p)
{
    plan_subgraph(p, p->ir.root);
}
