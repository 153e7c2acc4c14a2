/* A fast Fourier transform: a loop whose count comes from a size, and whose kernel reads the step's index. */
#include "butterfly.glsl.h"
#include "graphs.h"

static fr_value transform_rows(fr_graph *g, fr_value signal)
{
    const fr_value passes = fr_log2(g, fr_size_of(g, signal, FR_AXIS_X));
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.name = "passes", .count = passes));
    const fr_value z = fr_loop_state(g, loop, signal), pass = fr_loop_index(g, loop);
    fr_loop_next(
        g, z,
        fr_map(g, fr_kernel_desc(.name = "butterfly", FR_INPUTS(fr_gather("z", z), fr_point("pass", pass)),
                                 FR_OUTPUTS(fr_out("next", FR_VEC(FR_F32, 2))), .like = z,
                                 .glsl = butterfly_glsl)));
    fr_loop_end(g, loop);
    return fr_loop_result(g, z);
}

fr_value fourier_transform(fr_graph *g, fr_value signal)
{
    for (int axis = 0; axis < 2; axis++)
        signal = fr_transpose(g, transform_rows(g, signal), FR_AXIS_X, FR_AXIS_Y);
    return signal;
}
