/* Streams: a counted reference to a device buffer, with a type and a shape that transfers must match. */
#include "base/element.h"
#include "base/error.h"
#include "stream/transfer.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

struct fr_stream {
    atomic_int references;
    fr_device *device;
    device_buffer *buffer;
    fr_type type;
    fr_shape shape;
};

static fr_status check_fits(const fr_device *device, fr_type type, fr_shape shape, fr_error *error)
{
    const fr_device_info *info = fr_device_get_info(device);
    const uint64_t bytes = fr_stream_bytes(type, shape);
    if (bytes <= info->max_stream_bytes)
        return FR_OK;
    return fr_fail(error, FR_ERROR_LIMIT,
                   "a stream of %s %s takes %" PRIu64 " bytes, beyond the limit of %" PRIu64
                   " bytes (%" PRIu64 " MiB, max_stream_bytes) on %s; split the data or use another device",
                   fr_shape_name(shape).text, fr_type_name(type), bytes, info->max_stream_bytes,
                   info->max_stream_bytes >> 20, info->name);
}

fr_status fr_stream_create(fr_device *device, fr_type type, fr_shape shape, fr_stream **stream,
                           fr_error *error)
{
    if (!stream)
        return fr_fail(error, FR_ERROR_ARGUMENT, "fr_stream_create: the place for the stream is NULL");
    *stream = NULL;
    if (!device)
        return fr_fail(error, FR_ERROR_ARGUMENT, "fr_stream_create: the device is NULL");
    TRY(fr_check_shape(type, shape, error));
    TRY(check_fits(device, type, shape, error));

    fr_stream *made = calloc(1, sizeof *made);
    if (!made)
        return fr_fail(error, FR_ERROR_MEMORY, "out of host memory while creating a stream");
    atomic_init(&made->references, 1);
    made->device = fr_device_retain(device);
    made->type = type;
    made->shape.rank = shape.rank;
    for (int axis = 0; axis < shape.rank; axis++)
        made->shape.size[axis] = shape.size[axis];

    const uint64_t bytes = fr_stream_bytes(type, shape);
    fr_status status = fr_buffer_create(device, MEMORY_DEVICE, bytes, &made->buffer, error);
    if (status == FR_OK)
        status = fr_transfer_zero(device, made->buffer, bytes, error);
    if (status == FR_OK)
        *stream = made;
    else
        fr_stream_destroy(made);
    return status;
}

fr_stream *fr_stream_retain(fr_stream *stream)
{
    stream->references++;
    return stream;
}

void fr_stream_destroy(fr_stream *stream)
{
    if (!stream || --stream->references)
        return;
    fr_buffer_destroy(stream->buffer);
    fr_device_destroy(stream->device);
    free(stream);
}

fr_type fr_stream_type(const fr_stream *stream)
{
    return stream ? stream->type : 0;
}

fr_shape fr_stream_shape(const fr_stream *stream)
{
    return stream ? stream->shape : (fr_shape){0};
}

fr_device *fr_stream_device(const fr_stream *stream)
{
    return stream->device;
}

device_buffer *fr_stream_buffer(const fr_stream *stream)
{
    return stream->buffer;
}

static bool is_prefix(fr_shape part, fr_shape whole)
{
    return part.rank == 1 && whole.rank == 1 && part.size[0] <= whole.size[0];
}

static fr_status check_array(const fr_stream *stream, const fr_array *given, bool may_be_prefix,
                             fr_array *array, fr_error *error)
{
    if (!stream)
        return fr_fail(error, FR_ERROR_ARGUMENT, "the stream is NULL");
    TRY(fr_copy_array(array, given, error));
    if (array->type != stream->type)
        return fr_fail(error, FR_ERROR_ARGUMENT,
                       "the array holds %s but the stream holds %s, and a transfer does not convert",
                       fr_type_name(array->type), fr_type_name(stream->type));
    if (!fr_same_shape(array->shape, stream->shape) &&
        !(may_be_prefix && is_prefix(array->shape, stream->shape)))
        return fr_fail(error, FR_ERROR_SIZE, "the array's shape is %s but the stream's is %s",
                       fr_shape_name(array->shape).text, fr_shape_name(stream->shape).text);
    return FR_OK;
}

fr_status fr_stream_upload(fr_stream *stream, const fr_array *from, fr_error *error)
{
    fr_array array;
    TRY(check_array(stream, from, false, &array, error));
    return fr_transfer_up(stream->device, stream->buffer, &array, error);
}

fr_status fr_stream_download(fr_stream *stream, const fr_array *to, fr_error *error)
{
    fr_array array;
    TRY(check_array(stream, to, false, &array, error));
    return fr_transfer_down(stream->device, stream->buffer, &array, error);
}

fr_status fr_stream_download_prefix(fr_stream *stream, const fr_array *to, fr_error *error)
{
    fr_array array;
    TRY(check_array(stream, to, true, &array, error));
    return fr_transfer_down(stream->device, stream->buffer, &array, error);
}
