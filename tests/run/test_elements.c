/* Every element type passes through kernels unchanged, and narrows as stated whether stored or fused. */
#include "rig.h"

#include <math.h>

static void check_narrowing(grid source, grid narrowed)
{
    new_graph();
    const fr_value a = fr_input(g, "a", source.type, 1);
    const fr_type seen = widened(narrowed.type);
    fr_output(g, "stored", map(narrowed.type, "o = fr_cast(o, a);", fr_point("a", a)));
    const fr_value fused = map(narrowed.type, "o = (fr_cast(o, a));", fr_point("a", a));
    fr_output(g, "fused", map(seen, "o = a;", fr_point("a", fused)));
    compile_all();
    put("a", source);
    run();
    assert_output("stored", narrowed);
    assert_output("fused", grid_as(narrowed, seen));
}

TEST(integers_saturate)
{
    const grid naturals = grid_list(FR_U32, 0, 255, 256, 65535, 65536, 0x80000000, UINT32_MAX);
    check_narrowing(naturals, grid_list(FR_U8, 0, 255, 255, 255, 255, 255, 255));
    check_narrowing(naturals, grid_list(FR_U16, 0, 255, 256, 65535, 65535, 65535, 65535));
    const grid integers = grid_list(FR_I32, INT32_MIN, -32769, -129, -128, -1, 127, 128, 32768, INT32_MAX);
    check_narrowing(integers, grid_list(FR_I8, -128, -128, -128, -128, -1, 127, 127, 127, 127));
    check_narrowing(integers, grid_list(FR_I16, -32768, -32768, -129, -128, -1, 127, 128, 32767, 32767));
}

TEST(casts_between_signs_saturate)
{
    check_narrowing(grid_list(FR_I32, INT32_MIN, -1, 0, INT32_MAX), grid_list(FR_U32, 0, 0, 0, INT32_MAX));
    check_narrowing(grid_list(FR_U32, 7, 0x80000000, UINT32_MAX), grid_list(FR_I32, 7, INT32_MAX, INT32_MAX));
}

TEST(floats_become_integers_by_even_rounding_and_nan_becomes_zero)
{
    const grid floats =
        grid_list(FR_F32, 0.5, 1.5, 2.5, -0.5, -1.5, 254.5, 255.5, NAN, 0x1p31, 0x1p32, -1e30, INFINITY);
    check_narrowing(floats, grid_list(FR_U8, 0, 2, 2, 0, 0, 254, 255, 0, 255, 255, 0, 255));
    check_narrowing(
        floats, grid_list(FR_I32, 0, 2, 2, 0, -2, 254, 256, 0, INT32_MAX, INT32_MAX, INT32_MIN, INT32_MAX));
    check_narrowing(floats, grid_list(FR_U32, 0, 2, 2, 0, 0, 254, 256, 0, 0x1p31, UINT32_MAX, 0, UINT32_MAX));
    const grid pairs = grid_from(FR_VEC(FR_F32, 2), fr_shape(6), floats.data, 12);
    check_narrowing(pairs, grid_as(pairs, FR_VEC(FR_I16, 2)));
}

TEST(halves_round_to_even)
{
    check_narrowing(
        grid_list(FR_F32, 2049, 2051, 2049.25, -2049, -2051, 1 + 0x1p-11, 1 + 0x3p-11, 0.1, 2047.5),
        grid_list(FR_F16, 2048, 2052, 2050, -2048, -2052, 1, 1 + 0x1p-9, 0x1.998p-4, 2048));
}

TEST(halves_saturate_and_keep_what_is_not_finite)
{
    check_narrowing(grid_list(FR_F32, 65504, 65519, 65520, 1e9, -1e9, INFINITY, -INFINITY, NAN),
                    grid_list(FR_F16, 65504, 65504, 65504, 65504, -65504, INFINITY, -INFINITY, NAN));
}

