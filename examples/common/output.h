/* Output files that appear whole and all together, or not at all. */
#pragma once

#include <stdio.h>

/* Refuses a path that cannot be written or is already taken. Call it before the long work. */
void reserve_output(const char *path);
/* Creates the file to write in place of a reserved path, with the same extension, and returns its name. */
const char *draft_output(const char *path);
/* Checks standard output, and then moves every draft into place. */
void commit_outputs(void);
/* Removes the drafts. Safe in a signal handler, and Ctrl-C does it. */
void discard_outputs(void);

/* The same for text, which goes to standard output if the path is NULL or "-". */
void reserve_text(const char *path);
FILE *open_text(const char *path);
void close_text(FILE *file, const char *path);
