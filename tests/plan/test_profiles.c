/* Which profile a device gets, and that plans keep to it. */
#include "planner.h"

#include <freshet/ops.h>

static const fr_target gpus[] = {FR_TARGET_GPU, FR_TARGET_INTEGRATED_GPU, FR_TARGET_MINIMAL_GPU};

static const char *own_profile(device_limits limits, bool is_cpu, bool is_discrete)
{
    limits.is_cpu = is_cpu;
    limits.is_discrete = is_discrete;
    return fr_choose_profile(&limits, FR_TARGET_DEVICE).name;
}

TEST(a_device_gets_the_profile_of_its_kind)
{
    assert_string_equal(own_profile(roomy_device, true, false), "CPU");
    assert_string_equal(own_profile(roomy_device, false, true), "discrete GPU");
    assert_string_equal(own_profile(roomy_device, false, false), "integrated GPU");
    assert_string_equal(own_profile(least_device, false, true), "minimal GPU");
}

TEST(a_borrowed_profile_keeps_the_devices_limits_and_pace)
{
    const profile own = fr_choose_profile(&least_device, FR_TARGET_DEVICE);
    const profile borrowed = fr_choose_profile(&least_device, FR_TARGET_GPU);
    assert_true(borrowed.op_seconds == own.op_seconds);
    assert_int_equal(borrowed.shared_bytes, least_device.shared_bytes);
}

/* A quarter of a Radeon's waves fit within 128 shared bytes for each invocation. */
TEST(shared_memory_leaves_room_for_other_workgroups)
{
    fr_value chain = fr_input(g, "picture", FR_F32, 2);
    for (int i = 0; i < 20; i++)
        chain = neighbours("link", chain);
    fr_output(g, "o", chain);
    for (size_t i = 0; i < LENGTH(gpus); i++) {
        const plan *p = plan_with(.target = gpus[i]);
        assert_true(p->shaders.items[0]->layout->shared_bytes || p->shaders.items[1]->layout->shared_bytes);
        FOR_EACH (dispatch, p->shaders)
            assert_true(dispatch->layout->shared_bytes <= 128 * fr_invocations(dispatch->layout));
    }
}

static const subgraph *diffusion_pass(int rank)
{
    const fr_value image = fr_input(g, "image", FR_F32, rank), seeds = fr_input(g, "seeds", FR_F32, rank);
    fr_output(g, "o",
              fr_spread(g, image, seeds,
                        fr_diffusion_desc(.steps = fr_param(g, "steps", FR_U32), .kappa = fr_float(g, 1))));
    const subgraph *pass = loop_in(plan_with(.target = FR_TARGET_GPU)->ir.root)->notes->wide_body;
    assert_non_null(pass);
    assert_int_equal(pass->notes->groups.count, 1);
    return pass;
}

TEST(a_gpu_keeps_a_picture_on_the_chip_for_eight_steps)
{
    const subgraph *pass = diffusion_pass(2);
    assert_int_equal(pass->notes->steps, 8);
    assert_int_equal(pass->notes->groups.items[0]->layout->exchanges, FR_X | FR_Y);
}

TEST(a_gpu_marches_through_a_volume)
{
    const layout *l = diffusion_pass(3)->notes->groups.items[0]->layout;
    assert_int_equal(l->axis, 2);
    assert_true(l->slides && l->exchanges);
}

TEST(a_gpu_takes_a_wide_stencil_from_a_tile)
{
    fr_output(g, "o",
              stage("far",
                    "o = a(int(a(0, 0)), 0) + a(0, int(a(1, 1))) + a(int(a(2, 2)), int(a(3, 3)));\n"
                    "for (int i = 0; i < 121; i++) o += a(i % 11 - 5, i / 11 - 5);",
                    fr_stencil("a", fr_input(g, "picture", FR_F32, 2), 5, 5)));
    assert_true(plan_with(.target = FR_TARGET_GPU)->shaders.items[0]->layout->tiled);
}

TEST(the_tiling_option_reaches_each_tiling_that_suits_a_group)
{
    fr_output(g, "o", neighbours("only", fr_input(g, "picture", FR_F32, 2)));
    const profile gpu = fr_choose_profile(&roomy_device, FR_TARGET_GPU);
    for (int i = 0; i < gpu.tiling_count; i++) {
        const tiling *style = &gpu.tilings[i];
        if (style->only_for && !(style->only_for & FOR_STENCILS))
            continue;
        const layout *l =
            plan_with(.target = FR_TARGET_GPU, .tiling = (uint32_t)i + 1)->shaders.items[0]->layout;
        assert_memory_equal(l->block, style->block, 2 * sizeof *l->block);
        assert_int_equal(l->walk, style->walk);
        assert_int_equal(l->tiled, style->tiles);
    }
}

/* On a GPU, neither gradient gains by joining the products while the other is still stored. */
TEST(stages_that_gain_only_together_are_fused)
{
    fr_output(g, "o", fr_harris(g, fr_input(g, "grey", FR_F32, 2), fr_float(g, 0.04)));
    assert_int_equal(plan_with(.target = FR_TARGET_CPU)->shaders.count, 1);
    assert_int_equal(plan_with(.target = FR_TARGET_GPU)->shaders.count, 1);
    assert_int_equal(plan_with(.target = FR_TARGET_INTEGRATED_GPU)->shaders.count, 1);
}

static const layout *layout_on(device_family family)
{
    device_limits limits = roomy_device;
    limits.family = family;
    return plan_on(&limits, fr_compile_desc(.target = FR_TARGET_INTEGRATED_GPU))->shaders.items[0]->layout;
}

TEST(a_mali_pays_for_shared_memory_as_for_global_memory)
{
    fr_output(g, "o", neighbours("second", neighbours("first", fr_input(g, "picture", FR_F32, 2))));
    const layout usual = *layout_on(FAMILY_OTHER), mali = *layout_on(FAMILY_MALI);
    assert_true(usual.shared_bytes);
    assert_true(mali.cost > usual.cost);
}

TEST(swiftshader_gets_shorter_shaders)
{
    device_limits limits = roomy_device;
    limits.family = FAMILY_SWIFTSHADER;
    assert_string_equal(own_profile(limits, true, false), "SwiftShader CPU");
    fr_output(g, "o", fr_harris(g, fr_input(g, "grey", FR_F32, 2), fr_float(g, 0.04)));
    const fr_compile_desc *cpu = fr_compile_desc(.target = FR_TARGET_CPU);
    assert_true(2 * plan_on(&limits, cpu)->shaders.items[0]->layout->code <
                plan_on(&roomy_device, cpu)->shaders.items[0]->layout->code);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAN_TEST(a_device_gets_the_profile_of_its_kind),
        PLAN_TEST(a_borrowed_profile_keeps_the_devices_limits_and_pace),
        PLAN_TEST(shared_memory_leaves_room_for_other_workgroups),
        PLAN_TEST(a_gpu_keeps_a_picture_on_the_chip_for_eight_steps),
        PLAN_TEST(a_gpu_marches_through_a_volume),
        PLAN_TEST(a_gpu_takes_a_wide_stencil_from_a_tile),
        PLAN_TEST(the_tiling_option_reaches_each_tiling_that_suits_a_group),
        PLAN_TEST(a_mali_pays_for_shared_memory_as_for_global_memory),
        PLAN_TEST(swiftshader_gets_shorter_shaders),
        PLAN_TEST(stages_that_gain_only_together_are_fused),
    };
    return run_test_array("profiles", tests, LENGTH(tests));
}
