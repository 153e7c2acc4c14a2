/* Data beyond a binding, an allocation or the budget gives the answer that it gives within them. */
#include "rig.h"
#include "trials.h"

#include "stream/backend.h"

#include <stdlib.h>
#include <string.h>

/* A trial's input is about 56 KiB. */
enum { KIB = 1024 };

static outcome try_on(const trial *t, fr_device *device, const fr_compile_desc *schedule, fr_stats *used)
{
    fr_graph *graph = trial_graph(t);
    fr_program *compiled;
    outcome result;
    assert_ok(fr_compile(device, graph, schedule, &compiled, &error));
    assert_ok(run_trial(t, compiled, 0, t->shape.size[t->shape.rank - 1], &result, &error));
    *used = *fr_program_stats(compiled);
    fr_program_destroy(compiled);
    fr_graph_destroy(graph);
    return result;
}

static void expect_same(const trial *t, outcome got, outcome wanted)
{
    assert_memory_equal(&got.shape, &wanted.shape, sizeof got.shape);
    for (int64_t i = 0; i < count_elements(got.shape); i++)
        if (got.data[i] != wanted.data[i])
            fail_msg("\"%s\" differs at element %lld", t->name, (long long)i);
    free(got.data);
}

TEST(every_trial_crosses_slabs)
{
    fr_device *roomy = new_test_device(0);
    for (const trial *t = trials; t->name; t = next_trial(t)) {
        const fr_compile_desc *schedule =
            fr_compile_desc(.target = (t - trials) % 3 == 2 ? FR_TARGET_GPU : FR_TARGET_CPU);
        fr_stats whole, cut;
        const outcome wanted = try_on(t, roomy, PLAINEST, &whole);
        assert_int_equal(whole.host_bytes + whole.bytes_staged, 0);

        limit_test_device(17000, 40000, 0);
        expect_same(t, try_on(t, test_device(), schedule, &cut), wanted);
        assert_int_equal(cut.host_bytes, 0);

        limit_test_device(0, 0, 64 * KIB);
        expect_same(t, try_on(t, test_device(), schedule, &cut), wanted);
        assert_in_range(cut.device_bytes, 1, 64 * KIB);
        assert_true(cut.host_bytes >= 48 * KIB);
        free(wanted.data);
    }
    fr_device_destroy(roomy);
}

TEST(only_the_first_large_run_compiles)
{
    limit_test_device(4 * KIB, 0, 0);
    const fr_operand how = fr_stencil("a", fr_input(g, "a", FR_U32, 2), 1, 1);
    fr_output(g, "o", map(FR_U32, WEIGH_GLSL, how));
    compile(NULL);
    static const int heights[] = {20, 300, 33, 517, 20}, shaders[] = {1, 2, 2, 2, 2};
    for (int i = 0; i < LENGTH(heights); i++) {
        const grid a = grid_between(FR_U32, fr_shape(40, heights[i]), 0, 1000, 1);
        put("a", a);
        run();
        assert_output("o", grid_weigh(a, how));
        assert_int_equal(stats().shaders, shaders[i]);
    }
}

/* A minimal device has four storage bindings, and texel buffers of 65,536 elements. */
TEST(inputs_beyond_a_texel_buffer)
{
    limit_test_device(0, 0, 0);
    static const char *const names[] = {"a", "b", "c", "d", "e"};
    fr_operand inputs[LENGTH(names)];
    for (int i = 0; i < LENGTH(names); i++)
        inputs[i] = i ? fr_point(names[i], fr_input(g, names[i], FR_U32, 2))
                      : fr_stencil("a", fr_input(g, "a", FR_U32, 2), 1, 1);
    fr_output(
        g, "o",
        fr_map(g, fr_kernel_desc(.inputs = {inputs, LENGTH(inputs), sizeof *inputs},
                                 FR_OUTPUTS(fr_out("o", FR_U32)), .glsl = WEIGH_GLSL "o += b + c - d - e;")));
    compile(NULL);
    const grid a = grid_between(FR_U32, fr_shape(300, 300), 0, 1000, 1),
               rest = grid_random(FR_U32, a.shape, 2);
    for (int i = 0; i < LENGTH(names); i++)
        put(names[i], i ? rest : a);
    run();
    assert_output("o", grid_weigh(a, inputs[0]));
}

TEST(a_stream_spans_allocations)
{
    limit_test_device(0, 1000, 0);
    const grid data = grid_random(FR_VEC(FR_U8, 3), fr_shape(37, 11, 9), 1);
    fr_stream *zeros;
    assert_ok(fr_stream_create(test_device(), data.type, data.shape, &zeros, &error));
    assert_grid(grid_in(zeros), grid_new(data.type, data.shape));
    assert_grid(grid_in(stream_of(data)), data);
    fr_stream_destroy(zeros);
}

