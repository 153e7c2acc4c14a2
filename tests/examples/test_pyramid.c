/* A Laplacian pyramid on the public API: its levels against plain C, and the picture rebuilt from them. */
#include "harness.h"
#include "plain.h"

enum { W = 45, H = 27, N = W * H, LEVELS = 6 };
static const double binomial[] = {1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};
static const char *const names[LEVELS] = {"band0", "band1", "band2", "band3", "band4", "band5"};

static fr_value halve(fr_graph *g, fr_value fine)
{
    const fr_value two = fr_int(g, 2);
    return fr_view(g, fr_separable(g, fine, binomial, 5),
                   fr_view_desc(.size = {fr_extent(g, fr_size_of(g, fine, 0), FR_CEIL_DIV, two),
                                         fr_extent(g, fr_size_of(g, fine, 1), FR_CEIL_DIV, two)},
                                FR_AXES({.scale = two}, {.scale = two})));
}

/* `fine` plus or minus `coarse` at its size. */
static fr_value combine(fr_graph *g, fr_value fine, const char *glsl, fr_value coarse)
{
    const fr_value two = fr_int(g, 2);
    const fr_value doubled = fr_view(g, coarse,
                                     fr_view_desc(.size = {fr_size_of(g, fine, 0), fr_size_of(g, fine, 1)},
                                                  FR_AXES({.divisor = two}, {.divisor = two})));
    const fr_value smooth = fr_separable(g, doubled, binomial, 5);
    return fr_map(g, fr_kernel_desc(FR_INPUTS(fr_point("fine", fine), fr_point("coarse", smooth)),
                                    FR_OUTPUTS(fr_out("o", FR_F32)), .glsl = glsl));
}

static fr_graph *pyramid(void)
{
    fr_graph *g = fr_graph_create("pyramid");
    fr_value level = fr_input(g, "in", FR_F32, 2), bands[LEVELS];
    for (int i = 0; i < LEVELS; i++) {
        const fr_value coarse = halve(g, level);
        bands[i] = combine(g, level, "o = fine - coarse;", coarse);
        fr_output(g, names[i], bands[i]);
        level = coarse;
    }
    for (int i = LEVELS; i--;)
        level = combine(g, bands[i], "o = fine + coarse;", level);
    fr_output(g, "rebuilt", level);
    return g;
}

static void blur(double *a, int w, int h)
{
    plain_convolve(a, w, h, 0, binomial, 5);
    plain_convolve(a, w, h, 1, binomial, 5);
}

/* Fills `band`, and replaces `level` by the next. */
static void plain_split(double *level, double *band, int w, int h)
{
    double fine[N];
    for (int i = 0; i < w * h; i++)
        fine[i] = band[i] = level[i];
    blur(band, w, h);
    const int half = (w + 1) / 2;
    for (int i = 0; i < half * ((h + 1) / 2); i++)
        level[i] = band[i / half * 2 * w + i % half * 2];
    for (int i = 0; i < w * h; i++)
        band[i] = level[i / w / 2 * half + i % w / 2];
    blur(band, w, h);
    for (int i = 0; i < w * h; i++)
        band[i] = fine[i] - band[i];
}

static void an_odd_picture_is_split_and_rebuilt(void **state)
{
    float image[N], got[N];
    double level[N], band[N] = {0};
    fill_noise(image, N, 1);
    for (int i = 0; i < N; i++)
        level[i] = image[i];
    fr_program *program = compile(state, pyramid());
    assert_ok(fr_write(program, "in", fr_array(FR_F32, image, W, H), &error));
    assert_ok(fr_run(program, &error));
    assert_ok(fr_read(program, "rebuilt", fr_array(FR_F32, got, W, H), &error));
    assert_close(got, level, N, 1e-5);

    for (int i = 0, w = W, h = H; i < LEVELS; i++, w = (w + 1) / 2, h = (h + 1) / 2) {
        plain_split(level, band, w, h);
        assert_ok(fr_read(program, names[i], fr_array(FR_F32, got, w, h), &error));
        for (int k = 0; k < w * h; k++)
            assert_float_equal(got[k], band[k], 1e-3);
    }
    fr_program_destroy(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {IN_EACH_SCHEDULE(an_odd_picture_is_split_and_rebuilt)};
    return RUN_TESTS(tests);
}
