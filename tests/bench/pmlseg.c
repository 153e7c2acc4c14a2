/* Seeded diffusion: a stencil in a counted loop. */
#include "spread.h"

enum { SIDE = 2048, PIXELS = SIDE * SIDE, STEPS = 100, YARDSTICK_DISPATCHES = STEPS / 4 };

static fr_program *checked_program(const spread_problem *problem, const fr_compile_desc *schedule,
                                   const float *expected)
{
    fr_program *program = spread_program(problem, STEPS, schedule);
    expect_output(program, "field", expected, PIXELS, SPREAD_TOLERANCE);
    return program;
}

static recording *checked_yardstick(const spread_problem *problem, const float *expected)
{
    const pipeline *pipe = load_yardstick("pmlseg.comp", 2);
    if (!pipe)
        return NULL;
    fr_stream *from = problem->seed_stream;
    fr_stream *fields[] = {new_stream(NULL, fr_shape(SIDE, SIDE)), new_stream(NULL, fr_shape(SIDE, SIDE))};
    device_buffer *buffers[YARDSTICK_DISPATCHES][3];
    command commands[2 * YARDSTICK_DISPATCHES];
    for (int i = 0; i < YARDSTICK_DISPATCHES; i++) {
        buffers[i][0] = fr_stream_buffer(from);
        buffers[i][1] = fr_stream_buffer(problem->image_stream);
        buffers[i][2] = fr_stream_buffer(fields[i % 2]);
        commands[2 * i] = (command){.kind = COMMAND_BARRIER};
        commands[2 * i + 1] = (command){.pipe = pipe, .buffers = buffers[i], .groups = {16, 32, 1}};
        from = fields[i % 2];
    }
    recording *list = new_recording(commands, COUNT_OF(commands));
    run_recording(list);
    expect_close("yardstick", download(from), expected, PIXELS, SPREAD_TOLERANCE);
    return list;
}

static void run(void)
{
    const spread_problem problem = new_spread_problem(SIDE);
    const float *expected = spread_answer(&problem, STEPS);
    fr_program *fused = checked_program(&problem, NULL, expected);
    fr_program *naive = settings.quick ? NULL : checked_program(&problem, naive_schedule(), expected);
    race_stencils(fused, checked_yardstick(&problem, expected), naive);
}

const bench_case pmlseg_case = {"100 steps of seeded diffusion, 2048 x 2048", run};
