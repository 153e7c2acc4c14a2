/* Seeded diffusion, a stencil in a loop: large and small, in a volume, in a region and with a stop condition.
 */
#include "bench.h"

#include <math.h>
#include <string.h>

enum { YARDSTICK_STEPS = 4, EMPTY_DISPATCHES = 1000 };

static void build(fr_graph *g, const problem *p, fr_value until)
{
    const int rank = (int)p->shape.rank;
    const fr_value image = fr_input(g, "image", FR_F32, rank), seeds = fr_input(g, "seeds", FR_F32, rank);
    const fr_diffusion_desc *diffusion =
        fr_diffusion_desc(.steps = fr_param(g, "steps", FR_U32), .kappa = fr_param(g, "kappa", FR_F32),
                          .rate = fr_param(g, "rate", FR_F32), .low = fr_param(g, "low", FR_F32),
                          .high = fr_param(g, "high", FR_F32), .until = until);
    fr_output(g, "field", fr_spread(g, image, seeds, diffusion));
}

static void graph(fr_graph *g, const problem *p)
{
    build(g, p, (fr_value){0});
}

/* Its condition is tested at every step, and never holds. */
static void stopping_graph(fr_graph *g, const problem *p)
{
    build(g, p, fr_float(g, 1e-9));
}

static void diffuse(problem *p, const float *image, const float *seeds)
{
    const size_t count = elements_in(p->shape);
    const float kappa = (float)parameter_of(p, "kappa"), rate = (float)parameter_of(p, "rate");
    const float low = (float)parameter_of(p, "low"), high = (float)parameter_of(p, "high");
    const int rank = (int)p->shape.rank;
    size_t stride[FR_MAX_RANK + 1] = {1};
    float *weights[FR_MAX_RANK] = {0}; /* of the edge to the next element along each axis */
    for (int axis = 0; axis < rank; axis++) {
        const size_t next = stride[axis], line = stride[axis + 1] = next * (size_t)p->shape.size[axis];
        weights[axis] = new_memory(count, sizeof(float));
        for (size_t i = 0; i < count; i++)
            if (i % line + next < line)
                weights[axis][i] = rate * expf(-powf((image[i + next] - image[i]) / kappa, 2));
    }
    float *field = memcpy(new_memory(count, sizeof *field), seeds, count * sizeof *field);
    float *flow = new_memory(count, sizeof *flow);
    for (int step = (int)parameter_of(p, "steps"); step > 0; step--) {
        for (int axis = 0; axis < rank; axis++) {
            const size_t next = stride[axis];
            for (size_t i = 0; i + next < count; i++)
                flow[i] += weights[axis][i] * (field[i + next] - field[i]);
            for (size_t i = 0; i + next < count; i++)
                flow[i + next] -= weights[axis][i] * (field[i + next] - field[i]);
        }
        for (size_t i = 0; i < count; i++) {
            field[i] = (float)((image[i] >= low) & (image[i] < high)) * (field[i] + flow[i]);
            flow[i] = 0;
        }
    }
    p->inputs[0] = (plane){"image", FR_F32, image};
    p->inputs[1] = (plane){"seeds", FR_F32, seeds};
    p->answers[0] = (plane){"field", FR_F32, field};
}

/* The seeds are noise, so that every element matters from the first step. */
static void solve(problem *p)
{
    diffuse(p, random_floats(elements_in(p->shape), 1), random_floats(elements_in(p->shape), 2));
}

/* The same in a disc or a ball, off the centre. Around it, the image is below its lower limit. */
static void solve_region(problem *p)
{
    const double share = 0.01, pi = acos(-1), centre = 0.43;
    const double radius = p->shape.rank > 2 ? cbrt(share * 3 / (4 * pi)) : sqrt(share / pi);
    const size_t count = elements_in(p->shape);
    float *image = random_floats(count, 1), *seeds = random_floats(count, 2);
    for (size_t i = 0; i < count; i++) {
        double squares = 0;
        for (size_t axis = 0, rest = i; axis < (size_t)p->shape.rank; rest /= (size_t)p->shape.size[axis++]) {
            const double off =
                (double)(rest % (size_t)p->shape.size[axis]) / (double)p->shape.size[axis] - centre;
            squares += off * off;
        }
        if (squares > radius * radius)
            image[i] = seeds[i] = 0;
    }
    diffuse(p, image, seeds);
}

