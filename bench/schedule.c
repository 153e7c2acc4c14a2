/* Reads from a program what the scheduler chose for each shader, and what it expected that to cost. */
#include "scheduler/run/program.h"

#undef MUST /* the benchmark has its own */
#include "bench.h"

static double elements_of(const script *written, const group *g)
{
    const node *stage = g->stages.items[0];
    double elements = 1;
    FOR_AXES (axis, stage->kernel->raw ? 3 : g->layout->shape.rank)
        elements *= stage->kernel->raw
                        ? (double)fr_number(written, stage->workgroups[axis]) * stage->workgroup[axis]
                        : (double)fr_number(written, g->layout->shape.size[axis]);
    return elements;
}

/* Of the pieces that a dispatch may be cut into, only the last says how many bytes it moves. */
static void count_passes(const task *t, double repeats, shader_record *shaders)
{
    FOR_EACH (act, t->actions)
        if (act->group && act->bytes)
            shaders[act->group->id].passes += repeats;
    FOR_EACH (inner, t->tasks)
        if (inner->kind != TASK_IF || inner->test == IS_ZERO)
            count_passes(inner, t->kind == TASK_REPEAT ? repeats * (double)t->count : repeats, shaders);
}

schedule_record schedule_of(const fr_program *program)
{
    const executable *code = program->code;
    const script *written = code->session->script;
    schedule_record made = {new_memory((size_t)code->shader_count, sizeof *made.shaders), code->shader_count};
    for (int i = 0; i < made.shader_count; i++)
        made.shaders[i].timing = *fr_program_timing(program, (size_t)i);
    /* A slab is not a whole pass, and the model does not cost its halo or its copies. */
    if (!written->cut)
        count_passes(&written->root, 1, made.shaders);
    FOR_EACH (g, code->plan.shaders) {
        const layout *l = g->layout;
        shader_record *s = &made.shaders[g->id];
        s->tiling =
            new_text("block %dx%dx%d, walk %d along %c, workgroup %dx%d%s%s", l->block[0], l->block[1],
                     l->block[2], l->walk, "xyzw"[l->axis], l -> workgroup[0], l -> workgroup[1],
                     l -> exchanges ? ", rims exchanged" : "", l->tiled ? ", shared tiles" : "");
        s->registers = l->registers;
        s->shared_bytes = l->shared_bytes;
        s->cost = l->cost;
        s->elements = elements_of(written, g);
        s->predicted_cost = s->passes * (s->cost * s->elements + code->plan.profile.dispatch_cost);
        made.predicted_cost += s->predicted_cost;
    }
    return made;
}
