/* What the scheduler asks of a device: buffers, pipelines and recorded command lists, with no Vulkan types.
 * Destroying NULL does nothing. Different objects of one device may be used from different threads. */
#pragma once

#include "base/device_limits.h"

#include <freshet/device.h>

typedef struct device_buffer device_buffer;
typedef struct pipeline pipeline;
typedef struct recording recording;

const device_limits *fr_device_limits(const fr_device *device);
/* Takes another reference, which fr_device_destroy drops. */
fr_device *fr_device_retain(fr_device *device);

/* ---- Buffers ---- Every kind can be bound in every way, copied, filled and used for indirect dispatch. */

typedef enum {
    MEMORY_DEVICE,   /* work: device-local */
    MEMORY_UPLOAD,   /* mapped and coherent; the host writes it */
    MEMORY_READBACK, /* mapped and coherent, and cached if possible; the host also reads it */
} memory_kind;

/* The contents start undefined. `bytes` is a positive multiple of 16. */
fr_status fr_buffer_create(fr_device *device, memory_kind kind, uint64_t bytes, device_buffer **buffer,
                           fr_error *error);
void fr_buffer_destroy(device_buffer *buffer);
/* For MEMORY_UPLOAD and MEMORY_READBACK. */
void *fr_buffer_data(const device_buffer *buffer);

/* ---- Streams ---- Laid out as base/element.h says. Transfers bring their own barriers. */

/* Takes another reference, which fr_stream_destroy drops. */
fr_stream *fr_stream_retain(fr_stream *stream);
fr_device *fr_stream_device(const fr_stream *stream);
device_buffer *fr_stream_buffer(const fr_stream *stream);
/* Like fr_stream_download, for a rank-1 array that may be shorter than the stream. */
fr_status fr_stream_download_prefix(fr_stream *stream, const fr_array *to, fr_error *error);

/* ---- Pipelines ---- Bindings count from 0 in set 0, and each is a whole buffer. */

typedef enum {
    BIND_UNIFORM,
    BIND_STORAGE,
    BIND_TEXELS_1, /* uniform texel buffers of R32, RG32 and RGBA32 unsigned integers */
    BIND_TEXELS_2,
    BIND_TEXELS_4,
} binding_kind;

enum { PUSH_WORDS = 8 }; /* every pipeline has this many push constants */

typedef struct {
    const char *label;
    const uint32_t *spirv;
    size_t spirv_bytes;
    const binding_kind *bindings;
    int binding_count;
} pipeline_desc;

fr_status fr_pipeline_create(fr_device *device, const pipeline_desc *desc, pipeline **result,
                             fr_error *error);
void fr_pipeline_destroy(pipeline *pipe);

/* ---- Commands ---- Nothing orders them, within a list or between lists, but COMMAND_BARRIER. */

typedef enum {
    COMMAND_DISPATCH,
    COMMAND_COPY,
    COMMAND_FILL, /* with zero */
    /* Earlier dispatches and transfers finish, and their writes become visible, before later dispatches,
     * indirect reads and transfers start. */
    COMMAND_BARRIER,
    COMMAND_HOST_BARRIER, /* the same, before the host reads */
} command_kind;

typedef struct {
    command_kind kind;
    /* COMMAND_DISPATCH */
    const pipeline *pipe;
    device_buffer *const *buffers; /* one for each binding */
    uint32_t push[PUSH_WORDS];
    uint32_t groups[3];
    device_buffer *indirect; /* if not NULL, holds the group counts at `indirect_offset` */
    uint64_t indirect_offset;
    /* COMMAND_COPY and COMMAND_FILL */
    device_buffer *from, *to;
    uint64_t from_offset, to_offset, bytes;
} command;

/* Records a list once, to be submitted any number of times. It keeps no pointer into `commands`; the
 * buffers and pipelines must outlive it. A timed recording measures each dispatch. */
fr_status fr_recording_create(fr_device *device, const command *commands, int count, bool timed,
                              recording **result, fr_error *error);
/* Waits for it first. */
void fr_recording_destroy(recording *list);
/* Waits for this recording's previous submission, if any, and submits it without waiting. */
fr_status fr_recording_submit(recording *list, fr_error *error);
/* Returns at once if nothing is pending. */
fr_status fr_recording_wait(recording *list, fr_error *error);
/* After a wait: seconds[i] becomes the device time of command i, or 0 if it was not measured. */
fr_status fr_recording_times(recording *list, double *seconds, fr_error *error);
