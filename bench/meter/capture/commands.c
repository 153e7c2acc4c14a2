/* Notes the commands that are recorded, and puts a stop on each side of a dispatch. */
#include "capture.h"

#include <string.h>

VkResult vkAllocateCommandBuffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                  VkCommandBuffer *buffers)
{
    const VkResult result = REAL(vkAllocateCommandBuffers)(device, info, buffers);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        recording *record = remember(buffers[i], sizeof *record);
        record->device = device;
    }
    return result;
}

VkResult vkBeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    recording *record = record_of(commands);
    record->bound = (bound_state){0};
    record->count = 0;
    return REAL(vkBeginCommandBuffer)(commands, info);
}

static void note(VkCommandBuffer commands, command step)
{
    recording *record = record_of(commands);
    step.bound = record->bound;
    *APPEND(record->commands, record->count) = step;
}

void vkCmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
    recording *record = record_of(commands);
    record->bound.pipeline = record_of(pipeline);
    REAL(vkCmdBindPipeline)(commands, point, pipeline);
}

void vkCmdBindDescriptorSets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
                             uint32_t first, uint32_t count, const VkDescriptorSet *sets,
                             uint32_t offset_count, const uint32_t *offsets)
{
    if (first + count > MOST_SETS)
        give_up("the program binds more than %d descriptor sets", MOST_SETS);
    recording *record = record_of(commands);
    for (uint32_t i = 0; i < count; i++)
        record->bound.sets[first + i] = record_of(sets[i]);
    REAL(vkCmdBindDescriptorSets)(commands, point, layout, first, count, sets, offset_count, offsets);
}

void vkCmdPushConstants(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                        uint32_t offset, uint32_t bytes, const void *values)
{
    recording *record = record_of(commands);
    if (offset + bytes > sizeof record->bound.push)
        give_up("the program pushes more than %d words", PUSH_WORDS);
    memcpy((char *)record->bound.push + offset, values, bytes);
    REAL(vkCmdPushConstants)(commands, layout, stages, offset, bytes, values);
}

void vkCmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
                          VkDependencyFlags flags, uint32_t count, const VkMemoryBarrier *barriers,
                          uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                          const VkImageMemoryBarrier *images)
{
    note(commands, (command){.other = "barrier"});
    const PFN_vkCmdPipelineBarrier real = REAL(vkCmdPipelineBarrier);
    real(commands, from, to, flags, count, barriers, buffer_count, buffers, image_count, images);
}

void vkCmdCopyBuffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                     const VkBufferCopy *regions)
{
    VkDeviceSize bytes = 0;
    for (uint32_t i = 0; i < count; i++)
        bytes += regions[i].size;
    note(commands, (command){.other = "copy", .bytes = bytes});
    REAL(vkCmdCopyBuffer)(commands, from, to, count, regions);
}

void vkCmdFillBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize bytes,
                     uint32_t word)
{
    note(commands, (command){.other = "fill", .bytes = part_of(buffer, offset, bytes).bytes});
    REAL(vkCmdFillBuffer)(commands, buffer, offset, bytes, word);
}

void vkCmdUpdateBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize bytes,
                       const void *data)
{
    note(commands, (command){.other = "fill", .bytes = bytes});
    REAL(vkCmdUpdateBuffer)(commands, buffer, offset, bytes, data);
}

static void record_stop(VkCommandBuffer commands)
{
    const recording *record = record_of(commands);
    const device_record *events = record_of(record->device);
    const VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    REAL(vkCmdPipelineBarrier)(commands, all, VK_PIPELINE_STAGE_HOST_BIT, 0, 0, NULL, 0, NULL, 0, NULL);
    vkCmdSetEvent(commands, events->arrived, all);
    vkCmdWaitEvents(commands, 1, &events->resume, VK_PIPELINE_STAGE_HOST_BIT, all, 0, NULL, 0, NULL, 0, NULL);
    vkCmdResetEvent(commands, events->resume, all);
}

void vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    note(commands, (command){.groups = {x, y, z}});
    record_stop(commands);
    REAL(vkCmdDispatch)(commands, x, y, z);
    record_stop(commands);
}

void vkCmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
    note(commands, (command){.indirect = part_of(buffer, offset, sizeof(VkDispatchIndirectCommand))});
    record_stop(commands);
    REAL(vkCmdDispatchIndirect)(commands, buffer, offset);
    record_stop(commands);
}
