/* Flattening rewrites glslang's SPIR-V in the one small dialect that drivers are given:
 *
 * - One function, with calls inlined, marked loops unrolled and arrays broken into scalars, so that any
 *   driver keeps a window in registers and compiles it quickly.
 * - No switch and no early exit. A loop is tested at its top only, and branches nest to a fixed depth.
 * - Float arithmetic that the driver may not rearrange, so that a kernel gives the same bits in any shader.
 *
 * Three things in the source have a special meaning, and each is optional:
 *
 *   OpCopyObject        marks a value that a kernel is given. Flattening never looks through it.
 *   uint fr_zero        is a global that holds a zero which the driver cannot know to be zero.
 *   bool fr_cut_short   is a global that becomes true if the driver ends a loop before its test does. */
#pragma once

#include "base/arena.h"
#include "base/device_limits.h"

/* For keys of the cache: it changes when what flattening writes does. */
#define FLATTENING "flattening 2"

typedef struct {
    const uint32_t *words;
    size_t count;
    const char *refusal; /* without words: why the shader cannot be given to this driver */
} flat_shader;

flat_shader fr_flatten(arena *a, const uint32_t *words, size_t count, const dialect *driver);

/* ---- Facts about any module ---- */

bool fr_needs_f64(arena *a, const uint32_t *words, size_t count);
/* The shared memory that it declares, by the layout that Vulkan counts against the limit. */
double fr_shared_bytes(arena *a, const uint32_t *words, size_t count);
