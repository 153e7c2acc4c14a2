/* A loop stops at the same step however many share a pass, and its scalars take few dispatches. */
#include "stepping.h"

#include <math.h>

static grid plus(grid a, double number)
{
    const grid sum = grid_as(a, a.type);
    for (int64_t i = 0; i < grid_numbers(sum); i++)
        sum.data[i] += number;
    return sum;
}

/* The condition holds in one step only, so a pass must not look at its last alone. */
TEST(any_step_of_a_pass_can_be_the_one_that_stops)
{
    const fr_value a = fr_input(g, "a", FR_I32, 2), goal = fr_param(g, "goal", FR_I32);
    const fr_loop loop = begin_loop();
    const fr_value s = fr_loop_state(g, loop, a), most = fr_reduce(g, s, fr_fold_desc(.op = FR_MAX));
    fr_loop_until(g, loop,
                  map(FR_I32, "o = int(most == goal);", fr_point("most", most), fr_point("goal", goal)));
    const fr_value trace = fr_loop_collect(g, loop, most);
    fr_output(g, "taken", end_loop(loop, s, map(FR_I32, "o = s + 1;", fr_point("s", s))));
    fr_output(g, "trace", trace);
    compile(fr_compile_desc(.flags = FR_NO_FUSE));
    compile(fr_compile_desc(.steps_per_dispatch = 3, .target = FR_TARGET_GPU));
    compile(fr_compile_desc(.steps_per_dispatch = 4));
    assert_contains(explain(), "4 steps a pass, until its condition holds");
    const grid start = grid_between(FR_I32, fr_shape(131, 37), -9, -1, 1);
    start.data[grid_count(start) - 1] = 0;
    put("a", start);
    for (int count = 0; count <= 11; count++) {
        for (int stop = 0; stop <= count; stop++) {
            set("steps", count);
            set("goal", stop);
            run();
            const grid seen = grid_new(FR_I32, fr_shape(stop));
            for (int i = 0; i < stop; i++)
                seen.data[i] = i;
            assert_output("taken", grid_scalar(FR_I32, stop));
            assert_output("o", plus(start, stop));
            assert_output("trace", seen);
        }
    }
}

/* One step keeps each reduction of the state, which is then the input. */
static void declare_reductions(fr_type type, int rank, const fr_op *ops, int count)
{
    const fr_value a = fr_input(g, "a", type, rank);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 1)));
    const fr_value s = fr_loop_state(g, loop, a);
    fr_value kept[FR_ARGMIN];
    for (int i = 0; i < count; i++)
        kept[i] = fr_loop_collect(g, loop, fr_reduce(g, s, fr_fold_desc(.op = ops[i])));
    fr_loop_next(g, s, map(type, "o = s + 1;", fr_point("s", s)));
    fr_loop_end(g, loop);
    for (int i = 0; i < count; i++)
        fr_output(g, format("o%d", i), kept[i]);
    compile_all();
}

static grid as_list(grid scalar)
{
    scalar.shape = fr_shape(1);
    return scalar;
}

TEST(tiles_combine_to_the_whole_reduction)
{
    static const fr_op ops[] = {FR_SUM, FR_MIN, FR_OR};
    const fr_shape shapes[] = {fr_shape(70001), fr_shape(301, 157), fr_shape(37, 150, 5),
                               fr_shape(19, 9, 6, 5)};
    for (int i = 0; i < LENGTH(shapes); i++) {
        new_graph();
        const fr_type type = i == 1 ? FR_VEC(FR_I16, 3) : FR_U32;
        declare_reductions(type, (int)shapes[i].rank, ops, LENGTH(ops));
        fr_shape empty = shapes[i];
        empty.size[0] = 0;
        const grid inputs[] = {grid_between(type, shapes[i], 3, 9000, 1), grid_new(type, empty)};
        for (int j = 0; j < LENGTH(inputs); j++) {
            put("a", inputs[j]);
            run();
            for (int op = 0; op < LENGTH(ops); op++)
                assert_output(format("o%d", op), as_list(grid_reduce(inputs[j], ops[op], 0)));
        }
    }
}

TEST(an_extreme_of_zeros_and_nans_has_the_same_bits_in_any_order)
{
    static const fr_op ops[] = {FR_MIN, FR_MAX};
    declare_reductions(FR_F32, 2, ops, LENGTH(ops));
    const grid a = grid_between(FR_F32, fr_shape(300, 200), 0, 2, 1);
    for (int64_t i = 0; i < grid_count(a); i++)
        a.data[i] = (const double[]){-0.0, NAN, 0.0}[(int)a.data[i]];
    put("a", a);
    run();
    assert_output("o0", grid_list(FR_F32, 0));
    assert_output("o1", grid_list(FR_F32, 0));
}

