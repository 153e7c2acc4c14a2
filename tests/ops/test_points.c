/* Grey, conversion and products, and what every op refuses. */
#include "harness.h"

#include <math.h>

static void grey_weighs_colours_and_ignores_alpha(void **state)
{
    const uint8_t pixels[2][4] = {{200, 100, 50, 7}, {0, 255, 0, 255}};
    const double colour[] = {0.299 * 200 + 0.587 * 100 + 0.114 * 50, 0.587 * 255}, first[] = {200, 0};
    for (int components = 1; components <= 4; components++) {
        fr_graph *g = fr_graph_create("grey");
        fr_array *in = fr_array(FR_VEC(FR_U8, components), pixels, 2);
        in->stride[0] = sizeof *pixels;
        float got[2];
        evaluate(state, g, fr_grey(g, fr_input(g, "in", in->type, 1), NULL), in, fr_array(FR_F32, got, 2));
        assert_close(got, components < 3 ? first : colour, 2, 1e-6);
    }
}

static void grey_of_planes_takes_weights_and_a_scale(void **state)
{
    const int16_t red[] = {-8, 40};
    fr_graph *g = fr_graph_create("planes");
    const fr_value green = fr_constant(g, fr_array(FR_F32, ((float[]){1, 2}), 2));
    const fr_value grey = fr_grey_planes(g, fr_input(g, "in", FR_I16, 1), green, fr_int(g, 100),
                                         fr_grey_desc(.weights = {1, 2, 4}, .scale = 0.5));
    float got[2];
    evaluate(state, g, grey, fr_array(FR_I16, red, 2), fr_array(FR_F32, got, 2));
    assert_close(got, ((double[]){197, 222}), 2, 0);
}

static void convert(void **state, const fr_array *in, const fr_array *out)
{
    fr_graph *g = fr_graph_create("convert");
    evaluate(state, g, fr_convert(g, fr_input(g, "in", in->type, 1), FR_SCALAR(out->type)), in, out);
}

static void conversion_rounds_to_even_and_saturates(void **state)
{
    const float reals[] = {0.5F, 1.5F, 2.5F, -3.5F, 300, NAN, 1e20F, -INFINITY};
    uint8_t bytes[8];
    convert(state, fr_array(FR_VEC(FR_F32, 2), reals, 4), fr_array(FR_VEC(FR_U8, 2), bytes, 4));
    assert_memory_equal(bytes, ((uint8_t[]){0, 2, 2, 0, 255, 0, 255, 0}), sizeof bytes);

    int32_t wholes[8];
    convert(state, fr_array(FR_F32, reals, 8), fr_array(FR_I32, wholes, 8));
    assert_memory_equal(wholes, ((int32_t[]){0, 2, 2, -4, 300, 0, INT32_MAX, INT32_MIN}), sizeof wholes);

    uint16_t words[8];
    convert(state, fr_array(FR_I32, wholes, 8), fr_array(FR_U16, words, 8));
    assert_memory_equal(words, ((uint16_t[]){0, 2, 2, 0, 300, 0, 65535, 0}), sizeof words);
}

static void bytes_multiply_without_overflow(void **state)
{
    const uint8_t pairs[] = {255, 2, 3, 4};
    fr_graph *g = fr_graph_create("product");
    const fr_value in = fr_input(g, "in", FR_VEC(FR_U8, 2), 1);
    float got[4];
    evaluate(state, g, fr_multiply(g, fr_multiply(g, in, in), fr_int(g, -2)),
             fr_array(FR_VEC(FR_U8, 2), pairs, 2), fr_array(FR_VEC(FR_F32, 2), got, 2));
    assert_close(got, ((double[]){-130050, -8, -18, -32}), 4, 0);
}

/* `call` may use the graph `g`, its scalars `line` and `plane`, and its colours `rgb`. */
#define assert_refused(call, part)                                                                           \
    do {                                                                                                     \
        fr_graph *g = fr_graph_create("misuse");                                                             \
        const fr_value line = fr_input(g, "line", FR_F32, 1), plane = fr_input(g, "plane", FR_F32, 2);       \
        const fr_value rgb = fr_input(g, "rgb", FR_VEC(FR_U8, 3), 2), one = fr_int(g, 1);                    \
        (void)line, (void)plane, (void)rgb, (void)one;                                                       \
        assert_int_equal((call).id, 0);                                                                      \
        assert_fails(fr_graph_status(g, &error), FR_ERROR_GRAPH, part);                                      \
        assert_fails(fr_graph_status(g, &error), FR_ERROR_GRAPH, FR_HERE);                                   \
        fr_graph_destroy(g);                                                                                 \
    } while (0)

