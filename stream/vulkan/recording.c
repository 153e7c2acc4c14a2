/* Command lists: recorded once, then submitted, awaited and timed any number of times. */
#include "stream/vulkan/objects.h"

#include <stdlib.h>

struct recording {
    fr_device *device;
    device_queue *queue;
    VkCommandPool pool; /* its own, so that threads record without a lock */
    VkCommandBuffer commands;
    VkDescriptorPool descriptors;
    VkDescriptorSet *sets;  /* by command */
    VkQueryPool timestamps; /* two for each timed command */
    VkFence done;
    bool pending, has_run;
    int count, timed_count;
    int timed[]; /* indices of commands */
};

static fr_status check(const recording *list, VkResult result, fr_error *error)
{
    return fr_vulkan_check(list->device, result, "record commands", error);
}

static fr_status create_objects(recording *list, uint32_t queries, fr_error *error)
{
    VkDevice device = list->device->handle;
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = list->queue->family};
    TRY(check(list, CREATE(vkCreateCommandPool, device, &pool, &list->pool), error));
    const VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                .commandPool = list->pool,
                                                .commandBufferCount = 1};
    TRY(check(list, vkAllocateCommandBuffers(device, &buffer, &list->commands), error));
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    TRY(check(list, CREATE(vkCreateFence, device, &fence, &list->done), error));
    const VkQueryPoolCreateInfo stamps = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                          .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                          .queryCount = queries};
    return queries ? check(list, CREATE(vkCreateQueryPool, device, &stamps, &list->timestamps), error)
                   : FR_OK;
}

static fr_status record(recording *list, const command *commands, bool timed, fr_error *error)
{
    for (int i = 0; timed && i < list->count; i++)
        if (commands[i].kind == COMMAND_DISPATCH)
            list->timed[list->timed_count++] = i;
    const uint32_t queries = 2 * (uint32_t)list->timed_count;
    TRY(create_objects(list, queries, error));
    TRY(fr_descriptors_create(list->device, commands, list->count, &list->descriptors, list->sets, error));

    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    TRY(check(list, vkBeginCommandBuffer(list->commands, &begin), error));
    if (queries)
        vkCmdResetQueryPool(list->commands, list->timestamps, 0, queries);
    const command_target target = {list->commands, list->queue == &list->device->transfer, list->timestamps};
    fr_write_commands(target, commands, list->sets, list->count);
    return check(list, vkEndCommandBuffer(list->commands), error);
}

fr_status fr_recording_create(fr_device *device, const command *commands, int count, recording_kind kind,
                              recording **result, fr_error *error)
{
    *result = NULL;
    const bool timed = kind == RECORD_TIMED && device->physical.timestamp_bits;
    recording *list = calloc(1, sizeof *list + (timed ? (size_t)count * sizeof *list->timed : 0));
    if (!list)
        return out_of_host_memory("record commands", error);
    list->device = device;
    list->queue = kind == RECORD_TRANSFER && device->transfer.handle ? &device->transfer : &device->compute;
    list->count = count;
    list->sets = calloc((size_t)count + 1, sizeof(VkDescriptorSet));
    const fr_status status =
        list->sets ? record(list, commands, timed, error) : out_of_host_memory("record commands", error);
    if (status == FR_OK)
        *result = list;
    else
        fr_recording_destroy(list);
    return status;
}

void fr_recording_copy(const recording *list, const command *commands, VkCommandBuffer target)
{
    fr_write_commands((command_target){.out = target}, commands, list->sets, list->count);
}

void fr_recording_destroy(recording *list)
{
    if (!list)
        return;
    fr_recording_wait(list, NULL);
    VkDevice device = list->device->handle;
    vkDestroyCommandPool(device, list->pool, NULL);
    vkDestroyDescriptorPool(device, list->descriptors, NULL);
    vkDestroyQueryPool(device, list->timestamps, NULL);
    vkDestroyFence(device, list->done, NULL);
    free(list->sets);
    free(list);
}

static fr_status submit(recording *list, VkFence fence, fr_error *error)
{
    const VkSubmitInfo work = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &list->commands};
    TRY(fr_queue_submit(list->device, list->queue, &work, fence, error));
    list->has_run = true;
    return FR_OK;
}

fr_status fr_recording_queue(recording *list, fr_error *error)
{
    return submit(list, VK_NULL_HANDLE, error);
}

fr_status fr_recording_submit(recording *list, fr_error *error)
{
    TRY(fr_recording_wait(list, error));
    TRY(fr_vulkan_check(list->device, vkResetFences(list->device->handle, 1, &list->done), "submit commands",
                        error));
    TRY(submit(list, list->done, error));
    list->pending = true;
    return FR_OK;
}

fr_status fr_recording_wait_for(recording *list, double seconds, fr_error *error)
{
    if (!list->pending)
        return FR_OK;
    const uint64_t nanoseconds = seconds >= 0 && seconds < 1e9 ? (uint64_t)(seconds * 1e9) : UINT64_MAX;
    const VkResult result = vkWaitForFences(list->device->handle, 1, &list->done, VK_TRUE, nanoseconds);
    if (result == VK_TIMEOUT)
        return FR_ERROR_TIMEOUT;
    /* Whoever is told of a failure may free what the commands use. */
    if (result != VK_SUCCESS)
        fr_queue_drain(list->device, list->queue);
    list->pending = false;
    return fr_vulkan_check(list->device, result, "finish commands", error);
}

fr_status fr_recording_wait(recording *list, fr_error *error)
{
    return fr_recording_wait_for(list, FR_FOREVER, error);
}

fr_status fr_recording_times(recording *list, double *seconds, fr_error *error)
{
    for (int i = 0; i < list->count; i++)
        seconds[i] = 0;
    if (!list->timestamps || !list->has_run)
        return FR_OK;
    fr_device *device = list->device;
    /* MoltenVK refines the period as it runs. */
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device->physical.handle, &properties);
    const uint64_t valid = UINT64_MAX >> (64 - device->physical.timestamp_bits);
    for (int i = 0; i < list->timed_count; i++) {
        uint64_t ticks[2];
        const VkResult result =
            vkGetQueryPoolResults(device->handle, list->timestamps, 2 * (uint32_t)i, 2, sizeof ticks, ticks,
                                  sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        TRY(fr_vulkan_check(device, result, "read timestamps", error));
        seconds[list->timed[i]] =
            (double)((ticks[1] - ticks[0]) & valid) * properties.limits.timestampPeriod * 1e-9;
    }
    return FR_OK;
}
