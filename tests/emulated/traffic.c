/* The Vulkan functions defined here hide the loader's. */
#define _GNU_SOURCE
#include "traffic.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

#define REAL(name) (__extension__(PFN_vk##name) dlsym(RTLD_NEXT, "vk" #name))

traffic_log traffic;
static VkPhysicalDeviceMemoryProperties memory_types;

/* An allocation, a buffer or a command buffer. */
typedef struct {
    const void *handle;
    bool far;
    char commands[1024];
} object;

static object *known(const void *handle)
{
    static object objects[4096];
    object *o = objects;
    while (o->handle && o->handle != handle)
        if (++o == objects + sizeof objects / sizeof *objects)
            abort();
    o->handle = handle;
    return o;
}

static void append(char *text, size_t size, const char *more)
{
    const size_t length = strlen(text), added = strlen(more);
    if (length + added >= size)
        abort();
    memcpy(text + length, more, added + 1);
}

static void note(VkCommandBuffer commands, const char *letter)
{
    object *o = known(commands);
    append(o->commands, sizeof o->commands, letter);
}

static bool type_has(uint32_t type, VkMemoryPropertyFlags flags)
{
    return (memory_types.memoryTypes[type].propertyFlags & flags) == flags;
}

bool traffic_has_window(void)
{
    for (uint32_t type = 0; type < memory_types.memoryTypeCount; type++)
        if (type_has(type, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
            return true;
    return false;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
VKAPI_ATTR VkResult VKAPI_CALL vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                              const VkAllocationCallbacks *host, VkDevice *device)
{
    vkGetPhysicalDeviceMemoryProperties(physical, &memory_types);
    return REAL(CreateDevice)(physical, info, host, device);
}

VKAPI_ATTR VkResult VKAPI_CALL vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                                                const VkAllocationCallbacks *host, VkDeviceMemory *memory)
{
    const VkResult result = REAL(AllocateMemory)(device, info, host, memory);
    if (result == VK_SUCCESS)
        known(*memory)->far = !type_has(info->memoryTypeIndex, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL vkBindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                                                  VkDeviceSize offset)
{
    const bool far = known(memory)->far;
    known(buffer)->far = far;
    return REAL(BindBufferMemory)(device, buffer, memory, offset);
}

/* The library names the buffer in the write of a texel view too. */
VKAPI_ATTR void VKAPI_CALL vkUpdateDescriptorSets(VkDevice device, uint32_t count,
                                                  const VkWriteDescriptorSet *writes, uint32_t copy_count,
                                                  const VkCopyDescriptorSet *copies)
{
    for (uint32_t i = 0; i < count; i++)
        traffic.far_bindings += known(writes[i].pBufferInfo->buffer)->far;
    REAL(UpdateDescriptorSets)(device, count, writes, copy_count, copies);
}

VKAPI_ATTR VkResult VKAPI_CALL vkBeginCommandBuffer(VkCommandBuffer commands,
                                                    const VkCommandBufferBeginInfo *info)
{
    known(commands)->commands[0] = '\0';
    return REAL(BeginCommandBuffer)(commands, info);
}

VKAPI_ATTR void VKAPI_CALL vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    note(commands, "D");
    REAL(CmdDispatch)(commands, x, y, z);
}

VKAPI_ATTR void VKAPI_CALL vkCmdDispatchIndirect(VkCommandBuffer commands, VkBuffer counts,
                                                 VkDeviceSize offset)
{
    note(commands, "I");
    traffic.far_counts += known(counts)->far;
    REAL(CmdDispatchIndirect)(commands, counts, offset);
}

VKAPI_ATTR void VKAPI_CALL vkCmdCopyBuffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to,
                                           uint32_t count, const VkBufferCopy *regions)
{
    note(commands, known(from)->far ? "U" : known(to)->far ? "R" : "C");
    REAL(CmdCopyBuffer)(commands, from, to, count, regions);
}

/* A barrier that would not serve as either kind is written as a question mark. */
static const char *letter_of(VkPipelineStageFlags to, const VkMemoryBarrier *barrier)
{
    const VkAccessFlags reads = VK_ACCESS_UNIFORM_READ_BIT | VK_ACCESS_INDIRECT_COMMAND_READ_BIT |
                                VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;
    const VkAccessFlags writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
    if ((barrier->srcAccessMask & writes) != writes)
        return "?";
    if (to & VK_PIPELINE_STAGE_HOST_BIT)
        return barrier->dstAccessMask & VK_ACCESS_HOST_READ_BIT ? "h" : "?";
    return (barrier->dstAccessMask & reads) == reads ? "b" : "?";
}

VKAPI_ATTR void VKAPI_CALL vkCmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags from,
                                                VkPipelineStageFlags to, VkDependencyFlags flags,
                                                uint32_t count, const VkMemoryBarrier *barriers,
                                                uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                                                uint32_t image_count, const VkImageMemoryBarrier *images)
{
    note(commands, count ? letter_of(to, barriers) : "?");
    const PFN_vkCmdPipelineBarrier real = REAL(CmdPipelineBarrier);
    real(commands, from, to, flags, count, barriers, buffer_count, buffers, image_count, images);
}

VKAPI_ATTR VkResult VKAPI_CALL vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *work,
                                             VkFence fence)
{
    for (const VkSubmitInfo *each = work; each < work + count; each++) {
        for (uint32_t i = 0; i < each->commandBufferCount; i++) {
            append(traffic.submitted, sizeof traffic.submitted, known(each->pCommandBuffers[i])->commands);
            append(traffic.submitted, sizeof traffic.submitted, " ");
        }
    }
    return REAL(QueueSubmit)(queue, count, work, fence);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
