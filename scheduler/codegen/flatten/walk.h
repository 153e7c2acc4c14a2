/* The state of one attempt to run a shader as far as its constants allow. */
#pragma once

#include "scheduler/codegen/flatten/module.h"
#include "scheduler/codegen/flatten/survey.h"

/* ---- cells.c: the scalars in a shader's variables ---- */

typedef struct {
    uint32_t known; /* what it holds on the present path, or 0 */
    int forgotten;  /* by which call of fr_forget_cells, most lately */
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
    int forgettings;
} memory;

/* What is known at a point of the code, to return to where a later point is not reached on every path. */
typedef struct {
    const change *latest;
    int reusable;
} knowledge;

/* The scalars in a type, up to a number that is too many. */
enum { MOST_CELLS = 1 << 14 };
int fr_cell_count(const module *m, uint32_t type);
uint32_t fr_load_cells(memory *mem, cell *first, uint32_t type);
void fr_store_cells(memory *mem, cell *first, uint32_t id);
knowledge fr_knowledge(const memory *mem);
/* Takes back all that was learnt since then, and adds the stores among it to the list `stores`. */
void fr_undo_changes(memory *mem, knowledge then, change **stores);
void fr_forget_cells(memory *mem, const change *stores);
void fr_forget_cell(memory *mem, cell *c);

/* A section of the source that is being followed. */
typedef struct {
    section *section;
    uint32_t end; /* the label that follows it, or the function that it is the body of */
    int start;    /* in the code */
    knowledge before;
    bool exited;           /* by a jump that only some invocations take */
    uint32_t result;       /* of a function's latest return */
    instruction *returned; /* holds that, if it has an exit */
} open_section;

/* An index that is not known: it chooses one of `count` parts that lie `stride` cells apart. */
typedef struct subscript {
    uint32_t index;
    int count, stride;
    const struct subscript *outer;
} subscript;

/* What an id of the source stands for at present. There is no recursion, so one for each id is enough. */
typedef struct {
    uint32_t id;  /* a value, or a pointer into real memory */
    bool product; /* a sum in the same expression may fuse with it */
    bool spelt;   /* it is a parameter whose argument is a constant expression */

    /* A pointer into a variable that is broken up. */
    cell *cells;
    uint32_t variable, type;
    int loops;                   /* those that were open where the variable was declared */
    const subscript *subscripts; /* which move it on from `cells` */

    /* A label or a function. */
    bool ends_path;     /* it ends a construct that is being followed */
    open_section *open; /* which is this section, or NULL for a branch */
    int scan;           /* the latest search for stores that has been through the function */
} meaning;

/* What a survey keeps from one attempt to the next. */
typedef struct {
    int longest_unroll;
    loop_verdict *verdicts; /* by the id of a loop's header */
} surveyor;

typedef struct {
    module *module;
    memory memory;
    meaning *of;
    /* By id, and kept between attempts: the variables that must stay whole, and the marked loops that must
     * stay loops. */
    bool *stays;
    bool stopped; /* the attempt has found one more of those, or a reason to refuse */

    const surveyor *surveyor; /* or NULL, and then the next four are not used */
    survey found;
    instruction_list tapped; /* the result of each of found.taps */
    uint32_t constant_taps;  /* the sum of the ids of those that have no unknown coordinate */
    uint32_t unrolling;      /* the header of the innermost loop that the survey is trying to unroll */

    section *innermost;
    int loops;               /* that are being written down, one within another */
    uint32_t function, zero; /* the function that is being inlined, and the variable fr_zero */
    uint32_t tested;         /* the condition of a loop, if that is what ended the latest path */
    int scans;
    long steps;
} walker;

/* ---- walk.c ---- */

/* Returns the last attempt, whose module has the code with control flow as brackets, or a refusal.
 */
walker *fr_walk(arena *a, const uint32_t *words, size_t count, const dialect *driver, table_list tables,
                const surveyor *surveying);
/* Follows the source from the block `to` until the path ends, and returns the label that ended it, or the
 * function that it returned from, or 0 if it cannot be reached. `from` is the block before, or 0. */
uint32_t fr_follow(walker *w, uint32_t from, uint32_t to);
void fr_open_section(walker *w, open_section *s, uint32_t end);
/* Returns where the path goes on: at the section's end, or else where it `reached`, which is further out. */
uint32_t fr_close_section(walker *w, open_section *s, uint32_t reached);
/* Writes a jump to the end of an open section. */
void fr_write_exit(walker *w, uint32_t end);

/* ---- loops.c ---- */

/* Returns the label at which the path goes on. */
uint32_t fr_follow_loop(walker *w, uint32_t header, const uint32_t *merge);

/* ---- index.c: through pointers into cells, whose indices may not be known ---- */

uint32_t fr_load_indexed(walker *w, const meaning *pointer);
void fr_store_indexed(walker *w, const meaning *pointer, uint32_t id);

/* ---- survey.c ---- */

/* Follows an OP_TAP, whose operands have been looked up. */
uint32_t fr_follow_tap(walker *w, const uint32_t *words, uint32_t *operands);

/* ---- step.c ---- */

/* Ends this attempt, so that the next knows that `id` stays. */
void fr_let_stay(walker *w, uint32_t id);
void fr_refuse(walker *w, const char *why);
uint32_t fr_value_of(walker *w, uint32_t id);
/* Gives a variable its cells or its memory. */
void fr_declare(walker *w, uint32_t id, uint32_t type);
/* The pointer that an instruction writes through, or 0. */
uint32_t fr_written_pointer(const uint32_t *words);
/* Follows an instruction that neither branches nor calls. */
void fr_step(walker *w, const uint32_t *words);
