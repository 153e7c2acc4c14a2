/* The data, programs and handwritten shaders of a case, which are all released together after it. */
#include "bench.h"
#include "shader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* One of these is not NULL. */
typedef struct fixture {
    struct fixture *older;
    void *memory;
    fr_stream *stream;
    fr_program *program;
    pipeline *pipe;
    recording *list;
    int number; /* of a program, within its case */
} fixture;

static fixture *newest;
static int programs;

static fixture *new_fixture(void)
{
    fixture *made = calloc(1, sizeof *made);
    if (!made)
        die("out of memory");
    made->older = newest;
    return newest = made;
}

static void explain(fr_program *program, int number)
{
    const char *text;
    MUST(fr_program_explain(program, &text, &error));
    printf("\nprogram %d: %s", number, text);
    const fr_timing *timing;
    for (size_t i = 0; (timing = fr_program_timing(program, i)); i++)
        printf("  %10.3f ms in %" PRIu64 " dispatches of %s\n", timing->seconds * 1e3, timing->dispatches,
               timing->label);
}

static void dump(fr_program *program, int number)
{
    if (mkdir(settings.dump, 0777) != 0 && errno != EEXIST)
        die("%s: %s", settings.dump, strerror(errno));
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-%d", settings.dump, settings.case_name, number);
    MUST(fr_program_dump(program, path, &error));
}

void release_fixtures(void)
{
    while (newest) {
        fixture *last = newest;
        if (last->program && settings.explain)
            explain(last->program, last->number);
        if (last->program && settings.dump)
            dump(last->program, last->number);
        free(last->memory);
        fr_stream_destroy(last->stream);
        fr_program_destroy(last->program);
        fr_pipeline_destroy(last->pipe);
        fr_recording_destroy(last->list);
        newest = last->older;
        free(last);
    }
    programs = 0;
}

void *new_memory(size_t count, size_t size)
{
    fixture *made = new_fixture();
    made->memory = calloc(count ? count : 1, size);
    if (!made->memory)
        die("out of memory");
    return made->memory;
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

fr_stream *new_stream(const float *data, fr_shape shape)
{
    fr_stream **stream = &new_fixture()->stream;
    MUST(fr_stream_create(settings.device, FR_F32, shape, stream, &error));
    if (data)
        MUST(fr_stream_upload(*stream, FR_DESC(fr_array, .type = FR_F32, .data = data, .shape = shape),
                              &error));
    return *stream;
}

fr_program *new_program(fr_graph *graph, const fr_compile_desc *desc)
{
    fixture *made = new_fixture();
    made->number = ++programs;
    MUST(fr_compile(settings.device, graph, desc ? desc : &settings.schedule, &made->program, &error));
    fr_graph_destroy(graph);
    return made->program;
}

const fr_compile_desc *naive_schedule(void)
{
    static const fr_compile_desc naive = {
        .struct_size = sizeof naive, .flags = FR_NO_FUSE, .block = {1, 1, 1}, .walk = 1};
    return &naive;
}

pipeline *new_pipeline(const char *glsl, const char *const *macros, pipeline_desc desc)
{
    pipeline **pipe = &new_fixture()->pipe;
    MUST(build_shader(settings.device, glsl, macros, desc, pipe, &error));
    return *pipe;
}

static char *read_text(const char *path)
{
    struct stat about;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &about) != 0)
        die("%s: %s", path, strerror(errno));
    char *text = new_memory((size_t)about.st_size + 1, 1);
    if (fread(text, 1, (size_t)about.st_size, file) != (size_t)about.st_size)
        die("%s: could not read it", path);
    fclose(file);
    return text;
}

pipeline *load_yardstick(const char *file, int inputs)
{
    /* The yardsticks read float texels, and the device's views give the same bits as integers. */
    static const char *const macros[] = {"samplerBuffer", "usamplerBuffer", "texelFetch(from, at)",
                                         "uintBitsToFloat(texelFetch(from, at))", NULL};
    if (!settings.yardsticks)
        return NULL;
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", settings.yardsticks, file);
    binding_kind *kinds = new_memory((size_t)inputs + 1, sizeof *kinds);
    for (int i = 0; i <= inputs; i++)
        kinds[i] = i < inputs ? BIND_TEXELS_4 : BIND_STORAGE;
    return new_pipeline(read_text(path), macros,
                        (pipeline_desc){.label = file, .bindings = kinds, .binding_count = inputs + 1});
}

recording *new_recording(const command *commands, int count)
{
    recording **list = &new_fixture()->list;
    MUST(fr_recording_create(settings.device, commands, count, false, list, &error));
    return *list;
}

void run_program(void *program)
{
    MUST(fr_run(program, &error));
}

void run_recording(void *list)
{
    MUST(fr_recording_submit(list, &error));
    MUST(fr_recording_wait(list, &error));
}
