/* lavapipe 22 silently ends an invocation's loops after 65,535 iterations in all. The scheduler keeps its own
 * within that, and a run that meets the cap all the same fails: it never gives a wrong answer. */
#include "rig.h"

enum { BEYOND = 70000 };

/* Drivers without the cap take the first way. */
static void assert_right_or_refused(grid expected, const char *part)
{
    const fr_status status = fr_run(program, &error);
    if (status == FR_OK)
        assert_grid(get("o", expected.type), expected);
    else
        assert_fails(status, FR_ERROR_LIMIT, part);
}

static grid filled(fr_type type, fr_shape shape, int number)
{
    return grid_between(type, shape, number, number, 0);
}

/* Each of these bodies gives 40, and a walk evaluates it 2048 times. */
static grid start_walk(const char *glsl)
{
    new_graph();
    fr_output(
        g, "o",
        fr_map(g, fr_kernel_desc(FR_INPUTS(fr_point("a", fr_input(g, "a", FR_U32, 2))),
                                 FR_OUTPUTS(fr_out("o", FR_U32)), .glsl = glsl,
                                 .helpers = "void hold(inout int i, bool b) { i -= b ? int(a) : 0; }")));
    compile(fr_compile_desc(.target = FR_TARGET_CPU, .block = {16, 1, 1}, .walk = 128));
    put("a", filled(FR_U32, fr_shape(16, 2048), 1));
    return filled(FR_U32, fr_shape(16, 2048), 40);
}

TEST(short_loops_do_not_add_up_to_the_cap)
{
    static const char *const loops[] = {
        "for (int i = 0; i < 40; i++) { if (o == 99u) continue; o += a; }",
        "for (int y = 0; y < 4; y++) for (int x = 0; x < 10; x++) { o += a; if (o == 99u) return; }",
        "for (int i = 0; i < 40; i++) { if (o == 99u) break; o += a; if (o == 98u) break; }",
        "for (int i = 0; i < 40; i++) if (a > 0u) { if (o == 99u) break; o += a; }",
        "[[dont_unroll]] for (int i = 0; i < 40; i++) o += a;",
    };
    for (int i = 0; i < LENGTH(loops); i++) {
        const grid sums = start_walk(loops[i]);
        run();
        assert_output("o", sums);
    }
}

TEST(a_loop_that_only_looks_short_is_finished_or_reported)
{
    assert_right_or_refused(start_walk("for (int i = 0; i < 2; i++) hold(i, ++o < 39u);"), "loop iterations");
}

static const char counting[] = "uint count(int n) { uint h = 0u; for (int i = 0; i < n; i++) h ^= uint(i);"
                               "                    return h + uint(n & 3); }";

/* count() of a multiple of four is zero. `where` says what kind of node calls it. */
static fr_value add_caller(int where, fr_operand a)
{
    const fr_kernel_desc *kernel = fr_kernel_desc(FR_INPUTS(a), FR_OUTPUTS(fr_out("o", FR_U32)),
                                                  .helpers = counting, .glsl = "o = 1u + count(int(a));");
    switch (where) {
    case 0:
        return fr_map(g, kernel);
    case 1:
        return map(FR_U32, "o = a(1, 1);", fr_stencil("a", fr_map(g, kernel), 1, 1));
    case 2:
        return map(FR_U32, "o = a(fr_pos);", fr_gather("a", fr_map(g, kernel)), fr_point("b", a.value));
    case 3:
        return fr_sweep(g, fr_sweep_desc(.along = FR_Y), kernel);
    case 4:
        return fr_scan(g, a.value,
                       fr_fold_desc(.helpers = counting, .combine = "1u + count(int(b))", .identity = "1u"));
    default:
        return fr_raw(g, fr_raw_desc(.workgroup = {3, 2, 1}),
                      fr_kernel_desc(FR_INPUTS(fr_gather("a", a.value)), FR_OUTPUTS(fr_out("o", FR_U32)),
                                     .like = a.value, .helpers = counting,
                                     .glsl = "ivec2 p = ivec2(gl_GlobalInvocationID);"
                                             "o(p, 1u + count(int(a(p))));"));
    }
}

