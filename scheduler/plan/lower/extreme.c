/* FR_ARGMIN and FR_ARGMAX. Each element is paired with its place, the pairs are reduced like any other value,
 * and the place that is left is unpacked. */
#include "scheduler/plan/lower/lower.h"

#include "extreme.glsl.h"

/* The reduced axes, in order. */
typedef struct {
    char names[FR_MAX_RANK];
    int count;
} axis_list;

static const char *extreme_helpers(ir *g, const collective *how, int words)
{
    return fr_format(g->arena,
                     "#define WIDE %d\n#define FLOAT %d\n#define NUMBER %s\n#define BETTER %c\n"
                     "#define FOUND uvec%d\n#define CHOICE bvec%d\n%s",
                     how->type == FR_F64, how->type == FR_F32, how->type == FR_I32 ? "int" : "uint",
                     how->op == FR_ARGMIN ? '<' : '>', words, words, extreme_glsl);
}

static value *add_pairs(ir *g, value *source, const collective *of_pairs, axis_list axes)
{
    const char *rest = "0";
    for (int i = axes.count - 1; i > 0; i--)
        rest = fr_format(g->arena, "(%s * fr_size.%c + fr_pos.%c)", rest, axes.names[i], axes.names[i]);
    const char *body = fr_format(
        g->arena,
        "found = mix(nothing(), FOUND(BITS(element), ivec2(fr_pos.%c, %s)), CHOICE(element == element));",
        axes.names[0], rest);
    node *stage = fr_new_stage(g, "place elements", source->shape,
                               (kernel){.helpers = of_pairs->helpers, .body = body});
    fr_add_input(g, stage, "element", source, FR_POINT);
    return fr_add_result(g, stage, "found", of_pairs->type);
}

static value *add_places(const lowering *job, value *best, const char *helpers, axis_list axes)
{
    ir *g = job->ir;
    const domain shape = job->sources.items[0]->shape;
    const int first = fr_register_words(job->how.type);
    text place = {.arena = g->arena}, rest = {.arena = g->arena};
    fr_append(&place, "found[%d]", first);
    fr_append(&rest, "found[%d]", first + 1);
    for (int i = 1; i < axes.count; i++) {
        fr_append(&place, ", %s %% max(size_%c, 1)", rest.chars, axes.names[i]);
        fr_append(&rest, " / max(size_%c, 1)", axes.names[i]);
    }
    const char *body = fr_format(
        g->arena, "place = is_nothing(found) ? fr_typeof(place)(-1) : fr_typeof(place)(%s);", place.chars);
    node *stage = fr_new_stage(g, fr_operator_name(job->how.op), job->shape,
                               (kernel){.helpers = helpers, .body = body});
    fr_add_input(g, stage, "found", best, FR_POINT);
    FOR_AXES (axis, shape.rank)
        fr_add_input(g, stage, fr_format(g->arena, "size_%c", "xyzw"[axis]),
                     fr_extent_value(g, shape.size[axis]), FR_POINT);
    return fr_add_result(g, stage, "place", FR_VEC(FR_I32, axes.count));
}

value *fr_find_extremes(const lowering *job, value *source)
{
    ir *g = job->ir;
    const collective *how = &job->how;
    axis_list axes = {0};
    FOR_AXES (axis, source->shape.rank)
        if (how->axes >> axis & 1)
            axes.names[axes.count++] = "xyzw"[axis];
    const int words = fr_register_words(how->type) + MIN(axes.count, 2);
    lowering of_pairs = *job;
    of_pairs.how = (collective){how->op,
                                how->axes,
                                .combine = "better(a, b)",
                                .identity = "nothing()",
                                .helpers = extreme_helpers(g, how, words),
                                .type = FR_VEC(FR_U32, words)};
    value *pairs = add_pairs(g, fr_add_conversion(g, source, how->type), &of_pairs.how, axes);
    return add_places(job, fr_reduce_axes(&of_pairs, pairs), of_pairs.how.helpers, axes);
}
