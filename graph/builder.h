/* What the public building calls share: entering a graph, and checking what they are given. */
#pragma once

#include "graph/ir.h"

enum { LARGEST_MATRIX = 4 };

/* A square matrix parameter. */
typedef struct {
    const char *name;
    int size;
    value *columns[LARGEST_MATRIX];
} matrix;

struct fr_graph {
    arena arena; /* its error is the graph's first */
    ir ir;
    uint32_t tag; /* tells this graph's handles from another's */
    LIST(node) loops;
    LIST(matrix) matrices;
};

/* Opens a building call, which returns `failed` now if the graph has an error, or later if one is raised. */
#define BUILD(graph, where, failed)                                                                          \
    do {                                                                                                     \
        if (fr_graph_status(graph, NULL) != FR_OK)                                                           \
            return failed;                                                                                   \
        if (CATCH(&(graph)->arena))                                                                          \
            return failed;                                                                                   \
        fr_enter_graph(graph, where);                                                                        \
    } while (0)

void fr_enter_graph(fr_graph *graph, const char *where);

#define NO_VALUE ((fr_value){0})

fr_value fr_handle(const fr_graph *graph, const value *v);
/* These reject a null or foreign handle, and one from a finished loop's body. `role` names it. */
value *fr_resolve(fr_graph *graph, fr_value handle, const char *role);
extent *fr_resolve_extent(fr_graph *graph, fr_value handle, const char *role);
/* A shape from extents that end at the first null one. */
domain fr_resolve_shape(fr_graph *graph, const fr_value sizes[FR_MAX_RANK]);
/* The same as fr_resolve, whatever the value's scope. */
value *fr_resolve_anywhere(fr_graph *graph, fr_value handle, const char *role);

/* Declares `name`, a complete copy of the descriptor at `given`. */
#define READ_DESC(graph, type, name, given)                                                                  \
    type name;                                                                                               \
    fr_must(&(graph)->arena, fr_copy_desc(&(name), sizeof(name), given, #type, &(graph)->arena.error))

/* Declares `name`, a complete copy of an item of a descriptor's list. */
#define READ_ITEM(graph, type, name, list, index)                                                            \
    type name;                                                                                               \
    fr_copy_item(graph, &(name), sizeof(name), (list).items, (list).item_size, index)
void fr_copy_item(fr_graph *graph, void *to, size_t size, const void *items, size_t item_size, size_t index);

void fr_check_type(const ir *g, uint64_t type, const char *subject);
void fr_check_border(const ir *g, fr_border border);
/* Requires `v` to have the shape and the length of `shape`, which `owner` describes. */
void fr_match_shape(ir *g, const value *v, const char *owner, domain shape);
const char *fr_quoted(const ir *g, const char *name);

/* ---- axes.c ---- Beyond these calls, an axis is an index from 0, and a set has bit n for axis n. */

unsigned fr_axis_mask(const ir *g, fr_axes axes);
/* The index of the only axis in a set, which must be below `rank`. The empty set means x. */
int fr_single_axis(const ir *g, fr_axes axes, int rank);
/* The index of an `int axis` argument that refers to `v`, which must be below `count`. */
int fr_axis_of(const ir *g, const value *v, int axis, int count);

/* ---- source.c ---- */

/* Rejects a name that an input, a parameter or an output cannot take. */
void fr_check_port_name(const fr_graph *graph, const char *name);
value *fr_add_param(fr_graph *graph, const char *name, fr_type type);

/* ---- view.c ---- */

/* `axis` is as the caller spelt it. */
value *fr_add_broadcast(fr_graph *graph, value *source, int axis, extent *size);

/* ---- matrix.c ---- */

/* NULL if the handle is not of a matrix in this graph. */
const matrix *fr_find_matrix(const fr_graph *graph, fr_value handle);
/* The name of the stage's input that holds a column of the matrix which its kernel calls `operand`. */
const char *fr_column_name(arena *a, const char *operand, int column);
/* Makes the columns inputs of the stage, and declares the matrix as `name` in its kernel. */
void fr_read_matrix(ir *g, node *stage, const char *name, const matrix *m);
