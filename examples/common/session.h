/* A tool's device and program under the common options, with progress and timing. */
#pragma once

#include <freshet/freshet.h>

/* Refuses a size of which the device cannot hold one float an element. `what` names its source. */
void check_size(const char *what, fr_shape shape);

/* Makes this the chosen device, in place of the one that --device names. `finish` destroys it. */
void use_device(fr_device *given);
fr_compile_flags compile_flags(void);
/* Compiles the graph for the chosen device, and destroys it. */
fr_program *compile(fr_graph *graph);
/* Runs one of `parts` equal parts of the work, shows its progress, and returns the seconds that it
 * took. What came before counts as upload. */
double run_part(fr_program *program, int part, int parts);
/* Makes progress count the steps of a loop that may stop before so many, of which a share would say little.
 */
void count_progress_in_steps(double most);
#define run(program) run_part(program, 0, 1)

/* Charges the time since the previous lap to `label` for --time, and returns it in seconds. */
double lap(const char *label);

/* Prints what --explain and --time ask for, commits the outputs, and destroys the program and the device. */
void finish(fr_program *program);
