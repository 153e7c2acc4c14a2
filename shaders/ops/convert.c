/* Conversion between element types, and products. */
#include "builder.h"

fr_value fr_convert_at(const char *where, fr_graph *graph, fr_value source, fr_type scalar)
{
    const fr_type from = fr_type_of(graph, source);
    if (!from)
        return fr_graph_fail(where, graph, "fr_convert was given the null value");
    if (scalar < FR_U8 || scalar > FR_F64)
        return fr_graph_fail(where, graph, "fr_convert takes a scalar type such as FR_U8, not %s",
                             fr_type_name(scalar));
    if (FR_SCALAR(from) == scalar)
        return source;
    return fr_map_at(where, graph,
                     fr_kernel_desc(.name = "convert", FR_INPUTS(fr_point("a", source)),
                                    FR_OUTPUTS(fr_out("o", FR_VEC(scalar, FR_COMPONENTS(from)))),
                                    .glsl = "o = fr_cast(o, a);"));
}

fr_value fr_multiply_at(const char *where, fr_graph *graph, fr_value a, fr_value b)
{
    const fr_type type = fr_real_type(graph, a), other = fr_type_of(graph, b);
    if (FR_COMPONENTS(other) != 1 && FR_COMPONENTS(other) != FR_COMPONENTS(type))
        return fr_graph_fail(where, graph, "fr_multiply cannot multiply %s by %s",
                             fr_type_name(fr_type_of(graph, a)), fr_type_name(other));
    return fr_map_at(where, graph,
                     fr_kernel_desc(.name = "product", FR_INPUTS(fr_point("a", a), fr_point("b", b)),
                                    FR_OUTPUTS(fr_out("o", type)),
                                    .glsl = "o = fr_typeof(o)(a) * fr_typeof(o)(b);"));
}
