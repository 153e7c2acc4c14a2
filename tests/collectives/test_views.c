/* Extents, views and linear gathers. */
#include "rig.h"

static fr_value number(int n)
{
    return fr_int(g, n);
}

TEST(extents_do_integer_arithmetic)
{
    static const struct {
        int a, b, answers[7];
    } cases[] = {{7, 2, {9, 5, 14, 3, 4, 2, 7}},
                 {-7, 2, {-5, -9, -14, -4, -3, -7, 2}},
                 {7, -2, {5, 9, -14, -4, -3, -2, 7}},
                 {-8, -2, {-10, -6, 16, 4, 4, -8, -2}}};
    const fr_value a = fr_param(g, "a", FR_I32), b = fr_param(g, "b", FR_I8);
    for (fr_extent_op op = FR_PLUS; op <= FR_GREATER; op++)
        fr_output(g, format("op %d", op), fr_extent(g, a, op, b));
    compile(NULL);
    for (int i = 0; i < LENGTH(cases); i++) {
        set("a", cases[i].a);
        set("b", cases[i].b);
        run();
        for (fr_extent_op op = FR_PLUS; op <= FR_GREATER; op++)
            assert_output(format("op %d", op), grid_scalar(FR_I32, cases[i].answers[op]));
    }
    set("b", 0);
    run_fails(FR_ERROR_SIZE, __FILE__);
    set("a", INT32_MAX);
    set("b", 1);
    run_fails(FR_ERROR_SIZE, __FILE__);
}

TEST(an_extent_rounds_up_to_a_power_of_two)
{
    const fr_value n = fr_param(g, "n", FR_U32), size = fr_extent(g, number(2), FR_POWER, fr_log2(g, n));
    fr_output(
        g, "o",
        fr_map(g, fr_kernel_desc(.size = {size}, FR_OUTPUTS(fr_out("o", FR_I32)), .glsl = "o = fr_size;")));
    compile(NULL);
    static const int cases[][2] = {{0, 1}, {1, 1}, {2, 2}, {3, 4}, {1024, 1024}, {1025, 2048}};
    for (int i = 0; i < LENGTH(cases); i++) {
        const int power = cases[i][1];
        fr_shape shape;
        set("n", cases[i][0]);
        assert_ok(fr_output_shape(program, "o", &shape, &error));
        assert_int_equal(shape.size[0], power);
        run();
        assert_output("o", grid_between(FR_I32, shape, power, power, 0));
    }
    set("n", 0x40000001);
    run_fails(FR_ERROR_SIZE, __FILE__);
}

TEST(impossible_sizes_are_refused_at_the_run)
{
    const fr_value n = fr_param(g, "n", FR_I32), by = fr_param(g, "by", FR_I32),
                   a = fr_input(g, "a", FR_U8, 1);
    fr_output(g, "o", fr_view(g, a, fr_view_desc(.size = {n, n, n}, FR_AXES({.scale = by, .divisor = by}))));
    compile(NULL);
    put("a", grid_list(FR_U8, 5));
    set("by", 1);
    set("n", -3);
    run_fails(FR_ERROR_SIZE, "-3");
    set("n", INT32_MAX);
    assert_in_range(fr_run(program, &error), FR_ERROR_SIZE, FR_ERROR_LIMIT);
    set("n", 3);
    set("by", 0);
    run_fails(FR_ERROR_SIZE, "divisor");
    set("by", INT32_MAX);
    run();
    assert_output("o", grid_between(FR_U8, fr_shape(3, 3, 3), 5, 5, 0));
}

