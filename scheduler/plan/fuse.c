/* Forms groups. From the last stage to the first, each joins the earliest group that reads it, or one that
 * reads what it reads, if the cost model finds that no dearer than a dispatch of its own. Moving a stage
 * down to its first reader can never put it after another, so the groups stay in a valid order. Then whole
 * groups try the same, since several stages may gain together where the first alone would lose. */
#include "scheduler/plan/plan.h"

enum { MOST_STAGES = 96, NEAREST_SIBLINGS = 4 };

typedef struct {
    plan *plan;
    subgraph *subgraph;
    LIST(group) groups; /* last first */
} fusion;

/* What leaves a subgraph is written straight into the buffer that waits for it, so it must be a value of its
 * own, computed there. After a stop, a loop skips its dispatches but not its clears and copies, so a state
 * there cannot come from a stage that needs one. */
static void pin(plan *p, subgraph *b, value **v)
{
    const node *producer = (*v)->producer;
    const bool cleared = b->stop && producer && !producer->body && !fr_is_map(producer);
    if ((*v)->kind != VALUE_COMPUTED || (*v)->scope != b || (*v)->notes->pinned || cleared) {
        p->ir.open = b;
        *v = fr_add_copy(&p->ir, *v, (*v)->type);
        fr_prepare_stage(p, (*v)->producer);
        p->ir.open = p->ir.root;
    }
    (*v)->notes->pinned = true;
}

static void pin_results(plan *p, subgraph *b)
{
    FOR_EACH (s, b->states)
        pin(p, b, &s->next);
    if (b->stop)
        pin(p, b, &b->stop);
    FOR_EACH (named, p->ir.ports)
        if (!b->parent && named->kind >= PORT_OUTPUT)
            pin(p, b, &named->value);
}

static void note_sources(const fusion *f, group *g)
{
    if (g->layout)
        g->sources = g->layout->sources;
    FOR_EACH (v, g->sources)
        if (v->scope == f->subgraph)
            PUSH_ONCE(f->plan->arena, v->notes->readers, g);
}

static void add_group(fusion *f, group *g)
{
    g->order = f->groups.count;
    PUSH(f->plan->arena, f->groups, g);
    note_sources(f, g);
}

static void add_outer_sources(plan *p, group *loop, subgraph *body)
{
    if (!body->notes->groups.count)
        fr_fuse_subgraph(p, body);
    FOR_EACH (s, body->states)
        PUSH_ONCE(p->arena, loop->sources, s->initial);
    FOR_EACH (inner, body->notes->groups)
        FOR_EACH (v, inner->sources)
            if (v->scope != body)
                PUSH_ONCE(p->arena, loop->sources, v);
}

static void add_loop(fusion *f, node *loop)
{
    group *g = NEW(f->plan->arena, group, .loop = loop);
    add_outer_sources(f->plan, g, loop->body);
    if (loop->notes->wide_body)
        add_outer_sources(f->plan, g, loop->notes->wide_body);
    add_group(f, g);
}

group *fr_host_group(group *g)
{
    while (g->joined)
        g = g->joined;
    return g;
}

/* Returns whether anything needs the value stored, and finds the earliest other group that does. */
static bool find_first_reader(const fusion *f, const value *v, group **first)
{
    /* A value that the loop collects has its readers in another subgraph. */
    if (!v || v->scope != f->subgraph)
        return v != NULL;
    FOR_EACH (noted, v->notes->readers) {
        group *reader = fr_host_group(noted);
        if (!CONTAINS(reader->stages, v->producer) && (!*first || reader->order > (*first)->order))
            *first = reader;
    }
    return v->notes->pinned || v->notes->readers.count;
}

/* Returns why the stages of `guest` do not join `g`, or NULL once they have. */
static const char *join(const fusion *f, group *g, group *guest)
{
    plan *p = f->plan;
    const node *stage = guest->stages.items[0];
    const int own = g->stages.count;
    if (p->options.flags & FR_NO_FUSE)
        return "fusion is off";
    if (g->loop)
        return "a loop reads it";
    if (stage->kernel->raw || g->stages.items[0]->kernel->raw)
        return "a raw shader is never fused; write it with fr_map if it needs no barrier";
    if (own + guest->stages.count > MOST_STAGES)
        return "its reader's group is full";

    FOR_EACH (each, guest->stages)
        PUSH(p->arena, g->stages, each);
    guest->joined = g;
    const arena_mark mark = fr_arena_mark(p->arena);
    const char *why = NULL;
    layout *fused = fr_choose_layout(p, g, &why);
    if (fused && (p->options.shuffle ? fr_shuffled(p, stage->outputs.items[0]->value->id, 5) % 8 == 0
                                     : fr_dispatch_cost(p, fused) > fr_dispatch_cost(p, g->layout) +
                                                                        fr_dispatch_cost(p, guest->layout)))
        why = p->options.shuffle ? "the shuffle says so" : "fusing it costs more than storing it";
    if (!fused || why) {
        fr_arena_rewind(p->arena, mark);
        g->stages.items[g->stages.count = own] = NULL;
        guest->joined = NULL;
        return why;
    }
    g->layout = fused;
    note_sources(f, g);
    return NULL;
}

