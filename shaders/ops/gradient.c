/* Derivatives along one axis. */
#include "builder.h"
#include "sobel.glsl.h"

fr_value fr_gradient_at(const char *where, fr_graph *graph, fr_value source, int axis)
{
    static const char *const names[] = {"gradient_x", "gradient_y", "gradient_z", "gradient_w"};
    if (!fr_op_has_axis(where, graph, "fr_gradient", source, axis))
        return (fr_value){0};
    axis = fr_axis_index(axis);
    const line_macros macros = fr_line_macros(fr_rank_of(graph, source), axis, 3);
    return fr_map_at(
        where, graph,
        fr_kernel_desc(.name = names[axis], FR_INPUTS(fr_line_stencil("a", source, axis, -1, 1)),
                       FR_OUTPUTS(fr_out("o", fr_real_type(graph, source))), .helpers = macros.text,
                       .glsl = "o = 0.5 * (fr_typeof(o)(ALONG(a, 1)) - fr_typeof(o)(ALONG(a, -1)));"));
}

fr_value fr_sobel_at(const char *where, fr_graph *graph, fr_value source, int axis, double scale)
{
    if (fr_rank_of(graph, source) != 2)
        return fr_graph_fail(where, graph, "fr_sobel takes rank 2, not %d; fr_gradient takes any",
                             fr_rank_of(graph, source));
    if (!fr_op_has_axis(where, graph, "fr_sobel", source, axis))
        return (fr_value){0};
    axis = fr_axis_index(axis);
    const fr_type type = fr_real_type(graph, source);
    const fr_value factor = FR_SCALAR(type) == FR_F64
                                ? fr_constant_at(where, graph, fr_scalar(FR_F64, &scale))
                                : fr_float_at(where, graph, scale);
    return fr_map_at(
        where, graph,
        fr_kernel_desc(.name = axis ? "sobel_y" : "sobel_x",
                       FR_INPUTS(fr_stencil("a", source, 1, 1), fr_point("scale", factor)),
                       FR_OUTPUTS(fr_out("o", type)),
                       .helpers = axis ? "#define AT(i, j) a(j, i)\n" : "#define AT(i, j) a(i, j)\n",
                       .glsl = sobel_glsl));
}
