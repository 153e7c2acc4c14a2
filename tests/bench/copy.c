/* The measures of a collective: the fastest copy of its input, and itself on a tenth of that input. */
#include "copy.h"

#include "copy.glsl.h"

#include <stdio.h>

enum { WORKGROUP = 128, ROWS = LONG_STREAM / 4 / WORKGROUP };

typedef struct {
    bool texels, longs, interleaved;
    int quads;
    char name[64];
} copy_shape;

static const struct {
    int quads;
    bool interleaved;
} walks[] = {{1, false}, {2, false}, {4, false}, {8, false}, {64, false}, {4, true}};

enum { SHAPES = 4 * COUNT_OF(walks) };

static copy_shape shape_number(int number)
{
    copy_shape shape = {.texels = number & 1,
                        .longs = number & 2,
                        .interleaved = walks[number / 4].interleaved,
                        .quads = walks[number / 4].quads};
    snprintf(shape.name, sizeof shape.name, "copy: %s, %d %s%s", shape.texels ? "texels" : "storage",
             shape.quads, shape.longs ? "u64vec2" : "uvec4", shape.interleaved ? " interleaved" : "");
    return shape;
}

/* NULL if the device cannot run this shape. */
static recording *checked_copy(const copy_shape *shape, const float *data, fr_stream *from, fr_stream *to,
                               float *scratch)
{
    const device_limits *limits = fr_device_limits(settings.device);
    if ((shape->longs && !limits->has_i64) || (shape->texels && limits->max_texels < LONG_STREAM / 4))
        return NULL;
    char quads[16];
    snprintf(quads, sizeof quads, "%d", shape->quads);
    const char *const macros[] = {
        "TEXELS",      shape->texels ? "1" : "0",      "LONGS", shape->longs ? "1" : "0",
        "INTERLEAVED", shape->interleaved ? "1" : "0", "QUADS", quads,
        NULL};
    const binding_kind kinds[] = {shape->texels ? BIND_TEXELS_4 : BIND_STORAGE, BIND_STORAGE};
    const pipeline *pipe = new_pipeline(
        copy_glsl, macros, (pipeline_desc){.label = "copy", .bindings = kinds, .binding_count = 2});
    device_buffer *const buffers[] = {fr_stream_buffer(from), fr_stream_buffer(to)};
    const command commands[] = {
        {.kind = COMMAND_BARRIER},
        {.kind = COMMAND_FILL, .to = buffers[1], .bytes = LONG_STREAM * sizeof *data},
        {.kind = COMMAND_BARRIER},
        {.pipe = pipe, .buffers = buffers, .groups = {(uint32_t)(ROWS / shape->quads), 1, 1}},
    };
    /* The check clears the target first; the race does not. */
    run_recording(new_recording(commands, 4));
    MUST(fr_stream_download(to, fr_array(FR_F32, scratch, LONG_STREAM), &error));
    expect_close(shape->name, scratch, data, LONG_STREAM, 0);
    return new_recording(commands + 2, 2);
}

/* The shapes race once, and later cases use the winner. */
static contestant best_copy(const float *data)
{
    static copy_shape best;
    fr_stream *from = new_stream(data, fr_shape(LONG_STREAM)), *to = new_stream(NULL, fr_shape(LONG_STREAM));
    float *scratch = new_memory(LONG_STREAM, sizeof *scratch);
    if (!best.quads) {
        copy_shape shapes[SHAPES];
        contestant field[SHAPES];
        for (int i = 0; i < SHAPES; i++) {
            shapes[i] = shape_number(i);
            field[i] = (contestant){shapes[i].name, run_recording,
                                    checked_copy(&shapes[i], data, from, to, scratch), 0};
        }
        race(field, SHAPES);
        int winner = 0;
        for (int i = 1; i < SHAPES; i++)
            if (field[i].subject && field[i].median < field[winner].median)
                winner = i;
        best = shapes[winner];
        printf("  against the best of those:\n");
    }
    return (contestant){best.name, run_recording, checked_copy(&best, data, from, to, scratch), 0};
}

fr_program *program_over(fr_graph *graph, const float *data, size_t count)
{
    fr_program *program = new_program(graph, NULL);
    MUST(fr_bind(program, "x", new_stream(data, fr_shape((int64_t)count)), &error));
    return program;
}

void race_collective(fr_program *(*checked_program)(const float *data, size_t count), double copies)
{
    enum { WHOLE, TENTH, COPY };
    const float *data = random_floats(LONG_STREAM, 3);
    contestant field[] = {
        [WHOLE] = {"Freshet", run_program, checked_program(data, LONG_STREAM), 0},
        [TENTH] = {"Freshet on a tenth", run_program, checked_program(data, LONG_STREAM / 10), 0},
        [COPY] = copies ? best_copy(data) : (contestant){0},
    };
    race(field, COUNT_OF(field));
    if (copies)
        target_at_most("Freshet / best copy", field[WHOLE].median / field[COPY].median, copies);
    target_at_most("Freshet / Freshet on a tenth", field[WHOLE].median / field[TENTH].median, 12);
}
