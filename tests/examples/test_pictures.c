/* Reading and writing pictures of every kind, mostly through a denoise of no steps. */
#include "shell.h"

#include <math.h>
#include <string.h>

enum { W = 24, H = 16, N = W * H };
static float samples[4 * N];

#define COPY "denoise --iterations 0 "

static void make_samples(float scale, float offset)
{
    fill_noise(samples, 4 * N, 1);
    for (int i = 0; i < 4 * N; i++)
        samples[i] = samples[i] * scale + offset;
}

static void integers_and_alpha_come_back_unchanged(void **state)
{
    (void)state;
    for (int bands = 1; bands <= 4; bands++) {
        make_samples(1, 0);
        save_picture("in.png", samples, W, H, bands, VIPS_FORMAT_UCHAR,
                     bands < 3 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB);
        sh(COPY "in.png -o out.png");
        assert_memory_equal(load_picture("out.png", W, H, bands, VIPS_FORMAT_UCHAR), samples,
                            sizeof(float) * N * bands);

        make_samples(251, 3);
        save_picture("in.png", samples, W, H, bands, VIPS_FORMAT_USHORT,
                     bands < 3 ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_RGB16);
        sh(COPY "in.png -o out.png");
        assert_memory_equal(load_picture("out.png", W, H, bands, VIPS_FORMAT_USHORT), samples,
                            sizeof(float) * N * bands);
    }
    expect(COPY "in.png -o out.jpg", 0, "reduced to 0..255");
}

static void signed_and_float_samples_keep_their_units(void **state)
{
    (void)state;
    const VipsBandFormat formats[] = {VIPS_FORMAT_CHAR, VIPS_FORMAT_SHORT, VIPS_FORMAT_INT,
                                      VIPS_FORMAT_FLOAT};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        make_samples(vips_band_format_isfloat(formats[i]) ? 0.001F : 1, -128);
        save_picture("in.tif", samples, W, H, 1, formats[i], VIPS_INTERPRETATION_B_W);
        sh(COPY "in.tif -o out.tif");
        assert_memory_equal(load_picture("out.tif", W, H, 1, VIPS_FORMAT_FLOAT), samples, sizeof(float) * N);
    }
    expect(COPY "in.tif -o out.png", 0, "scaled for viewing");

    save_picture("in.tif", (float[]){0.4F, 7.6F, 200}, 3, 1, 1, VIPS_FORMAT_FLOAT, VIPS_INTERPRETATION_B_W);
    sh(COPY "in.tif -o out.png");
    assert_close(load_picture("out.png", 3, 1, 1, VIPS_FORMAT_UCHAR), ((double[]){0, 8, 200}), 3, 0);
}

static void palettes_bits_and_cmyk_become_their_colours(void **state)
{
    (void)state;
    const float flag[] = {255, 0, 0, 0, 0, 255};
    save_picture("in.png[palette]", flag, 2, 1, 3, VIPS_FORMAT_UCHAR, VIPS_INTERPRETATION_sRGB);
    sh(COPY "in.png -o out.ppm");
    assert_memory_equal(load_picture("out.ppm", 2, 1, 3, VIPS_FORMAT_UCHAR), flag, sizeof flag);

    save_grey("in.png[bitdepth=1]", flag, 6, 1);
    sh(COPY "in.png -o out.pgm");
    assert_memory_equal(load_picture("out.pgm", 6, 1, 1, VIPS_FORMAT_UCHAR), flag, sizeof flag);

    save_picture("in.tif", (float[]){0, 255, 255, 0}, 1, 1, 4, VIPS_FORMAT_UCHAR, VIPS_INTERPRETATION_CMYK);
    sh(COPY "in.tif -o out.png");
    const float *red = load_picture("out.png", 1, 1, 3, VIPS_FORMAT_UCHAR);
    assert_true(red[0] > 200 && red[1] < 70 && red[2] < 70);
}

static void rotation_is_applied_and_the_profile_kept(void **state)
{
    (void)state;
    uint8_t pixels[H][W][3] = {0};
    memset(pixels, 255, sizeof pixels / 2);
    g_autoptr(owned_image) image =
        vips_image_new_from_memory(pixels, sizeof pixels, W, H, 3, VIPS_FORMAT_UCHAR);
    vips_image_set_int(image, VIPS_META_ORIENTATION, 6);
    assert_int_equal(vips_image_write_to_file(image, "in.jpg[profile=srgb]", NULL), 0);
    sh(COPY "in.jpg -o out.png");
    /* A quarter turn clockwise takes the white top to the right. */
    const float *turned = load_picture("out.png", H, W, 3, VIPS_FORMAT_UCHAR);
    assert_true(turned[0] < 5 && turned[3 * (H - 1)] > 250);

    g_autoptr(owned_image) before = vips_image_new_from_file("in.jpg", NULL);
    g_autoptr(owned_image) after = vips_image_new_from_file("out.png", NULL);
    const void *profiles[2] = {0};
    size_t sizes[2] = {0};
    assert_int_equal(vips_image_get_blob(before, VIPS_META_ICC_NAME, &profiles[0], &sizes[0]), 0);
    assert_int_equal(vips_image_get_blob(after, VIPS_META_ICC_NAME, &profiles[1], &sizes[1]), 0);
    assert_int_equal(sizes[0], sizes[1]);
    assert_memory_equal(profiles[0], profiles[1], sizes[0]);
}

static void a_truncated_file_is_an_error(void **state)
{
    (void)state;
    const char *extensions[] = {"png", "jpg", "tif", "pgm", "ppm", "webp"};
    for (size_t i = 0; i < G_N_ELEMENTS(extensions); i++) {
        g_setenv("E", extensions[i], true);
        sh(COPY "\"$COINS\" -o whole.$E; head -c $(($(wc -c < whole.$E) * 9 / 10)) whole.$E > cut.$E");
        expect("harris cut.$E -o out.tif", 1, "cannot read cut.");
    }
    expect("printf 'P2\\n# 7 8 9\\n2 2\\n255\\n1 2 3\\n' > cut.pgm; harris cut.pgm -o out.tif", 1,
           "ends before");
    sh("test ! -e out.tif; echo 4 >> cut.pgm; " COPY "cut.pgm -o out.tif");
    assert_close(load_picture("out.tif", 2, 2, 1, VIPS_FORMAT_FLOAT), ((double[]){1, 2, 3, 4}), 4, 0);
}

static void a_dim_scan_is_windowed_in_its_overlay(void **state)
{
    (void)state;
    make_samples(1, 1000);
    samples[0] = 60000;
    save_picture("scan.png", samples, W, H, 1, VIPS_FORMAT_USHORT, VIPS_INTERPRETATION_GREY16);
    expect("pmlseg scan.png --seed 0,0 --iterations 0 --overlay out.png", 0, "out.png is windowed from 100");
    const float *shown = load_picture("out.png", W, H, 3, VIPS_FORMAT_UCHAR);
    assert_true(shown[0] > shown[1] + 100);
    for (int i = 1; i < N; i++)
        assert_true(fabsf(shown[3 * i + 1] - (samples[i] - 1000)) < 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        tool_test(integers_and_alpha_come_back_unchanged),
        tool_test(signed_and_float_samples_keep_their_units),
        tool_test(palettes_bits_and_cmyk_become_their_colours),
        tool_test(rotation_is_applied_and_the_profile_kept),
        tool_test(a_truncated_file_is_an_error),
        tool_test(a_dim_scan_is_windowed_in_its_overlay),
    };
    return RUN_TESTS(tests);
}
