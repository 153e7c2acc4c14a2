/* Follows buffers, and the descriptor sets that name them. */
#include "capture.h"

#include <stdlib.h>

VkResult vkCreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                        const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    const VkResult result = REAL(vkCreateBuffer)(device, info, allocator, buffer);
    if (result == VK_SUCCESS) {
        buffer_record *record = remember(*buffer, sizeof *record);
        *record = (buffer_record){.device = device, .bytes = info->size};
    }
    return result;
}

VkResult vkBindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
{
    buffer_record *record = record_of(buffer);
    record->memory = memory;
    record->offset = offset;
    return REAL(vkBindBufferMemory)(device, buffer, memory, offset);
}

/* A set may still name the buffer, in a binding that is no longer used. */
void vkDestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    if (buffer) {
        buffer_record *record = record_of(buffer);
        record->memory = VK_NULL_HANDLE;
    }
    REAL(vkDestroyBuffer)(device, buffer, allocator);
}

descriptor part_of(VkBuffer buffer, VkDeviceSize offset, VkDeviceSize bytes)
{
    const buffer_record *record = record_of(buffer);
    return (descriptor){
        .buffer = record, .offset = offset, .bytes = bytes == VK_WHOLE_SIZE ? record->bytes - offset : bytes};
}

const char *contents_of(const descriptor *part)
{
    void *memory = NULL;
    if (vkMapMemory(part->buffer->device, part->buffer->memory, 0, VK_WHOLE_SIZE, 0, &memory))
        give_up("cannot map a buffer");
    return (const char *)memory + part->buffer->offset + part->offset;
}

VkResult vkAllocateDescriptorSets(VkDevice device, const VkDescriptorSetAllocateInfo *info,
                                  VkDescriptorSet *sets)
{
    const VkResult result = REAL(vkAllocateDescriptorSets)(device, info, sets);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->descriptorSetCount; i++)
        remember(sets[i], sizeof(set_record));
    return result;
}

static int compare_places(const void *a, const void *b)
{
    const descriptor *x = a, *y = b;
    return x->binding != y->binding ? (int)x->binding - (int)y->binding : (int)x->element - (int)y->element;
}

static void write_descriptor(const VkWriteDescriptorSet *write, uint32_t index)
{
    const VkDescriptorType type = write->descriptorType;
    if (type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER || type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER)
        give_up("binding %u is a texel buffer, and the meter has no path for those", write->dstBinding);
    if (type != VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER && type != VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)
        give_up(
            "binding %u has descriptor type %d, and the meter knows only plain uniform and storage buffers",
            write->dstBinding, type);

    const VkDescriptorBufferInfo *info = &write->pBufferInfo[index];
    descriptor fresh = part_of(info->buffer, info->offset, info->range);
    fresh.binding = write->dstBinding;
    fresh.element = write->dstArrayElement + index;
    fresh.type = type;

    set_record *set = record_of(write->dstSet);
    descriptor *old = bsearch(&fresh, set->descriptors, set->count, sizeof fresh, compare_places);
    *(old ? old : APPEND(set->descriptors, set->count)) = fresh;
    qsort(set->descriptors, set->count, sizeof fresh, compare_places);
}

void vkUpdateDescriptorSets(VkDevice device, uint32_t count, const VkWriteDescriptorSet *writes,
                            uint32_t copy_count, const VkCopyDescriptorSet *copies)
{
    if (copy_count)
        give_up("the program copies descriptors, which the meter does not follow");
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t index = 0; index < writes[i].descriptorCount; index++)
            write_descriptor(&writes[i], index);
    REAL(vkUpdateDescriptorSets)(device, count, writes, copy_count, copies);
}
