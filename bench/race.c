/* Timing contestants in turn, so that a machine whose speed drifts treats them alike. */
#include "bench.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_ENTRIES = 24, FEWEST_ROUNDS = 5, MOST_ROUNDS = 101, LEAST_MS = 600 };
/* A slow contestant retires after this many rounds, once it has had this much time. */
enum { SLOW_ROUNDS = 3, SLOW_MS = 3000 };

typedef struct {
    contestant who;
    double times[MOST_ROUNDS], total;
    int rounds;
} entry;

typedef struct {
    const contestant *a, *b;
    bound sense;
    double limit;
} ratio;

static entry entries[MOST_ENTRIES];
static ratio ratios[MOST_ENTRIES];
static int entry_count, ratio_count;

double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

double run_program(void *program)
{
    const double start = now_ms();
    MUST(fr_run(program, &error));
    return now_ms() - start;
}

double run_recording(void *list)
{
    const double start = now_ms();
    MUST(fr_recording_submit(list, &error));
    MUST(fr_recording_wait(list, &error));
    return now_ms() - start;
}

double time_commands(const command *commands, int count, int rounds)
{
    double least = INFINITY, *seconds = new_memory((size_t)count, sizeof *seconds);
    recording *list;
    MUST(fr_recording_create(settings.device, commands, count, RECORD_TIMED, &list, &error));
    for (int round = 0; round < rounds; round++) {
        const double on_host = run_recording(list);
        double on_device = 0;
        MUST(fr_recording_times(list, seconds, &error));
        for (int i = 0; i < count; i++)
            on_device += seconds[i] * 1e3;
        least = fmin(least, on_device > 0 ? on_device : on_host);
    }
    fr_recording_destroy(list);
    return least;
}

contestant *enter(contestant who)
{
    if (entry_count == MOST_ENTRIES)
        die("too many contestants");
    entries[entry_count] = (entry){.who = who};
    return &entries[entry_count++].who;
}

contestant *enter_absent(const char *name, const char *why)
{
    return enter((contestant){.name = name, .absent = why});
}

static void state(ratio r)
{
    if (ratio_count == MOST_ENTRIES)
        die("too many ratios");
    if (r.a && r.b && !r.a->absent && !r.b->absent)
        ratios[ratio_count++] = r;
}

void compare(const contestant *a, const contestant *b)
{
    state((ratio){a, b, NO_TARGET, 0});
}

void at_most(const contestant *a, const contestant *b, double limit)
{
    state((ratio){a, b, AT_MOST, limit});
}

void at_least(const contestant *a, const contestant *b, double limit)
{
    state((ratio){a, b, AT_LEAST, limit});
}

static int ascending(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* The race lasts until the first contestant has had its time, and a slow one retires early. */
static bool goes_on(const entry *e, bool is_over)
{
    if (e->who.absent || e->rounds == MOST_ROUNDS)
        return false;
    if (settings.rounds)
        return e->rounds < (int)settings.rounds;
    return e->rounds < SLOW_ROUNDS || (e->total < SLOW_MS && (e->rounds < FEWEST_ROUNDS || !is_over));
}

static void run_rounds(void)
{
    for (bool any = true; any;) {
        const bool is_over = entries->total >= LEAST_MS;
        any = false;
        for (entry *e = entries; e < entries + entry_count; e++) {
            if (!goes_on(e, is_over))
                continue;
            e->times[e->rounds] = e->who.run(e->who.subject);
            e->total += e->times[e->rounds++];
            any = true;
        }
    }
}

static void judge(const ratio *r)
{
    const bool by_work = r->a->work && r->b->work && r->a->work != r->b->work;
    report_figure(new_text("%s / %s%s", r->a->name, r->b->name, by_work ? ", for equal work" : ""),
                  r->a->median / r->b->median * (by_work ? r->b->work / r->a->work : 1), r->sense, r->limit);
}

void race(void)
{
    run_rounds();
    for (entry *e = entries; e < entries + entry_count; e++) {
        if (e->who.absent) {
            report_absence(&e->who);
            continue;
        }
        qsort(e->times, (size_t)e->rounds, sizeof *e->times, ascending);
        e->who.median = (e->times[(e->rounds - 1) / 2] + e->times[e->rounds / 2]) / 2;
        report_times(&e->who, e->times, e->rounds);
    }
    for (int i = 0; i < ratio_count; i++)
        judge(&ratios[i]);
    entry_count = ratio_count = 0;
}
