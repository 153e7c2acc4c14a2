/* Borders apply at every stage, and no read leaves its reach or its stream. */
#include "rig.h"

static const char *const border_names[] = {"clamp", "constant", "mirror", "reflect", "wrap"};

/* Reads the six elements before a stream and the six after it, each way that a kernel can. */
TEST(borders_are_as_the_header_draws_them)
{
    static const double around[][12] = {
        [FR_CLAMP] = {1, 1, 1, 1, 1, 1, 4, 4, 4, 4, 4, 4},
        [FR_CONSTANT] = {9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9},
        [FR_MIRROR] = {3, 4, 4, 3, 2, 1, 4, 3, 2, 1, 1, 2},
        [FR_REFLECT] = {1, 2, 3, 4, 3, 2, 3, 2, 1, 2, 3, 4},
        [FR_WRAP] = {3, 4, 1, 2, 3, 4, 1, 2, 3, 4, 1, 2},
    };
    const fr_value a = fr_input(g, "a", FR_U8, 1);
    for (fr_border b = FR_CLAMP; b <= FR_WRAP; b++)
        fr_output(g, border_names[b],
                  fr_map(g, fr_kernel_desc(FR_INPUTS(fr_with_border(fr_with_fill(fr_gather("a", a), 9), b)),
                                           FR_OUTPUTS(fr_out("o", FR_U8)), .size = {fr_int(g, 12)},
                                           .glsl = "o = a(fr_pos < 6 ? fr_pos - 6 : fr_pos - 2);")));
    compile_all();
    put("a", grid_list(FR_U8, 1, 2, 3, 4));
    run();
    for (fr_border b = FR_CLAMP; b <= FR_WRAP; b++) {
        assert_output(border_names[b], grid_from(FR_U8, fr_shape(12), around[b], 12));
        for (int i = 0; i < 12; i++) {
            const int64_t at = bordered(i < 6 ? i - 6 : i - 2, 4, b);
            assert_int_equal(at < 0 ? 9 : at + 1, around[b][i]);
        }
    }
}

TEST(a_border_applies_at_every_stage)
{
    const fr_shape shapes[] = {fr_shape(1, 1), fr_shape(1, 9), fr_shape(9, 1), fr_shape(2, 2),
                               fr_shape(131, 67)};
    for (fr_border b = FR_CLAMP; b <= FR_WRAP; b++) {
        new_graph();
        fr_operand how =
            fr_with_border(fr_with_fill(fr_stencil("a", fr_input(g, "a", FR_I32, 2), 1, 1), 7), b);
        for (int stage = 0; stage < 3; stage++)
            how.value = map(FR_I32, WEIGH_GLSL, how);
        fr_output(g, border_names[b], how.value);
        compile_all();
        for (int i = 0; i < LENGTH(shapes); i++) {
            const grid a = grid_random(FR_I32, shapes[i], i);
            put("a", a);
            run();
            assert_output(border_names[b], grid_weigh(grid_weigh(grid_weigh(a, how), how), how));
        }
    }
}

TEST(a_gather_stays_inside_at_the_ends_of_int)
{
    const grid a = grid_list(FR_I32, 10, 11, 12, 13, 14, 15, 16);
    const grid at =
        grid_list(FR_I32, INT32_MIN, INT32_MIN + 1, -1000000007, 1000000007, INT32_MAX - 1, INT32_MAX);
    const fr_value source = fr_input(g, "a", FR_I32, 1), where = fr_input(g, "at", FR_I32, 1);
    for (fr_border b = FR_CLAMP; b <= FR_WRAP; b++)
        fr_output(
            g, border_names[b],
            map(FR_I32, "o = a(at);", fr_with_border(fr_gather("a", source), b), fr_point("at", where)));
    compile_all();
    put("a", a);
    put("at", at);
    run();
    for (fr_border b = FR_CLAMP; b <= FR_WRAP; b++) {
        const grid expected = grid_new(FR_I32, at.shape);
        for (int i = 0; i < grid_count(at); i++)
            expected.data[i] = grid_read(a, &(fr_operand){.border = {b}}, (place){{(int64_t)at.data[i]}}, 0);
        assert_output(border_names[b], expected);
    }
}

TEST(the_greatest_reach_works)
{
    const fr_value a = map(FR_I32, "o = a + 1;", fr_point("a", fr_input(g, "a", FR_I32, 1)));
    fr_output(g, "o",
              map(FR_I32, "o = 100 * a(-1024) + a(1024);",
                  fr_with_border(fr_stencil("a", a, FR_MAX_REACH), FR_WRAP)));
    compile_all();
    put("a", grid_list(FR_I32, 0, 1, 2));
    run();
    assert_output("o", grid_list(FR_I32, 302, 103, 201));
}

static void declare_shift(void)
{
    const fr_value a = map(FR_I32, "o = a + 1;", fr_point("a", fr_input(g, "a", FR_I32, 1)));
    fr_output(
        g, "o",
        fr_map(g, fr_kernel_desc(.name = "shift", .glsl = "o = line(by);", FR_OUTPUTS(fr_out("o", FR_I32)),
                                 FR_INPUTS(fr_with_reach(fr_stencil("line", a, 0), 0, 1, 2),
                                           fr_point("by", fr_param(g, "by", FR_I32))))));
}

TEST(an_offset_is_clamped_to_the_reach)
{
    declare_shift();
    compile_all();
    put("a", grid_list(FR_I32, 0, 1, 2, 3, 4));
    set("by", INT32_MAX);
    run();
    assert_output("o", grid_list(FR_I32, 3, 4, 5, 5, 5));
    set("by", 0);
    run();
    assert_output("o", grid_list(FR_I32, 2, 3, 4, 5, 5));
}

