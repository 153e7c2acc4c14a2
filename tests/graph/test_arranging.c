/* Zeros, stacks and reshapes against plain C. */
#include "mistakes.h"

#include <math.h>

static grid plain_stack(const grid *layers, int count, int axis)
{
    fr_shape shape = {.rank = layers[0].shape.rank + 1};
    for (int i = 0; i < shape.rank; i++)
        shape.size[i] = i == axis ? count : layers[0].shape.size[i - (i > axis)];
    const grid stack = grid_new(layers[0].type, shape);
    for (int64_t k = 0; k < grid_count(stack); k++) {
        const place p = grid_place(stack, k);
        place within = {{0}};
        for (int i = 0; i < shape.rank - 1; i++)
            within.at[i] = p.at[i + (i >= axis)];
        for (int c = 0; c < FR_COMPONENTS(stack.type); c++)
            grid_element(stack, k)[c] = grid_at(layers[p.at[axis]], within)[c];
    }
    return stack;
}

/* A grid is packed with x fastest, so only its shape changes. */
static grid plain_reshape(grid source, fr_shape shape)
{
    source.shape = shape;
    return source;
}

static fr_value selection(void)
{
    return fr_compact(g, fr_compact_desc(.keep = fr_input(g, "keep", FR_U8, 1)));
}

TEST(zeros_take_any_type_and_shape)
{
    const fr_type rgb = FR_VEC(FR_U8, 3);
    const fr_value n = fr_param(g, "n", FR_I32), two = fr_int(g, 2);
    fr_output(g, "scalar", fr_zeros_at(FR_HERE, g, FR_F32, NULL, 0));
    fr_output(g, "picture", fr_zeros(g, rgb, n, two));
    fr_output(g, "rank 4", fr_zeros(g, FR_F16, two, n, two, n));
    fr_output(g, "like", fr_zeros_like(g, FR_I16, fr_input(g, "a", FR_F32, 2)));
    fr_output(g, "like a selection", fr_zeros_like(g, FR_F32, selection()));
    compile_all();
    put("keep", grid_list(FR_U8, 1, 0, 1, 0, 1));
    for (int size = 10; size >= 0; size -= 5) {
        set("n", size);
        put("a", grid_random(FR_F32, fr_shape(3, size), 1));
        run();
        assert_output("scalar", grid_new(FR_F32, RANK_0));
        assert_output("picture", grid_new(rgb, fr_shape(size, 2)));
        assert_output("rank 4", grid_new(FR_F16, fr_shape(2, size, 2, size)));
        assert_output("like", grid_new(FR_I16, fr_shape(3, size)));
        assert_output("like a selection", grid_new(FR_F32, fr_shape(3)));
    }
    set("n", -1);
    run_fails(FR_ERROR_SIZE, "cannot be less than 0");
}

TEST(zeros_start_a_loop_and_a_scatter)
{
    const fr_value zeros = fr_zeros(g, FR_I32, fr_int(g, 3)), target = fr_input(g, "target", FR_I32, 1);
    fr_output(g, "counts",
              fr_scatter(g, fr_scatter_desc(.base = zeros, .target = target, .value = fr_int(g, 5))));
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 4)));
    const fr_value sum = fr_loop_state(g, loop, zeros);
    fr_loop_next(g, sum, map(FR_I32, "o = sum + fr_pos;", fr_point("sum", sum)));
    fr_loop_end(g, loop);
    fr_output(g, "sums", fr_loop_result(g, sum));
    compile_all();
    put("target", grid_list(FR_I32, 2, 0, 2));
    for (int again = 0; again < 2; again++) {
        run();
        assert_output("counts", grid_list(FR_I32, 5, 0, 10));
        assert_output("sums", grid_list(FR_I32, 0, 4, 8));
    }
}

static void check_stacks(fr_type type, fr_shape shape, int count)
{
    enum { MOST = 3 };
    fr_value values[MOST];
    grid layers[MOST];
    new_graph();
    for (int i = 0; i < count; i++)
        values[i] = fr_input(g, format("a%d", i), type, (int)shape.rank);
    for (int axis = 0; axis <= shape.rank; axis++)
        fr_output(g, format("o%d", axis), fr_stack(g, FR_NTH_AXIS(axis), values, count));
    compile_all();
    for (int i = 0; i < count; i++)
        put(format("a%d", i), layers[i] = grid_random(type, shape, (uint64_t)i + 1));
    run();
    for (int axis = 0; axis <= shape.rank; axis++)
        assert_output(format("o%d", axis), plain_stack(layers, count, axis));
}

