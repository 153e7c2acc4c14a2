/* Box means, erosion, dilation and resizing against plain C. */
#include "harness.h"

#include <math.h>

enum { W = 23, H = 11, N = W * H, RADIUS = 3, SIDE = 2 * RADIUS + 1 };

static void mean_least_and_greatest(void **state)
{
    float noise[N], mean[N];
    uint8_t image[N], least[N], most[N];
    fill_noise(noise, N, 1);
    for (int i = 0; i < N; i++)
        image[i] = (uint8_t)noise[i];
    fr_graph *g = fr_graph_create("boxes");
    const fr_value in = fr_input(g, "in", FR_U8, 2), radius = fr_int(g, RADIUS);
    fr_output(g, "mean", fr_box(g, in, radius));
    fr_output(g, "least", fr_erode(g, in, radius));
    fr_output(g, "most", fr_dilate(g, in, fr_param(g, "radius", FR_I32)));
    fr_program *program = compile(state, g);
    assert_ok(fr_set(program, "radius", RADIUS, &error));
    assert_ok(fr_write(program, "in", fr_array(FR_U8, image, W, H), &error));
    assert_ok(fr_run(program, &error));
    assert_ok(fr_read(program, "mean", fr_array(FR_F32, mean, W, H), &error));
    assert_ok(fr_read(program, "least", fr_array(FR_U8, least, W, H), &error));
    assert_ok(fr_read(program, "most", fr_array(FR_U8, most, W, H), &error));
    fr_program_destroy(program);

    for (int i = 0; i < N; i++) {
        double sum = 0, low = INFINITY, high = 0;
        for (int n = 0; n < SIDE * SIDE; n++) {
            const double sample = image[clamp_index(i / W + n / SIDE - RADIUS, H) * W +
                                        clamp_index(i % W + n % SIDE - RADIUS, W)];
            sum += sample;
            low = fmin(low, sample);
            high = fmax(high, sample);
        }
        assert_float_equal(mean[i], sum / (SIDE * SIDE), 1e-4);
        assert_true(least[i] == low && most[i] == high);
    }
}

/* The share of source element `from` in element `to`. */
static double share(int from, int old_size, int to, int size)
{
    const double ratio = (double)old_size / size, centre = (to + 0.5) * ratio - 0.5;
    double own = 0, total = 0;
    for (int i = -2 * old_size; i < 3 * old_size; i++) {
        const double weight = fmax(1 - fabs(i - centre) / fmax(ratio, 1), 0);
        own += clamp_index(i, old_size) == from ? weight : 0;
        total += weight;
    }
    return own / total;
}

static void resizing_up_and_down(void **state)
{
    static const int sizes[][2] = {{W, H}, {40, 4}, {5, 17}, {1, 1}};
    float image[N], got[N];
    fill_noise(image, N, 2);
    fr_graph *g = fr_graph_create("resize");
    fr_output(g, "out",
              fr_resize(g, fr_input(g, "in", FR_F32, 2), fr_param(g, "w", FR_I32), fr_param(g, "h", FR_I32)));
    fr_program *program = compile(state, g);
    assert_ok(fr_write(program, "in", fr_array(FR_F32, image, W, H), &error));
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        const int w = sizes[s][0], h = sizes[s][1];
        assert_ok(fr_set(program, "w", w, &error));
        assert_ok(fr_set(program, "h", h, &error));
        assert_ok(fr_run(program, &error));
        assert_ok(fr_read(program, "out", fr_array(FR_F32, got, w, h), &error));
        double want[N] = {0};
        for (int to = 0; to < w * h; to++)
            for (int from = 0; from < N; from++)
                want[to] += image[from] * share(from % W, W, to % w, w) * share(from / W, H, to / w, h);
        assert_close(got, want, w * h, 1e-5);
    }
    fr_program_destroy(program);
}

static void a_line_of_pairs_doubles_linearly(void **state)
{
    const uint8_t pairs[] = {0, 40, 100, 0};
    float got[8];
    fr_graph *g = fr_graph_create("line");
    evaluate(state, g, fr_resize_axis(g, fr_input(g, "in", FR_VEC(FR_U8, 2), 1), 0, fr_int(g, 4)),
             fr_array(FR_VEC(FR_U8, 2), pairs, 2), fr_array(FR_VEC(FR_F32, 2), got, 4));
    assert_close(got, ((double[]){0, 40, 25, 30, 75, 10, 100, 0}), 8, 1e-6);
}

static void a_thumbnail_counts_every_pixel(void **state)
{
    enum { SIZE = 1200, SMALL = 3 };
    static uint8_t stripes[SIZE * SIZE];
    for (int i = 0; i < SIZE * SIZE; i++)
        stripes[i] = i / SIZE % 2 ? 200 : 0;
    float got[SMALL * 300];
    fr_graph *g = fr_graph_create("thumbnail");
    evaluate(state, g, fr_resize(g, fr_input(g, "in", FR_U8, 2), fr_int(g, 300), fr_int(g, SMALL)),
             fr_array(FR_U8, stripes, SIZE, SIZE), fr_array(FR_F32, got, 300, SMALL));
    for (int x = 0; x < 300; x++)
        assert_float_equal(got[300 + x], 100, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EACH_SCHEDULE(mean_least_and_greatest),
        IN_EACH_SCHEDULE(resizing_up_and_down),
        cmocka_unit_test(a_line_of_pairs_doubles_linearly),
        cmocka_unit_test(a_thumbnail_counts_every_pixel),
    };
    return RUN_TESTS(tests);
}
