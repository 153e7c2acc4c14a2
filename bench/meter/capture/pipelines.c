/* Shows the device as a discrete GPU, and saves each pipeline that is made for it. */
#include "capture.h"

#include <inttypes.h>
#include <string.h>

void vkGetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
    REAL(vkGetPhysicalDeviceProperties)(physical, properties);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

void vkGetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *all)
{
    REAL(vkGetPhysicalDeviceProperties2)(physical, all);
    all->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

VkResult vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                        const VkAllocationCallbacks *allocator, VkDevice *device)
{
    const VkResult result = REAL(vkCreateDevice)(physical, info, allocator, device);
    if (result != VK_SUCCESS)
        return result;
    device_record *record = remember(*device, sizeof *record);
    const VkEventCreateInfo event = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    if (vkCreateEvent(*device, &event, NULL, &record->arrived) ||
        vkCreateEvent(*device, &event, NULL, &record->resume))
        give_up("cannot create events");
    return result;
}

VkResult vkCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    const VkResult result = REAL(vkCreateShaderModule)(device, info, allocator, module);
    if (result == VK_SUCCESS) {
        module_record *record = remember(*module, sizeof *record);
        record->bytes = info->codeSize;
        record->code = memcpy(resized(NULL, info->codeSize), info->pCode, info->codeSize);
    }
    return result;
}

static void save_pipeline(int number, const VkPipelineShaderStageCreateInfo *stage)
{
    const module_record *module = record_of(stage->module);
    save(open_file("w", "p%d.spv", number), module->code, module->bytes);

    FILE *file = open_file("w", "p%d.json", number);
    fprintf(file, "{\"entry\": \"%s\", \"constants\": {", stage->pName);
    const VkSpecializationInfo *constants = stage->pSpecializationInfo;
    for (uint32_t i = 0; constants && i < constants->mapEntryCount; i++) {
        const VkSpecializationMapEntry *constant = &constants->pMapEntries[i];
        uint64_t value = 0;
        memcpy(&value, (const char *)constants->pData + constant->offset, constant->size);
        fprintf(file, "%s\"%u\": [%zu, %" PRIu64 "]", i ? ", " : "", constant->constantID, constant->size,
                value);
    }
    fputs("}}\n", file);
    close_file(file);
}

VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                  const VkComputePipelineCreateInfo *infos,
                                  const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    static _Atomic int created;
    const VkResult result = REAL(vkCreateComputePipelines)(device, cache, count, infos, allocator, pipelines);
    for (uint32_t i = 0; i < count; i++)
        if (pipelines[i]) {
            pipeline_record *record = remember(pipelines[i], sizeof *record);
            record->number = created++;
            save_pipeline(record->number, &infos[i].stage);
        }
    return result;
}

/* The name is not passed on: only a debugger would read it. */
VkResult vkSetDebugUtilsObjectNameEXT(VkDevice device, const VkDebugUtilsObjectNameInfoEXT *info)
{
    (void)device;
    if (info->objectType == VK_OBJECT_TYPE_PIPELINE && info->pObjectName) {
        const void *handle;
        memcpy(&handle, &info->objectHandle, sizeof handle);
        const pipeline_record *pipeline = record_of(handle);
        save(open_file("w", "p%d.name", pipeline->number), info->pObjectName, strlen(info->pObjectName));
    }
    return VK_SUCCESS;
}
