/* A survey runs one kernel as far as its constants allow, with its inputs left opaque, and reports what is
 * left: the reads, the arithmetic and the loops. It also decides which of the kernel's loops are unrolled.
 *
 * The source reads through OP_TAP and writes through OP_KEEP. It numbers each loop that may be unrolled with
 * a dependency_length attribute. What a kernel may read but not assign, such as fr_pos, is in a uniform
 * block, and gets its values from the variable fr_given_values. */
#pragma once

#include "base/profile.h"
#include "scheduler/codegen/flatten/flatten.h"

/* What an OP_TAP reads, apart from an input with an index from 0. */
enum { TAP_POSITION = -1, TAP_UNKNOWN = -2 };

/* One call of an input's accessor. */
typedef struct {
    int input, site;
    tap_coordinate at[FR_MAX_RANK];
    bool spelt[FR_MAX_RANK]; /* the argument is a constant expression in the text */
    double count;            /* for one element; 0 if it is never used, or repeats an earlier tap */
} tap;

typedef struct {
    int site;
    loop_verdict verdict;
} surveyed_loop;

typedef struct {
    const char *refusal;
    const profile *device; /* whose costs `ops` adds up */
    double ops;
    int branches; /* in the code, however often they run */
    bool has_loops, open_ended;
    bool multiplies;   /* as in kernel_facts */
    int indexed_cells; /* in the largest array that is indexed at run time, other than a lookup table */
    LIST(tap) taps;
    LIST(surveyed_loop) loops;
    table_list tables;
} survey;

/* A loop is unrolled only if that comes to at most the profile's `unroll` operations. */
survey fr_survey(arena *a, const uint32_t *words, size_t count, const profile *device);
