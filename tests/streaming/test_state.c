/* State that a program keeps from one run to the next. */
#include "rig.h"

/* sum = x in the first run, and grows by `k` times x in each. `before` is what a run found. */
static void build_sum(void)
{
    const fr_value x = fr_input(g, "x", FR_I32, 1), sum = fr_state(g, "sum", x);
    fr_state_next(g, sum,
                  map(FR_I32, "o = s + k * x;", fr_point("s", sum), fr_point("x", x),
                      fr_point("k", fr_param(g, "k", FR_I32))));
    fr_output(g, "before", sum);
    compile_all();
    set("k", 10);
    put("x", grid_list(FR_I32, 1, 2, 3));
}

TEST(a_state_starts_as_its_initial_value_and_carries_on)
{
    build_sum();
    for (int i = 0; i < 5; i++) {
        run();
        assert_output("before", grid_list(FR_I32, 1 + 10 * i, 2 + 20 * i, 3 + 30 * i));
        assert_output("sum", grid_list(FR_I32, 11 + 10 * i, 22 + 20 * i, 33 + 30 * i));
    }
    assert_int_equal(stats().recordings, 2);
}

TEST(a_state_is_set_and_reset)
{
    build_sum();
    put("sum", grid_list(FR_I32, 100, 200, 300));
    assert_output("sum", grid_list(FR_I32, 100, 200, 300));
    run();
    assert_output("sum", grid_list(FR_I32, 110, 220, 330));
    assert_ok(fr_reset(program, "sum", &error));
    assert_fails(fr_read(program, "sum", fr_array(FR_I32, (int32_t[3]){0}, 3), &error), FR_ERROR_ARGUMENT,
                 "state \"sum\" has no result");
    run();
    assert_grid(get("sum", FR_I32), grid_list(FR_I32, 11, 22, 33));
    assert_fails(fr_reset(program, "x", &error), FR_ERROR_ARGUMENT, "no state named \"x\"; it has \"sum\"");
    assert_fails(fr_bind(program, "sum", NULL, &error), FR_ERROR_ARGUMENT, "no input or output named");
    assert_fails(fr_set(program, "sum", 1, &error), FR_ERROR_ARGUMENT, "no parameter named");
}

TEST(a_new_size_needs_a_reset)
{
    build_sum();
    run();
    put("x", grid_list(FR_I32, 7));
    run_fails(FR_ERROR_SIZE, "state \"sum\" has size 3, but this run needs size 1; call fr_reset");
    assert_output("sum", grid_list(FR_I32, 11, 22, 33));
    assert_ok(fr_reset(program, NULL, &error));
    assert_ok(fr_run(program, &error));
    assert_grid(get("sum", FR_I32), grid_list(FR_I32, 77));
}

TEST(states_are_updated_together)
{
    const fr_value x = fr_input(g, "x", FR_U8, 1);
    const fr_value older = fr_state(g, "older", x), newer = fr_state(g, "newer", x);
    fr_state_next(g, older, newer);
    fr_state_next(g, newer, x);
    fr_output(g, "delayed", older);
    fr_output(g, "first", fr_state(g, "kept", x));
    compile_all();
    for (int i = 1; i < 7; i++) {
        put("x", grid_list(FR_U8, i, 2 * i));
        run();
        const int delayed = i > 2 ? i - 2 : 1;
        assert_output("delayed", grid_list(FR_U8, delayed, 2 * delayed));
        assert_output("first", grid_list(FR_U8, 1, 2));
    }
}

static void build_simulation(void)
{
    const fr_value field = fr_state(g, "field", fr_input(g, "start", FR_U32, 2));
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_I32)));
    const fr_value s = fr_loop_state(g, loop, field);
    fr_loop_next(g, s, map(FR_U32, WEIGH_GLSL, fr_stencil("a", s, 1, 1)));
    fr_loop_end(g, loop);
    fr_state_next(g, field, fr_loop_result(g, s));
}

static bool refuse(void *user, double done)
{
    (void)user;
    return done < 0.5;
}

TEST(a_simulation_resumes_and_survives_a_cancellation)
{
    build_simulation();
    compile(fr_compile_desc(.submit_microseconds = 1));
    const grid start = grid_random(FR_U32, fr_shape(13, 7), 1);
    put("start", start);
    set("steps", 60);
    run();
    const grid whole = get("field", FR_U32);

    assert_ok(fr_reset(program, NULL, &error));
    set("steps", 20);
    run();
    fr_program_on_progress(program, refuse, NULL);
    run_fails(FR_ERROR_CANCELLED, "cancelled");
    fr_program_on_progress(program, NULL, NULL);
    fr_ticket ticket;
    assert_ok(fr_submit(program, &ticket, &error));
    assert_ok(fr_submit(program, &ticket, &error));
    assert_output("field", whole);
}

static void assert_rejected(const char *part)
{
    assert_fails(fr_graph_status(g, &error), FR_ERROR_GRAPH, part);
    new_graph();
}

TEST(mistakes_in_the_graph)
{
    fr_state(g, "x", fr_input(g, "x", FR_F32, 1));
    assert_rejected("the name \"x\" is taken");
    fr_state(g, "s", (fr_value){0});
    assert_rejected("a state's initial value is the null value");
    fr_state_next(g, fr_float(g, 1), fr_float(g, 2));
    assert_rejected("not a value that fr_state returned");
    fr_state_next(g, fr_state(g, "s", fr_float(g, 1)), fr_int(g, 2));
    assert_rejected("state \"s\" is f32 of rank 0, but its next value is i32 of rank 0");
    const fr_value twice = fr_state(g, "s", fr_float(g, 1));
    fr_state_next(g, twice, fr_float(g, 2));
    fr_state_next(g, twice, fr_float(g, 3));
    assert_rejected("already has a next value");
    fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 2)));
    fr_state(g, "s", fr_float(g, 1));
    assert_rejected("declare it before the loop");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_state_starts_as_its_initial_value_and_carries_on),
        RIG_TEST(a_state_is_set_and_reset),
        RIG_TEST(a_new_size_needs_a_reset),
        RIG_TEST(states_are_updated_together),
        RIG_TEST(a_simulation_resumes_and_survives_a_cancellation),
        RIG_TEST(mistakes_in_the_graph),
    };
    return RUN_TESTS(tests);
}