TEST(the_usual_views)
{
    const fr_value a = fr_input(g, "a", FR_U8, 2);
    fr_output(g, "crop", fr_crop(g, a, 0, number(1), number(3)));
    fr_output(g, "pad", fr_pad(g, a, 1, number(1), number(0), FR_CONSTANT, 9));
    fr_output(g, "mirror", fr_pad(g, a, 0, number(2), number(1), FR_MIRROR, 0));
    fr_output(g, "flip", fr_flip(g, a, 0));
    fr_output(g, "transpose", fr_transpose(g, a, 0, 1));
    fr_output(g, "column", fr_slice(g, a, 0, number(2)));
    fr_output(g, "element", fr_slice(g, fr_slice(g, a, 1, number(1)), 0, number(0)));
    fr_output(g, "broadcast", fr_broadcast(g, a, 1, number(2)));
    fr_output(g, "spread", fr_broadcast(g, number(-4), 0, number(2)));
    fr_output(g, "wider", fr_stretch(g, a, 0, number(5)));
    fr_output(g, "narrower", fr_stretch(g, a, 0, number(2)));
    compile_all();
    put("a", grid_of(FR_U8, fr_shape(3, 2), 1, 2, 3, 4, 5, 6));
    run();
    assert_output("crop", grid_of(FR_U8, fr_shape(3, 2), 2, 3, 3, 5, 6, 6));
    assert_output("pad", grid_of(FR_U8, fr_shape(3, 3), 9, 9, 9, 1, 2, 3, 4, 5, 6));
    assert_output("mirror", grid_of(FR_U8, fr_shape(6, 2), 2, 1, 1, 2, 3, 3, 5, 4, 4, 5, 6, 6));
    assert_output("flip", grid_of(FR_U8, fr_shape(3, 2), 3, 2, 1, 6, 5, 4));
    assert_output("transpose", grid_of(FR_U8, fr_shape(2, 3), 1, 4, 2, 5, 3, 6));
    assert_output("column", grid_list(FR_U8, 3, 6));
    assert_output("element", grid_scalar(FR_U8, 4));
    assert_output("broadcast", grid_of(FR_U8, fr_shape(3, 2, 2), 1, 2, 3, 1, 2, 3, 4, 5, 6, 4, 5, 6));
    assert_output("spread", grid_list(FR_I32, -4, -4));
    assert_output("wider", grid_of(FR_U8, fr_shape(5, 2), 1, 1, 2, 2, 3, 4, 4, 5, 5, 6));
    assert_output("narrower", grid_of(FR_U8, fr_shape(2, 2), 1, 2, 4, 5));
}

TEST(a_stencil_on_a_view_sees_the_views_edge_and_nothing_is_stored)
{
    const fr_value crop = fr_crop(g, fr_input(g, "a", FR_I32, 1), 0, fr_param(g, "first", FR_I32), number(3));
    fr_output(g, "o", map(FR_I32, "o = 100 * a(-1) + a(1);", fr_stencil("a", fr_flip(g, crop, 0), 1)));
    compile_all();
    put("a", grid_list(FR_I32, 1, 2, 3, 4, 5, 6));
    set("first", 1);
    run();
    assert_output("o", grid_list(FR_I32, 403, 402, 302));
    set("first", 2);
    run();
    assert_output("o", grid_list(FR_I32, 504, 503, 403));
    assert_int_equal(stats().intermediates, 0);
}

TEST(a_views_division_rounds_down_and_may_follow_one_axis_twice)
{
    const fr_value a = fr_input(g, "a", FR_I16, 2), size = number(75);
    fr_output(g, "o",
              fr_view(g, a,
                      fr_view_desc(.size = {size}, .fill = -1,
                                   FR_AXES({number(-3), number(20), number(4), FR_X, FR_WRAP},
                                           {number(2), number(-5), number(3), FR_X, FR_CONSTANT}))));
    compile_all();
    const grid data = grid_random(FR_I16, fr_shape(17, 31), 1);
    put("a", data);
    run();
    assert_output("o", grid_view(data, fr_shape(75),
                                 (axis_map[]){{0, -3, 20, 4, FR_WRAP}, {0, 2, -5, 3, FR_CONSTANT}}, -1));
}

TEST(a_mirror_on_an_axis_of_one_repeats_it)
{
    const fr_value a = fr_input(g, "a", FR_F32, 1);
    for (fr_border b = FR_MIRROR; b <= FR_REFLECT; b++) {
        fr_output(g, format("pad %d", b), fr_pad(g, a, 0, number(2), number(2), b, 0));
        fr_output(g, format("linear %d", b),
                  map(FR_F32, "o = a(-2.5);", fr_with_border(fr_linear("a", a), b)));
        fr_output(g, format("window %d", b),
                  fr_window(g, a, fr_window_desc(.radius = {number(3)}, .border = b)));
    }
    compile(NULL);
    put("a", grid_list(FR_F32, 6));
    run();
    for (fr_border b = FR_MIRROR; b <= FR_REFLECT; b++) {
        assert_output(format("pad %d", b), grid_list(FR_F32, 6, 6, 6, 6, 6));
        assert_output(format("linear %d", b), grid_scalar(FR_F32, 6));
        assert_output(format("window %d", b), grid_list(FR_F32, 42));
    }
}

