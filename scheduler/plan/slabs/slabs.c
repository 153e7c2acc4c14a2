/* Writes a visit's steps. While one slab is computed, the one before it goes home and the next one comes.
 * What cannot be cut is bound as it lies, in pages. */
#include "scheduler/plan/slabs/visit.h"

#include <inttypes.h>

static uint64_t berth_offset(const item *it, int64_t slab)
{
    return it->berth->offset + (uint64_t)(slab % it->berth->sides) * it->berth->bytes;
}

static int count_pages(const script *s, const group *g, const binding *b, int *spare)
{
    const device_limits *limits = &s->plan->profile.limits;
    const uint64_t bytes = fr_value_bytes(s, b->value), most = fr_binding_bytes(s->plan, b);
    if (bytes <= most)
        return 1;
    /* A shader counts units in 32 bits. */
    const uint64_t pages = CEIL_DIV(bytes, fr_page_bytes(most)), unit = sizeof(uint32_t) * (uint64_t)b->unit;
    if (pages - 1 <= (uint64_t)*spare && bytes / unit <= UINT32_MAX) {
        *spare -= (int)pages - 1;
        return (int)pages;
    }
    const node *stray = fr_stray_user(g->layout, b->value), *stage = stray ? stray : g->stages.items[0];
    const char *why = stray ? "reaches anywhere in it"
                            : fr_format(s->arena,
                                        "has no slab that fits a binding and what is left of the %" PRIu64
                                        " bytes of memory_budget",
                                        limits->memory_budget);
    fr_raise(s->arena, FR_ERROR_LIMIT,
             "%s: \"%s\" is %s of %s, and \"%s\" %s, so it needs %" PRIu64 " bindings of at most %" PRIu64
             " bytes (%s); the shader can have %d",
             stage->where, b->value->name, fr_shape_name(fr_sizes(s, b->value->shape)).text,
             fr_type_name(b->value->type), stage->name, why, pages, most,
             most < limits->max_buffer_bytes ? "a texel buffer" : "max_binding_bytes",
             (int)MIN((uint64_t)*spare + 1, (unit << 32) / fr_page_bytes(most)));
}

static const int *find_pages(const script *s, const call *c)
{
    const layout *l = c->group->layout;
    const device_limits *limits = &s->plan->profile.limits;
    int *pages = NEW_ARRAY(s->arena, int, l->bindings.count);
    int spare[] = {(int)MIN(limits->storage_bindings, (uint32_t)MOST_PAGES),
                   (int)MIN(limits->texel_bindings, (uint32_t)MOST_PAGES)};
    FOR_EACH (b, l->bindings)
        spare[b->use == USE_TEXELS] = MAX(spare[b->use == USE_TEXELS] - (b->use != USE_TABLE), 0);
    FOR_EACH (b, l->bindings)
        pages[b->index] = b->value && c->items[b->index]->whole
                              ? count_pages(s, c->group, b, &spare[b->use == USE_TEXELS])
                              : 1;
    return pages;
}

static void bind_item(const visit *v, const item *it, int64_t slab, action *act, int index)
{
    const script *s = v->script;
    region bytes =
        it->whole ? (region){0, fr_value_bytes(s, it->value)} : fr_layer_region(s, it->value, it->held);
    uint64_t origin = bytes.offset;
    if (fr_is_staged(v, it)) {
        act->buffers.items[index] = s->pool;
        bytes.offset = berth_offset(it, slab);
    } else {
        bytes.offset = it->whole ? 0 : fr_home_region(v, it).offset;
        const uint64_t slack = bytes.offset % BINDING_ALIGNMENT;
        act->buffers.items[index] = it->home;
        bytes = (region){bytes.offset - slack, bytes.bytes + slack};
        origin -= slack;
    }
    act->regions[index] = bytes;
    if (index < MOST_ORIGINS)
        act->push[PUSH_ORIGINS + index] = (uint32_t)(origin / ROW_ALIGNMENT);
    act->bytes += bytes.bytes;
}

/* Without slabs, the call computes everything. */
static void write_call(writer *w, const visit *v, const call *c, int64_t slab)
{
    script *s = w->script;
    const layout *l = c->group->layout;
    action act = {.kind = ACTION_DISPATCH, .group = c->group, .pages = find_pages(s, c)};
    act.regions = NEW_ARRAY(s->arena, region, l->bindings.count);
    FOR_EACH (b, l->bindings) {
        PUSH(s->arena, act.buffers, b->use == USE_TABLE ? s->table : s->control);
        if (b->value)
            bind_item(v, c->items[b->index], slab, &act, b->index);
    }
    /* A sweep through all the layers goes from slab to slab as it does from segment to segment. */
    const bool placed = v->slabs && !fr_carries_layers(l);
    act.push[PUSH_FIRST] = placed ? (uint32_t)c->computed.first : 0;
    act.push[PUSH_END] = placed ? (uint32_t)c->computed.end : INT32_MAX;
    fr_write_pieces(w, &act, fr_find_grid(s, c->group, v->slabs ? &c->computed : NULL));
}

