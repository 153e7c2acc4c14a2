/* What a device can do, as far as the scheduler needs to know. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    bool is_cpu, is_discrete;
    bool has_f64, has_i64; /* supported, and enabled */
    uint32_t max_groups[3];
    uint32_t max_workgroup[3], max_invocations;
    uint32_t shared_bytes;
    uint32_t storage_bindings, texel_bindings; /* in one shader */
    uint32_t max_texels;
    uint32_t uniform_bytes;
    uint64_t max_buffer_bytes; /* the most that can be both allocated and bound as storage */
    uint32_t loop_cap;         /* iterations after which the driver silently ends a shader's loops, or 0 */
} device_limits;
