/* The memory, streams and handwritten shaders of a case, which are all released together after it. */
#include "bench.h"
#include "shader.h"

#include <stdlib.h>
#include <string.h>

struct fixture {
    struct fixture *older;
    void (*release)(void *subject);
    void *subject;
};

static fixture *newest;

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        die("out of memory");
    return memory;
}

void release_later(void (*release)(void *subject), void *subject)
{
    fixture *made = allocate(1, sizeof *made);
    *made = (fixture){newest, release, subject};
    newest = made;
}

const fixture *latest_fixture(void)
{
    return newest;
}

void release_fixtures(void)
{
    release_fixtures_after(NULL);
}

void release_fixtures_after(const fixture *kept)
{
    while (newest != kept) {
        fixture *last = newest;
        newest = last->older;
        last->release(last->subject);
        free(last);
    }
}

void *new_memory(size_t count, size_t size)
{
    void *memory = allocate(count, size);
    release_later(free, memory);
    return memory;
}

char *new_text(const char *format, ...)
{
    enum { LONGEST = 4096 };
    char *text = new_memory(LONGEST, 1);
    va_list args;
    va_start(args, format);
    vsnprintf(text, LONGEST, format, args);
    va_end(args);
    return text;
}

float *random_floats(size_t count, uint64_t seed)
{
    float *data = new_memory(count, sizeof *data);
    for (size_t i = 0; i < count; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        data[i] = (float)(seed >> 40) * 0x1p-24F;
    }
    return data;
}

static void release_stream(void *stream)
{
    fr_stream_destroy(stream);
}

fr_stream *new_stream(fr_type type, const void *data, fr_shape shape)
{
    fr_stream *stream;
    MUST(fr_stream_create(settings.device, type, shape, &stream, &error));
    release_later(release_stream, stream);
    if (data)
        MUST(fr_stream_upload(stream, FR_DESC(fr_array, .type = type, .data = data, .shape = shape), &error));
    return stream;
}

static void release_pipeline(void *pipe)
{
    fr_pipeline_destroy(pipe);
}

pipeline *new_pipeline(const char *glsl, const char *const *macros, const char *kinds)
{
    binding_kind *bindings = new_memory(strlen(kinds), sizeof *bindings);
    pipeline_desc desc = {.label = settings.case_name, .bindings = bindings};
    for (; *kinds; kinds++)
        bindings[desc.binding_count++] = *kinds == 't'   ? BIND_TEXELS_4
                                         : *kinds == 'u' ? BIND_UNIFORM
                                                         : BIND_STORAGE;
    pipeline *pipe;
    MUST(build_shader(settings.device, glsl, macros, desc, &pipe, &error));
    release_later(release_pipeline, pipe);
    return pipe;
}

static void release_recording(void *list)
{
    fr_recording_destroy(list);
}

recording *new_recording(const command *commands, int count)
{
    recording *list;
    MUST(fr_recording_create(settings.device, commands, count, false, &list, &error));
    release_later(release_recording, list);
    return list;
}

recording *new_dispatch(const pipeline *pipe, fr_stream *const *streams, uint32_t x, uint32_t y)
{
    device_buffer *buffers[2 * MOST_PLANES + 1];
    for (int i = 0; streams[i]; i++)
        buffers[i] = fr_stream_buffer(streams[i]);
    const command commands[] = {{.kind = COMMAND_BARRIER},
                                {.pipe = pipe, .buffers = buffers, .groups = {x, y, 1}}};
    return new_recording(commands, COUNT_OF(commands));
}
