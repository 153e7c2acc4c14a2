/* The varying convolution against its definition in doubles. */
#include "graphs.h"
#include "harness.h"

#include <math.h>

enum { W = 45, H = 21, N = W * H };

typedef struct {
    float image[N], variance[N];
    uint32_t mask[N];
    uint8_t unsound[N];
} planes;
static planes in, got;

static void make_planes(void)
{
    fill_noise(in.image, N, 1);
    fill_noise(in.variance, N, 2);
    for (int i = 0; i < N; i++)
        in.mask[i] = i % 37 ? 0 : 1U << i % 32;
}

static void convolve(void **state, const varying_kernel *kernel)
{
    fr_graph *g = fr_graph_create("varconv");
    fr_value unsound = {0};
    const exposure out = convolve_varying(
        g, (exposure){fr_input(g, "I", FR_F32, 2), fr_input(g, "M", FR_U32, 2), fr_input(g, "V", FR_F32, 2)},
        kernel, &unsound);
    fr_output(g, "image", out.image);
    fr_output(g, "mask", out.mask);
    fr_output(g, "variance", out.variance);
    fr_output(g, "unsound", unsound);
    fr_program *program = compile(state, g);
    assert_ok(fr_write(program, "I", fr_array(FR_F32, in.image, W, H), &error));
    assert_ok(fr_write(program, "M", fr_array(FR_U32, in.mask, W, H), &error));
    assert_ok(fr_write(program, "V", fr_array(FR_F32, in.variance, W, H), &error));
    assert_ok(fr_run(program, &error));
    assert_ok(fr_read(program, "image", fr_array(FR_F32, got.image, W, H), &error));
    assert_ok(fr_read(program, "mask", fr_array(FR_U32, got.mask, W, H), &error));
    assert_ok(fr_read(program, "variance", fr_array(FR_F32, got.variance, W, H), &error));
    assert_ok(fr_read(program, "unsound", fr_array(FR_U8, got.unsound, W, H), &error));
    fr_program_destroy(program);
}

static double weight(const varying_kernel *k, int n, int x, int y)
{
    double sum = 0;
    for (int order = 0, term = 0; term < k->terms; order++)
        for (int j = 0; j <= order && term < k->terms; j++)
            sum += k->coefficients[n * k->terms + term++] * pow(x, order - j) * pow(y, j);
    return sum;
}

static void expect_definition(void **state, const varying_kernel *k)
{
    convolve(state, k);
    const int taps = k->width * k->height;
    for (int at = 0; at < N; at++) {
        double weights[MOST_KERNEL_BASES], sum = 0, image = 0, variance = 0;
        uint32_t mask = 0;
        for (int n = 0; n < k->bases; n++)
            weights[n] = weight(k, n, at % W, at / W);
        for (int t = 0; t < taps; t++) {
            double tap = 0;
            for (int n = 0; n < k->bases; n++)
                tap += weights[n] * k->basis[n * taps + t];
            if (tap == 0)
                continue;
            const int q = clamp_index(at / W + t / k->width - k->height / 2, H) * W +
                          clamp_index(at % W + t % k->width - k->width / 2, W);
            sum += tap;
            image += tap * in.image[q];
            variance += tap * tap * in.variance[q];
            mask |= in.mask[q];
        }
        assert_true(isnan(image) ? isnan(got.image[at]) : fabs(got.image[at] - image / sum) < 2e-3);
        assert_true(fabs(got.variance[at] - variance / sum / sum) < 2e-3);
        assert_int_equal(got.mask[at], mask);
        assert_false(got.unsound[at]);
    }
}

static void the_default_kernel(void **state)
{
    make_planes();
    const varying_kernel kernel = default_varying_kernel();
    expect_definition(state, &kernel);
}

/* The units are far outside a float's range, and one tap is tiny but not 0. */
static void only_exact_zeros_are_skipped(void **state)
{
    static const double basis[2 * 3 * 4] = {0, 0, 1e-60, 0, 0, 3e-9, 2e-9, 0, 0, 1e-9, 0, 5e-9,
                                            0, 0, 0,     0, 0, 1,    7,    2, 0, 0,    0, 1};
    static const double coefficients[2 * 5] = {1e59, 1e58, 0, 1e57, 2e57, 5e49, 0, 2e49, 0, 0};
    make_planes();
    in.image[10 * W + 20] = NAN;
    expect_definition(state, &(varying_kernel){4, 3, 2, 5, basis, coefficients});
}

static void many_wide_bases(void **state)
{
    enum { SIDE = 31, BASES = 40, VALUES = SIDE * SIDE * BASES };
    static float noise[VALUES];
    static double values[VALUES];
    fill_noise(noise, VALUES, 3);
    for (int i = 0; i < VALUES; i++)
        values[i] = noise[i] + 1;
    make_planes();
    expect_definition(state, &(varying_kernel){SIDE, SIDE, BASES, 3, values, values});
}

static void a_sum_of_zero_is_flagged(void **state)
{
    make_planes();
    convolve(state, &(varying_kernel){3, 1, 1, 2, (double[]){1, 2, 1}, (double[]){-0.7, 0.1}});
    for (int i = 0; i < N; i++) {
        assert_int_equal(got.unsound[i], i % W == 7);
        assert_int_equal(!!isnan(got.image[i]), i % W == 7);
        assert_int_equal(!!isnan(got.variance[i]), i % W == 7);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_kernel),
        IN_EACH_SCHEDULE(only_exact_zeros_are_skipped),
        cmocka_unit_test(many_wide_bases),
        cmocka_unit_test(a_sum_of_zero_is_flagged),
    };
    return RUN_TESTS(tests);
}
