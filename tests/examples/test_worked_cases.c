/* What the programs write in cases that can be worked on paper. */
#include "shell.h"

#include <math.h>
#include <string.h>

static void corners_are_listed_and_ringed(void **state)
{
    (void)state;
    enum { W = 30, H = 20 };
    float dots[W * H] = {[12 * W + 8] = 60, [6 * W + 20] = 120};
    save_grey("in.png", dots, W, H);
    /* Around a dot of height h, Sxx = Syy = h^2 / 18 and Sxy = 0, so R = 0.84 (h^2 / 18)^2. */
    sh("corners in.png --sigma 0 --block-size 3 --overlay out.png -o list.csv;"
       "awk -F, 'NR == 1 { print; next } { printf \"%d %d %.0f\\n\", $1, $2, $3 }' list.csv");
    assert_string_equal(out, "x,y,score\n20 6 537600\n8 12 33600\n");
    const float *shown = load_picture("out.png", W, H, 3, VIPS_FORMAT_UCHAR);
    assert_true(shown[3 * (6 * W + 23)] == 255 && shown[3 * (6 * W + 20)] == 120 && shown[0] == 0);

    sh("corners in.png --no-fuse --sigma 0 --block-size 3 --max-corners 0 | cut -d, -f1,2");
    assert_string_equal(out, "x,y\n20,6\n");
    sh("echo old > log; corners in.png --no-fuse --max-corners 0 --min-response 1e30 -o /dev/stdout >> log; "
       "cat log");
    assert_string_equal(out, "old\nx,y,score\n");
    expect("corners in.png --sigma 0", 2, "leaves no window");
    expect("corners in.png --no-fuse -o /dev/full", 1, "cannot write /dev/full");
    if (fr_device_get_info(test_device())->has_f64) {
        sh("corners in.png --no-fuse --f64 --max-corners 1 | cut -d, -f1,2");
        assert_string_equal(out, "x,y\n20,6\n");
    }
}

static void pmlseg_stops_when_the_field_is_still(void **state)
{
    (void)state;
    /* Step n moves 0.25 / 2^(n - 1) from one pixel to the other. */
    save_grey("in.png", (float[]){5, 5}, 2, 1);
    sh("pmlseg in.png --seed 0,0 --lambda 0.25 --until 0.04 -o out.tif");
    assert_non_null(strstr(out, "4 steps\n"));
    assert_close(load_picture("out.tif", 2, 1, 1, VIPS_FORMAT_FLOAT), ((double[]){0.53125, 0.46875}), 2,
                 1e-6);
    expect("pmlseg in.png --no-fuse --seed 0,0 --until 0 --iterations 3", 0, "--iterations ended the run");
    assert_non_null(strstr(out, "3 steps\n"));
}

static void blur_keeps_the_type_and_treats_alpha_alike(void **state)
{
    (void)state;
    save_picture("in.png", (float[]){0, 65535, 1001, 0, 3, 9}, 3, 1, 2, VIPS_FORMAT_USHORT,
                 VIPS_INTERPRETATION_GREY16);
    sh("blur in.png --radius 1 -o out.png");
    assert_close(load_picture("out.png", 3, 1, 2, VIPS_FORMAT_USHORT),
                 ((double[]){500, 32767, 334, 21848, 502, 4}), 6, 0);
    save_picture("in.tif", (float[]){-7, 0, 3}, 3, 1, 1, VIPS_FORMAT_SHORT, VIPS_INTERPRETATION_B_W);
    sh("blur in.tif --radius 2147483647 -o out.tif");
    assert_close(load_picture("out.tif", 3, 1, 1, VIPS_FORMAT_SHORT), ((double[]){-2, -2, -2}), 3, 0);
}