TEST(streams_move_to_the_host_and_back_as_the_budget_allows)
{
    limit_test_device(0, 0, 80 * KIB);
    const fr_operand how = fr_stencil("a", fr_input(g, "a", FR_U32, 2), 1, 1);
    fr_output(g, "o", map(FR_U32, WEIGH_GLSL, how));
    compile(NULL);
    const grid a = grid_between(FR_U32, fr_shape(64, 100), 0, 1000, 1);
    fr_stream *near = stream_of(a), *out = stream_of(a), *far = stream_of(a);
    assert_ok(fr_bind(program, "o", out, &error));
    for (int i = 0; i < 3; i++) {
        assert_ok(fr_bind(program, "a", i == 1 ? far : near, &error));
        run();
        assert_output("o", grid_weigh(a, how));
        assert_int_equal(stats().host_bytes, i == 1 ? 25 * KIB : 0);
        assert_true(fr_device_room(test_device()) > 0);
    }
}

static bool give_up(void *user, double done)
{
    (void)user;
    return done < 0.4;
}

TEST(a_run_in_slabs_can_be_cancelled_and_submitted)
{
    limit_test_device(0, 0, 16 * KIB);
    const fr_operand how = fr_stencil("a", fr_input(g, "a", FR_U32, 2), 1, 1);
    fr_output(g, "o", map(FR_U32, WEIGH_GLSL, how));
    compile(NULL);
    const grid a = grid_between(FR_U32, fr_shape(30, 200), 0, 1000, 1), b = grid_random(FR_U32, a.shape, 2);
    put("a", b);
    fr_program_on_progress(program, give_up, NULL);
    run_fails(FR_ERROR_CANCELLED, "cancelled");
    fr_program_on_progress(program, NULL, NULL);
    fr_ticket first, second;
    put("a", a);
    assert_ok(fr_submit(program, &first, &error));
    put("a", b);
    assert_ok(fr_submit(program, &second, &error));
    assert_ok(fr_wait(program, first, FR_FOREVER, &error));
    assert_output("o", grid_weigh(a, how));
    assert_contains(explain(), "stayed in host memory");
}

TEST(a_gather_at_a_constant_place_needs_no_pages)
{
    limit_test_device(256, 0, 0);
    const fr_value a = fr_input(g, "a", FR_U32, 1);
    fr_output(g, "o", map(FR_U32, "o = a(p);", fr_gather("a", a), fr_point("p", fr_int(g, 5))));
    compile(NULL);
    const grid table = grid_random(FR_U32, fr_shape(64 * 100), 1);
    put("a", table);
    run();
    assert_output("o", grid_scalar(FR_U32, table.data[5]));
}

TEST(what_cannot_be_paged_is_refused)
{
    limit_test_device(256, 0, 0);
    const fr_value a = fr_input(g, "a", FR_U32, 1), p = fr_input(g, "p", FR_U32, 0);
    fr_output(g, "o", map(FR_U32, "o = a(p);", fr_gather("a", a), fr_point("p", p)));
    compile(NULL);
    put("p", grid_scalar(FR_U32, 5));
    put("a", grid_new(FR_U32, fr_shape(64 * 100)));
    run_fails(FR_ERROR_LIMIT, "needs 100 bindings of at most 256 bytes (max_binding_bytes)");
    put("a", grid_list(FR_U32, 1, 2, 3, 4, 5, 6, 7));
    run();
    assert_output("o", grid_scalar(FR_U32, 6));

    fr_device *device;
    assert_fails(fr_device_create(fr_device_desc(.max_binding_bytes = 255), &device, &error),
                 FR_ERROR_ARGUMENT, "less than 256");
}

int main(int argc, char **argv)
{
    few_trials = argc > 1 && !strcmp(argv[1], "--few");
    const struct CMUnitTest tests[] = {
        RIG_TEST(every_trial_crosses_slabs),
        RIG_TEST(only_the_first_large_run_compiles),
        RIG_TEST(inputs_beyond_a_texel_buffer),
        RIG_TEST(a_stream_spans_allocations),
        RIG_TEST(streams_move_to_the_host_and_back_as_the_budget_allows),
        RIG_TEST(a_run_in_slabs_can_be_cancelled_and_submitted),
        RIG_TEST(a_gather_at_a_constant_place_needs_no_pages),
        RIG_TEST(what_cannot_be_paged_is_refused),
    };
    return RUN_TESTS(tests);
}
