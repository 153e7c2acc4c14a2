/* Avoids a race in GPU-assisted validation. A thread of layer 1.4.341 forgets a submission only after the
 * wait for its fence has returned, and the next vkQueueSubmit crashes if the commands were freed in between
 * (Vulkan-ValidationLayers #12956). The linker sends the library's call here. */
#include <stdlib.h>
#include <time.h>
#include <vulkan/vulkan.h>

__typeof__(vkDestroyCommandPool) __real_vkDestroyCommandPool, __wrap_vkDestroyCommandPool;

void __wrap_vkDestroyCommandPool(VkDevice device, VkCommandPool pool, const VkAllocationCallbacks *allocator)
{
    if (getenv("VK_LAYER_GPUAV_ENABLE"))
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    __real_vkDestroyCommandPool(device, pool, allocator);
}
