/* The host moves frames while a run is on the device. The Vulkan functions defined here stand in for the
 * loader's, and make a run last for as long as the test likes. */
#include "rig.h"
#include "stream/vulkan/objects.h"

static bool stalled;
static VkFence behind[64]; /* submitted for compute since the stall began */
static int behind_count, blocked, transfers;

#define REAL(function) ((PFN_##function)vkGetDeviceProcAddr(test_device()->handle, #function))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
VKAPI_ATTR VkResult VKAPI_CALL vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *work,
                                             VkFence fence)
{
    transfers += queue != test_device()->compute.handle;
    if (stalled && fence && queue == test_device()->compute.handle && behind_count < LENGTH(behind))
        behind[behind_count++] = fence;
    return REAL(vkQueueSubmit)(queue, count, work, fence);
}

VKAPI_ATTR VkResult VKAPI_CALL vkWaitForFences(VkDevice device, uint32_t count, const VkFence *fences,
                                               VkBool32 all, uint64_t timeout)
{
    for (int i = 0; stalled && i < behind_count; i++) {
        if (behind[i] == *fences && timeout != UINT64_MAX)
            return VK_TIMEOUT;
        blocked += behind[i] == *fences;
    }
    return REAL(vkWaitForFences)(device, count, fences, all, timeout);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static fr_ticket submit_frame(int number)
{
    fr_ticket ticket;
    put("x", grid_list(FR_I32, number, -number));
    assert_ok(fr_submit(program, &ticket, &error));
    return ticket;
}

/* The run with ticket 1 can finish, and that with ticket 2 cannot. */
static void stall_the_second_frame(void)
{
    stalled = false;
    behind_count = blocked = 0;
    fr_output(g, "y", map(FR_I32, "o = 2 * x;", fr_point("x", fr_input(g, "x", FR_I32, 1))));
    compile(NULL);
    submit_frame(1);
    stalled = true;
    submit_frame(2);
}

TEST(frames_come_and_go_beside_a_run)
{
    fr_device *device = test_device();
    if (!device->unified && !device->transfer.handle)
        skip(); /* copies share the only queue */
    stall_the_second_frame();
    transfers = 0;
    assert_ok(fr_wait(program, 1, FR_FOREVER, &error));
    assert_output("y", grid_list(FR_I32, 2, -2));
    submit_frame(3);
    assert_int_equal(blocked, 0);
    assert_true(device->unified || transfers >= 2);
}

TEST(a_transfer_waits_for_a_run_that_uses_its_stream)
{
    stall_the_second_frame();
    stalled = false;
    fr_stream *stream = stream_of(grid_list(FR_I32, 5));
    stalled = true;
    assert_ok(fr_bind(program, "x", stream, &error));
    assert_ok(fr_submit(program, &(fr_ticket){0}, &error));
    blocked = 0;
    assert_ok(fr_stream_upload(stream, fr_array(FR_I32, &(int32_t){6}, 1), &error));
    assert_true(blocked > 0);
    assert_ok(fr_wait(program, 3, FR_FOREVER, &error));
    assert_output("y", grid_list(FR_I32, 10));
}

TEST(a_wait_that_times_out_can_be_repeated)
{
    stall_the_second_frame();
    assert_ok(fr_wait(program, 1, FR_FOREVER, &error));
    assert_fails(fr_wait(program, 2, 0, &error), FR_ERROR_TIMEOUT, "ticket 2 is not done");
    assert_fails(fr_wait(program, 2, 0.01, &error), FR_ERROR_TIMEOUT, "ticket 2 is not done");
    assert_output("y", grid_list(FR_I32, 2, -2));
    stalled = false;
    fr_status status;
    while ((status = fr_wait(program, 2, 0, &error)) == FR_ERROR_TIMEOUT)
        continue;
    assert_ok(status);
    assert_output("y", grid_list(FR_I32, 4, -4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(frames_come_and_go_beside_a_run),
        RIG_TEST(a_transfer_waits_for_a_run_that_uses_its_stream),
        RIG_TEST(a_wait_that_times_out_can_be_repeated),
    };
    return RUN_TESTS(tests);
}
