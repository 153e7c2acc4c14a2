/* Compute pipelines, from SPIR-V and a list of bindings. */
#include "stream/vulkan/objects.h"

#include <stdio.h>
#include <stdlib.h>

VkDescriptorType fr_descriptor_type(binding_kind kind)
{
    if (kind == BIND_UNIFORM)
        return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    return kind == BIND_STORAGE ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
}

static VkResult create_set_layout(pipeline *pipe)
{
    const uint32_t count = (uint32_t)pipe->binding_count;
    VkDescriptorSetLayoutBinding *bindings = calloc(count + 1, sizeof *bindings);
    if (!bindings)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        bindings[i] = (VkDescriptorSetLayoutBinding){.binding = i,
                                                     .descriptorType = fr_descriptor_type(pipe->bindings[i]),
                                                     .descriptorCount = 1,
                                                     .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
    const VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = bindings,
    };
    const VkResult result =
        CREATE(vkCreateDescriptorSetLayout, pipe->device->handle, &info, &pipe->set_layout);
    free(bindings);
    return result;
}

static VkResult create_layout(pipeline *pipe)
{
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &pipe->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, pipe->push_bytes},
    };
    return CREATE(vkCreatePipelineLayout, pipe->device->handle, &info, &pipe->layout);
}

/* A header alone, which is all that some drivers give, is not worth keeping. */
static void save_cache(VkDevice device, VkPipelineCache cache, const pipeline_desc *desc)
{
    size_t bytes = 0;
    if (vkGetPipelineCacheData(device, cache, &bytes, NULL) != VK_SUCCESS ||
        bytes <= sizeof(VkPipelineCacheHeaderVersionOne))
        return;
    void *data = malloc(bytes);
    if (data && vkGetPipelineCacheData(device, cache, &bytes, data) == VK_SUCCESS)
        desc->save(desc->user, data, bytes);
    free(data);
}

static VkResult compile(pipeline *pipe, const pipeline_desc *desc)
{
    VkDevice device = pipe->device->handle;
    const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = desc->spirv_bytes,
                                           .pCode = desc->spirv};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = pipe->layout,
    };
    VkResult result = vkCreateShaderModule(device, &code, NULL, &info.stage.module);
    if (result != VK_SUCCESS)
        return result;
    const VkPipelineCacheCreateInfo saved = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                             .initialDataSize = desc->saved_bytes,
                                             .pInitialData = desc->saved};
    VkPipelineCache cache = VK_NULL_HANDLE;
    if (desc->save)
        CREATE(vkCreatePipelineCache, device, &saved, &cache);
    result = vkCreateComputePipelines(device, cache, 1, &info, NULL, &pipe->handle);
    if (result == VK_SUCCESS && cache && !desc->saved)
        save_cache(device, cache, desc);
    vkDestroyPipelineCache(device, cache, NULL);
    vkDestroyShaderModule(device, info.stage.module, NULL);
    return result;
}

/* So that the layers' messages use the label. */
static void name_pipeline(const pipeline *pipe, const char *label)
{
    const fr_device *device = pipe->device;
    const VkDebugUtilsObjectNameInfoEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
                                                .objectType = VK_OBJECT_TYPE_PIPELINE,
                                                .objectHandle = (uint64_t)pipe->handle,
                                                .pObjectName = label};
    if (device->instance.set_name)
        device->instance.set_name(device->handle, &info);
}

static fr_status build(pipeline *pipe, const pipeline_desc *desc, fr_error *error)
{
    const char *label = desc->label ? desc->label : "unnamed";
    char action[256];
    snprintf(action, sizeof action, "build the shader \"%.200s\"", label);
    TRY(fr_vulkan_check(pipe->device, create_set_layout(pipe), action, error));
    TRY(fr_vulkan_check(pipe->device, create_layout(pipe), action, error));
    TRY(fr_vulkan_check(pipe->device, compile(pipe, desc), action, error));
    name_pipeline(pipe, label);
    return FR_OK;
}

fr_status fr_pipeline_create(fr_device *device, const pipeline_desc *desc, pipeline **result, fr_error *error)
{
    *result = NULL;
    pipeline *pipe = calloc(1, sizeof *pipe + (size_t)desc->binding_count * sizeof *pipe->bindings);
    if (!pipe)
        return out_of_host_memory("build a shader", error);
    pipe->device = device;
    pipe->push_bytes = (desc->long_push ? MOST_PUSH_WORDS : PUSH_WORDS) * sizeof(uint32_t);
    pipe->binding_count = desc->binding_count;
    for (int i = 0; i < desc->binding_count; i++)
        pipe->bindings[i] = desc->bindings[i];
    const fr_status status = build(pipe, desc, error);
    if (status == FR_OK)
        *result = pipe;
    else
        fr_pipeline_destroy(pipe);
    return status;
}

void fr_pipeline_destroy(pipeline *pipe)
{
    if (!pipe)
        return;
    vkDestroyPipeline(pipe->device->handle, pipe->handle, NULL);
    vkDestroyPipelineLayout(pipe->device->handle, pipe->layout, NULL);
    vkDestroyDescriptorSetLayout(pipe->device->handle, pipe->set_layout, NULL);
    free(pipe);
}
