/* Cuts a visit into slabs. Each slab is given an equal share of the layers that the visit must store. Working
 * back from the last dispatch to the first then gives the layers that each must compute for that share, and
 * the layers that each value must hold. */
#include "scheduler/plan/slabs/visit.h"

#include <math.h>

enum {
    MOST_SLABS = 1 << 14,
    /* Larger slabs would be no faster, and the copies of the first and the last overlap no computing. */
    LARGEST_POOL = 1 << 30,
    /* The search for a number of slabs grows it by one part in so many, which keeps the search short. */
    SEARCH_GROWTH = 8,
};

region fr_layer_region(const script *s, const value *v, interval layers)
{
    const uint64_t each = fr_layer_bytes(s, v);
    const uint64_t first = (uint64_t)layers.first * each / ROW_ALIGNMENT * ROW_ALIGNMENT;
    const uint64_t end = CEIL_DIV((uint64_t)layers.end * each, ROW_ALIGNMENT) * ROW_ALIGNMENT;
    return (region){first, end - first};
}

region fr_home_region(const visit *v, const slab_value *it)
{
    region bytes = fr_layer_region(v->script, it->value, it->held);
    bytes.offset -= (uint64_t)it->own.first * fr_layer_bytes(v->script, it->value);
    return bytes;
}

/* A group's layers and those of a value that it stores differ only where a sweep stores one result for each
 * chunk. These two convert between them. */
static interval layers_to_compute(const script *s, const layout *l, const value *stored, interval layers)
{
    const int64_t for_one = fr_layers_for_one(s, l, stored);
    return (interval){layers.first * for_one, layers.end * for_one};
}

static interval layers_stored(const script *s, const layout *l, const value *stored, interval computed)
{
    const int64_t for_one = fr_layers_for_one(s, l, stored);
    return (interval){computed.first / for_one, CEIL_DIV(computed.end, for_one)};
}

/* ---- A process's part of the visit ---- */

/* The layers that a dispatch must compute to fill the homes of the values that it stores. */
static interval assigned_layers(const script *s, const slab_dispatch *d, int process)
{
    const layout *l = d->group->layout;
    interval assigned = {0};
    FOR_EACH (b, l->bindings) {
        const slab_value *it = d->values[b->index];
        if (b->use != USE_STORE || !it->home)
            continue;
        /* Any layer of the group may write to a value that is bound whole. */
        const interval wanted = it->whole ? fr_own_layers(s, l->shape, fr_is_split(l->shape), process)
                                          : layers_to_compute(s, l, it->value, it->own);
        assigned = fr_hull(assigned, wanted);
    }
    return fr_overlap(assigned, fr_all_layers(s, l->shape));
}

void fr_assign_visit(visit *v, int process)
{
    FOR_EACH (it, v->values)
        it->own = fr_own_layers(v->script, it->value->shape, it->value->notes->split, process);
    FOR_EACH (d, v->dispatches)
        d->assigned = assigned_layers(v->script, d, process);
}

/* ---- One slab ---- */

/* The grains that the layers touch. A slab of a group starts and ends only between grains. */
static interval grains_of(interval layers, int64_t grain)
{
    return (interval){layers.first / grain, CEIL_DIV(layers.end, grain)};
}

static interval widen_to_grains(const script *s, const layout *l, interval layers)
{
    if (fr_is_empty(layers))
        return (interval){0};
    const int64_t grain = fr_grain(s, l);
    const interval grains = grains_of(layers, grain);
    /* A process stops a line with its own part. The next takes it up at the start of that grain. */
    const int64_t end = fr_carries_layers(l) && fr_is_split(l->shape) ? layers.end : grains.end * grain;
    return fr_overlap((interval){grains.first * grain, end}, fr_all_layers(s, l->shape));
}

/* The slab's share of a dispatch's assigned layers. The shares of all slabs cover them without overlap. */
static interval share_of(const visit *v, const slab_dispatch *d, int64_t slab)
{
    const layout *l = d->group->layout;
    const int64_t grain = fr_grain(v->script, l);
    const interval grains = grains_of(d->assigned, grain);
    const int64_t count = grains.end - grains.first;
    const int64_t first = grains.first + count * slab / v->slabs;
    const int64_t end = grains.first + count * (slab + 1) / v->slabs;
    return fr_overlap((interval){first * grain, end * grain}, widen_to_grains(v->script, l, d->assigned));
}

/* A dispatch computes its share, and whatever later dispatches of the slab hold of its results. */
static interval computed_layers(const script *s, const slab_dispatch *d, interval share)
{
    const layout *l = d->group->layout;
    interval computed = share;
    FOR_EACH (b, l->bindings) {
        const slab_value *it = d->values[b->index];
        if (b->use == USE_STORE && !it->whole)
            computed = fr_hull(computed, layers_to_compute(s, l, it->value, it->held));
    }
    return widen_to_grains(s, l, computed);
}

