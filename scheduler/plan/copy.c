/* Copying nodes, from a graph into its plan or from a loop's body into a longer one. */
#include "scheduler/plan/plan.h"

copier fr_copier(ir *to, const ir *from)
{
    return (copier){to, NEW_ARRAY(to->arena, value *, from->values.count), from->values.count, NULL};
}

value *fr_mapped(const copier *c, value *v)
{
    return v && v->id < c->value_count && c->values[v->id] ? c->values[v->id] : v;
}

extent *fr_mapped_extent(const copier *c, extent *e)
{
    return e && c->extents ? c->extents[e->id] : e;
}

domain fr_mapped_shape(const copier *c, domain shape)
{
    FOR_AXES (axis, shape.rank)
        shape.size[axis] = fr_mapped_extent(c, shape.size[axis]);
    shape.length = fr_mapped(c, shape.length);
    return shape;
}

value *fr_clone_value(copier *c, const value *v)
{
    value *copy = fr_new_value(c->to, v->kind, v->name, v->type, fr_mapped_shape(c, v->shape));
    copy->extent = fr_mapped_extent(c, v->extent);
    c->values[v->id] = copy;
    return copy;
}

/* A stage's output may belong to the loop around it, which collects it. */
static value *clone_result(copier *c, const node *from, node *to, value *v)
{
    if (!v || v->producer != from)
        return fr_mapped(c, v);
    value *copy = fr_clone_value(c, v);
    copy->producer = to;
    return copy;
}

node *fr_clone_node(copier *c, const node *n)
{
    arena *a = c->to->arena;
    c->to->where = fr_copy_text(a, n->where);
    node *copy = fr_new_node(c->to, n->kind, n->name);
    copy->kernel = n->kernel;
    copy->shape = fr_mapped_shape(c, n->shape);
    copy->sweep = n->sweep;
    copy->sweep.chunk = fr_mapped_extent(c, n->sweep.chunk);
    copy->sweep.lookback = fr_mapped_extent(c, n->sweep.lookback);
    copy->combines = n->combines;
    copy->overflow = n->overflow;
    if (n->notes)
        *copy->notes = (node_notes){
            .part = n->notes->part, .remark = n->notes->remark, .read_twice = n->notes->read_twice};
    FOR_AXES (axis, 3) {
        copy->workgroup[axis] = n->workgroup[axis];
        copy->workgroups[axis] = fr_mapped_extent(c, n->workgroups[axis]);
    }
    FOR_EACH (in, n->inputs) {
        input *read = CLONE(a, in);
        read->name = fr_copy_text(a, in->name);
        read->source = fr_mapped(c, in->source);
        PUSH(a, copy->inputs, read);
    }
    FOR_EACH (out, n->outputs) {
        output *write = CLONE(a, out);
        write->name = fr_copy_text(a, out->name);
        write->base = fr_mapped(c, out->base);
        write->value = clone_result(c, n, copy, out->value);
        write->last = clone_result(c, n, copy, out->last);
        PUSH(a, copy->outputs, write);
    }
    return copy;
}
