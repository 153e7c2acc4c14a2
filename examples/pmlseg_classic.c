/* The first form of pmlseg, after BrookGPU's: a self-check and a timing, from one program at two sizes. */
#include "pmlseg_classic.h"

#include "common/tool.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static fr_graph *classic_graph(void)
{
    fr_graph *g = fr_graph_create("pmlseg");
    const fr_value image = fr_input(g, "image", FR_F32, 2), seeds = fr_input(g, "seeds", FR_F32, 2);
    const fr_value steps = fr_param(g, "steps", FR_I32);
    fr_output(g, "field",
              fr_spread(g, image, seeds, fr_diffusion_desc(.steps = steps, .kappa = fr_float(g, 0.3))));
    return g;
}

/* Turns `field` from seeds into the result, and returns the seconds that the run took. */
static double segment(fr_program *program, const fr_array *image, const fr_array *field, int steps)
{
    check(fr_set(program, "steps", steps, &error));
    check(fr_write(program, "image", image, &error));
    check(fr_write(program, "seeds", field, &error));
    const double seconds = run(program);
    check(fr_read(program, "field", field, &error));
    lap("download");
    return seconds;
}

static void check_self(fr_program *program)
{
    enum { WIDTH = 10, HEIGHT = 8, X = 5, Y = 3, STEPS = 4 };
    /* What Brook's program expects of a flat image, by distance from the seed along y and x. */
    static const float expected[HEIGHT][WIDTH] = {
        {0.098F, 0.064F, 0.035F, 0.006F, 0.003F},
        {0.064F, 0.058F, 0.019F, 0.006F},
        {0.035F, 0.019F, 0.010F},
        {0.006F, 0.006F},
        {0.003F},
    };
    float image[HEIGHT * WIDTH] = {0}, field[HEIGHT * WIDTH] = {[Y * WIDTH + X] = 1};
    segment(program, fr_array(FR_F32, image, WIDTH, HEIGHT), fr_array(FR_F32, field, WIDTH, HEIGHT), STEPS);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            const float got = field[y * WIDTH + x], wanted = expected[abs(y - Y)][abs(x - X)];
            if (!(fabsf(got - wanted) <= 0.005F))
                fail("the self-check failed: %g at %d,%d, where %g is right", got, x, y, wanted);
        }
    puts("self-check passed");
}

void run_classic(int width, int height, int iterations)
{
    check_size("WIDTH x HEIGHT", fr_shape(width, height));
    fr_program *program = compile(classic_graph());
    check_self(program);

    const size_t pixels = (size_t)width * (size_t)height;
    float *image = allocate(pixels, sizeof *image), *field = allocate(pixels, sizeof *field);
    unsigned short state[3] = {0};
    for (size_t i = 0; i < pixels; i++)
        image[i] = (float)erand48(state);
    const fr_array *image_array = fr_array(FR_F32, image, width, height);
    const fr_array *field_array = fr_array(FR_F32, field, width, height);

    /* A driver may finish compiling a shader at its first use, so a short run comes before the timed one. */
    enum { WARM_UP_STEPS = 17 };
    segment(program, image_array, field_array, iterations < WARM_UP_STEPS ? iterations : WARM_UP_STEPS);
    field[(size_t)(height / 2) * (size_t)width + (size_t)(width / 2)] = 1;
    lap("set-up");
    const double seconds = segment(program, image_array, field_array, iterations);

    /* Counted from the formula, whatever the schedule saves: 7 operations for each of 4 neighbours and 2 for
     * the update; I and S are read, and S is written. */
    enum { FLOPS = 4 * 7 + 2, BYTES = 3 * sizeof(float) };
    const double updates_per_second = (double)pixels * iterations / seconds;
    printf("%d x %d, %d iterations\n", width, height, iterations);
    printf("%12.3f ms in total\n", 1e3 * seconds);
    printf("%12.3f ms per iteration\n", 1e3 * seconds / iterations);
    printf("%12.1f MFlops\n", updates_per_second * FLOPS / 1e6);
    printf("%12.1f MB/s of effective bandwidth\n", updates_per_second * BYTES / 1e6);
    finish(program);
    free(image);
    free(field);
}
