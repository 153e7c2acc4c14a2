/* Convolution with a kernel that does not separate. */
#include "builder.h"
#include "convolve.glsl.h"
#include "neighbours.glsl.h"

#include <stdio.h>

fr_value fr_convolve_at(const char *where, fr_graph *graph, fr_value source, const fr_array *kernel)
{
    const int rank = fr_rank_of(graph, source);
    const fr_value table = fr_constant_at(where, graph, kernel);
    if (!fr_op_takes_scalars(where, graph, "fr_convolve's kernel", table, 1, 3))
        return (fr_value){0};
    if (kernel->shape.rank != rank)
        return fr_graph_fail(where, graph, "fr_convolve: the source has rank %d, but the kernel has rank %d",
                             rank, (int)kernel->shape.rank);

    const int64_t x = kernel->shape.size[0], y = rank > 1 ? kernel->shape.size[1] : 1,
                  z = rank > 2 ? kernel->shape.size[2] : 1;
    if (x * y * z < 1 || x * y * z > FR_MAX_TAPS)
        return fr_graph_fail(where, graph, "fr_convolve takes 1 to %d taps, not %lld", FR_MAX_TAPS,
                             (long long)x * y * z);
    fr_operand box = fr_stencil("a", source, 0);
    for (int axis = 0; axis < rank; axis++)
        box = fr_with_reach(box, FR_NTH_AXIS(axis), -(((int)kernel->shape.size[axis] - 1) / 2),
                            (int)kernel->shape.size[axis] / 2);

    char helpers[sizeof neighbours_glsl + 96];
    (void)snprintf(helpers, sizeof helpers, "#define TAPS_X %d\n#define TAPS_Y %d\n#define TAPS_Z %d\n%s",
                   (int)x, (int)y, (int)z, neighbours_glsl);
    return fr_map_at(where, graph,
                     fr_kernel_desc(.name = "convolve", FR_INPUTS(box, fr_gather("tap", table)),
                                    FR_OUTPUTS(fr_out("o", fr_real_type(graph, source))), .helpers = helpers,
                                    .glsl = convolve_glsl));
}
