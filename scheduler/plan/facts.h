/* What the scheduler knows about a kernel, all of which comes from a survey of its compiled form. */
#pragma once

#include "graph/ir.h"

/* In a set of the things that a coordinate depends on, after one bit for each axis of fr_pos. */
enum { VARIES_WITH_DATA = 1 << FR_MAX_RANK };

/* Whether an input is a small number from fr_int, which is compiled as if it were in the kernel's text.
 * It may be a radius or an axis. A larger one is likelier to be a size, by which kernels should not differ.
 */
static inline bool fr_is_small_literal(const input *in)
{
    enum { LARGEST = 64 };
    const extent *e = in->source->kind == VALUE_EXTENT ? in->source->extent : NULL;
    return e && e->kind == EXTENT_LITERAL && e->number >= -LARGEST && e->number <= LARGEST;
}

/* An argument of an accessor: floor((scale * fr_pos[along] + offset) / divisor), plus `lo` to `hi`. */
typedef struct {
    int along; /* an axis, NO_AXIS or ANYWHERE */
    int scale, offset, divisor, lo, hi;
    unsigned varies; /* what decides the part from `lo` to `hi`; 0 if the text alone does */
} tap_coordinate;

/* How a kernel reads one input. */
typedef struct {
    double taps;                    /* different elements, for one element of its own */
    tap_coordinate at[FR_MAX_RANK]; /* covers all of them */
} usage;

typedef enum {
    LOOP_UNREACHED,
    LOOP_UNROLLED,
    /* These stay loops. */
    LOOP_UNCOUNTED, /* its turns depend on the data */
    LOOP_TOO_LONG,
    LOOP_EXITS, /* it has many turns and may leave early */
    LOOP_AROUND_LOOP,
} loop_verdict;

/* A constant array that a kernel indexes at run time, and that is therefore read from the uniform buffer. */
typedef struct {
    const uint32_t *words;
    int count;
    int table_word; /* where it lies there, or -1 */
} lookup_table;
typedef LIST(lookup_table) table_list;

typedef struct kernel_facts {
    const char *key; /* all that gives its text its meaning */
    double ops;      /* arithmetic for one element, counting each component */
    double tangle;   /* further operations' worth of compiling, for its branches and its indexed arrays */
    bool loops;      /* has a loop that is not unrolled */
    bool open_ended; /* has one that may take any number of turns */
    bool retries;    /* its only loops are those of atomics on floats */
    bool multiplies; /* its one result is the product of two floats that it is given, and nothing else */
    usage *uses;     /* by input */
    table_list tables;
    LIST(const char) remarks; /* what is slow or suspect in it, each with a remedy */
} kernel_facts;
