/* Plans and scripts of the rig's graph, made for imagined devices. */
#include "planner.h"

#include "graph/builder.h"
#define place member_place
#include "scheduler/codegen/front/front.h"
#undef place

#include <string.h>

const device_limits roomy_device = {
    .has_f64 = true,
    .has_i64 = true,
    .max_groups = {65535, 65535, 65535},
    .max_workgroup = {1024, 1024, 64},
    .max_invocations = 1024,
    .shared_bytes = 32 << 10,
    .storage_bindings = 32,
    .texel_bindings = 32,
    .max_texels = 1U << 30,
    .uniform_bytes = 64 << 10,
    .max_buffer_bytes = 1U << 31,
    .max_allocation_bytes = 1U << 31,
    .max_stream_bytes = UINT64_C(64) << 30,
    .memory_budget = UINT64_C(16) << 30,
};

const device_limits least_device = {
    .max_groups = {65535, 65535, 65535},
    .max_workgroup = {128, 128, 64},
    .max_invocations = 128,
    .shared_bytes = 16 << 10,
    .storage_bindings = 4,
    .texel_bindings = 16,
    .max_texels = 65536,
    .uniform_bytes = 16 << 10,
    .max_buffer_bytes = 128 << 20,
    .max_allocation_bytes = 1 << 30,
    .max_stream_bytes = UINT64_C(16) << 30,
    .memory_budget = 1 << 30,
};

static arena memory;
static compiler front_compiler;
static fr_target present_target;

int planner_down(void **fixture)
{
    fr_arena_free(&memory);
    return rig_down(fixture);
}

int run_for_both_targets(const struct CMUnitTest *tests, size_t count)
{
    present_target = FR_TARGET_CPU;
    const int failed = run_test_array("plans for a CPU", tests, count);
    present_target = FR_TARGET_GPU;
    const int failed_too = run_test_array("plans for a GPU", tests, count);
    fr_close_compiler(&front_compiler);
    return failed || failed_too;
}

static fr_status make_plan(const device_limits *limits, const fr_compile_desc *desc, bool layered,
                           plan **result)
{
    TRY(fr_graph_status(g, &error));
    if (CATCH(&memory))
        return fr_caught(&memory, &error);
    *result = NEW(&memory, plan, .arena = &memory, .layered = layered, .front_end = fr_check_kernel,
                  .front_end_data = &front_compiler, .options = desc ? *desc : (fr_compile_desc){0});
    const fr_target target = (*result)->options.target;
    (*result)->profile = fr_choose_profile(limits, target ? target : present_target);
    fr_make_plan(*result, &g->ir);
    return FR_OK;
}

fr_status try_plan(const device_limits *limits, const fr_compile_desc *desc, plan **result)
{
    return make_plan(limits, desc, false, result);
}

plan *layered_plan_on(const device_limits *limits, const fr_compile_desc *desc)
{
    plan *made = NULL;
    assert_ok(make_plan(limits, desc, true, &made));
    return made;
}

plan *plan_on(const device_limits *limits, const fr_compile_desc *desc)
{
    plan *p = NULL;
    assert_ok(try_plan(limits, desc, &p));
    return p;
}

/* Ports take the device's memory in turn, as their streams would. */
static site place_ports(const plan *p, const int64_t *numbers)
{
    bool *on_host = NEW_ARRAY(&memory, bool, p->ir.values.count);
    uint64_t room = p->profile.limits.memory_budget;
    FOR_EACH (named, p->ir.ports) {
        const value *v = named->value;
        const uint64_t bytes =
            named->kind == PORT_PARAM ? 0 : fr_stream_bytes(v->type, fr_evaluate_shape(numbers, v->shape));
        on_host[v->id] = bytes > fr_room_to_stay(&p->profile.limits, room);
        room -= on_host[v->id] ? 0 : bytes;
    }
    return (site){.room = room, .on_host = on_host};
}

fr_status try_script(const plan *p, const port_facts *facts, script **result)
{
    if (CATCH(&memory))
        return fr_caught(&memory, &error);
    const int64_t *numbers = fr_evaluate_extents(&memory, &p->ir, facts);
    *result = fr_write_script(&memory, p, numbers, place_ports(p, numbers));
    check_script(*result);
    return FR_OK;
}

script *script_for(const plan *p, int64_t size, int64_t number)
{
    port_facts *facts = scratch((size_t)p->ir.ports.count * sizeof *facts);
    for (int i = 0; i < p->ir.ports.count; i++)
        facts[i] = (port_facts){{p->ir.ports.items[i]->value->shape.rank, {size, size, size, size}}, number};
    script *s = NULL;
    assert_ok(try_script(p, facts, &s));
    return s;
}

int evaluations(const subgraph *b, const char *name)
{
    int count = 0;
    FOR_EACH (dispatch, b->notes->groups)
        if (dispatch->layout)
            FOR_EACH (m, dispatch->layout->members)
                count += !strcmp(m->stage->name, name);
    return count;
}

const node *loop_in(const subgraph *b)
{
    FOR_EACH (each, b->notes->groups)
        if (each->loop)
            return each->loop;
    fail_call(FR_OK, "finding a loop in the plan", __FILE__, __LINE__);
    return NULL;
}

static int64_t count_in(const task *parent, action_kind kind)
{
    int64_t count = 0;
    FOR_EACH (act, parent->actions)
        count += act->kind == kind;
    FOR_EACH (inner, parent->tasks)
        count += count_in(inner, kind) * (parent->kind == TASK_REPEAT ? parent->count : 1);
    return count;
}

int64_t count_actions(const script *s, action_kind kind)
{
    return count_in(&s->root, kind);
}

uint64_t scratch_bytes(const script *s)
{
    uint64_t bytes = 0;
    FOR_EACH (b, s->buffers)
        bytes += b->role == BUFFER_SCRATCH ? b->bytes : 0;
    return bytes;
}

fr_value neighbours(const char *label, fr_value picture)
{
    return stage(label, "o = a(-1, 0) + a(1, 0) + a(0, -1) + a(0, 1);", fr_stencil("a", picture, 1, 1));
}
