/* Messages on standard error, and the ways in which a tool ends early. */
#pragma once

#include <freshet/freshet.h>
#include <stdnoreturn.h>

#define PRINTS __attribute__((format(printf, 1, 2)))

/* Starts every message. */
extern const char *tool_name;
/* Pass &error to the call inside check(). */
extern fr_error error;

void note(const char *format, ...) PRINTS;
/* Once the work has lasted a moment. On a terminal the next such line, or any message, replaces it. Elsewhere
 * only a few are printed. */
void show_progress(const char *format, ...) PRINTS;
void clear_progress(void);
/* Exit with status 1, or 2 for bad usage. Outputs that are not committed are removed. */
noreturn void fail(const char *format, ...) PRINTS;
noreturn void fail_usage(const char *format, ...) PRINTS;
/* Fails with the library's message. */
void check(fr_status status);

/* Zeroed memory, or a failure. */
void *allocate(size_t count, size_t size);
