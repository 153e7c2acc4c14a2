/* Reductions and scans. */
#include "rig.h"

#include <math.h>

/* Either side of the block sizes that a schedule is likely to choose. */
static const int lengths[] = {0, 1, 2, 63, 256, 1025, 4096, 4097, 70001};

static const char *op_name(fr_op op)
{
    static const char *const names[] = {"sum", "product", "min", "max", "and", "or", "argmin", "argmax"};
    return names[op];
}

/* Products of odd numbers never reach zero, so each element counts. */
static grid odd_numbers(fr_type type, fr_shape shape)
{
    const grid numbers = grid_between(type, shape, -16000, 16000, 1);
    for (int64_t i = 0; i < grid_numbers(numbers); i++)
        numbers.data[i] = 2 * numbers.data[i] + 1;
    return numbers;
}

TEST(every_operator_reduces_any_length)
{
    const fr_value a = fr_input(g, "a", FR_I16, 1);
    for (fr_op op = FR_SUM; op <= FR_ARGMAX; op++)
        fr_output(g, op_name(op), fr_reduce(g, a, fr_fold_desc(.op = op)));
    compile_both();
    for (int i = 0; i < LENGTH(lengths); i++) {
        const grid data = odd_numbers(FR_I16, fr_shape(lengths[i]));
        put("a", data);
        run();
        for (fr_op op = FR_SUM; op <= FR_ARGMAX; op++)
            assert_output(op_name(op), grid_reduce(data, op, 0));
    }
}

TEST(nothing_gives_the_identity_and_nan_spreads_or_is_skipped)
{
    static const fr_op ops[] = {FR_SUM, FR_PRODUCT, FR_MIN, FR_MAX, FR_ARGMIN, FR_ARGMAX};
    const struct {
        grid data;
        double answers[LENGTH(ops)];
    } cases[] = {
        {grid_new(FR_F32, fr_shape(0)), {0, 1, INFINITY, -INFINITY, -1, -1}},
        {grid_list(FR_F32, NAN, 3, -2, NAN, 3, -2, NAN), {NAN, NAN, -2, 3, 2, 1}},
        {grid_list(FR_F32, NAN, NAN), {NAN, NAN, INFINITY, -INFINITY, -1, -1}},
        {grid_list(FR_F32, NAN, INFINITY, INFINITY), {NAN, NAN, INFINITY, INFINITY, 1, 1}},
        {grid_list(FR_F32, -INFINITY), {-INFINITY, -INFINITY, -INFINITY, -INFINITY, 0, 0}},
        {grid_list(FR_F32, 0.0, -0.0, 0.0), {0, 0, 0, 0, 0, 0}},
    };
    const fr_value a = fr_input(g, "a", FR_F32, 1);
    for (int k = 0; k < LENGTH(ops); k++)
        fr_output(g, op_name(ops[k]), fr_reduce(g, a, fr_fold_desc(.op = ops[k])));
    compile_both();
    for (int i = 0; i < LENGTH(cases); i++) {
        put("a", cases[i].data);
        run();
        for (int k = 0; k < LENGTH(ops); k++)
            assert_output(op_name(ops[k]),
                          grid_scalar(ops[k] >= FR_ARGMIN ? FR_I32 : FR_F32, cases[i].answers[k]));
    }
}

static void check_every_set_of_axes(fr_op op, fr_type type, fr_target target)
{
    new_graph();
    const fr_value a = fr_input(g, "a", type, 3);
    for (fr_axes axes = 1; axes < 8; axes++)
        fr_output(g, format("axes %u", axes),
                  fr_reduce(g, a,
                            op == COMPOSE ? fr_fold_desc(COMPOSE_GLSL, .axes = axes)
                                          : fr_fold_desc(.op = op, .axes = axes)));
    compile(fr_compile_desc(.target = target));
    const fr_shape shapes[] = {fr_shape(37, 21, 19), fr_shape(1, 5000, 2), fr_shape(3, 0, 2),
                               fr_shape(1, 1, 1)};
    for (int i = 0; i < LENGTH(shapes); i++) {
        const grid data = op == COMPOSE ? odd_functions(shapes[i]) : grid_between(type, shapes[i], 0, 20, 1);
        put("a", data);
        run();
        for (fr_axes axes = 1; axes < 8; axes++)
            assert_output(format("axes %u", axes), grid_reduce(data, op, axes));
    }
}

/* The user's operator does not commute, and few distinct values make ties for argmax. */
TEST(any_set_of_axes_is_reduced_in_order)
{
    check_every_set_of_axes(COMPOSE, FR_VEC(FR_U32, 2), FR_TARGET_CPU);
    check_every_set_of_axes(FR_ARGMAX, FR_U8, FR_TARGET_GPU);
}

