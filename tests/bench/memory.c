/* A loop's device memory does not depend on its count. */
#include "spread.h"

#include <inttypes.h>
#include <stdio.h>

enum { SIDE = 256, PIXELS = SIDE * SIDE };

static void run(void)
{
    static const int counts[] = {100, 101, 1000, 10000};
    const spread_problem problem = new_spread_problem(SIDE);
    fr_program *program = spread_program(&problem, 0, NULL);
    uint64_t least = UINT64_MAX, most = 0;
    for (int i = 0; i < COUNT_OF(counts); i++) {
        MUST(fr_set(program, "steps", counts[i], &error));
        expect_output(program, "field", spread_answer(&problem, counts[i]), PIXELS, SPREAD_TOLERANCE);
        const uint64_t bytes = fr_program_stats(program)->device_bytes;
        printf("  %5d steps %43" PRIu64 " bytes\n", counts[i], bytes);
        least = bytes < least ? bytes : least;
        most = bytes > most ? bytes : most;
    }
    target_at_most("most / least device memory", (double)most / (double)least, 1);
}

const bench_case memory_case = {"pmlseg's device memory from 100 to 10,000 steps, 256 x 256", run};
