/* Making a script from a plan: a table of passes, each followed by a verifier. */
#pragma once

#include "scheduler/plan/script/writer.h"

script *fr_write_script(arena *a, const plan *p, const int64_t *numbers, site where);

/* ---- The parts of fr_write_script, for tests ---- */

typedef struct {
    const char *name;
    void (*run)(script *s);
    /* Describes an invariant that the pass has broken, or returns NULL. */
    const char *(*verify)(const script *s);
} script_pass;

script *fr_empty_script(arena *a, const plan *p, const int64_t *numbers, site where);
/* For index 0, 1 and so on; NULL after the last. */
const script_pass *fr_script_pass(int index);
/* Runs the pass, and raises an internal error if its verifier objects. */
void fr_run_script_pass(script *s, const script_pass *pass);

/* ---- The passes, in order ---- */

void fr_place_buffers(script *s);
void fr_sequence(script *s);
void fr_trim_buffers(script *s);
void fr_insert_barriers(script *s);

/* ---- The parts of fr_sequence, in sequence.c and loops.c ---- */

/* Gives `v` its first contents in `to`: a copy of `from`, or zeros if that is NULL. */
void fr_initialise(writer *w, const value *v, buffer *to, buffer *from);
void fr_write_body(writer *w, const subgraph *body);
void fr_write_loop(writer *w, const node *loop);

/* ---- verify.c ---- Each takes time in proportion to the script's length, and so is always on. */

const char *fr_verify_placement(const script *s);
const char *fr_verify_tasks(const script *s);
const char *fr_verify_buffer_sizes(const script *s);
const char *fr_verify_barriers(const script *s);
