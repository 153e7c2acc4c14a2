/* Graphs that are fused through decimation, upsampling, transposition, broadcast and wrapping give plain C's
 * answers, at sizes that fill no block. */
#include "rig.h"

static fr_value weigh(fr_operand how, fr_value source)
{
    how.value = source;
    return map(FR_I32, WEIGH_GLSL, how);
}

static fr_operand surroundings(fr_border border)
{
    return fr_with_border(fr_with_fill(fr_stencil("a", (fr_value){0}, 1, 1), 7), border);
}

static fr_value half_of(fr_value picture, int axis)
{
    return fr_extent(g, fr_size_of(g, picture, axis), FR_CEIL_DIV, fr_int(g, 2));
}

static fr_value decimate(fr_value picture)
{
    const fr_axis_map even = {.scale = fr_int(g, 2)};
    return fr_view(g, picture,
                   fr_view_desc(.size = {half_of(picture, FR_AXIS_X), half_of(picture, FR_AXIS_Y)},
                                FR_AXES(even, even)));
}

static grid grid_decimate(grid picture)
{
    const fr_shape half = fr_shape((picture.shape.size[0] + 1) / 2, (picture.shape.size[1] + 1) / 2);
    return grid_view(picture, half, (axis_map[]){{0, 2, 0, 1, FR_CLAMP}, {1, 2, 0, 1, FR_CLAMP}}, 0);
}

static fr_value upsample(fr_value picture, fr_value like)
{
    const fr_axis_map twice = {.divisor = fr_int(g, 2)};
    return fr_view(g, picture,
                   fr_view_desc(.size = {fr_size_of(g, like, FR_AXIS_X), fr_size_of(g, like, FR_AXIS_Y)},
                                FR_AXES(twice, twice)));
}

static grid grid_upsample(grid picture, fr_shape shape)
{
    return grid_view(picture, shape, (axis_map[]){{0, 1, 0, 2, FR_CLAMP}, {1, 1, 0, 2, FR_CLAMP}}, 0);
}

/* The one after the last has no data. */
static grid awkward_picture(int which)
{
    const fr_shape shapes[] = {fr_shape(1, 1), fr_shape(2, 3),   fr_shape(1, 37), fr_shape(35, 1),
                               fr_shape(7, 5), fr_shape(16, 16), fr_shape(67, 41)};
    return which < LENGTH(shapes) ? grid_random(FR_I32, shapes[which], which) : (grid){0};
}

TEST(stencils_on_both_sides_of_a_decimation_and_an_upsampling)
{
    for (fr_border b = FR_CLAMP; b <= FR_WRAP; b++) {
        new_graph();
        const fr_operand how = surroundings(b);
        const fr_value fine = fr_input(g, "a", FR_I32, 2);
        const fr_value coarse = weigh(how, decimate(weigh(how, fine)));
        fr_output(g, "down", coarse);
        fr_output(g, "up", weigh(how, upsample(weigh(how, coarse), fine)));
        compile_both();
        grid a;
        for (int which = 0; (a = awkward_picture(which)).data; which++) {
            put("a", a);
            run();
            const grid down = grid_weigh(grid_decimate(grid_weigh(a, how)), how);
            assert_output("down", down);
            assert_output("up", grid_weigh(grid_upsample(grid_weigh(down, how), a.shape), how));
        }
    }
}

TEST(a_gather_that_decimates_meets_its_sources_border)
{
    for (fr_border b = FR_CLAMP; b <= FR_WRAP; b++) {
        new_graph();
        const fr_operand how = surroundings(b);
        const fr_value fine = weigh(how, fr_input(g, "a", FR_I32, 2));
        fr_output(g, "o",
                  fr_map(g, fr_kernel_desc(
                                FR_INPUTS(fr_with_border(fr_with_fill(fr_gather("fine", fine), 7), b)),
                                FR_OUTPUTS(fr_out("o", FR_I32)),
                                .size = {half_of(fine, FR_AXIS_X), half_of(fine, FR_AXIS_Y)},
                                .helpers = "int a(int x, int y) { return fine(2 * fr_pos + ivec2(x, y)); }",
                                .glsl = WEIGH_GLSL)));
        compile_both();
        grid a;
        for (int which = 0; (a = awkward_picture(which)).data; which++) {
            put("a", a);
            run();
            assert_output("o", grid_decimate(grid_weigh(grid_weigh(a, how), how)));
        }
    }
}

