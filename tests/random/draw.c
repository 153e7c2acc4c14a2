/* Draws a whole graph from a seed, and the sizes and data of each of its runs. */
#include "model.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void add_outputs(void)
{
    for (int i = 0; i < m.value_count; i++) {
        value *each = &m.values[i];
        const bool reachable = !each->hidden || (each->inexact && !each->used);
        if (i == m.value_count - 1 ? reachable : reachable && chance(each->used ? 8 : 85)) {
            each->output_name = format("v%d", i);
            fr_output(g, each->output_name, each->handle);
        }
    }
    /* The last value may be one that no output can take, and a graph needs an output. */
    value *last = pick(same_shape, m.inputs[0]);
    if (last && !last->output_name) {
        last->output_name = "last";
        fr_output(g, last->output_name, last->handle);
    }
}

/* Run 0 spans several tiles. The rest are one element, one line, primes and sizes within a reach. */
static fr_shape awkward_shape(int rank, int run_number)
{
    static const int64_t large[][FR_MAX_RANK] = {{0}, {5000}, {150, 70}, {41, 19, 11}, {19, 9, 6, 5}};
    static const int64_t sizes[] = {1, 2, 3, 4, 5, 7, 8, 13, 16, 17, 31, 32, 37, 64, 67};
    fr_shape shape = {.rank = rank};
    const int line = rank ? between(0, rank - 1) : 0;
    for (int axis = 0; axis < rank; axis++) {
        const int choices = run_number == 3 ? 3 : rank <= 2 || axis == line ? LENGTH(sizes) : 6;
        shape.size[axis] = sizes[between(0, choices - 1)];
        if (run_number == 0)
            shape.size[axis] = large[rank][axis] + between(-3, 3);
        if (run_number == 1 || (run_number == 2 && axis != line))
            shape.size[axis] = 1;
    }
    return shape;
}

void draw_graph(uint32_t seed, bool doubles)
{
    const bool everything = seed >= EVERYTHING;
    m = (model){.dice = seed, .everything = everything, .doubles = everything && doubles};
    if (seed >= FLOATS) {
        add_float_graph();
    } else if (seed >= FRONTS) {
        add_front_graph();
    } else {
        m.resamples = seed >= RESAMPLINGS;
        add_sources();
        for (int i = between(2, 5); i > 0; i--)
            add_stage();
    }
    add_outputs();
}

void draw_run(int run_number)
{
    m.run_seed = (uint64_t)between(0, INT32_MAX);
    m.shapes[0] = awkward_shape(m.inputs[0]->rank, run_number);
    if (m.inputs[1])
        m.shapes[1] = awkward_shape(m.inputs[1]->rank, between(1, RUNS));
    evaluate_nodes(m.nodes, m.nodes + m.node_count);
}

grid drawn_source(const char *name)
{
    const value *source = m.values;
    while (!source->source_name || strcmp(source->source_name, name) != 0)
        source++;
    return source->data;
}

int run_seeds(CMUnitTestFunction test, CMFixtureFunction teardown, uint32_t first, uint32_t count)
{
    struct {
        uint32_t seed;
        char name[24];
    } *cases = calloc(count, sizeof *cases);
    struct CMUnitTest *tests = calloc(count, sizeof *tests);
    for (uint32_t i = 0; cases && tests && i < count; i++) {
        cases[i].seed = first + i;
        snprintf(cases[i].name, sizeof cases[i].name, "seed %u", first + i);
        tests[i] = (struct CMUnitTest){cases[i].name, test, rig_up, teardown, &cases[i].seed};
    }
    const int failed = !cases || !tests || run_test_array("random graphs", tests, count);
    free(tests);
    free(cases);
    return failed;
}
