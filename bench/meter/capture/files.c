/* Writes and reads the files of a capture. */
#include "capture.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

FILE *open_file(const char *mode, const char *format, ...)
{
    const char *root = getenv("METER_CAPTURE");
    if (!root)
        give_up("METER_CAPTURE is not set");
    char name[64], path[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    snprintf(path, sizeof path, "%s/%d", root, getpid());
    mkdir(path, 0700);
    snprintf(path, sizeof path, "%s/%d/%s", root, getpid(), name);
    FILE *file = fopen(path, mode);
    if (!file)
        give_up("cannot open %s: %s", path, strerror(errno));
    return file;
}

void close_file(FILE *file)
{
    if (ferror(file) || fclose(file))
        give_up("cannot write the capture: %s", strerror(errno));
}

void save(FILE *file, const void *data, size_t bytes)
{
    fwrite(data, 1, bytes, file);
    close_file(file);
}

bool holds(FILE *file, const char *data, size_t bytes)
{
    char chunk[1 << 16];
    size_t same = 0, count;
    while ((count = fread(chunk, 1, sizeof chunk, file)) && !memcmp(chunk, data + same, count))
        same += count;
    close_file(file);
    return same == bytes;
}
