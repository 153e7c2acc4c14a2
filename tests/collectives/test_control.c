/* Loops that stop by themselves, nest, count their steps and collect values. */
#include "rig.h"

/* Each step adds its index plus 1 to every element, until their sum reaches "goal". */
static void declare_climb(void)
{
    const fr_value a = fr_input(g, "a", FR_I32, 1), goal = fr_param(g, "goal", FR_I32);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "most", FR_U32)));
    const fr_value s = fr_loop_state(g, loop, a), sum = fr_reduce(g, s, NULL);
    fr_loop_until(g, loop,
                  map(FR_U8, "o = uint(sum >= goal);", fr_point("sum", sum), fr_point("goal", goal)));
    fr_loop_next(g, s,
                 map(FR_I32, "o = s + i + 1;", fr_point("s", s), fr_point("i", fr_loop_index(g, loop))));
    const fr_value sums = fr_loop_collect(g, loop, sum), history = fr_loop_collect(g, loop, s);
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
    fr_output(g, "steps", fr_loop_steps(g, loop));
    fr_output(g, "sums", sums);
    fr_output(g, "history", history);
}

static void check_climb(int most, int goal)
{
    const grid history = grid_new(FR_I32, fr_shape(2, most));
    grid sums = grid_new(FR_I32, fr_shape(most));
    int64_t steps = 0;
    double height = 0;
    for (; steps < most && 2 * height + 10 < goal; steps++) {
        sums.data[steps] = 2 * height + 10;
        history.data[2 * steps] = height;
        history.data[2 * steps + 1] = height + 10;
        height += (double)steps + 1;
    }
    sums.shape = fr_shape(steps);
    put("a", grid_list(FR_I32, 0, 10));
    set("most", most);
    set("goal", goal);
    run();
    assert_output("steps", grid_scalar(FR_I32, (double)steps));
    assert_output("o", grid_list(FR_I32, height, height + 10));
    assert_output("sums", sums);
    assert_output("history", history);
}

TEST(a_loop_ends_at_its_first_stop_or_its_count)
{
    declare_climb();
    compile(fr_compile_desc(.submit_microseconds = 1));
    compile_all();
    static const int cases[][2] = {{9, 1000}, {9, 10}, {9, 11}, {9, 13}, {9, 22},    {9, 23},
                                   {0, 0},    {0, 99}, {1, 99}, {4, 30}, {300, 5000}};
    for (int i = 0; i < LENGTH(cases); i++)
        check_climb(cases[i][0], cases[i][1]);
}

/* The condition holds at one step only, so going past it would not stop again. */
TEST(a_stop_is_final_and_ends_a_huge_count_at_once)
{
    const fr_value zero = fr_int(g, 0), at = fr_param(g, "at", FR_I32);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, INT32_MAX)));
    const fr_value s = fr_loop_state(g, loop, zero);
    fr_loop_until(g, loop, map(FR_I32, "o = s == at ? -256 : 0;", fr_point("s", s), fr_point("at", at)));
    fr_loop_next(g, s, map(FR_I32, "o = s + 1;", fr_point("s", s)));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
    compile_all();
    static const int stops[] = {7, 0, 64, 333};
    for (int i = 0; i < LENGTH(stops); i++) {
        set("at", stops[i]);
        run();
        assert_output("o", grid_scalar(FR_I32, stops[i]));
    }
}

TEST(a_condition_may_come_from_outside_the_loop)
{
    const fr_value a = fr_input(g, "a", FR_U8, 1), skip = fr_param(g, "skip", FR_U8);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 3)));
    const fr_value s = fr_loop_state(g, loop, a);
    fr_loop_until(g, loop, skip);
    fr_loop_next(g, s, map(FR_U8, "o = 2u * s;", fr_point("s", s)));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
    compile_all();
    put("a", grid_list(FR_U8, 1, 100));
    for (int i = 0; i < 2; i++) {
        set("skip", i);
        run();
        assert_output("o", i ? grid_list(FR_U8, 1, 100) : grid_list(FR_U8, 8, 255));
    }
}

