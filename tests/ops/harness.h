/* Running a graph from host arrays under each kind of schedule, and comparing the answers. */
#pragma once

#include "support.h"

#include <freshet/ops.h>

extern fr_compile_desc cpu_schedule, gpu_schedule, unfused_schedule;

/* Three entries in a list of tests. Each finds its schedule in `*state`. */
/* clang-format off */
#define IN_EACH_SCHEDULE(test) \
    {#test " (cpu)", test, NULL, NULL, &cpu_schedule}, \
    {#test " (gpu)", test, NULL, NULL, &gpu_schedule}, \
    {#test " (unfused)", test, NULL, NULL, &unfused_schedule}
/* clang-format on */

/* Compiles with the test's schedule, and destroys the graph. */
fr_program *compile(void **state, fr_graph *graph);
/* Compiles a graph of the input "in" and the one output `result`, runs it, and downloads. */
void evaluate(void **state, fr_graph *graph, fr_value result, const fr_array *in, const fr_array *out);

/* Whole numbers from 0 to 255, the same for the same seed. */
void fill_noise(float *to, int count, uint32_t seed);
int clamp_index(int i, int size);

/* Equal within a share of the largest wanted value. */
#define assert_close(got, want, count, tolerance) check_close(got, want, count, tolerance, __FILE__, __LINE__)
void check_close(const float *got, const double *want, int count, double tolerance, const char *file,
                 int line);
