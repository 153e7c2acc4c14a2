/* What must hold of a plan after each of its passes. A mistake in one would otherwise show only as wrong
 * numbers, or as a shader that does not compile. */
#include "scheduler/plan/plan.h"

#include "scheduler/plan/require.h"

typedef const char *node_check(const plan *p, const node *n);

static const char *verify_each_node(const plan *p, const subgraph *b, node_check *check)
{
    FOR_EACH (n, b->nodes)
        VERIFY(n->body ? verify_each_node(p, n->body, check) : check(p, n));
    return NULL;
}

/* ---- Every node is a stage or a loop, and reads only what comes before it ---- */

static bool is_valid_term(const node *stage, map_term t)
{
    return !t.input ||
           (t.input <= stage->inputs.count && !stage->inputs.items[t.input - 1]->source->shape.rank);
}

static const char *verify_read(const plan *p, const node *stage, const input *in)
{
    REQUIRE(p, !in->aligned || in->source->shape.rank == stage->shape.rank,
            "\"%s\" reads \"%s\" in step, but has another rank", stage->name, in->source->name);
    FOR_AXES (axis, in->source->shape.rank) {
        const affine_map map = in->map[axis];
        REQUIRE(p,
                map.along < stage->shape.rank && in->lo[axis] <= in->hi[axis] &&
                    is_valid_term(stage, map.scale) && is_valid_term(stage, map.offset) &&
                    is_valid_term(stage, map.divisor),
                "\"%s\" reads \"%s\" through an impossible map", stage->name, in->source->name);
    }
    return NULL;
}

static bool is_at_hand(const value *v, const subgraph *b, const bool *made)
{
    return v->kind < VALUE_COMPUTED || (made[v->id] && fr_within(b, v->scope));
}

/* `made` is by value id. */
static const char *verify_order(const plan *p, const subgraph *b, bool *made)
{
    FOR_EACH (s, b->states) {
        REQUIRE(p, is_at_hand(s->initial, b->parent, made), "\"%s\" starts a loop before it is made",
                s->initial->name);
        made[s->current->id] = true;
    }
    FOR_EACH (n, b->nodes) {
        if (n->body) {
            VERIFY(verify_order(p, n->body, made));
            if (n->notes->wide_body)
                VERIFY(verify_order(p, n->notes->wide_body, made));
        }
        REQUIRE(p, n->body || (n->kind == NODE_STAGE && n->kernel->facts), "\"%s\" is not a checked stage",
                n->name);
        FOR_EACH (in, n->inputs) {
            REQUIRE(p, is_at_hand(in->source, b, made), "\"%s\" reads \"%s\" where it does not exist",
                    n->name, in->source->name);
            VERIFY(verify_read(p, n, in));
        }
        FOR_EACH (out, n->outputs) {
            made[out->value->id] = true;
            if (out->last)
                made[out->last->id] = true;
        }
    }
    FOR_EACH (s, b->states) {
        REQUIRE(p, is_at_hand(s->next, b, made), "\"%s\" ends a step, but is not made in it", s->next->name);
        made[s->result->id] = true;
    }
    return NULL;
}

const char *fr_verify_stages(const plan *p)
{
    return verify_order(p, p->ir.root, NEW_ARRAY(p->arena, bool, p->ir.values.count));
}

/* ---- What is uniform has its words in the table ---- */

const char *fr_verify_table(const plan *p)
{
    FOR_EACH (v, p->ir.values) {
        const int word = v->notes->table_word;
        REQUIRE(p, word < 0 ? v->kind != VALUE_PARAM : word >= p->ir.extents.count && word <= p->table_words,
                "\"%s\" has no place of its own in the table", v->name);
    }
    FOR_EACH (table, p->tables)
        REQUIRE(p, table->table_word + table->count <= p->table_words, "a lookup table overruns the table");
    return NULL;
}

/* ---- Every stage is needed, and none reads a value that has been replaced ---- */

static const char *verify_live(const plan *p, const node *stage)
{
    bool live = false;
    FOR_EACH (out, stage->outputs)
        live |= out->value->notes->live || (out->last && out->last->notes->live);
    REQUIRE(p, live, "nothing needs \"%s\"", stage->name);
    FOR_EACH (in, stage->inputs)
        REQUIRE(p, in->source->notes->live && !in->source->notes->replacement,
                "\"%s\" reads \"%s\", which is gone", stage->name, in->source->name);
    return NULL;
}

