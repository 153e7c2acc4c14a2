/* What the device reports of itself, to go with measurements that are read elsewhere. */
#include "base/profile.h"
#include "bench.h"
#include "stream/vulkan/objects.h"

#include <inttypes.h>

static void report_number(const char *name, uint64_t value)
{
    report_property(name, new_text("%" PRIu64, value));
}

/* False if the device lacks the extension that `more` belongs to. */
static bool query(const char *extension, void *more)
{
    VkPhysicalDevice physical = settings.device->physical.handle;
    if (extension && !fr_has_extension(physical, extension))
        return false;
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = more};
    vkGetPhysicalDeviceProperties2(physical, &all);
    return true;
}

static void report_identity(const VkPhysicalDeviceProperties *device)
{
    static const char *const kinds[] = {"other", "integrated", "discrete", "virtual", "CPU"};
    report_property("name", device->deviceName);
    report_property("kind", kinds[device->deviceType < COUNT_OF(kinds) ? device->deviceType : 0]);
    report_property("vendor and device", new_text("%04x:%04x", device->vendorID, device->deviceID));
    report_property("driver", settings.device->physical.driver);
    report_property("Vulkan", new_text("%u.%u.%u", VK_API_VERSION_MAJOR(device->apiVersion),
                                       VK_API_VERSION_MINOR(device->apiVersion),
                                       VK_API_VERSION_PATCH(device->apiVersion)));
    report_property("profile",
                    fr_choose_profile(fr_device_limits(settings.device), settings.schedule.target).name);
}

/* Only AMD and NVIDIA tell how large their devices are. */
static void report_units(void)
{
    VkPhysicalDeviceSubgroupProperties subgroup = {.sType =
                                                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    query(NULL, &subgroup);
    report_number("subgroup size", subgroup.subgroupSize);
    VkPhysicalDeviceShaderCorePropertiesAMD amd = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD};
    if (query(VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME, &amd)) {
        report_number("compute units, at most", (uint64_t)amd.shaderEngineCount *
                                                    amd.shaderArraysPerEngineCount *
                                                    amd.computeUnitsPerShaderArray);
        report_number("SIMDs in a unit", amd.simdPerComputeUnit);
        report_number("waves in a SIMD", amd.wavefrontsPerSimd);
        report_number("vector registers in a SIMD", amd.vgprsPerSimd);
    }
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
    if (query(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME, &nvidia)) {
        report_number("multiprocessors", nvidia.shaderSMCount);
        report_number("warps in a multiprocessor", nvidia.shaderWarpsPerSM);
    }
}

static void report_limits(const VkPhysicalDeviceLimits *limits)
{
    report_number("invocations in a workgroup", limits->maxComputeWorkGroupInvocations);
    report_number("shared bytes", limits->maxComputeSharedMemorySize);
    report_number("storage bindings", limits->maxPerStageDescriptorStorageBuffers);
    report_number("bytes in a storage binding", limits->maxStorageBufferRange);
    report_number("bytes in a uniform binding", limits->maxUniformBufferRange);
    report_number("memory budget", fr_device_limits(settings.device)->memory_budget);
    report_property("timestamps", settings.device->physical.timestamp_bits
                                      ? new_text("in steps of %g ns", (double)limits->timestampPeriod)
                                      : "none, so all times are the host's");
    report_property("a queue for copies", settings.device->transfer.handle ? "yes" : "no");
}

static void report_memory(const VkPhysicalDeviceMemoryProperties *memory)
{
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
        const VkMemoryType type = memory->memoryTypes[i];
        report_property(new_text("memory type %u", i),
                        new_text("flags %#x, in heap %u of %" PRIu64 " MiB", type.propertyFlags,
                                 type.heapIndex, (uint64_t)memory->memoryHeaps[type.heapIndex].size >> 20));
    }
    device_buffer *table;
    MUST(fr_buffer_create(settings.device, MEMORY_CONTROL, ROW_ALIGNMENT, &table, &error));
    report_property("parameters and counts", fr_buffer_data(table) ? "mapped" : "copied");
    fr_buffer_destroy(table);
}

static void describe(const problem *p)
{
    (void)p;
    VkPhysicalDeviceProperties device;
    vkGetPhysicalDeviceProperties(settings.device->physical.handle, &device);
    report_identity(&device);
    report_units();
    report_limits(&device.limits);
    report_memory(&settings.device->physical.memory);
}

const problem device_case = {"the device's properties", .for_gpu = true, .compete = describe};
