/* The calls that make views. */
#include "graph/builder.h"

/* A view that is being described: at first, the source as it is. */
typedef struct {
    fr_graph *graph;
    value *source;
    domain shape;
    view_axis maps[FR_MAX_RANK];
    double fill;
} draft;

static draft start_view(fr_graph *graph, fr_value source)
{
    draft d = {graph, fr_resolve(graph, source, "the source of a view"), {0}, {{0}}, 0};
    if (d.source->shape.length)
        fr_reject(&graph->ir,
                  "\"%s\" has its length on the device, so it has no view; gather from it instead",
                  d.source->name);
    d.shape = d.source->shape;
    fr_same_axes(d.maps);
    return d;
}

static fr_value finish_view(const draft *d, const char *name)
{
    return fr_handle(d->graph, fr_add_view(&d->graph->ir, name, d->source, d->shape, d->maps, d->fill));
}

static int source_axis(const draft *d, int axis)
{
    return fr_axis_of(&d->graph->ir, d->source, axis, d->source->shape.rank);
}

static value *resolve_offset(fr_graph *graph, fr_value handle)
{
    value *offset = fr_resolve(graph, handle, "a view's offset");
    if (offset->shape.rank || !fr_is_integer(offset->type) || FR_COMPONENTS(offset->type) > 1)
        fr_reject(&graph->ir, "a view's offset, \"%s\", is not an extent or another integer of rank 0",
                  offset->name);
    return offset;
}

static extent *resolve_size(fr_graph *graph, fr_value handle, const char *role, int least)
{
    extent *size = fr_resolve_extent(graph, handle, role);
    fr_require_at_least(&graph->ir, role, size, least);
    return size;
}

static void read_map(draft *d, int axis, const fr_axis_map *given)
{
    fr_graph *graph = d->graph;
    view_axis *map = &d->maps[axis];
    fr_check_border(&graph->ir, given->border);
    map->border = given->border;
    if (given->along)
        map->along = fr_single_axis(&graph->ir, given->along, d->shape.rank);
    if (given->scale.id)
        map->scale = fr_resolve_extent(graph, given->scale, "a view's scale");
    if (given->offset.id)
        map->offset = resolve_offset(graph, given->offset);
    if (given->divisor.id)
        map->divisor = resolve_size(graph, given->divisor, "a view's divisor", 1);
}

fr_value fr_view_at(const char *where, fr_graph *graph, fr_value source, const fr_view_desc *given)
{
    BUILD(graph, where, NO_VALUE);
    READ_DESC(graph, fr_view_desc, desc, given);
    draft d = start_view(graph, source);
    if (desc.axes.count > (uint32_t)d.shape.rank)
        fr_reject(&graph->ir, "\"%s\" has rank %d, and so no axis %d for a map", d.source->name, d.shape.rank,
                  d.shape.rank);
    d.shape = fr_resolve_shape(graph, desc.size);
    d.fill = desc.fill;
    for (int axis = d.shape.rank; axis < FR_MAX_RANK; axis++)
        d.maps[axis].along = -1;
    FOR_AXES (axis, (int)desc.axes.count) {
        READ_ITEM(graph, fr_axis_map, map, desc.axes, axis);
        read_map(&d, axis, &map);
    }
    return finish_view(&d, "view");
}

fr_value fr_crop_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value first,
                    fr_value size)
{
    BUILD(graph, where, NO_VALUE);
    draft d = start_view(graph, source);
    const int along = source_axis(&d, axis);
    d.maps[along].offset = resolve_offset(graph, first);
    d.shape.size[along] = resolve_size(graph, size, "the size of a crop", 0);
    return finish_view(&d, "crop");
}

