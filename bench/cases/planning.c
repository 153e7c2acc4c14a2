/* The time that the scheduler takes over a long graph, before any shader is compiled. */
#include "bench.h"

#include "graph/builder.h"
#include "scheduler/plan/plan.h"

/* Stencils and point kernels in turn, no two alike, with each point kernel also reading an earlier stage. */
static void graph(fr_graph *g, const problem *p)
{
    fr_value image = fr_input(g, "image", FR_F32, 2);
    for (int stage = 0; stage < (int)parameter_of(p, "stages"); stage += 2) {
        const fr_value soft =
            fr_map(g, fr_kernel_desc(.name = "soften", FR_INPUTS(fr_stencil("a", image, 1, 1)),
                                     FR_OUTPUTS(fr_out("o", FR_F32)),
                                     .glsl = new_text("o = (a(-1, 0) + a(1, 0) + a(0, -1) + a(0, 1)) / %d.0;",
                                                      stage + 4)));
        image =
            fr_map(g, fr_kernel_desc(.name = "blend", FR_INPUTS(fr_point("a", image), fr_point("b", soft)),
                                     FR_OUTPUTS(fr_out("o", FR_F32)),
                                     .glsl = new_text("o = mix(a, b, 1.0 / %d.0);", stage + 2)));
    }
    fr_output(g, "result", image);
}

static double run_planner(void *subject)
{
    static arena memory;
    const fr_graph *g = subject;
    const double start = now_ms();
    plan made = {.arena = &memory,
                 .profile = fr_choose_profile(fr_device_limits(settings.device), settings.schedule.target),
                 .options = settings.schedule};
    if (CATCH(&memory))
        die("%s", memory.error.message);
    fr_make_plan(&made, &g->ir);
    if (!made.shaders.count)
        die("wrong result: the plan is empty");
    fr_arena_free(&memory);
    return now_ms() - start;
}

static contestant *enter_planner(int stages)
{
    const problem p = {.parameters = {{"stages", stages}}, .graph = graph};
    return enter((contestant){new_text("%d stages", stages), run_planner, new_graph(&p), .work = stages});
}

static void compete(const problem *p)
{
    (void)p;
    const contestant *many = enter_planner(1000);
    at_most(many, enter_planner(100), 1.5);
}

const problem planning_case = {"planning a long graph", .compete = compete};
