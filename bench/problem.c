/* From a case's statement of its problem, at any size, to a program that is ready to run. */
#include "bench.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

/* A scaled size is a multiple of these, so that no row is padded and the rivals' tiles are whole. */
enum { GRAIN = 32, LINEAR_GRAIN = 1024 };

size_t elements_in(fr_shape shape)
{
    size_t count = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        count *= (size_t)shape.size[axis];
    return count;
}

size_t plane_bytes(const problem *p, const plane *of)
{
    return (of->count ? of->count : elements_in(p->shape)) * fr_type_size(of->type);
}

double parameter_of(const problem *p, const char *name)
{
    for (const parameter *each = p->parameters; each->name; each++)
        if (!strcmp(each->name, name))
            return each->value;
    return 1;
}

problem with_parameter(problem p, const char *name, double value)
{
    for (parameter *each = p.parameters; each->name; each++)
        if (!strcmp(each->name, name))
            each->value = value;
    return p;
}

problem scaled(problem p, double factor)
{
    const double most_bytes = (double)fr_device_get_info(settings.device)->max_stream_bytes;
    factor = fmin(factor, most_bytes / (double)(elements_in(p.shape) * sizeof(float)));
    const int grain = p.shape.rank == 1 ? LINEAR_GRAIN : GRAIN;
    for (int axis = 0; axis < p.shape.rank && factor != 1; axis++) {
        const double size = (double)p.shape.size[axis] * pow(factor, 1.0 / (double)p.shape.rank);
        p.shape.size[axis] = grain * (int64_t)fmax(1, size / grain);
    }
    return p;
}

const problem *posed(problem p)
{
    if (p.solve)
        p.solve(&p);
    for (int i = 0; p.inputs[i].name; i++) {
        const plane *in = &p.inputs[i];
        p.streams[i] = new_stream(in->type, in->data, in->shape.rank ? in->shape : p.shape);
    }
    return memcpy(new_memory(1, sizeof p), &p, sizeof p);
}

static void release_graph(void *graph)
{
    fr_graph_destroy(graph);
}

fr_graph *new_graph(const problem *p)
{
    fr_graph *g = fr_graph_create(settings.case_name);
    release_later(release_graph, g);
    p->graph(g, p);
    return g;
}

static void explain(fr_program *program)
{
    const char *text;
    MUST(fr_program_explain(program, &text, &error));
    printf("\n%s", text);
    const fr_timing *timing;
    for (size_t i = 0; (timing = fr_program_timing(program, i)); i++)
        printf("  %10.3f ms in %" PRIu64 " dispatches of %s\n", timing->seconds * 1e3, timing->dispatches,
               timing->label);
}

static void dump(fr_program *program, int number)
{
    if (mkdir(settings.dump, 0777) != 0 && errno != EEXIST)
        die("%s: %s", settings.dump, strerror(errno));
    MUST(fr_program_dump(program, new_text("%s/%s-%d", settings.dump, settings.case_name, number), &error));
}

static int live_programs;

/* Programs are shown last, when their plans have sizes and times. */
static void release_program(void *program)
{
    if (settings.explain)
        explain(program);
    if (settings.dump)
        dump(program, live_programs);
    live_programs--;
    fr_program_destroy(program);
}

fr_program *new_program(const problem *p, const fr_compile_desc *schedule)
{
    fr_program *program;
    MUST(fr_compile(settings.device, new_graph(p), schedule, &program, &error));
    release_later(release_program, program);
    live_programs++;
    for (int i = 0; p->inputs[i].name; i++)
        MUST(fr_bind(program, p->inputs[i].name, p->streams[i], &error));
    for (const parameter *each = p->parameters; each->name; each++)
        if (!each->built_in)
            MUST(fr_set(program, each->name, each->value, &error));
    return program;
}