/* A NaN that stays is no change, though it equals nothing. */
TEST(a_loop_stops_at_its_fixed_point)
{
    const fr_value a = fr_input(g, "a", FR_VEC(FR_F32, 2), 2), fuse = fr_param(g, "fuse", FR_I32);
    const fr_loop loop = begin_loop();
    const fr_value s = fr_loop_state(g, loop, a), left = fr_loop_state(g, loop, fuse);
    fr_loop_until_fixed(g, loop);
    fr_loop_next(g, left, map(FR_I32, "o = max(left - 1, 0);", fr_point("left", left)));
    const fr_value next = map(FR_VEC(FR_F32, 2), "o = vec2(s.x, max(s.y - 1.0, 0.0));", fr_point("s", s));
    fr_output(g, "taken", end_loop(loop, s, next));
    compile_all();
    const grid start = grid_new(FR_VEC(FR_F32, 2), fr_shape(90, 80));
    start.data[0] = NAN;
    start.data[grid_numbers(start) - 1] = 13;
    put("a", start);
    static const struct {
        int steps, fuse, taken;
    } runs[] = {{1000, 0, 13}, {1000, 22, 22}, {9, 0, 9}, {14, 13, 13}};
    for (int i = 0; i < LENGTH(runs); i++) {
        set("steps", runs[i].steps);
        set("fuse", runs[i].fuse);
        run();
        assert_output("taken", grid_scalar(FR_I32, runs[i].taken));
    }
}

TEST(a_fixed_point_needs_states_that_can_be_compared)
{
    const fr_loop bare = begin_loop();
    fr_loop_until_fixed(g, bare);
    fr_loop_end(g, bare);
    assert_fails(fr_graph_status(g, &error), FR_ERROR_GRAPH, "has no state, and so no fixed point");

    new_graph();
    const fr_value a = fr_input(g, "a", FR_U32, 1);
    fr_value kept;
    fr_compact(g, fr_compact_desc(.keep = a, FR_PAYLOADS({a, &kept})));
    const fr_loop loop = begin_loop();
    const fr_value s = fr_loop_state(g, loop, kept);
    fr_loop_until_fixed(g, loop);
    end_loop(loop, s, s);
    assert_fails(fr_graph_status(g, &error), FR_ERROR_GRAPH, "whose length is on the device");
}

TEST(scalars_ride_with_the_step_even_if_that_is_empty)
{
    const fr_value a = fr_input(g, "a", FR_I32, 2), one = fr_int(g, 1);
    const fr_loop loop = begin_loop();
    const fr_value s = fr_loop_state(g, loop, a), power = fr_loop_state(g, loop, one);
    fr_loop_next(g, power, map(FR_I32, "o = 2 * p;", fr_point("p", power)));
    const fr_value next = map(FR_I32, "o = s + p + i;", fr_point("s", s), fr_point("p", power),
                              fr_point("i", fr_loop_index(g, loop)));
    fr_output(g, "taken", end_loop(loop, s, next));
    fr_output(g, "power", fr_loop_result(g, power));
    compile(fr_compile_desc(.steps_per_dispatch = 1, .target = FR_TARGET_GPU));
    compile(fr_compile_desc(.steps_per_dispatch = 1));
    const grid starts[] = {grid_between(FR_I32, fr_shape(70, 50), 0, 99, 1),
                           grid_new(FR_I32, fr_shape(70, 0))};
    for (int i = 0; i < LENGTH(starts); i++) {
        put("a", starts[i]);
        set("steps", 20);
        run();
        assert_output("o", plus(starts[i], (1 << 20) - 1 + 190));
        assert_output("power", grid_scalar(FR_I32, 1 << 20));
        assert_output("taken", grid_scalar(FR_I32, 20));
        assert_in_range(stats().dispatches, 20, 24);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(any_step_of_a_pass_can_be_the_one_that_stops),
        RIG_TEST(tiles_combine_to_the_whole_reduction),
        RIG_TEST(an_extreme_of_zeros_and_nans_has_the_same_bits_in_any_order),
        RIG_TEST(a_loop_stops_at_its_fixed_point),
        RIG_TEST(a_fixed_point_needs_states_that_can_be_compared),
        RIG_TEST(scalars_ride_with_the_step_even_if_that_is_empty),
    };
    return RUN_TESTS(tests);
}
