/* Stands between the library and Vulkan, and writes down what is submitted and what crosses the bus. For one
 * thread and one device at a time. */
#pragma once

#include <stdbool.h>

typedef struct {
    /* Each submitted command buffer, followed by a space. Its commands are:
     *   b  a barrier for the device         h  a barrier for the host's reads, after transfers and shaders
     *   D  a dispatch                       I  an indirect dispatch
     *   U  a copy from the host's memory    R  a copy into it
     *   C  any other copy */
    char submitted[1 << 16];
    int far_bindings, far_counts; /* descriptors, and indirect dispatches' counts, in the host's memory */
} traffic_log;
extern traffic_log traffic;

/* Whether the device has memory of its own that the host can map. */
bool traffic_has_window(void);
