/* The wave equation by leapfrog: two states that trade places, and a value collected from every step. */
#include "graphs.h"

/* Ricker's wavelet, which peaks after one period. */
static fr_value pulse(fr_graph *g, fr_value time, fr_value period)
{
    return fr_map(g, fr_kernel_desc(.name = "pulse",
                                    FR_INPUTS(fr_point("time", time), fr_point("period", period)),
                                    FR_OUTPUTS(fr_out("o", FR_F32)),
                                    .glsl = "float t = 3.14159265 * min(float(time) / period - 1.0, 3.0);\n"
                                            "o = (1.0 - 2.0 * t * t) * exp(-t * t);"));
}

wave_record propagate_wave(fr_graph *g, const wave_setup *w)
{
    const fr_value still = fr_zeros_like(g, FR_F32, w->speed);

    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.name = "time", .count = w->steps));
    const fr_value now = fr_named(g, "now", fr_loop_state(g, loop, still));
    const fr_value before = fr_named(g, "before", fr_loop_state(g, loop, still));
    const fr_value push = pulse(g, fr_loop_index(g, loop), w->period);
    const fr_value next = fr_map(
        g,
        fr_kernel_desc(
                .name = "leapfrog",
                FR_INPUTS(fr_with_fill(fr_stencil("u", now, 1, 1), 0), fr_point("before", before),
                          fr_point("c", w->speed), fr_point("source", w->source), fr_point("push", push)),
                FR_OUTPUTS(fr_out("next", FR_F32)),
                .glsl = "float bend = u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1) - 4.0 * u(0, 0);\n"
                        "next = 2.0 * u(0, 0) - before + c * c * bend + (fr_pos == source ? push : 0.0);"));
    const fr_value heard =
        fr_formula(g, FR_F32, "u(receiver)", fr_gather("u", next), fr_point("receiver", w->receiver));
    const fr_value trace = fr_loop_collect(g, loop, heard);
    fr_loop_next(g, before, now);
    fr_loop_next(g, now, next);
    fr_loop_end(g, loop);
    return (wave_record){fr_loop_result(g, now), trace};
}