TEST(the_accumulator_is_wide_or_as_asked)
{
    const fr_value bytes = fr_input(g, "bytes", FR_VEC(FR_U8, 3), 2), words = fr_input(g, "words", FR_U32, 1);
    fr_output(g, "colour", fr_reduce(g, bytes, NULL));
    fr_output(g, "halves", fr_reduce(g, fr_input(g, "f16", FR_F16, 1), NULL));
    fr_output(g, "wrapped", fr_reduce(g, words, NULL));
    fr_output(g, "float", fr_reduce(g, words, fr_fold_desc(.type = FR_F32)));
    fr_output(g, "longest",
              fr_reduce(g, words,
                        fr_fold_desc(.helpers = "uint longer(uint a, uint b) { return max(a, b); }",
                                     .combine = "longer(a, b)", .identity = "0u")));
    compile(NULL);
    const grid picture = grid_random(FR_VEC(FR_U8, 3), fr_shape(101, 33), 1);
    put("bytes", picture);
    put("f16", grid_list(FR_F16, 60000, 60000, 1));
    put("words", grid_list(FR_U32, 0x80000000, 0xC0000000));
    run();
    assert_output("colour", grid_reduce(picture, FR_SUM, 0));
    assert_output("halves", grid_scalar(FR_F32, 120001));
    assert_output("wrapped", grid_scalar(FR_U32, 0x40000000));
    assert_output("float", grid_scalar(FR_F32, 0x140000000));
    assert_output("longest", grid_scalar(FR_U32, 0xC0000000));
}

TEST(a_map_feeding_a_reduction_is_not_stored)
{
    const fr_value a = fr_input(g, "a", FR_I32, 2);
    fr_output(g, "o", fr_reduce(g, map(FR_I32, "o = a * a;", fr_point("a", a)), NULL));
    for (fr_target target = FR_TARGET_CPU; target <= FR_TARGET_GPU; target++) {
        compile(fr_compile_desc(.target = target));
        put("a", grid_between(FR_I32, fr_shape(512, 512), -3, -3, 0));
        run();
        assert_output("o", grid_scalar(FR_I32, 9 * 512 * 512));
        assert_in_range(stats().scratch_bytes, 0, sizeof(int32_t[512][512]) / 4);
    }
}

/* These round at nearly every addition, so another order would give other bits. */
TEST(float_sums_are_accurate_and_the_same_under_every_schedule)
{
    const fr_value a = fr_input(g, "a", FR_F32, 2);
    fr_output(g, "sum", fr_reduce(g, a, NULL));
    fr_output(g, "scan", fr_scan(g, a, NULL));
    compile(fr_compile_desc(.shuffle = 1));
    compile_all();
    const grid data = grid_between(FR_F32, fr_shape(20011, 7), 1, 1 << 24, 1);
    put("a", data);
    run();
    assert_near("sum", grid_reduce(data, FR_SUM, 0), 1e-5);
    assert_near("scan", grid_scan(data, FR_SUM, 0, false), 1e-5);
    const grid sum = get("sum", FR_F32), scan = get("scan", FR_F32);
    run();
    assert_output("sum", sum);
    assert_output("scan", scan);
}

TEST(every_operator_scans_any_length)
{
    const fr_value a = fr_input(g, "a", FR_I16, 1);
    for (fr_op op = FR_SUM; op <= FR_OR; op++)
        fr_output(g, op_name(op), fr_scan(g, a, fr_fold_desc(.op = op, .exclusive = op % 2)));
    compile_both();
    for (int i = 0; i < LENGTH(lengths); i++) {
        const grid data = odd_numbers(FR_I16, fr_shape(lengths[i]));
        put("a", data);
        run();
        for (fr_op op = FR_SUM; op <= FR_OR; op++)
            assert_output(op_name(op), grid_scan(data, op, 0, op % 2));
    }
}

TEST(a_scan_keeps_its_order_along_any_axis)
{
    const fr_value a = fr_input(g, "a", FR_VEC(FR_U32, 2), 3);
    for (int axis = 0; axis < 3; axis++)
        fr_output(g, format("axis %d", axis),
                  fr_scan(g, a, fr_fold_desc(COMPOSE_GLSL, .axes = FR_X << axis, .exclusive = axis == 1)));
    compile_both();
    const fr_shape shapes[] = {fr_shape(5003, 2, 3), fr_shape(3, 5003, 2), fr_shape(1, 2, 5003),
                               fr_shape(4, 0, 4)};
    for (int i = 0; i < LENGTH(shapes); i++) {
        const grid functions = odd_functions(shapes[i]);
        put("a", functions);
        run();
        for (int axis = 0; axis < 3; axis++)
            assert_output(format("axis %d", axis), grid_scan(functions, COMPOSE, axis, axis == 1));
    }
}

TEST(nan_in_a_scan_affects_only_what_follows)
{
    const fr_value a = fr_input(g, "a", FR_F32, 1);
    fr_output(g, "before", fr_scan(g, a, fr_fold_desc(.exclusive = 1)));
    fr_output(g, "peak", fr_scan(g, a, fr_fold_desc(.op = FR_MAX)));
    compile_both();
    put("a", grid_list(FR_F32, 1, 2, NAN, 1, 5));
    run();
    assert_output("before", grid_list(FR_F32, 0, 1, 3, NAN, NAN));
    assert_output("peak", grid_list(FR_F32, 1, 2, 2, 2, 5));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(every_operator_reduces_any_length),
        RIG_TEST(nothing_gives_the_identity_and_nan_spreads_or_is_skipped),
        RIG_TEST(any_set_of_axes_is_reduced_in_order),
        RIG_TEST(the_accumulator_is_wide_or_as_asked),
        RIG_TEST(a_map_feeding_a_reduction_is_not_stored),
        RIG_TEST(float_sums_are_accurate_and_the_same_under_every_schedule),
        RIG_TEST(every_operator_scans_any_length),
        RIG_TEST(a_scan_keeps_its_order_along_any_axis),
        RIG_TEST(nan_in_a_scan_affects_only_what_follows),
    };
    return RUN_TESTS(tests);
}
