/* Views. Each is a stage that gathers from its source, which the scheduler folds into whatever reads it. */
#include "graph/builder.h"

#include "view.glsl.h"

#include <stdlib.h>

/* A shift beyond this is treated as unknown, which keeps sums of shifts far from overflow. */
enum { LONGEST_FIXED_SHIFT = 1 << 16 };

void fr_same_axes(view_axis maps[FR_MAX_RANK])
{
    FOR_AXES (axis, FR_MAX_RANK)
        maps[axis] = (view_axis){.along = axis};
}

static bool is_literal(const extent *e)
{
    return e && e->kind == EXTENT_LITERAL;
}

static bool is_one(const extent *e)
{
    return !e || (is_literal(e) && e->number == 1);
}

/* A literal goes into the text, and anything else becomes an input. */
static const char *term(ir *g, node *stage, const char *role, int axis, value *v)
{
    if (is_literal(v->extent))
        return fr_format(g->arena, "%lld", (long long)v->extent->number);
    const char *name = fr_format(g->arena, "%s_%c", role, "xyzw"[axis]);
    fr_add_input(g, stage, name, v, FR_POINT);
    return fr_format(g->arena, "int(%s)", name);
}

static const char *coordinate(ir *g, node *stage, int axis, const view_axis *map)
{
    arena *a = g->arena;
    const char *i = map->along < 0 ? "0" : fr_format(a, "fr_pos.%c", "xyzw"[map->along]);
    const char *offset = map->offset ? term(g, stage, "offset", axis, map->offset) : "0";
    const char *scale = map->scale ? term(g, stage, "scale", axis, fr_extent_value(g, map->scale)) : "1";
    if (is_one(map->divisor))
        return fr_format(a, "%s * %s + %s", scale, i, offset);
    const char *divisor = term(g, stage, "divisor", axis, fr_extent_value(g, map->divisor));
    return is_one(map->scale) ? fr_format(a, "quotient(%s + %s, %s)", i, offset, divisor)
                              : fr_format(a, "long_quotient(%s, %s, %s, %s)", scale, i, offset, divisor);
}

static view describe(const view_axis *maps, int rank)
{
    const view_axis *x = &maps[0];
    view known = {.active = true};
    known.keeps_rows = rank && x->along == 0 && is_one(x->scale) && is_one(x->divisor);
    for (int axis = 1; axis < rank; axis++)
        known.keeps_rows &= maps[axis].along != 0;
    if (known.keeps_rows) {
        const extent *shift = x->offset ? x->offset->extent : NULL;
        known.fixed = !x->offset || (is_literal(shift) && llabs(shift->number) <= LONGEST_FIXED_SHIFT);
        known.shift = known.fixed && shift ? (int)shift->number : 0;
    }
    return known;
}

static track track_of(const view_axis *map)
{
    extent *offset = map->offset ? map->offset->extent : NULL;
    return (track){offset || !map->offset, map->along, map->scale, offset, map->divisor, 0};
}

value *fr_add_view(ir *g, const char *name, value *source, domain shape, const view_axis *maps, double fill)
{
    const int rank = source->shape.rank;
    node *stage = fr_new_stage(
        g, name, shape, (kernel){.body = rank ? "to = from(fr_source());" : "to = from;", .trusted = true});
    input *from = fr_add_input(g, stage, "from", source, rank ? FR_GATHER : FR_POINT);
    from->fill = fr_narrow(source->type, fill);
    text position = {.arena = g->arena};
    bool divides = false;
    FOR_AXES (axis, rank) {
        from->border[axis] = maps[axis].border;
        fr_join(&position, ", ", "%s", coordinate(g, stage, axis, &maps[axis]));
        divides |= !is_one(maps[axis].divisor);
    }
    if (rank)
        from->track = track_of(&maps[rank - 1]);
    const char *type = rank > 1 ? fr_format(g->arena, "ivec%d", rank) : "int";
    if (rank)
        stage->kernel->helpers = fr_format(g->arena, "%s%s fr_source() { return %s(%s); }",
                                           divides ? view_glsl : "", type, type, position.chars);
    stage->view = describe(maps, rank);
    value *result = fr_add_result(g, stage, "to", source->type);
    result->name = fr_format(g->arena, "%s(%.64s)", name, source->name);
    return result;
}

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

