/* Messages on standard error, and the ways in which a tool ends early. */
#include "report.h"

#include "output.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *tool_name = "freshet";
fr_error error;

#define PRINT_MESSAGE(format)                                                                                \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        fprintf(stderr, "%s: ", tool_name);                                                                  \
        vfprintf(stderr, format, arguments);                                                                 \
        fputc('\n', stderr);                                                                                 \
        va_end(arguments);                                                                                   \
    } while (0)

void note(const char *format, ...)
{
    PRINT_MESSAGE(format);
}

/* _Exit, because the driver's and libvips's threads may still be using what exit handlers would free. */
static noreturn void leave(int status)
{
    discard_outputs();
    _Exit(status);
}

void fail(const char *format, ...)
{
    PRINT_MESSAGE(format);
    leave(1);
}

void fail_usage(const char *format, ...)
{
    PRINT_MESSAGE(format);
    fprintf(stderr, "Try '%s --help'.\n", tool_name);
    leave(2);
}

void check(fr_status status)
{
    if (status != FR_OK)
        fail("%s", error.message);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        fail("out of memory for %zu items of %zu bytes", count, size);
    return memory;
}
