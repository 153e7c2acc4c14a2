/* Each kind of hazard has its barrier, whose removal the checker finds, and there are no others. */
#include "planner.h"

static const script *unfused(int64_t number)
{
    return script_for(plan_with(.flags = FR_NO_FUSE), 64, number);
}

/* What the checker says of the script without each of its barriers in turn. */
static const char *findings(const script *s)
{
    const char *all = "";
    FOR_EACH (submission, s->submissions) {
        FOR_EACH (act, submission->actions) {
            if (act->kind != ACTION_BARRIER && act->kind != ACTION_HOST_BARRIER)
                continue;
            const char *hazard = find_hazard(s, submission, act);
            assert_non_null(hazard);
            all = format("%s%s\n", all, hazard);
        }
    }
    return all;
}

TEST(a_chain_has_one_before_each_dispatch)
{
    fr_output(g, "o", neighbours("c", neighbours("b", neighbours("a", fr_input(g, "in", FR_F32, 2)))));
    const script *s = unfused(0);
    assert_int_equal(count_actions(s, ACTION_BARRIER), 3);
    assert_int_equal(count_actions(s, ACTION_HOST_BARRIER), 0);
    assert_contains(findings(s), "action 1 races with earlier submissions");
    assert_contains(findings(s), "actions 1 and 3 race");
    assert_contains(findings(s), "actions 3 and 5 race");
}

TEST(readers_of_one_value_share_one)
{
    const fr_value shared = neighbours("shared", fr_input(g, "in", FR_F32, 2));
    for (int i = 0; i < 5; i++)
        fr_output(g, format("o%d", i), stage("branch", format("o = a + %d.0;", i), fr_point("a", shared)));
    const script *s = unfused(0);
    assert_int_equal(count_actions(s, ACTION_DISPATCH), 6);
    assert_int_equal(count_actions(s, ACTION_BARRIER), 2);
}

/* The two chains share no value, but the second takes the buffer that the first has finished reading. */
TEST(a_reused_buffer_waits_for_its_last_reader)
{
    for (int i = 0; i < 2; i++) {
        const fr_value in = fr_input(g, format("in%d", i), FR_F32, 2);
        fr_output(g, format("o%d", i), neighbours("second", neighbours("first", in)));
    }
    const script *s = unfused(0);
    assert_int_equal(scratch_bytes(s), sizeof(float[64][64]));
    assert_contains(findings(s), "actions 3 and 5 race");
}

TEST(a_clear_comes_before_the_stores_over_it)
{
    fr_output(
        g, "o",
        fr_raw(g, NULL,
               fr_kernel_desc(FR_OUTPUTS(fr_out("o", FR_U32)), .size = {fr_int(g, 9)}, .glsl = "o(0, 1u);")));
    const script *s = unfused(0);
    assert_int_equal(count_actions(s, ACTION_CLEAR), 1);
    assert_contains(findings(s), "actions 1 and 3 race");
}

static void declare_loop(bool stops)
{
    const fr_value in = fr_input(g, "in", FR_F32, 2);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_I32)));
    const fr_value s = fr_loop_state(g, loop, in);
    if (stops)
        fr_loop_until(g, loop, map(FR_I32, "o = int(s(0, 0) > 9.0);", fr_gather("s", s)));
    fr_loop_next(g, s, neighbours("step", s));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
}

TEST(a_loop_has_one_a_step)
{
    declare_loop(false);
    static const int counts[] = {1, 2, 7, 100000};
    for (int i = 0; i < LENGTH(counts); i++)
        assert_int_equal(count_actions(unfused(counts[i]), ACTION_BARRIER), counts[i]);
}

TEST(a_stop_reaches_indirect_dispatches_and_the_host)
{
    declare_loop(true);
    const script *s = unfused(5);
    assert_contains(findings(s), format("race on buffer %d", s->control->id));
    assert_contains(findings(s), "the host may read");
}

TEST(a_reported_fault_reaches_the_host)
{
    fr_output(g, "o",
              stage("shift", "o = a(fr_pos.x, 0);", fr_stencil("a", fr_input(g, "in", FR_F32, 2), 1, 1)));
    assert_contains(findings(script_for(plan_with(.flags = FR_CHECKED), 8, 0)), "the host may read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAN_TEST(a_chain_has_one_before_each_dispatch),
        PLAN_TEST(readers_of_one_value_share_one),
        PLAN_TEST(a_reused_buffer_waits_for_its_last_reader),
        PLAN_TEST(a_clear_comes_before_the_stores_over_it),
        PLAN_TEST(a_loop_has_one_a_step),
        PLAN_TEST(a_stop_reaches_indirect_dispatches_and_the_host),
        PLAN_TEST(a_reported_fault_reaches_the_host),
    };
    return run_for_both_targets(tests, LENGTH(tests));
}
