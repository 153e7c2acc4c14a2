/* FR_AXIS_X and the like pick the right axis in every call that takes one. */
#include "mistakes.h"

#include <freshet/ops.h>

static const int names[] = {FR_AXIS_X, FR_AXIS_Y, FR_AXIS_Z, FR_AXIS_W};

/* No two sizes are equal, so a wrong axis shows in the shape as well as in the elements. */
static grid sample(void)
{
    return grid_between(FR_I32, fr_shape(5, 4, 3, 2), -99, 99, 1);
}

/* A view of `source` in which one axis has a new size and position (scale * i + offset) / divisor. */
static grid along(grid source, int axis, int size, int scale, int offset, int divisor)
{
    axis_map maps[FR_MAX_RANK];
    for (int i = 0; i < FR_MAX_RANK; i++)
        maps[i] = (axis_map){i, 1, 0, 1, FR_CLAMP};
    maps[axis] = (axis_map){axis, scale, offset, divisor, FR_CLAMP};
    fr_shape shape = source.shape;
    shape.size[axis] = size;
    return grid_view(source, shape, maps, 0);
}

/* The elements that lie `offset` further along an axis, clamped. */
static grid shifted(grid source, int axis, int offset)
{
    return along(source, axis, (int)source.shape.size[axis], 1, offset, 1);
}

static grid exchanged(grid source, int axis, int other)
{
    axis_map maps[FR_MAX_RANK];
    fr_shape shape = source.shape;
    for (int i = 0; i < FR_MAX_RANK; i++) {
        maps[i] = (axis_map){i == axis ? other : i == other ? axis : i, 1, 0, 1, FR_CLAMP};
        shape.size[maps[i].along] = source.shape.size[i];
    }
    return grid_view(source, shape, maps, 0);
}

static void run_on(grid data)
{
    compile(NULL);
    put("a", data);
    run();
}

TEST(views_take_names)
{
    const grid data = sample();
    for (int i = 0; i < FR_MAX_RANK; i++, new_graph()) {
        const fr_value a = fr_input(g, "a", FR_I32, 4), one = fr_int(g, 1), two = fr_int(g, 2);
        const int axis = names[i], size = (int)data.shape.size[i];
        fr_output(g, "size", fr_size_of(g, a, axis));
        fr_output(g, "crop", fr_crop(g, a, axis, one, one));
        fr_output(g, "pad", fr_pad(g, a, axis, two, one, FR_CLAMP, 0));
        fr_output(g, "flip", fr_flip(g, a, axis));
        fr_output(g, "stretch", fr_stretch(g, a, axis, fr_int(g, 7)));
        fr_output(g, "transpose", fr_transpose(g, a, axis, names[(i + 1) % 4]));
        fr_output(g, "repeated slice", fr_broadcast(g, fr_slice(g, a, axis, one), axis, two));
        const fr_value line = fr_constant(g, fr_array(FR_I32, ((int32_t[]){7, 8}), 2));
        fr_output(g, "view",
                  fr_view(g, line, fr_view_desc(.size = {two, two, two, two}, FR_AXES({.along = axis}))));
        run_on(data);
        assert_output("size", grid_scalar(FR_I32, size));
        assert_output("crop", along(data, i, 1, 1, 1, 1));
        assert_output("pad", along(data, i, size + 3, 1, -2, 1));
        assert_output("flip", along(data, i, size, -1, size - 1, 1));
        assert_output("stretch", along(data, i, 7, size, 0, 7));
        assert_output("transpose", exchanged(data, i, (i + 1) % 4));
        assert_output("repeated slice", along(data, i, 2, 0, 1, 1));
        assert_output("view", grid_view(grid_list(FR_I32, 7, 8), fr_shape(2, 2, 2, 2),
                                        &(axis_map){i, 1, 0, 1, FR_CLAMP}, 0));
    }
}

TEST(collectives_take_names)
{
    const grid data = sample();
    for (int i = 0; i < FR_MAX_RANK; i++, new_graph()) {
        const fr_value a = fr_input(g, "a", FR_I32, 4);
        const int other = (i + 2) % 4;
        fr_output(g, "one", fr_reduce(g, a, fr_fold_desc(.axes = names[i])));
        fr_output(g, "two", fr_reduce(g, a, fr_fold_desc(.axes = names[i] | names[other])));
        fr_output(g, "scan", fr_scan(g, a, fr_fold_desc(.axes = names[i])));
        fr_output(g, "sweep",
                  fr_sweep(g, fr_sweep_desc(.along = names[i]),
                           fr_kernel_desc(FR_INPUTS(fr_point("a", a)), FR_OUTPUTS(fr_out("o", FR_I32)),
                                          .glsl = "o += a;")));
        run_on(data);
        assert_output("one", grid_reduce(data, FR_SUM, 1U << i));
        assert_output("two", grid_reduce(data, FR_SUM, 1U << i | 1U << other));
        assert_output("scan", grid_scan(data, FR_SUM, i, false));
        assert_output("sweep", grid_scan(data, FR_SUM, i, false));
    }
}

