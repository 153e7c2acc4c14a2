/* For a team: finds the values that are split among its processes, and refuses stages that need more of them
 * than a halo. */
#include "scheduler/plan/slabs/need.h"

#include <string.h>

bool fr_is_split(domain shape)
{
    return shape.rank && shape.size[shape.rank - 1]->notes->split;
}

static bool is_named_whole(const plan *p, const port *named)
{
    for (uint32_t i = 0; i < p->team->whole.count; i++)
        if (!strcmp(p->team->whole.items[i], named->name))
            return true;
    return false;
}

/* A state is an input too, but has the shape of its initial value. */
static bool has_own_size(const plan *p, const port *named)
{
    const domain shape = named->value->shape;
    const extent *slowest = shape.rank ? shape.size[shape.rank - 1] : NULL;
    return named->kind == PORT_INPUT && slowest && slowest->kind == EXTENT_SIZE &&
           p->ir.ports.items[slowest->port] == named;
}

static void check_names(const plan *p)
{
    for (uint32_t i = 0; i < p->team->whole.count; i++) {
        const char *name = p->team->whole.items ? p->team->whole.items[i] : NULL;
        bool found = false;
        FOR_EACH (named, p->ir.ports)
            found |= name && named->kind == PORT_INPUT && !strcmp(name, named->name);
        if (!found)
            fr_raise(p->arena, FR_ERROR_ARGUMENT, "graph \"%s\" has no input \"%s\" to keep whole",
                     p->ir.name, name ? name : "");
    }
}

static void mark_extents(const plan *p)
{
    bool changed = false;
    FOR_EACH (named, p->ir.ports)
        if (has_own_size(p, named) && !is_named_whole(p, named))
            changed = named->value->shape.size[named->value->shape.rank - 1]->notes->split = true;
    if (!changed)
        fr_raise(p->arena, FR_ERROR_GRAPH, "graph \"%s\" has no input to split among ranks", p->ir.name);
    while (changed) {
        changed = false;
        FOR_EACH (e, p->ir.extents) {
            if (!e->notes->split && !(e->same && e->same->notes->split) &&
                !(e->a && (e->a->notes->split || e->b->notes->split)))
                continue;
            changed |= !e->notes->split || (e->same && !e->same->notes->split);
            e->notes->split = true;
            if (e->same)
                e->same->notes->split = true;
        }
    }
}

static _Noreturn void refuse(const plan *p, const node *stage, const char *why)
{
    fr_raise(p->arena, FR_ERROR_UNSUPPORTED, "%s: \"%s\" cannot run over ranks, since it %s", stage->where,
             stage->name, why);
}

static void check_group(const plan *p, const group *g)
{
    const layout *l = g->layout;
    const node *last = g->stages.items[0];
    const bool split = fr_is_split(l->shape);
    FOR_EACH (b, l->bindings) {
        const value *v = b->value;
        const node *stray = v ? fr_stray_user(l, v) : NULL;
        if (stray && v->notes->split)
            refuse(p, stray,
                   fr_format(p->arena, "reaches anywhere in \"%s\", of which each has only a part%s", v->name,
                             v->kind == VALUE_INPUT ? "; name that input in `whole` if it is small" : ""));
        if (v && v->notes->split && b->index >= MOST_ORIGINS)
            refuse(p, last, fr_format(p->arena, "needs more than %d bindings", MOST_ORIGINS - 1));
    }
    FOR_EACH (stage, g->stages)
        FOR_EACH (out, stage->outputs)
            if (split && out->mode != WRITE_EACH)
                refuse(p, stage, "scatters what is split among them");
    if (split && l->shape.length)
        refuse(p, last, "has its length on the device");
    if (split && fr_carries_layers(l) && l->block[l->axis] > 1)
        refuse(p, last, "sweeps along a split row of elements that share words; use a 32-bit type");
}

static void mark_values(const plan *p)
{
    check_names(p);
    mark_extents(p);
    FOR_EACH (v, p->ir.values)
        v->notes->split = v->kind != VALUE_CONSTANT && fr_is_split(v->shape);
    FOR_EACH (named, p->ir.ports)
        if (has_own_size(p, named) && is_named_whole(p, named))
            named->value->notes->split = false;
}

void fr_split(plan *p)
{
    if (p->team)
        mark_values(p);
    FOR_EACH (g, p->shaders) {
        fr_find_strays(g->layout);
        if (p->team)
            check_group(p, g);
    }
}
