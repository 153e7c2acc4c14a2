/* The least that a Vulkan program does to get a result. */
#pragma once

#include <stddef.h>

/* Opens the named device and runs a shader, whose workgroups take 256 floats, over one buffer: `count` floats
 * from `in`, and then as many for `out`. It releases nothing. */
void bare_dispatch(const char *device_name, const void *spirv, size_t spirv_bytes, const float *in,
                   float *out, size_t count);
