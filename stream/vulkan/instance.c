/* A Vulkan instance, with the validation layer and a log if they are asked for. */
#include "stream/vulkan/objects.h"

#include <stdlib.h>
#include <string.h>

fr_status fr_no_driver(const char *finding, fr_error *error)
{
    return fr_fail(error, FR_ERROR_NO_DEVICE,
                   "%s. Install your GPU's Vulkan driver, or Mesa's lavapipe, which runs on any CPU: on "
                   "Debian or Ubuntu, `sudo apt install mesa-vulkan-drivers`. If VK_ICD_FILENAMES or "
                   "VK_DRIVER_FILES is set, it hides all other drivers",
                   finding);
}

static VkResult list_extensions(VkPhysicalDevice physical, uint32_t *count, VkExtensionProperties *list)
{
    return physical ? vkEnumerateDeviceExtensionProperties(physical, NULL, count, list)
                    : vkEnumerateInstanceExtensionProperties(NULL, count, list);
}

bool fr_has_extension(VkPhysicalDevice physical, const char *name)
{
    uint32_t count = 0;
    if (list_extensions(physical, &count, NULL) < VK_SUCCESS || !count)
        return false;
    VkExtensionProperties *list = calloc(count, sizeof *list);
    bool found = false;
    if (list && list_extensions(physical, &count, list) >= VK_SUCCESS)
        for (uint32_t i = 0; i < count && !found; i++)
            found = !strcmp(list[i].extensionName, name);
    free(list);
    return found;
}

static VKAPI_ATTR VkBool32 VKAPI_CALL forward_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                      VkDebugUtilsMessageTypeFlagsEXT types,
                                                      const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                      void *user)
{
    (void)severity;
    (void)types;
    const vulkan_instance *instance = user;
    /* The loader complains of every installed driver whose hardware is absent. */
    if (!data->pMessageIdName || strcmp(data->pMessageIdName, "Loader Message") != 0)
        instance->log(instance->user, data->pMessage);
    return VK_FALSE;
}

#define LOOK_UP(instance, function) ((PFN_##function)vkGetInstanceProcAddr((instance)->handle, #function))

static fr_status attach_log(vulkan_instance *instance, const fr_device_desc *desc, fr_error *error)
{
    instance->log = desc->log;
    instance->user = desc->user;
    instance->set_name = LOOK_UP(instance, vkSetDebugUtilsObjectNameEXT);
    const VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType =
            VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = forward_message,
        .pUserData = instance,
    };
    const PFN_vkCreateDebugUtilsMessengerEXT create = LOOK_UP(instance, vkCreateDebugUtilsMessengerEXT);
    return fr_vulkan_check(NULL, CREATE(create, instance->handle, &info, &instance->messenger),
                           "attach the log", error);
}

fr_status fr_instance_create(vulkan_instance *instance, const fr_device_desc *desc, fr_error *error)
{
    const char *const layer = "VK_LAYER_KHRONOS_validation";
    const char *extensions[3];
    const VkValidationFeaturesEXT checks = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures =
            &(VkValidationFeatureEnableEXT){VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT},
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .pEngineName = "Freshet",
                                                 .apiVersion = VK_API_VERSION_1_1},
        .ppEnabledLayerNames = &layer,
        .ppEnabledExtensionNames = extensions,
    };
#ifdef VK_KHR_portability_enumeration
    /* Without it the loader hides MoltenVK. */
    if (fr_has_extension(NULL, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {
        extensions[info.enabledExtensionCount++] = VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME;
        info.flags |= VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    }
#endif
    const bool logged = desc->log && fr_has_extension(NULL, VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
    if (logged)
        extensions[info.enabledExtensionCount++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    if (desc->flags & FR_DEVICE_VALIDATE) {
        extensions[info.enabledExtensionCount++] = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
        info.enabledLayerCount = 1;
        info.pNext = &checks;
    }

    VkInstance handle;
    const VkResult result = vkCreateInstance(&info, NULL, &handle);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER || result == VK_ERROR_INITIALIZATION_FAILED)
        return fr_no_driver("no Vulkan driver was found", error);
    TRY(fr_vulkan_check(NULL, result, "start Vulkan", error));
    instance->handle = handle;
    return logged ? attach_log(instance, desc, error) : FR_OK;
}

void fr_instance_destroy(vulkan_instance *instance)
{
    if (instance->messenger)
        LOOK_UP(instance, vkDestroyDebugUtilsMessengerEXT)(instance->handle, instance->messenger, NULL);
    vkDestroyInstance(instance->handle, NULL);
}
