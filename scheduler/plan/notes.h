/* What the scheduler notes about each part of its own copy of the graph. */
#pragma once

#include "graph/ir.h"

typedef struct extent_notes {
    int64_t known; /* see fr_known */
    bool split;    /* it follows from the size that a team's processes share out */
} extent_notes;

typedef struct value_notes {
    value *replacement; /* an equal value, which its readers are to use instead */
    bool live;
    bool pinned; /* stored whatever reads it */
    bool split;  /* each process of a team has a part of it */
    LIST(struct group) readers;
    const char *why_stored;
    int table_word; /* of a parameter or a constant: where it lies in the table of uniform data, or -1 */
} value_notes;

typedef struct node_notes {
    const char *remark; /* from lowering: why it is slow, and the remedy; or NULL */
    int part;           /* tells apart the copies among which a stage's outputs are divided */
    bool read_twice;    /* by sweeps that cannot share a dispatch */
    bool rides;         /* it has rank 0, and one invocation of a larger group runs it */
    node *hoisted_from;
    double inline_cost;  /* of recomputing one element, or 0 if that is not allowed */
    bool always_inline;  /* even for a reader that it could be fused into */
    subgraph *wide_body; /* of a loop: several steps in one pass, or NULL */
    /* Of a loop: how it skips tiles, or else why it does not. */
    struct skipping *skipping;
    const char *why_dense;
} node_notes;

typedef struct subgraph_notes {
    int steps; /* of a wide body: those that one pass takes */
    LIST(struct group) groups;
} subgraph_notes;

/* The positive number that an extent is in every run of the plan, or 0. */
static inline int64_t fr_known(const extent *e)
{
    return e->kind == EXTENT_LITERAL ? MAX(e->number, 0) : e->notes->known;
}
