/* Random graphs, for tests that need not know how they are made. */
#pragma once

#include "rig.h"

/* Lower seeds draw kernels and counted loops. From the first of these on they draw every kind of node. From
 * the second, many of those are resamplings. From the third they draw a loop over inputs that are mostly
 * constant, in which fronts spread. From the last they draw float arithmetic, whose outputs have no answer in
 * C. */
#define EVERYTHING 1000000
#define RESAMPLINGS 1500000
#define FRONTS 1750000
#define FLOATS 2000000
enum { RUNS = 6 };

/* Fills `g`. */
void draw_graph(uint32_t seed, bool doubles);
/* Gives the rig's programs the inputs and parameters of one of the RUNS, and works out the answers. */
void draw_run(int run_number);
/* What that run gave to an input or a parameter. */
grid drawn_source(const char *name);
/* Runs `test` once for each seed, whose address is its state. */
int run_seeds(CMUnitTestFunction test, CMFixtureFunction teardown, uint32_t first, uint32_t count);
