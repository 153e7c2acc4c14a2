/* The measures of a collective: the fastest copy of its input, and itself on a tenth of that input. */
#pragma once

#include "bench.h"

enum { LONG_STREAM = 1 << 24 };

/* Compiles `graph` with `count` floats bound to its input "x". */
fr_program *program_over(fr_graph *graph, const float *data, size_t count);

/* `checked_program` makes a program over some floats, and checks its result. It is timed on LONG_STREAM of
 * them, and on a tenth. Unless `copies` is 0, it may take that many times as long as the best copy shader. */
void race_collective(fr_program *(*checked_program)(const float *data, size_t count), double copies);
