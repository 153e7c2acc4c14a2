/* Output files that appear whole and all together, or not at all. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdnoreturn.h>

/* In any case. `extension` includes its dot. */
bool has_extension(const char *path, const char *extension);
/* Whether a path is NULL, "-", a pipe or a device, which have no old contents and cannot be renamed over. */
bool is_piped(const char *path);
/* Refuses an input that cannot be read, or is a folder or a pipe. */
void require_file(const char *path);
/* Fails with the reason in errno. */
noreturn void cannot_write(const char *path);

/* Refuses a path that cannot be written or is already taken. Call it before the long work. */
void reserve_output(const char *path);
/* Creates the file to write in place of a reserved path, and returns its name. */
const char *draft_output(const char *path);
/* Drafts a reserved path whole. */
void write_output(const char *path, const void *bytes, size_t size);
/* Checks standard output, and then moves every draft into place. */
void commit_outputs(void);
/* Removes the drafts. Safe in a signal handler, and Ctrl-C does it. */
void discard_outputs(void);

/* The same for a stream of bytes, which may be piped. It is standard output if the path is NULL or "-". */
void reserve_stream(const char *path);
FILE *open_stream(const char *path);
void close_stream(FILE *file, const char *path);
