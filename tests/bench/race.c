/* Timing contestants in turn, so that a machine whose speed drifts treats them alike. */
#include "bench.h"

#include <stdlib.h>
#include <time.h>

enum { FEWEST_ROUNDS = 5, MOST_ROUNDS = 201, LEAST_MILLISECONDS = 2000 };

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

static int ascending(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static bool is_enough(int rounds, double elapsed_ms)
{
    return !settings.rounds && rounds >= FEWEST_ROUNDS && elapsed_ms >= LEAST_MILLISECONDS;
}

void race(contestant *field, int count)
{
    const int most = settings.rounds ? (int)settings.rounds : MOST_ROUNDS;
    double *times = new_memory((size_t)count * (size_t)most, sizeof *times);
    const double start = now_ms();
    int rounds = 0;
    for (; rounds < most && !is_enough(rounds, now_ms() - start); rounds++) {
        for (int who = 0; who < count; who++) {
            const double before = now_ms();
            if (field[who].subject)
                field[who].run(field[who].subject);
            times[who * most + rounds] = now_ms() - before;
        }
    }
    for (int who = 0; who < count; who++) {
        if (!field[who].subject)
            continue;
        double *own = &times[who * most];
        qsort(own, (size_t)rounds, sizeof *own, ascending);
        field[who].median = (own[(rounds - 1) / 2] + own[rounds / 2]) / 2;
        report_times(field[who].name, own, rounds, field[who].median);
    }
}

void race_stencils(fr_program *fused, recording *yardstick, fr_program *naive)
{
    enum { FUSED, YARDSTICK, NAIVE };
    contestant field[] = {
        [FUSED] = {"Freshet", run_program, fused, 0},
        [YARDSTICK] = {"yardstick", run_recording, yardstick, 0},
        [NAIVE] = {"naive: a dispatch a stage, a pixel each", run_program, naive, 0},
    };
    race(field, COUNT_OF(field));
    if (yardstick)
        target_at_most("Freshet / yardstick", field[FUSED].median / field[YARDSTICK].median, 2);
    else
        target_skipped("Freshet / yardstick", "no --yardsticks directory");
    if (naive)
        target_at_least("naive / Freshet", field[NAIVE].median / field[FUSED].median, 5);
    else
        target_skipped("naive / Freshet", "--quick");
}