/* One element alone loops for long, so that its neighbours in the driver's vector do not. */
TEST(a_long_loop_in_any_node_is_finished_or_reported)
{
    const grid counts = grid_of(FR_U32, fr_shape(3, 2), 0, 4, 0, 0, 0, BEYOND);
    for (int where = 0; where < 6; where++) {
        new_graph();
        fr_output(g, "o", add_caller(where, fr_point("a", fr_input(g, "a", FR_U32, 2))));
        for (fr_target target = FR_TARGET_CPU; target <= FR_TARGET_GPU; target++) {
            compile(fr_compile_desc(.target = target));
            put("a", counts);
            assert_right_or_refused(filled(FR_U32, counts.shape, 1), "65535 loop iterations");
            put("a", grid_new(FR_U32, counts.shape));
            run();
        }
    }
}

/* Each form of loop takes exactly the turns that the manual allows. */
TEST(the_cap_itself_is_accepted)
{
    static const char *const loops[] = {
        "for (uint i = 0u; i < a; i++) o += i & 3u;",
        "uint i = 0u; do o += i & 3u; while (++i < a);",
        "for (uint i = 0u;; i++) { o += i & 3u; if (i + 1u == a) break; }",
    };
    for (int i = 0; i < LENGTH(loops); i++) {
        new_graph();
        fr_output(g, "o", map(FR_U32, loops[i], fr_point("a", fr_input(g, "a", FR_U32, 2))));
        compile_both();
        put("a", grid_of(FR_U32, fr_shape(2, 1), 65535, 4));
        run();
        assert_output("o", grid_of(FR_U32, fr_shape(2, 1), 98301, 6));
        put("a", grid_of(FR_U32, fr_shape(2, 1), 4, 65536));
        assert_right_or_refused(grid_of(FR_U32, fr_shape(2, 1), 6, 98304), "65535 loop iterations");
    }
}

static fr_status try_nested_loops(int depth)
{
    const char *glsl = "o++;";
    for (int i = 0; i < depth; i++)
        glsl = format("for (uint i = 0u; i < a; i++) { %s }", glsl);
    new_graph();
    fr_output(g, "o", map(FR_U32, glsl, fr_point("a", fr_input(g, "a", FR_U32, 1))));
    return try_compile(NULL);
}

TEST(loops_that_nest_beyond_the_driver_are_refused)
{
    assert_fails(try_nested_loops(65), FR_ERROR_LIMIT, "its loops nest more than 64 deep");
}

/* A line of ones under a clamped border sums to the window's width everywhere. */
static grid start_window(fr_type type, int axis, int radius, bool literal)
{
    new_graph();
    fr_window_desc window = *fr_window_desc(.op = FR_SUM);
    window.radius[axis] = literal ? fr_int(g, radius) : fr_param(g, "radius", FR_I32);
    fr_output(g, "o", fr_window(g, fr_input(g, "a", type, 2), &window));
    compile(NULL);
    const fr_shape shape = axis ? fr_shape(2, 9) : fr_shape(9, 2);
    put("a", filled(type, shape, 1));
    if (!literal)
        set("radius", radius);
    return filled(type, shape, 2 * radius + 1);
}

TEST(a_float_window_of_any_width_is_right)
{
    for (int i = 0; i < 4; i++) {
        const grid sums = start_window(FR_F32, i % 2, BEYOND, i / 2);
        run();
        assert_output("o", sums);
    }
}

TEST(the_widest_running_sum_in_the_manual_is_accepted)
{
    const int radius = fr_device_get_info(test_device())->kind == FR_DEVICE_CPU ? 28000 : 20000;
    for (int i = 0; i < 4; i++) {
        const grid sums = start_window(FR_I32, i % 2, radius, i / 2);
        run();
        assert_output("o", sums);
    }
}

TEST(a_running_sum_of_any_width_is_right_or_refused)
{
    static const int radii[] = {16383, 32760, 16 * BEYOND};
    for (int i = 0; i < 4 * LENGTH(radii); i++)
        assert_right_or_refused(start_window(FR_I32, i % 2, radii[i / 4], i / 2 % 2), "window");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(short_loops_do_not_add_up_to_the_cap),
        RIG_TEST(a_loop_that_only_looks_short_is_finished_or_reported),
        RIG_TEST(a_long_loop_in_any_node_is_finished_or_reported),
        RIG_TEST(the_cap_itself_is_accepted),
        RIG_TEST(loops_that_nest_beyond_the_driver_are_refused),
        RIG_TEST(the_widest_running_sum_in_the_manual_is_accepted),
        RIG_TEST(a_float_window_of_any_width_is_right),
        RIG_TEST(a_running_sum_of_any_width_is_right_or_refused),
    };
    return RUN_TESTS(tests);
}
