/* Streams beyond 65,535 workgroups, and beyond the 65,535 loop iterations at which lavapipe silently stops.
 * They are made and checked on the device or as plain arrays, as grids of them would be too large. */
#include "rig.h"

enum { LONG = (1 << 24) + 3 };

static fr_value generate(fr_type type, const char *glsl, int length)
{
    return fr_map(g,
                  fr_kernel_desc(FR_OUTPUTS(fr_out("o", type)), .glsl = glsl, .size = {fr_int(g, length)}));
}

/* The output is `count` words, of which the i-th is first + i * step. */
static void check_ramp(const char *name, fr_shape shape, uint32_t count, uint32_t first, uint32_t step)
{
    uint32_t *words = scratch(count * sizeof *words);
    assert_ok(
        fr_read(program, name, FR_DESC(fr_array, .type = FR_U32, .data = words, .shape = shape), &error));
    for (uint32_t i = 0; i < count; i++)
        if (words[i] != first + i * step)
            fail_msg("element %u of \"%s\" is %u, not %u", i, name, words[i], first + i * step);
    free_scratch();
}

static void declare_long_line(void)
{
    fr_value kept;
    const fr_value ramp = generate(FR_U32, "o = uint(fr_pos);", LONG),
                   ones = generate(FR_U8, "o = 1u;", LONG);
    fr_compact(g, fr_compact_desc(.keep = generate(FR_U8, "o = uint(fr_pos & 1);", LONG),
                                  FR_PAYLOADS({ramp, &kept})));
    fr_output(g, "ramp", ramp);
    fr_output(g, "sum", fr_reduce(g, ones, NULL));
    fr_output(g, "argmax", fr_reduce(g, ramp, fr_fold_desc(.op = FR_ARGMAX)));
    fr_output(g, "scan", fr_scan(g, ones, NULL));
    fr_output(g, "even", map(FR_U32, "o = a + 1u;", fr_point("a", kept)));
}

TEST(one_long_line)
{
    for (fr_target target = FR_TARGET_CPU; target <= FR_TARGET_GPU; target++) {
        new_graph();
        declare_long_line();
        compile(fr_compile_desc(.target = target));
        run();
        assert_output("sum", grid_scalar(FR_U32, LONG));
        assert_output("argmax", grid_scalar(FR_I32, LONG - 1));
        check_ramp("ramp", fr_shape(LONG), LONG, 0, 1);
        check_ramp("scan", fr_shape(LONG), LONG, 1, 1);
        check_ramp("even", fr_shape(LONG / 2), LONG / 2, 2, 2);
    }
}

/* Beside 2^25, floats are 4 apart, so adding the ones to it in turn would leave it as it is. */
TEST(a_running_sum_keeps_small_terms_after_a_large_one)
{
    enum { COUNT = 4096, FIRST_CHUNK = 1024, LARGE = 1 << 25 };
    const fr_value terms =
        generate(FR_F32, format("o = fr_pos == 0 ? %d.0 : float(fr_pos >= %d);", LARGE, FIRST_CHUNK), COUNT);
    fr_output(g, "sums", fr_scan(g, terms, NULL));
    compile(NULL);
    run();
    float sums[COUNT];
    assert_ok(fr_read(program, "sums", fr_array(FR_F32, sums, COUNT), &error));
    for (int i = FIRST_CHUNK; i < COUNT; i++)
        assert_in_range((int)sums[i] - LARGE + FIRST_CHUNK - 1, i - 2, i + 2);
}

TEST(a_compacted_stream_needs_more_than_65535_workgroups)
{
    const fr_value places = fr_compact(g, fr_compact_desc(.keep = generate(FR_U8, "o = 1u;", 140001)));
    fr_output(g, "o",
              map(FR_U32, "o = uint(a(1) - 1) + uint(fr_pos == fr_size - 1);", fr_stencil("a", places, 1)));
    compile(fr_compile_desc(.flags = FR_NO_FUSE, .block = {1, 1, 1}, .walk = 1, .workgroup = {1, 1}));
    run();
    check_ramp("o", fr_shape(140001), 140001, 0, 1);
}

