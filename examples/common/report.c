/* Messages on standard error, and the ways in which a tool ends early. */
#include "report.h"

#include "output.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *tool_name = "freshet";
fr_error error;
static bool progress_shown;

void clear_progress(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

#define PRINT_MESSAGE(format, end)                                                                           \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        clear_progress();                                                                                    \
        fprintf(stderr, "%s: ", tool_name);                                                                  \
        vfprintf(stderr, format, arguments);                                                                 \
        fputc(end, stderr);                                                                                  \
        va_end(arguments);                                                                                   \
    } while (0)

void note(const char *format, ...)
{
    PRINT_MESSAGE(format, '\n');
}

/* A log gets lines of its own, at intervals that double up to a minute. */
void show_progress(const char *format, ...)
{
    enum { ON_TERMINAL = 300000, FIRST_IN_LOG = 5000000, LATER_IN_LOG = 60000000 }; /* microseconds */
    static gint64 due, interval;
    const gint64 now = g_get_monotonic_time();
    if (now < due)
        return;
    const bool terminal = isatty(STDERR_FILENO);
    if (due) {
        PRINT_MESSAGE(format, terminal ? ' ' : '\n');
        progress_shown = terminal;
    }
    interval = terminal ? ON_TERMINAL : CLAMP(2 * interval, FIRST_IN_LOG, LATER_IN_LOG);
    due = now + interval;
}

/* _Exit, because the driver's and libvips's threads may still be using what exit handlers would free. */
static noreturn void leave(int status)
{
    discard_outputs();
    _Exit(status);
}

void fail(const char *format, ...)
{
    PRINT_MESSAGE(format, '\n');
    leave(1);
}

void fail_usage(const char *format, ...)
{
    PRINT_MESSAGE(format, '\n');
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