TEST(a_stack_goes_along_any_new_axis)
{
    check_stacks(FR_I32, RANK_0, 3);
    check_stacks(FR_VEC(FR_U8, 3), fr_shape(7), 3);
    check_stacks(FR_F32, fr_shape(13, 5), 2);
    check_stacks(FR_I16, fr_shape(4, 3, 5), 2);
    check_stacks(FR_F16, fr_shape(6), 1);
    check_stacks(FR_F32, fr_shape(0), 2);
}

TEST(a_stack_fuses_and_keeps_its_layers_apart)
{
    const fr_value a = fr_input(g, "a", FR_F32, 1), b = fr_input(g, "b", FR_F32, 1);
    fr_output(g, "o",
              map(FR_F32, "o = 2.0 * s;", fr_point("s", fr_stack(g, FR_AXIS_Y, (fr_value[]){a, b, a}, 3))));
    compile_both();
    put("a", grid_list(FR_F32, NAN, 1));
    put("b", grid_list(FR_F32, 2, INFINITY));
    run();
    assert_output("o", grid_of(FR_F32, fr_shape(2, 3), NAN, 2, 4, INFINITY, NAN, 2));
    assert_int_equal(stats().dispatches, 1);
    put("b", grid_list(FR_F32, 1, 2, 3));
    run_fails(FR_ERROR_SIZE, "in a stack, \"a\" is 2, but \"b\" is 3");
}

