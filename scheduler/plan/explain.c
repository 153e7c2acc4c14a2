/* A plan as text, and as a Graphviz picture. */
#include "scheduler/plan/plan.h"

#include <inttypes.h>

static bool is_intermediate(const value *v)
{
    return !v->notes->pinned && !v->producer->body;
}

int fr_count_intermediates(const plan *p)
{
    int count = 0;
    FOR_EACH (g, p->shaders)
        FOR_EACH (v, g->layout->stores)
            count += is_intermediate(v);
    return count;
}

static const char *dimensions(arena *a, box b, int rank)
{
    text t = {.arena = a};
    FOR_AXES (axis, MAX(rank, 1))
        fr_join(&t, "x", "%d", fr_box_size(b, axis));
    return t.chars;
}

static const char *describe_place(arena *a, const member *m)
{
    if (m->anywhere)
        return fr_is_rider(m) ? "riding with the first invocation" : "recomputed at each read";
    box kept = m->cells;
    bool slides = false, exchanged = false;
    for (window **w = m->windows; w < m->windows + m->stage->outputs.count; w++) {
        if (!*w)
            continue;
        kept = fr_box_union(kept, (*w)->kept);
        slides |= fr_box_cells((*w)->kept) > fr_box_cells((*w)->fresh);
        exchanged |= fr_cells_received(*w) > 0;
    }
    return fr_format(a, "registers, %s%s%s", dimensions(a, kept, m->stage->shape.rank),
                     slides ? ", sliding" : "", exchanged ? ", with its rim from the neighbours" : "");
}

static const char *describe_tile(arena *a, const layout *l, const value *v)
{
    FOR_EACH (w, l->windows)
        if (w->tiled && w->value == v)
            return fr_format(a, ", through a shared tile of %s",
                             dimensions(a, fr_tile_shape(l, w).cells, v->shape.rank));
    return "";
}

static void explain_group(text *t, const group *g)
{
    arena *a = t->arena;
    const layout *l = g->layout;
    const char *walk = l->sweep.active ? fr_format(a, ", sweeping along %c", "xyzw"[l->axis])
                       : l->walk > 1
                           ? fr_format(a, ", up to %d blocks %s", l->walk, l->axis > 1 ? "deep" : "down")
                           : "";
    const char *storing = l->exchanges ? fr_format(a, ", of which %dx%d store", fr_storing_invocations(l, 0),
                                                   fr_storing_invocations(l, 1))
                                       : "";
    const char *partners = l->partners > 1 ? fr_format(a, ", %d to a walk", l->partners) : "";
    fr_line(t, "dispatch %d: %s", g->id, g->label);
    t->depth++;
    fr_line(t, "block %s%s; workgroup %dx%d%s%s%s; cost %.0f an element, about %d registers, %d shared bytes",
            dimensions(a, fr_block_cells(l), l->shape.rank), walk, l->workgroup[0], l->workgroup[1],
            l->workgroup[2] > 1 ? fr_format(a, "x%d", l->workgroup[2]) : "", storing, partners, l->cost,
            l->registers, l->shared_bytes);
    FOR_EACH (v, l->sources)
        fr_line(t, "reads  %s (%s)%s", v->name, fr_type_name(v->type), describe_tile(a, l, v));
    FOR_EACH (m, l->members)
        fr_line(t, "stage  %-24s %s%s", m->stage->name, describe_place(a, m),
                fr_private_output(l, m) ? ", into a private copy if that fits"
                : m->stage->combines    ? ", combined for each tile"
                : m->extended           ? ", extended past its edges"
                                        : "");
    FOR_EACH (v, l->stores)
        fr_line(t, "writes %s (%s)%s%s", v->name, fr_type_name(v->type),
                is_intermediate(v) ? ", not fused because " : "",
                is_intermediate(v) ? v->notes->why_stored : "");
    fr_advise_on_group(t, g);
    t->depth--;
}

static void explain_skipping(text *t, const node *loop)
{
    const skipping *known = loop->notes->skipping;
    if (!known) {
        fr_line(t, "dense  every tile runs, because %s", loop->notes->why_dense);
        return;
    }
    text reach = {.arena = t->arena};
    FOR_AXES (axis, known->shape.rank)
        fr_join(&reach, "x", "%" PRId64, known->pass.reach[axis]);
    fr_line(t, "skips  tiles whose inputs have not changed%s; a change spreads by %s in a pass",
            known->may_settle ? ", and ends at a fixed point" : "", reach.chars);
    FOR_EACH (g, known->body->notes->groups) {
        const domain shape = g->layout->shape;
        if (shape.rank && shape.size[0]->kind != EXTENT_TILES &&
            !fr_find_binding(g->layout, USE_LISTS, NULL, 0))
            fr_line(t, "dense  dispatch %d runs every tile, because %s", g->id,
                    g->skips ? "it has no binding left for their list"
                             : "they depend on more than their surroundings");
    }
}

