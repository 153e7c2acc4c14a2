/* Pipelines as a user might first write them, which the scheduler's costs were not fitted to. */
#include "answers.h"

#include <math.h>

enum { UNSHARP_TAPS = 7, CHAIN_STAGES = 8 };
static const double unsharp_sigma = 1.5;

static float *random_image(problem *p)
{
    float *image = random_floats(elements_in(p->shape), 4);
    p->inputs[0] = (plane){"image", FR_F32, image};
    return image;
}

static void unsharp_graph(fr_graph *g, const problem *p)
{
    (void)p;
    const fr_value image = fr_input(g, "image", FR_F32, 2), amount = fr_param(g, "amount", FR_F32);
    const fr_value soft = fr_gaussian(g, image, unsharp_sigma, UNSHARP_TAPS);
    fr_output(
        g, "result",
        fr_map(g, fr_kernel_desc(.name = "sharpen",
                                 FR_INPUTS(fr_point("I", image), fr_point("soft", soft),
                                           fr_point("amount", amount)),
                                 FR_OUTPUTS(fr_out("o", FR_F32)), .glsl = "o = I + amount * (I - soft);")));
}

static void solve_unsharp(problem *p)
{
    const float *image = random_image(p), *taps = gaussian_taps(unsharp_sigma, UNSHARP_TAPS);
    const float amount = (float)parameter_of(p, "amount");
    float *result = correlated(p, image, taps, taps, UNSHARP_TAPS);
    for (size_t i = elements_in(p->shape); i--;)
        result[i] = image[i] + amount * (image[i] - result[i]);
    p->answers[0] = (plane){"result", FR_F32, result};
}

static void chain_graph(fr_graph *g, const problem *p)
{
    (void)p;
    fr_value value = fr_input(g, "image", FR_F32, 2);
    for (int stage = 0; stage < CHAIN_STAGES; stage++)
        value = fr_map(g, fr_kernel_desc(.name = "link", FR_INPUTS(fr_stencil("a", value, 2, 2)),
                                         FR_OUTPUTS(fr_out("o", FR_F32)),
                                         .glsl = "for (int j = -2; j <= 2; j++)\n"
                                                 "    for (int i = -2; i <= 2; i++)\n"
                                                 "        o += float((i + 3) * (j + 3)) / 225.0 * a(i, j);"));
    fr_output(g, "result", value);
}

static void solve_chain(problem *p)
{
    static const float ramp[] = {1.F / 15, 2.F / 15, 3.F / 15, 4.F / 15, 5.F / 15};
    const float *result = random_image(p);
    for (int stage = 0; stage < CHAIN_STAGES; stage++)
        result = correlated(p, result, ramp, ramp, COUNT_OF(ramp));
    p->answers[0] = (plane){"result", FR_F32, result};
}

/* Poisson's equation, with the image as both the right-hand side and the first guess, and 0 outside. */
static void jacobi_graph(fr_graph *g, const problem *p)
{
    (void)p;
    const fr_value f = fr_input(g, "image", FR_F32, 2);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_U32)));
    const fr_value u = fr_loop_state(g, loop, f);
    const fr_value next =
        fr_map(g, fr_kernel_desc(.name = "relax",
                                 FR_INPUTS(fr_with_fill(fr_stencil("u", u, 1, 1), 0), fr_point("f", f)),
                                 FR_OUTPUTS(fr_out("o", FR_F32)),
                                 .glsl = "o = 0.25 * (f + u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1));"));
    fr_loop_next(g, u, next);
    fr_loop_end(g, loop);
    fr_output(g, "result", fr_loop_result(g, u));
}

static void solve_jacobi(problem *p)
{
    const int width = (int)p->shape.size[0], count = (int)elements_in(p->shape);
    const float *f = random_image(p), *u = f;
    float *fields[] = {new_memory((size_t)count, sizeof(float)), new_memory((size_t)count, sizeof(float))};
    for (int step = (int)parameter_of(p, "steps"); step > 0; step--) {
        for (int row = 0; row < count; row += width)
            for (int i = row; i < row + width; i++)
                fields[step % 2][i] =
                    (f[i] + (i > row ? u[i - 1] : 0) + (i + 1 < row + width ? u[i + 1] : 0) +
                     (row ? u[i - width] : 0) + (row + width < count ? u[i + width] : 0)) /
                    4;
        u = fields[step % 2];
    }
    p->answers[0] = (plane){"result", FR_F32, u};
}

static void compete(const problem *p)
{
    enter_compilers(p, enter_freshet(p), 1, NULL);
}

/* Only the long axis is scaled. */
static int64_t scaled_length(double length)
{
    return (int64_t)ceil(length * settings.scale);
}

static void compete_on_thin_shapes(const problem *p)
{
    const contestant *square = enter_program("a square", p, &settings.schedule);
    const fr_shape shapes[] = {{2, {3, scaled_length(300000)}}, {2, {scaled_length(1000000), 1}}};
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        problem thin = *p;
        thin.shape = shapes[i];
        const char *name = new_text("%s", fr_shape_name(thin.shape).text);
        at_most(enter_program(name, posed(thin), &settings.schedule), square, 3);
    }
}

const problem unsharp_case = {
    "an unsharp mask with a 7 x 7 Gaussian",
    {2, {1536, 2560}},
    {{"amount", 1.5}},
    .leeway = {1e-5},
    .graph = unsharp_graph,
    .solve = solve_unsharp,
    .compete = compete,
};
const problem chain_case = {
    "a chain of eight 5 x 5 stencils",
    {2, {1536, 2048}},
    .leeway = {1e-5},
    .graph = chain_graph,
    .solve = solve_chain,
    .compete = compete,
};
const problem jacobi_case = {
    "40 Jacobi steps",     {2, {1536, 2048}},     {{"steps", 40}},    .leeway = {1e-5},
    .graph = jacobi_graph, .solve = solve_jacobi, .compete = compete,
};
const problem thin_case = {
    "40 Jacobi steps on thin shapes and on a square",
    {2, {1024, 1024}},
    {{"steps", 40}},
    .leeway = {1e-5},
    .graph = jacobi_graph,
    .solve = solve_jacobi,
    .compete = compete_on_thin_shapes,
};
