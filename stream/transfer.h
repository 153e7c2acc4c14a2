/* Moving elements between host arrays and device buffers. */
#pragma once

#include "stream/backend.h"

#include <pthread.h>

/* The most that one copy moves. It bounds both staging memory and the length of a submission. */
enum { PIECE_BYTES = 8 << 20 };

typedef struct {
    device_buffer *buffer;
    uint64_t bytes;
} staging_slot;

/* A device's staging memory, which grows on demand. With two slots each way, the host works on one piece
 * while the device copies the other. */
typedef struct {
    pthread_mutex_t lock;
    staging_slot upload[2], readback[2];
} staging_area;

staging_area *fr_device_staging(fr_device *device);
void fr_staging_release(staging_area *staging);

/* These come after all work submitted before them, and return when they are done. Arrays have been through
 * fr_copy_array, and the buffer holds them as base/element.h says. */
fr_status fr_transfer_zero(fr_device *device, device_buffer *buffer, uint64_t bytes, fr_error *error);
fr_status fr_transfer_up(fr_device *device, device_buffer *buffer, const fr_array *from, fr_error *error);
fr_status fr_transfer_down(fr_device *device, device_buffer *buffer, const fr_array *to, fr_error *error);