static void explain_subgraph(text *t, const plan *p, const subgraph *b)
{
    FOR_EACH (g, b->notes->groups) {
        if (!g->loop) {
            explain_group(t, g);
            continue;
        }
        const subgraph *body = g->loop->body, *wide = g->loop->notes->wide_body;
        fr_line(t, "loop \"%s\", %d step%s a pass%s {", g->loop->name, wide ? wide->notes->steps : 1,
                wide ? "s" : "", body->stop ? ", until its condition holds" : "");
        explain_skipping(t, g->loop);
        fr_advise_on_loop(t, p, g->loop);
        if (wide) {
            explain_subgraph(t, p, wide);
            fr_line(t, "} and for the steps left over {");
        }
        explain_subgraph(t, p, body);
        fr_line(t, "}");
    }
}

const char *fr_explain_plan(arena *a, const plan *p)
{
    text t = {.arena = a};
    const int dispatches = p->shaders.count, stored = fr_count_intermediates(p);
    fr_line(&t, "plan \"%s\" for a %s: %d dispatch%s, %d stored intermediate%s", p->ir.name, p->profile.name,
            dispatches, dispatches == 1 ? "" : "es", stored, stored == 1 ? "" : "s");
    explain_subgraph(&t, p, p->ir.root);
    return t.chars;
}

/* Labels hold no backslash or control character, so quotes and entities are all that is left to escape. */
static const char *dot_text(arena *a, const char *label)
{
    text t = {.arena = a};
    for (const char *c = label; *c; c++)
        fr_append(&t, *c == '"' ? "\\%c" : *c == '&' ? "%camp;" : "%c", *c);
    return fr_chars(&t);
}

static void draw_value(text *t, const value *v)
{
    fr_line(t, "v%d [label=\"%s\\n%s\", shape=cylinder];", v->id, dot_text(t->arena, v->name),
            fr_type_name(v->type));
}

static void draw_group(text *t, const group *g)
{
    const layout *l = g->layout;
    fr_line(t, "subgraph cluster_%d {", g->id);
    fr_line(t, "label=\"dispatch %d\";", g->id);
    FOR_EACH (m, l->members)
        fr_line(t, "s%d_%d [label=\"%s\\n%s\"];", g->id, m->id, dot_text(t->arena, m->stage->name),
                describe_place(t->arena, m));
    fr_line(t, "}");
    FOR_EACH (v, l->sources)
        draw_value(t, v);
    FOR_EACH (v, l->stores)
        draw_value(t, v);
    FOR_EACH (m, l->members) {
        for (int i = 0; i < m->stage->inputs.count; i++) {
            const value *source = m->stage->inputs.items[i]->source;
            if (m->routes[i].producer)
                fr_line(t, "s%d_%d -> s%d_%d;", g->id, m->routes[i].producer->id, g->id, m->id);
            else if (CONTAINS(l->sources, source))
                fr_line(t, "v%d -> s%d_%d;", source->id, g->id, m->id);
        }
        FOR_EACH (v, l->stores)
            if (!m->borrowed && (v->producer == m->stage || fr_output_index(m->stage, v) >= 0))
                fr_line(t, "s%d_%d -> v%d;", g->id, m->id, v->id);
    }
}

static void draw_subgraph(text *t, const subgraph *b)
{
    FOR_EACH (s, b->states) {
        draw_value(t, s->initial);
        draw_value(t, s->result);
        fr_line(t, "{v%d v%d} -> v%d [style=dashed];", s->initial->id, s->next->id, s->current->id);
        fr_line(t, "v%d -> v%d [style=dashed];", s->next->id, s->result->id);
    }
    FOR_EACH (g, b->notes->groups) {
        if (g->loop)
            draw_subgraph(t, g->loop->notes->wide_body ? g->loop->notes->wide_body : g->loop->body);
        else
            draw_group(t, g);
    }
}

const char *fr_draw_plan(arena *a, const plan *p)
{
    text t = {.arena = a};
    fr_line(&t, "digraph \"%s\" {", dot_text(a, p->ir.name));
    fr_line(&t, "node [shape=box];");
    draw_subgraph(&t, p->ir.root);
    fr_line(&t, "}");
    return t.chars;
}
