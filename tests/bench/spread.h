/* The segmentation problem that the pmlseg, memory and until cases share. */
#pragma once

#include "bench.h"

#include <freshet/ops.h>

/* A square of noise, with noise for seeds so that every element matters from the first step. */
typedef struct {
    int side;
    const float *image, *seeds;
    fr_stream *image_stream, *seed_stream;
} spread_problem;

spread_problem new_spread_problem(int side);
/* The field after so many steps, in plain C. */
float *spread_answer(const spread_problem *problem, int steps);
/* A program with the parameter "steps" and the output "field", bound and ready to run. */
fr_program *spread_program(const spread_problem *problem, int steps, const fr_compile_desc *schedule);

#define SPREAD_TOLERANCE 1e-4
