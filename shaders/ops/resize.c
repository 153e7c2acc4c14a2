/* Linear resampling that does not alias. */
#include "builder.h"
#include "resize.glsl.h"

#include <stdio.h>

fr_value fr_resize_axis_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value size)
{
    static const char *const names[] = {"resize_x", "resize_y", "resize_z", "resize_w"};
    if (!fr_op_has_axis(where, graph, "fr_resize_axis", source, axis) ||
        !fr_op_takes_scalars(where, graph, "a resize's size", size, 0, 0))
        return (fr_value){0};
    axis = fr_axis_index(axis);
    const int rank = fr_rank_of(graph, source);
    char macros[96] = "#define POSITION int\n#define ON_AXIS(p) p\n";
    if (rank > 1)
        (void)snprintf(macros, sizeof macros, "#define POSITION ivec%d\n#define ON_AXIS(p) p[%d]\n", rank,
                       axis);

    const fr_value old_size = fr_size_of_at(where, graph, source, FR_NTH_AXIS(axis));
    fr_kernel_desc *kernel =
        fr_kernel_desc(.name = names[axis], FR_INPUTS(fr_gather("a", source), fr_point("old_size", old_size)),
                       FR_OUTPUTS(fr_out("o", fr_real_type(graph, source))), .helpers = macros,
                       .glsl = resize_glsl);
    for (int i = 0; i < rank; i++)
        kernel->size[i] = i == axis ? size : fr_size_of_at(where, graph, source, FR_NTH_AXIS(i));
    return fr_map_at(where, graph, kernel);
}

fr_value fr_resize_at(const char *where, fr_graph *graph, fr_value source, fr_value width, fr_value height)
{
    if (!fr_op_has_axis(where, graph, "fr_resize", source, FR_AXIS_Y))
        return (fr_value){0};
    return fr_resize_axis_at(where, graph, fr_resize_axis_at(where, graph, source, FR_AXIS_Y, height),
                             FR_AXIS_X, width);
}
