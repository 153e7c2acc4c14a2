/* Stands between the library and both Vulkan and the allocator, to count their calls and make one fail. For
 * one thread at a time. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

typedef struct {
    long creations; /* calls that allocate host memory, make a Vulkan object or begin a command buffer */
    long objects;   /* Vulkan objects alive, device memory included */
    long blocks;    /* of host memory */
    long abandoned; /* waits that ran out of memory since a queue was last waited for */
} spy_counts;
extern spy_counts spy;

/* Lets `calls` Vulkan calls that can return `result` pass, and then fails one with it. A lost device stays
 * lost until it is destroyed. */
void spy_fail_after(long calls, VkResult result);
/* Ends that, and names the call that failed, or gives NULL. */
const char *spy_failed_call(void);
