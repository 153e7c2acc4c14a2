/* The state of one attempt to flatten a shader. */
#pragma once

#include "scheduler/codegen/flatten/flatten.h"

/* What an id of the source stands for at present. There is no recursion, so one for each id is enough. */
typedef struct {
    uint32_t id; /* a value, or a pointer into real memory */

    /* A pointer into a variable that is broken up. */
    cell *cells;
    uint32_t variable, type;

    /* A label that ends or restarts a loop or a branch. */
    uint32_t written; /* its new label, while a construct that is written down is open */
    uint32_t loop;    /* otherwise the header of the loop that is being unrolled */
    int depth;        /* of the constructs that are open around that loop */
} meaning;

typedef enum { GOING, AGAIN, GIVEN_UP } outcome;

typedef struct {
    module *module;
    memory memory;
    meaning *of;
    /* By id, and kept between attempts: the variables that must stay whole, the loops that must stay loops,
     * and the ends of the branches that return. */
    bool *stays;
    outcome outcome;
    int depth, tails; /* the constructs that are open, and those of them that hold the rest of a function */
    long steps;
} walker;

/* ---- step.c ---- */

/* Ends this attempt, so that the next knows that `id` stays. For 0, it gives up. */
void fr_let_stay(walker *w, uint32_t id);
uint32_t fr_value_of(walker *w, uint32_t id);
/* Gives a variable its cells or its memory. */
meaning *fr_declare(walker *w, uint32_t id, uint32_t type);
/* Follows an instruction that neither branches nor calls. */
void fr_step(walker *w, const uint32_t *words);