static recording *yardstick(const problem *p, const pipeline *pipe)
{
    const int count = (int)parameter_of(p, "steps") / YARDSTICK_STEPS;
    fr_stream *fields[] = {new_stream(FR_F32, NULL, p->shape), new_stream(FR_F32, NULL, p->shape)};
    fr_stream *from = p->streams[1];
    command *commands = new_memory(2 * (size_t)count, sizeof *commands);
    for (int i = 0; i < count; i++) {
        device_buffer **buffers = new_memory(3, sizeof *buffers);
        buffers[0] = fr_stream_buffer(from);
        buffers[1] = fr_stream_buffer(p->streams[0]);
        buffers[2] = fr_stream_buffer(from = fields[i % 2]);
        commands[2 * i] = (command){.kind = COMMAND_BARRIER};
        commands[2 * i + 1] = (command){.pipe = pipe, .buffers = buffers, .groups = {16, 32, 1}};
    }
    recording *list = new_recording(commands, 2 * count);
    run_recording(list);
    check_streams(p, &from, p->leeway);
    return list;
}

static contestant *enter_dense(const problem *p)
{
    fr_compile_desc dense = settings.schedule;
    dense.flags |= FR_NO_SKIP;
    return settings.wanted[VARIANT] ? enter_program("no skipping", p, &dense) : NULL;
}

static void compete(const problem *p)
{
    const contestant *freshet = enter_freshet(p);
    at_most(freshet, enter_dense(p), 1.05);
    at_most(freshet, enter_yardstick(p, "pmlseg.comp", "tts", yardstick), 1.15);
    compare(freshet, enter_pmlseg_expert(p));
    at_least(enter_naive(p), freshet, 5);
    at_least(enter_peer(OPENMP, p, NULL), freshet, 1);
    enter_compilers(p, freshet, 2, NULL);
}

/* One step a pass reads two floats and writes one, so a copy of 6 bytes a pixel is the best that it can do.
 */
static void compete_on_gpu(const problem *p)
{
    const contestant *freshet = enter_alone(p);
    compare(freshet, enter_pmlseg_expert(p));
    contestant *pass = enter_copy(COPY, 6 * elements_in(p->shape));
    if (pass)
        pass->work = (double)elements_in(p->shape);
    at_least(pass, freshet, 2.5);
    at_least(enter_peer(PLAIN_CUDA, p, NULL), freshet, 1);
    at_least(enter_peer(TILED_CUDA, p, NULL), freshet, 1);
}

static void compete_in_volume(const problem *p)
{
    const contestant *freshet = enter_freshet(p);
    at_most(freshet, enter_variant("a picture", scaled(pmlseg_case, settings.scale)), 3);
    at_most(freshet, enter_dense(p), 1.05);
}

static void compete_in_region(const problem *p)
{
    const contestant *freshet = enter_alone(p);
    at_least(enter_dense(p), freshet, 10);
    if (p->shape.rank == 2)
        at_least(enter_peer(NATIVE_HALIDE, p, NULL), freshet, 3);
}

static void compete_with_counting(const problem *p)
{
    problem counted = *p;
    counted.graph = graph;
    const contestant *stopping = enter_alone(p);
    at_most(stopping, enter_program("no condition", &counted, &settings.schedule), 1.3);
    /* In case the scheduler's own choice is not the best for the counted loop. */
    static const uint32_t others[] = {3, 6, 8};
    for (int i = 0; i < COUNT_OF(others) && settings.wanted[VARIANT]; i++) {
        fr_compile_desc forced = settings.schedule;
        forced.steps_per_dispatch = others[i];
        at_most(stopping, enter_program(new_text("that at %u steps a pass", others[i]), &counted, &forced),
                1.3);
    }
}