/* Groups of one shape gain by joining if they share a source, or are so small that a dispatch is their cost.
 */
static bool are_siblings(const group *g, const group *alone)
{
    if (g->layout && !fr_same_domain(g->layout->shape, alone->layout->shape))
        return false;
    FOR_EACH (v, alone->layout->sources)
        if (v->shape.rank && CONTAINS(g->sources, v))
            return true;
    const domain shape = alone->layout->shape;
    return !shape.rank || (g->layout && shape.size[0]->kind == EXTENT_TILES);
}

static void add_stage(fusion *f, node *stage)
{
    plan *p = f->plan;
    group *first = NULL;
    bool needed = false;
    FOR_EACH (out, stage->outputs) {
        needed |= find_first_reader(f, out->value, &first);
        needed |= find_first_reader(f, out->last, &first);
    }
    if (!needed)
        return;

    group *alone = NEW(p->arena, group, .order = f->groups.count);
    PUSH(p->arena, alone->stages, stage);
    const char *why = NULL;
    alone->layout = fr_choose_layout(p, alone, &why);
    if (!alone->layout)
        fr_raise(p->arena, FR_ERROR_LIMIT, "%s: kernel \"%s\" cannot run on this device: %s", stage->where,
                 stage->name, why);
    why = first ? join(f, first, alone) : NULL;
    FOR_EACH (out, stage->outputs) {
        out->value->notes->why_stored = why ? why : "a later dispatch reads it";
        if (out->last)
            out->last->notes->why_stored = stage->combines ? "each tile has only a part of the result"
                                                           : "it is complete only when its sweep ends";
    }
    if (first && !why)
        return;
    const int nearest = MAX(f->groups.count - NEAREST_SIBLINGS, first ? first->order + 1 : 0);
    for (int i = f->groups.count - 1; i >= nearest; i--)
        if (are_siblings(f->groups.items[i], alone) && !join(f, f->groups.items[i], alone))
            return;
    add_group(f, alone);
}

static void merge_groups(const fusion *f)
{
    FOR_EACH_BACK (g, f->groups) {
        if (g->stages.count < 2)
            continue;
        group *first = NULL;
        FOR_EACH (v, g->layout->stores)
            find_first_reader(f, v, &first);
        if (first)
            join(f, first, g);
    }
}

/* ---- Riders: in a loop, scalars take no dispatch of their own if a larger one can carry them ---- */

static bool can_ride(const group *g)
{
    bool can = !g->joined && g->layout && !g->layout->shape.rank && !fr_has_loops(g);
    FOR_EACH (stage, g->stages)
        can &= fr_is_map(stage);
    for (int i = 0; can && i < g->layout->stores.count; i++)
        can = fr_unit_words(g->layout->stores.items[i]->type, 1);
    return can;
}

/* A device that runs both arms of a branch runs a rider in every invocation, which must hardly notice it. */
static bool can_carry(const profile *device, const layout *l, const layout *rider)
{
    enum { MOST_SLOWDOWN = 8 }; /* one part in so many */
    const int blocks = l->sweep.active ? (int)device->usual_chunk / fr_turn_length(l) : l->walk;
    const double invocation = l->cost * fr_box_cells(fr_block_cells(l)) * MAX(blocks, 1);
    return l->shape.rank && !l->shape.length && rider->cost * device->edge_share * MOST_SLOWDOWN < invocation;
}

static bool reads_from(const group *reader, const group *writer)
{
    FOR_EACH (v, writer->layout->stores)
        if (CONTAINS(reader->sources, v))
            return true;
    return false;
}

static void set_riding(const group *g, bool rides)
{
    FOR_EACH (stage, g->stages)
        stage->notes->rides = rides;
}

/* Tries the groups on one side, as far as the rider can move. */
static bool find_carrier(const fusion *f, group *rider, int way)
{
    for (int i = rider->order + way; i >= 0 && i < f->groups.count; i += way) {
        group *g = f->groups.items[i];
        if (g->joined)
            continue;
        if (g->loop || reads_from(g, rider) || reads_from(rider, g))
            return false;
        if (!g->layout->carries && can_carry(&f->plan->profile, g->layout, rider->layout) &&
            !join(f, g, rider))
            return true;
    }
    return false;
}

static void place_riders(const fusion *f)
{
    FOR_EACH (g, f->groups) {
        if (!can_ride(g))
            continue;
        set_riding(g, true);
        set_riding(g, find_carrier(f, g, -1) || find_carrier(f, g, 1));
    }
}

double fr_fuse_subgraph(plan *p, subgraph *b)
{
    fusion f = {.plan = p, .subgraph = b};
    pin_results(p, b);
    FOR_EACH_BACK (n, b->nodes) {
        if (n->body)
            add_loop(&f, n);
        else
            add_stage(&f, n);
    }
    merge_groups(&f);
    if (b->loop && !p->layered)
        place_riders(&f);
    double cost = 0;
    FOR_EACH_BACK (g, f.groups) {
        if (g->joined)
            continue;
        PUSH(p->arena, b->notes->groups, g);
        cost += g->layout ? fr_dispatch_cost(p, g->layout) : 0;
    }
    return cost;
}

void fr_fuse(plan *p)
{
    fr_fuse_subgraph(p, p->ir.root);
}
