/* Seeded random graphs give plain C's answer under every schedule, at awkward sizes. */
#include "model.h"

#include <stdio.h>
#include <stdlib.h>

/* Lower seeds draw kernels and counted loops. From this one on they draw every kind of node. */
#define EVERYTHING 1000000

enum { SHUFFLES = 2, RUNS = 6 };

static const char *dump_directory;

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

static void compare_run(int run_number)
{
    m.run_seed = (uint64_t)between(0, INT32_MAX);
    m.shapes[0] = awkward_shape(m.inputs[0]->rank, run_number);
    if (m.inputs[1])
        m.shapes[1] = awkward_shape(m.inputs[1]->rank, between(1, RUNS));
    evaluate_nodes(m.nodes, m.nodes + m.node_count);
    run();
    for (const value *each = m.values; each < m.values + m.value_count; each++)
        if (each->output_name)
            assert_near(each->output_name, each->data, each->inexact ? 1e-5 : 0);
}

static void agrees_with_plain_c(void **state)
{
    const uint32_t seed = *(const uint32_t *)*state;
    m = (model){.dice = seed, .everything = seed >= EVERYTHING};
    add_sources();
    for (int i = between(2, 5); i > 0; i--)
        add_stage();
    add_outputs();

    if (dump_directory)
        dump_programs_to(format("%s/%u-", dump_directory, seed));
    compile_all();
    for (uint32_t i = 0; i < SHUFFLES; i++)
        compile(fr_compile_desc(.target = i % 2 ? FR_TARGET_GPU : FR_TARGET_CPU,
                                .shuffle = seed * SHUFFLES + i + 1));
    for (int i = 0; i < RUNS; i++)
        compare_run(i);
}

static bool parse(const char *text, uint32_t *number)
{
    char *end;
    const long parsed = strtol(text, &end, 10);
    *number = (uint32_t)parsed;
    return end != text && !*end && parsed >= 0 && parsed < 1000000000;
}

int main(int argc, char **argv)
{
    uint32_t first, count;
    if (argc < 3 || argc > 4 || !parse(argv[1], &first) || !parse(argv[2], &count) || count == 0) {
        fprintf(stderr,
                "usage: %s FIRST_SEED COUNT [DUMP_DIRECTORY]\n"
                "Seeds below %d draw kernels and counted loops, and the rest every kind of node.\n",
                argv[0], EVERYTHING);
        return 2;
    }
    dump_directory = argv[3];
    struct {
        uint32_t seed;
        char name[24];
    } *cases = calloc(count, sizeof *cases);
    struct CMUnitTest *tests = calloc(count, sizeof *tests);
    for (uint32_t i = 0; cases && tests && i < count; i++) {
        cases[i].seed = first + i;
        snprintf(cases[i].name, sizeof cases[i].name, "seed %u", first + i);
        tests[i] = (struct CMUnitTest){cases[i].name, agrees_with_plain_c, rig_up, rig_down, &cases[i].seed};
    }
    const int failed = !cases || !tests || run_test_array("random graphs", tests, count);
    free(tests);
    free(cases);
    return failed;
}
