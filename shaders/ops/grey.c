/* Brightness from colour. */
#include "builder.h"

/* The rank-0 weights of red, green and blue, with the scale folded in. */
static fr_value weights_of(const char *where, fr_graph *graph, const fr_grey_desc *desc)
{
    static const double luma[3] = {0.299, 0.587, 0.114};
    const double *w = desc->weights[0] || desc->weights[1] || desc->weights[2] ? desc->weights : luma;
    const double scale = desc->scale ? desc->scale : 1;
    const float scaled[3] = {(float)(w[0] * scale), (float)(w[1] * scale), (float)(w[2] * scale)};
    return fr_constant_at(where, graph, fr_scalar(FR_VEC(FR_F32, 3), scaled));
}

fr_value fr_grey_at(const char *where, fr_graph *graph, fr_value picture, const fr_grey_desc *desc)
{
    fr_grey_desc d = {0};
    if (!fr_op_read_desc(where, graph, "fr_grey", &d, sizeof d, desc))
        return (fr_value){0};
    const int components = FR_COMPONENTS(fr_type_of(graph, picture));
    const fr_value w =
        components >= 3 ? weights_of(where, graph, &d) : fr_float_at(where, graph, d.scale ? d.scale : 1);
    const char *glsl = components >= 3   ? "grey = w.r * float(c.r) + w.g * float(c.g) + w.b * float(c.b);"
                       : components == 2 ? "grey = w * float(c.x);"
                                         : "grey = w * float(c);";
    return fr_map_at(where, graph,
                     fr_kernel_desc(.name = "grey", FR_INPUTS(fr_point("c", picture), fr_point("w", w)),
                                    FR_OUTPUTS(fr_out("grey", FR_F32)), .glsl = glsl));
}

fr_value fr_grey_planes_at(const char *where, fr_graph *graph, fr_value red, fr_value green, fr_value blue,
                           const fr_grey_desc *desc)
{
    fr_grey_desc d = {0};
    if (!fr_op_read_desc(where, graph, "fr_grey_planes", &d, sizeof d, desc))
        return (fr_value){0};
    const fr_value planes[] = {red, green, blue};
    for (int i = 0; i < 3; i++)
        if (!fr_op_takes_scalars(where, graph, "fr_grey_planes", planes[i], 0, FR_MAX_RANK))
            return (fr_value){0};
    const fr_value w = weights_of(where, graph, &d);
    return fr_map_at(
        where, graph,
        fr_kernel_desc(.name = "grey",
                       FR_INPUTS(fr_point("red", red), fr_point("green", green), fr_point("blue", blue),
                                 fr_point("w", w)),
                       FR_OUTPUTS(fr_out("grey", FR_F32)),
                       .glsl = "grey = w.r * float(red) + w.g * float(green) + w.b * float(blue);"));
}
