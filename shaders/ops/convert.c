/* Conversion between element types, and products. */
#include "builder.h"
#include "convert.glsl.h"

#include <stdio.h>

#define TO_UINT "#define TO uint\n#define LEAST 0u\n#define GREATEST 0xFFFFFFFFu\n"
#define TO_INT "#define TO int\n#define LEAST (-0x7FFFFFFF - 1)\n#define GREATEST 0x7FFFFFFF\n"

/* The kernel converts between the wide types; storing its output saturates to a narrow one. */
static const struct {
    const char *from, *to;
} macros[] = {
    [FR_U8] = {"", TO_UINT},
    [FR_U16] = {"", TO_UINT},
    [FR_U32] = {"", TO_UINT},
    [FR_I8] = {"#define SIGNED\n", TO_INT},
    [FR_I16] = {"#define SIGNED\n", TO_INT},
    [FR_I32] = {"#define SIGNED\n", TO_INT},
    [FR_F16] = {"#define REAL float\n", "#define TO float\n"},
    [FR_F32] = {"#define REAL float\n", "#define TO float\n"},
    [FR_F64] = {"#define REAL double\n", "#define TO double\n"},
};

static const char *const bodies[] = {
    "o = one(a);",
    "o = fr_typeof(o)(one(a.x), one(a.y));",
    "o = fr_typeof(o)(one(a.x), one(a.y), one(a.z));",
    "o = fr_typeof(o)(one(a.x), one(a.y), one(a.z), one(a.w));",
};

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

    char helpers[sizeof convert_glsl + 128];
    (void)snprintf(helpers, sizeof helpers, "%s%s%s", macros[FR_SCALAR(from)].from, macros[scalar].to,
                   convert_glsl);
    return fr_map_at(where, graph,
                     fr_kernel_desc(.name = "convert", FR_INPUTS(fr_point("a", source)),
                                    FR_OUTPUTS(fr_out("o", FR_VEC(scalar, FR_COMPONENTS(from)))),
                                    .helpers = helpers, .glsl = bodies[FR_COMPONENTS(from) - 1]));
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