TEST(padding_an_empty_stream_gives_the_fill)
{
    const fr_value a = fr_input(g, "a", FR_U8, 1);
    fr_output(g, "pad", fr_pad(g, a, 0, number(1), number(1), FR_CONSTANT, 7));
    fr_output(g, "flip", fr_flip(g, a, 0));
    fr_output(g, "stretch", fr_stretch(g, a, 0, fr_size_of(g, a, 0)));
    compile(NULL);
    put("a", grid_new(FR_U8, fr_shape(0)));
    run();
    assert_output("pad", grid_list(FR_U8, 7, 7));
    assert_output("flip", grid_new(FR_U8, fr_shape(0)));
    assert_output("stretch", grid_new(FR_U8, fr_shape(0)));
}

TEST(a_linear_gather_interpolates_under_each_border)
{
    const fr_value a = fr_input(g, "a", FR_VEC(FR_U8, 2), 2), at = fr_input(g, "at", FR_VEC(FR_F32, 2), 1);
    fr_operand how = fr_with_fill(fr_linear("a", a), 100);
    for (fr_border b = FR_CLAMP; b <= FR_WRAP; b++)
        fr_output(g, format("border %d", b),
                  map(FR_VEC(FR_F32, 2), "o = a(at);", fr_with_border(how, b), fr_point("at", at)));
    compile_all();
    const grid picture = grid_random(FR_VEC(FR_U8, 2), fr_shape(5, 3), 1);
    const grid places = grid_between(FR_VEC(FR_F32, 2), fr_shape(500), -70, 110, 2);
    for (int i = 0; i < grid_numbers(places); i++)
        places.data[i] /= 8;
    put("a", picture);
    put("at", places);
    run();
    for (fr_border b = FR_CLAMP; b <= FR_WRAP; b++) {
        const grid expected = grid_new(places.type, places.shape);
        how = fr_with_border(how, b);
        for (int i = 0; i < grid_numbers(expected); i++)
            expected.data[i] = grid_interpolate(picture, &how, grid_element(places, i / 2), i % 2);
        assert_near(format("border %d", b), expected, 1e-5);
    }
}

TEST(a_linear_gather_hits_elements_at_whole_numbers_and_survives_far_ones)
{
    fr_output(g, "o",
              map(FR_F32, "o = a(at);", fr_linear("a", fr_input(g, "a", FR_F32, 1)),
                  fr_point("at", fr_input(g, "at", FR_F32, 1))));
    compile(NULL);
    put("a", grid_list(FR_F32, 10, 20, 40));
    put("at", grid_list(FR_F32, 0, 1, 2, 0.25, 1.5, -0.5, 3e9, -3e9, 1e30));
    run();
    assert_output("o", grid_list(FR_F32, 10, 20, 40, 12.5, 30, 10, 40, 10, 40));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(extents_do_integer_arithmetic),
        RIG_TEST(an_extent_rounds_up_to_a_power_of_two),
        RIG_TEST(impossible_sizes_are_refused_at_the_run),
        RIG_TEST(the_usual_views),
        RIG_TEST(a_stencil_on_a_view_sees_the_views_edge_and_nothing_is_stored),
        RIG_TEST(a_views_division_rounds_down_and_may_follow_one_axis_twice),
        RIG_TEST(a_mirror_on_an_axis_of_one_repeats_it),
        RIG_TEST(padding_an_empty_stream_gives_the_fill),
        RIG_TEST(a_linear_gather_interpolates_under_each_border),
        RIG_TEST(a_linear_gather_hits_elements_at_whole_numbers_and_survives_far_ones),
    };
    return RUN_TESTS(tests);
}
