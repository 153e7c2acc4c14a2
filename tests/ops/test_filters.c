/* Gradients, sums, convolutions, Harris and maxima against plain C. */
#include "harness.h"
#include "plain.h"

#include <math.h>

enum { W = 37, H = 19, N = W * H };
static float image[N];
static double want[N];
static fr_graph *g;

/* Starts a graph, and the plain answer, from the same noise. */
static fr_value noise_input(void)
{
    fill_noise(image, N, 1);
    for (int i = 0; i < N; i++)
        want[i] = image[i];
    g = fr_graph_create("filter");
    return fr_input(g, "in", FR_F32, 2);
}

static void expect_wanted(void **state, fr_value result, double tolerance)
{
    float got[N];
    evaluate(state, g, result, fr_array(FR_F32, image, W, H), fr_array(FR_F32, got, W, H));
    assert_close(got, want, N, tolerance);
}

static void gradients(void **state)
{
    for (int axis = 0; axis < 2; axis++) {
        fr_value in = noise_input();
        plain_convolve(want, W, H, axis, (double[]){0.5, 0, -0.5}, 3);
        expect_wanted(state, fr_gradient(g, in, axis), 0);

        in = noise_input();
        plain_convolve(want, W, H, axis, (double[]){1, 0, -1}, 3);
        plain_convolve(want, W, H, !axis, (double[]){0.25, 0.5, 0.25}, 3);
        expect_wanted(state, fr_sobel(g, in, axis, 0.25), 0);
    }
}

static void unsigned_volumes_have_negative_gradients_and_wide_sums(void **state)
{
    const uint8_t column[] = {250, 200, 100};
    const fr_array *in = fr_array(FR_U8, column, 1, 1, 3);
    float got[3];
    g = fr_graph_create("gradient");
    evaluate(state, g, fr_gradient(g, fr_input(g, "in", FR_U8, 3), 2), in, fr_array(FR_F32, got, 1, 1, 3));
    assert_close(got, ((double[]){-25, -75, -50}), 3, 0);
    g = fr_graph_create("sum");
    evaluate(state, g, fr_sum3(g, fr_input(g, "in", FR_U8, 3)), in, fr_array(FR_F32, got, 1, 1, 3));
    assert_close(got, ((double[]){9 * 700, 9 * 550, 9 * 400}), 3, 0);
}

static void convolution_flips_lopsided_taps(void **state)
{
    const double taps[] = {1, 2, 4, -8, 16};
    for (int count = 4; count <= 5; count++) {
        const fr_value in = noise_input();
        plain_convolve(want, W, H, 0, taps, count);
        plain_convolve(want, W, H, 1, taps, count);
        expect_wanted(state, fr_separable(g, in, taps, count), 0);
    }
}

static void a_lopsided_kernel_is_flipped(void **state)
{
    enum { KW = 4, KH = 3 };
    const float kernel[KH][KW] = {{1, 2, 0, 0}, {0, -4, 8, 0}, {0, 0, 0, 16}};
    const fr_value in = noise_input();
    for (int i = 0; i < N; i++) {
        want[i] = 0;
        for (int y = 0; y < KH; y++)
            for (int x = 0; x < KW; x++)
                want[i] += kernel[y][x] *
                           image[clamp_index(i / W + KH / 2 - y, H) * W + clamp_index(i % W + KW / 2 - x, W)];
    }
    expect_wanted(state, fr_convolve(g, in, fr_array(FR_F32, kernel, KW, KH)), 0);
}

static void an_impulse_prints_the_kernel(void **state)
{
    const uint8_t impulse[27] = {[13] = 1};
    int8_t kernel[27];
    for (int i = 0; i < 27; i++)
        want[i] = kernel[i] = (int8_t)(i - 5);
    float got[27];
    g = fr_graph_create("impulse");
    evaluate(state, g, fr_convolve(g, fr_input(g, "in", FR_U8, 3), fr_array(FR_I8, kernel, 3, 3, 3)),
             fr_array(FR_U8, impulse, 3, 3, 3), fr_array(FR_F32, got, 3, 3, 3));
    assert_close(got, want, 27, 0);
}

static void a_gaussian_may_be_wider_than_the_picture(void **state)
{
    enum { RADIUS = 21, TAPS = 2 * RADIUS + 1 };
    double taps[TAPS], total = 0;
    for (int f = 0; f < TAPS; f++)
        total += taps[f] = exp(-(f - RADIUS) * (f - RADIUS) / (2 * 6.8 * 6.8));
    for (int f = 0; f < TAPS; f++)
        taps[f] /= total;
    const fr_value in = noise_input();
    plain_convolve(want, W, H, 0, taps, TAPS);
    plain_convolve(want, W, H, 1, taps, TAPS);
    expect_wanted(state, fr_gaussian(g, in, 6.8, 0), 1e-5);
}

static void harris(void **state)
{
    const fr_value in = noise_input();
    plain_harris(want, W, H, (double[]){1.0 / 6, 2.0 / 6, 1.0 / 6}, (double[]){1, 1, 1}, 3);
    expect_wanted(state, fr_harris(g, in, fr_float(g, 0.04)), 1e-5);
}

static void maxima_are_strict_in_every_rank(void **state)
{
    enum { SIDE = 9, CELLS = SIDE * SIDE * SIDE };
    float levels[CELLS];
    fill_noise(levels, CELLS, 2);
    for (int i = 0; i < CELLS; i++)
        levels[i] = floorf(levels[i] / 8);

    const fr_shape shapes[] = {fr_shape(CELLS), fr_shape(SIDE, SIDE * SIDE), fr_shape(SIDE, SIDE, SIDE)};
    for (int rank = 1, around = 3; rank <= 3; rank++, around *= 3) {
        const fr_shape shape = shapes[rank - 1];
        uint8_t got[CELLS];
        g = fr_graph_create("maxima");
        evaluate(state, g, fr_local_maxima(g, fr_input(g, "in", FR_F32, rank)),
                 FR_DESC(fr_array, .type = FR_F32, .data = levels, .shape = shape),
                 FR_DESC(fr_array, .type = FR_U8, .data = got, .shape = shape));
        int found = 0;
        for (int i = 0; i < CELLS; i++) {
            int below = 0;
            for (int n = 0; n < around; n++) {
                int other = 0;
                for (int axis = 0, step = 1, digits = n; axis < rank;
                     step *= (int)shape.size[axis++], digits /= 3)
                    other += step * clamp_index(i / step % (int)shape.size[axis] + digits % 3 - 1,
                                                (int)shape.size[axis]);
                below += levels[other] < levels[i];
            }
            assert_int_equal(got[i], below == around - 1);
            found += got[i];
        }
        assert_true(found > 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gradients),
        cmocka_unit_test(unsigned_volumes_have_negative_gradients_and_wide_sums),
        IN_EACH_SCHEDULE(convolution_flips_lopsided_taps),
        IN_EACH_SCHEDULE(a_lopsided_kernel_is_flipped),
        cmocka_unit_test(an_impulse_prints_the_kernel),
        IN_EACH_SCHEDULE(a_gaussian_may_be_wider_than_the_picture),
        IN_EACH_SCHEDULE(harris),
        cmocka_unit_test(maxima_are_strict_in_every_rank),
    };
    return RUN_TESTS(tests);
}
