/* Shaders and indirect dispatches find sizes, parameters and counts in the device's own memory. These are
 * copied only if the host cannot map that memory, and then with barriers that validation does not check. */
#include "embed_host.h"
#include "rig.h"
#include "traffic.h"

#include <freshet/vulkan.h>
#include <string.h>

/* What is expected of a device that the host can map, and of one that it cannot. */
static const char *either(const char *mapped, const char *copied)
{
    return traffic_has_window() ? mapped : copied;
}

static int count_of(char letter)
{
    int count = 0;
    for (const char *at = traffic.submitted; *at; at++)
        count += *at == letter;
    return count;
}

/* The nearest command before or after `at`, in any submission, that is not a barrier for the host. */
static int neighbour(const char *at, int step)
{
    do
        at += step;
    while (at >= traffic.submitted && (*at == ' ' || *at == 'h'));
    return at < traffic.submitted ? '\0' : *at;
}

/* A copy over the bus stands between barriers, and the host has one too before it can read what came back. */
static void check_crossings(void)
{
    assert_int_equal(count_of('?'), 0);
    for (const char *at = traffic.submitted; *at; at++) {
        if (*at != 'U' && *at != 'R')
            continue;
        assert_false(traffic_has_window());
        assert_int_equal(neighbour(at, -1), 'b');
        assert_int_equal(neighbour(at, 1), 'b');
        if (*at == 'R')
            assert_true(!strncmp(at, "Rh ", 3) || !strncmp(at, "Rbh ", 4));
    }
    if (fr_device_get_info(test_device())->kind == FR_DEVICE_DISCRETE)
        assert_true(!traffic.far_bindings && !traffic.far_counts);
}

/* The commands of one run. The outputs' streams are made and cleared in a run before it. */
static const char *watch_run(fr_status expected)
{
    traffic.submitted[0] = '\0';
    assert_int_equal(fr_run(program, &error), expected);
    check_crossings();
    return traffic.submitted;
}

static void declare_sum(void)
{
    fr_output(g, "o",
              map(FR_I32, "o = a + n;", fr_point("a", fr_input(g, "a", FR_I32, 1)),
                  fr_point("n", fr_param(g, "n", FR_I32))));
}

TEST(the_table_is_uploaded_only_when_it_changes_and_apart_from_the_dispatches)
{
    declare_sum();
    compile(NULL);
    put("a", grid_list(FR_I32, 1, 2, 3));
    set("n", 10);
    run();
    assert_string_equal(watch_run(FR_OK), "bD bh ");
    set("n", 10);
    assert_string_equal(watch_run(FR_OK), "bD bh ");
    set("n", 20);
    assert_string_equal(watch_run(FR_OK), either("bD bh ", "bU bD bh "));
    assert_output("o", grid_list(FR_I32, 21, 22, 23));
    assert_string_equal(watch_run(FR_OK), "bD bh ");
    assert_int_equal(stats().recordings, 1);
}

TEST(results_follow_a_size_that_changes_and_comes_back)
{
    const fr_operand how = fr_stencil("a", fr_input(g, "a", FR_U32, 2), 1, 1);
    fr_output(g, "o", map(FR_U32, WEIGH_GLSL, how));
    compile(NULL);
    static const int widths[] = {20, 37, 20, 5};
    for (int i = 0; i < LENGTH(widths); i++) {
        const grid a = grid_between(FR_U32, fr_shape(widths[i], 9), 0, 1000, (uint64_t)i);
        put("a", a);
        run();
        assert_output("o", grid_weigh(a, how));
        assert_string_equal(watch_run(FR_OK), "bD bh ");
    }
}

/* A slab's origin is in the push constants, so all slabs have the same table. */
TEST(slabs_share_one_upload)
{
    limit_test_device(4096, 0, 0);
    fr_output(g, "o",
              map(FR_I32, "o = a + n;", fr_point("a", fr_input(g, "a", FR_I32, 2)),
                  fr_point("n", fr_param(g, "n", FR_I32))));
    compile(NULL);
    put("a", grid_new(FR_I32, fr_shape(40, 100)));
    set("n", 1);
    run();
    set("n", 7);
    watch_run(FR_OK);
    assert_true(count_of('D') > 3);
    assert_int_equal(count_of('U'), !traffic_has_window());
    assert_output("o", grid_between(FR_I32, fr_shape(40, 100), 7, 7, 0));
}

TEST(a_fault_comes_back_and_is_then_cleared)
{
    fr_value kept;
    const fr_value a = fr_input(g, "a", FR_U8, 1);
    fr_compact(g, fr_compact_desc(.keep = a, .capacity = fr_int(g, 2), FR_PAYLOADS({a, &kept})));
    fr_output(g, "o", map(FR_I32, "o = 2 * int(k);", fr_point("k", kept)));
    compile(NULL);
    put("a", grid_list(FR_U8, 1, 0, 0, 2));
    run();
    put("a", grid_list(FR_U8, 1, 4, 0, 2));
    watch_run(FR_ERROR_OVERFLOW);
    put("a", grid_list(FR_U8, 0, 0, 7, 0));
    watch_run(FR_OK);
    assert_true(count_of('I') > 0);
    assert_int_equal(count_of('U'), !traffic_has_window());
    assert_int_equal(count_of('R'), !traffic_has_window());
    assert_output("o", grid_list(FR_I32, 14));
}

