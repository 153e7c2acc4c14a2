/* The running sum of a long stream. */
#include "copy.h"

static fr_program *checked_program(const float *data, size_t count)
{
    fr_graph *g = fr_graph_create("scan");
    fr_output(g, "sums", fr_scan(g, fr_input(g, "x", FR_F32, 1), fr_fold_desc(.op = FR_SUM)));
    fr_program *program = program_over(g, data, count);

    float *sums = new_memory(count, sizeof *sums);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += data[i];
        sums[i] = (float)sum;
    }
    expect_output(program, "sums", sums, count, 1e-5);
    return program;
}

static void run(void)
{
    race_collective(checked_program, 3);
}

const bench_case scan_case = {"the running sum of 2^24 floats", run};
