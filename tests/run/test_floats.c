/* Floats have the same bits under every schedule, and the right ones where there is one right answer. */
#include "rig.h"

#include <math.h>
#include <string.h>

static grid counting(int count)
{
    const grid x = grid_new(FR_F32, fr_shape(count));
    for (int i = 0; i < count; i++)
        x.data[i] = i;
    return x;
}

static void run_two_stages(const char *first, const char *second)
{
    new_graph();
    const fr_value x = fr_input(g, "x", FR_F32, 1);
    fr_output(g, "o",
              map(FR_F32, second, fr_point("a", map(FR_F32, first, fr_point("x", x))), fr_point("x", x)));
    compile_all();
    put("x", counting(300));
    run();
}

TEST(a_fused_stage_is_rounded_as_if_it_were_stored)
{
    const grid expected = counting(300);
    run_two_stages("o = x * 0.01;", "o = float(int(a * 100.0));");
    for (int i = 0; i < 300; i++) {
        volatile float scaled = (float)i * 0.01F;
        expected.data[i] = (int)(scaled * 100.0F);
    }
    assert_output("o", expected);
    run_two_stages("o = x + 1e9;", "o = a - 1e9;");
    for (int i = 0; i < 300; i++)
        expected.data[i] = (float)(i + 1e9) - 1e9;
    assert_output("o", expected);
}

TEST(no_schedule_shows_the_driver_more_than_another)
{
    static const char *const pairs[][2] = {
        {"o = exp(x);", "o = log(a);"},
        {"o = (x + 0.3) * 1.7;", "o = fract(a * 31.0 - 0.51);"},
        {"o = 0.7;", "o = exp(a) + sin(a) + x / a;"},
        {"o = 2.0;", "o = pow(x - 9.5, a);"},
        {"o = -x;", "o = min(a, x) * max(x, a);"},
        {"o = sqrt(-x);", "o = float(floatBitsToUint(a + -a) >> 16);"},
        {"o = x;", "for (int i = 0; i < 200; i++) o += exp(float(i) * 0.01) * a;"},
        {"o = x;", "int i = int(a) - 9; o = float(max(i, 3u) + clamp(5u, i, 7)) + min(i, 0.5) + mod(i, 4u);"},
        {"o = x;", "o = float(sqrt(2) * a + mix(1, 3, 0.1) + abs(-7) / length(3));"},
    };
    for (int i = 0; i < LENGTH(pairs); i++) {
        run_two_stages(pairs[i][0], pairs[i][1]);
        assert_same_bits("o", FR_F32);
    }
}

TEST(a_constant_zero_does_not_hide_a_nan)
{
    const fr_value x = fr_input(g, "x", FR_F32, 1);
    fr_output(g, "o",
              map(FR_F32, "o = x * w;", fr_point("x", x), fr_point("w", map(FR_F32, "", fr_point("x", x)))));
    compile_all();
    put("x", grid_list(FR_F32, 1, NAN, -INFINITY, -3));
    run();
    assert_output("o", grid_list(FR_F32, 0, NAN, NAN, 0));
    assert_true(signbit(get("o", FR_F32).data[3]));
}

TEST(a_computed_nan_is_always_the_same_and_a_moved_one_keeps_its_bits)
{
    const fr_value given = map(FR_F32, "o = uintBitsToFloat(a);", fr_point("a", fr_input(g, "x", FR_U32, 1)));
    const fr_value sum = map(FR_F32, "o = a + 1.0;", fr_point("a", given));
    const fr_value chosen = map(FR_F32, "o = fr_pos < 2 ? a : b;", fr_point("a", given), fr_point("b", sum));
    fr_output(g, "o", map(FR_U32, "o = floatBitsToUint(a);", fr_point("a", chosen)));
    compile_all();
    put("x", grid_list(FR_U32, 0xFFC01234, 0x7FFFFFFF, 0xFFC01234, 0));
    run();
    assert_output("o", grid_list(FR_U32, 0xFFC01234, 0x7FFFFFFF, 0x7FC00000, 0x3F800000));
}

/* No NaN's bits are below those of -2, so that test needs no replacement. The test of the sign does. */
TEST(signed_comparisons_see_the_same_computed_nan)
{
    fr_output(
        g, "o",
        map(FR_I32,
            "int bits = floatBitsToInt(a + 1.0); o = int(bits < floatBitsToInt(-2.0)) + 2 * int(bits < 0);",
            fr_point("a", fr_input(g, "x", FR_F32, 1))));
    compile_all();
    put("x", grid_list(FR_F32, NAN, -NAN, -2, -5));
    run();
    assert_output("o", grid_list(FR_I32, 0, 0, 3, 2));
}

TEST(minimum_maximum_and_clamp_skip_a_nan)
{
    const fr_value a = fr_input(g, "a", FR_F32, 1), b = fr_input(g, "b", FR_F32, 1);
    fr_output(g, "o",
              map(FR_VEC(FR_F32, 4), "o = vec4(min(a, b), max(a, b), max(2.0, a), clamp(b, 0.0, 1.0));",
                  fr_point("a", a), fr_point("b", b)));
    compile_all();
    put("a", grid_list(FR_F32, NAN, 3, 1));
    put("b", grid_list(FR_F32, 5, NAN, 0.5));
    run();
    assert_output("o", grid_list(FR_VEC(FR_F32, 4), 5, 5, 2, 1, 3, 3, 3, 0, 0.5, 1, 2, 0.5));
}

