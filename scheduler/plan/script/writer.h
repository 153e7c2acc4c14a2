/* Adding tasks and actions to a script. */
#pragma once

#include "scheduler/plan/script/script.h"

enum { MOST_ACTIONS = 512 }; /* in a submission */

typedef struct {
    script *script;
    task *parent;
    task *open;                /* the submission that actions are added to, or NULL */
    int gate;                  /* the control word of the loop whose stop empties these dispatches, or 0 */
    struct reviewer *reviewer; /* which decides what these dispatches skip, or NULL */
} writer;

/* Appends a task to the parent, which ends the open submission. */
task *fr_add_task(writer *w, task wanted);
/* Appends a TASK_IF, and returns a writer for its inner tasks. */
writer fr_write_if(writer *w, int word, word_test test);
/* Starts a TASK_TRANSFER, which receives the actions until another task is added or `open` is cleared. */
void fr_open_transfer(writer *w);
/* Returns the script's own copy. */
action *fr_add_action(writer *w, const action *wanted, double seconds);
/* What a binding that has no value is given. */
buffer *fr_steering_buffer(const writer *w, const binding *b);
/* Clears the bytes if `from` is NULL. */
void fr_write_copy(writer *w, buffer *to, uint64_t to_offset, buffer *from, uint64_t from_offset,
                   uint64_t bytes);
/* Has the device test the stop condition of the loop with that record. */
void fr_write_test(writer *w, const value *stop, int loop);
/* Returns the first word of a new record in the control buffer. */
int fr_add_record(script *s);
/* Writes a dispatch whose buffers are bound, once for each piece of its grid. */
void fr_write_pieces(writer *w, const action *bound, grid cover);
