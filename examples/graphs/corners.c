/* Harris corners from picture to sorted list, with the list's length on the device throughout. */
#include "graphs.h"

#include <math.h>

static fr_value windowed_product(fr_graph *g, fr_value a, fr_value b, const corner_settings *s)
{
    return fr_gaussian(g, fr_multiply(g, a, b), s->sigma < 0.5 ? INFINITY : s->sigma, s->taps);
}

/* A rank-0 constant as precise as `like`. */
static fr_value real(fr_graph *g, fr_value like, double number)
{
    return fr_type_of(g, like) == FR_F64 ? fr_constant(g, fr_scalar(FR_F64, &number)) : fr_float(g, number);
}

static fr_value half_size(fr_graph *g, fr_value value, int axis)
{
    return fr_extent(g, fr_size_of(g, value, axis), FR_CEIL_DIV, fr_int(g, 2));
}

corner_list find_corners(fr_graph *g, fr_value grey, const corner_settings *s)
{
    const fr_value ix = fr_gradient(g, grey, FR_AXIS_X), iy = fr_gradient(g, grey, FR_AXIS_Y);
    const fr_value xx = windowed_product(g, ix, ix, s);
    const fr_value xy = windowed_product(g, ix, iy, s);
    const fr_value yy = windowed_product(g, iy, iy, s);
    const fr_value response = fr_harris_response(g, xx, xy, yy, real(g, grey, s->k));

    const fr_value peaks = fr_local_maxima(g, response);
    const fr_value least = real(g, grey, s->max_corners ? 0 : s->min_response);
    const fr_value margin = fr_int(g, s->taps / 2 + 2);
    const fr_value keep = fr_map(
        g, fr_kernel_desc(.name = "keep",
                          FR_INPUTS(fr_point("peak", peaks), fr_point("R", response),
                                    fr_point("least", least), fr_point("margin", margin)),
                          FR_OUTPUTS(fr_out("keep", FR_U8)),
                          .glsl = "ivec2 to_edge = min(fr_pos, fr_size - 1 - fr_pos);\n"
                                  "keep = R >= least && min(to_edge.x, to_edge.y) >= margin ? peak : 0u;"));

    /* No 2 x 2 block holds two strict maxima, so this capacity never loses one. */
    const fr_value capacity =
        fr_extent(g, half_size(g, grey, FR_AXIS_X), FR_TIMES, half_size(g, grey, FR_AXIS_Y));
    fr_value scores = {0};
    const fr_value found =
        fr_compact(g, fr_compact_desc(.keep = keep, .capacity = capacity, FR_PAYLOADS({response, &scores})));

    /* The compaction is in reading order and the sort is stable, which settles ties. */
    corner_list best = {0};
    const fr_value limit = s->max_corners ? fr_int(g, s->max_corners) : capacity;
    best.scores = fr_top_k(g, limit, scores, FR_PAYLOADS({found, &best.positions}));
    return best;
}