static void hold_layers(const script *s, const slab_dispatch *d, interval share)
{
    const layout *l = d->group->layout;
    FOR_EACH (b, l->bindings) {
        slab_value *it = d->values[b->index];
        if (!it || it->whole)
            continue;
        if (b->use == USE_STORE) {
            it->held = layers_stored(s, l, it->value, d->computed);
            it->share = fr_overlap(layers_stored(s, l, it->value, share), it->own);
        } else {
            /* The group knows the value by the binding's name: one pass's next state is the current one of
             * the pass after. */
            const interval needed = fr_needed_layers(s, l, d->computed, b->value);
            /* A binding cannot be empty, so one layer is held even if this slab reads none. */
            it->held = fr_hull(it->held, fr_is_empty(needed) ? (interval){0, 1} : needed);
        }
    }
}

void fr_enter_slab(visit *v, int64_t slab)
{
    FOR_EACH (it, v->values)
        it->held = it->share = (interval){0};
    FOR_EACH_BACK (d, v->dispatches) {
        const interval share = share_of(v, d, slab);
        d->computed = computed_layers(v->script, d, share);
        if (!fr_is_empty(d->computed))
            hold_layers(v->script, d, share);
    }
}

/* Whether the present slab can use the value where it lives, with no copy. */
static bool can_bind_home(const visit *v, const slab_value *it)
{
    if (!it->home || it->home->on_host)
        return false;
    const bool needs_halo_message = it->held.first < it->own.first || it->held.end > it->own.end;
    /* Layers beyond its share belong to another slab, which stores them itself. */
    const bool exceeds_share =
        it->made && (it->held.first != it->share.first || it->held.end != it->share.end);
    if (needs_halo_message || exceeds_share)
        return false;
    const region bytes = fr_home_region(v, it);
    const uint64_t allocation = fr_allocation_bytes(&v->script->plan->profile.limits, it->home->bytes);
    const bool in_one_allocation = bytes.offset / allocation == (bytes.offset + bytes.bytes - 1) / allocation;
    return in_one_allocation && bytes.offset % ROW_ALIGNMENT == 0;
}

bool fr_is_staged(const visit *v, const slab_value *it)
{
    return it->slot && !fr_is_empty(it->held) && !can_bind_home(v, it);
}

/* ---- The number of slabs ---- */

static double slab_seconds(const visit *v)
{
    const script *s = v->script;
    double seconds = 0;
    FOR_EACH (d, v->dispatches)
        if (!fr_is_empty(d->computed))
            seconds += fr_find_grid(s, d->group, &d->computed).seconds;
    FOR_EACH (it, v->values) {
        if (!it->home || !it->slot)
            continue;
        const region copied = fr_layer_region(s, it->value, it->made ? it->share : it->held);
        seconds += (double)copied.bytes * s->plan->profile.copy_seconds;
    }
    return seconds;
}

static bool slab_fits_bindings(const visit *v)
{
    FOR_EACH (it, v->values) {
        /* A binding of the home starts early, at a multiple of BINDING_ALIGNMENT. */
        const region bytes = fr_home_region(v, it);
        if (bytes.offset % BINDING_ALIGNMENT + bytes.bytes > it->most_bytes)
            return false;
    }
    return true;
}

/* Makes each staging slot large enough for the present slab too, and lays them out in the pool. */
static void grow_slots(visit *v)
{
    FOR_EACH (it, v->values) {
        if (!it->slot)
            continue;
        const uint64_t bytes = fr_home_region(v, it).bytes;
        it->slot->bytes = MAX(it->slot->bytes, CEIL_DIV(bytes, BINDING_ALIGNMENT) * BINDING_ALIGNMENT);
    }
    v->pool_bytes = 0;
    FOR_EACH (slot, v->slots) {
        slot->offset = v->pool_bytes;
        v->pool_bytes += slot->bytes * (uint64_t)MIN(slot->sides, v->slabs);
    }
}

/* Cuts the visit into so many slabs and finds its cost. False if a binding or the pool would be too large. */
static bool try_slabs(visit *v, int64_t slabs)
{
    const script *s = v->script;
    const uint64_t room =
        MIN(MIN(s->slab_room, s->plan->profile.limits.max_allocation_bytes), (uint64_t)LARGEST_POOL);
    v->slabs = slabs;
    v->cost = 0;
    FOR_EACH (slot, v->slots)
        slot->bytes = 0;
    for (int64_t slab = 0; slab < slabs; slab++) {
        fr_enter_slab(v, slab);
        if (!slab_fits_bindings(v))
            return false;
        grow_slots(v);
        if (v->pool_bytes > room)
            return false;
        v->cost += slab_seconds(v);
    }
    return true;
}

/* A slab is at least one grain. This is 0 if no group has any layers. */
static int64_t most_slabs(const visit *v)
{
    int64_t most = 0;
    FOR_EACH (d, v->dispatches) {
        const layout *l = d->group->layout;
        const interval grains = grains_of(d->assigned, fr_grain(v->script, l));
        most = MAX(most, grains.end - grains.first);
        /* A process that is assigned none of the layers still has one slab, which is empty. */
        if (!fr_is_empty(fr_all_layers(v->script, l->shape)))
            most = MAX(most, 1);
    }
    return MIN(most, MOST_SLABS);
}

void fr_cut_visit(visit *v)
{
    const int64_t most = most_slabs(v);
    for (int64_t slabs = 0; slabs < most;) {
        slabs = MIN(slabs + 1 + slabs / SEARCH_GROWTH, most);
        if (try_slabs(v, slabs))
            return;
    }
    v->slabs = 0;
    v->cost = INFINITY;
}
