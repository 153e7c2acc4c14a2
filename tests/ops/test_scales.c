/* Pyramids, and Gaussians with a sigma for each axis, against plain C in every rank. */
#include "rig.h"

#include <freshet/ops.h>
#include <math.h>

static const double binomial[] = {1, 4, 6, 4, 1};

/* A grid like `source`, of the type that ops compute in, with another size along one axis. */
static grid resized(grid source, int axis, int64_t size)
{
    source.shape.size[axis] = size;
    return grid_new(FR_VEC(FR_SCALAR(source.type) == FR_F64 ? FR_F64 : FR_F32, FR_COMPONENTS(source.type)),
                    source.shape);
}

/* Adds to element i of `to` a multiple of the source's element at `position` on the same line, clamped. */
static void add_tap(grid to, int64_t i, grid source, int axis, int64_t position, double weight)
{
    place p = grid_place(to, i);
    p.at[axis] = bordered(position, source.shape.size[axis], FR_CLAMP);
    for (int c = 0; c < FR_COMPONENTS(to.type); c++)
        grid_element(to, i)[c] += weight * grid_at(source, p)[c];
}

static grid plain_down(grid fine, int axis)
{
    const grid coarse = resized(fine, axis, (fine.shape.size[axis] + 1) / 2);
    for (int64_t i = 0; i < grid_count(coarse); i++)
        for (int d = -2; d <= 2; d++)
            add_tap(coarse, i, fine, axis, 2 * grid_place(coarse, i).at[axis] + d, binomial[d + 2] / 16);
    return coarse;
}

/* Burt and Adelson's EXPAND: only the taps that land on even positions count. */
static grid plain_up(grid coarse, int axis, int64_t size)
{
    const grid fine = resized(coarse, axis, size);
    for (int64_t i = 0; i < grid_count(fine); i++) {
        for (int d = -2; d <= 2; d++) {
            const int64_t position = grid_place(fine, i).at[axis] + d;
            if (position % 2 == 0)
                add_tap(fine, i, coarse, axis, position / 2, binomial[d + 2] / 8);
        }
    }
    return fine;
}

static grid plain_gaussian(grid source, int axis, double sigma)
{
    const grid result = resized(source, axis, source.shape.size[axis]);
    const int radius = (int)ceil(3 * sigma);
    double total = 1;
    for (int d = 1; d <= radius; d++)
        total += 2 * exp(-d * d / (2 * sigma * sigma));
    for (int64_t i = 0; i < grid_count(result); i++)
        for (int d = -radius; d <= radius; d++)
            add_tap(result, i, source, axis, grid_place(result, i).at[axis] + d,
                    (d ? exp(-d * d / (2 * sigma * sigma)) : 1) / total);
    return result;
}

static void declare_levels(fr_type type, int rank, fr_axes axes)
{
    new_graph();
    const fr_value fine = fr_input(g, "fine", type, rank), coarse = fr_pyramid_down(g, fine, axes);
    fr_output(g, "down", coarse);
    fr_output(g, "up", fr_pyramid_up(g, coarse, axes, fine));
}

static void check_levels(fr_type type, fr_shape shape, fr_axes axes)
{
    grid level = grid_between(type, shape, 0, 255, 1);
    put("fine", level);
    run();
    for (int axis = 0; axis < shape.rank; axis++)
        level = axes & FR_NTH_AXIS(axis) ? plain_down(level, axis) : level;
    assert_near("down", level, 1e-6);
    for (int axis = 0; axis < shape.rank; axis++)
        level = axes & FR_NTH_AXIS(axis) ? plain_up(level, axis, shape.size[axis]) : level;
    assert_near("up", level, 1e-6);
}

TEST(a_pyramid_takes_odd_even_and_tiny_pictures)
{
    const fr_shape shapes[] = {fr_shape(45, 27), fr_shape(32, 18), fr_shape(7, 2),
                               fr_shape(2, 3),   fr_shape(1, 1),   fr_shape(0, 5)};
    declare_levels(FR_F32, 2, FR_AXIS_X | FR_AXIS_Y);
    compile_all();
    for (int i = 0; i < LENGTH(shapes); i++)
        check_levels(FR_F32, shapes[i], FR_AXIS_X | FR_AXIS_Y);
}

TEST(a_pyramid_takes_any_type_rank_and_axes)
{
    const struct {
        fr_shape shape;
        fr_type type;
        fr_axes axes;
    } cases[] = {
        {fr_shape(21), FR_U8, FR_AXIS_X},
        {fr_shape(9, 6), FR_VEC(FR_U8, 3), FR_AXIS_Y},
        {fr_shape(9, 6, 3), FR_I16, FR_AXIS_X | FR_AXIS_Y},
        {fr_shape(6, 5, 7), FR_F16, FR_AXIS_X | FR_AXIS_Y | FR_AXIS_Z},
        {fr_shape(3, 2, 4, 5), FR_F32, FR_AXIS_Z | FR_AXIS_W},
        {fr_shape(10), fr_device_get_info(test_device())->has_f64 ? FR_F64 : FR_F32, FR_AXIS_X},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        declare_levels(cases[i].type, (int)cases[i].shape.rank, cases[i].axes);
        compile_both();
        check_levels(cases[i].type, cases[i].shape, cases[i].axes);
    }
}

TEST(going_up_needs_only_the_sizes_of_the_finer_level)
{
    const fr_value like = fr_zeros(g, FR_U8, fr_param(g, "width", FR_I32));
    fr_output(g, "o", fr_pyramid_up(g, fr_input(g, "coarse", FR_U8, 2), FR_AXIS_X, like));
    compile(NULL);
    put("coarse", grid_of(FR_U8, fr_shape(3, 1), 0, 8, 0));
    set("width", 5);
    run();
    assert_output("o", grid_of(FR_F32, fr_shape(5, 1), 1, 4, 6, 4, 1));
    assert_int_equal(stats().dispatches, 1);
    set("width", 7);
    run_fails(FR_ERROR_SIZE, "half of fr_pyramid_up's `like`\" is 4 x 1, but \"coarse\" is 3 x 1");
}

TEST(each_axis_has_its_own_sigma)
{
    const fr_value a = fr_input(g, "a", FR_U8, 3);
    fr_output(g, "all", fr_gaussian_axes(g, a, 0.6, 2.5, 1));
    fr_output(g, "y", fr_gaussian_axes(g, a, 0, 1.2, 0));
    fr_output(g, "none", fr_gaussian_axes(g, a, 0, 0, 0));
    compile_both();
    const grid data = grid_random(FR_U8, fr_shape(11, 7, 5), 1);
    put("a", data);
    run();
    assert_near("all", plain_gaussian(plain_gaussian(plain_gaussian(data, 0, 0.6), 1, 2.5), 2, 1), 1e-5);
    assert_near("y", plain_gaussian(data, 1, 1.2), 1e-5);
    assert_output("none", grid_as(data, FR_F32));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_pyramid_takes_odd_even_and_tiny_pictures),
        RIG_TEST(a_pyramid_takes_any_type_rank_and_axes),
        RIG_TEST(going_up_needs_only_the_sizes_of_the_finer_level),
        RIG_TEST(each_axis_has_its_own_sigma),
    };
    return RUN_TESTS(tests);
}
