/* What the planner drops, merges, hoists and fuses, in cases that no tuning should change. */
#include "planner.h"

static fr_value picture(void)
{
    return fr_input(g, "picture", FR_F32, 2);
}

static fr_value plus_one(const char *label, fr_value source)
{
    return stage(label, "o = a + 1.0;", fr_point("a", source));
}

static fr_value sum(fr_value a, fr_value b)
{
    return stage("sum", "o = a + b;", fr_point("a", a), fr_point("b", b));
}

static void assert_one_dispatch(const plan *p)
{
    if (p->shaders.count != 1 || fr_count_intermediates(p))
        fail_with(format("this is not one dispatch:\n%s", fr_explain_plan(p->arena, p)), __FILE__, __LINE__);
}

static fr_loop begin(void)
{
    return fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_I32)));
}

TEST(dead_stages_states_and_loops_are_dropped)
{
    const fr_value a = picture();
    neighbours("dead", neighbours("dead", a));
    const fr_loop loop = begin();
    const fr_value live = fr_loop_state(g, loop, a), unread = fr_loop_state(g, loop, a);
    fr_loop_next(g, live, plus_one("live", live));
    fr_loop_next(g, unread, neighbours("dead", sum(unread, live)));
    fr_loop_end(g, loop);
    const fr_loop idle = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 9)));
    const fr_value ignored = fr_loop_state(g, idle, a);
    fr_loop_next(g, ignored, neighbours("dead", ignored));
    fr_loop_end(g, idle);
    fr_output(g, "o", fr_loop_result(g, live));

    const plan *p = plan_with(.flags = FR_NO_FUSE);
    assert_one_dispatch(p);
    assert_int_equal(loop_in(p->ir.root)->body->states.count, 1);
}

TEST(equal_chains_merge_whatever_their_names)
{
    const fr_value a = picture();
    fr_value ends[2];
    for (int i = 0; i < 2; i++)
        ends[i] = stage(format("scale %d", i), "o = a * k;", fr_point("k", fr_float(g, 3)),
                        fr_point("a", neighbours(format("blur %d", i), a)));
    fr_output(g, "o", sum(ends[0], ends[1]));
    assert_int_equal(plan_with(.flags = FR_NO_FUSE)->shaders.count, 3);
}

TEST(stages_that_differ_outside_their_text_do_not_merge)
{
    const fr_operand a = fr_stencil("a", picture(), 1, 1), k = fr_point("k", fr_float(g, 1));
    static const char body[] = "o = a(1, 1) * k;";
    const fr_value variants[] = {
        map(FR_F32, body, a, k),
        map(FR_F16, body, a, k),
        map(FR_F32, body, fr_with_border(a, FR_WRAP), k),
        map(FR_F32, body, fr_with_fill(a, 0.0), k),
        map(FR_F32, body, fr_with_fill(a, -0.0), k),
        map(FR_F32, body, fr_with_reach(a, 0, 0, 1), k),
        map(FR_F32, body, a, fr_point("k", fr_float(g, 2))),
    };
    for (int i = 0; i < LENGTH(variants); i++)
        fr_output(g, format("o%d", i), variants[i]);
    assert_int_equal(evaluations(plan_with(.flags = FR_NO_FUSE)->ir.root, "kernel"), LENGTH(variants));
}

TEST(what_does_not_change_leaves_every_loop_that_it_can)
{
    const fr_value a = picture();
    const fr_loop outer = begin();
    const fr_value s = fr_loop_state(g, outer, a);
    const fr_loop inner = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 5)));
    const fr_value t = fr_loop_state(g, inner, s);
    const fr_value slow = neighbours("slow", sum(s, neighbours("fixed", a)));
    fr_loop_next(g, t, neighbours("fast", sum(t, slow)));
    fr_loop_end(g, inner);
    fr_loop_next(g, s, fr_loop_result(g, t));
    fr_loop_end(g, outer);
    fr_output(g, "o", fr_loop_result(g, s));

    const subgraph *b = plan_with(.flags = FR_NO_FUSE)->ir.root;
    static const char *const names[] = {"fixed", "slow", "fast"};
    for (int depth = 0; depth < 3; depth++) {
        b = depth ? loop_in(b)->body : b;
        for (int i = 0; i < 3; i++)
            assert_int_equal(evaluations(b, names[i]), i == depth);
    }
}

TEST(a_dear_invariant_is_not_recomputed_in_the_loop)
{
    const fr_value a = picture();
    const fr_loop loop = begin();
    const fr_value s = fr_loop_state(g, loop, a);
    const fr_value dear = stage("dear", "for (int i = 0; i < 100; i++) o += sin(a + o);", fr_point("a", a));
    fr_loop_next(g, s, neighbours("step", sum(s, dear)));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
    const subgraph *root = default_plan()->ir.root;
    assert_int_equal(evaluations(root, "dear"), 1);
    assert_int_equal(evaluations(loop_in(root)->body, "dear"), 0);
}

TEST(a_chain_of_points_is_one_dispatch)
{
    fr_value chain = picture();
    for (int i = 0; i < 20; i++)
        chain = plus_one("link", chain);
    fr_output(g, "o", chain);
    assert_one_dispatch(default_plan());
    assert_int_equal(plan_with(.flags = FR_NO_FUSE)->shaders.count, 20);
}

TEST(a_diamond_evaluates_its_source_once)
{
    const fr_value source = neighbours("source", picture());
    fr_output(g, "o", sum(neighbours("left", source), plus_one("right", source)));
    const plan *p = default_plan();
    assert_one_dispatch(p);
    assert_int_equal(evaluations(p->ir.root, "source"), 1);
}

