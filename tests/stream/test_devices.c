/* Listing, ranking and choosing devices, their lifetime, and misuse of them and their streams. */
#include "base/error.h"
#include "stream/backend.h"
#include "stream/select.h"
#include "support.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    fr_device_info all[5], *ranked[5];
} machine;

static void rank_a_workstation(machine *fake)
{
    *fake = (machine){.all = {
                          {.kind = FR_DEVICE_CPU, .name = "llvmpipe (LLVM 15)", .memory = 64},
                          {.kind = FR_DEVICE_INTEGRATED, .name = "Intel UHD 770", .memory = 32},
                          {.kind = FR_DEVICE_DISCRETE, .name = "Radeon left", .memory = 8},
                          {.kind = FR_DEVICE_DISCRETE, .name = "Radeon right", .memory = 8},
                          {.kind = FR_DEVICE_DISCRETE, .name = "GeForce", .memory = 24},
                      }};
    for (int i = 0; i < COUNT_OF(fake->all); i++) {
        fake->all[i].kind_name = "kind";
        fake->ranked[i] = &fake->all[i];
    }
    fr_rank_devices(fake->ranked, COUNT_OF(fake->ranked));
}

static void real_gpus_rank_first(void **state)
{
    (void)state;
    const char *const order[] = {"GeForce", "Radeon left", "Radeon right", "Intel UHD 770",
                                 "llvmpipe (LLVM 15)"};
    machine fake;
    rank_a_workstation(&fake);
    for (int i = 0; i < COUNT_OF(order); i++) {
        assert_string_equal(fake.ranked[i]->name, order[i]);
        assert_int_equal(fake.ranked[i]->index, i);
    }
}

static void selection_is_by_index_or_name(void **state)
{
    (void)state;
    static const struct {
        const char *select;
        int index;
    } choices[] = {{NULL, 0}, {"", 0}, {"3", 3}, {"04", 4}, {"radeon", 1}, {"RIGHT", 2}, {"UHD 770", 3}};
    machine fake;
    rank_a_workstation(&fake);
    int index = -1;
    for (int i = 0; i < COUNT_OF(choices); i++) {
        assert_ok(fr_select_device(fake.ranked, 5, choices[i].select, &index, &error));
        assert_int_equal(index, choices[i].index);
    }
    const char *const absent[] = {"5", "15", "-1", "99999999999999999999999", "4294967296", "Mali"};
    for (int i = 0; i < COUNT_OF(absent); i++)
        assert_fails(fr_select_device(fake.ranked, 5, absent[i], &index, &error), FR_ERROR_NO_DEVICE,
                     "\n  3: Intel UHD 770 (kind)\n");
}

static void open_listed_device(void *user, const fr_device_info *listed)
{
    int *count = user;
    assert_int_equal(listed->index, (*count)++);
    assert_true(listed->memory > 0 && listed->max_stream_bytes >= 1 << 27 && *listed->driver);
    char index[16];
    snprintf(index, sizeof index, "%d", listed->index);
    const char *const selections[] = {index, listed->name};
    for (int i = 0; i < COUNT_OF(selections); i++) {
        fr_device *device;
        assert_ok(fr_device_create(fr_device_desc(.select = selections[i]), &device, &error));
        assert_string_equal(fr_device_get_info(device)->name, listed->name);
        assert_string_equal(fr_device_get_info(device)->kind_name, listed->kind_name);
        if (strstr(listed->name, "llvmpipe"))
            assert_true(fr_device_limits(device)->is_cpu && fr_device_limits(device)->loop_cap == 65535);
        fr_device_destroy(device);
    }
}

static void every_listed_device_opens(void **state)
{
    (void)state;
    int count = 0;
    assert_ok(fr_list_devices(open_listed_device, &count, &error));
    assert_true(count > 0);
    fr_device *device;
    assert_ok(fr_device_create(NULL, &device, &error));
    assert_int_equal(fr_device_get_info(device)->index, 0);
    fr_device_destroy(device);
}

static void a_stream_keeps_its_device(void **state)
{
    (void)state;
    fr_device *device = new_test_device(FR_DEVICE_STAGED);
    fr_stream *stream;
    assert_ok(fr_stream_create(device, FR_I32, (fr_shape){0}, &stream, &error));
    fr_device_destroy(device);
    fr_stream_destroy(fr_stream_retain(stream));
    int32_t value = 0;
    assert_ok(fr_stream_upload(stream, fr_scalar(FR_I32, &(int32_t){-7}), &error));
    assert_ok(fr_stream_download(stream, fr_scalar(FR_I32, &value), &error));
    assert_int_equal(value, -7);
    assert_null(fr_buffer_data(fr_stream_buffer(stream)));
    fr_stream_destroy(stream);
}

