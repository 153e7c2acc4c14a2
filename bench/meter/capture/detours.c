/* The ways around the shim. Each would hide work, so it is refused or led back to the shim. */
#include "capture.h"

#include <string.h>

#define REFUSE(function)                                                                                     \
    __attribute__((visibility("default"))) void refuse_##function(void) __asm__(#function);                  \
    void refuse_##function(void)                                                                             \
    {                                                                                                        \
        give_up("the program calls " #function ", which the meter does not follow");                         \
    }

REFUSE(vkBindBufferMemory2)
REFUSE(vkCmdCopyBuffer2)
REFUSE(vkCmdDispatchBase)
REFUSE(vkCmdExecuteCommands)
REFUSE(vkCmdPipelineBarrier2)
REFUSE(vkCmdPushDescriptorSet)
REFUSE(vkCmdPushDescriptorSetWithTemplate)
REFUSE(vkGetBufferDeviceAddress)
REFUSE(vkQueueSubmit2)
REFUSE(vkUpdateDescriptorSetWithTemplate)

/* The function of the shim that has the name, less any KHR, or else the driver's. */
static PFN_vkVoidFunction own_or(PFN_vkVoidFunction drivers, const char *name)
{
    static char anchor;
    char core[128];
    snprintf(core, sizeof core, "%s", name);
    if (strstr(core, "KHR"))
        *strstr(core, "KHR") = '\0';
    void *own = dlsym(RTLD_DEFAULT, core);
    Dl_info here, there;
    const bool is_here =
        own && dladdr(own, &there) && dladdr(&anchor, &here) && here.dli_fbase == there.dli_fbase;
    return drivers && is_here ? __extension__(PFN_vkVoidFunction) own : drivers;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name)
{
    return own_or(REAL(vkGetInstanceProcAddr)(instance, name), name);
}

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char *name)
{
    return own_or(REAL(vkGetDeviceProcAddr)(device, name), name);
}