TEST(stencils_on_both_sides_of_a_transposition)
{
    const fr_operand how = surroundings(FR_MIRROR);
    const fr_value before = weigh(how, fr_input(g, "a", FR_I32, 2));
    fr_output(g, "o", weigh(how, fr_transpose(g, before, FR_AXIS_X, FR_AXIS_Y)));
    compile_all();
    grid a;
    for (int which = 0; (a = awkward_picture(which)).data; which++) {
        put("a", a);
        run();
        const grid turned = grid_view(grid_weigh(a, how), fr_shape(a.shape.size[1], a.shape.size[0]),
                                      (axis_map[]){{1, 1, 0, 1, FR_CLAMP}, {0, 1, 0, 1, FR_CLAMP}}, 0);
        assert_output("o", grid_weigh(turned, how));
    }
}

/* `a` is depth x rows and `b` is columns x depth. The depth is axis `summed` of their products. */
static fr_value matrix_product(fr_value a, fr_value b, int summed)
{
    const int column = summed == 0, row = summed == 2 ? 1 : 2;
    fr_view_desc space = *fr_view_desc(.fill = 0);
    space.size[column] = fr_size_of(g, b, FR_AXIS_X);
    space.size[row] = fr_size_of(g, a, FR_AXIS_Y);
    space.size[summed] = fr_size_of(g, a, FR_AXIS_X);
    fr_axis_map maps[2] = {{.along = FR_X << summed}, {.along = FR_X << row}};
    space.axes.items = maps;
    space.axes.count = 2;
    space.axes.item_size = sizeof *maps;
    const fr_value left = fr_view(g, a, &space);
    maps[0].along = FR_X << column;
    maps[1].along = FR_X << summed;
    const fr_value right = fr_view(g, b, &space);
    return fr_reduce(g, map(FR_I32, "o = a * b;", fr_point("a", left), fr_point("b", right)),
                     fr_fold_desc(.axes = FR_X << summed));
}

TEST(a_product_of_broadcasts_is_summed_along_any_axis)
{
    static const int sizes[][3] = {{1, 1, 1}, {3, 5, 2}, {37, 19, 131}, {8, 8, 64}, {2, 3, 4200}};
    const fr_value left = fr_input(g, "a", FR_I32, 2), right = fr_input(g, "b", FR_I32, 2);
    for (int summed = 0; summed < 3; summed++)
        fr_output(g, format("%d", summed), matrix_product(left, right, summed));
    compile_both();
    for (int i = 0; i < LENGTH(sizes); i++) {
        const int columns = sizes[i][0], rows = sizes[i][1], depth = sizes[i][2];
        const grid a = grid_between(FR_I32, fr_shape(depth, rows), -99, 99, 1);
        const grid b = grid_between(FR_I32, fr_shape(columns, depth), -99, 99, 2);
        const grid product = grid_product(a, b);
        put("a", a);
        put("b", b);
        run();
        for (int summed = 0; summed < 3; summed++)
            assert_output(format("%d", summed), product);
    }
}

TEST(several_steps_wrap_around_a_picture_smaller_than_their_reach)
{
    enum { STEPS = 7 };
    const fr_operand borders[] = {surroundings(FR_WRAP),
                                  fr_with_border_along(surroundings(FR_CLAMP), FR_AXIS_X, FR_WRAP),
                                  fr_with_border_along(surroundings(FR_CONSTANT), FR_AXIS_Y, FR_WRAP)};
    for (int i = 0; i < LENGTH(borders); i++) {
        new_graph();
        const fr_value start = fr_input(g, "a", FR_I32, 2);
        const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, STEPS)));
        const fr_value state = fr_loop_state(g, loop, start);
        fr_loop_next(g, state, weigh(borders[i], state));
        fr_loop_end(g, loop);
        fr_output(g, "o", fr_loop_result(g, state));
        compile(fr_compile_desc(.target = FR_TARGET_CPU, .steps_per_dispatch = 3));
        assert_int_equal(stats().intermediates, 0);
        compile(fr_compile_desc(.target = FR_TARGET_GPU, .steps_per_dispatch = 3));
        grid a;
        for (int which = 0; (a = awkward_picture(which)).data; which++) {
            put("a", a);
            run();
            for (int step = 0; step < STEPS; step++)
                a = grid_weigh(a, borders[i]);
            assert_output("o", a);
        }
    }
}

