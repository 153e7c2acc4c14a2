/* The fastest way that the device has to move bytes, found among copy shaders of many shapes. */
#include "bench.h"

#include "copy.glsl.h"

#include <math.h>

enum { WORKGROUP = 128, QUAD_BYTES = 16, MOST_QUADS = 64, GRAIN = WORKGROUP * QUAD_BYTES * MOST_QUADS };
enum { TRIAL_BYTES = 64 << 20, TRIALS = 3 };

typedef struct {
    int quads;
    bool interleaved, texels, longs;
} copy_shape;

static const copy_shape walks[] = {{.quads = 1}, {.quads = 2},          {.quads = 4},
                                   {.quads = 8}, {.quads = MOST_QUADS}, {.quads = 4, .interleaved = true}};

/* A stream of floats that all the shapes divide. */
static fr_shape stream_of(double bytes)
{
    return fr_shape((int64_t)(ceil(bytes / GRAIN) * GRAIN / sizeof(float)));
}

/* NULL if the device cannot run this shape. */
static recording *new_copy(copy_shape shape, fr_stream *from, fr_stream *to)
{
    const device_limits *limits = fr_device_limits(settings.device);
    const size_t quads = elements_in(fr_stream_shape(from)) * sizeof(float) / QUAD_BYTES;
    if ((shape.longs && !limits->has_i64) || (shape.texels && limits->max_texels < quads))
        return NULL;
    const char *const macros[] = {
        "TEXELS",      shape.texels ? "1" : "0",      "LONGS", shape.longs ? "1" : "0",
        "INTERLEAVED", shape.interleaved ? "1" : "0", "QUADS", new_text("%d", shape.quads),
        NULL};
    const uint32_t row = MOST_QUADS / (uint32_t)shape.quads;
    return new_dispatch(new_pipeline(copy_glsl, macros, shape.texels ? "ts" : "ss"),
                        (fr_stream *[]){from, to, NULL}, row, (uint32_t)(quads * QUAD_BYTES / GRAIN));
}

static copy_shape fastest_shape(void)
{
    const fr_shape size = stream_of(TRIAL_BYTES * fmin(settings.scale, 1));
    fr_stream *from = new_stream(FR_F32, NULL, size), *to = new_stream(FR_F32, NULL, size);
    copy_shape best = walks[0];
    double least = INFINITY;
    for (int i = 0; i < 4 * COUNT_OF(walks); i++) {
        const copy_shape shape = {walks[i / 4].quads, walks[i / 4].interleaved, i & 1, i & 2};
        recording *list = new_copy(shape, from, to);
        for (int trial = 0; list && trial < TRIALS; trial++) {
            const double time = run_recording(list);
            best = time < least ? shape : best;
            least = fmin(least, time);
        }
    }
    printf("  the best copy loads %s, and an invocation moves %d %s%s\n", best.texels ? "texels" : "storage",
           best.quads, best.longs ? "u64vec2" : "uvec4", best.interleaved ? ", interleaved" : "");
    return best;
}

contestant *enter_copy(rival kind, size_t bytes)
{
    static copy_shape best;
    if (!settings.wanted[kind])
        return NULL;
    const char *name = kind == CEILING ? "ceiling" : "best copy";
    if (bytes + GRAIN > fr_device_get_info(settings.device)->max_binding_bytes)
        return enter_absent(name, "that many bytes exceed the device's largest stream");
    if (!best.quads)
        best = fastest_shape();

    problem copy = {.shape = stream_of((double)bytes)};
    copy.answers[0] = (plane){name, FR_F32, random_floats(elements_in(copy.shape), 1)};
    fr_stream *to = new_stream(FR_F32, NULL, copy.shape);
    recording *list = new_copy(best, new_stream(FR_F32, copy.answers->data, copy.shape), to);
    if (!list)
        return enter_absent(name, "that many bytes exceed the device's largest texel buffer");
    run_recording(list);
    check_streams(&copy, &to, copy.leeway);
    return enter((contestant){name, run_recording, .subject = list});
}
