/* Times a case's shaders one by one under several schedules, which is what fitting a cost model needs. */
#include "base/profile.h"
#include "bench.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 5, MOST_STEPS = 8 };

/* Keeps the least time of each shader, and returns that of the whole run. */
static double time_rounds(fr_program *program, const schedule_record *chosen)
{
    double least = INFINITY;
    for (uint32_t round = 0; round < (settings.rounds ? settings.rounds : ROUNDS); round++) {
        least = fmin(least, run_program(program));
        for (int i = 0; i < chosen->shader_count; i++) {
            const fr_timing *latest = fr_program_timing(program, (size_t)i);
            if (!round || latest->seconds < chosen->shaders[i].timing.seconds)
                chosen->shaders[i].timing = *latest;
        }
    }
    return least;
}

/* Its program is released at once, since a case may have dozens of schedules. */
static void record_schedule(const problem *p, const char *name, fr_compile_desc schedule)
{
    const fixture *before = latest_fixture();
    schedule.flags |= FR_TIMED;
    fr_program *program = new_program(p, &schedule);
    run_program(program);
    check_program(p, program);
    const schedule_record chosen = schedule_of(program);
    const double host_ms = time_rounds(program, &chosen);
    const char *plan;
    MUST(fr_program_explain(program, &plan, &error));
    report_schedule(name, plan, &chosen, host_ms);
    release_fixtures_after(before);
}

static bool has_steps(const problem *p)
{
    for (const parameter *each = p->parameters; each->name; each++)
        if (!strcmp(each->name, "steps"))
            return true;
    return false;
}

static void record_step_counts(const problem *p)
{
    fr_compile_desc schedule = settings.schedule;
    for (schedule.steps_per_dispatch = 1; schedule.steps_per_dispatch <= MOST_STEPS;
         schedule.steps_per_dispatch *= 2)
        record_schedule(p, new_text("--steps %u", schedule.steps_per_dispatch), schedule);
}

static void record_tilings(const problem *p)
{
    fr_compile_desc schedule = settings.schedule;
    const uint32_t count = count_tilings();
    for (schedule.tiling = 1; schedule.tiling <= count; schedule.tiling++)
        record_schedule(p, new_text("--tiling %u", schedule.tiling), schedule);
}

uint32_t count_tilings(void)
{
    const profile target = fr_choose_profile(fr_device_limits(settings.device), settings.schedule.target);
    return (uint32_t)target.tiling_count;
}

void record_details(const problem *p)
{
    if (!p->graph)
        return;
    if (settings.details & SHADER_TIMES)
        record_schedule(p, "default", settings.schedule);
    if (settings.details & EACH_STEP_COUNT && has_steps(p))
        record_step_counts(p);
    if (settings.details & EACH_TILING)
        record_tilings(p);
}