const char *fr_verify_liveness(const plan *p)
{
    VERIFY(fr_verify_stages(p));
    return verify_each_node(p, p->ir.root, verify_live);
}

/* ---- Only a pure stage without loops is recomputed ---- */

static const char *verify_inline(const plan *p, const node *stage)
{
    REQUIRE(p, stage->notes->inline_cost <= 0 || (fr_is_map(stage) && !stage->kernel->facts->loops),
            "\"%s\" cannot be recomputed", stage->name);
    return NULL;
}

const char *fr_verify_inlining(const plan *p)
{
    return verify_each_node(p, p->ir.root, verify_inline);
}

/* ---- Groups read only what is stored before them, and their members have the cells that they read ---- */

static bool covers(box outer, box inner)
{
    const box both = fr_box_union(outer, inner);
    FOR_AXES (axis, FR_MAX_RANK)
        if (fr_box_size(both, axis) != fr_box_size(outer, axis))
            return false;
    return true;
}

static const char *verify_member(const plan *p, const member *m)
{
    for (int i = 0; i < m->stage->inputs.count; i++) {
        const route *from = &m->routes[i];
        const member *producer = from->producer;
        const window *w = from->window;
        REQUIRE(p, !producer || (producer->id < m->id && producer->stage == from->read->source->producer),
                "\"%s\" does not follow the stage that makes \"%s\"", m->stage->name,
                from->read->source->name);
        const bool held = w ? fr_is_mapped(w) || covers(w->kept, fr_need(from->read, w->frame, m->cells))
                            : !producer || producer->anywhere;
        REQUIRE(p, held, "\"%s\" reads cells of \"%s\" that the group does not hold", m->stage->name,
                from->read->source->name);
    }
    return NULL;
}

/* `stored` is by value id. */
static const char *verify_groups(const plan *p, const subgraph *b, bool *stored)
{
    FOR_EACH (s, b->states)
        stored[s->current->id] = true;
    FOR_EACH (g, b->notes->groups) {
        FOR_EACH (v, g->sources)
            REQUIRE(p, v->kind < VALUE_COMPUTED || stored[v->id], "\"%s\" is read before it is stored",
                    v->name);
        if (g->loop) {
            VERIFY(verify_groups(p, g->loop->body, stored));
            if (g->loop->notes->wide_body)
                VERIFY(verify_groups(p, g->loop->notes->wide_body, stored));
            continue;
        }
        FOR_EACH (m, g->layout->members)
            VERIFY(verify_member(p, m));
        FOR_EACH (v, g->layout->stores)
            stored[v->id] = true;
    }
    FOR_EACH (s, b->states) {
        REQUIRE(p, stored[s->next->id], "\"%s\" ends a step, but is not stored", s->next->name);
        stored[s->result->id] = true;
    }
    return NULL;
}

const char *fr_verify_groups(const plan *p)
{
    bool *stored = NEW_ARRAY(p->arena, bool, p->ir.values.count);
    VERIFY(verify_groups(p, p->ir.root, stored));
    FOR_EACH (named, p->ir.ports)
        REQUIRE(p, named->kind < PORT_OUTPUT || stored[named->value->id], "output \"%s\" is not stored",
                named->name);
    return NULL;
}

/* ---- Each dispatch has its number, and is within the device's limits ---- */

const char *fr_verify_dispatches(const plan *p)
{
    const device_limits *limits = &p->profile.limits;
    FOR_EACH (g, p->shaders) {
        const layout *l = g->layout;
        REQUIRE(p, p->shaders.items[g->id] == g, "\"%s\" has another's number", g->label);
        REQUIRE(p,
                (uint32_t)fr_invocations(l) <= limits->max_invocations &&
                    (uint32_t)l->shared_bytes <= limits->shared_bytes,
                "\"%s\" exceeds the device's limits", g->label);
        REQUIRE(p, fr_storing_invocations(l, 0) > 0 && fr_storing_invocations(l, 1) > 0,
                "\"%s\" has a workgroup that is all apron", g->label);
        REQUIRE(p, !p->layered || !l->holds_layers, "\"%s\" cannot be cut into layers", g->label);
    }
    return NULL;
}