/* Each of three planes moves in a direction of its own, and gains the sum of all three. */
TEST(a_lattice_with_a_short_axis_streams_and_collides)
{
    const fr_value plane = fr_input(g, "a", FR_I32, 2), three = fr_int(g, 3);
    const fr_value start =
        map(FR_I32, "o = a + fr_pos.z;", fr_point("a", fr_broadcast(g, plane, FR_AXIS_Z, three)));
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 3)));
    const fr_value state = fr_loop_state(g, loop, start);
    const fr_value moved = map(FR_I32, "o = a(fr_pos.z - 1, fr_pos.z == 1 ? 1 : 0, 0);",
                               fr_with_border(fr_stencil("a", state, 1, 1, 0), FR_WRAP));
    const fr_value total = fr_reduce(g, moved, fr_fold_desc(.axes = FR_AXIS_Z));
    fr_loop_next(g, state,
                 map(FR_I32, "o = a + b;", fr_point("a", moved),
                     fr_point("b", fr_broadcast(g, total, FR_AXIS_Z, three))));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, state));
    compile_all();
    for (int side = 1; side < 40; side = 3 * side + 2) {
        const grid a = grid_between(FR_I32, fr_shape(side + 2, side), -999, 999, side);
        const int64_t cells = grid_count(a);
        grid now = grid_new(FR_I32, fr_shape(side + 2, side, 3));
        for (int64_t n = 0; n < 3 * cells; n++)
            now.data[n] = a.data[n % cells] + (double)grid_place(now, n).at[2];
        for (int step = 0; step < 3; step++) {
            const grid next = grid_new(FR_I32, now.shape);
            for (int64_t n = 0; n < 3 * cells; n++) {
                place from = grid_place(now, n);
                from.at[0] += from.at[2] - 1;
                from.at[1] += from.at[2] == 1;
                const double arrived = grid_read(now, &(fr_operand){.border = {FR_WRAP, FR_WRAP}}, from, 0);
                for (int z = 0; z < 3; z++)
                    next.data[z * cells + n % cells] += arrived;
                next.data[n] += arrived;
            }
            now = next;
        }
        put("a", a);
        run();
        assert_output("o", now);
    }
}

TEST(a_parameter_may_shift_a_short_axis_that_is_held_in_registers)
{
    const fr_value narrow_picture =
        fr_crop(g, fr_input(g, "a", FR_I32, 2), FR_AXIS_X, fr_int(g, 0), fr_int(g, 3));
    const fr_operand how = surroundings(FR_CLAMP);
    fr_output(g, "o",
              fr_view(g, weigh(how, narrow_picture),
                      fr_view_desc(.size = {fr_int(g, 50), fr_size_of(g, narrow_picture, FR_AXIS_Y)},
                                   FR_AXES({.offset = fr_param(g, "by", FR_I32), .border = FR_WRAP}))));
    compile_all();
    const grid a = grid_random(FR_I32, fr_shape(3, 21), 1);
    put("a", a);
    set("by", -7);
    run();
    assert_output("o", grid_view(grid_weigh(a, how), fr_shape(50, 21),
                                 (axis_map[]){{0, 1, -7, 1, FR_WRAP}, {1, 1, 0, 1, FR_CLAMP}}, 0));
}