TEST(fills_are_narrowed)
{
    static const struct {
        fr_type type;
        double fill, seen;
    } cases[] = {{FR_U8, 2.5, 2},
                 {FR_U8, 3.5, 4},
                 {FR_U8, -4, 0},
                 {FR_I8, 1e9, 127},
                 {FR_I16, NAN, 0},
                 {FR_U32, 1e12, UINT32_MAX},
                 {FR_I32, -1e12, INT32_MIN},
                 {FR_F16, 2049, 2048},
                 {FR_F32, 0.1, 0.1},
                 {FR_F32, NAN, NAN},
                 {FR_F32, -INFINITY, -INFINITY}};
    for (int i = 0; i < LENGTH(cases); i++) {
        const fr_array one = grid_pack(grid_list(cases[i].type, 1));
        const fr_operand a = fr_with_fill(fr_stencil("a", fr_constant(g, &one), 1), cases[i].fill);
        fr_output(g, format("case %d", i), map(widened(cases[i].type), "o = a(1);", a));
    }
    compile(NULL);
    run();
    for (int i = 0; i < LENGTH(cases); i++)
        assert_output(format("case %d", i), grid_list(widened(cases[i].type), cases[i].seen));
}

/* Odd widths leave packed elements straddling words, and part of a word at each row's end. */
TEST(every_type_passes_through)
{
    for (fr_type scalar = FR_U8; scalar <= FR_F32; scalar++) {
        new_graph();
        for (int n = 1; n <= 4; n++) {
            const fr_value a = fr_input(g, format("a%d", n), FR_VEC(scalar, n), 2);
            fr_output(g, format("o%d", n), map(FR_VEC(scalar, n), "o = a;", fr_point("a", a)));
        }
        compile(fr_compile_desc(.target = FR_TARGET_CPU));
        compile(fr_compile_desc(.target = FR_TARGET_GPU));
        for (int width = 1; width < 40; width += 18) {
            for (int n = 1; n <= 4; n++)
                put(format("a%d", n), grid_random(FR_VEC(scalar, n), fr_shape(width, 3), n));
            run();
            for (int n = 1; n <= 4; n++)
                assert_output(format("o%d", n), grid_random(FR_VEC(scalar, n), fr_shape(width, 3), n));
        }
    }
}

TEST(outputs_start_at_zero)
{
    fr_value untouched;
    const fr_value a = fr_input(g, "a", FR_I32, 1);
    fr_output(g, "some",
              fr_map(g, fr_kernel_desc(FR_INPUTS(fr_point("a", a)), .glsl = "if (a > 0) o += a;",
                                       FR_OUTPUTS(fr_out("o", FR_I32),
                                                  fr_out_to("none", FR_VEC(FR_F16, 2), &untouched)))));
    fr_output(g, "none", untouched);
    compile_all();
    put("a", grid_list(FR_I32, 1, 2, 3));
    run();
    put("a", grid_list(FR_I32, -1, 5, -3));
    run();
    assert_output("some", grid_list(FR_I32, 0, 5, 0));
    assert_output("none", grid_new(FR_VEC(FR_F16, 2), fr_shape(3)));
}

TEST(constants_keep_every_bit)
{
    const int16_t table[2][3] = {{1, -2, 3}, {-32768, 5, 32767}};
    fr_array turned = *fr_array(FR_I16, table, 2, 3);
    turned.stride[0] = sizeof table[0];
    turned.stride[1] = sizeof table[0][0];
    fr_output(g, "turned", map(FR_I32, "o = a;", fr_point("a", fr_constant(g, &turned))));
    fr_output(g, "third", map(FR_F32, "o = a;", fr_point("a", fr_float(g, 1.0 / 3))));
    fr_output(g, "least", map(FR_I32, "o = a;", fr_point("a", fr_int(g, INT32_MIN))));
    fr_output(g, "infinite", map(FR_F32, "o = -a;", fr_point("a", fr_float(g, -INFINITY))));
    compile_all();
    run();
    assert_output("turned", grid_of(FR_I32, fr_shape(2, 3), 1, -32768, -2, 5, 3, 32767));
    assert_output("third", grid_scalar(FR_F32, 1.0 / 3));
    assert_output("least", grid_scalar(FR_I32, INT32_MIN));
    assert_output("infinite", grid_scalar(FR_F32, INFINITY));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(integers_saturate),
        RIG_TEST(casts_between_signs_saturate),
        RIG_TEST(floats_become_integers_by_even_rounding_and_nan_becomes_zero),
        RIG_TEST(halves_round_to_even),
        RIG_TEST(halves_saturate_and_keep_what_is_not_finite),
        RIG_TEST(fills_are_narrowed),
        RIG_TEST(every_type_passes_through),
        RIG_TEST(outputs_start_at_zero),
        RIG_TEST(constants_keep_every_bit),
    };
    return RUN_TESTS(tests);
}
