/* Gathers dispatches into visits, and chooses how many passes of a loop make one. */
#include "scheduler/plan/slabs/visit.h"

/* Each pass of a visit widens its halos. Beyond this many, recomputing them costs more than the copies that
 * are saved. */
enum { MOST_PASSES = 32 };

static slab_value *add_value(visit *v, slab_value wanted)
{
    slab_value *added = CLONE(v->script->arena, &wanted);
    added->most_bytes = UINT64_MAX;
    PUSH(v->script->arena, v->values, added);
    return added;
}

/* `known` maps a value's id to its latest version in the visit. */
static void add_dispatch(visit *v, const group *g, slab_value **known)
{
    script *s = v->script;
    const layout *l = g->layout;
    slab_dispatch *d = NEW(s->arena, slab_dispatch, .group = g,
                           .values = NEW_ARRAY(s->arena, slab_value *, l->bindings.count));
    PUSH(s->arena, v->dispatches, d);
    FOR_EACH (b, l->bindings) {
        if (!b->value)
            continue;
        slab_value **it = &known[b->value->id];
        if (b->use == USE_STORE)
            *it = add_value(v, (slab_value){b->value, .made = true});
        else if (!*it)
            *it = add_value(v, (slab_value){b->value, .home = s->buffer_of[b->value->id]});
        d->values[b->index] = *it;
        (*it)->most_bytes = MIN((*it)->most_bytes, fr_binding_bytes(s->plan, b));
    }
}

static staging_slot *find_slot(visit *v, const value *stored, int parity, int sides)
{
    FOR_EACH (known, v->slots)
        if (known->value == stored && known->parity == parity && known->sides == 1 && sides == 1)
            return known;
    staging_slot *added = NEW(v->script->arena, staging_slot, stored, parity, .sides = sides);
    PUSH(v->script->arena, v->slots, added);
    return added;
}

static bool must_be_whole(const script *s, const layout *l, const binding *b)
{
    return b->index >= MOST_ORIGINS || !fr_layer_bytes(s, b->value) ||
           !fr_all_layers(s, b->value->shape).end || fr_stray_user(l, b->value);
}

/* Gives out the staging slots and cuts the visit. With `any_home`, every value that could need a slot gets
 * one: a loop's buffers swap from visit to visit, and the processes of a team must agree whatever their
 * buffers are. */
static void complete(visit *v, bool any_home)
{
    script *s = v->script;
    FOR_EACH (d, v->dispatches) {
        FOR_EACH (b, d->group->layout->bindings)
            if (b->value && d->values[b->index]->home)
                d->values[b->index]->whole |= must_be_whole(s, d->group->layout, b);
    }
    FOR_EACH (it, v->values)
        if (it->home && !it->whole &&
            (any_home || it->home->on_host || it->home->bytes > s->plan->profile.limits.max_allocation_bytes))
            it->slot = find_slot(v, it->value, 0, 2);
    fr_assign_visit(v, s->site.parts.process);
    fr_cut_visit(v);
}

visit *fr_visit_group(script *s, const group *g)
{
    visit *v = NEW(s->arena, visit, .script = s);
    add_dispatch(v, g, NEW_ARRAY(s->arena, slab_value *, s->plan->ir.values.count));
    FOR_EACH (it, v->values)
        it->home = s->buffer_of[it->value->id];
    complete(v, s->plan->team);
    return v;
}

visit *fr_visit_passes(script *s, const subgraph *body, int passes)
{
    visit *v = NEW(s->arena, visit, .script = s);
    slab_value **known = NEW_ARRAY(s->arena, slab_value *, s->plan->ir.values.count);
    for (int pass = 0; pass < passes; pass++) {
        FOR_EACH (g, body->notes->groups)
            add_dispatch(v, g, known);
        FOR_EACH (carried, body->states) {
            slab_value *next = known[carried->current->id] = known[carried->next->id];
            if (pass == passes - 1)
                next->home = s->buffer_of[carried->next->id];
        }
        FOR_EACH (it, v->values)
            if (!it->home && !it->slot)
                it->slot = find_slot(v, it->value, it->value->notes->pinned && pass % 2, 1);
    }
    complete(v, true);
    return v;
}

/* Whether several passes can make one visit. A slab then recomputes the edges of its neighbours, so every
 * store must be safe to repeat, and no pass may depend on all of the one before. */
static bool can_be_repeated(const script *s, const subgraph *body)
{
    FOR_EACH (g, body->notes->groups) {
        if (g->loop || g->layout->shape.length)
            return false;
        FOR_EACH (b, g->layout->bindings)
            if (b->value && (b->use == USE_STORE || b->value->scope == body) &&
                must_be_whole(s, g->layout, b))
                return false;
    }
    return !body->stop;
}

/* The visit's cost on the slowest process, so that all processes make the same choice. */
static double team_cost(visit *v)
{
    double cost = v->cost;
    for (int process = 0; process < v->script->site.parts.processes; process++) {
        fr_assign_visit(v, process);
        fr_cut_visit(v);
        cost = MAX(cost, v->cost);
    }
    return cost;
}

/* What a pass costs when each of its groups is a visit. */
static double cost_apart(script *s, const subgraph *body)
{
    double cost = 0;
    FOR_EACH (g, body->notes->groups)
        cost += team_cost(fr_visit_group(s, g));
    return cost;
}

int fr_passes_per_visit(script *s, const subgraph *body, int64_t count)
{
    if (!s->off_device || !can_be_repeated(s, body))
        return 0;
    const arena_mark mark = fr_arena_mark(s->arena);
    double least = cost_apart(s, body);
    int best = 0;
    for (int passes = 1; passes / 2 < count && passes <= MOST_PASSES; passes *= 2) {
        const int taken = (int)MIN(passes, count);
        const double cost = team_cost(fr_visit_passes(s, body, taken)) / taken;
        if (cost < least) {
            least = cost;
            best = taken;
        }
    }
    fr_arena_rewind(s->arena, mark);
    return best;
}
