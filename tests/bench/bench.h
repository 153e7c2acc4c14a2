/* What a benchmark case is made of. A case is one file that defines NAME_case, with NAME listed in
 * meson.build. It builds its contestants, checks their results, races them and states its targets. */
#pragma once

#include "base/error.h"
#include "stream/backend.h"

#include <freshet/freshet.h>

typedef struct {
    const char *summary;
    void (*run)(void);
} bench_case;

#define CASE(name) extern const bench_case name##_case;
CASES
#undef CASE

/* ---- main.c ---- */

typedef struct {
    fr_device *device;
    const char *case_name;
    fr_compile_desc schedule; /* with the command line's overrides */
    const char *yardsticks, *dump;
    uint32_t rounds; /* 0 leaves it to race() */
    bool quick, explain;
} bench_settings;

extern bench_settings settings;
extern fr_error error;

/* Any failure, a wrong result above all, ends the benchmark. */
_Noreturn void die(const char *format, ...) PRINTF_LIKE(1, 2);
#define MUST(call) ((call) == FR_OK ? (void)0 : die("%s", error.message))

/* ---- fixtures.c ---- All that these return lasts until release_fixtures, which follows each case. */

void release_fixtures(void);
void *new_memory(size_t count, size_t size);
/* Uniform in [0, 1), and the same for the same seed. */
float *random_floats(size_t count, uint64_t seed);
/* Floats, or zeros if `data` is NULL. */
fr_stream *new_stream(const float *data, fr_shape shape);
/* Compiles and destroys `graph`. A NULL `desc` is settings.schedule. */
fr_program *new_program(fr_graph *graph, const fr_compile_desc *desc);
/* One dispatch a stage, and one element an invocation. */
const fr_compile_desc *naive_schedule(void);
pipeline *new_pipeline(const char *glsl, const char *const *macros, pipeline_desc desc);
/* A file of settings.yardsticks that reads `inputs` texel buffers and writes a storage buffer, or NULL. */
pipeline *load_yardstick(const char *file, int inputs);
recording *new_recording(const command *commands, int count);

/* For contestant.run. */
void run_program(void *program);
void run_recording(void *list);

/* ---- check.c ---- For results of rank 0 to 2. */

float *download(fr_stream *stream);
/* An output of the last run, which must have `count` elements. */
void *read_output(fr_program *program, const char *output, fr_type type, size_t count);
/* Dies unless each |got - expected| <= tolerance * max(1, |expected|). */
void expect_close(const char *who, const float *got, const float *expected, size_t count, double tolerance);
/* Runs the program, and holds an FR_F32 output to the same. */
void expect_output(fr_program *program, const char *output, const float *expected, size_t count,
                   double tolerance);

/* ---- race.c ---- */

typedef struct {
    const char *name;
    void (*run)(void *subject);
    void *subject; /* NULL for one that stays out of the race */
    double median; /* in milliseconds, set by race() */
} contestant;

/* Times contestants that have run before, in turn, for several rounds, and reports each. */
void race(contestant *field, int count);
/* Races a fused pipeline against its yardstick and its naive schedule, either of which may be NULL. */
void race_stencils(fr_program *fused, recording *yardstick, fr_program *naive);

/* ---- report.c ---- */

void report_times(const char *name, const double *sorted_ms, int count, double median);
void target_at_most(const char *quantity, double value, double limit);
void target_at_least(const char *quantity, double value, double limit);
void target_skipped(const char *quantity, const char *reason);
/* Prints the totals, and writes all that was reported to `json_path` unless it is NULL. */
void finish_report(const char *json_path);