TEST(wide_filters_along_y_and_z)
{
    const fr_value volume = fr_input(g, "a", FR_I32, 3);
    const fr_operand tall = fr_with_border(fr_stencil("a", volume, 0, 9, 0), FR_REFLECT);
    const fr_value first = map(FR_I32, "for (int i = -9; i <= 9; i++) o += (i + 10) * a(0, i, 0);", tall);
    const fr_operand deep = fr_stencil("a", first, 0, 0, 9);
    fr_output(g, "o", map(FR_I32, "for (int i = -9; i <= 9; i++) o += (i + 10) * a(0, 0, i);", deep));
    compile_both();
    for (int side = 1; side < 40; side = 3 * side + 2) {
        const grid a = grid_random(FR_I32, fr_shape(side + 4, side, side + 6), side);
        put("a", a);
        run();
        assert_output("o", grid_weigh(grid_weigh(a, tall), deep));
    }
}

static uint64_t check_pyramid(int levels)
{
    new_graph();
    const fr_operand how = surroundings(FR_CLAMP);
    fr_value level = fr_input(g, "a", FR_I32, 2);
    for (int i = 0; i < levels; i++) {
        level = map(FR_I32, "o = a + k;", fr_point("a", decimate(weigh(how, level))),
                    fr_point("k", fr_int(g, 5)));
        fr_output(g, format("%d", i), level);
    }
    compile(NULL);
    grid a = grid_random(FR_I32, fr_shape(211, 97), 1);
    put("a", a);
    run();
    for (int i = 0; i < levels; i++) {
        a = grid_decimate(grid_weigh(a, how));
        for (int64_t n = 0; n < grid_count(a); n++)
            a.data[n] += 5;
        assert_output(format("%d", i), a);
    }
    return stats().shaders;
}

TEST(the_levels_of_a_pyramid_share_a_shader)
{
    const uint64_t few = check_pyramid(2);
    assert_int_equal(check_pyramid(6), few);
    assert_contains(explain(), "shares the shader of");
}

/* The first plan gives all the planes to one invocation, and so would have to bind them all, a page each. */
TEST(a_short_slowest_axis_is_planned_again_for_slabs)
{
    enum { PLANES = 16, VOLUMES = 5 };
    limit_test_device(4096, 0, 0);
    const fr_value first = fr_input(g, "0", FR_I32, 3);
    fr_value total = fr_zeros(g, FR_I32, fr_size_of(g, first, FR_AXIS_X), fr_size_of(g, first, FR_AXIS_Y),
                              fr_int(g, PLANES));
    for (int i = 0; i < VOLUMES; i++)
        total = map(FR_I32, "o = a + b;", fr_point("a", total),
                    fr_point("b", i ? fr_input(g, format("%d", i), FR_I32, 3) : first));
    fr_output(g, "sum", fr_reduce(g, total, fr_fold_desc(.axes = FR_AXIS_Z)));
    compile(fr_compile_desc(.target = FR_TARGET_CPU, .block = {4}));
    for (int side = 4; side <= 32; side += 28) {
        const grid expected = grid_new(FR_I32, fr_shape(side, side));
        for (int i = 0; i < VOLUMES; i++) {
            const grid volume = grid_between(FR_I32, fr_shape(side, side, PLANES), -99, 99, i);
            put(format("%d", i), volume);
            for (int64_t n = 0; n < grid_count(volume); n++)
                expected.data[n % grid_count(expected)] += volume.data[n];
        }
        run();
        assert_output("sum", expected);
    }
    assert_contains(explain(), "made for data that is cut into slabs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(stencils_on_both_sides_of_a_decimation_and_an_upsampling),
        RIG_TEST(a_gather_that_decimates_meets_its_sources_border),
        RIG_TEST(stencils_on_both_sides_of_a_transposition),
        RIG_TEST(a_product_of_broadcasts_is_summed_along_any_axis),
        RIG_TEST(several_steps_wrap_around_a_picture_smaller_than_their_reach),
        RIG_TEST(a_lattice_with_a_short_axis_streams_and_collides),
        RIG_TEST(a_parameter_may_shift_a_short_axis_that_is_held_in_registers),
        RIG_TEST(wide_filters_along_y_and_z),
        RIG_TEST(the_levels_of_a_pyramid_share_a_shader),
        RIG_TEST(a_short_slowest_axis_is_planned_again_for_slabs),
    };
    return RUN_TESTS(tests);
}
