/* Opening a device, and closing it when its last stream and program are gone. */
#include "stream/vulkan/objects.h"

#include <stdlib.h>

static fr_status open_device(fr_device *device, const fr_device_desc *desc, fr_error *error)
{
    const adapter *physical = &device->physical;
    TRY(fr_instance_create(&device->instance, desc, error));
    TRY(fr_choose_adapter(device->instance.handle, desc->select, &device->physical, error));
    /* A discrete GPU may offer mappable local memory too, but the host would reach it across the bus. */
    device->unified = !(desc->flags & FR_DEVICE_STAGED) &&
                      (physical->info.kind == FR_DEVICE_INTEGRATED || physical->info.kind == FR_DEVICE_CPU);

    const char *const portability = "VK_KHR_portability_subset";
    const VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                        .queueFamilyIndex = physical->queue_family,
                                                        .queueCount = 1,
                                                        .pQueuePriorities = &(float){1}},
        .enabledExtensionCount = fr_has_extension(physical->handle, portability),
        .ppEnabledExtensionNames = &portability,
        /* No robustBufferAccess: it taxes every load, and generated shaders keep within their buffers. */
        .pEnabledFeatures = &(VkPhysicalDeviceFeatures){.shaderFloat64 = physical->limits.has_f64,
                                                        .shaderInt64 = physical->limits.has_i64},
    };
    VkDevice handle;
    TRY(fr_vulkan_check(NULL, vkCreateDevice(physical->handle, &info, NULL, &handle), "open the device",
                        error));
    device->handle = handle;
    vkGetDeviceQueue(handle, physical->queue_family, 0, &device->queue);
    return FR_OK;
}

fr_status fr_device_create(const fr_device_desc *desc, fr_device **device, fr_error *error)
{
    if (!device)
        return fr_fail(error, FR_ERROR_ARGUMENT, "fr_device_create: the place for the device is NULL");
    *device = NULL;
    fr_device_desc wanted;
    TRY(fr_copy_desc(&wanted, sizeof wanted, desc, "fr_device_desc", error));
    if (wanted.flags & ~(fr_device_flags)(FR_DEVICE_VALIDATE | FR_DEVICE_STAGED))
        return fr_fail(error, FR_ERROR_ARGUMENT, "the device flags %#x include an unknown one", wanted.flags);

    fr_device *made = malloc(sizeof *made);
    if (!made)
        return out_of_host_memory("open the device", error);
    *made = (fr_device){.references = 1,
                        .staging.lock = PTHREAD_MUTEX_INITIALIZER,
                        .queue_lock = PTHREAD_MUTEX_INITIALIZER,
                        .memory_lock = PTHREAD_MUTEX_INITIALIZER};
    const fr_status status = open_device(made, &wanted, error);
    if (status == FR_OK)
        *device = made;
    else
        fr_device_destroy(made);
    return status;
}

fr_device *fr_device_retain(fr_device *device)
{
    device->references++;
    return device;
}

void fr_device_destroy(fr_device *device)
{
    if (!device || --device->references)
        return;
    fr_staging_release(&device->staging);
    vkDestroyDevice(device->handle, NULL);
    fr_instance_destroy(&device->instance);
    pthread_mutex_destroy(&device->staging.lock);
    pthread_mutex_destroy(&device->queue_lock);
    pthread_mutex_destroy(&device->memory_lock);
    free(device);
}

const fr_device_info *fr_device_get_info(const fr_device *device)
{
    return device ? &device->physical.info : NULL;
}

const device_limits *fr_device_limits(const fr_device *device)
{
    return &device->physical.limits;
}

staging_area *fr_device_staging(fr_device *device)
{
    return &device->staging;
}
