/* Flattening runs a shader's SPIR-V as far as its constants allow, and writes down what is left: one function
 * with its calls inlined, its marked loops unrolled and its arrays broken into scalars. Any driver then keeps
 * a window in registers, and spends milliseconds on a shader that could take it seconds. Floats are never
 * folded, so no result changes. */
#pragma once

#include "base/arena.h"
#include "scheduler/codegen/flatten/spirv.h"

#include <stdbool.h>
#include <stdint.h>

/* For keys of the cache: it changes when what flattening writes does. */
#define FLATTENING "flattening 1"

/* ---- module.c: the SPIR-V that is being written ---- */

/* A branch or a loop's part. What it computes can be reused until it closes. */
typedef struct {
    bool closed;
} scope;

typedef struct instruction {
    uint32_t op, type, id; /* the last two may be 0 */
    int count;
    uint32_t *operands;

    bool needed;                  /* whether or not anything uses it */
    struct instruction *variable; /* of a store: it is needed only if this is */
    scope *scope;
    struct instruction *same_hash;
} instruction;

enum { BUCKETS = 1 << 15 };

typedef struct {
    arena *arena;
    const uint32_t *header, *main;
    const uint32_t **source; /* by id: the functions and labels that were read */
    instruction **by_id;
    uint32_t bound, room;
    LIST(instruction) globals, variables, code;
    scope *scope;
    instruction *buckets[BUCKETS];
} module;

/* Keeps all that comes before the functions. NULL if a decoration would be lost. */
module *fr_read_module(arena *a, const uint32_t *words, size_t count);
/* Leaves out what nothing needs. */
const uint32_t *fr_write_module(module *m, size_t *count);

uint32_t fr_new_id(module *m);
bool fr_is_literal(uint32_t op, int operand);
/* These append to the code. An instruction with a type gets an id. */
instruction *fr_append_code(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count);
/* The same, unless an equal one is in scope. Types and constants go among the globals. */
instruction *fr_intern_code(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count);
instruction *fr_new_variable(module *m, uint32_t type);
#define OPERANDS(...)                                                                                        \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

/* ---- fold.c: values, by id ---- */

/* 0 for a scalar. */
int fr_part_count(const module *m, uint32_t type);
uint32_t fr_part_type(const module *m, uint32_t type, int index);
uint32_t fr_part(module *m, uint32_t composite, int index);
/* Whether it is a constant bool or 32-bit integer. */
bool fr_is_known(const module *m, uint32_t id, uint32_t *bits);
/* The result of an instruction without effects. */
uint32_t fr_fold(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count);

/* ---- cells.c: the scalars in a shader's variables ---- */

typedef struct {
    uint32_t known; /* what it holds on the present path, or 0 */
    instruction *variable;
} cell;

typedef struct change {
    cell *cell;
    uint32_t before;
    bool stored;
    struct change *earlier;
} change;

typedef struct {
    module *module;
    change *latest;
} memory;

/* The scalars in a type, up to a number that is too many. */
enum { MOST_CELLS = 1 << 14 };
int fr_cell_count(const module *m, uint32_t type);
uint32_t fr_load_cells(memory *mem, cell *first, uint32_t type);
void fr_store_cells(memory *mem, cell *first, uint32_t id);
/* Takes back all that was learnt since `mark`, and adds the stores among it to the list `stores`. */
void fr_undo_changes(memory *mem, const change *mark, change **stores);
/* Returns whether any of the cells was known. */
bool fr_forget_cells(memory *mem, const change *stores);

/* ---- walk.c ---- */

/* Returns the shader as it is if it has what flattening does not follow, such as a switch or a return from
 * within a loop. */
const uint32_t *fr_flatten(arena *a, const uint32_t *words, size_t *count);
