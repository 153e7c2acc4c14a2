/* A tool's device and program under the common options, with progress and timing. */
#include "session.h"

#include "options.h"
#include "output.h"
#include "report.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_LAPS = 16 };

static fr_device *device;

static struct {
    const char *label;
    double seconds;
} laps[MOST_LAPS];
static gint64 lap_start;

double lap(const char *label)
{
    const gint64 now = g_get_monotonic_time();
    const double seconds = lap_start ? (double)(now - lap_start) / G_USEC_PER_SEC : 0;
    lap_start = now;
    int i = 0;
    while (i < MOST_LAPS - 1 && laps[i].label && strcmp(laps[i].label, label) != 0)
        i++;
    laps[i].label = label;
    laps[i].seconds += seconds;
    return seconds;
}

static fr_device *chosen_device(void)
{
    if (!device) {
        lap("set-up");
        check(fr_device_create(fr_device_desc(.select = common.device), &device, &error));
        lap("set-up");
    }
    return device;
}

void check_size(const char *what, fr_shape shape)
{
    const fr_device_info *info = fr_device_get_info(chosen_device());
    double elements = 4 * ceil((double)shape.size[0] / 4);
    for (int axis = 1; axis < shape.rank; axis++)
        elements *= (double)shape.size[axis];
    const double most = MIN((double)info->max_stream_bytes / sizeof(float), 1 << 30);
    if (elements > most)
        fail("%s is too large: it has %.1f million elements, and the limit on %s is %.1f million", what,
             elements / 1e6, info->name, most / 1e6);
}

void use_device(fr_device *given)
{
    device = given;
}

fr_compile_flags compile_flags(void)
{
    return (common.no_fuse ? FR_NO_FUSE : 0) | (common.no_skip ? FR_NO_SKIP : 0) |
           (common.time ? FR_TIMED : 0);
}

fr_program *compile(fr_graph *graph)
{
    fr_program *program = NULL;
    check(fr_compile(chosen_device(), graph, fr_compile_desc(.flags = compile_flags()), &program, &error));
    fr_graph_destroy(graph);
    if (common.dump)
        check(fr_program_dump(program, common.dump, &error));
    lap("set-up");
    return program;
}

typedef struct {
    int part, parts;
} progress;

static double most_steps;

void count_progress_in_steps(double most)
{
    most_steps = most;
}

static bool on_progress(void *user, double done)
{
    const progress *p = user;
    if (most_steps > 0)
        show_progress("about step %.0f of at most %.0f", done * most_steps, most_steps);
    else
        show_progress("%3.0f%%", 100 * (p->part + done) / p->parts);
    return true;
}

double run_part(fr_program *program, int part, int parts)
{
    lap("upload");
    fr_program_on_progress(program, on_progress, &(progress){part, parts});
    check(fr_run(program, &error));
    fr_program_on_progress(program, NULL, NULL);
    clear_progress();
    return lap("run");
}

static void print_times(const fr_program *program)
{
    fprintf(stderr, "Times on %s:\n", fr_device_get_info(device)->name);
    for (int i = 0; i < MOST_LAPS && laps[i].label; i++)
        fprintf(stderr, "%12.3f ms  %s\n", 1e3 * laps[i].seconds, laps[i].label);
    fputs("Dispatches of the last run:\n", stderr);
    const fr_timing *timing;
    for (size_t i = 0; (timing = fr_program_timing(program, i)); i++)
        fprintf(stderr, "%12.3f ms  %llu x %s\n", 1e3 * timing->seconds,
                (unsigned long long)timing->dispatches, timing->label);
}

void finish(fr_program *program)
{
    clear_progress();
    lap("write");
    if (common.explain) {
        const char *plan = NULL;
        check(fr_program_explain(program, &plan, &error));
        fputs(plan, stderr);
    }
    if (common.time)
        print_times(program);
    commit_outputs();
    fr_program_destroy(program);
    fr_device_destroy(device);
    device = NULL;
}
