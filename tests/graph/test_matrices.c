/* Matrix parameters against plain C. */
#include "mistakes.h"

#include <string.h>

static grid plain_product(const double *rows, int size, grid vectors)
{
    const grid product = grid_new(vectors.type, vectors.shape);
    for (int64_t i = 0; i < grid_count(vectors); i++)
        for (int row = 0; row < size; row++)
            for (int column = 0; column < size; column++)
                grid_element(product, i)[row] += rows[row * size + column] * grid_element(vectors, i)[column];
    return product;
}

/* Whole numbers keep the sums exact. The matrix changes between runs of one program. */
static void check_products(fr_type scalar, int size, const fr_compile_desc *schedule)
{
    const fr_type type = FR_VEC(scalar, size);
    new_graph();
    const fr_value m = fr_matrix_param(g, "turn", scalar, size), v = fr_input(g, "v", type, 1);
    const fr_value once = fr_formula(g, type, "m * v", fr_point("m", m), fr_point("v", v));
    fr_output(g, "o", fr_formula(g, type, "again * v", fr_point("v", once), fr_point("again", m)));
    compile(schedule);
    const grid vectors = grid_between(type, fr_shape(19), -9, 9, 1);
    put("v", vectors);
    for (uint64_t seed = 2; seed < 4; seed++) {
        const double *rows = grid_between(FR_F32, fr_shape(size, size), -9, 9, seed).data;
        assert_ok(fr_set_matrix(program, "turn", rows, size, &error));
        run();
        assert_output("o", plain_product(rows, size, plain_product(rows, size, vectors)));
    }
}

TEST(a_matrix_multiplies_vectors_row_by_row)
{
    for (int size = 2; size <= 4; size++) {
        check_products(FR_F32, size, fr_compile_desc(.target = FR_TARGET_CPU));
        check_products(FR_F32, size, fr_compile_desc(.target = FR_TARGET_GPU));
    }
    check_products(FR_F32, 3, fr_compile_desc(.flags = FR_NO_FUSE));
}

TEST(rounded_products_have_the_same_bits_in_every_schedule)
{
    const fr_type type = FR_VEC(FR_F32, 3);
    const fr_operand m = fr_point("m", fr_matrix_param(g, "m", FR_F32, 3));
    const fr_value once = map(type, "o = m * v;", m, fr_point("v", fr_input(g, "v", type, 1)));
    fr_output(g, "o", map(type, "o = inverse(m) * v + v * (m * m);", m, fr_point("v", once)));
    compile_all();
    put("v", grid_random(type, fr_shape(99), 1));
    for (int i = 0; i < 3; i++)
        set_vector(format("m[%d]", i), grid_scalar(type, 0.1 + i, 1.0 / (i + 3), 0.7 * i * i));
    run();
    assert_same_bits("o", type);
}

TEST(a_matrix_may_hold_doubles)
{
    if (!fr_device_get_info(test_device())->has_f64)
        skip();
    check_products(FR_F64, 3, NULL);
    const double rows[] = {1 + 0x1p-40, 0, 0, 1};
    new_graph();
    fr_output(g, "o", fr_formula(g, FR_F64, "m[0][0]", fr_point("m", fr_matrix_param(g, "m", FR_F64, 2))));
    compile(NULL);
    assert_ok(fr_set_matrix(program, "m", rows, 2, &error));
    run();
    assert_output("o", grid_scalar(FR_F64, rows[0]));
}

TEST(a_matrix_is_an_ordinary_variable)
{
    const fr_value m = fr_matrix_param(g, "m", FR_F32, 2), line = fr_zeros(g, FR_F32, fr_int(g, 2));
    const fr_type pair = FR_VEC(FR_F32, 2);
    /* The name is also a swizzle and a helper's parameter, and the body starts with a directive. */
    fr_output(g, "helped",
              fr_map(g, fr_kernel_desc(FR_INPUTS(fr_point("x", m)), FR_OUTPUTS(fr_out("o", pair)),
                                       .helpers = "float corner(mat2 x) { return x[1].x; }",
                                       .glsl = " #define AREA determinant(x)\no = vec2(corner(x), AREA);")));
    fr_output(g, "swept",
              fr_sweep(g, fr_sweep_desc(.start = "o = m[0];"),
                       fr_kernel_desc(.like = line, FR_INPUTS(fr_point("m", m)),
                                      FR_OUTPUTS(fr_out("o", pair)), .glsl = "o = m * o;")));
    compile(NULL);
    assert_ok(fr_set_matrix(program, "m", (double[]){1, 2, 3, 4}, 2, &error));
    run();
    assert_output("helped", grid_scalar(pair, 2, -2));
    assert_output("swept", grid_list(pair, 7, 15, 37, 81));
}