static void misuse_is_reported_at_the_callers_line(void **state)
{
    (void)state;
    assert_refused(fr_gradient(g, plane, 2), "rank 2 has no axis 2");
    assert_refused(fr_gradient(g, plane, -1), "no axis -1");
    assert_refused(fr_sobel(g, line, 0, 1), "fr_sobel takes rank 2");
    assert_refused(fr_harris(g, line, one), "fr_harris takes rank 2");
    assert_refused(fr_convert(g, plane, FR_VEC(FR_U8, 3)), "not u8x3");
    assert_refused(fr_multiply(g, plane, rgb), "cannot multiply f32 by u8x3");
    assert_refused(fr_grey_planes(g, plane, rgb, plane, NULL), "takes scalars");
    assert_refused(fr_grey(g, rgb, &(fr_grey_desc){0}), "struct_size");
    assert_refused(fr_gaussian(g, plane, 0, 3), "positive sigma");
    assert_refused(fr_gaussian(g, plane, 1e9, 0), "1 to 2049 taps");
    assert_refused(fr_gaussian_axes(g, plane, 1), "each of the source's 2 axes, but was given 1");
    assert_refused(fr_gaussian_axes(g, plane, 1, -1), "sigmas of 0 or more");
    assert_refused(fr_gaussian_axes(g, plane, NAN, 1), "sigmas of 0 or more");
    assert_refused(fr_gaussian_axes(g, plane, 1, INFINITY), "1 to 2049 taps");
    assert_refused(fr_pyramid_down(g, plane, 0), "takes its axes by name");
    assert_refused(fr_pyramid_down(g, plane, FR_X | FR_Y), "takes its axes by name");
    assert_refused(fr_pyramid_down(g, line, FR_AXIS_X | FR_AXIS_Y), "rank 1 has no axis 1");
    assert_refused(fr_pyramid_up(g, plane, FR_AXIS_Y, line), "`like`: a value of rank 1 has no axis 1");
    assert_refused(fr_pyramid_up(g, one, FR_AXIS_X, line), "rank 0 has no axis 0");
    assert_refused(fr_separable(g, plane, NULL, 3), "1 to 2049 taps");
    assert_refused(fr_convolve(g, plane, fr_array(FR_F32, (float[2]){0}, 2)), "kernel has rank 1");
    assert_refused(fr_convolve(g, line, fr_array(FR_U8, (uint8_t[3000]){0}, 3000)), "1 to 2049 taps");
    assert_refused(fr_box(g, one, one), "no axis 0");
    assert_refused(fr_erode(g, plane, (fr_value){0}), "null");
    assert_refused(fr_resize(g, line, one, one), "no axis 1");
    assert_refused(fr_local_maxima(g, one), "rank 1 to 3");
    assert_refused(fr_smooth(g, rgb, NULL), "takes scalars");
    assert_refused(fr_smooth(g, plane, fr_diffusion_desc(.steps = one)), "`kappa`");
    assert_refused(fr_smooth(g, plane, fr_diffusion_desc(.steps = one, .kappa = plane)), "rank-0");
    assert_refused(fr_spread(g, plane, line, fr_diffusion_desc(.steps = one, .kappa = one)), "rank 1");
    assert_refused(fr_spread(g, plane, (fr_value){0}, fr_diffusion_desc(.steps = one, .kappa = one)), "null");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grey_weighs_colours_and_ignores_alpha),
        cmocka_unit_test(grey_of_planes_takes_weights_and_a_scale),
        cmocka_unit_test(conversion_rounds_to_even_and_saturates),
        cmocka_unit_test(bytes_multiply_without_overflow),
        cmocka_unit_test(misuse_is_reported_at_the_callers_line),
    };
    return RUN_TESTS(tests);
}
