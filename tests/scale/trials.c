/* Graphs that cross slabs and ranks in every way. */
#include "trials.h"

#include <stdlib.h>

#define kernel(body, ...)                                                                                    \
    fr_map(g, fr_kernel_desc(FR_INPUTS(__VA_ARGS__), FR_OUTPUTS(fr_out("o", FR_U32)), .glsl = (body)))

static fr_value mix(fr_graph *g, fr_value a, fr_border border)
{
    return kernel("o = 3u * a(0, -1) + 5u * a(1, 2) + 7u * a(-1, 0) + uint(fr_pos.y * fr_size.y);",
                  fr_with_border(fr_with_reach(fr_stencil("a", a, 1, 1), 1, -1, 2), border));
}

static fr_value borders(fr_graph *g, fr_value a)
{
    return mix(g, mix(g, mix(g, a, FR_MIRROR), FR_CONSTANT), FR_CLAMP);
}

static fr_value wrap(fr_graph *g, fr_value a)
{
    return mix(g, a, FR_WRAP);
}

static fr_value bytes(fr_graph *g, fr_value a)
{
    const fr_value narrow = fr_formula(g, FR_U8, "a >> 24", fr_point("a", a));
    const fr_value line =
        fr_sweep(g, NULL,
                 fr_kernel_desc(FR_INPUTS(fr_stencil("a", narrow, 5)), FR_OUTPUTS(fr_out("o", FR_U32)),
                                .glsl = "o = 3u * o + a(5);"));
    return kernel("o = a(-3) + 3u * b(2);", fr_stencil("a", narrow, 3), fr_stencil("b", line, 2));
}

static fr_value volume(fr_graph *g, fr_value a)
{
    const fr_value mixed = kernel("o = a(0, 1, -1) + 3u * a(-1, 0, 1);", fr_stencil("a", a, 1, 1, 1));
    return fr_scan(g, mixed, fr_fold_desc(.axes = FR_Z));
}

static fr_value steps(fr_graph *g, fr_value a)
{
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 43)));
    const fr_value s = fr_loop_state(g, loop, a);
    fr_loop_next(g, s,
                 kernel("o = s(0, -1) + 3u * s(1, 1) + a * uint(turn);", fr_stencil("s", s, 1, 1),
                        fr_point("a", a), fr_point("turn", fr_loop_index(g, loop))));
    fr_loop_end(g, loop);
    return fr_loop_result(g, s);
}

/* A front that starts in the first part, and crosses into the last. */
static fr_value front(fr_graph *g, fr_value a)
{
    const fr_value seed = kernel("o = fr_pos == ivec2(3, 70) ? a : 0u;", fr_point("a", a));
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 451)));
    const fr_value s = fr_loop_state(g, loop, seed);
    fr_loop_next(g, s,
                 kernel("uint near = s(0, -1) | s(1, 0) | s(-1, 0); o = s(0, 0) == 0u && near != 0u ? near + "
                        "a % 8u : s(0, 0);",
                        fr_stencil("s", s, 1, 1), fr_point("a", a)));
    fr_loop_end(g, loop);
    return fr_loop_result(g, s);
}

static fr_value until(fr_graph *g, fr_value a)
{
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 200)));
    const fr_value s = fr_loop_state(g, loop, a);
    fr_loop_until(g, loop, kernel("o = uint(sum % 13u == 5u);", fr_point("sum", fr_reduce(g, s, NULL))));
    fr_loop_next(g, s, mix(g, s, FR_CLAMP));
    fr_loop_end(g, loop);
    return fr_loop_result(g, s);
}

static fr_value row_sums(fr_graph *g, fr_value a)
{
    return fr_reduce(g, a, fr_fold_desc(.axes = FR_X));
}

static fr_value greatest(fr_graph *g, fr_value a)
{
    return kernel("o = uint(p.y * 1000 + p.x);",
                  fr_point("p", fr_reduce(g, a, fr_fold_desc(.op = FR_ARGMAX))));
}

/* Its bits depend on the order of the additions. */
static fr_value float_sum(fr_graph *g, fr_value a)
{
    const fr_value sum =
        fr_reduce(g, fr_formula(g, FR_F32, "a >> 8", fr_point("a", a)), fr_fold_desc(.axes = FR_Y));
    return kernel("o = floatBitsToUint(sum);", fr_point("sum", sum));
}

static fr_value long_scan(fr_graph *g, fr_value a)
{
    return fr_scan(g, a, NULL);
}

/* Its chunks' results fill more than a packet, so slabs and ranks cut their fold too. */
static fr_value float_scan(fr_graph *g, fr_value a)
{
    const fr_value floats = fr_formula(g, FR_F32, "a >> 8", fr_point("a", a));
    const fr_value sums = fr_scan(g, floats, fr_fold_desc(.axes = FR_X << (fr_rank_of(g, a) - 1)));
    return kernel("o = floatBitsToUint(sum) ^ floatBitsToUint(total);", fr_point("sum", sums),
                  fr_point("total", fr_reduce(g, floats, NULL)));
}

static fr_value upward(fr_graph *g, fr_value a)
{
    return fr_sweep(g, fr_sweep_desc(.along = FR_Y, .reverse = 1, .start = "o = 9u;"),
                    fr_kernel_desc(FR_INPUTS(fr_stencil("a", a, 0, 1)), FR_OUTPUTS(fr_out("o", FR_U32)),
                                   .glsl = "o = 3u * o + a(0, -1);"));
}