TEST(a_stack_may_have_more_layers_than_a_shader_has_bindings)
{
    enum { COUNT = 47 };
    fr_value values[COUNT];
    grid layers[COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = fr_input(g, format("a%d", i), FR_I32, 1);
    fr_output(g, "o", fr_stack(g, FR_AXIS_Y, values, COUNT));
    compile(fr_compile_desc(.target = FR_TARGET_CPU));
    compile(fr_compile_desc(.target = FR_TARGET_MINIMAL_GPU));
    for (int i = 0; i < COUNT; i++)
        put(format("a%d", i), layers[i] = grid_random(FR_I32, fr_shape(5), (uint64_t)i + 1));
    run();
    assert_output("o", plain_stack(layers, COUNT, 1));
}

TEST(a_reshape_goes_between_any_ranks)
{
    const fr_shape shapes[] = {fr_shape(120), fr_shape(15, 8), fr_shape(4, 5, 6), fr_shape(2, 3, 4, 5)};
    const fr_type types[] = {FR_F32, FR_VEC(FR_U8, 3), FR_I16, FR_U32};
    for (int from = 0; from < LENGTH(shapes); from++, new_graph()) {
        const fr_value a = fr_input(g, "a", types[from], from + 1);
        for (int to = 0; to < LENGTH(shapes); to++) {
            fr_value sizes[FR_MAX_RANK];
            for (int axis = 0; axis <= to; axis++)
                sizes[axis] = fr_int(g, shapes[to].size[to - axis]);
            fr_output(g, format("o%d", to), fr_reshape_at(FR_HERE, g, a, sizes, to + 1));
        }
        compile_both();
        const grid data = grid_random(types[from], shapes[from], 1);
        put("a", data);
        run();
        for (int to = 0; to < LENGTH(shapes); to++) {
            fr_shape reversed = {.rank = to + 1};
            for (int axis = 0; axis <= to; axis++)
                reversed.size[axis] = shapes[to].size[to - axis];
            assert_output(format("o%d", to), plain_reshape(data, reversed));
        }
    }
}

TEST(a_reshape_follows_sizes_that_change)
{
    const fr_value a = fr_input(g, "a", FR_I32, 3), one = fr_int(g, 1), rows = fr_param(g, "rows", FR_I32);
    const fr_value x = fr_size_of(g, a, FR_AXIS_X), y = fr_size_of(g, a, FR_AXIS_Y),
                   z = fr_size_of(g, a, FR_AXIS_Z);
    const fr_value tall = fr_reshape(g, a, x, rows);
    fr_output(g, "tall", tall);
    fr_output(g, "back", fr_reshape(g, tall, x, y, z));
    fr_output(g, "wide", fr_reshape(g, a, fr_extent(g, x, FR_TIMES, y), z));
    fr_output(g, "rank 4", fr_reshape(g, a, x, y, z, one));
    compile_all();
    const int sizes[][3] = {{5, 3, 2}, {1, 1, 1}, {37, 2, 9}, {3, 0, 2}};
    for (int i = 0; i < LENGTH(sizes); i++) {
        const int w = sizes[i][0], h = sizes[i][1], d = sizes[i][2];
        const grid data = grid_random(FR_I32, fr_shape(w, h, d), 1);
        put("a", data);
        set("rows", h * d);
        run();
        assert_output("tall", plain_reshape(data, fr_shape(w, h * d)));
        assert_output("back", data);
        assert_output("wide", plain_reshape(data, fr_shape(w * h, d)));
        assert_output("rank 4", plain_reshape(data, fr_shape(w, h, d, 1)));
    }
    put("a", grid_new(FR_I32, fr_shape(2, 2, 3)));
    set("rows", 5);
    run_fails(FR_ERROR_SIZE, "the number of elements in \"a\" is 12, but the number in its new shape is 10");
}

TEST(one_element_may_have_any_rank)
{
    const fr_value one = fr_int(g, 1), square = fr_reshape(g, fr_param(g, "p", FR_F32), one, one);
    fr_output(g, "square", square);
    fr_output(g, "scalar", fr_reshape_at(FR_HERE, g, square, NULL, 0));
    compile_all();
    set("p", 2.5);
    run();
    assert_output("square", grid_of(FR_F32, fr_shape(1, 1), 2.5));
    assert_output("scalar", grid_scalar(FR_F32, 2.5));
}

static fr_value stack_of(const char *where, int axis, fr_value a, fr_value b)
{
    return fr_stack_at(where, g, axis, (fr_value[]){a, b}, 2);
}

TEST(mistakes_are_refused)
{
    const fr_value nothing[FR_MAX_RANK + 1] = {{0}};
    refused(fr_zeros(g, 0, fr_int(g, 1)), "no valid element type");
    refused(fr_zeros(g, FR_F32, fr_int(g, -1)), "cannot be less than 0");
    refused(fr_zeros(g, FR_F32, fr_int(g, 1), NO_VALUE), "the size of axis 1 is the null value");
    refused(fr_zeros(g, FR_F32, fr_float(g, 1)), "not an extent");
    refused(fr_zeros_at(FR_HERE, g, FR_F32, nothing, 5), "0 to 4 sizes, not 5");
    refused(fr_zeros_at(FR_HERE, g, FR_F32, NULL, 1), "not NULL");
    refused(fr_zeros_like(g, FR_F32, NO_VALUE), "null");

    refused(fr_stack(g, FR_AXIS_X, nothing, 0), "1 to 256 values, not 0");
    refused(fr_stack(g, FR_AXIS_X, nothing, 257), "1 to 256 values, not 257");
    refused(fr_stack(g, FR_AXIS_X, NULL, 2), "1 to 256 values");
    refused(stack_of(FR_HERE, FR_AXIS_X, input(FR_U8, 1), NO_VALUE), "value 1 of a stack is the null value");
    refused(stack_of(FR_HERE, FR_AXIS_X, input(FR_U8, 1), input(FR_I8, 1)), "a stack has one type");
    refused(stack_of(FR_HERE, FR_AXIS_X, input(FR_U8, 1), input(FR_U8, 2)), "has rank 2");
    refused(stack_of(FR_HERE, FR_AXIS_Z, input(FR_U8, 1), input(FR_U8, 1)), "no axis 2");
    refused(stack_of(FR_HERE, FR_AXIS_X, input(FR_U8, 4), input(FR_U8, 4)), "greatest rank");
    refused(stack_of(FR_HERE, FR_AXIS_X, input(FR_I32, 1), selection()), "length on the device");

    const fr_value six = fr_zeros(g, FR_U8, fr_int(g, 2), fr_int(g, 3));
    refused(fr_reshape(g, six, fr_int(g, 7)), "\"zeros\" is 6, but the number in its new shape is 7");
    refused(fr_reshape(g, selection(), fr_int(g, 7)), "length on the device");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(zeros_take_any_type_and_shape),
        RIG_TEST(zeros_start_a_loop_and_a_scatter),
        RIG_TEST(a_stack_goes_along_any_new_axis),
        RIG_TEST(a_stack_fuses_and_keeps_its_layers_apart),
        RIG_TEST(a_stack_may_have_more_layers_than_a_shader_has_bindings),
        RIG_TEST(a_reshape_goes_between_any_ranks),
        RIG_TEST(a_reshape_follows_sizes_that_change),
        RIG_TEST(one_element_may_have_any_rank),
        RIG_TEST(mistakes_are_refused),
    };
    return RUN_TESTS(tests);
}
