/* Looking at a cache from outside. */
#include "files.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

listing files_in(const char *directory)
{
    listing found = {0};
    glob_t matches = {0};
    glob(format("%s/*", directory), 0, NULL, &matches);
    assert_in_range(matches.gl_pathc, 0, LENGTH(found.paths));
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        struct stat about;
        assert_int_equal(lstat(matches.gl_pathv[i], &about), 0);
        found.paths[found.count++] = format("%s", matches.gl_pathv[i]);
        found.bytes += about.st_size;
    }
    globfree(&matches);
    return found;
}

void write_file(const char *path, const char *contents)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(contents, file);
    assert_int_equal(fclose(file), 0);
}

fr_device *device_with_cache(const char *directory, uint64_t bytes)
{
    fr_device *device;
    assert_ok(fr_device_create(fr_device_desc(.flags = FR_DEVICE_VALIDATE, .log = fail_on_message,
                                              .select = getenv("FRESHET_TEST_DEVICE"),
                                              .cache_directory = directory, .cache_bytes = bytes),
                               &device, &error));
    return device;
}