TEST(the_index_and_collected_values_survive_several_steps_a_dispatch)
{
    const fr_value a = fr_input(g, "a", FR_U8, 1);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_U32)));
    const fr_value s = fr_loop_state(g, loop, a), i = fr_loop_index(g, loop);
    const fr_value next =
        map(FR_U8, "o = s(1) + uint(i);", fr_with_border(fr_stencil("s", s, 1), FR_WRAP), fr_point("i", i));
    const fr_value trace = fr_loop_collect(g, loop, map(FR_U8, "o = s(0);", fr_gather("s", next)));
    fr_loop_next(g, s, next);
    fr_loop_end(g, loop);
    fr_output(g, "trace", trace);
    fr_output(g, "steps taken", fr_loop_steps(g, loop));
    compile(fr_compile_desc(.steps_per_dispatch = 3));
    compile_all();
    put("a", grid_list(FR_U8, 100, 0, 50));
    static const double expected[] = {0, 51, 103, 6, 60, 115, 21, 78};
    for (int steps = 0; steps <= LENGTH(expected); steps++) {
        set("steps", steps);
        run();
        assert_output("trace", grid_from(FR_U8, fr_shape(steps), expected, steps));
        assert_output("steps taken", grid_scalar(FR_I32, steps));
    }
}

/* The reader has the shape of the stage that collects, and so looks like a group that it could join. */
TEST(a_collection_stays_in_its_loop_whatever_reads_it)
{
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 3)));
    const fr_value s = fr_loop_state(g, loop, fr_input(g, "a", FR_I32, 0)),
                   trace = fr_loop_collect(g, loop, s);
    fr_loop_next(g, s, map(FR_I32, "o = 2 * s;", fr_point("s", s)));
    fr_loop_end(g, loop);
    fr_output(g, "o", map(FR_I32, "o = t(0) + t(1) + t(2);", fr_gather("t", trace)));
    compile(fr_compile_desc(.shuffle = 1));
    compile_all();
    put("a", grid_scalar(FR_I32, 5));
    run();
    assert_output("o", grid_scalar(FR_I32, 35));
}

TEST(counted_loops_nest)
{
    const fr_value a = fr_input(g, "a", FR_U32, 1), inner_count = fr_param(g, "inner", FR_U32);
    const fr_loop outer = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "outer", FR_U32)));
    const fr_value s = fr_loop_state(g, outer, a), i = fr_loop_index(g, outer);
    const fr_loop inner = fr_loop_begin(g, fr_loop_desc(.count = inner_count));
    const fr_value t = fr_loop_state(g, inner, s), j = fr_loop_index(g, inner);
    fr_loop_next(g, t,
                 map(FR_U32, "o = 3u * t + s + uint(10 * i + j);", fr_point("t", t), fr_point("s", s),
                     fr_point("i", i), fr_point("j", j)));
    fr_loop_end(g, inner);
    fr_loop_next(g, s, fr_loop_result(g, t));
    fr_loop_end(g, outer);
    fr_output(g, "o", fr_loop_result(g, s));
    compile(fr_compile_desc(.submit_microseconds = 1));
    compile_all();
    put("a", grid_list(FR_U32, 5));
    for (uint32_t counts = 0; counts < 36; counts++) {
        const uint32_t rows = counts / 6, columns = counts % 6;
        uint32_t value = 5;
        for (uint32_t row = 0; row < rows; row++)
            for (uint32_t column = 0, start = value; column < columns; column++)
                value = 3 * value + start + 10 * row + column;
        set("outer", rows);
        set("inner", columns);
        run();
        assert_output("o", grid_list(FR_U32, value));
    }
}

