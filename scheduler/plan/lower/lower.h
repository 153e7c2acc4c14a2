/* Lowering collectives to stages. How they are cut up depends on nothing but the graph, so every schedule and
 * every device combines elements in the same order. */
#pragma once

#include "scheduler/plan/plan.h"

typedef struct {
    ir *ir;
    bool layered, holds_layers; /* as in the plan */
    collective how;
    domain shape; /* of the first result, apart from a length that the node itself finds */
    value_list sources;
    value_list results; /* to be filled, by the node's outputs */
} lowering;

/* Each adds its stages to the open subgraph. */
void fr_lower_reduce(lowering *job);
void fr_lower_scan(lowering *job);
void fr_lower_window(lowering *job);
void fr_lower_compact(lowering *job);
void fr_lower_sort(lowering *job);
void fr_lower_scatter(lowering *job);

/* The value itself, or a copy if it may have no buffer. */
value *fr_in_buffer(ir *g, value *v);

/* ---- fold.c ---- */

/* GLSL that defines `fold_t`, `fold_identity()` and `fold_combine(a, b)`, for a stage whose output `fold` is
 * an accumulator. */
const char *fr_fold_helpers(ir *g, const collective *how);
/* A sweep whose output `fold` combines the source, from the identity at the start of each chunk. */
node *fr_add_fold(ir *g, const char *name, value *source, const collective *how, sweep order);
value *fr_add_scan(ir *g, value *source, const collective *how);

/* ---- compact.c ---- */

/* The elements as one row, x fastest. */
value *fr_add_flat(ir *g, value *source);
