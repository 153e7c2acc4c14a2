/* What the two halves of the emulator layer share. */
#pragma once

#include <vulkan/vulkan_core.h>

typedef struct {
    const char *name;
    PFN_vkVoidFunction function;
} hook;
/* clang-format off */
#define HOOK(name) {"vk" #name, (PFN_vkVoidFunction)(name)}
/* clang-format on */

extern const hook memory_hooks[];
extern PFN_vkGetDeviceProcAddr next_device_function;

/* The driver's own function. */
#define OF_DEVICE(device, name) ((PFN_vk##name)next_device_function(device, "vk" #name))
