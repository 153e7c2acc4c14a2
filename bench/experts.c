/* The shaders of experts/, each written for one job on a GPU, as contestants. */
#include "base/arena.h"
#include "bench.h"

#include "harris.comp.h"
#include "pmlseg.comp.h"
#include "sum.comp.h"

enum { MOST_COMMANDS = 256, TIMED_ROUNDS = 5, WIDE_WORKGROUP = 256 };

/* Dispatches that each wait for the one before. */
typedef struct {
    command items[MOST_COMMANDS];
    int count;
} chain;

/* The uniform block of the two stencils. */
typedef struct {
    int32_t width, height;
    float parameters[4];
} picture_table;

static fr_stream *new_table(const void *words, size_t bytes)
{
    return new_stream(FR_U32, words, fr_shape((int64_t)(bytes / sizeof(uint32_t))));
}

static uint32_t groups_for(int64_t size, int each)
{
    return (uint32_t)CEIL_DIV(size, each);
}

/* The streams end with NULL. */
static void add_dispatch(chain *c, const pipeline *pipe, fr_stream *const *streams, uint32_t x, uint32_t y)
{
    if (c->count == MOST_COMMANDS)
        die("an expert has too many dispatches");
    device_buffer **buffers = new_memory(MOST_PLANES, sizeof *buffers);
    for (int i = 0; streams[i]; i++)
        buffers[i] = fr_stream_buffer(streams[i]);
    c->items[c->count++] = (command){.kind = COMMAND_BARRIER};
    c->items[c->count++] = (command){.pipe = pipe, .buffers = buffers, .groups = {x, y, 1}};
}

/* Why a shader that binds its streams whole cannot run on this device, or NULL. */
static const char *beyond_limits(const problem *p, uint32_t invocations, uint32_t x, uint32_t y)
{
    const device_limits *limits = fr_device_limits(settings.device);
    if (invocations > limits->max_invocations)
        return new_text("it needs workgroups of %u", invocations);
    if (x > limits->max_groups[0] || y > limits->max_groups[1])
        return "it needs more workgroups than one dispatch can have";
    if (plane_bytes(p, p->inputs) > limits->max_allocation_bytes ||
        plane_bytes(p, p->inputs) > limits->max_buffer_bytes)
        return "its streams exceed the device's largest binding";
    return NULL;
}

static contestant *enter_chain(const char *name, const problem *p, const chain *c, fr_stream *result)
{
    recording *list = new_recording(c->items, c->count);
    run_recording(list);
    check_streams(p, &result, p->leeway);
    if (settings.details & SHADER_TIMES)
        report_measure(new_text("%s, in its %d dispatches", name, c->count / 2),
                       time_commands(c->items, c->count, TIMED_ROUNDS), "ms");
    return enter((contestant){name, run_recording, .subject = list});
}

contestant *enter_harris_expert(const problem *p)
{
    enum { INVOCATIONS = 64, COLUMNS = 4 * INVOCATIONS, ROWS = 16 };
    if (!settings.wanted[EXPERT])
        return NULL;
    const picture_table table = {
        (int32_t)p->shape.size[0], (int32_t)p->shape.size[1], {(float)parameter_of(p, "k")}};
    const uint32_t x = groups_for(table.width, COLUMNS), y = groups_for(table.height, ROWS);
    const char *refusal =
        table.width % 4 ? "the width is not a multiple of 4" : beyond_limits(p, INVOCATIONS, x, y);
    if (refusal)
        return enter_absent("expert", refusal);
    fr_stream *response = new_stream(FR_F32, NULL, p->shape);
    fr_stream *const streams[] = {
        new_table(&table, sizeof table), p->streams[0], p->streams[1], p->streams[2], response, NULL};
    chain *c = new_memory(1, sizeof *c);
    add_dispatch(c, new_pipeline(harris_glsl, NULL, "ussss"), streams, x, y);
    return enter_chain("expert", p, c, response);
}

static pipeline *new_pmlseg_pipeline(int steps)
{
    return new_pipeline(pmlseg_glsl, (const char *const[]){"STEPS", new_text("%d", steps), NULL}, "usss");
}

/* Passes of 8 steps, and then one of 4 if that many are left. */
contestant *enter_pmlseg_expert(const problem *p)
{
    enum { TILE = 64, LONG_PASS = 8, SHORT_PASS = 4 };
    if (!settings.wanted[EXPERT])
        return NULL;
    const picture_table table = {(int32_t)p->shape.size[0],
                                 (int32_t)p->shape.size[1],
                                 {(float)parameter_of(p, "kappa"), (float)parameter_of(p, "rate"),
                                  (float)parameter_of(p, "low"), (float)parameter_of(p, "high")}};
    int left = (int)parameter_of(p, "steps");
    const char *refusal =
        table.width % 4 || table.height % 4 || left % SHORT_PASS
            ? "the sizes and the steps are not all multiples of 4"
            : beyond_limits(p, WIDE_WORKGROUP, groups_for(table.width, TILE - 2 * LONG_PASS),
                            groups_for(table.height, TILE - 2 * LONG_PASS));
    if (refusal)
        return enter_absent("expert", refusal);
    fr_stream *const uniforms = new_table(&table, sizeof table), *field = p->streams[1];
    fr_stream *const fields[] = {new_stream(FR_F32, NULL, p->shape), new_stream(FR_F32, NULL, p->shape)};
    chain *c = new_memory(1, sizeof *c);
    for (int steps = LONG_PASS; left; steps = SHORT_PASS) {
        const pipeline *pipe = new_pmlseg_pipeline(steps);
        for (; left >= steps; left -= steps) {
            fr_stream *next = fields[field == fields[0]];
            add_dispatch(c, pipe, (fr_stream *[]){uniforms, p->streams[0], field, next, NULL},
                         groups_for(table.width, TILE - 2 * steps),
                         groups_for(table.height, TILE - 2 * steps));
            field = next;
        }
    }
    return enter_chain("expert", p, c, field);
}

contestant *enter_sum_expert(const problem *p)
{
    enum { EACH = 16384 };
    if (!settings.wanted[EXPERT])
        return NULL;
    const char *refusal = beyond_limits(p, WIDE_WORKGROUP, groups_for(p->shape.size[0], EACH), 1);
    if (refusal)
        return enter_absent("expert", refusal);
    const pipeline *pipe = new_pipeline(sum_glsl, NULL, "uss");
    chain *c = new_memory(1, sizeof *c);
    fr_stream *terms = p->streams[0];
    for (uint32_t count = (uint32_t)p->shape.size[0]; count > 1; count = groups_for(count, EACH)) {
        const uint32_t groups = groups_for(count, EACH);
        fr_stream *totals = new_stream(FR_F32, NULL, fr_shape(groups));
        add_dispatch(c, pipe, (fr_stream *[]){new_table(&count, sizeof count), terms, totals, NULL}, groups,
                     1);
        terms = totals;
    }
    return enter_chain("expert", p, c, terms);
}
