/* An LD_PRELOAD shim that shows lavapipe as a discrete GPU, and records what a program submits to it.
 *
 * Each dispatch is recorded between two stops, at which the queue waits for an event. vkQueueSubmit walks
 * from stop to stop, so it sees the true counts of indirect dispatches, and the buffers on both sides of a
 * dispatch. That, and mapping memory a second time, is beyond Vulkan's rules, but lavapipe allows it.
 *
 * It writes these into $METER_CAPTURE/PID, for metering/capture.py:
 *     log               a line for each submission, barrier, copy, fill and dispatch
 *     pN.spv, pN.json   pipeline N, and in pN.name its debug name
 *     sN.json           sample N: the first dispatch of a pipeline with a given grid and sizes of bindings
 *     sN.B.before       its Bth buffer, and sN.B.after if the dispatch changed that
 */
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>

/* Vulkan's functions are all that the shim exports. */
#pragma GCC visibility push(default)
#include <vulkan/vulkan.h>
#pragma GCC visibility pop

#define REAL(function) (__extension__(PFN_##function) dlsym(RTLD_NEXT, #function))
#define APPEND(items, count) ((items) = resized(items, ++(count) * sizeof *(items)), &(items)[(count)-1])

enum { MOST_SETS = 8, PUSH_WORDS = 64 };

/* ---- What is known of the program's objects ---- Nothing is freed: a reused handle gets a new record. */

typedef struct {
    uint32_t *code;
    size_t bytes;
} module_record;

typedef struct {
    uint64_t key;
    int number;
} sample_record;

typedef struct {
    int number, sample_count;
    sample_record *samples;
} pipeline_record;

typedef struct {
    VkDevice device;
    VkDeviceMemory memory;
    VkDeviceSize offset, bytes;
} buffer_record;

typedef struct {
    uint32_t binding, element;
    VkDescriptorType type;
    const buffer_record *buffer;
    VkDeviceSize offset, bytes;
} descriptor;

typedef struct {
    descriptor *descriptors; /* by binding, and then by element */
    int count;
} set_record;

typedef struct {
    VkEvent arrived, resume;
} device_record;

typedef struct {
    pipeline_record *pipeline;
    const set_record *sets[MOST_SETS];
    uint32_t push[PUSH_WORDS];
} bound_state;

typedef struct {
    const char *other; /* "barrier", "copy" or "fill"; NULL for a dispatch */
    VkDeviceSize bytes;
    bound_state bound;
    uint32_t groups[3];
    descriptor indirect; /* has a buffer if the groups are there */
} command;

typedef struct {
    VkDevice device;
    bound_state bound;
    command *commands;
    int count;
} recording;

/* ---- records.c ---- */

__attribute__((noreturn, format(printf, 1, 2))) void give_up(const char *format, ...);
void *resized(void *memory, size_t bytes);
/* Returns a zeroed record. */
void *remember(const void *handle, size_t bytes);
void *record_of(const void *handle);

/* ---- files.c ---- Each gives up if it fails. */

/* The name is within this process's capture. */
__attribute__((format(printf, 2, 3))) FILE *open_file(const char *mode, const char *format, ...);
void close_file(FILE *file);
/* These two close the file. */
void save(FILE *file, const void *data, size_t bytes);
bool holds(FILE *file, const char *data, size_t bytes);

/* ---- buffers.c ---- */

descriptor part_of(VkBuffer buffer, VkDeviceSize offset, VkDeviceSize bytes);
const char *contents_of(const descriptor *part);