static void compete_with_dispatches(const problem *p)
{
    const contestant *freshet = enter_alone(p);
    const pipeline *empty = new_pipeline("#version 450\nvoid main() {}", NULL, "s");
    device_buffer *const unused = fr_stream_buffer(p->streams[0]);
    command *commands = new_memory(2 * (size_t)EMPTY_DISPATCHES, sizeof *commands);
    for (int i = 0; i < EMPTY_DISPATCHES; i++) {
        commands[2 * i] = (command){.kind = COMMAND_BARRIER};
        commands[2 * i + 1] = (command){.pipe = empty, .buffers = &unused, .groups = {1, 1, 1}};
    }
    recording *list = new_recording(commands, 2 * EMPTY_DISPATCHES);
    run_recording(list);
    const double work = (double)elements_in(p->shape) * EMPTY_DISPATCHES;
    at_most(freshet, enter((contestant){"1,000 empty dispatches", run_recording, list, .work = work}), 0.6);
}

static void measure_memory(const problem *p)
{
    static const int counts[] = {100, 101, 1000, 10000};
    fr_program *program = new_program(p, &settings.schedule);
    double least = INFINITY, most = 0;
    for (int i = 0; i < COUNT_OF(counts); i++) {
        MUST(fr_set(program, "steps", counts[i], &error));
        run_program(program);
        check_program(posed(with_parameter(*p, "steps", counts[i])), program);
        least = fmin(least, (double)fr_program_stats(program)->device_bytes);
        most = fmax(most, (double)fr_program_stats(program)->device_bytes);
    }
    report_figure("most / least device memory", most / least, AT_MOST, 1);
}

/* The yardstick has these settings built in, with a rate of 0.2. */
#define SPREAD_BY(solver, count, speed)                                                                      \
    .parameters = {{"steps", count},                                                                         \
                   {"kappa", 0.316227766},                                                                   \
                   {"rate", speed},                                                                          \
                   {"low", 0.02},                                                                            \
                   {"high", 0.98}},                                                                          \
    .leeway = {1e-4}, .solve = (solver)
#define SPREAD(count, speed) SPREAD_BY(solve, count, speed)

const problem pmlseg_case = {
    "100 steps of seeded diffusion", {2, {2048, 2048}}, SPREAD(100, 0.2), .graph = graph, .compete = compete,
};
const problem gpu_pmlseg_case = {
    "pmlseg against one step a pass at the copy's bandwidth",
    {2, {8192, 8192}},
    SPREAD(48, 0.2),
    .graph = graph,
    .for_gpu = true,
    .compete = compete_on_gpu,
};
const problem volume_case = {
    "12 steps of pmlseg in a volume", {3, {256, 256, 256}}, SPREAD(12, 0.15), .graph = graph,
    .compete = compete_in_volume,
};
const problem region_case = {
    "200 steps of pmlseg in a region of 1 %",
    {2, {2048, 2048}},
    SPREAD_BY(solve_region, 200, 0.2),
    .algorithm = "pmlseg",
    .graph = graph,
    .compete = compete_in_region,
};
const problem region_volume_case = {
    "100 steps of pmlseg in 1 % of a volume",
    {3, {256, 256, 256}},
    SPREAD_BY(solve_region, 100, 0.15),
    .graph = graph,
    .compete = compete_in_region,
};
const problem small_case = {
    "10,000 steps of pmlseg",           {2, {64, 64}}, SPREAD(10000, 0.2), .graph = graph,
    .compete = compete_with_dispatches,
};
const problem memory_case = {
    "pmlseg's device memory from 100 to 10,000 steps",
    {2, {128, 128}},
    SPREAD(100, 0.2),
    .graph = graph,
    .compete = measure_memory,
};
const problem until_case = {
    "48 steps of pmlseg with a stop condition", {2, {2048, 2048}}, SPREAD(48, 0.2), .graph = stopping_graph,
    .compete = compete_with_counting,
};
