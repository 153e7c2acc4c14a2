/* The numbers that harris, denoise and pmlseg write. */
#include "plain.h"
#include "shell.h"

#include <math.h>
#include <string.h>

static void harris_scales_integers_and_ignores_alpha(void **state)
{
    (void)state;
    enum { W = 21, H = 13, N = W * H };
    float rgba[4 * N];
    double want[N];
    fill_noise(rgba, 4 * N, 1);
    for (int i = 0; i < N; i++)
        want[i] = (0.299 * rgba[4 * i] + 0.587 * rgba[4 * i + 1] + 0.114 * rgba[4 * i + 2]) / 255;
    plain_harris(want, W, H, (double[]){1.0 / 6, 2.0 / 6, 1.0 / 6}, (double[]){1, 1, 1}, 3);

    save_picture("in.png", rgba, W, H, 4, VIPS_FORMAT_UCHAR, VIPS_INTERPRETATION_sRGB);
    sh("harris in.png -o out.tif");
    assert_close(load_picture("out.tif", W, H, 1, VIPS_FORMAT_FLOAT), want, N, 1e-4);
    for (int i = 0; i < 4 * N; i++)
        rgba[i] *= 257;
    save_picture("in.png", rgba, W, H, 4, VIPS_FORMAT_USHORT, VIPS_INTERPRETATION_RGB16);
    sh("harris in.png -o out.tif");
    assert_close(load_picture("out.tif", W, H, 1, VIPS_FORMAT_FLOAT), want, N, 1e-4);

    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < N; i++) {
        low = fmin(low, want[i]);
        high = fmax(high, want[i]);
    }
    for (int i = 0; i < N; i++)
        want[i] = 255 * (want[i] - low) / (high - low);
    expect("harris in.png -o out.png --no-fuse", 0, "out.png is scaled for viewing");
    assert_close(load_picture("out.png", W, H, 1, VIPS_FORMAT_UCHAR), want, N, 0.51 / 255);
}

static void denoise_smooths_each_colour_and_not_alpha(void **state)
{
    (void)state;
    save_picture("in.png", (float[]){0, 50, 9, 255, 10, 30, 9, 100}, 2, 1, 4, VIPS_FORMAT_UCHAR,
                 VIPS_INTERPRETATION_sRGB);
    sh("denoise in.png -o out.tif --iterations 1 --kappa 10 --lambda 0.25 --conductance quadratic");
    assert_close(load_picture("out.tif", 2, 1, 4, VIPS_FORMAT_FLOAT),
                 ((double[]){1.25, 49, 9, 255, 8.75, 31, 9, 100}), 8, 1e-6);
    sh("denoise in.png -o out.png --no-fuse --iterations 1 --kappa 10");
    assert_close(load_picture("out.png", 2, 1, 4, VIPS_FORMAT_UCHAR),
                 ((double[]){1, 50, 9, 255, 9, 30, 9, 100}), 8, 0);
    expect("denoise in.png -o out.png --no-fuse", 0, "using --kappa 5,");
}

static void pmlseg_follows_its_formula(void **state)
{
    (void)state;
    save_grey("in.png", (float[]){9, 10, 10, 20, 30, 30}, 6, 1);
    sh("pmlseg in.png --seed 1,0 --seed 3,0 --iterations 1 --kappa 10 --low 10 --high 30 -o field.tif "
       "--threshold 0.5 --mask mask.png");
    const double gentle = 0.2 * exp(-0.01), steep = 0.2 * exp(-1);
    assert_close(load_picture("field.tif", 6, 1, 1, VIPS_FORMAT_FLOAT),
                 ((double[]){0, 0.8 - gentle, 0.2 + steep, 1 - 2 * steep, 0, 0}), 6, 1e-5);
    assert_close(load_picture("mask.png", 6, 1, 1, VIPS_FORMAT_UCHAR), ((double[]){0, 255, 0, 255, 0, 0}), 6,
                 0);
    assert_string_equal(out, "2 of 6 pixels marked\n");
}

static void pmlseg_smooths_as_denoise_does(void **state)
{
    (void)state;
    enum { W = 384, H = 303 };
    static double want[W * H];
    sh("denoise \"$COINS\" --no-fuse --kappa 20 --iterations 5 -o smooth.tif;"
       "pmlseg smooth.tif --no-fuse --seed 100,55 --kappa 20 --iterations 30 -o apart.tif;"
       "pmlseg \"$COINS\" --smooth 5 --seed 100,55 --kappa 20 --iterations 30 -o together.tif");
    const float *apart = load_picture("apart.tif", W, H, 1, VIPS_FORMAT_FLOAT);
    for (int i = 0; i < W * H; i++)
        want[i] = apart[i];
    assert_close(load_picture("together.tif", W, H, 1, VIPS_FORMAT_FLOAT), want, W * H, 1e-4);
}

static void pmlseg_marks_one_coin(void **state)
{
    (void)state;
    sh("pmlseg \"$COINS\" --seed 100,55 --kappa 20 --low 110 --iterations 1000 --mask mask.png");
    const float *mask = load_picture("mask.png", 384, 303, 1, VIPS_FORMAT_UCHAR);
    int marked = 0;
    for (int y = 0; y < 303; y++)
        for (int x = 0; x < 384; x++)
            if (mask[y * 384 + x]) {
                assert_true(hypot(x - 100, y - 56) < 25);
                marked++;
            }
    assert_in_range(marked, 900, 1400);
}

static void the_classic_form_checks_and_times_itself(void **state)
{
    (void)state;
    sh("pmlseg 65 33 9");
    const char *parts[] = {"self-check passed", "65 x 33, 9 iterations", "ms per iteration", "MFlops",
                           "MB/s"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        assert_non_null(strstr(out, parts[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tool_test(harris_scales_integers_and_ignores_alpha),
        tool_test(denoise_smooths_each_colour_and_not_alpha),
        tool_test(pmlseg_follows_its_formula),
        tool_test(pmlseg_smooths_as_denoise_does),
        tool_test(pmlseg_marks_one_coin),
        tool_test(the_classic_form_checks_and_times_itself),
    };
    return RUN_TESTS(tests);
}
