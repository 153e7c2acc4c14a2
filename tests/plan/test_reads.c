/* What the planner makes of reads that change scale, order or rank, in cases that no tuning should change. */
#include "planner.h"

#include <string.h>

static fr_value picture(void)
{
    return fr_input(g, "picture", FR_F32, 2);
}

static fr_value scaled_size(fr_value source, int axis, fr_extent_op op)
{
    return fr_extent(g, fr_size_of(g, source, axis), op, fr_int(g, 2));
}

static fr_value rescale(fr_value source, fr_extent_op op, fr_axis_map each)
{
    return fr_view(
        g, source,
        fr_view_desc(.size = {scaled_size(source, FR_AXIS_X, op), scaled_size(source, FR_AXIS_Y, op)},
                     FR_AXES(each, each)));
}

static const member *member_named(const plan *p, const char *name)
{
    FOR_EACH (dispatch, p->shaders)
        FOR_EACH (m, dispatch->layout->members)
            if (!strcmp(m->stage->name, name))
                return m;
    fail_with(format("no stage is named %s:\n%s", name, fr_explain_plan(p->arena, p)), __FILE__, __LINE__);
    return NULL;
}

static const plan *fused_plan(void)
{
    const plan *p = default_plan();
    if (fr_count_intermediates(p))
        fail_with(format("this stores a value:\n%s", fr_explain_plan(p->arena, p)), __FILE__, __LINE__);
    return p;
}

TEST(a_blur_computes_only_what_a_decimation_keeps)
{
    fr_output(g, "o",
              rescale(neighbours("blur", picture()), FR_CEIL_DIV, (fr_axis_map){.scale = fr_int(g, 2)}));
    const plan *p = fused_plan();
    assert_true(member_named(p, "blur")->evaluations <=
                fr_box_cells(fr_block_cells(p->shaders.items[0]->layout)));
}

TEST(an_upsampling_fuses_with_both_neighbours)
{
    const fr_value coarse = stage("coarse", "o = sqrt(a);", fr_point("a", picture()));
    fr_output(g, "o", neighbours("fine", rescale(coarse, FR_TIMES, (fr_axis_map){.divisor = fr_int(g, 2)})));
    fused_plan();
}

TEST(a_stretch_by_a_constant_factor_is_an_upsampling)
{
    const fr_value coarse = neighbours("coarse", picture());
    fr_output(g, "o", fr_stretch(g, coarse, FR_AXIS_X, scaled_size(coarse, FR_AXIS_X, FR_TIMES)));
    fused_plan();
}

TEST(a_narrow_or_flat_picture_keeps_a_workgroup_busy)
{
    static const int sizes[][2] = {{3, 100000}, {12, 100000}, {40, 100000}, {100000, 1}};
    for (int i = 0; i < LENGTH(sizes); i++) {
        new_graph();
        const fr_value cropped = fr_crop(g, picture(), FR_AXIS_X, fr_int(g, 0), fr_int(g, sizes[i][0]));
        fr_output(g, "o",
                  neighbours("blur", fr_crop(g, cropped, FR_AXIS_Y, fr_int(g, 0), fr_int(g, sizes[i][1]))));
        const layout *l = fused_plan()->shaders.items[0]->layout;
        for (int axis = 0; axis < 2; axis++)
            assert_in_range(l->block[axis] * l->workgroup[axis], 1, 2 * sizes[i][axis]);
    }
}

TEST(a_gather_at_a_multiple_of_the_position_has_a_map)
{
    const fr_value fine = neighbours("blur", picture());
    fr_output(
        g, "o",
        fr_map(g, fr_kernel_desc(
                          .name = "halve", FR_INPUTS(fr_gather("a", fine)), FR_OUTPUTS(fr_out("o", FR_F32)),
                          .size = {scaled_size(fine, FR_AXIS_X, FR_CEIL_DIV), fr_size_of(g, fine, FR_AXIS_Y)},
                          .glsl = "o = a(2 * fr_pos.x, fr_pos.y) + a((fr_pos.x << 1) + 1, fr_pos.y);")));
    const input *in = member_named(fused_plan(), "halve")->stage->inputs.items[0];
    assert_true(in->map[0].along == 0 && in->map[0].scale.number == 2 && in->hi[0] - in->lo[0] == 1);
    assert_true(in->map[1].along == 1 && in->map[1].scale.number == 1 && in->hi[1] == in->lo[1]);
}

TEST(a_transposition_moves_whole_squares)
{
    fr_output(
        g, "o",
        stage("double", "o = 2.0 * a;", fr_point("a", fr_transpose(g, picture(), FR_AXIS_X, FR_AXIS_Y))));
    const layout *l = fused_plan()->shaders.items[0]->layout;
    assert_true(l->tiled || (l->block[0] >= 4 && l->block[1] >= 4));
}