static double half_value(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double size = exponent == 31
                            ? (fraction ? NAN : INFINITY)
                            : ldexp(fraction + (exponent ? 1024 : 0), (exponent ? exponent : 1) - 25);
    return bits >> 15 ? -size : size;
}

TEST(every_half_is_read_and_written_exactly)
{
    static uint16_t halves[1 << 16], copied[1 << 16];
    const fr_value x = fr_input(g, "x", FR_F16, 1);
    fr_output(g, "wide", map(FR_F32, "o = a;", fr_point("a", x)));
    fr_output(g, "copy", map(FR_F16, "o = a;", fr_point("a", x)));
    compile(NULL);
    const grid values = grid_new(FR_F32, fr_shape(LENGTH(halves)));
    for (int i = 0; i < LENGTH(halves); i++)
        values.data[i] = half_value(halves[i] = (uint16_t)i);
    assert_ok(fr_write(program, "x", fr_array(FR_F16, halves, LENGTH(halves)), &error));
    run();
    assert_output("wide", values);
    assert_ok(fr_read(program, "copy", fr_array(FR_F16, copied, LENGTH(copied)), &error));
    assert_memory_equal(copied, halves, sizeof halves);
}

TEST(a_kernel_packs_halves_as_ieee_says)
{
    fr_output(g, "o",
              map(FR_U32, "o = packHalf2x16(vec2(a, 1));", fr_point("a", fr_input(g, "x", FR_F32, 1))));
    compile(NULL);
    put("x", grid_list(FR_F32, INFINITY, 3e-6, 65519, -65520, 1 + 0x1p-11, 1 + 0x3p-11, NAN));
    run();
    assert_output("o", grid_list(FR_U32, 0x3C007C00, 0x3C000032, 0x3C007BFF, 0x3C00FC00, 0x3C003C00,
                                 0x3C003C02, 0x3C007E00));
}

TEST(doubles_round_as_in_c)
{
    const fr_type four = FR_VEC(FR_F64, 4);
    const fr_value x = fr_input(g, "x", FR_F64, 1);
    fr_output(g, "whole",
              map(four, "o = dvec4(floor(a), ceil(a), trunc(a), roundEven(a));", fr_point("a", x)));
    fr_output(g, "rest",
              map(four, "o.x = fract(a); o.y = mod(a, 2.0lf); o.z = modf(a, o.w);", fr_point("a", x)));
    if (!fr_device_get_info(test_device())->has_f64) {
        assert_fails(try_compile(NULL), FR_ERROR_UNSUPPORTED, "f64");
        return;
    }
    compile_both();
    const grid given = grid_list(FR_F64, 2.5 + 0x1p-40, 2.5, -3.5, 3 - 0x1p-45, -0x1p-60, 0x1p40 + 0.5,
                                 -0x1p52 + 0.5, 0x1p52 + 1, 1e300, 0, 7);
    const grid whole = grid_new(four, given.shape), rest = grid_new(four, given.shape);
    for (int i = 0; i < grid_count(given); i++) {
        const double a = given.data[i];
        memcpy(grid_element(whole, i), (double[]){floor(a), ceil(a), trunc(a), nearbyint(a)}, 4 * sizeof a);
        memcpy(grid_element(rest, i), (double[]){a - floor(a), a - 2 * floor(a / 2), a - trunc(a), trunc(a)},
               4 * sizeof a);
    }
    put("x", given);
    run();
    assert_output("whole", whole);
    assert_output("rest", rest);
}

TEST(a_scatter_takes_minus_zero_for_the_lesser_in_any_order)
{
    const fr_value to = fr_input(g, "to", FR_I32, 1), x = fr_input(g, "x", FR_F32, 1);
    const fr_value base = fr_input(g, "base", FR_F32, 1);
    for (fr_op op = FR_MIN; op <= FR_MAX; op++)
        fr_output(g, op == FR_MIN ? "least" : "most",
                  fr_scatter(g, fr_scatter_desc(.base = base, .target = to, .value = x, .op = op)));
    compile_both();
    put("to", grid_list(FR_I32, 0, 0, 1, 1, 2, 3, 3));
    put("x", grid_list(FR_F32, 0, -0.0, -0.0, 0, -0.0, -NAN, 0));
    put("base", grid_list(FR_F32, NAN, -NAN, 0, -0.0));
    run();
    assert_output("least", grid_new(FR_F32, fr_shape(4)));
    assert_output("most", grid_new(FR_F32, fr_shape(4)));
    for (int i = 0; i < 4; i++)
        assert_true(signbit(get("least", FR_F32).data[i]) && !signbit(get("most", FR_F32).data[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_fused_stage_is_rounded_as_if_it_were_stored),
        RIG_TEST(no_schedule_shows_the_driver_more_than_another),
        RIG_TEST(a_constant_zero_does_not_hide_a_nan),
        RIG_TEST(a_computed_nan_is_always_the_same_and_a_moved_one_keeps_its_bits),
        RIG_TEST(signed_comparisons_see_the_same_computed_nan),
        RIG_TEST(minimum_maximum_and_clamp_skip_a_nan),
        RIG_TEST(every_half_is_read_and_written_exactly),
        RIG_TEST(a_kernel_packs_halves_as_ieee_says),
        RIG_TEST(doubles_round_as_in_c),
        RIG_TEST(a_scatter_takes_minus_zero_for_the_lesser_in_any_order),
    };
    return RUN_TESTS(tests);
}
