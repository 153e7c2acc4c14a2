/* Cuts a visit into slabs, by running the layers that each must send home back through its calls. */
#include "scheduler/plan/slabs/visit.h"

#include <math.h>

/* A larger pool would gain nothing, and the first and last copies overlap no work. */
enum { MOST_SLABS = 1 << 14, LARGEST_POOL = 1 << 30 };

uint64_t fr_layer_bytes(const script *s, const value *v)
{
    const fr_shape shape = fr_sizes(s, v->shape);
    uint64_t bytes = shape.rank < 2 ? fr_type_size(v->type) : fr_row_bytes(v->type, shape);
    for (int axis = 1; axis < shape.rank - 1; axis++)
        bytes *= (uint64_t)shape.size[axis];
    return bytes;
}

region fr_layer_region(const script *s, const value *v, interval layers)
{
    const uint64_t each = fr_layer_bytes(s, v);
    const uint64_t first = (uint64_t)layers.first * each / ROW_ALIGNMENT * ROW_ALIGNMENT;
    return (region){first, CEIL_DIV((uint64_t)layers.end * each, ROW_ALIGNMENT) * ROW_ALIGNMENT - first};
}

region fr_home_region(const visit *v, const item *it)
{
    region bytes = fr_layer_region(v->script, it->value, it->held);
    bytes.offset -= (uint64_t)it->own.first * fr_layer_bytes(v->script, it->value);
    return bytes;
}

void fr_assign_visit(visit *v, int rank)
{
    const script *s = v->script;
    FOR_EACH (it, v->items)
        it->own = fr_own_layers(s, it->value->shape, it->value->split, rank);
    FOR_EACH (c, v->calls) {
        const layout *l = c->group->layout;
        c->duty = (interval){0};
        FOR_EACH (b, l->bindings) {
            const item *it = c->items[b->index];
            if (b->use != USE_STORE || !it->home)
                continue;
            const int64_t each = fr_layers_for_one(s, l, b->value);
            c->duty = fr_hull(c->duty, it->whole ? fr_own_layers(s, l->shape, fr_is_split(l->shape), rank)
                                                 : (interval){it->own.first * each, it->own.end * each});
        }
        c->duty = fr_overlap(c->duty, fr_all_layers(s, l->shape));
    }
}

static interval in_grains(const script *s, const layout *l, interval layers)
{
    const int64_t grain = fr_grain(s, l);
    const interval wider = {layers.first / grain * grain, CEIL_DIV(layers.end, grain) * grain};
    return layers.first < layers.end ? fr_overlap(wider, fr_all_layers(s, l->shape)) : (interval){0};
}

/* The slab's part of a call's duty. */
static interval share_of(const visit *v, const call *c, int64_t slab)
{
    const layout *l = c->group->layout;
    const int64_t grain = fr_grain(v->script, l), first = c->duty.first / grain;
    const int64_t grains = CEIL_DIV(c->duty.end, grain) - first;
    const interval part = {(first + grains * slab / v->slabs) * grain,
                           (first + grains * (slab + 1) / v->slabs) * grain};
    return fr_overlap(part, in_grains(v->script, l, c->duty));
}

static interval stored_layers(interval computed, int64_t for_one)
{
    return (interval){computed.first / for_one, CEIL_DIV(computed.end, for_one)};
}

static void enter_call(const visit *v, call *c, interval share)
{
    const script *s = v->script;
    const layout *l = c->group->layout;
    c->computed = share;
    FOR_EACH (b, l->bindings) {
        const item *it = c->items[b->index];
        if (b->use == USE_STORE && !it->whole) {
            const int64_t each = fr_layers_for_one(s, l, b->value);
            c->computed = fr_hull(c->computed, (interval){it->held.first * each, it->held.end * each});
        }
    }
    c->computed = in_grains(s, l, c->computed);
    FOR_EACH (b, l->bindings) {
        item *it = c->items[b->index];
        if (!it || it->whole || c->computed.first == c->computed.end)
            continue;
        if (b->use != USE_STORE) {
            /* Something is bound even where nothing is read. */
            const interval need = fr_needed_layers(s, l, c->computed, b->value);
            it->held = fr_hull(it->held, need.first < need.end ? need : (interval){0, 1});
            continue;
        }
        it->held = stored_layers(c->computed, fr_layers_for_one(s, l, b->value));
        it->share = fr_overlap(stored_layers(share, fr_layers_for_one(s, l, b->value)), it->own);
    }
}

