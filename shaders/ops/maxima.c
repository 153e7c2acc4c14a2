/* Strict local maxima. */
#include "builder.h"
#include "maxima.glsl.h"

fr_value fr_local_maxima_at(const char *where, fr_graph *graph, fr_value source)
{
    if (!fr_op_takes_scalars(where, graph, "fr_local_maxima", source, 1, 3))
        return (fr_value){0};
    const int rank = fr_rank_of(graph, source);
    return fr_map_at(where, graph,
                     fr_kernel_desc(.name = "maxima",
                                    FR_INPUTS(fr_stencil("a", source, 1, rank > 1, rank > 2)),
                                    FR_OUTPUTS(fr_out("peak", FR_U8)), .glsl = maxima_glsl));
}
