/* Counted loops: their meaning, their memory, and how a long one is submitted and cancelled. */
#include "rig.h"

static fr_operand smoothing(fr_value source)
{
    return fr_with_border(fr_stencil("a", source, 1, 1), FR_MIRROR);
}

static void declare_smoothing(void)
{
    const fr_value a = fr_input(g, "a", FR_I32, 2);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_I32)));
    const fr_value s = fr_loop_state(g, loop, a);
    fr_loop_next(g, s, map(FR_I32, WEIGH_GLSL, smoothing(s)));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
}

static grid smoothed(grid a, int steps)
{
    while (steps-- > 0)
        a = grid_weigh(a, smoothing((fr_value){0}));
    return a;
}

TEST(every_count_works_with_any_steps_per_dispatch)
{
    declare_smoothing();
    compile_all();
    compile(fr_compile_desc(.steps_per_dispatch = 3, .target = FR_TARGET_CPU));
    compile(fr_compile_desc(.steps_per_dispatch = 5, .target = FR_TARGET_GPU));
    const grid a = grid_random(FR_I32, fr_shape(37, 41), 1);
    put("a", a);
    for (int steps = 0; steps <= 13; steps++) {
        set("steps", steps);
        run();
        assert_output("o", smoothed(a, steps));
    }
    set("steps", -1);
    run_fails(FR_ERROR_SIZE, "-1");
}

TEST(many_steps_equal_many_runs_of_one)
{
    declare_smoothing();
    compile(NULL);
    const grid a = grid_random(FR_I32, fr_shape(70, 33), 1);
    grid stepped = a;
    set("steps", 1);
    for (int i = 0; i < 23; i++) {
        put("a", stepped);
        run();
        stepped = get("o", FR_I32);
    }
    put("a", a);
    set("steps", 23);
    run();
    assert_output("o", stepped);
    assert_grid(stepped, smoothed(a, 23));
}

TEST(the_initial_state_is_never_overwritten)
{
    declare_smoothing();
    compile(NULL);
    const grid a = grid_random(FR_I32, fr_shape(9, 9), 1);
    fr_stream *stream = stream_of(a);
    assert_ok(fr_bind(program, "a", stream, &error));
    for (int steps = 0; steps < 20; steps += 3) {
        set("steps", steps);
        run();
        run();
        assert_output("o", smoothed(a, steps));
        assert_grid(grid_in(stream), a);
    }
}

TEST(states_are_updated_together)
{
    const fr_value zero = fr_int(g, 0), one = fr_int(g, 1), p = fr_input(g, "p", FR_U8, 1),
                   q = fr_input(g, "q", FR_U8, 1);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_U32)));
    const fr_value a = fr_loop_state(g, loop, zero), b = fr_loop_state(g, loop, one);
    const fr_value left = fr_loop_state(g, loop, p), right = fr_loop_state(g, loop, q);
    const fr_value kept = fr_loop_state(g, loop, p), replaced = fr_loop_state(g, loop, p);
    fr_loop_next(g, a, b);
    fr_loop_next(g, b, map(FR_I32, "o = a + b;", fr_point("a", a), fr_point("b", b)));
    fr_loop_next(g, left, right);
    fr_loop_next(g, right, left);
    fr_loop_next(g, kept, kept);
    fr_loop_next(g, replaced, q);
    fr_loop_end(g, loop);
    fr_output(g, "fibonacci", fr_loop_result(g, a));
    fr_output(g, "left", fr_loop_result(g, left));
    fr_output(g, "kept", fr_loop_result(g, kept));
    fr_output(g, "replaced", fr_loop_result(g, replaced));
    compile_all();
    const grid pair[] = {grid_list(FR_U8, 1, 2, 3), grid_list(FR_U8, 7, 8, 9)};
    put("p", pair[0]);
    put("q", pair[1]);
    static const int fibonacci[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89};
    for (int steps = 0; steps < LENGTH(fibonacci); steps++) {
        set("steps", steps);
        run();
        assert_output("fibonacci", grid_scalar(FR_I32, fibonacci[steps]));
        assert_output("left", pair[steps % 2]);
        assert_output("kept", pair[0]);
        assert_output("replaced", pair[steps > 0]);
    }
}

TEST(initial_values_may_be_built_after_the_loop_begins)
{
    const fr_value a = fr_input(g, "a", FR_I32, 1);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_U32)));
    const fr_value s = fr_loop_state(g, loop, map(FR_I32, "o = 10 * a;", fr_point("a", a)));
    const fr_value t = fr_loop_state(g, loop, fr_reduce(g, fr_flip(g, a, 0), NULL));
    fr_loop_next(g, s, map(FR_I32, "o = s + t;", fr_point("s", s), fr_point("t", t)));
    fr_loop_next(g, t, map(FR_I32, "o = 2 * t;", fr_point("t", t)));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
    compile(NULL);
    put("a", grid_list(FR_I32, 1, 2));
    for (int steps = 0; steps < 4; steps++) {
        set("steps", steps);
        run();
        assert_output("o", grid_list(FR_I32, 7 + (3 << steps), 17 + (3 << steps)));
    }
}