/* Copies what the berth shares with `layers`, which lie in `other` from `offset` on. */
static void move(writer *w, const item *it, int64_t slab, buffer *other, uint64_t offset, interval layers)
{
    script *s = w->script;
    const interval moved = fr_overlap(layers, it->made ? it->share : it->held);
    const uint64_t each = fr_layer_bytes(s, it->value), bytes = (uint64_t)(moved.end - moved.first) * each;
    const uint64_t there = offset + (uint64_t)(moved.first - layers.first) * each;
    const uint64_t here = berth_offset(it, slab) + (uint64_t)moved.first * each -
                          fr_layer_region(s, it->value, it->held).offset;
    if (it->made)
        fr_write_copy(w, other, there, s->pool, here, bytes);
    else
        fr_write_copy(w, s->pool, here, other, there, bytes);
}

static void write_transfers(writer *w, visit *v, int64_t slab, bool homeward)
{
    if (slab < 0 || slab >= v->slabs)
        return;
    fr_enter_slab(v, slab);
    FOR_EACH (it, v->items) {
        if (!it->home || it->made != homeward || !fr_is_staged(v, it))
            continue;
        move(w, it, slab, it->home, 0, it->own);
        FOR_EACH (halo, it->halos)
            move(w, it, slab, w->script->mail, halo->place.offset, halo->layers);
    }
}

static bool is_ever_copied(visit *v)
{
    for (int64_t slab = 0; slab < v->slabs; slab++) {
        fr_enter_slab(v, slab);
        FOR_EACH (it, v->items)
            if (it->home && fr_is_staged(v, it))
                return true;
    }
    return false;
}

static void write_slabs(writer *w, visit *v)
{
    const layout *l = v->calls.items[0]->group->layout;
    const bool copies = is_ever_copied(v);
    const int64_t way = fr_sweeps_layers(l) && l->sweep.reverse ? -1 : 1, start = way < 0 ? v->slabs - 1 : 0;
    for (int64_t turn = -1; turn <= v->slabs + 1; turn++) {
        const int64_t slab = start + way * turn;
        if (copies) {
            fr_open_aside(w);
            write_transfers(w, v, slab - way, true);
            write_transfers(w, v, slab + way, false);
            w->open = NULL;
        }
        if (slab < 0 || slab >= v->slabs)
            continue;
        fr_enter_slab(v, slab);
        FOR_EACH (c, v->calls)
            if (c->computed.first < c->computed.end)
                write_call(w, v, c, slab);
    }
}

/* The ranks of a team carry a sweep's variables through their parts in turn. */
static void write_relay(writer *w, visit *v, const layout *l)
{
    const parts *split = &w->script->site.parts;
    for (int turn = 0; turn < split->ranks; turn++) {
        const int rank = l->sweep.reverse ? split->ranks - 1 - turn : turn;
        const interval own = fr_own_layers(w->script, l->shape, true, rank);
        if (rank == split->rank)
            write_slabs(w, v);
        FOR_EACH (it, v->items)
            if (it->made && it->whole && !it->value->split && own.first < own.end)
                fr_write_broadcast(w, it->value, rank, v->mail_bytes);
    }
}

static void write_uncut(writer *w, visit *v)
{
    const script *s = w->script;
    const call *only = v->calls.items[0];
    const bool has_work = fr_all_layers(s, only->group->layout->shape).end;
    FOR_EACH (it, v->items) {
        if (it->value->split && !it->whole && (has_work || it->made))
            fr_raise(s->arena, FR_ERROR_LIMIT,
                     "\"%s\" has no slab that fits a binding (max_binding_bytes) and a quarter of the least "
                     "memory_budget among the ranks",
                     only->group->label);
        it->whole = true;
        it->berth = NULL;
    }
    write_call(w, v, only, 0);
}

void fr_write_visit(writer *w, visit *v)
{
    const layout *l = v->calls.items[0]->group->layout;
    if (!v->slabs) {
        write_uncut(w, v);
        return;
    }
    w->script->pool->bytes = MAX(w->script->pool->bytes, v->pool_bytes);
    if (w->script->plan->team)
        fr_write_exchange(w, v);
    if (fr_carries_layers(l) && fr_is_split(l->shape))
        write_relay(w, v, l);
    else
        write_slabs(w, v);
}