static void stereo_finds_a_shift(void **state)
{
    (void)state;
    enum { W = 30, H = 5, SHIFT = 2 };
    float scene[W * H + SHIFT];
    fill_noise(scene, W * H + SHIFT, 1);
    save_grey("left.png", scene, W, H);
    save_grey("right.png", scene + SHIFT, W, H);
    sh("stereo left.png right.png --window 5 --disparities 4 -o out.tif");
    const float *found = load_picture("out.tif", W, H, 1, VIPS_FORMAT_FLOAT);
    for (int i = 0; i < W * H; i++)
        assert_true(i >= 2 * W + 5 && i < 3 * W - 2 ? found[i] == SHIFT : isnan(found[i]));
    expect("stereo left.png right.png --no-fuse --window 5 -o out.png", 0, "need pictures of 68 x 5");
    assert_close(load_picture("out.png", W, H, 1, VIPS_FORMAT_UCHAR), (double[W * H]){0}, W * H, 0);
    expect("stereo left.png \"$COINS\" -o out.tif", 1, "left.png is 30 x 5, but");
    expect("stereo left.png right.png --window 4 -o out.tif", 2, "must be odd");
    expect("stereo left.png -o out.tif", 2, "LEFT and RIGHT");
}

static void canny_marks_a_step_once(void **state)
{
    (void)state;
    save_grey("in.png", (float[]){0, 0, 0, 100, 200, 200, 200}, 7, 1);
    sh("canny in.png -o out.png");
    assert_close(load_picture("out.png", 7, 1, 1, VIPS_FORMAT_UCHAR), ((double[]){0, 0, 0, 255, 0, 0, 0}), 7,
                 0);
    expect("canny in.png -o out.png --low 0.5", 2, "above --high");
}

static void a_spectrum_is_padded_and_centred(void **state)
{
    (void)state;
    save_grey("in.png", (float[]){10, 20, 10}, 3, 1);
    sh("spectrum in.png -o out.tif");
    assert_close(load_picture("out.tif", 4, 1, 1, VIPS_FORMAT_FLOAT),
                 ((double[]){0, log(21), log(41), log(21)}), 4, 2e-3);
}

static void poisson_converges_or_writes_nothing(void **state)
{
    (void)state;
    save_grey("in.png", (float[]){2, 4, 10}, 3, 1);
    expect("poisson in.png --no-fuse -o out.tif --iterations 1", 1, "did not converge in 1 steps");
    sh("test ! -e out.tif; poisson in.png --no-fuse -o out.tif");
    assert_string_equal(out, "converged after 3 steps\n");
    assert_close(load_picture("out.tif", 3, 1, 1, VIPS_FORMAT_FLOAT), ((double[]){1, 2, 3}), 3, 1e-5);
    save_picture("in.tif", (float[]){1, NAN}, 2, 1, 1, VIPS_FORMAT_FLOAT, VIPS_INTERPRETATION_B_W);
    expect("poisson in.tif -o out.tif", 1, "NaN or an infinity at 1,0");
}

static void a_wave_does_not_pass_a_wall(void **state)
{
    (void)state;
    save_grey("in.png", (float[]){80, 80, 0, 80}, 4, 1);
    sh("wave in.png --no-fuse --source 0,0 --receiver 3,0 --steps 40 | cut -d, -f2 | uniq");
    assert_string_equal(out, "amplitude\n0\n");

    /* The pulse's first push reaches the next pixel a step later, times the square of the speed. */
    sh("wave in.png --source 0,0 --receiver 1,0 --steps 2 --field out.tif");
    assert_true(g_str_has_prefix(out, "step,amplitude\n1,0\n2,"));
    const double want = 0.25 * (1 - 2 * G_PI * G_PI) * exp(-G_PI * G_PI);
    assert_true(fabs(g_ascii_strtod(strrchr(out, ',') + 1, NULL) / want - 1) < 1e-4);
    assert_close(load_picture("out.tif", 4, 1, 1, VIPS_FORMAT_FLOAT) + 1, &want, 1, 1e-4);
    expect("wave in.png --source 0,0 --receiver 4,0", 2, "--receiver 4,0 is outside");
    expect("wave in.png --source 0,0", 2, "--receiver is missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tool_test(corners_are_listed_and_ringed),
        tool_test(pmlseg_stops_when_the_field_is_still),
        tool_test(blur_keeps_the_type_and_treats_alpha_alike),
        tool_test(stereo_finds_a_shift),
        tool_test(canny_marks_a_step_once),
        tool_test(a_spectrum_is_padded_and_centred),
        tool_test(poisson_converges_or_writes_nothing),
        tool_test(a_wave_does_not_pass_a_wall),
    };
    return RUN_TESTS(tests);
}
