/* Runs in flight: what a ticket keeps, and the order and bounds of waiting. */
#include "rig.h"

static void build_scale(void)
{
    fr_output(g, "y",
              map(FR_I32, "o = k * x;", fr_point("x", fr_input(g, "x", FR_I32, 1)),
                  fr_point("k", fr_param(g, "k", FR_I32))));
    compile(NULL);
}

static fr_ticket submit(void)
{
    fr_ticket ticket;
    assert_ok(fr_submit(program, &ticket, &error));
    return ticket;
}

static void await(fr_ticket ticket)
{
    assert_ok(fr_wait(program, ticket, FR_FOREVER, &error));
}

TEST(a_ticket_keeps_its_inputs_and_parameters)
{
    build_scale();
    for (int i = 1; i <= FR_MAX_TICKETS; i++) {
        put("x", grid_list(FR_I32, i, -i));
        set("k", 10 * i);
        assert_int_equal(submit(), i);
    }
    put("x", grid_list(FR_I32, 0, 1));
    assert_fails(fr_submit(program, &(fr_ticket){0}, &error), FR_ERROR_LIMIT, "call fr_wait for ticket 1");
    run();
    assert_output("y", grid_list(FR_I32, 0, 10 * FR_MAX_TICKETS));
    for (int i = 1; i <= FR_MAX_TICKETS; i++) {
        await(i);
        assert_output("y", grid_list(FR_I32, 10 * i * i, -10 * i * i));
    }
}

TEST(frames_in_flight_may_differ_in_size)
{
    build_scale();
    set("k", 1);
    for (int i = 1; i < 12; i++) {
        put("x", grid_random(FR_I32, fr_shape(i % 5), i));
        if (submit() < 3)
            continue;
        await(i - 2);
        assert_output("y", grid_random(FR_I32, fr_shape((i - 2) % 5), i - 2));
    }
}

TEST(the_callers_streams_take_turns_without_new_recordings)
{
    build_scale();
    set("k", 2);
    fr_stream *in[3], *out[3];
    for (int i = 0; i < 3; i++) {
        in[i] = stream_of(grid_list(FR_I32, 0));
        out[i] = stream_of(grid_list(FR_I32, 0));
    }
    for (int32_t i = 0; i < 12; i++) {
        assert_ok(fr_stream_upload(in[i % 3], fr_array(FR_I32, &i, 1), &error));
        assert_ok(fr_bind(program, "x", in[i % 3], &error));
        assert_ok(fr_bind(program, "y", out[i % 3], &error));
        await(submit() - 1);
        /* Without a wait, since a download comes after the runs that use its stream. */
        assert_grid(grid_in(out[i % 3]), grid_list(FR_I32, 2 * i));
    }
    assert_int_equal(stats().recordings, 3);
}

TEST(a_stream_may_be_destroyed_in_flight)
{
    build_scale();
    set("k", 3);
    for (int32_t i = 0; i < 80; i++) {
        fr_stream *stream;
        assert_ok(fr_stream_create(test_device(), FR_I32, fr_shape(1), &stream, &error));
        assert_ok(fr_stream_upload(stream, fr_array(FR_I32, &i, 1), &error));
        assert_ok(fr_bind(program, "x", stream, &error));
        const fr_ticket ticket = submit();
        assert_ok(fr_bind(program, "x", NULL, &error));
        fr_stream_destroy(stream);
        await(ticket);
        assert_output("y", grid_list(FR_I32, 3 * i));
    }
}

