/* A plan made concrete: steps in a dispatch, reused buffers, and submissions of bounded length. */
#include "planner.h"

enum { SIZE = 256, PICTURE_BYTES = SIZE * SIZE * 4 };

static void declare_relaxation(void)
{
    const fr_value a = fr_input(g, "a", FR_F32, 2);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_I32)));
    const fr_value s = fr_loop_state(g, loop, a);
    fr_loop_next(g, s, neighbours("step", s));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
}

static int64_t count_steps(const task *parent)
{
    int64_t count = 0;
    FOR_EACH (act, parent->actions)
        count += act->group ? act->group->stages.count : 0;
    FOR_EACH (inner, parent->tasks)
        count += parent->count * count_steps(inner);
    return count;
}

TEST(a_light_loop_takes_several_steps_a_dispatch)
{
    declare_relaxation();
    assert_in_range(count_actions(script_for(default_plan(), SIZE, 1200), ACTION_DISPATCH), 1, 600);
}

TEST(dispatches_add_up_to_the_count_with_no_copy)
{
    declare_relaxation();
    static const int counts[] = {1, 2, 3, 4, 5, 11, 12, 1000, 100003, INT32_MAX};
    for (uint32_t steps = 0; steps <= 3; steps++) {
        const plan *p = plan_with(.flags = steps % 2 ? FR_NO_SKIP : 0, .steps_per_dispatch = steps);
        for (int i = 0; i < LENGTH(counts); i++) {
            const script *s = script_for(p, SIZE, counts[i]);
            assert_int_equal(count_steps(&s->root), counts[i]);
            /* A long loop that skips copies the result of its first pass. */
            assert_in_range(count_actions(s, ACTION_COPY), 0, steps % 2 == 0 && counts[i] >= 1000);
            if (steps)
                assert_int_equal(count_actions(s, ACTION_DISPATCH), counts[i] / steps + counts[i] % steps);
        }
    }
}

TEST(no_steps_are_one_copy)
{
    declare_relaxation();
    const script *s = script_for(default_plan(), SIZE, 0);
    assert_int_equal(count_actions(s, ACTION_DISPATCH), 0);
    assert_int_equal(count_actions(s, ACTION_COPY), 1);
}

TEST(a_loop_needs_one_spare_and_a_few_recordings_for_any_count)
{
    declare_relaxation();
    const plan *p = default_plan();
    for (int64_t count = 3; count < INT32_MAX; count *= 17) {
        const script *s = script_for(p, SIZE, count);
        assert_int_equal(scratch_bytes(s) - s->review_buffer->bytes, PICTURE_BYTES);
        assert_true(s->review_buffer->bytes < PICTURE_BYTES / 64);
        assert_in_range(s->submissions.count, 1, 10);
    }
}

TEST(a_chain_alternates_between_two_buffers)
{
    fr_value chain = fr_input(g, "a", FR_F32, 2);
    for (int i = 0; i < 30; i++)
        chain = neighbours("link", chain);
    fr_output(g, "o", chain);
    assert_in_range(scratch_bytes(script_for(plan_with(.flags = FR_NO_FUSE), SIZE, 0)), 1, 2 * PICTURE_BYTES);
    assert_in_range(scratch_bytes(script_for(default_plan(), SIZE, 0)), 0, 2 * PICTURE_BYTES);
}

/* check_script fails if the loop or the chain takes its buffer. */
TEST(a_value_outlives_all_that_comes_before_its_last_reader)
{
    const fr_value kept = neighbours("kept", fr_input(g, "a", FR_F32, 2));
    const fr_value first = neighbours("link", neighbours("link", neighbours("link", kept)));
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 5)));
    const fr_value s = fr_loop_state(g, loop, first);
    const fr_value sum = stage("sum", "o = a + b;", fr_point("a", s), fr_point("b", kept));
    fr_loop_next(g, s, neighbours("link", neighbours("link", sum)));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
    assert_in_range(scratch_bytes(script_for(plan_with(.flags = FR_NO_FUSE), SIZE, 0)), 3 * PICTURE_BYTES,
                    5 * PICTURE_BYTES);
}

TEST(only_what_shapes_the_commands_needs_a_new_script)
{
    const fr_value a = fr_input(g, "a", FR_F32, 1), gain = fr_param(g, "gain", FR_I32);
    fr_output(g, "o", stage("scale", "o = a * float(gain);", fr_point("a", a), fr_point("gain", gain)));
    const script *s = script_for(default_plan(), SIZE, 7);
    assert_true(s->depends_on[s->plan->ir.ports.items[0]->value->shape.size[0]->id]);
    assert_false(s->depends_on[s->plan->ir.ports.items[1]->value->extent->id]);
}

TEST(heavy_work_is_cut_into_short_submissions)
{
    fr_output(g, "o",
              stage("heavy", "for (int i = 0; i < 2000; i++) o += sin(a + o);",
                    fr_point("a", fr_input(g, "a", FR_F32, 2))));
    const plan *p = default_plan();
    const script *s = script_for(p, 8192, 0);
    assert_true(s->submissions.count > 1);
    FOR_EACH (submission, s->submissions)
        assert_true(submission->seconds < 4 * fr_submit_seconds(p));
}

/* One invocation does it all, so the device's width is of no help. */
TEST(a_long_sweep_is_cut_into_short_submissions)
{
    enum { SAMPLES = 29000000 };
    fr_output(g, "o",
              fr_sweep(g, NULL,
                       fr_kernel_desc(FR_INPUTS(fr_point("a", fr_input(g, "a", FR_F32, 1))),
                                      FR_OUTPUTS(fr_out("o", FR_F32)), .glsl = "o = mix(o, a, 0.1);")));
    const script *s = script_for(default_plan(), SAMPLES, 0);
    FOR_EACH (submission, s->submissions) {
        double samples = 0;
        FOR_EACH (act, submission->actions)
            samples += act->group ? act->push[PUSH_SEGMENT] : 0;
        assert_true(samples < SAMPLES / 20.0);
    }
}

TEST(a_running_sum_that_would_outlast_a_watchdog_is_refused)
{
    const fr_value a = fr_input(g, "a", FR_I32, 1);
    fr_output(g, "o", fr_window(g, a, fr_window_desc(.radius = {fr_param(g, "r", FR_I32)})));
    device_limits gpu = least_device;
    gpu.is_cpu = false;
    const plan *p = plan_on(&gpu, NULL);
    script *s;
    assert_ok(try_script(p, (port_facts[3]){{.shape = fr_shape(99)}, {.number = 28000}}, &s));
    assert_fails(try_script(p, (port_facts[3]){{.shape = fr_shape(99)}, {.number = 1 << 28}}, &s),
                 FR_ERROR_LIMIT, "watchdog");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAN_TEST(a_light_loop_takes_several_steps_a_dispatch),
        PLAN_TEST(dispatches_add_up_to_the_count_with_no_copy),
        PLAN_TEST(no_steps_are_one_copy),
        PLAN_TEST(a_loop_needs_one_spare_and_a_few_recordings_for_any_count),
        PLAN_TEST(a_chain_alternates_between_two_buffers),
        PLAN_TEST(a_value_outlives_all_that_comes_before_its_last_reader),
        PLAN_TEST(only_what_shapes_the_commands_needs_a_new_script),
        PLAN_TEST(heavy_work_is_cut_into_short_submissions),
        PLAN_TEST(a_long_sweep_is_cut_into_short_submissions),
        PLAN_TEST(a_running_sum_that_would_outlast_a_watchdog_is_refused),
    };
    return run_for_both_targets(tests, LENGTH(tests));
}
