/* Under mpirun: ranks give a single device's answers, and fail together. Any failed check ends the job. */
#include "support.h"
#include "trials.h"

#include <freshet/mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, ranks;

static fr_program *compile_on(fr_device *device, fr_graph *graph, const fr_mpi_desc *desc)
{
    fr_program *program = NULL;
    assert_ok(fr_mpi_compile(MPI_COMM_WORLD, device, graph, desc, &program, &error));
    fr_graph_destroy(graph);
    return program;
}

static const trial *trial_named(const char *name)
{
    const trial *t = trials;
    while (strcmp(t->name, name) != 0)
        t++;
    return t;
}

/* Even; a first part thinner than a halo; an empty first part and a thin last one. */
enum { EVEN, THIN, EMPTY, SPLITS };

static int64_t bound(int split, int64_t layers, int before)
{
    if (!before || before == ranks || split == EVEN)
        return layers * before / ranks;
    return split == THIN ? 1 + 2 * (before - 1) : before == 1 ? 0 : layers - 3;
}

static outcome single_answer(const trial *t)
{
    fr_graph *graph = trial_graph(t);
    fr_program *program;
    outcome whole;
    assert_ok(fr_compile(test_device(), graph, PLAINEST, &program, &error));
    assert_ok(run_trial(t, program, 0, t->shape.size[t->shape.rank - 1], &whole, &error));
    fr_program_destroy(program);
    fr_graph_destroy(graph);
    return whole;
}

