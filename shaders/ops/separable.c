/* Filters that work along one axis at a time. */
#include "builder.h"
#include "convolve_axis.glsl.h"

#include <math.h>

fr_value fr_sum3_at(const char *where, fr_graph *graph, fr_value source)
{
    static const char *const names[FR_MAX_RANK] = {"sum_x", "sum_y", "sum_z", "sum_w"};
    if (!fr_op_has_axis(where, graph, "fr_sum3", source, FR_AXIS_X))
        return (fr_value){0};
    const int rank = fr_rank_of(graph, source);
    for (int axis = 0; axis < rank; axis++) {
        const line_macros macros = fr_line_macros(rank, axis, 3);
        source = fr_map_at(
            where, graph,
            fr_kernel_desc(.name = names[axis], FR_INPUTS(fr_line_stencil("a", source, axis, -1, 1)),
                           FR_OUTPUTS(fr_out("o", fr_real_type(graph, source))), .helpers = macros.text,
                           .glsl = "o = fr_typeof(o)(ALONG(a, -1)) + ALONG(a, 0) + ALONG(a, 1);"));
    }
    return source;
}

static fr_value tap_table(const char *where, fr_graph *graph, fr_type type, const double *taps, int count)
{
    if (FR_SCALAR(type) == FR_F64)
        return fr_constant_at(where, graph, fr_array(FR_F64, taps, count));
    float narrow[FR_MAX_TAPS];
    for (int f = 0; f < count; f++)
        narrow[f] = (float)taps[f];
    return fr_constant_at(where, graph, fr_array(FR_F32, narrow, count));
}

fr_value fr_convolve_axis_at(const char *where, fr_graph *graph, fr_value source, int axis,
                             const double *taps, int count)
{
    static const char *const names[] = {"convolve_x", "convolve_y", "convolve_z", "convolve_w"};
    if (!fr_op_has_axis(where, graph, "a convolution", source, axis))
        return (fr_value){0};
    axis = fr_axis_index(axis);
    if (!taps || count < 1 || count > FR_MAX_TAPS)
        return fr_graph_fail(where, graph, "a convolution takes 1 to %d taps, not %d", FR_MAX_TAPS,
                             taps ? count : 0);

    const fr_type type = fr_real_type(graph, source);
    const fr_value table = tap_table(where, graph, type, taps, count);
    const line_macros macros = fr_line_macros(fr_rank_of(graph, source), axis, count);
    const fr_operand line = fr_line_stencil("a", source, axis, -((count - 1) / 2), count / 2);
    return fr_map_at(where, graph,
                     fr_kernel_desc(.name = names[axis], FR_INPUTS(line, fr_gather("tap", table)),
                                    FR_OUTPUTS(fr_out("o", type)), .helpers = macros.text,
                                    .glsl = convolve_axis_glsl));
}

fr_value fr_separable_at(const char *where, fr_graph *graph, fr_value source, const double *taps, int count)
{
    int axis = 0;
    do
        source = fr_convolve_axis_at(where, graph, source, FR_NTH_AXIS(axis), taps, count);
    while (++axis < fr_rank_of(graph, source));
    return source;
}

/* Fills `taps` and returns their number, or fails the graph and returns 0. */
static int gaussian_taps(const char *where, fr_graph *graph, const char *op, double sigma, int count,
                         double taps[FR_MAX_TAPS])
{
    const double wanted = count ? count : 2 * ceil(3 * sigma) + 1;
    if (wanted < 1 || wanted > FR_MAX_TAPS) {
        fr_graph_fail(where, graph, "%s takes 1 to %d taps, not %g", op, FR_MAX_TAPS, wanted);
        return 0;
    }
    count = (int)wanted;
    const int middle = (count - 1) / 2;
    double total = 0;
    for (int f = 0; f < count; f++) {
        const double t = (f - middle) / sigma;
        taps[f] = exp(-t * t / 2);
        total += taps[f];
    }
    for (int f = 0; f < count; f++)
        taps[f] /= total;
    return count;
}

fr_value fr_gaussian_at(const char *where, fr_graph *graph, fr_value source, double sigma, int count)
{
    if (!(sigma > 0))
        return fr_graph_fail(where, graph, "fr_gaussian takes a positive sigma, not %g", sigma);
    double taps[FR_MAX_TAPS];
    count = gaussian_taps(where, graph, "fr_gaussian", sigma, count, taps);
    return count ? fr_separable_at(where, graph, source, taps, count) : (fr_value){0};
}

fr_value fr_gaussian_axes_at(const char *where, fr_graph *graph, fr_value source, const double *sigmas,
                             int count)
{
    if (!fr_op_has_axis(where, graph, "fr_gaussian_axes", source, FR_AXIS_X))
        return (fr_value){0};
    if (!sigmas || count != fr_rank_of(graph, source))
        return fr_graph_fail(
            where, graph, "fr_gaussian_axes takes a sigma for each of the source's %d axes, but was given %d",
            fr_rank_of(graph, source), sigmas ? count : 0);
    const fr_type scalar = FR_SCALAR(fr_real_type(graph, source));
    for (int axis = 0; axis < count; axis++) {
        if (!(sigmas[axis] >= 0))
            return fr_graph_fail(where, graph, "fr_gaussian_axes takes sigmas of 0 or more, not %g",
                                 sigmas[axis]);
        if (sigmas[axis] == 0)
            continue;
        double taps[FR_MAX_TAPS];
        const int width = gaussian_taps(where, graph, "fr_gaussian_axes", sigmas[axis], 0, taps);
        if (!width)
            return (fr_value){0};
        source = fr_convolve_axis_at(where, graph, source, FR_NTH_AXIS(axis), taps, width);
    }
    /* If every sigma is 0, no filter has changed the type. */
    return fr_convert_at(where, graph, source, scalar);
}
