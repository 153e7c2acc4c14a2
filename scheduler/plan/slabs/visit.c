/* Gathers dispatches into visits, and chooses how many passes of a loop make one. */
#include "scheduler/plan/slabs/visit.h"

/* Each pass of a visit widens its halos, so more than this gain nothing over any bus. */
enum { MOST_PASSES = 32 };

static item *add_item(visit *v, item wanted)
{
    item *added = CLONE(v->script->arena, &wanted);
    added->most_bytes = UINT64_MAX;
    PUSH(v->script->arena, v->items, added);
    return added;
}

/* `known` has the item that each value stands for by now. */
static void add_call(visit *v, const group *g, item **known)
{
    script *s = v->script;
    const layout *l = g->layout;
    call *c = NEW(s->arena, call, .group = g, .items = NEW_ARRAY(s->arena, item *, l->bindings.count));
    PUSH(s->arena, v->calls, c);
    FOR_EACH (b, l->bindings) {
        if (!b->value)
            continue;
        item **it = &known[b->value->id];
        if (b->use == USE_STORE)
            *it = add_item(v, (item){b->value, .made = true});
        else if (!*it)
            *it = add_item(v, (item){b->value, .home = s->buffer_of[b->value->id]});
        c->items[b->index] = *it;
        (*it)->most_bytes = MIN((*it)->most_bytes, fr_binding_bytes(s->plan, b));
    }
}

static berth *find_berth(visit *v, const value *stored, int turn, int sides)
{
    FOR_EACH (known, v->berths)
        if (known->value == stored && known->turn == turn && known->sides == 1 && sides == 1)
            return known;
    berth *added = NEW(v->script->arena, berth, stored, turn, .sides = sides);
    PUSH(v->script->arena, v->berths, added);
    return added;
}

static bool must_be_whole(const script *s, const layout *l, const binding *b)
{
    return b->index >= MOST_ORIGINS || !fr_layer_bytes(s, b->value) ||
           !fr_all_layers(s, b->value->shape).end || fr_stray_user(l, b->value);
}

/* A loop's buffers change places from visit to visit, and ranks differ, so `any_home` allows for the worst.
 */
static void complete(visit *v, bool any_home)
{
    script *s = v->script;
    FOR_EACH (c, v->calls) {
        FOR_EACH (b, c->group->layout->bindings)
            if (b->value && c->items[b->index]->home)
                c->items[b->index]->whole |= must_be_whole(s, c->group->layout, b);
    }
    FOR_EACH (it, v->items)
        if (it->home && !it->whole &&
            (any_home || it->home->on_host || it->home->bytes > s->plan->profile.limits.max_allocation_bytes))
            it->berth = find_berth(v, it->value, 0, 2);
    fr_assign_visit(v, s->site.parts.rank);
    fr_cut_visit(v);
}

visit *fr_visit_group(script *s, const group *g)
{
    visit *v = NEW(s->arena, visit, .script = s);
    add_call(v, g, NEW_ARRAY(s->arena, item *, s->plan->ir.values.count));
    FOR_EACH (it, v->items)
        it->home = s->buffer_of[it->value->id];
    complete(v, s->plan->team);
    return v;
}

visit *fr_visit_passes(script *s, const block *body, int passes)
{
    visit *v = NEW(s->arena, visit, .script = s);
    item **known = NEW_ARRAY(s->arena, item *, s->plan->ir.values.count);
    for (int pass = 0; pass < passes; pass++) {
        FOR_EACH (g, body->groups)
            add_call(v, g, known);
        FOR_EACH (carried, body->states) {
            item *next = known[carried->current->id] = known[carried->next->id];
            if (pass == passes - 1)
                next->home = s->buffer_of[carried->next->id];
        }
        FOR_EACH (it, v->items)
            if (!it->home && !it->berth)
                it->berth = find_berth(v, it->value, it->value->pinned && pass % 2, 1);
    }
    complete(v, true);
    return v;
}

/* A slab recomputes its neighbours' edges, so nothing may happen twice or wait for another slab. */
static bool can_be_repeated(const script *s, const block *body)
{
    FOR_EACH (g, body->groups) {
        if (g->loop || g->layout->shape.length)
            return false;
        FOR_EACH (b, g->layout->bindings)
            if (b->value && (b->use == USE_STORE || b->value->scope == body) &&
                must_be_whole(s, g->layout, b))
                return false;
    }
    return !body->stop;
}

/* On the slowest rank, so that all choose alike. */
static double team_cost(visit *v)
{
    double cost = v->cost;
    for (int rank = 0; rank < v->script->site.parts.ranks; rank++) {
        fr_assign_visit(v, rank);
        fr_cut_visit(v);
        cost = MAX(cost, v->cost);
    }
    return cost;
}

/* What a pass costs when each of its groups is a visit. */
static double cost_apart(script *s, const block *body)
{
    double cost = 0;
    FOR_EACH (g, body->groups)
        cost += team_cost(fr_visit_group(s, g));
    return cost;
}

int fr_passes_per_visit(script *s, const block *body, int64_t count)
{
    if (!s->travels || !can_be_repeated(s, body))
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
