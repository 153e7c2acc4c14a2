/* The Harris corner response. */
#include "builder.h"
#include "harris.glsl.h"

fr_value fr_harris_response_at(const char *where, fr_graph *graph, fr_value xx, fr_value xy, fr_value yy,
                               fr_value k)
{
    return fr_map_at(where, graph,
                     fr_kernel_desc(.name = "response",
                                    FR_INPUTS(fr_point("xx", xx), fr_point("xy", xy), fr_point("yy", yy),
                                              fr_point("k", k)),
                                    FR_OUTPUTS(fr_out("response", fr_real_type(graph, xx))),
                                    .glsl = harris_glsl));
}

fr_value fr_harris_at(const char *where, fr_graph *graph, fr_value grey, fr_value k)
{
    if (fr_rank_of(graph, grey) != 2)
        return fr_graph_fail(where, graph, "fr_harris takes rank 2, not %d", fr_rank_of(graph, grey));
    const fr_value ix = fr_sobel_at(where, graph, grey, FR_AXIS_X, 1.0 / 12);
    const fr_value iy = fr_sobel_at(where, graph, grey, FR_AXIS_Y, 1.0 / 12);
    const fr_value xx = fr_sum3_at(where, graph, fr_multiply_at(where, graph, ix, ix));
    const fr_value xy = fr_sum3_at(where, graph, fr_multiply_at(where, graph, ix, iy));
    const fr_value yy = fr_sum3_at(where, graph, fr_multiply_at(where, graph, iy, iy));
    return fr_harris_response_at(where, graph, xx, xy, yy, k);
}