void fr_enter_slab(visit *v, int64_t slab)
{
    FOR_EACH (it, v->items)
        it->held = it->share = (interval){0};
    FOR_EACH_BACK (c, v->calls)
        enter_call(v, c, share_of(v, c, slab));
}

bool fr_is_staged(const visit *v, const item *it)
{
    if (!it->berth || it->held.first == it->held.end)
        return false;
    if (!it->home || it->home->on_host || it->held.first < it->own.first || it->held.end > it->own.end)
        return true;
    const region bytes = fr_home_region(v, it);
    const uint64_t part = fr_allocation_bytes(&v->script->plan->profile.limits, it->home->bytes);
    return bytes.offset % ROW_ALIGNMENT || bytes.offset / part != (bytes.offset + bytes.bytes - 1) / part ||
           (it->made && (it->held.first != it->share.first || it->held.end != it->share.end));
}

static double slab_cost(const visit *v)
{
    const script *s = v->script;
    const profile *device = &s->plan->profile;
    double cost = 0;
    FOR_EACH (c, v->calls)
        if (c->computed.first < c->computed.end)
            cost += fr_find_grid(s, c->group, &c->computed).seconds;
    FOR_EACH (it, v->items)
        if (it->home && it->berth)
            cost += (double)fr_layer_region(s, it->value, it->made ? it->share : it->held).bytes *
                    device->copy_seconds;
    return cost;
}

/* Sizes the berths for the present number of slabs, and returns whether they and all bindings fit. */
static bool fits(visit *v)
{
    const script *s = v->script;
    const device_limits *limits = &s->plan->profile.limits;
    const uint64_t room = MIN(MIN(s->slab_room, limits->max_allocation_bytes), (uint64_t)LARGEST_POOL);
    FOR_EACH (b, v->berths)
        b->bytes = 0;
    v->cost = 0;
    for (int64_t slab = 0; slab < v->slabs; slab++) {
        fr_enter_slab(v, slab);
        FOR_EACH (it, v->items) {
            const region bytes = fr_home_region(v, it);
            if (bytes.offset % BINDING_ALIGNMENT + bytes.bytes > it->most_bytes)
                return false;
            if (it->berth)
                it->berth->bytes =
                    MAX(it->berth->bytes, CEIL_DIV(bytes.bytes, BINDING_ALIGNMENT) * BINDING_ALIGNMENT);
        }
        v->pool_bytes = 0;
        FOR_EACH (b, v->berths) {
            b->offset = v->pool_bytes;
            v->pool_bytes += b->bytes * (uint64_t)MIN(b->sides, v->slabs);
        }
        if (v->pool_bytes > room)
            return false;
        v->cost += slab_cost(v);
    }
    return true;
}

void fr_cut_visit(visit *v)
{
    int64_t most = 0;
    FOR_EACH (c, v->calls) {
        const int64_t grain = fr_grain(v->script, c->group->layout);
        most = MAX(most, CEIL_DIV(c->duty.end, grain) - c->duty.first / grain);
        /* A rank with nothing to do has one empty slab. */
        most = MAX(most, fr_all_layers(v->script, c->group->layout->shape).end > 0);
    }
    most = MIN(most, MOST_SLABS);
    for (int64_t slabs = 1; most; slabs += 1 + slabs / 8) {
        v->slabs = MIN(slabs, most);
        if (fits(v))
            return;
        if (slabs >= most)
            break;
    }
    v->slabs = 0;
    v->cost = INFINITY;
}