TEST(a_kernels_errors_keep_their_line_numbers)
{
    fr_output(g, "o",
              map(FR_F32, "o = m[0][0];\no += missing;", fr_point("m", fr_matrix_param(g, "m", FR_F32, 2))));
    assert_fails(try_compile(NULL), FR_ERROR_KERNEL, "2 | o += missing;");
}

TEST(a_failed_setting_changes_nothing)
{
    const double rows[16] = {1, 2, 3, 4}, others[16] = {0};
    fr_output(g, "o", map(FR_F32, "o = m[0][1];", fr_point("m", fr_matrix_param(g, "m", FR_F32, 2))));
    compile(NULL);
    run_fails(FR_ERROR_ARGUMENT, "\"m[0]\" is not set");
    assert_ok(fr_set_matrix(program, "m", rows, 2, NULL));
    assert_fails(fr_set_matrix(program, "m", others, 3, &error), FR_ERROR_ARGUMENT,
                 "\"m\" to a 3 x 3 matrix");
    assert_fails(fr_set_matrix(program, "m", others, 5, &error), FR_ERROR_ARGUMENT, "2, 3 or 4");
    assert_fails(fr_set_matrix(program, "m", NULL, 2, &error), FR_ERROR_ARGUMENT, "NULL");
    assert_fails(fr_set_matrix(program, "n", others, 2, &error), FR_ERROR_ARGUMENT, "no parameter");
    assert_fails(fr_set_matrix(program, NULL, others, 2, &error), FR_ERROR_ARGUMENT, "no matrix");
    assert_int_equal(fr_set_matrix(NULL, "m", others, 2, NULL), FR_ERROR_ARGUMENT);
    run();
    assert_output("o", grid_scalar(FR_F32, 3));
}

TEST(a_name_may_reach_its_limit)
{
    char name[FR_MAX_MATRIX_NAME + 2] = {0};
    memset(name, 'm', FR_MAX_MATRIX_NAME + 1);
    refused(fr_matrix_param(g, name, FR_F32, 2), "at most 255 bytes");
    name[FR_MAX_MATRIX_NAME] = 0;
    fr_output(g, "o", map(FR_F32, "o = m[1][1];", fr_point("m", fr_matrix_param(g, name, FR_F32, 2))));
    compile(NULL);
    assert_ok(fr_set_matrix(program, name, (double[]){1, 2, 3, 4}, 2, &error));
    run();
    assert_output("o", grid_scalar(FR_F32, 4));
}

static fr_value matrix(void)
{
    return fr_matrix_param(g, "m", FR_F32, 2);
}

TEST(mistakes_are_refused)
{
    refused(fr_matrix_param(g, NULL, FR_F32, 2), "needs a name");
    refused(fr_matrix_param(g, "m", FR_I32, 2), "FR_F32 or FR_F64, not i32");
    refused(fr_matrix_param(g, "m", FR_F32, 1), "2, 3 or 4");
    refused(fr_matrix_param(g, "m", FR_F32, 5), "2, 3 or 4");
    refused((matrix(), fr_param(g, "m", FR_F32)), "is taken");
    refused((fr_param(g, "m", FR_F32), fr_matrix_param(g, "m", FR_F32, 2)), "is taken");
    refused(fr_output(g, "o", matrix()), "only a kernel can take");
    refused(map(FR_F32, "", fr_gather("m", matrix())), "with fr_point");
    refused(map(FR_F32, "", fr_point("o", matrix())), "used twice");
    refused(map(FR_F32, "", fr_point("m", fr_int(g, 1)), fr_point("m", matrix())), "used twice");
    const fr_value stale = matrix();
    new_graph();
    refused((matrix(), map(FR_F32, "", fr_point("m", stale))), "another graph");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_matrix_multiplies_vectors_row_by_row),
        RIG_TEST(rounded_products_have_the_same_bits_in_every_schedule),
        RIG_TEST(a_matrix_may_hold_doubles),
        RIG_TEST(a_matrix_is_an_ordinary_variable),
        RIG_TEST(a_kernels_errors_keep_their_line_numbers),
        RIG_TEST(a_failed_setting_changes_nothing),
        RIG_TEST(a_name_may_reach_its_limit),
        RIG_TEST(mistakes_are_refused),
    };
    return RUN_TESTS(tests);
}
