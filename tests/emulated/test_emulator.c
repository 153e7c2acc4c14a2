/* The emulated devices are what they claim, and the validation layer holds the library to them. */
#include "stream/vulkan/objects.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

static void note_message(void *user, const char *message)
{
    *(int *)user += strstr(message, "maxPerStageDescriptorStorageBuffers") != NULL;
}

static void the_minimal_device(void **state)
{
    (void)state;
    int complaints = 0;
    fr_device *device;
    assert_ok(fr_device_create(fr_device_desc(.flags = FR_DEVICE_VALIDATE, .select = "llvmpipe",
                                              .log = note_message, .user = &complaints),
                               &device, &error));
    const device_limits *limits = fr_device_limits(device);
    assert_true(limits->storage_bindings == 4 && limits->max_invocations == 128 &&
                limits->shared_bytes == 16384);
    assert_false(limits->has_f64 || limits->has_i64 || device->physical.timestamp_bits);
    _Alignas(4096) static char page[4096];
    fr_stream *stream;
    assert_fails(fr_stream_import(device, fr_array(FR_U8, page, 16), &stream, &error), FR_ERROR_UNSUPPORTED,
                 "use fr_stream_create");

    const VkDescriptorSetLayoutBinding five = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 5,
                                               VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    const VkDescriptorSetLayoutCreateInfo bindings = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1, .pBindings = &five};
    VkDescriptorSetLayout set;
    assert_int_equal(vkCreateDescriptorSetLayout(device->handle, &bindings, NULL, &set), VK_SUCCESS);
    const VkPipelineLayoutCreateInfo sets = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set};
    VkPipelineLayout layout;
    CREATE(vkCreatePipelineLayout, device->handle, &sets, &layout);
    vkDestroyPipelineLayout(device->handle, layout, NULL);
    vkDestroyDescriptorSetLayout(device->handle, set, NULL);
    fr_device_destroy(device);
    assert_int_equal(complaints, 1);
}

static void the_discrete_device(void **state)
{
    (void)state;
    fr_device *device = test_device();
    assert_int_equal(fr_device_get_info(device)->kind, FR_DEVICE_DISCRETE);
    assert_non_null(device->transfer.handle);
    device_buffer *work, *back;
    assert_ok(fr_buffer_create(device, MEMORY_DEVICE, 16, &work, &error));
    assert_ok(fr_buffer_create(device, MEMORY_READBACK, 16, &back, &error));
    assert_null(fr_buffer_data(work));
    const uint32_t *word = fr_buffer_data(back);
    assert_ok(fr_run_alone(device, (command){.kind = COMMAND_FILL, .to = back, .bytes = 4}, RECORD_TRANSFER,
                           &error));
    assert_int_not_equal(*word, 0);
    assert_ok(fr_buffer_refresh(back, &error));
    assert_int_equal(*word, 0);
    assert_ok(fr_run_alone(device, (command){.kind = COMMAND_COPY, .from = work, .to = back, .bytes = 4},
                           RECORD_PLAIN, &error));
    assert_ok(fr_buffer_refresh(back, &error));
    assert_int_not_equal(*word, 0);
    fr_buffer_destroy(work);
    fr_buffer_destroy(back);
}

int main(void)
{
    const char *kind = getenv("FRESHET_TEST_EMULATE");
    const struct CMUnitTest minimal[] = {cmocka_unit_test(the_minimal_device)};
    const struct CMUnitTest discrete[] = {cmocka_unit_test(the_discrete_device)};
    return kind && !strcmp(kind, "minimal") ? RUN_TESTS(minimal) : RUN_TESTS(discrete);
}