static void check_axis(const draft *d, int axis, int count)
{
    if (axis < 0 || axis >= count)
        fr_reject(&d->graph->ir, "\"%s\" has rank %d, and so no axis %d", d->source->name, d->shape.rank,
                  axis);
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
        check_axis(&d, d.shape.rank, 0);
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

static draft start_along(fr_graph *graph, fr_value source, int axis)
{
    const draft d = start_view(graph, source);
    check_axis(&d, axis, d.shape.rank);
    return d;
}

fr_value fr_crop_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value first,
                    fr_value size)
{
    BUILD(graph, where, NO_VALUE);
    draft d = start_along(graph, source, axis);
    d.maps[axis].offset = resolve_offset(graph, first);
    d.shape.size[axis] = resolve_size(graph, size, "the size of a crop", 0);
    return finish_view(&d, "crop");
}

fr_value fr_pad_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value before,
                   fr_value after, fr_border border, double fill)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    draft d = start_along(graph, source, axis);
    fr_check_border(g, border);
    extent *lead = fr_resolve_extent(graph, before, "the padding before");
    extent *both = fr_operate(g, lead, FR_PLUS, fr_resolve_extent(graph, after, "the padding after"));
    d.shape.size[axis] = fr_operate(g, d.shape.size[axis], FR_PLUS, both);
    fr_require_at_least(g, "the padded size", d.shape.size[axis], 0);
    d.maps[axis].offset = fr_extent_value(g, fr_operate(g, fr_literal(g, 0), FR_MINUS, lead));
    d.maps[axis].border = border;
    d.fill = fill;
    return finish_view(&d, "pad");
}

fr_value fr_flip_at(const char *where, fr_graph *graph, fr_value source, int axis)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    draft d = start_along(graph, source, axis);
    d.maps[axis].scale = fr_literal(g, -1);
    d.maps[axis].offset = fr_extent_value(g, fr_operate(g, d.shape.size[axis], FR_MINUS, fr_literal(g, 1)));
    return finish_view(&d, "flip");
}

fr_value fr_transpose_at(const char *where, fr_graph *graph, fr_value source, int axis, int other)
{
    BUILD(graph, where, NO_VALUE);
    draft d = start_along(graph, source, axis);
    check_axis(&d, other, d.shape.rank);
    d.shape.size[axis] = d.source->shape.size[d.maps[axis].along = other];
    d.shape.size[other] = d.source->shape.size[d.maps[other].along = axis];
    return finish_view(&d, "transpose");
}

fr_value fr_slice_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value index)
{
    BUILD(graph, where, NO_VALUE);
    draft d = start_along(graph, source, axis);
    d.maps[axis] = (view_axis){.along = -1, .offset = resolve_offset(graph, index)};
    for (int later = axis + 1; later < d.shape.rank; later++)
        d.shape.size[--d.maps[later].along] = d.shape.size[later];
    d.shape.rank--;
    return finish_view(&d, "slice");
}

fr_value fr_broadcast_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value size)
{
    BUILD(graph, where, NO_VALUE);
    draft d = start_view(graph, source);
    if (d.shape.rank == FR_MAX_RANK)
        fr_reject(&graph->ir, "\"%s\" already has the greatest rank, %d", d.source->name, FR_MAX_RANK);
    check_axis(&d, axis, d.shape.rank + 1);
    for (int later = axis; later < d.shape.rank; later++)
        d.shape.size[++d.maps[later].along] = d.source->shape.size[later];
    d.shape.rank++;
    d.shape.size[axis] = resolve_size(graph, size, "the size of the new axis", 0);
    return finish_view(&d, "broadcast");
}

fr_value fr_stretch_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value size)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    draft d = start_along(graph, source, axis);
    d.maps[axis].scale = d.shape.size[axis];
    d.shape.size[axis] = resolve_size(graph, size, "the stretched size", 0);
    d.maps[axis].divisor = fr_operate(g, d.shape.size[axis], FR_GREATER, fr_literal(g, 1));
    return finish_view(&d, "stretch");
}
