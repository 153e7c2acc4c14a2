/* Perona-Malik smoothing, whose weights change in every step. */
#include "bench.h"

#include <math.h>
#include <string.h>

static void graph(fr_graph *g, const problem *p)
{
    (void)p;
    const fr_value image = fr_input(g, "image", FR_F32, 2);
    const fr_diffusion_desc *diffusion =
        fr_diffusion_desc(.steps = fr_param(g, "steps", FR_U32), .kappa = fr_param(g, "kappa", FR_F32),
                          .rate = fr_param(g, "rate", FR_F32));
    fr_output(g, "result", fr_smooth(g, image, diffusion));
}

static void solve(problem *p)
{
    const size_t count = elements_in(p->shape), width = (size_t)p->shape.size[0];
    const float *image = random_floats(count, 5);
    const float kappa = (float)parameter_of(p, "kappa"), rate = (float)parameter_of(p, "rate");
    float *now = new_memory(count, sizeof *now), *next = new_memory(count, sizeof *next);
    memcpy(next, image, count * sizeof *next);
    for (int step = (int)parameter_of(p, "steps"); step > 0; step--) {
        memcpy(now, next, count * sizeof *now);
        for (size_t i = 0; i < count; i++) {
            const size_t neighbours[] = {(i + 1) % width ? i + 1 : i, i + width < count ? i + width : i};
            for (int axis = 0; axis < 2; axis++) {
                const float d = now[neighbours[axis]] - now[i],
                            flux = rate * d * expf(-d * d / (kappa * kappa));
                next[i] += flux;
                next[neighbours[axis]] -= flux;
            }
        }
    }
    p->inputs[0] = (plane){"image", FR_F32, image};
    p->answers[0] = (plane){"result", FR_F32, next};
}

static void compete(const problem *p)
{
    enter_compilers(p, enter_freshet(p), 1, NULL);
}

const problem denoise_case = {
    "20 steps of edge-keeping smoothing",
    {2, {1920, 1080}},
    .parameters = {{"steps", 20}, {"kappa", 0.5}, {"rate", 0.2}},
    .leeway = {1e-4},
    .graph = graph,
    .solve = solve,
    .compete = compete,
};