TEST(a_checked_program_reports_an_offset_beyond_the_reach)
{
    declare_shift();
    compile(fr_compile_desc(.flags = FR_CHECKED | FR_NO_FUSE));
    compile(fr_compile_desc(.flags = FR_CHECKED, .target = FR_TARGET_CPU));
    compile(fr_compile_desc(.flags = FR_CHECKED, .target = FR_TARGET_GPU));
    put("a", grid_list(FR_I32, 0, 1, 2, 3, 4));
    set("by", 3);
    run_fails(FR_ERROR_KERNEL, "shift");
    set("by", 0);
    run_fails(FR_ERROR_KERNEL, "reach");
    set("by", 2);
    run();
    assert_output("o", grid_list(FR_I32, 3, 4, 5, 5, 5));
}

/* Halos and padding are evaluated too, but what happens outside the stream is not the user's mistake. */
TEST(a_checked_program_ignores_positions_that_do_not_exist)
{
    const fr_value a = fr_input(g, "a", FR_I32, 1);
    const fr_value b = map(FR_I32, "o = a(fr_pos >= 0 && fr_pos < fr_size && a(0) != 0 ? 0 : 5 * fr_size);",
                           fr_stencil("a", a, 1));
    fr_output(g, "o", map(FR_I32, "o = b(-1) + b(1);", fr_with_fill(fr_stencil("b", b, 1), 0)));
    compile(fr_compile_desc(.flags = FR_CHECKED, .target = FR_TARGET_CPU));
    compile(fr_compile_desc(.flags = FR_CHECKED, .target = FR_TARGET_GPU));
    put("a", grid_list(FR_I32, 1, 2, 3));
    run();
    assert_output("o", grid_list(FR_I32, 2, 4, 2));
}

TEST(overrides_change_no_result)
{
    fr_operand how = fr_stencil("a", fr_input(g, "a", FR_I32, 2), 1, 1);
    how.value = map(FR_I16, WEIGH_GLSL, how);
    fr_output(g, "o", map(FR_I32, WEIGH_GLSL, how));
    compile(fr_compile_desc(.block = {1, 1, 1}, .walk = 1, .workgroup = {1, 1}));
    compile(fr_compile_desc(.block = {3, 2}, .walk = 5, .workgroup = {7, 3}));
    compile(fr_compile_desc(.target = FR_TARGET_GPU, .block = {2, 3, 4}, .workgroup = {5000, 5000}));
    compile(fr_compile_desc(.target = FR_TARGET_CPU, .walk = 1000000));
    const grid a = grid_between(FR_I32, fr_shape(53, 47), -2000, 2000, 1);
    put("a", a);
    run();
    assert_output("o", grid_weigh(grid_as(grid_weigh(a, how), FR_I16), how));
}

TEST(empty_streams_flow_through)
{
    const fr_value a = fr_input(g, "a", FR_U8, 2), b = fr_input(g, "b", FR_U32, 1);
    const fr_value blurred = map(FR_U32, WEIGH_GLSL, fr_with_border(fr_stencil("a", a, 1, 1), FR_WRAP));
    fr_output(g, "blurred", blurred);
    fr_output(g, "gathered",
              map(FR_U32, "o = b + a(0, 0);", fr_point("b", b),
                  fr_with_border(fr_with_fill(fr_gather("a", blurred), 70), FR_MIRROR)));
    compile_all();
    put("b", grid_list(FR_U32, 1, 2));
    for (int width = 0; width < 2; width++) {
        put("a", grid_new(FR_U8, fr_shape(5 * width, 5 - 5 * width)));
        run();
        assert_output("blurred", grid_new(FR_U32, fr_shape(5 * width, 5 - 5 * width)));
        assert_output("gathered", grid_list(FR_U32, 71, 72));
    }
    put("a", grid_of(FR_U8, fr_shape(1, 1), 2));
    run();
    assert_output("gathered", grid_list(FR_U32, 91, 92));
}

TEST(any_axis_may_need_more_than_65535_workgroups)
{
    const fr_value a = fr_input(g, "a", FR_I32, 3);
    const fr_operand how = fr_stencil("a", a, 0, 0, 0);
    fr_output(g, "o", map(FR_I32, "o = a(0, 0, 0);", how));
    compile(fr_compile_desc(.block = {1, 1, 1}, .walk = 1, .workgroup = {1, 1}));
    compile(NULL);
    for (int axis = 0; axis < 3; axis++) {
        fr_shape shape = fr_shape(1, 1, 1);
        shape.size[axis] = 140001;
        put("a", grid_random(FR_I32, shape, axis));
        run();
        assert_output("o", grid_random(FR_I32, shape, axis));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(borders_are_as_the_header_draws_them),
        RIG_TEST(a_border_applies_at_every_stage),
        RIG_TEST(a_gather_stays_inside_at_the_ends_of_int),
        RIG_TEST(the_greatest_reach_works),
        RIG_TEST(an_offset_is_clamped_to_the_reach),
        RIG_TEST(a_checked_program_reports_an_offset_beyond_the_reach),
        RIG_TEST(a_checked_program_ignores_positions_that_do_not_exist),
        RIG_TEST(overrides_change_no_result),
        RIG_TEST(empty_streams_flow_through),
        RIG_TEST(any_axis_may_need_more_than_65535_workgroups),
    };
    return RUN_TESTS(tests);
}
