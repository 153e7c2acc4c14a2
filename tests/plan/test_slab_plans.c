/* How scripts cut data that no device here could hold. check_script proves the bindings and the overlap. */
#include "planner.h"

#include <freshet/ops.h>

#define GIB (UINT64_C(1) << 30)

static uint64_t bytes_copied(const task *parent)
{
    uint64_t bytes = 0;
    FOR_EACH (act, parent->actions)
        bytes += parent->kind == TASK_TRANSFER ? act->bytes : 0;
    FOR_EACH (inner, parent->tasks)
        bytes += bytes_copied(inner) * (uint64_t)(parent->kind == TASK_REPEAT ? parent->count : 1);
    return bytes;
}

static uint64_t bytes_on_device(const script *s)
{
    uint64_t bytes = 0;
    FOR_EACH (b, s->buffers)
        bytes += b->on_host ? 0 : b->bytes;
    return bytes;
}

TEST(a_slab_binds_its_layers_and_the_halo_of_its_fused_stages)
{
    const fr_value a = fr_input(g, "a", FR_F32, 2);
    fr_output(g, "o", neighbours("second", neighbours("first", a)));
    const plan *p = plan_on(&least_device, NULL);
    assert_int_equal(p->shaders.count, 1);
    const script *s = script_for(p, 8192, 0);
    const uint64_t pitch = 8192 * sizeof(float);
    assert_int_equal(s->pool->bytes, 0);
    uint32_t covered = 0;
    FOR_EACH (submission, s->submissions) {
        FOR_EACH (act, submission->actions) {
            if (act->kind != ACTION_DISPATCH || act->push[PUSH_END] == covered)
                continue;
            const uint32_t first = act->push[PUSH_FIRST], end = act->push[PUSH_END];
            assert_int_equal(first, covered);
            const region read =
                act->regions[fr_find_binding(act->group->layout, USE_LOAD, p->ir.ports.items[0]->value, 0)
                                 ->index];
            assert_int_equal(read.offset, (first ? first - 2 : 0) * pitch);
            assert_int_equal(read.offset + read.bytes, MIN(end + 2, 8192) * pitch);
            covered = end;
        }
    }
    assert_int_equal(covered, 8192);
}

TEST(a_volume_of_more_than_32_bits_passes_through_once)
{
    fr_output(
        g, "o",
        stage("z", "o = a(0, 0, -1) + a(0, 0, 1);", fr_stencil("a", fr_input(g, "a", FR_F32, 3), 0, 0, 1)));
    device_limits card = roomy_device;
    card.memory_budget = 8 * GIB;
    const script *s = script_for(plan_on(&card, NULL), 2048, 0);
    assert_in_range(bytes_on_device(s), 1, 8 * GIB);
    assert_in_range(bytes_copied(&s->root), 64 * GIB, 70 * GIB);
}

TEST(a_loop_takes_many_steps_on_each_visit)
{
    const fr_value image = fr_input(g, "image", FR_F32, 2), seeds = fr_input(g, "seeds", FR_F32, 2);
    fr_output(g, "o",
              fr_spread(g, image, seeds,
                        fr_diffusion_desc(.steps = fr_param(g, "steps", FR_I32), .kappa = fr_float(g, 1))));
    device_limits card = roomy_device;
    card.memory_budget = GIB;
    const script *s = script_for(plan_on(&card, NULL), 16384, 1001);
    assert_in_range(bytes_on_device(s), 1, GIB);
    /* A visit moves the image, the field and the next field, which are 1 GiB each. */
    assert_in_range(bytes_copied(&s->root), 3 * GIB, 3 * GIB * 1001 / 8);
}

TEST(a_row_too_long_to_address_is_refused)
{
    fr_output(g, "o", map(FR_VEC(FR_F32, 2), "o = vec2(a);", fr_point("a", fr_input(g, "a", FR_F32, 1))));
    const plan *p = default_plan();
    script_for(p, 1000000000, 0);
    assert_fails(try_script(p, (port_facts[2]){{.shape = {1, {1 << 30}}}}, &(script *){0}), FR_ERROR_LIMIT,
                 "8 GiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAN_TEST(a_slab_binds_its_layers_and_the_halo_of_its_fused_stages),
        PLAN_TEST(a_volume_of_more_than_32_bits_passes_through_once),
        PLAN_TEST(a_loop_takes_many_steps_on_each_visit),
        PLAN_TEST(a_row_too_long_to_address_is_refused),
    };
    return run_for_both_targets(tests, LENGTH(tests));
}
