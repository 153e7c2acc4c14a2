/* Graphs that cross slabs and ranks in every way. Each has an input "a" and an output "o" of FR_U32, whose
 * arithmetic is exact and depends on every element that it should. */
#pragma once

#include <freshet/freshet.h>

typedef struct {
    const char *name;
    fr_value (*build)(fr_graph *g, fr_value a);
    fr_shape shape;
    const char *refusal; /* part of the message with which ranks refuse it, or NULL */
} trial;

/* The last has no name. */
extern const trial trials[];

/* Every trial, or every third after --few, which keeps its repeats short. */
extern bool few_trials;
const trial *next_trial(const trial *t);

fr_graph *trial_graph(const trial *t);
/* The input's element of that number, x fastest. */
uint32_t trial_element(int64_t number);
int64_t count_elements(fr_shape shape);

/* One stage a dispatch and one element an invocation, which is the oracle and compiles quickly. */
#define PLAINEST fr_compile_desc(.flags = FR_NO_FUSE, .block = {1, 1, 1}, .walk = 1)

typedef struct {
    fr_shape shape;
    uint32_t *data; /* the caller frees it */
} outcome;

/* Runs a trial's program on `count` of the input's layers from `first`. */
fr_status run_trial(const trial *t, fr_program *program, int64_t first, int64_t count, outcome *result,
                    fr_error *error);
