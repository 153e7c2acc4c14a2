/* Adding steps and actions to a script. */
#pragma once

#include "scheduler/plan/script/script.h"

enum { MOST_ACTIONS = 512 }; /* in a submission */

typedef struct {
    script *script;
    step *parent;
    step *open; /* the submission that actions are added to, or NULL */
    int gate;   /* the control word of the loop whose stop empties these dispatches, or 0 */
} writer;

/* ---- writer.c ---- */

step *fr_add_step(writer *w, step wanted);
/* Starts a STEP_ASIDE, which takes the actions until another step comes or `open` is cleared. */
void fr_open_aside(writer *w);
/* Clears if `from` is NULL. */
void fr_write_copy(writer *w, buffer *to, uint64_t to_offset, buffer *from, uint64_t from_offset,
                   uint64_t bytes);
/* Has the device test the stop condition of the loop with that record. */
void fr_write_test(writer *w, const value *stop, int loop);
/* The first word of a new record in the control buffer. */
int fr_add_record(script *s);
/* Writes a dispatch whose buffers are bound, once for each piece of its grid. */
void fr_write_pieces(writer *w, const action *bound, grid cover);

/* ---- visit.c ---- */

/* How many of so many passes each slab should take in a row, or 0 to leave each group to itself. */
int fr_passes_per_visit(script *s, const block *body, int64_t count);
