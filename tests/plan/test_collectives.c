/* The shapes that collectives take on a GPU. */
#include "planner.h"

static const plan *gpu_plan(void)
{
    return plan_with(.target = FR_TARGET_GPU);
}

static const layout *layout_of(const plan *p, int dispatch)
{
    assert_in_range(dispatch, 0, p->shaders.count - 1);
    return p->shaders.items[dispatch]->layout;
}

static fr_value squares(int rank)
{
    return stage("square", "o = a * a;", fr_point("a", fr_input(g, "a", FR_F32, rank)));
}

TEST(a_sum_is_two_dispatches_of_partners_with_its_map_in_the_first)
{
    fr_output(g, "o", fr_reduce(g, squares(1), NULL));
    const plan *p = gpu_plan();
    assert_int_equal(p->shaders.count, 2);
    assert_int_equal(layout_of(p, 0)->members.count, 2);
    for (int i = 0; i < 2; i++)
        assert_int_equal(layout_of(p, i)->partners, fr_invocations(layout_of(p, i)));
}

TEST(a_stencil_fuses_into_the_partners_of_a_sum_along_rows)
{
    const fr_value near = neighbours("near", fr_input(g, "a", FR_F32, 2));
    fr_output(g, "o", fr_reduce(g, near, fr_fold_desc(.axes = FR_AXIS_X)));
    const plan *p = gpu_plan();
    assert_int_equal(p->shaders.count, 2);
    assert_true(layout_of(p, 0)->partners > 1);
}

TEST(a_scan_is_three_dispatches_and_its_reader_joins_the_last)
{
    fr_output(g, "o", stage("root", "o = sqrt(a);", fr_point("a", fr_scan(g, squares(1), NULL))));
    const plan *p = gpu_plan();
    assert_int_equal(p->shaders.count, 3);
    assert_true(layout_of(p, 2)->partners > 1);
}

TEST(only_a_histogram_that_may_be_small_has_a_private_copy)
{
    for (int rank = 1; rank <= 2; rank++) {
        for (int bins = 256; bins <= 1 << 16; bins <<= 8) {
            new_graph();
            const fr_value bin = map(FR_I32, "o = int(a);", fr_point("a", squares(rank)));
            fr_output(g, "o", fr_histogram(g, bin, fr_int(g, bins)));
            const plan *p = gpu_plan();
            assert_int_equal(p->shaders.count, 1);
            assert_int_equal(layout_of(p, 0)->private_words > 0, bins == 256);
        }
    }
}

TEST(a_box_of_bytes_is_one_dispatch)
{
    fr_output(g, "o",
              fr_window(g, fr_input(g, "a", FR_U8, 2),
                        fr_window_desc(.radius = {fr_int(g, 7), fr_int(g, 7)}, .type = FR_F32)));
    assert_int_equal(gpu_plan()->shaders.count, 1);
}

/* Otherwise a payload that is larger than the device could not go in slabs. */
TEST(a_compaction_reads_its_payload_in_step)
{
    fr_value kept = {0};
    const fr_value a = fr_input(g, "a", FR_F32, 1);
    fr_compact(g, fr_compact_desc(.keep = fr_input(g, "keep", FR_U8, 1), FR_PAYLOADS({a, &kept})));
    fr_output(g, "o", kept);
    for (fr_target target = FR_TARGET_CPU; target <= FR_TARGET_GPU; target++) {
        const plan *p = plan_with(.target = target);
        assert_int_equal(p->shaders.count, 5);
        const node *move = p->shaders.items[4]->stages.items[0];
        assert_string_equal(move->inputs.items[2]->source->name, "a");
        assert_int_equal(move->inputs.items[2]->map[0].along, 0);
    }
}

static int64_t passes_of(const plan *p, int64_t size)
{
    return fr_number(script_for(p, size, 0), loop_in(p->ir.root)->count);
}

TEST(a_float_scatter_sorts_once_and_only_by_the_digits_of_its_base)
{
    const fr_type colour = FR_VEC(FR_F32, 4);
    const fr_value base = fr_input(g, "base", colour, 2),
                   target = fr_input(g, "target", FR_VEC(FR_I32, 2), 1);
    fr_output(g, "o",
              fr_scatter(g, fr_scatter_desc(.base = base, .target = target,
                                            .value = fr_input(g, "value", colour, 1))));
    const plan *p = gpu_plan();
    int loops = 0;
    FOR_EACH (n, p->ir.root->nodes)
        loops += n->body != NULL;
    assert_int_equal(loops, 1);
    assert_int_equal(passes_of(p, 15), 1);
    assert_int_equal(passes_of(p, 16), 2); /* 256 elements, and the targets outside */
}

TEST(top_k_sorts_a_selection_of_its_keys)
{
    fr_output(g, "o", fr_top_k(g, fr_int(g, 10), squares(1)));
    const plan *p = gpu_plan();
    assert_non_null(loop_in(p->ir.root)->body->states.items[0]->current->shape.length);
    assert_int_equal(passes_of(p, 1000), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAN_TEST(a_sum_is_two_dispatches_of_partners_with_its_map_in_the_first),
        PLAN_TEST(a_stencil_fuses_into_the_partners_of_a_sum_along_rows),
        PLAN_TEST(a_scan_is_three_dispatches_and_its_reader_joins_the_last),
        PLAN_TEST(only_a_histogram_that_may_be_small_has_a_private_copy),
        PLAN_TEST(a_box_of_bytes_is_one_dispatch),
        PLAN_TEST(a_compaction_reads_its_payload_in_step),
        PLAN_TEST(a_float_scatter_sorts_once_and_only_by_the_digits_of_its_base),
        PLAN_TEST(top_k_sorts_a_selection_of_its_keys),
    };
    return RUN_TESTS(tests);
}
