/* Canny's edge detector, whose hysteresis is a loop that stops when a step changes nothing. */
#include "graphs.h"
#include "link.glsl.h"
#include "thin.glsl.h"

static fr_value hysteresis(fr_graph *g, fr_value crests)
{
    /* Every step but the last links a pixel, so this count is never the reason to stop. */
    const fr_value pixels =
        fr_extent(g, fr_size_of(g, crests, FR_AXIS_X), FR_TIMES, fr_size_of(g, crests, FR_AXIS_Y));
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.name = "hysteresis", .count = pixels));
    const fr_value strength = fr_loop_state(g, loop, crests);
    fr_loop_next(g, strength,
                 fr_map(g, fr_kernel_desc(.name = "link", FR_INPUTS(fr_stencil("strength", strength, 1, 1)),
                                          FR_OUTPUTS(fr_out("next", FR_U8)), .glsl = link_glsl)));
    fr_loop_until_fixed(g, loop);
    fr_loop_end(g, loop);
    return fr_loop_result(g, strength);
}

fr_value canny_edges(fr_graph *g, fr_value grey, fr_value low, fr_value high)
{
    const fr_value gx = fr_sobel(g, grey, FR_AXIS_X, 1.0 / 8), gy = fr_sobel(g, grey, FR_AXIS_Y, 1.0 / 8);
    const fr_value squared =
        fr_formula(g, FR_F32, "gx * gx + gy * gy", fr_point("gx", gx), fr_point("gy", gy));
    const fr_value crests = fr_map(
        g, fr_kernel_desc(.name = "thin",
                          FR_INPUTS(fr_with_fill(fr_stencil("m", squared, 1, 1), 0), fr_point("gx", gx),
                                    fr_point("gy", gy), fr_point("low", low), fr_point("high", high)),
                          FR_OUTPUTS(fr_out("strength", FR_U8)), .glsl = thin_glsl));
    const fr_value linked = hysteresis(g, crests);
    return fr_formula(g, FR_U8, "strength == 2u ? 255 : 0", fr_point("strength", linked));
}