TEST(long_lines_along_either_axis)
{
    enum { LINE = 200003 };
    for (int axis = 0; axis < 2; axis++) {
        new_graph();
        const fr_value a = fr_input(g, "a", FR_U8, 2);
        const fr_axes along = FR_X << axis;
        fr_window_desc window = *fr_window_desc(.op = FR_MAX);
        window.radius[axis] = fr_int(g, LINE);
        const fr_value scan = fr_scan(g, a, fr_fold_desc(.axes = along));
        fr_output(g, "sum", fr_reduce(g, a, fr_fold_desc(.axes = along)));
        fr_output(g, "scan", scan);
        fr_output(g, "window", fr_window(g, scan, &window));
        fr_output(g, "sweep",
                  fr_sweep(g, fr_sweep_desc(.along = along),
                           fr_kernel_desc(FR_INPUTS(fr_point("a", a)), FR_OUTPUTS(fr_out("o", FR_U32)),
                                          .glsl = "o += a;")));
        compile_both();
        const grid data = grid_random(FR_U8, axis ? fr_shape(2, LINE) : fr_shape(LINE, 2), 1);
        const grid sums = grid_reduce(data, FR_SUM, along);
        put("a", data);
        run();
        assert_output("sum", sums);
        assert_output("scan", grid_scan(data, FR_SUM, axis, false));
        assert_output("sweep", grid_scan(data, FR_SUM, axis, false));
        assert_output("window", grid_view(sums, data.shape, &(axis_map){1 - axis, 1, 0, 1, FR_CLAMP}, 0));
    }
}

/* The cap counts all of an invocation's loops, so the user's and the scheduler's add up. */
TEST(a_kernels_own_loop_is_not_cut_short_by_the_schedule)
{
    const fr_operand n = fr_point("n", fr_param(g, "n", FR_I32)),
                     a = fr_point("a", fr_input(g, "a", FR_U32, 2));
    static const char count[] = "uint h = a; for (int i = 0; i < n; i++) h = h * 3u + 1u; o += h;";
    const fr_value each = map(FR_U32, count, a, n);
    fr_output(g, "map", map(FR_U32, "o = a(0, 1);", fr_stencil("a", each, 0, 1)));
    fr_output(g, "sum", fr_reduce(g, map(FR_U32, format("%s o++;", count), a, n), NULL));
    fr_output(g, "sweep",
              fr_sweep(g, fr_sweep_desc(.along = FR_Y),
                       fr_kernel_desc(FR_INPUTS(a, n), FR_OUTPUTS(fr_out("o", FR_U32)), .glsl = count)));
    compile_both();
    const int iterations = 3000;
    uint32_t hash = 0;
    for (int i = 0; i < iterations; i++)
        hash = hash * 3 + 1;
    const grid hashes = grid_new(FR_U32, fr_shape(17, 70));
    put("a", hashes);
    set("n", iterations);
    run();
    for (int i = 0; i < grid_count(hashes); i++)
        hashes.data[i] = hash;
    assert_output("map", hashes);
    assert_output("sum", grid_scalar(FR_U32, (uint32_t)((hash + 1) * 17 * 70)));
    assert_output("sweep", grid_scan(hashes, FR_SUM, 1, false));
}

TEST(a_long_sort)
{
    enum { COUNT = 1000003 };
    fr_output(g, "o",
              fr_sort(g, fr_sort_desc(.key = generate(FR_U32, "o = uint(fr_pos) * 4001u % uint(fr_size);",
                                                      COUNT))));
    compile(NULL);
    run();
    check_ramp("o", fr_shape(COUNT), COUNT, 0, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(one_long_line),
        RIG_TEST(a_running_sum_keeps_small_terms_after_a_large_one),
        RIG_TEST(a_compacted_stream_needs_more_than_65535_workgroups),
        RIG_TEST(long_lines_along_either_axis),
        RIG_TEST(a_kernels_own_loop_is_not_cut_short_by_the_schedule),
        RIG_TEST(a_long_sort),
    };
    return RUN_TESTS(tests);
}
