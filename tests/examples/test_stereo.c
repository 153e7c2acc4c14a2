/* Block matching against a plain C search. */
#include "graphs.h"
#include "harness.h"
#include "plain.h"

#include <math.h>

enum { W = 61, H = 17, N = W * H, RADIUS = 2 };
static double texture[2][N];

/* NaN if any window leaves a picture. */
static float plain_disparity(int x, int y, int first, int count)
{
    double least = INFINITY;
    int best = 0;
    for (int d = first; d < first + count; d++) {
        double cost = 0;
        for (int v = y - RADIUS; v <= y + RADIUS; v++)
            for (int u = x - RADIUS; u <= x + RADIUS; u++) {
                if (v < 0 || v >= H || u < 0 || u >= W || u - d < 0 || u - d >= W)
                    return NAN;
                cost += fabs(texture[0][v * W + u] - texture[1][v * W + u - d]);
            }
        best = cost < least ? d : best;
        least = fmin(least, cost);
    }
    return (float)best;
}

static void write_picture(fr_program *program, int side)
{
    float image[N];
    fill_noise(image, N, (uint32_t)side + 1);
    /* The flat rows at the top make every disparity tie. */
    for (int i = 0; i < N; i++)
        texture[side][i] = image[i] = i < 7 * W ? 0 : floorf(image[i] / 4) / 4;
    assert_ok(fr_write(program, side ? "right" : "left", fr_array(FR_F32, image, W, H), &error));
    plain_convolve(texture[side], W, H, 0, (double[]){1, 0, -1}, 3);
    plain_convolve(texture[side], W, H, 1, (double[]){1, 2, 1}, 3);
    for (int i = 0; i < N; i++)
        texture[side][i] = trunc(fmax(-31, fmin(texture[side][i], 31)));
}

static void every_range_of_disparities(void **state)
{
    fr_graph *g = fr_graph_create("stereo");
    fr_output(g, "out",
              match_blocks(g, fr_input(g, "left", FR_F32, 2), fr_input(g, "right", FR_F32, 2), RADIUS,
                           fr_param(g, "first", FR_I32), fr_param(g, "count", FR_I32)));
    fr_program *program = compile(state, g);
    write_picture(program, 0);
    write_picture(program, 1);

    static const int ranges[][2] = {{0, 16}, {3, 7}, {-4, 9}, {-9, 5}, {0, 1}, {0, 200}};
    uint64_t bytes = 0;
    for (size_t r = 0; r < sizeof ranges / sizeof *ranges; r++) {
        float got[N];
        assert_ok(fr_set(program, "first", ranges[r][0], &error));
        assert_ok(fr_set(program, "count", ranges[r][1], &error));
        assert_ok(fr_run(program, &error));
        assert_ok(fr_read(program, "out", fr_array(FR_F32, got, W, H), &error));
        for (int i = 0; i < N; i++) {
            const float want = plain_disparity(i % W, i / W, ranges[r][0], ranges[r][1]);
            assert_true(isnan(want) ? isnan(got[i]) : got[i] == want);
        }
        bytes = r ? bytes : fr_program_stats(program)->device_bytes;
        assert_true(fr_program_stats(program)->device_bytes <= bytes);
    }
    fr_program_destroy(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {IN_EACH_SCHEDULE(every_range_of_disparities)};
    return RUN_TESTS(tests);
}