/* Finds the first number whose Collatz sequence is longer than a parameter. */
TEST(loops_that_stop_nest)
{
    const fr_value zero = fr_int(g, 0), most = fr_int(g, 200), longest = fr_param(g, "longest", FR_I32);
    const fr_loop numbers = fr_loop_begin(g, fr_loop_desc(.count = most));
    const fr_value total = fr_loop_state(g, numbers, zero);
    const fr_value start = map(FR_I32, "o = i + 1;", fr_point("i", fr_loop_index(g, numbers)));
    const fr_loop sequence = fr_loop_begin(g, fr_loop_desc(.count = most));
    const fr_value n = fr_loop_state(g, sequence, start);
    fr_loop_until(g, sequence, map(FR_I32, "o = int(n == 1);", fr_point("n", n)));
    fr_loop_next(g, n, map(FR_I32, "o = (n & 1) == 0 ? n / 2 : 3 * n + 1;", fr_point("n", n)));
    fr_loop_end(g, sequence);
    const fr_value length = fr_loop_steps(g, sequence), lengths = fr_loop_collect(g, numbers, length);
    fr_loop_until(g, numbers, map(FR_I32, "o = int(a > b);", fr_point("a", length), fr_point("b", longest)));
    fr_loop_next(g, total, map(FR_I32, "o = a + b;", fr_point("a", total), fr_point("b", length)));
    fr_loop_end(g, numbers);
    fr_output(g, "lengths", lengths);
    fr_output(g, "total", fr_loop_result(g, total));
    compile_both();
    set("longest", 16);
    run();
    assert_output("lengths", grid_list(FR_I32, 0, 1, 7, 2, 5, 8, 16, 3));
    assert_output("total", grid_scalar(FR_I32, 42));
}

TEST(a_body_may_compact_and_its_overflow_is_not_forgotten)
{
    const fr_value a = fr_input(g, "a", FR_U8, 1), capacity = fr_param(g, "capacity", FR_U32);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 4)));
    const fr_value s = fr_loop_state(g, loop, a);
    const fr_value alive = fr_compact(g, fr_compact_desc(.keep = s, .capacity = capacity));
    const fr_value counts = fr_loop_collect(g, loop, fr_length_of(g, alive));
    fr_loop_next(g, s, map(FR_U8, "o = s / 2u;", fr_point("s", s)));
    fr_loop_end(g, loop);
    fr_output(g, "counts", counts);
    compile_both();
    put("a", grid_list(FR_U8, 1, 4, 0, 2, 7));
    set("capacity", 4);
    run();
    assert_output("counts", grid_list(FR_I32, 4, 3, 2, 0));
    set("capacity", 3);
    run_fails(FR_ERROR_OVERFLOW, "capacity");
    assert_output("counts", grid_list(FR_I32, 3, 3, 2, 0));
}

/* Halves the numbers on a list, and drops those that reach zero, until none is left. */
TEST(a_state_may_be_a_list_that_shrinks)
{
    fr_value list, rest;
    const fr_value a = fr_input(g, "a", FR_U8, 1);
    fr_compact(g, fr_compact_desc(.keep = a, FR_PAYLOADS({a, &list})));
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "most", FR_U32)));
    const fr_value s = fr_loop_state(g, loop, list), half = map(FR_U8, "o = s / 2u;", fr_point("s", s));
    fr_loop_until(g, loop, map(FR_I32, "o = int(n == 0);", fr_point("n", fr_length_of(g, s))));
    fr_compact(g, fr_compact_desc(.keep = half, FR_PAYLOADS({half, &rest})));
    fr_loop_next(g, s, rest);
    fr_loop_end(g, loop);
    fr_output(g, "left", fr_loop_result(g, s));
    fr_output(g, "steps", fr_loop_steps(g, loop));
    compile(NULL);
    put("a", grid_list(FR_U8, 9, 0, 1, 200, 4));
    const grid left[] = {grid_list(FR_U8, 9, 1, 200, 4), grid_list(FR_U8, 4, 100, 2),
                         grid_list(FR_U8, 2, 50, 1), grid_list(FR_U8, 1, 25)};
    for (int most = 0; most < LENGTH(left); most++) {
        set("most", most);
        run();
        assert_output("left", left[most]);
    }
    set("most", 99);
    run();
    assert_output("left", grid_new(FR_U8, fr_shape(0)));
    assert_output("steps", grid_scalar(FR_I32, 8));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_loop_ends_at_its_first_stop_or_its_count),
        RIG_TEST(a_stop_is_final_and_ends_a_huge_count_at_once),
        RIG_TEST(a_condition_may_come_from_outside_the_loop),
        RIG_TEST(the_index_and_collected_values_survive_several_steps_a_dispatch),
        RIG_TEST(a_collection_stays_in_its_loop_whatever_reads_it),
        RIG_TEST(counted_loops_nest),
        RIG_TEST(loops_that_stop_nest),
        RIG_TEST(a_body_may_compact_and_its_overflow_is_not_forgotten),
        RIG_TEST(a_state_may_be_a_list_that_shrinks),
    };
    return RUN_TESTS(tests);
}
