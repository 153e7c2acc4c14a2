/* Sorting a long stream. */
#include "copy.h"

static fr_program *checked_program(const float *data, size_t count)
{
    fr_graph *g = fr_graph_create("sort");
    fr_output(g, "sorted", fr_sort(g, fr_sort_desc(.key = fr_input(g, "x", FR_F32, 1))));
    fr_program *program = program_over(g, data, count);

    /* random_floats gives multiples of 2^-24, so counting them sorts them. */
    enum { VALUES = 1 << 24 };
    uint32_t *tally = new_memory(VALUES, sizeof *tally);
    for (size_t i = 0; i < count; i++)
        tally[(size_t)(data[i] * VALUES)]++;
    float *sorted = new_memory(count, sizeof *sorted), *next = sorted;
    for (int value = 0; value < VALUES; value++)
        for (uint32_t i = 0; i < tally[value]; i++)
            *next++ = (float)value / VALUES;
    expect_output(program, "sorted", sorted, count, 0);
    return program;
}

static void run(void)
{
    race_collective(checked_program, 0);
}

const bench_case sort_case = {"sorting 2^24 floats", run};
