/* The sum of a long stream. */
#include "copy.h"

static fr_program *checked_program(const float *data, size_t count)
{
    fr_graph *g = fr_graph_create("sum");
    fr_output(g, "sum", fr_reduce(g, fr_input(g, "x", FR_F32, 1), NULL));
    fr_program *program = program_over(g, data, count);

    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += data[i];
    expect_output(program, "sum", &(float){(float)sum}, 1, 1e-5);
    return program;
}

static void run(void)
{
    race_collective(checked_program, 1);
}

const bench_case sum_case = {"the sum of 2^24 floats", run};
