/* A machine without a driver or without the validation layer is told what to install. */
#include "support.h"

#include <stdlib.h>

static void expect_no_device(void *user, const fr_device_info *info)
{
    (void)user;
    fail_msg("%s was listed", info->name);
}

static void without_the_layer(void **state)
{
    (void)state;
    setenv("VK_LAYER_PATH", "/nonexistent", 1);
    fr_device *device;
    assert_fails(fr_device_create(fr_device_desc(.flags = FR_DEVICE_VALIDATE), &device, &error),
                 FR_ERROR_UNSUPPORTED, "install vulkan-validationlayers");
}

static void without_a_driver(void **state)
{
    (void)state;
    setenv("VK_ICD_FILENAMES", "/nonexistent.json", 1);
    setenv("VK_DRIVER_FILES", "/nonexistent.json", 1);
    fr_device *device;
    assert_fails(fr_device_create(NULL, &device, &error), FR_ERROR_NO_DEVICE, "install mesa-vulkan-drivers");
    assert_null(device);
    assert_fails(fr_list_devices(expect_no_device, NULL, &error), FR_ERROR_NO_DEVICE,
                 "install mesa-vulkan-drivers");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(without_the_layer),
                                       cmocka_unit_test(without_a_driver)};
    return RUN_TESTS(tests);
}
