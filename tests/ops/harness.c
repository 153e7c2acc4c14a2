/* Running a graph from host arrays under each kind of schedule, and comparing the answers. */
#include "harness.h"

#include <math.h>

fr_compile_desc cpu_schedule = {.struct_size = sizeof(fr_compile_desc), .target = FR_TARGET_CPU};
fr_compile_desc gpu_schedule = {.struct_size = sizeof(fr_compile_desc), .target = FR_TARGET_GPU};
fr_compile_desc unfused_schedule = {.struct_size = sizeof(fr_compile_desc), .flags = FR_NO_FUSE};

fr_program *compile(void **state, fr_graph *graph)
{
    fr_program *program = NULL;
    assert_ok(fr_compile(test_device(), graph, *state, &program, &error));
    fr_graph_destroy(graph);
    return program;
}

void evaluate(void **state, fr_graph *graph, fr_value result, const fr_array *in, const fr_array *out)
{
    fr_output(graph, "out", result);
    fr_program *program = compile(state, graph);
    assert_ok(fr_write(program, "in", in, &error));
    assert_ok(fr_run(program, &error));
    assert_ok(fr_read(program, "out", out, &error));
    fr_program_destroy(program);
}

void fill_noise(float *to, int count, uint32_t seed)
{
    for (int i = 0; i < count; i++) {
        seed = seed * 1664525U + 1013904223U;
        to[i] = (float)(seed >> 24);
    }
}

int clamp_index(int i, int size)
{
    return i < 0 ? 0 : i < size ? i : size - 1;
}

void check_close(const float *got, const double *want, int count, double tolerance, const char *file,
                 int line)
{
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabs(want[i]));
    for (int i = 0; i < count; i++)
        if (!(fabs(got[i] - want[i]) <= tolerance * largest)) {
            print_error("element %d is %.9g, and should be %.9g\n", i, got[i], want[i]);
            _fail(file, line);
        }
}
