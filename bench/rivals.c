/* Freshet under its own and other schedules, and the yardsticks, as contestants. */
#include "bench.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

static double work_in(const problem *p)
{
    return (double)elements_in(p->shape) * parameter_of(p, "steps");
}

static contestant *enter_checked(const char *name, const problem *p, fr_program *program)
{
    run_program(program);
    check_program(p, program);
    return enter((contestant){name, run_program, program, .work = work_in(p)});
}

contestant *enter_program(const char *name, const problem *p, const fr_compile_desc *schedule)
{
    return enter_checked(name, p, new_program(p, schedule));
}

static contestant *enter_tuned(const problem *p)
{
    enum { TUNING_SECONDS = 8 };
    if (!settings.wanted[TUNED])
        return NULL;
    fr_program *program = new_program(p, &settings.schedule);
    MUST(fr_tune(program, new_graph(p), TUNING_SECONDS, &error));
    return enter_checked("tuned", p, program);
}

contestant *enter_variant(const char *name, problem p)
{
    return settings.wanted[VARIANT] ? enter_program(name, posed(p), &settings.schedule) : NULL;
}

contestant *enter_naive(const problem *p)
{
    const fr_compile_desc *naive = fr_compile_desc(.flags = FR_NO_FUSE, .block = {1, 1, 1}, .walk = 1);
    return settings.wanted[NAIVE] ? enter_program("naive", p, naive) : NULL;
}

static contestant *enter_unfused(const char *name, const problem *p)
{
    const fr_compile_desc *unfused = fr_compile_desc(.flags = FR_NO_FUSE, .target = settings.schedule.target);
    return settings.wanted[UNFUSED] ? enter_program(name, p, unfused) : NULL;
}

/* A loop takes a fifth of its steps here, which keeps the run short. */
static void enter_large(const problem *p, const contestant *freshet)
{
    const problem large = scaled(with_parameter(*p, "steps", ceil(parameter_of(p, "steps") / 5)), 10);
    const double factor = (double)elements_in(large.shape) / (double)elements_in(p->shape);
    if (factor < 5) {
        enter_absent("Freshet at 10x", "that many floats exceed the device's largest stream");
        return;
    }
    p = posed(large);
    const contestant *ours = enter_program(new_text("Freshet at %.0fx", factor), p, &settings.schedule);
    at_most(ours, freshet, 1.2);
    at_most(ours, enter_unfused(new_text("unfused at %.0fx", factor), p), 1.05);
}

static size_t bytes_in_and_out(const problem *p)
{
    size_t bytes = 0;
    for (int i = 0; i < MOST_PLANES; i++)
        bytes += plane_bytes(p, &p->inputs[i]) + plane_bytes(p, &p->answers[i]);
    return bytes;
}

contestant *enter_alone(const problem *p)
{
    return enter_program("Freshet", p, &settings.schedule);
}

contestant *enter_freshet(const problem *p)
{
    contestant *freshet = enter_alone(p);
    at_most(freshet, enter_unfused("unfused", p), 1.05);
    at_most(freshet, enter_tuned(p), 1.3);
    if (settings.wanted[LARGE])
        enter_large(p, freshet);
    if (p->shape.rank > 1)
        compare(freshet, enter_copy(CEILING, bytes_in_and_out(p) / 2));
    return freshet;
}

static char *read_text(const char *path)
{
    struct stat about;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &about) != 0)
        die("%s: %s", path, strerror(errno));
    char *text = new_memory((size_t)about.st_size + 1, 1);
    if (fread(text, 1, (size_t)about.st_size, file) != (size_t)about.st_size)
        die("%s: could not read it", path);
    fclose(file);
    return text;
}

contestant *enter_yardstick(const problem *p, const char *file, const char *kinds,
                            recording *(*record)(const problem *p, const pipeline *pipe))
{
    /* The device's texel views are of integers, with the same bits as the floats that a yardstick expects. */
    static const char *const floats[] = {"samplerBuffer", "usamplerBuffer", "texelFetch(from, at)",
                                         "uintBitsToFloat(texelFetch(from, at))", NULL};
    if (!settings.wanted[YARDSTICK] || settings.scale != 1)
        return NULL;
    if (!settings.yardsticks)
        return enter_absent("yardstick", "there is no --yardsticks directory");
    const char *glsl = read_text(new_text("%s/%s", settings.yardsticks, file));
    const pipeline *pipe = new_pipeline(glsl, p->inputs->type == FR_F32 ? floats : NULL, kinds);
    return enter((contestant){"yardstick", run_recording, .subject = record(p, pipe)});
}
