/* Conjugate gradients: a loop of four states, whose scalars and stop condition never leave the device. */
#include "graphs.h"

static fr_value dot(fr_graph *g, fr_value a, fr_value b)
{
    return fr_reduce(g, fr_multiply(g, a, b), NULL);
}

/* y + (top / bottom) * x, where `sign` is 1 or -1. */
static fr_value add_scaled(fr_graph *g, fr_value y, int sign, fr_value top, fr_value bottom, fr_value x)
{
    const fr_value ratio =
        fr_formula(g, FR_F32, "bottom > 0.0 ? way * top / bottom : 0.0", fr_point("way", fr_float(g, sign)),
                   fr_point("top", top), fr_point("bottom", bottom));
    return fr_formula(g, FR_F32, "y + a * x", fr_point("a", ratio), fr_point("x", x), fr_point("y", y));
}

static fr_value laplacian(fr_graph *g, fr_value u)
{
    return fr_map(g, fr_kernel_desc(.name = "laplacian", FR_INPUTS(fr_with_fill(fr_stencil("u", u, 1, 1), 0)),
                                    FR_OUTPUTS(fr_out("o", FR_F32)),
                                    .glsl = "o = 4.0 * u(0, 0) - u(-1, 0) - u(1, 0) - u(0, -1) - u(0, 1);"));
}

/* With <=, a right-hand side of zero stops before the first step. */
static fr_value is_small(fr_graph *g, fr_value rr, fr_value ff, fr_value tolerance)
{
    return fr_formula(g, FR_U32, "rr <= tolerance * tolerance * ff", fr_point("rr", rr), fr_point("ff", ff),
                      fr_point("tolerance", tolerance));
}

poisson_solution solve_poisson(fr_graph *g, fr_value f, fr_value tolerance, fr_value most_steps)
{
    const fr_value ff = dot(g, f, f);
    const fr_value zeros = fr_zeros_like(g, FR_F32, f);

    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.name = "descent", .count = most_steps));
    const fr_value u = fr_named(g, "u", fr_loop_state(g, loop, zeros));
    const fr_value residual = fr_named(g, "residual", fr_loop_state(g, loop, f));
    const fr_value direction = fr_named(g, "direction", fr_loop_state(g, loop, f));
    const fr_value rr = fr_named(g, "rr", fr_loop_state(g, loop, ff));
    fr_loop_until(g, loop, is_small(g, rr, ff, tolerance));

    const fr_value response = laplacian(g, direction), curvature = dot(g, direction, response);
    const fr_value next_residual = add_scaled(g, residual, -1, rr, curvature, response);
    const fr_value next_rr = dot(g, next_residual, next_residual);
    fr_loop_next(g, u, add_scaled(g, u, 1, rr, curvature, direction));
    fr_loop_next(g, residual, next_residual);
    fr_loop_next(g, direction, add_scaled(g, next_residual, 1, next_rr, rr, direction));
    fr_loop_next(g, rr, next_rr);
    fr_loop_end(g, loop);

    return (poisson_solution){fr_loop_result(g, u), fr_loop_steps(g, loop),
                              is_small(g, fr_loop_result(g, rr), ff, tolerance)};
}