static void check_part(const trial *t, fr_program *program, int split, outcome whole)
{
    const int64_t size = t->shape.size[t->shape.rank - 1], from = bound(split, size, rank);
    outcome part;
    int64_t first, layers;
    assert_ok(run_trial(t, program, from, bound(split, size, rank + 1) - from, &part, &error));
    assert_ok(fr_output_part(program, "o", &first, &layers, &error));
    assert_int_equal(layers, whole.shape.rank ? whole.shape.size[whole.shape.rank - 1] : 1);
    const uint32_t *wanted = whole.data + first * (count_elements(whole.shape) / layers);
    for (int64_t i = 0; i < count_elements(part.shape); i++)
        if (part.data[i] != wanted[i])
            fail_msg("\"%s\" differs on rank %d of split %d, at element %lld", t->name, rank, split,
                     (long long)i);
    free(part.data);

    /* Either the parts make up the whole, or each rank has all of it. */
    int64_t held = count_elements(part.shape);
    MPI_Allreduce(MPI_IN_PLACE, &held, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    const bool reduced = t == trial_named("greatest") || t == trial_named("float sum");
    assert_int_equal(held, count_elements(whole.shape) * (reduced ? ranks : 1));
}

static void ranks_give_the_single_answer(void **state)
{
    (void)state;
    for (const trial *t = trials; t->name; t = next_trial(t)) {
        if (t->refusal)
            continue;
        const outcome whole = single_answer(t);
        fr_program *program = compile_on(test_device(), trial_graph(t), NULL);
        for (int split = 0; split < (ranks > 1 ? SPLITS : 1); split++)
            check_part(t, program, split, whole);
        fr_program_destroy(program);
        free(whole.data);
    }
}

/* Only a shuffle reviews so small a picture often. */
static void a_front_wakes_the_tiles_of_other_ranks(void **state)
{
    (void)state;
    const trial *t = trial_named("front");
    const outcome whole = single_answer(t);
    uint64_t skipped = 0;
    for (uint32_t seed = 1; seed <= 3; seed++) {
        fr_program *program = compile_on(test_device(), trial_graph(t),
                                         fr_mpi_desc(.compile = fr_compile_desc(.shuffle = seed)));
        for (int split = 0; split < (ranks > 1 ? SPLITS : 1); split++) {
            check_part(t, program, split, whole);
            skipped += fr_program_stats(program)->tiles_skipped;
        }
        fr_program_destroy(program);
    }
    MPI_Allreduce(MPI_IN_PLACE, &skipped, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
    assert_true(skipped > 0);
    free(whole.data);
}

static void halos_are_exchanged_for_blocks_of_steps_within_a_budget(void **state)
{
    (void)state;
    const trial *t = trial_named("steps");
    const outcome whole = single_answer(t);
    const uint64_t input_bytes = 96 * 601;
    for (int tight = 0; tight < 2; tight++) {
        limit_test_device(0, 0, tight && rank == ranks - 1 ? 48 << 10 : 0);
        fr_program *program = compile_on(test_device(), trial_graph(t), NULL);
        check_part(t, program, EVEN, whole);
        const fr_stats *stats = fr_program_stats(program);
        assert_in_range(stats->exchanges, ranks > 1, tight ? 43 : 43 / 4);
        /* Two values from two neighbours: a row for each step, rounded up to whole passes. */
        assert_true(stats->bytes_received <= 96 * 2 * 2 * 48);
        if (tight && rank == ranks - 1)
            assert_true(stats->host_bytes && stats->device_bytes <= 48 << 10);
        else
            assert_true(stats->device_bytes - stats->scratch_bytes <=
                        2 * (input_bytes / (uint64_t)ranks + 96));
        fr_program_destroy(program);
    }
    limit_test_device(0, 0, 0);
    free(whole.data);
}

static void whole_inputs_and_states(void **state)
{
    (void)state;
    fr_graph *g = fr_graph_create("lookup");
    const fr_value a = fr_input(g, "a", FR_U32, 1), table = fr_input(g, "table", FR_U32, 1);
    const fr_value sum = fr_state(g, "sum", a);
    fr_state_next(g, sum,
                  fr_formula(g, FR_U32, "sum(1) + table(int(a))", fr_stencil("sum", sum, 1), fr_point("a", a),
                             fr_gather("table", table)));
    fr_program *program = NULL;
    assert_fails(
        fr_mpi_compile(MPI_COMM_WORLD, test_device(), g, fr_mpi_desc(FR_WHOLE("tabel")), &program, &error),
        FR_ERROR_ARGUMENT, "no input \"tabel\"");
    program = compile_on(test_device(), g, fr_mpi_desc(FR_WHOLE("table")));

    const uint32_t all[] = {2, 0, 1, 1, 0, 2}, tens[] = {10, 20, 30}, twice[] = {41, 31, 40, 32, 42, 62};
    const int first = 6 * rank / ranks, count = 6 / ranks;
    uint32_t got[6];
    assert_ok(fr_write(program, "a", fr_array(FR_U32, all + first, count), &error));
    assert_ok(fr_write(program, "table", fr_array(FR_U32, tens, 3), &error));
    assert_ok(fr_run(program, &error));
    assert_ok(fr_run(program, &error));
    assert_ok(fr_read(program, "sum", fr_array(FR_U32, got, count), &error));
    assert_memory_equal(got, twice + first, (size_t)count * sizeof *got);
    fr_program_destroy(program);
}

static void what_needs_the_whole_is_refused(void **state)
{
    (void)state;
    for (const trial *t = trials; t->name; t++) {
        fr_graph *graph = trial_graph(t);
        fr_program *program = NULL;
        if (t->refusal)
            assert_fails(fr_mpi_compile(MPI_COMM_WORLD, test_device(), graph, NULL, &program, &error),
                         FR_ERROR_UNSUPPORTED, t->refusal);
        assert_null(program);
        fr_graph_destroy(graph);
    }
}

static bool stop_the_last_rank(void *user, double done)
{
    (void)user;
    return rank < ranks - 1 || done <= 0;
}

static void one_failure_is_every_ranks(void **state)
{
    (void)state;
    const bool last = rank == ranks - 1;
    char blamed[32];
    snprintf(blamed, sizeof blamed, "rank %d: ", ranks - 1);
    fr_device *device;
    assert_fails(fr_mpi_device_create(MPI_COMM_WORLD, fr_device_desc(.select = last ? "abacus" : NULL),
                                      &device, &error),
                 FR_ERROR_NO_DEVICE, blamed);

    const trial *t = trial_named("until");
    fr_graph *graph = trial_graph(t);
    fr_program *program;
    assert_fails(fr_mpi_compile(MPI_COMM_WORLD, last ? NULL : test_device(), graph, NULL, &program, &error),
                 FR_ERROR_ARGUMENT, blamed);
    const fr_mpi_desc *differing = fr_mpi_desc(.compile = fr_compile_desc(.flags = last ? FR_NO_FUSE : 0));
    if (ranks > 1)
        assert_fails(fr_mpi_compile(MPI_COMM_WORLD, test_device(), graph, differing, &program, &error),
                     FR_ERROR_ARGUMENT, "different plans");

    program = compile_on(test_device(), graph, NULL);
    static const uint32_t zeros[8];
    if (!last)
        assert_ok(fr_write(program, "a", fr_array(FR_U32, zeros, 4, 2), &error));
    assert_fails(fr_run(program, &error), FR_ERROR_ARGUMENT, blamed);
    assert_ok(fr_write(program, "a", fr_array(FR_U32, zeros, last ? 3 : 4, 2), &error));
    if (ranks > 1)
        assert_fails(fr_run(program, &error), FR_ERROR_SIZE, "a size that is not split");
    assert_fails(fr_submit(program, &(fr_ticket){0}, &error), FR_ERROR_UNSUPPORTED, "fr_run");

    outcome part;
    fr_program_on_progress(program, stop_the_last_rank, NULL);
    assert_fails(run_trial(t, program, 0, 100, &part, &error), FR_ERROR_CANCELLED, blamed);
    fr_program_on_progress(program, NULL, NULL);
    const outcome whole = single_answer(t);
    check_part(t, program, EVEN, whole);
    free(whole.data);
    fr_program_destroy(program);
}

int main(int argc, char **argv)
{
    few_trials = argc > 1 && !strcmp(argv[1], "--few");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_give_the_single_answer),
        cmocka_unit_test(halos_are_exchanged_for_blocks_of_steps_within_a_budget),
        cmocka_unit_test(a_front_wakes_the_tiles_of_other_ranks),
        cmocka_unit_test(whole_inputs_and_states),
        cmocka_unit_test(what_needs_the_whole_is_refused),
        cmocka_unit_test(one_failure_is_every_ranks),
    };
    int threads;
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threads);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int failed = RUN_TESTS(tests);
    MPI_Finalize();
    return failed;
}
