/* The calls that combine elements with an operator: reductions, scans and windows. */
#include "graph/builder.h"

static fr_type accumulator(const ir *g, const value *source, fr_type type)
{
    if (!type)
        return fr_widened(source->type);
    fr_check_type(g, type, "the accumulator");
    if (fr_scalar_bits(type) < 32 || FR_COMPONENTS(type) != FR_COMPONENTS(source->type))
        fr_reject(g, "the accumulator is %s; it must have 32 or 64 bits, and the components of \"%s\" (%s)",
                  fr_type_name(type), source->name, fr_type_name(source->type));
    return type;
}

static collective read_fold(fr_graph *graph, const value *source, const fr_fold_desc *given)
{
    ir *g = &graph->ir;
    const fr_fold_desc *sum = fr_fold_desc(.op = FR_SUM);
    READ_DESC(graph, fr_fold_desc, desc, given ? given : sum);
    const fr_type type = accumulator(g, source, desc.type);
    if (desc.op > FR_ARGMAX)
        fr_reject(g, "%u is not an operator", desc.op);
    if (!desc.combine != !desc.identity || (desc.combine && desc.op))
        fr_reject(g, "an operator of your own needs both `combine` and `identity`, and no `op`");
    if ((desc.op == FR_AND || desc.op == FR_OR) && !fr_is_integer(type))
        fr_reject(g, "FR_AND and FR_OR work on integers, and not on %s", fr_type_name(type));
    if (desc.op >= FR_ARGMIN && FR_COMPONENTS(type) > 1)
        fr_reject(g, "FR_ARGMIN and FR_ARGMAX compare scalars, but \"%s\" is %s", source->name,
                  fr_type_name(source->type));
    return (collective){.op = desc.op,
                        .axes = fr_axis_mask(g, desc.axes),
                        .type = type,
                        .exclusive = desc.exclusive,
                        .combine = fr_copy_text(g->arena, desc.combine),
                        .identity = fr_copy_text(g->arena, desc.identity),
                        .helpers = fr_copy_text(g->arena, desc.helpers)};
}

static fr_value add_fold(fr_graph *graph, node_kind kind, const char *name, value *source,
                         const collective *how, fr_type type, domain shape)
{
    ir *g = &graph->ir;
    node *n = fr_new_node(g, kind, name);
    n->collective = CLONE(g->arena, how);
    fr_add_input(g, n, "source", source, FR_POINT);
    return fr_handle(graph, fr_add_output(g, n, "result", type, shape)->value);
}

fr_value fr_reduce_at(const char *where, fr_graph *graph, fr_value handle, const fr_fold_desc *desc)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    value *source = fr_resolve(graph, handle, "the value to reduce");
    const int rank = source->shape.rank;
    collective how = read_fold(graph, source, desc);
    if (how.axes >> rank || (!rank && how.op >= FR_ARGMIN))
        fr_reject(g, "\"%s\" has rank %d, and so lacks an axis to reduce along", source->name, rank);
    if (how.exclusive)
        fr_reject(g, "only a scan can be exclusive");
    how.axes = how.axes ? how.axes : (1U << rank) - 1;
    const domain shape = fr_without_axes(source->shape, how.axes);
    const fr_type type = how.op >= FR_ARGMIN ? FR_VEC(FR_I32, rank - shape.rank) : how.type;
    return add_fold(graph, NODE_REDUCE, "reduce", source, &how, type, shape);
}

fr_value fr_scan_at(const char *where, fr_graph *graph, fr_value handle, const fr_fold_desc *desc)
{
    BUILD(graph, where, NO_VALUE);
    value *source = fr_resolve(graph, handle, "the value to scan");
    collective how = read_fold(graph, source, desc);
    if (how.op >= FR_ARGMIN)
        fr_reject(&graph->ir, "FR_ARGMIN and FR_ARGMAX are for fr_reduce only");
    how.axes = 1U << fr_single_axis(&graph->ir, how.axes, source->shape.rank);
    return add_fold(graph, NODE_SCAN, "scan", source, &how, how.type, source->shape);
}

fr_value fr_window_at(const char *where, fr_graph *graph, fr_value handle, const fr_window_desc *given)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    READ_DESC(graph, fr_window_desc, desc, given);
    value *source = fr_resolve(graph, handle, "the source of a window");
    if (desc.op != FR_SUM && desc.op != FR_MIN && desc.op != FR_MAX)
        fr_reject(g, "a window's operator is FR_SUM, FR_MIN or FR_MAX");
    if (source->shape.length || !source->shape.rank)
        fr_reject(g, "\"%s\" has %s, so it has no window", source->name,
                  source->shape.length ? "its length on the device" : "rank 0");
    fr_check_border(g, desc.border);
    collective how = {.op = desc.op, .border = desc.border, .type = accumulator(g, source, desc.type)};
    how.fill = fr_narrow(how.type, fr_narrow(source->type, desc.fill));
    FOR_AXES (axis, FR_MAX_RANK) {
        if (!desc.radius[axis].id)
            continue;
        if (axis >= source->shape.rank)
            fr_reject(g, "\"%s\" has rank %d, and so no axis %d for a radius", source->name,
                      source->shape.rank, axis);
        how.radius[axis] = fr_resolve_extent(graph, desc.radius[axis], "a window's radius");
        fr_require_at_least(g, "a window's radius", how.radius[axis], 0);
    }
    return add_fold(graph, NODE_WINDOW, "window", source, &how, how.type, source->shape);
}
