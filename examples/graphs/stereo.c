/* Block matching: a loop over the disparities that keeps the best so far, so memory does not grow with them.
 */
#include "graphs.h"

#include <math.h>

/* A limited horizontal slope, which a difference in brightness between the cameras hardly changes. */
static fr_value texture(fr_graph *g, fr_value grey)
{
    const fr_value slope = fr_sobel(g, grey, FR_AXIS_X, 1);
    return fr_map(g, fr_kernel_desc(.name = "limit", FR_INPUTS(fr_point("slope", slope)),
                                    FR_OUTPUTS(fr_out("o", FR_I8)),
                                    .glsl = "o = fr_cast(o, trunc(slope));\n"
                                            "o = clamp(o, -31, 31);"));
}

/* The sum over each window of |left(x, y) - right(x - d, y)|. */
static fr_value cost_at(fr_graph *g, fr_value left, fr_value right, fr_value d, fr_value radius)
{
    const fr_value offset = fr_map(g, fr_kernel_desc(.name = "offset", FR_INPUTS(fr_point("d", d)),
                                                     FR_OUTPUTS(fr_out("o", FR_I32)), .glsl = "o = -d;"));
    const fr_value shifted =
        fr_view(g, right,
                fr_view_desc(.size = {fr_size_of(g, left, FR_AXIS_X), fr_size_of(g, left, FR_AXIS_Y)},
                             FR_AXES({.offset = offset, .border = FR_CONSTANT})));
    const fr_value difference = fr_map(
        g, fr_kernel_desc(.name = "difference", FR_INPUTS(fr_point("left", left), fr_point("right", shifted)),
                          FR_OUTPUTS(fr_out("o", FR_U8)), .glsl = "o = uint(abs(left - right));"));
    return fr_window(g, difference, fr_window_desc(.radius = {radius, radius}, .border = FR_CONSTANT));
}

static fr_value best_disparity(fr_graph *g, fr_value left, fr_value right, fr_value radius, fr_value first,
                               fr_value count)
{
    fr_value none = {0};
    const fr_value worst = fr_map(
        g, fr_kernel_desc(.name = "start", FR_OUTPUTS(fr_out("cost", FR_U32), fr_out_to("d", FR_I16, &none)),
                          .like = left, .glsl = "cost = ~0u;"));

    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.name = "disparities", .count = count));
    const fr_value least = fr_loop_state(g, loop, worst), best = fr_loop_state(g, loop, none);
    const fr_value d =
        fr_map(g, fr_kernel_desc(.name = "candidate",
                                 FR_INPUTS(fr_point("first", first), fr_point("i", fr_loop_index(g, loop))),
                                 FR_OUTPUTS(fr_out("d", FR_I32)), .glsl = "d = first + i;"));
    const fr_value cost = cost_at(g, left, right, d, radius);
    fr_value next_best = {0};
    fr_loop_next(g, least,
                 fr_map(g, fr_kernel_desc(.name = "keep",
                                          FR_INPUTS(fr_point("cost", cost), fr_point("d", d),
                                                    fr_point("least", least), fr_point("best", best)),
                                          FR_OUTPUTS(fr_out("next_least", FR_U32),
                                                     fr_out_to("next_best", FR_I16, &next_best)),
                                          .glsl = "next_least = min(cost, least);\n"
                                                  "next_best = cost < least ? d : best;")));
    fr_loop_next(g, best, next_best);
    fr_loop_end(g, loop);
    return fr_loop_result(g, best);
}

fr_value match_blocks(fr_graph *g, fr_value left_grey, fr_value right_grey, int radius, fr_value first,
                      fr_value count)
{
    const fr_value r = fr_int(g, radius), left = texture(g, left_grey), right = texture(g, right_grey);
    const fr_value best = best_disparity(g, left, right, r, first, count);
    return fr_map(
        g, fr_kernel_desc(.name = "disparity",
                          FR_INPUTS(fr_point("best", best), fr_point("radius", r), fr_point("first", first),
                                    fr_point("count", count), fr_point("nothing", fr_float(g, NAN))),
                          FR_OUTPUTS(fr_out("o", FR_F32)),
                          .glsl = "ivec2 before = fr_pos - ivec2(max(first + count - 1, 0), 0);\n"
                                  "ivec2 after = fr_size - 1 - fr_pos + ivec2(min(first, 0), 0);\n"
                                  "ivec2 room = min(before, after);\n"
                                  "o = min(room.x, room.y) >= radius ? float(best) : nothing;"));
}
