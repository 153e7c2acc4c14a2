/* The segmentation problem that the pmlseg, memory and until cases share. */
#include "spread.h"

#include <math.h>
#include <string.h>

/* The yardstick has these built in. */
static const float kappa_squared = 0.1F, rate = 0.2F, low = 0.02F, high = 0.98F;

spread_problem new_spread_problem(int side)
{
    const size_t pixels = (size_t)side * (size_t)side;
    const float *image = random_floats(pixels, 1), *seeds = random_floats(pixels, 2);
    return (spread_problem){side, image, seeds, new_stream(image, fr_shape(side, side)),
                            new_stream(seeds, fr_shape(side, side))};
}

static float weight(float difference)
{
    return rate * expf(-difference * difference / kappa_squared);
}

/* An array with a row of zeros before and after it, so that every element has four neighbours. */
static float *new_plane(int side)
{
    return (float *)new_memory((size_t)side * (size_t)(side + 2), sizeof(float)) + side;
}

float *spread_answer(const spread_problem *problem, int steps)
{
    const int side = problem->side, pixels = side * side;
    const float *image = problem->image;
    float *east = new_plane(side), *south = new_plane(side), *now = new_plane(side), *next = new_plane(side);
    for (int i = 0; i < pixels; i++) {
        east[i] = (i + 1) % side ? weight(image[i + 1] - image[i]) : 0;
        south[i] = i + side < pixels ? weight(image[i + side] - image[i]) : 0;
    }
    memcpy(now, problem->seeds, (size_t)pixels * sizeof *now);
    for (int step = 0; step < steps; step++) {
        for (int i = 0; i < pixels; i++) {
            const float flow = east[i] * (now[i + 1] - now[i]) + east[i - 1] * (now[i - 1] - now[i]) +
                               south[i] * (now[i + side] - now[i]) +
                               south[i - side] * (now[i - side] - now[i]);
            next[i] = image[i] >= low && image[i] < high ? now[i] + flow : 0;
        }
        float *const old = now;
        now = next;
        next = old;
    }
    return now;
}

fr_program *spread_program(const spread_problem *problem, int steps, const fr_compile_desc *schedule)
{
    fr_graph *g = fr_graph_create("pmlseg");
    const fr_value image = fr_input(g, "image", FR_F32, 2), seeds = fr_input(g, "seeds", FR_F32, 2);
    const fr_diffusion_desc *diffusion =
        fr_diffusion_desc(.steps = fr_param(g, "steps", FR_U32), .kappa = fr_param(g, "kappa", FR_F32),
                          .rate = fr_param(g, "rate", FR_F32), .low = fr_param(g, "low", FR_F32),
                          .high = fr_param(g, "high", FR_F32));
    fr_output(g, "field", fr_spread(g, image, seeds, diffusion));

    fr_program *program = new_program(g, schedule);
    MUST(fr_bind(program, "image", problem->image_stream, &error));
    MUST(fr_bind(program, "seeds", problem->seed_stream, &error));
    MUST(fr_set(program, "steps", steps, &error));
    MUST(fr_set(program, "kappa", sqrtf(kappa_squared), &error));
    MUST(fr_set(program, "rate", rate, &error));
    MUST(fr_set(program, "low", low, &error));
    MUST(fr_set(program, "high", high, &error));
    return program;
}
