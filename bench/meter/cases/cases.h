/* What a case of the meter is. */
#pragma once

#include <freshet/freshet.h>

enum { MOST_INPUTS = 3 };

/* What fills an input. All but the equal bytes are random. */
typedef enum {
    NO_INPUT,
    FLOATS, /* from 0 to 1 */
    BYTES,
    EQUAL_BYTES,
    BITS,  /* FR_U8: 0 or 1 */
    FLAGS, /* FR_I32: one in a hundred has a bit set */
} contents;

typedef struct {
    fr_shape shape; /* of every input */
    int steps;      /* of a counted loop */
} case_size;

/* Counts are for an element and step. 0 sets no target. */
typedef struct {
    double vector, memory, dram_bytes;        /* the most */
    double dispatches;                        /* the most, in all */
    double vector_over_float;                 /* the most vector instructions for each that does float work */
    double load_coalescing, store_coalescing; /* the least */
    double radeon, h100;                      /* the least estimated share of the roofline */
} case_targets;

typedef struct {
    const char *name;
    fr_value (*build)(fr_graph *g, const fr_value *in); /* returns an output, and may add others */
    contents inputs[MOST_INPUTS];
    case_size size;
    double bytes,
        step_bytes; /* the least that must move for each cell of the shape: once, and in each step */
    int64_t terms;  /* of a product of matrices, each of which counts as an element */
    case_targets targets;
    /* `meter.py --check` runs each case that has a ceiling at its small size, and allows it that many vector
     * instructions an element and step. */
    case_size small;
    double ceiling;
} workload;

/* The last has no name. */
extern const workload workloads[];
