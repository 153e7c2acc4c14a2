/* The descriptor sets of one recording: one for each distinct binding of buffers, from a pool that fits. */
#include "stream/vulkan/objects.h"

#include <inttypes.h>
#include <stdlib.h>

static bool binds_texels(binding_kind kind)
{
    return kind == BIND_TEXELS_1 || kind == BIND_TEXELS_2 || kind == BIND_TEXELS_4;
}

static bool needs_set(const command *cmd)
{
    return cmd->kind == COMMAND_DISPATCH && cmd->pipe->binding_count;
}

static bool same_bindings(const command *a, const command *b)
{
    if (a->pipe != b->pipe)
        return false;
    for (int i = 0; i < a->pipe->binding_count; i++)
        if (a->buffers[i] != b->buffers[i])
            return false;
    return true;
}

/* The dispatches that first use each binding. A loop repeats a few of them many times. */
typedef struct {
    const command *commands;
    int *firsts, count;
} distinct_list;

/* The index of the first command that binds what `cmd` does, or -1. */
static int first_like(const distinct_list *distinct, const command *cmd)
{
    for (int i = distinct->count - 1; i >= 0; i--)
        if (same_bindings(&distinct->commands[distinct->firsts[i]], cmd))
            return distinct->firsts[i];
    return -1;
}

static VkResult create_pool(fr_device *device, const distinct_list *distinct, VkDescriptorPool *pool)
{
    uint32_t needed[BIND_TEXELS_4 + 1] = {0};
    for (int i = 0; i < distinct->count; i++) {
        const pipeline *pipe = distinct->commands[distinct->firsts[i]].pipe;
        for (int binding = 0; binding < pipe->binding_count; binding++)
            needed[pipe->bindings[binding]]++;
    }
    VkDescriptorPoolSize sizes[COUNT_OF(needed)];
    VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = (uint32_t)distinct->count,
                                       .pPoolSizes = sizes};
    for (int kind = 0; kind < COUNT_OF(needed); kind++)
        if (needed[kind])
            sizes[info.poolSizeCount++] =
                (VkDescriptorPoolSize){fr_descriptor_type((binding_kind)kind), needed[kind]};
    return CREATE(vkCreateDescriptorPool, device->handle, &info, pool);
}

static fr_status write_binding(VkDescriptorSet set, int binding, binding_kind kind, device_buffer *buffer,
                               fr_error *error)
{
    const adapter *physical = &buffer->device->physical;
    if (kind == BIND_UNIFORM && buffer->bytes > physical->limits.uniform_bytes)
        return fr_fail(error, FR_ERROR_LIMIT,
                       "%" PRIu64 " bytes of parameters are beyond the limit of %" PRIu32 " on %s",
                       buffer->bytes, physical->limits.uniform_bytes, physical->name);
    VkBufferView view = VK_NULL_HANDLE;
    if (binds_texels(kind))
        TRY(fr_buffer_view(buffer, kind, &view, error));
    const VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = set,
        .dstBinding = (uint32_t)binding,
        .descriptorCount = 1,
        .descriptorType = fr_descriptor_type(kind),
        .pBufferInfo = &(VkDescriptorBufferInfo){buffer->handle, buffer->offset, buffer->bytes},
        .pTexelBufferView = &view,
    };
    vkUpdateDescriptorSets(buffer->device->handle, 1, &write, 0, NULL);
    return FR_OK;
}

static fr_status create_set(fr_device *device, VkDescriptorPool pool, const command *cmd,
                            VkDescriptorSet *set, fr_error *error)
{
    const VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                              .descriptorPool = pool,
                                              .descriptorSetCount = 1,
                                              .pSetLayouts = &cmd->pipe->set_layout};
    TRY(fr_vulkan_check(device, vkAllocateDescriptorSets(device->handle, &info, set), "bind buffers", error));
    for (int i = 0; i < cmd->pipe->binding_count; i++)
        TRY(write_binding(*set, i, cmd->pipe->bindings[i], cmd->buffers[i], error));
    return FR_OK;
}

static fr_status create_sets(fr_device *device, const distinct_list *distinct, int count,
                             VkDescriptorPool *pool, VkDescriptorSet *sets, fr_error *error)
{
    TRY(fr_vulkan_check(device, create_pool(device, distinct, pool), "bind buffers", error));
    for (int i = 0; i < count; i++) {
        const command *cmd = &distinct->commands[i];
        if (!needs_set(cmd))
            continue;
        const int first = first_like(distinct, cmd);
        if (first == i)
            TRY(create_set(device, *pool, cmd, &sets[i], error));
        sets[i] = sets[first];
    }
    return FR_OK;
}

fr_status fr_descriptors_create(fr_device *device, const command *commands, int count, VkDescriptorPool *pool,
                                VkDescriptorSet *sets, fr_error *error)
{
    distinct_list distinct = {.commands = commands, .firsts = calloc((size_t)count + 1, sizeof(int))};
    if (!distinct.firsts)
        return out_of_host_memory("bind buffers", error);
    for (int i = 0; i < count; i++)
        if (needs_set(&commands[i]) && first_like(&distinct, &commands[i]) < 0)
            distinct.firsts[distinct.count++] = i;
    const fr_status status =
        distinct.count ? create_sets(device, &distinct, count, pool, sets, error) : FR_OK;
    free(distinct.firsts);
    return status;
}
