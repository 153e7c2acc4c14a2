/* Canny's edges against plain C, in which hysteresis is a flood fill. */
#include "graphs.h"
#include "harness.h"
#include "plain.h"

#include <math.h>

enum { W = 83, H = 29, N = W * H, LOW = 25, HIGH = 80 };

static double gx[N], gy[N];

static double slope(int x, int y)
{
    return x < 0 || y < 0 || x >= W || y >= H
               ? 0
               : sqrt(gx[y * W + x] * gx[y * W + x] + gy[y * W + x] * gy[y * W + x]);
}

static bool is_crest(int x, int y)
{
    static const int steps[4][2] = {{1, 0}, {1, 1}, {0, 1}, {-1, 1}};
    const int *d = steps[(lround(atan2(gy[y * W + x], gx[y * W + x]) / atan(1)) + 4) % 4];
    return slope(x, y) > slope(x - d[0], y - d[1]) && slope(x, y) >= slope(x + d[0], y + d[1]);
}

static void flood(uint8_t *edges, int x, int y)
{
    if (slope(x, y) < LOW || edges[y * W + x] || !is_crest(x, y))
        return;
    edges[y * W + x] = 255;
    for (int n = 0; n < 9; n++)
        flood(edges, x + n % 3 - 1, y + n / 3 - 1);
}

/* Whole-numbered pictures make every comparison exact. Returns the number of edge pixels. */
static int expect_plain_edges(fr_program *program, const float *image)
{
    for (int i = 0; i < N; i++)
        gx[i] = gy[i] = image[i];
    for (int axis = 0; axis < 2; axis++) {
        plain_convolve(axis ? gy : gx, W, H, axis, (double[]){0.5, 0, -0.5}, 3);
        plain_convolve(axis ? gy : gx, W, H, !axis, (double[]){0.25, 0.5, 0.25}, 3);
    }
    uint8_t want[N] = {0}, got[N];
    for (int i = 0; i < N; i++)
        if (slope(i % W, i / W) >= HIGH)
            flood(want, i % W, i / W);

    assert_ok(fr_write(program, "in", fr_array(FR_F32, image, W, H), &error));
    assert_ok(fr_run(program, &error));
    assert_ok(fr_read(program, "out", fr_array(FR_U8, got, W, H), &error));
    assert_memory_equal(got, want, N);
    int count = 0;
    for (int i = 0; i < N; i++)
        count += got[i] != 0;
    return count;
}

static void weak_edges_count_only_if_joined_to_strong_ones(void **state)
{
    fr_graph *g = fr_graph_create("canny");
    fr_output(g, "out", canny_edges(g, fr_input(g, "in", FR_F32, 2), fr_float(g, LOW), fr_float(g, HIGH)));
    fr_program *program = compile(state, g);

    float image[N] = {0};
    assert_int_equal(expect_plain_edges(program, image), 0);
    /* Two steps across the picture: the upper one is strong at its left end only, and the lower one nowhere.
     */
    for (int i = 10 * W; i < N; i++)
        image[i] = (float)((i % W < 10 ? 200 - 14 * (i % W) : 60) + (i >= 20 * W ? 60 : 0));
    assert_in_range(expect_plain_edges(program, image), W, W + 10);
    fill_noise(image, N, 1);
    assert_in_range(expect_plain_edges(program, image), N / 20, N / 2);
    fr_program_destroy(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {IN_EACH_SCHEDULE(weak_edges_count_only_if_joined_to_strong_ones)};
    return RUN_TESTS(tests);
}