TEST(ops_take_names)
{
    const grid data = sample();
    for (int i = 0; i < FR_MAX_RANK; i++, new_graph()) {
        const fr_value a = fr_input(g, "a", FR_I32, 4), size = fr_int(g, 9);
        fr_output(g, "gradient", fr_gradient(g, a, names[i]));
        fr_output(g, "convolve", fr_convolve_axis(g, a, names[i], (double[]){1, 0, 0}, 3));
        fr_output(g, "resize", fr_resize_axis(g, a, names[i], size));
        fr_output(g, "resize by number", fr_resize_axis(g, a, i, size));
        run_on(data);
        const grid next = grid_as(shifted(data, i, 1), FR_F32), slope = grid_as(shifted(data, i, -1), FR_F32);
        for (int64_t k = 0; k < grid_count(slope); k++)
            slope.data[k] = (next.data[k] - slope.data[k]) / 2;
        assert_output("gradient", slope);
        assert_output("convolve", next);
        assert_int_equal(get("resize", FR_F32).shape.size[i], 9);
        assert_output("resize", get("resize by number", FR_F32));
    }
    const fr_value ramp = fr_input(g, "a", FR_F32, 2);
    fr_output(g, "x", fr_sobel(g, ramp, FR_AXIS_X, 0.25));
    fr_output(g, "y", fr_sobel(g, ramp, FR_AXIS_Y, 0.25));
    run_on(grid_of(FR_F32, fr_shape(2, 2), 0, 1, 10, 11));
    assert_output("x", grid_of(FR_F32, fr_shape(2, 2), 1, 1, 1, 1));
    assert_output("y", grid_of(FR_F32, fr_shape(2, 2), 10, 10, 10, 10));
}

TEST(operands_take_names_and_sets)
{
    const fr_value a = fr_input(g, "a", FR_I32, 2);
    const fr_operand none = fr_stencil("a", a, 0), both = fr_with_reach(none, FR_AXIS_X | FR_AXIS_Y, 0, 1);
    fr_output(g, "below", map(FR_I32, "o = a(0, 1);", fr_with_reach(none, FR_AXIS_Y, 1, 1)));
    fr_output(g, "cylinder", map(FR_I32, "o = a(1, 1);", fr_with_border_along(both, FR_AXIS_X, FR_WRAP)));
    run_on(grid_of(FR_I32, fr_shape(3, 2), 1, 2, 3, 4, 5, 6));
    assert_output("below", grid_of(FR_I32, fr_shape(3, 2), 4, 5, 6, 4, 5, 6));
    assert_output("cylinder", grid_of(FR_I32, fr_shape(3, 2), 5, 6, 4, 5, 6, 4));
}

TEST(an_axis_has_an_index)
{
    for (int i = 0; i < FR_MAX_RANK; i++) {
        assert_int_equal(FR_NTH_AXIS(i), names[i]);
        assert_int_equal(fr_axis_index(names[i]), i);
        assert_int_equal(fr_axis_index(i), i);
    }
    const int others[] = {-1, 4, FR_AXIS_X + 1, FR_AXIS_X | FR_AXIS_W, FR_NTH_AXIS(4)};
    for (int i = 0; i < LENGTH(others); i++)
        assert_int_equal(fr_axis_index(others[i]), -1);
}

static fr_value image(void)
{
    return input(FR_F32, 2);
}

static fr_value sweep_along(const char *where, fr_axes axes)
{
    return fr_sweep_at(where, g, fr_sweep_desc(.along = axes),
                       fr_kernel_desc(.like = image(), FR_OUTPUTS(fr_out("o", FR_I32)), .glsl = "o++;"));
}

TEST(several_axes_are_refused_where_one_is_wanted)
{
    const int two = FR_AXIS_X | FR_AXIS_Y;
    const char *const several = "FR_AXIS_X | FR_AXIS_Y is several axes";
    refused(fr_size_of(g, image(), two), several);
    refused(fr_flip(g, image(), two), several);
    refused(fr_transpose(g, image(), FR_AXIS_X, two), several);
    refused(fr_broadcast(g, image(), two, fr_int(g, 1)), several);
    refused(fr_view(g, image(), fr_view_desc(FR_AXES({.along = two}))), several);
    refused(fr_scan(g, image(), fr_fold_desc(.axes = two)), several);
    refused(fr_scan(g, image(), fr_fold_desc(.axes = FR_X | FR_Y)), several);
    refused(sweep_along(FR_HERE, two), several);
    refused(fr_gradient(g, image(), two), "fr_gradient was given several axes");
}

TEST(missing_axes_and_mixed_spellings_are_refused)
{
    refused(fr_flip(g, image(), FR_AXIS_Z), "has rank 2, and so no axis 2 (FR_AXIS_Z)");
    refused(fr_broadcast(g, image(), FR_AXIS_W, fr_int(g, 1)), "FR_AXIS_W");
    refused(fr_scan(g, image(), fr_fold_desc(.axes = FR_AXIS_Z)), "FR_AXIS_Z");
    refused(fr_reduce(g, image(), fr_fold_desc(.axes = FR_AXIS_X | FR_AXIS_Z)), "lacks an axis");
    refused(fr_sobel(g, image(), FR_AXIS_Z, 1), "FR_AXIS_Z");
    refused(fr_flip(g, image(), FR_AXIS_X + 1), "there is no axis 257");
    refused(fr_gradient(g, image(), FR_AXIS_X + 1), "there is no axis 257");
    refused(fr_reduce(g, image(), fr_fold_desc(.axes = FR_AXIS_X | FR_Y)), "not a set of axes");
    refused(map(FR_F32, "", fr_with_reach(fr_stencil("a", image(), 0), FR_AXIS_X + 1, 0, 1)), "no axis");
    refused(map(FR_F32, "", fr_with_border_along(fr_gather("a", image()), 1, FR_WRAP)), "no axis");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(views_take_names),
        RIG_TEST(collectives_take_names),
        RIG_TEST(ops_take_names),
        RIG_TEST(operands_take_names_and_sets),
        RIG_TEST(an_axis_has_an_index),
        RIG_TEST(several_axes_are_refused_where_one_is_wanted),
        RIG_TEST(missing_axes_and_mixed_spellings_are_refused),
    };
    return RUN_TESTS(tests);
}
