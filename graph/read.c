/* Reads through affine maps, and views, which are stages that do nothing else. */
#include "graph/ir.h"

#include <math.h>

void fr_same_axes(view_axis maps[FR_MAX_RANK])
{
    FOR_AXES (axis, FR_MAX_RANK)
        maps[axis] = (view_axis){.along = axis};
}

static map_term add_term(ir *g, node *stage, const char *name, value *v, int otherwise)
{
    if (!v || (v->extent && v->extent->kind == EXTENT_LITERAL))
        return (map_term){.number = v ? (int)v->extent->number : otherwise};
    fr_add_input(g, stage, name, v, FR_POINT);
    return (map_term){.input = stage->inputs.count};
}

static affine_map add_map(ir *g, node *stage, const char *prefix, const view_axis *given)
{
    value *scale = given->scale ? fr_extent_value(g, given->scale) : NULL;
    value *divisor = given->divisor ? fr_extent_value(g, given->divisor) : NULL;
    affine_map map = {.along = given->along, .scale = {.number = 1}};
    if (map.along >= 0)
        map.scale = add_term(g, stage, fr_format(g->arena, "%s_scale", prefix), scale, 1);
    map.offset = add_term(g, stage, fr_format(g->arena, "%s_offset", prefix), given->offset, 0);
    map.divisor = add_term(g, stage, fr_format(g->arena, "%s_divisor", prefix), divisor, 1);
    if (fr_is_literal(map.scale, 0))
        map = (affine_map){NO_AXIS, {.number = 1}, map.offset, map.divisor};
    return map;
}

input *fr_add_mapped_input(ir *g, node *stage, const char *name, value *source, const view_axis *maps,
                           double fill)
{
    input *in = fr_add_input(g, stage, name, source, FR_POINT);
    in->aligned = false;
    in->fill = fr_narrow(source->type, fill);
    FOR_AXES (axis, source->shape.rank) {
        in->map[axis] = add_map(g, stage, fr_format(g->arena, "%s_%c", name, "xyzw"[axis]), &maps[axis]);
        in->border[axis] = maps[axis].border;
        in->before[axis] = in->beyond[axis] = UNBOUNDED;
    }
    return in;
}

value *fr_add_view(ir *g, const char *name, value *source, domain shape, const view_axis *maps, double fill)
{
    node *stage = fr_new_stage(g, name, shape, (kernel){.body = "to = from;"});
    fr_add_mapped_input(g, stage, "from", source, maps, fill);
    value *result = fr_add_result(g, stage, "to", source->type);
    result->name = fr_format(g->arena, "%s(%.64s)", name, source->name);
    return result;
}

bool fr_is_literal(map_term t, int number)
{
    return !t.input && t.number == number;
}

bool fr_looks_outside(const input *in, int axis)
{
    return in->lo[axis] || in->hi[axis] || in->before[axis] || in->beyond[axis];
}

static bool uses_fill(const input *in)
{
    FOR_AXES (axis, FR_MAX_RANK)
        if (in->border[axis] == FR_CONSTANT)
            return true;
    return !in->aligned && in->source->shape.rank; /* its source may be empty */
}

bool fr_same_border(const input *a, const input *b, int ignored)
{
    FOR_AXES (axis, FR_MAX_RANK)
        if (axis != ignored && fr_looks_outside(a, axis) && fr_looks_outside(b, axis) &&
            a->border[axis] != b->border[axis])
            return false;
    const bool same_fill =
        isnan(a->fill) ? isnan(b->fill) : a->fill == b->fill && !signbit(a->fill) == !signbit(b->fill);
    return same_fill || !uses_fill(a) || !uses_fill(b);
}

const input *fr_merge_borders(arena *memory, const input *a, const input *b)
{
    if (!a)
        return b;
    input *both = CLONE(memory, a);
    both->fill = uses_fill(a) ? a->fill : b->fill;
    FOR_AXES (axis, FR_MAX_RANK) {
        both->border[axis] = fr_looks_outside(a, axis) ? a->border[axis] : b->border[axis];
        both->lo[axis] = MIN(a->lo[axis], b->lo[axis]);
        both->hi[axis] = MAX(a->hi[axis], b->hi[axis]);
        both->before[axis] = MAX(a->before[axis], b->before[axis]);
        both->beyond[axis] = MAX(a->beyond[axis], b->beyond[axis]);
    }
    return both;
}