static fr_value windows(fr_graph *g, fr_value a)
{
    const fr_value sums = fr_window(g, a, fr_window_desc(.radius[1] = fr_int(g, 7), .border = FR_MIRROR));
    return fr_window(g, sums, fr_window_desc(.op = FR_MAX, .radius[1] = fr_int(g, 6)));
}

static fr_value views(fr_graph *g, fr_value a)
{
    const fr_value padded = fr_pad(g, a, 1, fr_int(g, 9), fr_int(g, 4), FR_REFLECT, 0);
    const fr_value half = fr_extent(g, fr_size_of(g, a, 1), FR_CEIL_DIV, fr_int(g, 2));
    return mix(g, fr_stretch(g, fr_flip(g, padded, 1), 1, half), FR_CLAMP);
}

static fr_value gather(fr_graph *g, fr_value a)
{
    return kernel("o = a(ivec2(uvec2(p, p >> 12) % uvec2(fr_size)));", fr_point("p", a), fr_gather("a", a));
}

static fr_value scatter(fr_graph *g, fr_value a)
{
    const fr_value target = fr_formula(g, FR_I32, "a % uint(fr_size)", fr_point("a", a));
    return fr_scatter(g, fr_scatter_desc(.base = a, .target = target, .value = a));
}

static fr_value compact(fr_graph *g, fr_value a)
{
    fr_value kept;
    fr_compact(
        g, fr_compact_desc(.keep = kernel("o = a >> 9 & 3u;", fr_point("a", a)), FR_PAYLOADS({a, &kept})));
    return kernel("o = a(-1) + 3u * a(1);", fr_stencil("a", kept, 1));
}

#define PICTURE                                                                                              \
    {                                                                                                        \
        2,                                                                                                   \
        {                                                                                                    \
            21, 601                                                                                          \
        }                                                                                                    \
    }
#define LINE                                                                                                 \
    {                                                                                                        \
        1,                                                                                                   \
        {                                                                                                    \
            14001                                                                                            \
        }                                                                                                    \
    }

const trial trials[] = {
    {"borders", borders, PICTURE, NULL},
    {"bytes", bytes, LINE, NULL},
    {"volume", volume, {3, {3, 5, 701}}, NULL},
    {"steps", steps, PICTURE, NULL},
    {"until", until, PICTURE, NULL},
    {"row sums", row_sums, PICTURE, NULL},
    {"greatest", greatest, PICTURE, NULL},
    {"float sum", float_sum, PICTURE, NULL},
    {"long scan", long_scan, LINE, NULL},
    {"float scan of a line", float_scan, {1, {150001}}, NULL},
    {"float scan of columns", float_scan, {2, {5, 13001}}, NULL},
    {"upward", upward, PICTURE, NULL},
    {"windows", windows, PICTURE, NULL},
    {"views", views, PICTURE, NULL},
    {"front", front, PICTURE, NULL},
    {"wrap", wrap, PICTURE, "anywhere in \"a\""},
    {"gather", gather, PICTURE, "anywhere in \"a\""},
    {"scatter", scatter, LINE, "\"scatter\""},
    {"compact", compact, PICTURE, "trials.c"},
    {0},
};

bool few_trials;

const trial *next_trial(const trial *t)
{
    for (int i = few_trials ? 3 : 1; i && t->name; i--)
        t++;
    return t;
}

fr_graph *trial_graph(const trial *t)
{
    fr_graph *g = fr_graph_create(t->name);
    fr_output(g, "o", t->build(g, fr_input(g, "a", FR_U32, (int)t->shape.rank)));
    return g;
}

uint32_t trial_element(int64_t number)
{
    const uint64_t bits = ((uint64_t)number + 1) * 0x9E3779B97F4A7C15U;
    return (uint32_t)((bits ^ bits >> 29) * 0xBF58476D1CE4E5B9U >> 32);
}

int64_t count_elements(fr_shape shape)
{
    int64_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= shape.size[axis];
    return count;
}

static fr_array *array_of(const uint32_t *data, fr_shape shape, fr_array *place)
{
    *place = (fr_array){sizeof *place, FR_U32, data, shape, {0}};
    return place;
}

fr_status run_trial(const trial *t, fr_program *program, int64_t first, int64_t count, outcome *result,
                    fr_error *error)
{
    fr_array array;
    fr_shape part = t->shape;
    part.size[part.rank - 1] = 1;
    const int64_t layer = count_elements(part);
    part.size[part.rank - 1] = count;
    uint32_t *input = calloc((size_t)(layer * count) + 1, sizeof *input);
    for (int64_t i = 0; input && i < layer * count; i++)
        input[i] = trial_element(first * layer + i);
    fr_status status = fr_write(program, "a", array_of(input, part, &array), error);
    free(input);

    *result = (outcome){0};
    status = status ? status : fr_run(program, error);
    status = status ? status : fr_output_shape(program, "o", &result->shape, error);
    if (status != FR_OK)
        return status;
    result->data = calloc((size_t)count_elements(result->shape) + 1, sizeof *result->data);
    return fr_read(program, "o", array_of(result->data, result->shape, &array), error);
}