fr_value fr_pad_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value before,
                   fr_value after, fr_border border, double fill)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    draft d = start_view(graph, source);
    const int along = source_axis(&d, axis);
    fr_check_border(g, border);
    extent *lead = fr_resolve_extent(graph, before, "the padding before");
    extent *both = fr_operate(g, lead, FR_PLUS, fr_resolve_extent(graph, after, "the padding after"));
    d.shape.size[along] = fr_operate(g, d.shape.size[along], FR_PLUS, both);
    fr_require_at_least(g, "the padded size", d.shape.size[along], 0);
    d.maps[along].offset = fr_extent_value(g, fr_operate(g, fr_literal(g, 0), FR_MINUS, lead));
    d.maps[along].border = border;
    d.fill = fill;
    return finish_view(&d, "pad");
}

fr_value fr_flip_at(const char *where, fr_graph *graph, fr_value source, int axis)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    draft d = start_view(graph, source);
    const int along = source_axis(&d, axis);
    d.maps[along].scale = fr_literal(g, -1);
    d.maps[along].offset = fr_extent_value(g, fr_operate(g, d.shape.size[along], FR_MINUS, fr_literal(g, 1)));
    return finish_view(&d, "flip");
}

fr_value fr_transpose_at(const char *where, fr_graph *graph, fr_value source, int axis, int other)
{
    BUILD(graph, where, NO_VALUE);
    draft d = start_view(graph, source);
    const int along = source_axis(&d, axis);
    const int across = source_axis(&d, other);
    d.shape.size[along] = d.source->shape.size[d.maps[along].along = across];
    d.shape.size[across] = d.source->shape.size[d.maps[across].along = along];
    return finish_view(&d, "transpose");
}

fr_value fr_slice_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value index)
{
    BUILD(graph, where, NO_VALUE);
    draft d = start_view(graph, source);
    const int along = source_axis(&d, axis);
    d.maps[along] = (view_axis){.along = -1, .offset = resolve_offset(graph, index)};
    for (int later = along + 1; later < d.shape.rank; later++)
        d.shape.size[--d.maps[later].along] = d.shape.size[later];
    d.shape.rank--;
    return finish_view(&d, "slice");
}

value *fr_add_broadcast(fr_graph *graph, value *source, int axis, extent *size)
{
    draft d = start_view(graph, fr_handle(graph, source));
    if (d.shape.rank == FR_MAX_RANK)
        fr_reject(&graph->ir, "\"%s\" already has the greatest rank, %d", source->name, FR_MAX_RANK);
    const int along = fr_axis_of(&graph->ir, source, axis, d.shape.rank + 1);
    for (int later = along; later < d.shape.rank; later++)
        d.shape.size[++d.maps[later].along] = source->shape.size[later];
    d.shape.rank++;
    d.shape.size[along] = size;
    return fr_add_view(&graph->ir, "broadcast", source, d.shape, d.maps, d.fill);
}

fr_value fr_broadcast_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value size)
{
    BUILD(graph, where, NO_VALUE);
    value *v = fr_resolve(graph, source, "the source of a view");
    extent *count = resolve_size(graph, size, "the size of the new axis", 0);
    return fr_handle(graph, fr_add_broadcast(graph, v, axis, count));
}

/* The literal by which `size` is a multiple of `unit`, or NULL. */
static extent *literal_factor(const extent *size, const extent *unit)
{
    const bool product = size->kind == EXTENT_OPERATION && size->number == FR_TIMES;
    extent *factor = !product ? NULL : size->a == unit ? size->b : size->b == unit ? size->a : NULL;
    return factor && factor->kind == EXTENT_LITERAL && factor->number > 0 ? factor : NULL;
}

fr_value fr_stretch_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value size)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    draft d = start_view(graph, source);
    const int along = source_axis(&d, axis);
    extent *before = d.shape.size[along], *one = fr_literal(g, 1);
    extent *after = d.shape.size[along] = resolve_size(graph, size, "the stretched size", 0);
    /* A constant ratio lets the scheduler fuse through the view. */
    extent *factor = literal_factor(after, before);
    d.maps[along].scale = factor ? one : before;
    d.maps[along].divisor = factor ? factor : fr_operate(g, after, FR_GREATER, one);
    return finish_view(&d, "stretch");
}
