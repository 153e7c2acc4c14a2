/* Reads through affine maps, and views, which are stages that do nothing else. */
#include "graph/ir.h"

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