TEST(a_matrix_product_has_a_register_block_and_small_partial_sums)
{
    enum { SIDE = 1024 };
    const fr_value a = picture(), side = fr_size_of(g, a, FR_AXIS_X);
    const fr_value rows = fr_broadcast(g, fr_transpose(g, a, FR_AXIS_X, FR_AXIS_Y), FR_AXIS_X, side);
    const fr_value columns = fr_broadcast(g, a, FR_AXIS_Y, side);
    const fr_value products = stage("product", "o = a * b;", fr_point("a", rows), fr_point("b", columns));
    fr_output(g, "o", fr_reduce(g, products, fr_fold_desc(.axes = FR_AXIS_Z)));
    const plan *p = default_plan();
    const box block = member_named(p, "sum")->cells;
    assert_true(fr_box_size(block, 0) > 1 && fr_box_size(block, 1) > 1);
    assert_in_range(scratch_bytes(script_for(p, SIDE, 0)), 0, 2 * sizeof(float) * SIDE * SIDE);
}

TEST(a_periodic_loop_takes_several_steps_in_a_dispatch)
{
    const fr_value start = picture();
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_I32)));
    const fr_value now = fr_loop_state(g, loop, start);
    fr_loop_next(g, now,
                 stage("step", "o = a(-1, 0) + a(1, 0) + a(0, -1) + a(0, 1);",
                       fr_with_border(fr_stencil("a", now, 1, 1), FR_WRAP)));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, now));
    const subgraph *wide = loop_in(fused_plan()->ir.root)->notes->wide_body;
    assert_non_null(wide);
    assert_int_equal(wide->notes->groups.count, 1);
}

TEST(a_sum_over_a_short_axis_fuses_with_its_reader)
{
    const fr_value planes = stage("planes", "o = a * float(fr_pos.z);",
                                  fr_point("a", fr_broadcast(g, picture(), FR_AXIS_Z, fr_int(g, 9))));
    fr_output(
        g, "o",
        stage("root", "o = sqrt(a);", fr_point("a", fr_reduce(g, planes, fr_fold_desc(.axes = FR_AXIS_Z)))));
    assert_int_equal(fused_plan()->shaders.count, 1);
}

TEST(a_reach_shrinks_to_what_is_read_unless_it_is_checked)
{
    fr_output(
        g, "o",
        stage("near", "for (int i = 0; i < 3; i++) o += a(i - 1, 2);", fr_stencil("a", picture(), 40, 40)));
    const input *in = member_named(default_plan(), "near")->stage->inputs.items[0];
    assert_true(in->lo[0] == -1 && in->hi[0] == 1 && in->hi[1] == 2 && in->lo[1] >= 0);
    in = member_named(plan_with(.flags = FR_CHECKED), "near")->stage->inputs.items[0];
    assert_true(in->lo[0] == -40 && in->hi[1] == 40);
}

static void assert_broken(const char *complaint, const char *part)
{
    assert_non_null(complaint);
    assert_contains(complaint, part);
}

TEST(the_verifier_finds_stages_out_of_order_and_cells_that_are_missing)
{
    fr_output(g, "o", neighbours("second", neighbours("first", picture())));
    const plan *p = plan_with(.target = FR_TARGET_CPU);
    assert_null(fr_verify_stages(p));
    assert_null(fr_verify_groups(p));

    member_named(p, "second")->routes[0].window->kept.hi[0]--;
    assert_broken(fr_verify_groups(p), "\"second\" reads cells of \"first.o\" that the group does not hold");

    node **stages = p->ir.root->nodes.items, *first = stages[0];
    stages[0] = stages[1];
    stages[1] = first;
    assert_broken(fr_verify_stages(p), "\"second\" reads \"first.o\" where it does not exist");

    p->shaders.items[0]->layout->workgroup[0] = 4096;
    assert_broken(fr_verify_dispatches(p), "exceeds the device's limits");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAN_TEST(a_blur_computes_only_what_a_decimation_keeps),
        PLAN_TEST(an_upsampling_fuses_with_both_neighbours),
        PLAN_TEST(a_stretch_by_a_constant_factor_is_an_upsampling),
        PLAN_TEST(a_narrow_or_flat_picture_keeps_a_workgroup_busy),
        PLAN_TEST(a_gather_at_a_multiple_of_the_position_has_a_map),
        PLAN_TEST(a_transposition_moves_whole_squares),
        PLAN_TEST(a_matrix_product_has_a_register_block_and_small_partial_sums),
        PLAN_TEST(a_periodic_loop_takes_several_steps_in_a_dispatch),
        PLAN_TEST(a_sum_over_a_short_axis_fuses_with_its_reader),
        PLAN_TEST(a_reach_shrinks_to_what_is_read_unless_it_is_checked),
        PLAN_TEST(the_verifier_finds_stages_out_of_order_and_cells_that_are_missing),
    };
    return run_for_both_targets(tests, LENGTH(tests));
}