/* Counts each element of `start` up until the first has reached "goal". */
static fr_value count_up(fr_value start, const char *glsl)
{
    const fr_value goal = fr_param(g, "goal", FR_I32);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 30)));
    const fr_value s = fr_loop_state(g, loop, start);
    fr_loop_until(g, loop, map(FR_I32, "o = int(s(0) >= goal);", fr_gather("s", s), fr_point("goal", goal)));
    fr_loop_next(g, s, map(FR_I32, glsl, fr_point("s", s)));
    fr_loop_end(g, loop);
    return fr_loop_result(g, s);
}

static void check_counting(const char *glsl)
{
    fr_output(g, "o", count_up(fr_input(g, "a", FR_I32, 1), glsl));
    compile(NULL);
    put("a", grid_list(FR_I32, 0, 100));
    set("goal", 1);
    run();
    /* An equal goal leaves the host's table as it was, though the stop has changed the device's. */
    static const int goals[] = {1, 5, 5, 0, 8};
    for (int i = 0; i < LENGTH(goals); i++) {
        set("goal", goals[i]);
        put("a", grid_list(FR_I32, 0, 100));
        watch_run(FR_OK);
        assert_int_equal(count_of('R') > 1, !traffic_has_window());
        assert_output("o", grid_list(FR_I32, goals[i], 100 + goals[i]));
    }
}

TEST(the_host_steers_a_loop_that_stops)
{
    check_counting("o = s + 1;");
    assert_true(count_of('I') > 0);
}

/* The kernel's loop has no bound that the scheduler can see, so the host reads each count to cut it up. */
TEST(the_host_paces_a_loop_that_stops)
{
    check_counting("while (o <= s) o++;");
}

TEST(a_fault_before_a_loop_outlasts_it)
{
    const fr_value a = fr_input(g, "a", FR_I32, 1);
    fr_value kept;
    fr_compact(g, fr_compact_desc(.keep = a, .capacity = fr_int(g, 2), FR_PAYLOADS({a, &kept})));
    fr_output(g, "o", count_up(kept, "o = s + 1;"));
    compile(NULL);
    set("goal", 4);
    put("a", grid_list(FR_I32, 1, 0, 7));
    run();
    put("a", grid_list(FR_I32, 1, 5, 7));
    watch_run(FR_ERROR_OVERFLOW);
    assert_output("o", grid_list(FR_I32, 4, 8));
}

static void check_sum(fr_program *adder, int32_t expected)
{
    int32_t sum = 0;
    assert_ok(fr_read(adder, "o", fr_array(FR_I32, &sum, 1), &error));
    assert_int_equal(sum, expected);
}

static void record_run(const host *vk, fr_program *adder, bool submits)
{
    VkCommandBuffer commands = host_begin(vk);
    fr_ticket ticket;
    assert_ok(fr_record(adder, commands, &ticket, &error));
    traffic.submitted[0] = '\0';
    if (submits)
        host_submit(vk, commands, VK_NULL_HANDLE, VK_NULL_HANDLE);
    must(vkQueueWaitIdle(vk->queue));
    assert_ok(fr_wait(adder, ticket, 0, &error));
}

TEST(the_callers_command_buffer_uploads_the_table_and_may_be_dropped)
{
    const host vk = host_open(true, false);
    fr_device *device;
    fr_program *adder;
    assert_ok(fr_device_adopt(fr_adopt_desc(.physical_device = vk.physical, .device = vk.device,
                                            .queue_family = vk.family, .queue = vk.queue),
                              &device, &error));
    declare_sum();
    assert_ok(fr_compile(device, g, NULL, &adder, &error));
    assert_ok(fr_write(adder, "a", fr_array(FR_I32, &(int32_t){1}, 1), &error));
    assert_ok(fr_set(adder, "n", 10, &error));
    record_run(&vk, adder, true);
    assert_string_equal(traffic.submitted, either("bDbh ", "bUbDbh "));
    check_sum(adder, 11);

    assert_ok(fr_set(adder, "n", 20, &error));
    record_run(&vk, adder, false);
    assert_ok(fr_run(adder, &error));
    check_sum(adder, 21);
    fr_program_destroy(adder);
    fr_device_destroy(device);
    host_close(&vk);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_table_is_uploaded_only_when_it_changes_and_apart_from_the_dispatches),
        RIG_TEST(results_follow_a_size_that_changes_and_comes_back),
        RIG_TEST(a_fault_comes_back_and_is_then_cleared),
        RIG_TEST(the_host_steers_a_loop_that_stops),
        RIG_TEST(the_host_paces_a_loop_that_stops),
        RIG_TEST(a_fault_before_a_loop_outlasts_it),
        RIG_TEST(slabs_share_one_upload),
        RIG_TEST(the_callers_command_buffer_uploads_the_table_and_may_be_dropped),
    };
    return RUN_TESTS(tests);
}
