/* A graph as text. */
#include "graph/ir.h"

#include <inttypes.h>

static const char *extent_name(arena *a, const extent *e)
{
    return e->kind == EXTENT_LITERAL ? fr_format(a, "%" PRId64, e->number) : fr_format(a, "e%d", e->id);
}

static const char *declaration(arena *a, const value *v)
{
    text sizes = {.arena = a};
    FOR_AXES (axis, v->shape.rank)
        fr_join(&sizes, ", ", "%s", extent_name(a, v->shape.size[axis]));
    if (v->shape.length)
        fr_append(&sizes, "; length %%%d", v->shape.length->id);
    return fr_format(a, "%%%d \"%s\": %s[%s]", v->id, v->name, fr_type_name(v->type), fr_chars(&sizes));
}

static const char *operand(arena *a, const input *in)
{
    static const char *const accesses[] = {"point", "stencil", "gather", "linear"};
    static const char *const borders[] = {"clamp", "constant", "mirror", "reflect", "wrap"};
    text t = {.arena = a};
    fr_append(&t, "%s = %s %%%d", in->name, accesses[in->access], in->source->id);
    FOR_AXES (axis, in->access == FR_POINT ? 0 : in->source->shape.rank) {
        if (in->access == FR_STENCIL)
            fr_append(&t, " %d..%d", in->lo[axis], in->hi[axis]);
        fr_append(&t, " %s", borders[in->border[axis]]);
    }
    return t.chars;
}

static void print_block(text *t, const block *b)
{
    static const char *const kinds[] = {"stage",  "loop",    "reduce", "scan",
                                        "window", "compact", "sort",   "scatter"};
    arena *a = t->arena;
    FOR_EACH (s, b->states)
        fr_line(t, "state %s from %%%d to %%%d, next %%%d", declaration(a, s->current), s->initial->id,
                s->result->id, s->next->id);
    FOR_EACH (n, b->nodes) {
        fr_line(t, "%s \"%s\" at %s {", kinds[n->kind], n->name, n->where);
        if (n->body) {
            fr_line(t, "count %s", extent_name(a, n->count));
            print_block(t, n->body);
        }
        FOR_EACH (in, n->inputs)
            fr_line(t, "in  %s", operand(a, in));
        FOR_EACH (out, n->outputs)
            fr_line(t, "out %s", declaration(a, out->value));
        fr_line(t, "}");
    }
    if (b->stop)
        fr_line(t, "until %%%d", b->stop->id);
}

const char *fr_print_ir(arena *a, const ir *g)
{
    static const char *const operations[] = {"+", "-", "*", "floor/", "ceil/", "min", "max", "log base", "^"};
    static const char *const sources[] = {"input", "parameter", "constant", "extent"};
    text t = {.arena = a};
    fr_line(&t, "graph \"%s\"", g->name);
    FOR_EACH (e, g->extents) {
        if (e->kind == EXTENT_OPERATION)
            fr_line(&t, "e%d = %s %s %s", e->id, extent_name(a, e->a), operations[e->number],
                    extent_name(a, e->b));
        else if (e->kind == EXTENT_SIZE)
            fr_line(&t, "e%d = size %d of %%%d", e->id, (int)e->number, g->ports.items[e->port]->value->id);
        else if (e->kind == EXTENT_PARAM)
            fr_line(&t, "e%d = %%%d", e->id, g->ports.items[e->port]->value->id);
    }
    FOR_EACH (v, g->values)
        if (v->kind < VALUE_COMPUTED)
            fr_line(&t, "%s %s", sources[v->kind], declaration(a, v));
    print_block(&t, g->root);
    FOR_EACH (p, g->ports)
        if (p->kind == PORT_OUTPUT)
            fr_line(&t, "output \"%s\" = %%%d", fr_one_line(a, p->name), p->value->id);
    return fr_chars(&t);
}