TEST(outputs_of_one_input_share_a_dispatch)
{
    const fr_value a = picture(), sibling = stage("sibling", "o = -a;", fr_point("a", a));
    const fr_value first = plus_one("first", a);
    fr_output(g, "sibling", sibling);
    fr_output(g, "first", first);
    fr_output(g, "second", plus_one("second", first));
    assert_one_dispatch(default_plan());
}

TEST(a_gather_recomputes_a_cheap_producer_and_loads_a_dear_one)
{
    static const char turn[] = "o = a(fr_pos.yx) + a(fr_pos) + a(fr_pos / 2);";
    static const char *const producers[] = {"o = -a;", "for (int i = 0; i < 100; i++) o += sin(a + o);"};
    for (int dear = 0; dear < 2; dear++) {
        new_graph();
        const fr_value a = picture(), produced = stage("producer", producers[dear], fr_point("a", a));
        fr_output(g, "o", stage("turn", turn, fr_gather("a", produced), fr_point("shape", a)));
        const plan *p = default_plan();
        assert_int_equal(fr_count_intermediates(p), dear);
        if (dear)
            assert_contains(fr_explain_plan(p->arena, p), "producer.o (f32), not fused because");
    }
}

/* Inlining would evaluate the first of these 4^199 times. */
TEST(a_long_chain_of_stencils_fuses_within_budgets)
{
    fr_value chain = picture();
    for (int i = 0; i < 200; i++)
        chain = neighbours("link", chain);
    fr_output(g, "o", chain);
    const plan *p = default_plan();
    assert_int_equal(evaluations(p->ir.root, "link"), 200);
    assert_in_range(p->shaders.count, 2, 100);
    script_for(plan_on(&least_device, NULL), 100, 0);
}

TEST(no_schedule_indexes_a_wide_register_window_at_run_time)
{
    enum { REACH = 6 };
    const char *const body = "o = a(int(a(0, 0)), int(a(0, 0)));";
    const fr_value first = stage("first", body, fr_stencil("a", picture(), REACH, REACH));
    fr_output(g, "o", stage("second", body, fr_stencil("a", first, REACH, REACH)));
    for (uint32_t seed = 0; seed < 50; seed++)
        FOR_EACH (shader, plan_with(.shuffle = seed)->shaders)
            FOR_EACH (w, shader->layout->windows)
                assert_true(w->tiled ||
                            fr_box_cells(w->needed) == fr_box_cells(fr_block_cells(shader->layout)));
}

TEST(a_group_ends_where_bindings_run_out)
{
    fr_value total = picture();
    for (int i = 0; i < 30; i++)
        total = sum(total, fr_input(g, format("a%d", i), FR_F32, 2));
    fr_output(g, "o", total);
    const plan *p = plan_on(&least_device, NULL);
    assert_true(p->shaders.count > 1);
    script_for(p, 100, 0);
}

TEST(a_raw_shader_stays_alone)
{
    const fr_value before = plus_one("before", picture());
    const fr_value raw =
        fr_raw(g, NULL,
               fr_kernel_desc(.name = "raw", FR_INPUTS(fr_gather("a", before)), .like = before,
                              FR_OUTPUTS(fr_out("o", FR_F32)), .glsl = "o(ivec2(0), a(0, 0));"));
    fr_output(g, "o", plus_one("after", raw));
    const plan *p = default_plan();
    FOR_EACH (dispatch, p->shaders)
        assert_int_equal(dispatch->stages.count, 1);
    assert_contains(fr_explain_plan(p->arena, p), "a raw shader is never fused");
}

TEST(a_device_without_doubles_refuses_them_by_name)
{
    plan *p = NULL;
    fr_output(g, "o", map(FR_F32, "o = float(a);", fr_point("a", fr_input(g, "fine", FR_F64, 1))));
    assert_fails(try_plan(&least_device, NULL, &p), FR_ERROR_UNSUPPORTED, "\"fine\" is f64");
    assert_one_dispatch(default_plan());
}

/* If one tiling served both reads by recomputing, a later one could want the stage after it had been dropped.
 */
TEST(a_stage_that_is_read_in_step_is_kept_though_a_gather_recomputes_it)
{
    const fr_value light = plus_one("light", picture());
    fr_output(g, "o",
              stage("both", "o = far(fr_pos + 1) + here;", fr_gather("far", light), fr_point("here", light)));
    const plan *p = default_plan();
    int kept = 0;
    FOR_EACH (dispatch, p->shaders)
        kept += dispatch->stages.count;
    assert_int_equal(kept, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAN_TEST(dead_stages_states_and_loops_are_dropped),
        PLAN_TEST(equal_chains_merge_whatever_their_names),
        PLAN_TEST(stages_that_differ_outside_their_text_do_not_merge),
        PLAN_TEST(what_does_not_change_leaves_every_loop_that_it_can),
        PLAN_TEST(a_dear_invariant_is_not_recomputed_in_the_loop),
        PLAN_TEST(a_chain_of_points_is_one_dispatch),
        PLAN_TEST(a_diamond_evaluates_its_source_once),
        PLAN_TEST(outputs_of_one_input_share_a_dispatch),
        PLAN_TEST(a_gather_recomputes_a_cheap_producer_and_loads_a_dear_one),
        PLAN_TEST(a_long_chain_of_stencils_fuses_within_budgets),
        PLAN_TEST(no_schedule_indexes_a_wide_register_window_at_run_time),
        PLAN_TEST(a_group_ends_where_bindings_run_out),
        PLAN_TEST(a_raw_shader_stays_alone),
        PLAN_TEST(a_device_without_doubles_refuses_them_by_name),
        PLAN_TEST(a_stage_that_is_read_in_step_is_kept_though_a_gather_recomputes_it),
    };
    return run_for_both_targets(tests, LENGTH(tests));
}
