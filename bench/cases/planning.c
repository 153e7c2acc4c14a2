/* The time that the scheduler takes over a long graph, apart from compiling its kernels and its shaders. */
#include "bench.h"

#include "graph/builder.h"
#include "scheduler/codegen/front/front.h"

/* A graph, and a first plan of it that has been through the front end. */
typedef struct {
    const fr_graph *graph;
    arena memory;
    plan first;
} planner;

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

/* Planning is deterministic, so each plan meets its kernels in the same order. */
static void recall_kernel(plan *p, const node *stage)
{
    const plan *first = p->front_end_data;
    stage->kernel->tokens = first->kernels.items[p->kernels.count]->tokens;
    stage->kernel->facts = CLONE(p->arena, first->kernels.items[p->kernels.count]->facts);
}

static void make_plan(plan *made, const fr_graph *g)
{
    made->profile = fr_choose_profile(fr_device_limits(settings.device), settings.schedule.target);
    made->options = settings.schedule;
    if (CATCH(made->arena))
        die("%s", made->arena->error.message);
    fr_make_plan(made, &g->ir);
    if (!made->shaders.count)
        die("wrong result: the plan is empty");
}

static double run_planner(void *subject)
{
    static arena memory;
    planner *job = subject;
    const double start = now_ms();
    make_plan(&(plan){.arena = &memory, .front_end = recall_kernel, .front_end_data = &job->first},
              job->graph);
    fr_arena_free(&memory);
    return now_ms() - start;
}

static contestant *enter_planner(planner *job, int stages)
{
    compiler front = {0};
    job->graph = new_graph(&(problem){.parameters = {{"stages", stages}}, .graph = graph});
    job->first = (plan){.arena = &job->memory, .front_end = fr_check_kernel, .front_end_data = &front};
    make_plan(&job->first, job->graph);
    fr_close_compiler(&front);
    job->first.front_end_data = NULL;
    return enter((contestant){new_text("%d stages", stages), run_planner, job, .work = stages});
}

static void compete(const problem *p)
{
    (void)p;
    static planner planners[2];
    const contestant *many = enter_planner(&planners[0], 1000);
    at_most(many, enter_planner(&planners[1], 100), 1.5);
}

const problem planning_case = {"planning a long graph", .compete = compete};
