/* Buffers that can be bound in every way, and their texel views. */
#include "stream/vulkan/objects.h"

#include <inttypes.h>
#include <stdlib.h>

static fr_status back_buffer(device_buffer *buffer, memory_kind kind, fr_error *error)
{
    fr_device *device = buffer->device;
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = buffer->bytes,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
    };
    TRY(fr_vulkan_check(device, vkCreateBuffer(device->handle, &info, NULL, &buffer->handle),
                        "create a buffer", error));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device->handle, buffer->handle, &needs);
    TRY(fr_memory_allocate(device, kind, &needs, &buffer->place, error));
    const VkResult result =
        vkBindBufferMemory(device->handle, buffer->handle, buffer->place.memory, buffer->place.offset);
    return fr_vulkan_check(device, result, "give a buffer its memory", error);
}

fr_status fr_buffer_create(fr_device *device, memory_kind kind, uint64_t bytes, device_buffer **buffer,
                           fr_error *error)
{
    *buffer = NULL;
    const uint64_t limit = device->physical.limits.max_buffer_bytes;
    if (bytes > limit)
        return fr_fail(error, FR_ERROR_LIMIT,
                       "a buffer of %" PRIu64 " bytes is beyond the limit of %" PRIu64 " bytes on %s", bytes,
                       limit, device->physical.name);
    device_buffer *made = malloc(sizeof *made);
    if (!made)
        return out_of_host_memory("create a buffer", error);
    *made = (device_buffer){.device = device, .bytes = bytes};
    const fr_status status = back_buffer(made, kind, error);
    if (status == FR_OK)
        *buffer = made;
    else
        fr_buffer_destroy(made);
    return status;
}

void fr_buffer_destroy(device_buffer *buffer)
{
    if (!buffer)
        return;
    for (int i = 0; i < COUNT_OF(buffer->views); i++)
        vkDestroyBufferView(buffer->device->handle, buffer->views[i], NULL);
    vkDestroyBuffer(buffer->device->handle, buffer->handle, NULL);
    fr_memory_free(buffer->device, &buffer->place);
    free(buffer);
}

void *fr_buffer_data(const device_buffer *buffer)
{
    return buffer->place.data;
}

fr_status fr_buffer_view(device_buffer *buffer, binding_kind kind, VkBufferView *view, fr_error *error)
{
    static const struct {
        VkFormat format;
        uint64_t bytes;
    } texels[] = {{VK_FORMAT_R32_UINT, 4}, {VK_FORMAT_R32G32_UINT, 8}, {VK_FORMAT_R32G32B32A32_UINT, 16}};
    fr_device *device = buffer->device;
    const int which = (int)kind - BIND_TEXELS_1;
    const uint64_t count = buffer->bytes / texels[which].bytes;
    if (count > device->physical.limits.max_texels)
        return fr_fail(error, FR_ERROR_LIMIT,
                       "a buffer of %" PRIu64 " texels is beyond the limit of %" PRIu32 " on %s", count,
                       device->physical.limits.max_texels, device->physical.name);

    const VkBufferViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                         .buffer = buffer->handle,
                                         .format = texels[which].format,
                                         .range = buffer->bytes};
    VkResult result = VK_SUCCESS;
    pthread_mutex_lock(&device->memory_lock);
    *view = buffer->views[which];
    if (!*view)
        result = vkCreateBufferView(device->handle, &info, NULL, view);
    if (result == VK_SUCCESS)
        buffer->views[which] = *view;
    pthread_mutex_unlock(&device->memory_lock);
    return fr_vulkan_check(device, result, "view a buffer as texels", error);
}
