/* The choice of memory on hardware that is not here, and how allocations are shared. */
#include "stream/vulkan/objects.h"
#include "support.h"

#include <string.h>

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    VISIBLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
    MAPPABLE = VISIBLE | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT,
    PROTECTED = VK_MEMORY_PROPERTY_PROTECTED_BIT,
};

/* `expected` has a digit for each type, best first. */
static void assert_order(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed, memory_kind kind,
                         bool unified, const char *expected)
{
    uint32_t types[VK_MAX_MEMORY_TYPES];
    char digits[VK_MAX_MEMORY_TYPES + 1] = "";
    const int count = fr_rank_memory_types(memory, allowed, kind, unified, types);
    for (int i = 0; i < count; i++)
        digits[i] = (char)('0' + types[i]);
    assert_string_equal(digits, expected);
}

static void a_discrete_gpu_keeps_its_window_for_tables(void **state)
{
    (void)state;
    const VkPhysicalDeviceMemoryProperties memory = {.memoryTypeCount = 5,
                                                     .memoryTypes = {{LOCAL | MAPPABLE, 2},
                                                                     {LOCAL | PROTECTED, 0},
                                                                     {LOCAL, 0},
                                                                     {MAPPABLE, 1},
                                                                     {MAPPABLE | CACHED, 1}}};
    assert_order(&memory, UINT32_MAX, MEMORY_DEVICE, false, "2034");
    assert_order(&memory, UINT32_MAX, MEMORY_UPLOAD, false, "340");
    assert_order(&memory, UINT32_MAX, MEMORY_READBACK, false, "430");
    assert_order(&memory, UINT32_MAX, MEMORY_CONTROL, false, "0234");
    assert_order(&memory, 1 << 0 | 1 << 3, MEMORY_DEVICE, false, "03");
}

static void shared_memory_is_preferred_only_when_cached(void **state)
{
    (void)state;
    const VkPhysicalDeviceMemoryProperties memory = {.memoryTypeCount = 4,
                                                     .memoryTypes = {{LOCAL, 0},
                                                                     {LOCAL | MAPPABLE, 0},
                                                                     {LOCAL | VISIBLE | CACHED, 0},
                                                                     {LOCAL | MAPPABLE | CACHED, 0}}};
    assert_order(&memory, UINT32_MAX, MEMORY_DEVICE, true, "3012");
    assert_order(&memory, UINT32_MAX, MEMORY_DEVICE, false, "0123");
    assert_order(&memory, UINT32_MAX, MEMORY_READBACK, true, "231");
    assert_order(&memory, UINT32_MAX, MEMORY_CONTROL, true, "13");
}

static void small_buffers_share_allocations(void **state)
{
    (void)state;
    enum { COUNT = 5000, BYTES = 48 };
    static device_buffer *buffers[COUNT];
    fr_device *device = new_test_device(0);
    for (int i = 0; i < COUNT; i++) {
        assert_ok(fr_buffer_create(device, MEMORY_READBACK, BYTES, &buffers[i], &error));
        memset(fr_buffer_data(buffers[i]), i % 251, BYTES);
    }
    assert_in_range(device->pool_count, 1, COUNT / 50);
    for (int i = 0; i < COUNT; i++) {
        const uint8_t *data = fr_buffer_data(buffers[i]);
        assert_true(data[0] == i % 251 && data[BYTES - 1] == i % 251);
        fr_buffer_destroy(buffers[i]);
    }
    assert_int_equal(device->pool_count, 0);
    fr_device_destroy(device);
}

static void staging_is_bounded_and_reused(void **state)
{
    (void)state;
    enum { BYTES = 3 * PIECE_BYTES };
    static uint8_t data[BYTES];
    fr_device *device = new_test_device(FR_DEVICE_STAGED);
    fr_stream *stream;
    assert_ok(fr_stream_create(device, FR_U8, fr_shape(BYTES), &stream, &error));
    assert_ok(fr_stream_upload(stream, fr_array(FR_U8, data, BYTES), &error));
    const staging_slot first = device->staging.upload[0];
    assert_ok(fr_stream_upload(stream, fr_array(FR_U8, data, BYTES), &error));
    assert_ptr_equal(device->staging.upload[0].buffer, first.buffer);
    assert_int_equal(first.bytes + device->staging.upload[1].bytes, 2 * PIECE_BYTES);
    assert_int_equal(device->pool_count, 3);
    fr_stream_destroy(stream);
    fr_device_destroy(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_discrete_gpu_keeps_its_window_for_tables),
        cmocka_unit_test(shared_memory_is_preferred_only_when_cached),
        cmocka_unit_test(small_buffers_share_allocations),
        cmocka_unit_test(staging_is_bounded_and_reused),
    };
    return RUN_TESTS(tests);
}