TEST(a_state_is_narrowed_at_every_step)
{
    const fr_value a = fr_input(g, "a", FR_F16, 1);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 8)));
    const fr_value s = fr_loop_state(g, loop, a);
    fr_loop_next(g, s, map(FR_F16, "o = s + 0.75;", fr_point("s", s)));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
    compile_all();
    put("a", grid_list(FR_F16, 0, 1024, 2048));
    run();
    assert_output("o", grid_list(FR_F16, 6, 1032, 2048));
}

TEST(a_next_value_must_have_its_states_size)
{
    const fr_value a = fr_input(g, "first", FR_I32, 1), b = fr_input(g, "second", FR_I32, 1);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 2)));
    const fr_value s = fr_loop_state(g, loop, a);
    fr_loop_next(g, s, map(FR_I32, "o = b + s(0);", fr_point("b", b), fr_gather("s", s)));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
    compile_all();
    put("first", grid_new(FR_I32, fr_shape(317)));
    put("second", grid_new(FR_I32, fr_shape(318)));
    run_fails(FR_ERROR_SIZE, "317");
    run_fails(FR_ERROR_SIZE, "318");
}

TEST(memory_does_not_depend_on_the_count)
{
    declare_smoothing();
    compile(NULL);
    put("a", grid_random(FR_I32, fr_shape(128, 64), 1));
    set("steps", 20);
    run();
    const fr_stats few = stats();
    set("steps", 1001);
    run();
    assert_int_equal(stats().device_bytes, few.device_bytes);
    assert_int_equal(stats().shaders, few.shaders);
    assert_true(stats().dispatches > few.dispatches);
    assert_in_range(few.scratch_bytes, 0, 3 * 128 * 64 * sizeof(int32_t));
}

TEST(steps_share_dispatches)
{
    declare_smoothing();
    compile(fr_compile_desc(.flags = FR_NO_FUSE));
    const fr_program *unfused = program;
    compile(fr_compile_desc(.steps_per_dispatch = 2));
    put("a", grid_random(FR_I32, fr_shape(16, 16), 1));
    set("steps", 40);
    run();
    assert_in_range(fr_program_stats(unfused)->dispatches, 40, 42);
    assert_in_range(stats().dispatches, 20, 22);
}

typedef struct watcher {
    int calls, patience;
    double done;
    bool out_of_order;
} watcher;

static bool watch(void *user, double done)
{
    watcher *w = user;
    w->out_of_order = w->out_of_order || !(done >= w->done && done <= 1);
    w->done = done;
    return ++w->calls < w->patience;
}

TEST(a_long_run_reports_progress_and_can_be_cancelled)
{
    declare_smoothing();
    compile(fr_compile_desc(.submit_microseconds = 1));
    const grid a = grid_random(FR_I32, fr_shape(24, 16), 1);
    put("a", a);
    set("steps", 301);

    watcher impatient = {.patience = 2};
    fr_program_on_progress(program, watch, &impatient);
    run_fails(FR_ERROR_CANCELLED, "cancel");
    assert_int_equal(impatient.calls, 2);
    assert_true(impatient.done < 0.5);

    watcher patient = {.patience = INT32_MAX};
    fr_program_on_progress(program, watch, &patient);
    run();
    assert_output("o", smoothed(a, 301));
    assert_true(stats().submissions > 10 && patient.calls > 10);
    assert_true(patient.done > 0.5 && !patient.out_of_order);

    const int calls = patient.calls;
    fr_program_on_progress(program, NULL, NULL);
    run();
    assert_int_equal(patient.calls, calls);
}

TEST(a_huge_count_starts_without_being_recorded_whole)
{
    declare_smoothing();
    compile(NULL);
    put("a", grid_random(FR_I32, fr_shape(8, 8), 1));
    set("steps", INT32_MAX);
    watcher impatient = {.patience = 1};
    fr_program_on_progress(program, watch, &impatient);
    run_fails(FR_ERROR_CANCELLED, "cancel");
}

TEST(one_large_dispatch_is_split_between_submissions)
{
    const fr_operand how = smoothing(fr_input(g, "a", FR_I32, 2));
    fr_output(g, "o", map(FR_I32, WEIGH_GLSL, how));
    compile(fr_compile_desc(.submit_microseconds = 1, .target = FR_TARGET_CPU));
    compile(fr_compile_desc(.submit_microseconds = 1, .target = FR_TARGET_GPU));
    const grid a = grid_random(FR_I32, fr_shape(300, 700), 1);
    put("a", a);
    run();
    assert_output("o", grid_weigh(a, how));
    assert_true(stats().submissions > 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(every_count_works_with_any_steps_per_dispatch),
        RIG_TEST(many_steps_equal_many_runs_of_one),
        RIG_TEST(the_initial_state_is_never_overwritten),
        RIG_TEST(states_are_updated_together),
        RIG_TEST(initial_values_may_be_built_after_the_loop_begins),
        RIG_TEST(a_state_is_narrowed_at_every_step),
        RIG_TEST(a_next_value_must_have_its_states_size),
        RIG_TEST(memory_does_not_depend_on_the_count),
        RIG_TEST(steps_share_dispatches),
        RIG_TEST(a_long_run_reports_progress_and_can_be_cancelled),
        RIG_TEST(a_huge_count_starts_without_being_recorded_whole),
        RIG_TEST(one_large_dispatch_is_split_between_submissions),
    };
    return RUN_TESTS(tests);
}
