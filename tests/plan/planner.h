/* Plans and scripts of the rig's graph, made for imagined devices. */
#pragma once

/* The rig and the scheduler each have a `grid` and a `place`. These tests use the rig's. */
#define grid workgroup_grid
#define place member_place
#include "scheduler/plan/assemble/assemble.h"
#undef place
#undef grid

#include "rig.h"

/* A generous device, and one with only what Vulkan guarantees. */
extern const device_limits roomy_device, least_device;

int planner_down(void **fixture);
#define PLAN_TEST(name) cmocka_unit_test_setup_teardown(name, rig_up, planner_down)
/* Runs the tests once for each profile. */
int run_for_both_targets(const struct CMUnitTest *tests, size_t count);

/* Where `desc` names no target, the present test's is used. It may be NULL. */
fr_status try_plan(const device_limits *limits, const fr_compile_desc *desc, plan **result);
plan *plan_on(const device_limits *limits, const fr_compile_desc *desc);
/* The one that a program falls back on, if its data must be cut into slabs. */
plan *layered_plan_on(const device_limits *limits, const fr_compile_desc *desc);
#define plan_with(...) plan_on(&roomy_device, fr_compile_desc(__VA_ARGS__))
#define default_plan() plan_on(&roomy_device, NULL)

/* These check every script that they return with check_script. */
fr_status try_script(const plan *p, const port_facts *facts, script **result);
/* Every input has `size` along each axis, and every integer parameter is `number`. */
script *script_for(const plan *p, int64_t size, int64_t number);

/* How many stages of that name the subgraph's dispatches evaluate, not counting inner loops. */
int evaluations(const subgraph *b, const char *name);
/* The subgraph's first loop. */
const node *loop_in(const subgraph *b);
/* How many actions of a kind a run has, if no loop stops early. */
int64_t count_actions(const script *s, action_kind kind);
uint64_t scratch_bytes(const script *s);

/* A named kernel with one FR_F32 output `o`. */
#define stage(label, body, ...)                                                                              \
    fr_map(g, fr_kernel_desc(.name = (label), FR_INPUTS(__VA_ARGS__), FR_OUTPUTS(fr_out("o", FR_F32)),       \
                             .glsl = (body)))
/* The sum of the four neighbours in a picture. */
fr_value neighbours(const char *label, fr_value picture);

/* ---- hazards.c ---- */

bool action_writes(const action *act, int index);
/* What a submission could get wrong for want of a barrier, or NULL. `without` is taken to be absent. */
const char *find_hazard(const script *s, const task *submission, const action *without);

/* ---- sound.c ---- */

/* Fails unless the script has exactly the barriers that it needs, reads each value from a buffer that still
 * holds it, leaves its inputs alone and keeps within the device's limits. */
void check_script(const script *s);