TEST(results_last_from_a_wait_to_the_next_start)
{
    build_scale();
    set("k", 2);
    put("x", grid_list(FR_I32, 1));
    const fr_array *one = fr_array(FR_I32, &(int32_t){0}, 1);
    await(0);
    const fr_ticket first = submit();
    assert_fails(fr_read(program, "y", one, &error), FR_ERROR_ARGUMENT, "call fr_wait");
    assert_fails(fr_wait(program, first + 1, 0, &error), FR_ERROR_ARGUMENT, "there is no ticket 2");
    set("k", 3);
    await(submit());
    await(first);
    assert_output("y", grid_list(FR_I32, 3));
    submit();
    assert_fails(fr_read(program, "y", one, &error), FR_ERROR_ARGUMENT, "before the next fr_submit");
    assert_fails(fr_submit(program, NULL, &error), FR_ERROR_ARGUMENT, "NULL");
    assert_fails(fr_submit(NULL, &(fr_ticket){0}, &error), FR_ERROR_ARGUMENT, "NULL");
    assert_fails(fr_wait(NULL, 0, 0, &error), FR_ERROR_ARGUMENT, "NULL");
}

TEST(a_fault_belongs_to_its_ticket)
{
    const fr_value x = fr_input(g, "x", FR_I32, 1);
    fr_output(g, "y",
              map(FR_I32, "o = x(k);", fr_stencil("x", x, 1), fr_point("k", fr_param(g, "k", FR_I32))));
    compile(fr_compile_desc(.flags = FR_CHECKED));
    put("x", grid_list(FR_I32, 1, 2, 3));
    const int offsets[] = {0, 2, -1};
    for (int i = 0; i < LENGTH(offsets); i++) {
        set("k", offsets[i]);
        submit();
    }
    assert_fails(fr_wait(program, 3, FR_FOREVER, &error), FR_ERROR_KERNEL, "reach");
    await(3);
    assert_output("y", grid_list(FR_I32, 1, 1, 2));
}

/* Counts up to `steps`, or until it reaches `stop` if that is not 0. */
static void build_counter(int stop)
{
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_I32)));
    const fr_value s = fr_loop_state(g, loop, fr_int(g, 0));
    fr_loop_next(g, s, map(FR_I32, "o = s + 1;", fr_point("s", s)));
    if (stop)
        fr_loop_until(g, loop, map(FR_I32, format("o = int(s == %d);", stop), fr_point("s", s)));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
    compile(fr_compile_desc(.steps_per_dispatch = 1, .submit_microseconds = 1));
}

TEST(runs_of_many_submissions)
{
    for (int stop = 0; stop <= 77; stop += 77) {
        new_graph();
        build_counter(stop);
        set("steps", 701);
        const fr_ticket first = submit();
        assert_true(stop || stats().submissions > 64);
        set("steps", 9);
        submit();
        await(first);
        assert_output("o", grid_scalar(FR_I32, stop ? stop : 701));
        await(first + 1);
        assert_output("o", grid_scalar(FR_I32, 9));
    }
}

static bool reenter(void *user, double done)
{
    (void)done;
    assert_fails(fr_run(program, &error), FR_ERROR_ARGUMENT, "its own progress callback");
    assert_fails(fr_set(program, "steps", 1, &error), FR_ERROR_ARGUMENT, "its own progress callback");
    assert_fails(fr_wait(program, 0, 0, &error), FR_ERROR_ARGUMENT, "its own progress callback");
    return --*(int *)user;
}

TEST(a_cancelled_submission_has_no_ticket)
{
    build_counter(0);
    set("steps", 101);
    const fr_ticket first = submit();
    fr_program_on_progress(program, reenter, &(int){3});
    assert_fails(fr_submit(program, &(fr_ticket){0}, &error), FR_ERROR_CANCELLED, "cancelled");
    assert_int_equal(submit(), first + 1);
    await(first + 1);
    assert_output("o", grid_scalar(FR_I32, 101));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_ticket_keeps_its_inputs_and_parameters),
        RIG_TEST(frames_in_flight_may_differ_in_size),
        RIG_TEST(the_callers_streams_take_turns_without_new_recordings),
        RIG_TEST(a_stream_may_be_destroyed_in_flight),
        RIG_TEST(results_last_from_a_wait_to_the_next_start),
        RIG_TEST(a_fault_belongs_to_its_ticket),
        RIG_TEST(runs_of_many_submissions),
        RIG_TEST(a_cancelled_submission_has_no_ticket),
    };
    return RUN_TESTS(tests);
}