static void bad_devices_are_refused(void **state)
{
    (void)state;
    fr_device *device = test_device();
    assert_fails(fr_device_create(fr_device_desc(.select = "no such thing"), &device, &error),
                 FR_ERROR_NO_DEVICE, "no device matches \"no such thing\"");
    assert_null(device);
    assert_fails(fr_device_create(fr_device_desc(.flags = 1 << 9), &device, &error), FR_ERROR_ARGUMENT,
                 "flags");
    assert_fails(fr_device_create(&(fr_device_desc){0}, &device, &error), FR_ERROR_ARGUMENT, "struct_size");
    assert_fails(fr_device_create(NULL, NULL, &error), FR_ERROR_ARGUMENT, "NULL");
    assert_fails(fr_list_devices(NULL, NULL, &error), FR_ERROR_ARGUMENT, "NULL");
    assert_int_equal(fr_device_create(NULL, NULL, NULL), FR_ERROR_ARGUMENT);
    fr_device_destroy(NULL);
}

static void bad_streams_are_refused(void **state)
{
    (void)state;
    fr_device *device = test_device();
    fr_stream *stream;
    assert_fails(fr_stream_create(NULL, FR_U8, fr_shape(1), &stream, &error), FR_ERROR_ARGUMENT, "NULL");
    assert_fails(fr_stream_create(device, FR_U8, fr_shape(1), NULL, &error), FR_ERROR_ARGUMENT, "NULL");
    assert_fails(fr_stream_create(device, 0, fr_shape(1), &stream, &error), FR_ERROR_ARGUMENT, "type");
    assert_fails(fr_stream_create(device, FR_VEC(FR_U8, 5), fr_shape(1), &stream, &error), FR_ERROR_ARGUMENT,
                 "type");
    assert_fails(fr_stream_create(device, FR_U8, (fr_shape){.rank = 5}, &stream, &error), FR_ERROR_ARGUMENT,
                 "rank 5");
    assert_fails(fr_stream_create(device, FR_U8, fr_shape(4, -1), &stream, &error), FR_ERROR_SIZE, "4 x -1");
    assert_fails(fr_stream_create(device, FR_F64, fr_shape(1 << 30, 1 << 30, 1 << 30), &stream, &error),
                 FR_ERROR_SIZE, "overflows");

    /* Padding counts: each one-byte row takes 16. */
    const uint64_t limit = fr_device_get_info(device)->max_stream_bytes;
    char named[64];
    snprintf(named, sizeof named, "limit of %llu bytes", (unsigned long long)limit);
    assert_fails(fr_stream_create(device, FR_U8, fr_shape(1, (int64_t)limit / 16 + 1), &stream, &error),
                 FR_ERROR_LIMIT, named);
    assert_null(stream);
    fr_stream_destroy(NULL);
}

static void bad_transfers_change_nothing(void **state)
{
    (void)state;
    const float original[6] = {1, 2, 3, 4, 5, 6};
    float other[6] = {0};
    fr_stream *stream;
    assert_ok(fr_stream_create(test_device(), FR_F32, fr_shape(3, 2), &stream, &error));
    assert_ok(fr_stream_upload(stream, fr_array(FR_F32, original, 3, 2), &error));
    fr_status (*const transfers[])(fr_stream *, const fr_array *, fr_error *) = {fr_stream_upload,
                                                                                 fr_stream_download};
    for (int i = 0; i < COUNT_OF(transfers); i++) {
        assert_fails(transfers[i](NULL, fr_array(FR_F32, other, 3, 2), &error), FR_ERROR_ARGUMENT, "NULL");
        assert_fails(transfers[i](stream, NULL, &error), FR_ERROR_ARGUMENT, "NULL");
        assert_fails(transfers[i](stream, fr_array(FR_F32, NULL, 3, 2), &error), FR_ERROR_ARGUMENT, "NULL");
        assert_fails(transfers[i](stream, fr_array(FR_I32, other, 3, 2), &error), FR_ERROR_ARGUMENT,
                     "holds i32 but the stream holds f32");
        assert_fails(transfers[i](stream, fr_array(FR_F32, other, 2, 3), &error), FR_ERROR_SIZE,
                     "2 x 3 but the stream's is 3 x 2");
        assert_fails(transfers[i](stream, fr_array(FR_F32, other, 6), &error), FR_ERROR_SIZE, "3 x 2");
    }
    assert_memory_equal(other, (float[6]){0}, sizeof other);
    assert_ok(fr_stream_download(stream, fr_array(FR_F32, other, 3, 2), &error));
    assert_memory_equal(other, original, sizeof other);
    fr_stream_destroy(stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_gpus_rank_first),         cmocka_unit_test(selection_is_by_index_or_name),
        cmocka_unit_test(every_listed_device_opens),    cmocka_unit_test(a_stream_keeps_its_device),
        cmocka_unit_test(bad_devices_are_refused),      cmocka_unit_test(bad_streams_are_refused),
        cmocka_unit_test(bad_transfers_change_nothing),
    };
    return RUN_TESTS(tests);
}
