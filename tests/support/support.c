/* The validated device that tests share, and the checks behind their assertions. */
#define _XOPEN_SOURCE 700
#include "support.h"

#include <ftw.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

fr_error error;
static fr_device *shared_device;
static atomic_int messages;
static char directories[32][1024];
static size_t directory_count;

void fail_on_message(void *user, const char *message)
{
    (void)user;
    /* GPU-assisted validation also speaks of itself: of the features that it turns on, and of its speed. */
    if (getenv("VK_LAYER_GPUAV_ENABLE") &&
        (strstr(message, "validation is adjusting settings") || strstr(message, "very slow to compile")))
        return;
    fprintf(stderr, "Vulkan: %s\n", message);
    messages++;
}

static fr_device *open_device(fr_device_desc *desc)
{
    fr_device *device = NULL;
    desc->flags |= FR_DEVICE_VALIDATE;
    desc->log = fail_on_message;
    desc->cache_directory = "";
    desc->select = getenv("FRESHET_TEST_DEVICE");
    assert_ok(fr_device_create(desc, &device, &error));
    return device;
}

fr_device *new_test_device(fr_device_flags flags)
{
    return open_device(fr_device_desc(.flags = flags));
}

void limit_test_device(uint64_t binding_bytes, uint64_t allocation_bytes, uint64_t budget)
{
    fr_device *before = shared_device;
    shared_device =
        open_device(fr_device_desc(.max_binding_bytes = binding_bytes,
                                   .max_allocation_bytes = allocation_bytes, .memory_budget = budget));
    fr_device_destroy(before);
}

fr_device *test_device(void)
{
    if (!shared_device)
        shared_device = new_test_device(0);
    return shared_device;
}

const char *temporary_directory(void)
{
    assert_true(directory_count < sizeof directories / sizeof *directories);
    const char *root = getenv("TMPDIR");
    char *path = directories[directory_count];
    snprintf(path, sizeof *directories, "%s/freshet-XXXXXX", root ? root : "/tmp");
    assert_non_null(mkdtemp(path));
    directory_count++;
    return path;
}

static int remove_file(const char *path, const struct stat *about, int kind, struct FTW *where)
{
    (void)about, (void)kind, (void)where;
    return remove(path);
}

void fail_call(fr_status status, const char *call, const char *file, int line)
{
    print_error("%s failed with status %d:\n%s\n", call, status, error.message);
    _fail(file, line);
}

void check_failure(fr_status status, fr_status expected, const char *part, const char *file, int line)
{
    const fr_error seen = error;
    error = (fr_error){0}; /* so that no later check passes on this message */
    if (status == expected && seen.status == expected && strstr(seen.message, part))
        return;
    print_error("expected status %d and \"%s\", but got %d and \"%s\"\n", expected, part, status,
                status == FR_OK ? "" : seen.message);
    _fail(file, line);
}

/* The validation layer takes these checks only from the environment, under names that changed. */
static void widen_validation(void)
{
#ifdef OLD_VALIDATION_SETTINGS
    setenv("VK_LAYER_ENABLES", "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT", 0);
#endif
    setenv("VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "1", 0);
}

int run_test_array(const char *name, const struct CMUnitTest *tests, size_t count)
{
    widen_validation();
    setenv("FRESHET_CACHE", "", 0);
    cmocka_set_test_filter(getenv("FRESHET_TEST_FILTER"));
    const int failed = _cmocka_run_group_tests(name, tests, count, NULL, NULL);
    fr_device_destroy(shared_device);
    shared_device = NULL;
    while (directory_count)
        nftw(directories[--directory_count], remove_file, 8, FTW_DEPTH | FTW_PHYS);
    if (messages)
        fprintf(stderr, "%d messages from Vulkan fail this program\n", messages);
    return failed || messages;
}
