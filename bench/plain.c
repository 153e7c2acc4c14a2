/* Freshet against the plain C loop that a user would otherwise write. The loop runs on one thread and a CPU's
 * driver on many, so on a CPU both are charged their processor time. */
#include "bench.h"

#include <time.h>

static double charged_ms(void)
{
    if (settings.on_gpu)
        return now_ms();
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec * 1e3 + (double)used.tv_nsec * 1e-6;
}

static double charge_program(void *program)
{
    const double start = charged_ms();
    run_program(program);
    return charged_ms() - start;
}

static double charge_loop(void *subject)
{
    const plain_loop *loop = subject;
    const double start = charged_ms();
    loop->run(loop->job);
    return charged_ms() - start;
}

void solve_by_plain_loop(problem *p, void (*run)(void *job), void *job)
{
    p->plain = new_memory(1, sizeof *p->plain);
    *p->plain = (plain_loop){run, job};
    run(job);
}

contestant *enter_against_plain_loop(const problem *p, double limit)
{
    contestant *freshet =
        enter_program(settings.on_gpu ? "Freshet" : "Freshet, processor time", p, &settings.schedule);
    freshet->run = charge_program;
    if (settings.wanted[PLAIN_C])
        at_most(freshet, enter((contestant){"plain C", charge_loop, p->plain}), limit);
    return freshet;
}
