/* The emulated discrete GPU's memory. Work buffers cannot be mapped, cached memory is a copy that only
 * an invalidation brings up to date, and everything starts as rubbish. */
#include "emulator.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { LOCAL_TYPE, COHERENT_TYPE, CACHED_TYPE, WINDOW_TYPE /* which only some models have */ };
enum { POISON = 0xFB /* a huge number in every type */ };

static uint32_t type_count(void)
{
    return WINDOW_TYPE + model->maps_local_memory;
}

typedef struct mapping {
    struct mapping *next;
    VkDeviceMemory memory;
    size_t bytes;
    char *real, *seen; /* by the host */
} mapping;

static mapping *mappings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static mapping **link_to(VkDeviceMemory memory)
{
    mapping **link = &mappings;
    while ((*link)->memory != memory)
        link = &(*link)->next;
    return link;
}

static mapping find(VkDeviceMemory memory)
{
    pthread_mutex_lock(&lock);
    const mapping found = **link_to(memory);
    pthread_mutex_unlock(&lock);
    return found;
}

static VKAPI_ATTR void VKAPI_CALL GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical,
                                                                    VkPhysicalDeviceMemoryProperties *memory)
{
    (void)physical;
    const VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
    const VkMemoryPropertyFlags coherent = visible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    *memory = (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = type_count(),
        .memoryTypes = {[LOCAL_TYPE] = {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0},
                        [COHERENT_TYPE] = {coherent, 1},
                        [CACHED_TYPE] = {visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 1},
                        [WINDOW_TYPE] = {coherent | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0}},
        .memoryHeapCount = 2,
        .memoryHeaps = {{1 << 30, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {1 << 30, 0}},
    };
}

static VKAPI_ATTR void VKAPI_CALL GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer,
                                                              VkMemoryRequirements *needs)
{
    OF_DEVICE(device, GetBufferMemoryRequirements)(device, buffer, needs);
    needs->memoryTypeBits = (1U << type_count()) - 1;
}

static VKAPI_ATTR VkResult VKAPI_CALL AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                                                     const VkAllocationCallbacks *host,
                                                     VkDeviceMemory *memory)
{
    VkMemoryAllocateInfo only_type = *info;
    only_type.memoryTypeIndex = 0;
    const VkResult result = OF_DEVICE(device, AllocateMemory)(device, &only_type, host, memory);
    if (result != VK_SUCCESS)
        return result;
    const size_t bytes = info->allocationSize, copy_bytes = info->memoryTypeIndex == CACHED_TYPE ? bytes : 0;
    mapping *made = malloc(sizeof *made + copy_bytes);
    void *real;
    if (!made || OF_DEVICE(device, MapMemory)(device, *memory, 0, bytes, 0, &real) != VK_SUCCESS)
        abort();
    memset(real, POISON, bytes);
    memset(made + 1, POISON, copy_bytes);
    pthread_mutex_lock(&lock);
    *made = (mapping){mappings, *memory, bytes, real, copy_bytes ? (char *)(made + 1) : real};
    mappings = made;
    pthread_mutex_unlock(&lock);
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL FreeMemory(VkDevice device, VkDeviceMemory memory,
                                             const VkAllocationCallbacks *host)
{
    if (!memory)
        return;
    pthread_mutex_lock(&lock);
    mapping **link = link_to(memory), *gone = *link;
    *link = gone->next;
    pthread_mutex_unlock(&lock);
    free(gone);
    OF_DEVICE(device, FreeMemory)(device, memory, host);
}

static VKAPI_ATTR VkResult VKAPI_CALL MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                                                VkDeviceSize bytes, VkMemoryMapFlags flags, void **data)
{
    (void)device, (void)bytes, (void)flags;
    *data = find(memory).seen + offset;
    return VK_SUCCESS;
}

/* The library never writes to memory that is not coherent, so there is no flush. */
static VKAPI_ATTR VkResult VKAPI_CALL InvalidateMappedMemoryRanges(VkDevice device, uint32_t count,
                                                                   const VkMappedMemoryRange *ranges)
{
    (void)device;
    for (const VkMappedMemoryRange *r = ranges; r < ranges + count; r++) {
        const mapping m = find(r->memory);
        memmove(m.seen + r->offset, m.real + r->offset,
                r->size == VK_WHOLE_SIZE ? m.bytes - r->offset : r->size);
    }
    return VK_SUCCESS;
}

const hook memory_hooks[] = {
    HOOK(GetPhysicalDeviceMemoryProperties),
    HOOK(GetBufferMemoryRequirements),
    HOOK(AllocateMemory),
    HOOK(FreeMemory),
    HOOK(MapMemory),
    HOOK(InvalidateMappedMemoryRanges),
    {0},
};
