/* What a healthy driver and the validation layer cannot show: failed allocations, a lost device and host
 * barriers. The Vulkan functions defined here stand in for the loader's, and pass calls on to the device. */
#include "stream/vulkan/objects.h"
#include "support.h"

static int allocations_to_fail, host_barriers;
static uint32_t last_type;
static VkResult next_submission;
static fr_device *device;

#define REAL(function) ((PFN_##function)vkGetDeviceProcAddr(device->handle, #function))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
VKAPI_ATTR VkResult VKAPI_CALL vkAllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                                                const VkAllocationCallbacks *host, VkDeviceMemory *memory)
{
    last_type = info->memoryTypeIndex;
    if (!allocations_to_fail)
        return REAL(vkAllocateMemory)(handle, info, host, memory);
    allocations_to_fail--;
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
}

VKAPI_ATTR VkResult VKAPI_CALL vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *work,
                                             VkFence fence)
{
    const VkResult result = next_submission;
    next_submission = VK_SUCCESS;
    return result == VK_SUCCESS ? REAL(vkQueueSubmit)(queue, count, work, fence) : result;
}

VKAPI_ATTR void VKAPI_CALL vkCmdPipelineBarrier(VkCommandBuffer out, VkPipelineStageFlags from,
                                                VkPipelineStageFlags to, VkDependencyFlags flags,
                                                uint32_t count, const VkMemoryBarrier *barriers,
                                                uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                                                uint32_t image_count, const VkImageMemoryBarrier *images)
{
    const VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    host_barriers += to & VK_PIPELINE_STAGE_HOST_BIT && (barriers->srcAccessMask & writes) == writes &&
                     barriers->dstAccessMask & VK_ACCESS_HOST_READ_BIT;
    const PFN_vkCmdPipelineBarrier real = REAL(vkCmdPipelineBarrier);
    real(out, from, to, flags, count, barriers, buffer_count, buffers, image_count, images);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static fr_stream *start(fr_device_flags flags)
{
    allocations_to_fail = host_barriers = 0;
    device = new_test_device(flags);
    fr_stream *stream;
    assert_ok(fr_stream_create(device, FR_I32, (fr_shape){0}, &stream, &error));
    fr_device_destroy(device);
    return stream;
}

static void downloads_behind_a_run_pass_a_host_barrier(void **state)
{
    (void)state;
    const fr_device_flags ways[] = {0, FR_DEVICE_STAGED};
    for (int i = 0; i < COUNT_OF(ways); i++) {
        fr_stream *stream = start(ways[i]);
        host_barriers = 0;
        assert_ok(fr_stream_download(fr_stream_hold(stream), fr_scalar(FR_I32, &(int32_t){0}), &error));
        assert_int_equal(host_barriers, 1);
        fr_stream_let_go(stream);
        fr_stream_destroy(stream);
    }
}

static void a_full_heap_passes_to_the_next_type(void **state)
{
    (void)state;
    fr_stream *stream = start(0);
    /* Lavapipe has one memory type, so a better one is made up, whose allocation fails. */
    VkPhysicalDeviceMemoryProperties *memory = &device->physical.memory;
    const uint32_t real = last_type, invented = memory->memoryTypeCount++;
    memory->memoryTypes[invented] = memory->memoryTypes[real];
    memory->memoryTypes[invented].propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    memory->memoryTypes[real].propertyFlags = 0;
    allocations_to_fail = 1;
    allocation place;
    const VkMemoryRequirements needs = {4 << 20, 256, 1U << real | 1U << invented};
    assert_ok(fr_memory_allocate(device, MEMORY_DEVICE, &needs, &place, &error));
    assert_int_equal(allocations_to_fail, 0);
    assert_int_equal(last_type, real);
    fr_memory_free(device, &place);
    fr_stream_destroy(stream);
}

static void the_device_survives_running_out_of_memory(void **state)
{
    (void)state;
    fr_stream *stream = start(FR_DEVICE_STAGED), *large;
    allocations_to_fail = 1000;
    assert_fails(fr_stream_create(device, FR_U8, fr_shape(1 << 22), &large, &error), FR_ERROR_MEMORY,
                 "4194304 bytes: out of device memory");
    assert_null(large);
    int32_t value = 5;
    assert_fails(fr_stream_upload(stream, fr_scalar(FR_I32, &value), &error), FR_ERROR_MEMORY, "memory");
    allocations_to_fail = 0;
    next_submission = VK_ERROR_OUT_OF_HOST_MEMORY;
    assert_fails(fr_stream_upload(stream, fr_scalar(FR_I32, &value), &error), FR_ERROR_MEMORY, "submit");
    assert_ok(fr_stream_download(stream, fr_scalar(FR_I32, &value), &error));
    assert_int_equal(value, 0);

    device->physical.max_allocations = device->pool_count;
    assert_fails(fr_stream_create(device, FR_U8, fr_shape(1 << 22), &large, &error), FR_ERROR_LIMIT,
                 "destroy unused streams");
    fr_stream_destroy(stream);
}

static void a_lost_device_stays_lost(void **state)
{
    (void)state;
    const fr_device_flags ways[] = {0, FR_DEVICE_STAGED};
    for (int i = 0; i < COUNT_OF(ways); i++) {
        fr_stream *stream = start(ways[i]), *other;
        next_submission = VK_ERROR_DEVICE_LOST;
        int32_t value = 5;
        assert_fails(fr_stream_upload(fr_stream_hold(stream), fr_scalar(FR_I32, &value), &error),
                     FR_ERROR_DEVICE, "lost");
        fr_stream_let_go(stream);
        assert_fails(fr_stream_download(stream, fr_scalar(FR_I32, &value), &error), FR_ERROR_DEVICE, "lost");
        assert_int_equal(value, 5);
        assert_fails(fr_stream_create(device, FR_U8, fr_shape(1), &other, &error), FR_ERROR_DEVICE, "lost");
        fr_stream_destroy(stream);
    }
}

/* A wait on a lost device may succeed. */
static void a_run_in_flight_is_lost_with_the_device(void **state)
{
    (void)state;
    fr_stream *stream = start(0);
    fr_graph *g = fr_graph_create("copy");
    fr_output(g, "o", fr_input(g, "a", FR_I32, 0));
    fr_program *program;
    fr_ticket first;
    assert_ok(fr_compile(device, g, NULL, &program, &error));
    assert_ok(fr_bind(program, "a", stream, &error));
    assert_ok(fr_submit(program, &first, &error));
    next_submission = VK_ERROR_DEVICE_LOST;
    assert_fails(fr_submit(program, &(fr_ticket){0}, &error), FR_ERROR_DEVICE, "lost");
    assert_fails(fr_wait(program, first, FR_FOREVER, &error), FR_ERROR_DEVICE, "lost");
    fr_program_destroy(program);
    fr_graph_destroy(g);
    fr_stream_destroy(stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(downloads_behind_a_run_pass_a_host_barrier),
        cmocka_unit_test(a_full_heap_passes_to_the_next_type),
        cmocka_unit_test(the_device_survives_running_out_of_memory),
        cmocka_unit_test(a_lost_device_stays_lost),
        cmocka_unit_test(a_run_in_flight_is_lost_with_the_device),
    };
    return RUN_TESTS(tests);
}
