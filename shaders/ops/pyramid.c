/* The steps between the levels of a Gaussian or Laplacian pyramid, after Burt and Adelson. */
#include "builder.h"
#include "pyramid_down.glsl.h"
#include "pyramid_up.glsl.h"

#include <freshet/view.h>

static bool has_axes(const char *where, fr_graph *graph, const char *op, fr_value value, fr_axes axes)
{
    if (!fr_is_axis_set(axes)) {
        fr_graph_fail(where, graph, "%s takes its axes by name, such as FR_AXIS_X | FR_AXIS_Y, and not %u",
                      op, axes);
        return false;
    }
    for (int axis = 0; axis < FR_MAX_RANK; axis++)
        if (axes & FR_NTH_AXIS(axis) && !fr_op_has_axis(where, graph, op, value, FR_NTH_AXIS(axis)))
            return false;
    return true;
}

static fr_value half_size(const char *where, fr_graph *graph, fr_value value, int axis)
{
    const fr_value size = fr_size_of_at(where, graph, value, FR_NTH_AXIS(axis));
    return fr_extent_at(where, graph, size, FR_CEIL_DIV, fr_int_at(where, graph, 2));
}

/* A view that gives one axis a new size and a map, and leaves the others alone. */
static fr_value resample(const char *where, fr_graph *graph, fr_value source, int axis, fr_value size,
                         fr_axis_map map)
{
    fr_axis_map maps[FR_MAX_RANK] = {0};
    maps[axis] = map;
    fr_view_desc *view = fr_view_desc(.axes = {maps, (uint32_t)axis + 1, sizeof *maps});
    for (int i = 0; i < fr_rank_of(graph, source); i++)
        view->size[i] = i == axis ? size : fr_size_of_at(where, graph, source, FR_NTH_AXIS(i));
    return fr_view_at(where, graph, source, view);
}

/* A stage that reads `taps` elements along an axis, the last of them 2 ahead. */
static fr_value filter(const char *where, fr_graph *graph, const char *name, fr_value source, int axis,
                       int taps, const char *glsl)
{
    if (!source.id)
        return source;
    const line_macros macros = fr_line_macros(fr_rank_of(graph, source), axis, taps);
    return fr_map_at(where, graph,
                     fr_kernel_desc(.name = name, FR_INPUTS(fr_line_stencil("a", source, axis, 3 - taps, 2)),
                                    FR_OUTPUTS(fr_out("o", fr_real_type(graph, source))),
                                    .helpers = macros.text, .glsl = glsl));
}

fr_value fr_pyramid_down_at(const char *where, fr_graph *graph, fr_value source, fr_axes axes)
{
    static const char *const names[FR_MAX_RANK] = {"down_x", "down_y", "down_z", "down_w"};
    if (!has_axes(where, graph, "fr_pyramid_down", source, axes))
        return (fr_value){0};
    /* Dropping whole rows is cheaper than dropping elements within a row, so x waits for the least data. */
    for (int axis = FR_MAX_RANK - 1; axis >= 0; axis--) {
        if (!(axes & FR_NTH_AXIS(axis)))
            continue;
        const fr_value smooth = filter(where, graph, names[axis], source, axis, 5, pyramid_down_glsl);
        source = resample(where, graph, smooth, axis, half_size(where, graph, source, axis),
                          (fr_axis_map){.scale = fr_int_at(where, graph, 2)});
    }
    return source;
}

/* A kernel must have the shape of its point input, so this stage makes a run fail unless `coarse` has half
 * the size of `like`. Nothing reads the stage, so it is never dispatched. */
static void require_half(const char *where, fr_graph *graph, fr_value coarse, fr_value like, fr_axes axes)
{
    fr_kernel_desc *kernel =
        fr_kernel_desc(.name = "half of fr_pyramid_up's `like`", FR_INPUTS(fr_point("a", coarse)),
                       FR_OUTPUTS(fr_out("o", FR_U32)), .glsl = "");
    for (int axis = 0; axis < fr_rank_of(graph, coarse); axis++)
        kernel->size[axis] = axes & FR_NTH_AXIS(axis)
                                 ? half_size(where, graph, like, axis)
                                 : fr_size_of_at(where, graph, coarse, FR_NTH_AXIS(axis));
    fr_map_at(where, graph, kernel);
}

fr_value fr_pyramid_up_at(const char *where, fr_graph *graph, fr_value source, fr_axes axes, fr_value like)
{
    static const char *const names[FR_MAX_RANK] = {"up_x", "up_y", "up_z", "up_w"};
    if (!has_axes(where, graph, "fr_pyramid_up", source, axes) ||
        !has_axes(where, graph, "fr_pyramid_up's `like`", like, axes))
        return (fr_value){0};
    require_half(where, graph, source, like, axes);
    for (int axis = 0; axis < FR_MAX_RANK; axis++) {
        if (!(axes & FR_NTH_AXIS(axis)))
            continue;
        const fr_value size = fr_size_of_at(where, graph, like, FR_NTH_AXIS(axis));
        const fr_value doubled =
            resample(where, graph, source, axis, size, (fr_axis_map){.divisor = fr_int_at(where, graph, 2)});
        source = filter(where, graph, names[axis], doubled, axis, 4, pyramid_up_glsl);
    }
    return source;
}
