/* Reading and writing pictures of every kind, mostly through a denoise of no steps. */
#include "shell.h"

#include <math.h>
#include <string.h>

enum { W = 24, H = 16, N = W * H };
static float samples[4 * N];

#define COPY "denoise --iterations 0 --no-fuse "

static void make_samples(float scale, float offset)
{
    fill_noise(samples, 4 * N, 1);
    for (int i = 0; i < 4 * N; i++)
        samples[i] = samples[i] * scale + offset;
}

static void expect_unchanged(int bands, VipsBandFormat format, VipsInterpretation meaning)
{
    save_picture("in.png", samples, W, H, bands, format, meaning);
    sh(COPY "in.png -o out.png");
    assert_memory_equal(load_picture("out.png", W, H, bands, format), samples, sizeof(float) * N * bands);
}

static void integers_and_alpha_come_back_unchanged(void **state)
{
    (void)state;
    for (int bands = 1; bands <= 4; bands++) {
        make_samples(1, 0);
        expect_unchanged(bands, VIPS_FORMAT_UCHAR,
                         bands < 3 ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB);
        make_samples(251, 3);
        expect_unchanged(bands, VIPS_FORMAT_USHORT,
                         bands < 3 ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_RGB16);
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
        sh("blur --radius 0 \"$COINS\" -o whole.$E; head -c $(($(wc -c < whole.$E) * 9 / 10)) whole.$E > "
           "cut.$E");
        expect("harris cut.$E -o out.tif", 1, "cannot read cut.");
    }
    /* A TIFF whose directory comes first opens well, and then lacks its second strip. */
    static const uint16_t tiff[] = {0x4949, 42, 8,   0,   7,   256, 3, 1,  0,   2,   0,      257,   3,
                                    1,      0,  2,   0,   258, 3,   1, 0,  8,   0,   262,    3,     1,
                                    0,      1,  0,   273, 3,   2,   0, 98, 100, 278, 3,      1,     0,
                                    1,      0,  279, 3,   2,   0,   2, 2,  0,   0,   0x0201, 0x0403};
    assert_true(g_file_set_contents("whole.tif", (const char *)tiff, sizeof tiff, NULL));
    expect("blur whole.tif --radius 0 -o fine.tif; head -c -2 whole.tif > cut.tif; harris cut.tif -o out.tif",
           1, "cannot read cut.tif");
    sh("test ! -e out.tif");
}

static void the_heif_formats_are_written_and_read(void **state)
{
    (void)state;
    sh("for e in avif heic; do blur --radius 0 \"$COINS\" -o out.$e; blur --radius 0 out.$e -o $e.tif; done");
    for (int i = 0; i < 2; i++) {
        g_autoptr(owned_image) image = vips_image_new_from_file(i ? "avif.tif" : "heic.tif", NULL);
        double mean = 0;
        assert_int_equal(vips_avg(image, &mean, NULL), 0);
        assert_in_range((int)mean, 95, 98);
    }
}

static void expect_netpbm(const char *text, int bands, VipsBandFormat format, const double *want)
{
    assert_true(g_file_set_contents("in.pnm", text, -1, NULL));
    sh("blur in.pnm --radius 0 -o out.tif");
    assert_close(load_picture("out.tif", 3 / bands, 2, bands, format), want, 6, 0);
}

static void netpbm_files_are_read_in_every_form(void **state)
{
    (void)state;
    const double bits[] = {255, 0, 0, 0, 255, 255}, bytes[] = {10, 35, 32, 13, 97, 200};
    expect_netpbm("P1 3 2\n011\n1 0 0", 1, VIPS_FORMAT_UCHAR, bits);
    expect_netpbm("P4\n3 2\n\x7f\x9f", 1, VIPS_FORMAT_UCHAR, bits);
    expect_netpbm("P2\r\n#1\r\n3 2#2\r\n200\r\n10 35 32\r\n13\t97 200", 1, VIPS_FORMAT_UCHAR, bytes);
    expect_netpbm("P5\n# one\n# two\n3 2\n255\n\n# \ra\310", 1, VIPS_FORMAT_UCHAR, bytes);
    expect_netpbm("P3 1 2 1023 10 35 32 13 97 200\n", 3, VIPS_FORMAT_USHORT, bytes);
    expect_netpbm("P6 1 2 1023\n\1\2\1\3\1\4\2\1\3\1\3\377", 3, VIPS_FORMAT_USHORT,
                  (double[]){258, 259, 260, 513, 769, 1023});
    expect(COPY "in.pnm -o out.jpg", 0, "0..1023 is reduced");

    expect("echo P2 2 2 255 1 2 3 > in.pgm; harris in.pgm -o out.tif", 1, "ends before its last pixel");
    expect("echo P1 2 2 101 > in.pbm; harris in.pbm -o out.tif", 1, "ends before its last pixel");
    expect("echo P2 2 1 255 1.5 2 > in.pgm; harris in.pgm -o out.tif", 1, "not a whole number");
    expect("echo P2 2 1 255 1 256 > in.pgm; harris in.pgm -o out.tif", 1, "above the maximum");
    expect("echo P2 2 99999999999 255 > in.pgm; harris in.pgm -o out.tif", 1, "a width and a height");
}

static void what_is_passed_over_is_mentioned(void **state)
{
    (void)state;
    /* Some cameras leave stray bytes between a JPEG's segments. */
    sh(COPY "\"$COINS\" -o in.jpg; blur in.jpg --radius 0 -o clean.tif;"
            "(head -c 2 in.jpg; printf '\\377\\376\\0\\2\\1'; tail -c +3 in.jpg) > odd.jpg");
    expect("blur odd.jpg --radius 0 -o odd.tif; cmp clean.tif odd.tif", 0, "odd.jpg may be damaged");

    save_grey("pages.tif[page_height=1]", (float[]){1, 2, 3}, 1, 3);
    expect(COPY "pages.tif -o out.tif", 0, "3 pages or frames, and only the first");
    assert_true(*load_picture("out.tif", 1, 1, 1, VIPS_FORMAT_FLOAT) == 1);
}

static void a_dim_scan_is_windowed_in_its_overlay(void **state)
{
    (void)state;
    make_samples(1, 1000);
    samples[0] = 60000;
    save_picture("scan.png", samples, W, H, 1, VIPS_FORMAT_USHORT, VIPS_INTERPRETATION_GREY16);
    expect("pmlseg scan.png --no-fuse --seed 0,0 --iterations 0 --overlay out.png", 0,
           "out.png is windowed from 100");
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
        tool_test(the_heif_formats_are_written_and_read),
        tool_test(netpbm_files_are_read_in_every_form),
        tool_test(what_is_passed_over_is_mentioned),
        tool_test(a_dim_scan_is_windowed_in_its_overlay),
    };
    return RUN_TESTS(tests);
}
