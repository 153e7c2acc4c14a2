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

TEST(tiles_leave_room_for_other_workgroups)
{
    fr_value chain = fr_input(g, "picture", FR_F32, 2);
    for (int i = 0; i < 20; i++)
        chain = neighbours("link", chain);
    fr_output(g, "o", chain);
    for (size_t i = 0; i < LENGTH(gpus); i++) {
        const plan *p = plan_with(.target = gpus[i]);
        assert_true(p->shaders.items[0]->layout->tiled || p->shaders.items[1]->layout->tiled);
        FOR_EACH (dispatch, p->shaders) {
            const layout *l = dispatch->layout;
            assert_true(l->shared_bytes <= 64 * l->workgroup[0] * l->workgroup[1]);
        }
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

TEST(a_mali_pays_for_a_tile_as_for_global_memory)
{
    fr_output(g, "o", neighbours("second", neighbours("first", fr_input(g, "picture", FR_F32, 2))));
    const layout usual = *layout_on(FAMILY_OTHER), mali = *layout_on(FAMILY_MALI);
    assert_true(usual.tiled);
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
        PLAN_TEST(tiles_leave_room_for_other_workgroups),
        PLAN_TEST(a_mali_pays_for_a_tile_as_for_global_memory),
        PLAN_TEST(swiftshader_gets_shorter_shaders),
        PLAN_TEST(stages_that_gain_only_together_are_fused),
    };
    return run_test_array("profiles", tests, LENGTH(tests));
}
