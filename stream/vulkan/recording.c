/* Command lists: recorded once, then submitted, awaited and timed any number of times. */
#include "stream/vulkan/objects.h"

#include <stdlib.h>

struct recording {
    fr_device *device;
    VkCommandPool pool; /* its own, so that threads record without a lock */
    VkCommandBuffer commands;
    VkDescriptorPool descriptors;
    VkQueryPool timestamps; /* two for each timed command */
    VkFence done;
    bool pending, has_run;
    int count, timed_count;
    int timed[]; /* indices of commands */
};

/* Indirect reads are on both sides of a barrier, since a later dispatch may overwrite their counts. */
static const VkPipelineStageFlags device_stages = VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT |
                                                  VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT |
                                                  VK_PIPELINE_STAGE_TRANSFER_BIT;

static void record_barrier(VkCommandBuffer out, VkPipelineStageFlags stages, VkAccessFlags access)
{
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = access,
    };
    vkCmdPipelineBarrier(out, device_stages, stages, 0, 1, &barrier, 0, NULL, 0, NULL);
}

/* Each stamp waits for all earlier work, so dispatches that overlap are not counted twice. */
static void record_timestamp(const recording *list, int query)
{
    if (list->timestamps)
        vkCmdWriteTimestamp(list->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, list->timestamps,
                            (uint32_t)query);
}

static void record_dispatch(recording *list, const command *step, int index, VkDescriptorSet set)
{
    VkCommandBuffer out = list->commands;
    const pipeline *pipe = step->pipe;
    vkCmdBindPipeline(out, VK_PIPELINE_BIND_POINT_COMPUTE, pipe->handle);
    if (set)
        vkCmdBindDescriptorSets(out, VK_PIPELINE_BIND_POINT_COMPUTE, pipe->layout, 0, 1, &set, 0, NULL);
    vkCmdPushConstants(out, pipe->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof step->push, step->push);
    record_timestamp(list, 2 * list->timed_count);
    if (step->indirect)
        vkCmdDispatchIndirect(out, step->indirect->handle, step->indirect_offset);
    else
        vkCmdDispatch(out, step->groups[0], step->groups[1], step->groups[2]);
    record_timestamp(list, 2 * list->timed_count + 1);
    if (list->timestamps)
        list->timed[list->timed_count++] = index;
}

static void record_command(recording *list, const command *step, int index, VkDescriptorSet set)
{
    VkCommandBuffer out = list->commands;
    switch (step->kind) {
    case COMMAND_DISPATCH:
        record_dispatch(list, step, index, set);
        break;
    case COMMAND_COPY:
        if (step->bytes)
            vkCmdCopyBuffer(out, step->from->handle, step->to->handle, 1,
                            &(VkBufferCopy){step->from_offset, step->to_offset, step->bytes});
        break;
    case COMMAND_FILL:
        if (step->bytes)
            vkCmdFillBuffer(out, step->to->handle, step->to_offset, step->bytes, 0);
        break;
    case COMMAND_BARRIER:
        record_barrier(out, device_stages,
                       VK_ACCESS_INDIRECT_COMMAND_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT |
                           VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT |
                           VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
        break;
    case COMMAND_HOST_BARRIER:
        record_barrier(out, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
        break;
    }
}

static fr_status check(const recording *list, VkResult result, fr_error *error)
{
    return fr_vulkan_check(list->device, result, "record commands", error);
}

static fr_status create_objects(recording *list, uint32_t queries, fr_error *error)
{
    VkDevice device = list->device->handle;
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = list->device->physical.queue_family};
    TRY(check(list, vkCreateCommandPool(device, &pool, NULL, &list->pool), error));
    const VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                .commandPool = list->pool,
                                                .commandBufferCount = 1};
    TRY(check(list, vkAllocateCommandBuffers(device, &buffer, &list->commands), error));
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    TRY(check(list, vkCreateFence(device, &fence, NULL, &list->done), error));
    const VkQueryPoolCreateInfo stamps = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                          .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                          .queryCount = queries};
    return queries ? check(list, vkCreateQueryPool(device, &stamps, NULL, &list->timestamps), error) : FR_OK;
}

static fr_status record(recording *list, const command *commands, bool timed, VkDescriptorSet *sets,
                        fr_error *error)
{
    uint32_t queries = 0;
    if (timed && list->device->physical.timestamp_bits)
        for (int i = 0; i < list->count; i++)
            queries += commands[i].kind == COMMAND_DISPATCH ? 2 : 0;
    TRY(create_objects(list, queries, error));
    TRY(fr_descriptors_create(list->device, commands, list->count, &list->descriptors, sets, error));

    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    TRY(check(list, vkBeginCommandBuffer(list->commands, &begin), error));
    if (queries)
        vkCmdResetQueryPool(list->commands, list->timestamps, 0, queries);
    for (int i = 0; i < list->count; i++)
        record_command(list, &commands[i], i, sets[i]);
    return check(list, vkEndCommandBuffer(list->commands), error);
}

fr_status fr_recording_create(fr_device *device, const command *commands, int count, bool timed,
                              recording **result, fr_error *error)
{
    *result = NULL;
    recording *list = calloc(1, sizeof *list + (timed ? (size_t)count * sizeof *list->timed : 0));
    if (!list)
        return out_of_host_memory("record commands", error);
    list->device = device;
    list->count = count;
    VkDescriptorSet *sets = calloc((size_t)count + 1, sizeof(VkDescriptorSet));
    const fr_status status =
        sets ? record(list, commands, timed, sets, error) : out_of_host_memory("record commands", error);
    free(sets);
    if (status == FR_OK)
        *result = list;
    else
        fr_recording_destroy(list);
    return status;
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
    free(list);
}

fr_status fr_recording_submit(recording *list, fr_error *error)
{
    fr_device *device = list->device;
    TRY(fr_recording_wait(list, error));
    /* A driver need not report a loss twice, and later results would be garbage. */
    VkResult result = device->lost ? VK_ERROR_DEVICE_LOST : vkResetFences(device->handle, 1, &list->done);
    if (result == VK_SUCCESS) {
        const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                   .commandBufferCount = 1,
                                   .pCommandBuffers = &list->commands};
        pthread_mutex_lock(&device->queue_lock);
        result = vkQueueSubmit(device->queue, 1, &info, list->done);
        pthread_mutex_unlock(&device->queue_lock);
    }
    list->pending = result == VK_SUCCESS;
    list->has_run = false;
    return fr_vulkan_check(device, result, "submit commands", error);
}

fr_status fr_recording_wait(recording *list, fr_error *error)
{
    if (!list->pending)
        return FR_OK;
    const VkResult result = vkWaitForFences(list->device->handle, 1, &list->done, VK_TRUE, UINT64_MAX);
    list->has_run = result == VK_SUCCESS;
    list->pending = result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST;
    return fr_vulkan_check(list->device, result, "finish commands", error);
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
