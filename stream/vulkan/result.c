/* Turning a failed VkResult into a status and a sentence. */
#include "stream/vulkan/objects.h"

#include <string.h>

static const struct {
    VkResult result;
    fr_status status;
    const char *why;
} failures[] = {
    {VK_ERROR_OUT_OF_HOST_MEMORY, FR_ERROR_MEMORY, "out of host memory"},
    {VK_ERROR_OUT_OF_DEVICE_MEMORY, FR_ERROR_MEMORY, "out of device memory"},
    {VK_ERROR_MEMORY_MAP_FAILED, FR_ERROR_MEMORY, "the memory cannot be mapped"},
    {VK_ERROR_TOO_MANY_OBJECTS, FR_ERROR_LIMIT, "the device allows no more of them; destroy unused streams"},
    {VK_ERROR_FEATURE_NOT_PRESENT, FR_ERROR_UNSUPPORTED, "the device lacks a feature"},
    {VK_ERROR_EXTENSION_NOT_PRESENT, FR_ERROR_UNSUPPORTED, "the driver lacks an extension"},
    {VK_ERROR_INVALID_EXTERNAL_HANDLE, FR_ERROR_UNSUPPORTED, "the driver refuses it; use fr_stream_create"},
    {VK_ERROR_LAYER_NOT_PRESENT, FR_ERROR_UNSUPPORTED,
     "the Khronos validation layer is missing; on Debian or Ubuntu, install vulkan-validationlayers"},
    {VK_ERROR_INITIALIZATION_FAILED, FR_ERROR_DEVICE, "the driver failed to start it"},
    {VK_ERROR_DEVICE_LOST, FR_ERROR_DEVICE,
     "the device is lost, and its streams with it (a kernel may have run too long); create a new device"},
};

VkResult fr_null_if_failed(VkResult result, void *handle)
{
    if (result < VK_SUCCESS)
        memset(handle, 0, sizeof(VkBuffer));
    return result;
}

fr_status fr_vulkan_check(fr_device *device, VkResult result, const char *action, fr_error *error)
{
    if (result >= VK_SUCCESS)
        return FR_OK;
    if (device && result == VK_ERROR_DEVICE_LOST)
        device->lost = true;
    for (int i = 0; i < COUNT_OF(failures); i++)
        if (failures[i].result == result)
            return fr_fail(error, failures[i].status, "could not %s: %s", action, failures[i].why);
    return fr_fail(error, FR_ERROR_DEVICE, "could not %s: the driver returned VkResult %d", action, result);
}
