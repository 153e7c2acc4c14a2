/* Flattening rewrites glslang's SPIR-V in the one small dialect that drivers are given:
 *
 * - One function, with calls inlined, marked loops unrolled and arrays broken into scalars, so that any
 *   driver keeps a window in registers and compiles it quickly.
 * - No switch and no early exit. A loop is tested at its top only, and branches nest to a fixed depth.
 * - Float arithmetic that the driver may not rearrange, so that a kernel gives the same bits in any shader.
 *
 * These things in the source have a special meaning, and each is optional:
 *
 *   OpCopyObject        marks a value that a kernel is given. Integers that follow from a given constant are
 *                       worked out, but stay marked, and never decide a branch or a loop.
 *   uint fr_zero        is a global that holds a zero which the driver cannot know to be zero.
 *   bool fr_cut_short   is a global that becomes true if the driver ends a loop before its test does.
 *   fr_uniforms         is the uniform block, an array of uvec4, that holds the lookup tables.
 *   OP_PLAIN and others are instructions of our own; see module.h. */
#pragma once

#include "base/arena.h"
#include "base/device_limits.h"
#include "scheduler/plan/facts.h"

/* For keys of the cache: it changes when what flattening writes does. */
#define FLATTENING "flattening 4"

typedef struct {
    const uint32_t *words;
    size_t count;
    const char *refusal; /* without words: why the shader cannot be given to this driver */
} flat_shader;

flat_shader fr_flatten(arena *a, const uint32_t *words, size_t count, const dialect *driver,
                       table_list tables);

/* ---- Facts about any module ---- */

bool fr_needs_f64(arena *a, const uint32_t *words, size_t count);
/* The shared memory that it declares, by the layout that Vulkan counts against the limit. */
double fr_shared_bytes(arena *a, const uint32_t *words, size_t count);
