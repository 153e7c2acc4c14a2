/* The SPIR-V that flattening writes, and the parts that work on it. */
#pragma once

#include "scheduler/codegen/flatten/flatten.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>

enum { HEADER_WORDS = 5, HEADER_BOUND = 3 };
#define OPCODE(words) ((words)[0] & SpvOpCodeMask)
#define WORD_COUNT(words) ((int)((words)[0] >> SpvWordCountShift))
#define OPERANDS(...)                                                                                        \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

/* Operations of our own, which are gone from the finished module. */
enum {
    /* These come from the source, where GLSL declares them by number. */
    OP_PLAIN = 0xFFF0, /* (x): x, which loses its mark if it is a given constant */
    OP_CELL,           /* (x, p, c, otherwise): x with the constant c in place of p, if x is affine in p */
    OP_RESUMED,        /* (x): x, which an earlier dispatch stored from the variable that it now goes into */
    OP_TAP,            /* (input, site, x, y, z, w): in a survey, an element of an input */
    OP_KEEP,           /* (x): in a survey, a result */

    /* Control flow is brackets within one list of code, until guards.c makes blocks of it. */
    OP_IF = 1 << 16, /* on its operand, up to OP_ELSE and then OP_END */
    OP_ELSE,
    OP_SECTION, /* up to OP_END */
    OP_LOOP,    /* a section that starts if its operand holds, and repeats while that of OP_REPEAT does */
    OP_REPEAT,
    OP_END,
    OP_EXIT, /* goes to the end of its section */

    OP_ANY_BITS, /* OpBitcast of a float, where it does not matter which NaN a NaN is */
    OP_LOOKUP,   /* (index): that word of fr_uniforms */

    EXT = 1 << 17, /* added to a number of GLSL.std.450, to tell it from an opcode */
};

/* Code that a jump can leave: a function's body, a switch, a loop or one turn of a loop. */
typedef struct section {
    struct section *outer;
    bool left;     /* by some exit, which may be that of an outer section */
    int64_t turns; /* of a loop in a survey: the most that it takes, or -1 if that is not known */
} section;

/* What a value is computed from, in order of how much is known. */
typedef enum {
    VARYING,
    GIVEN_CONSTANT, /* constants alone, but some came from outside the kernel and so depend on the schedule */
    LITERAL,        /* constants in the kernel's own text */
} origin;

typedef struct instruction {
    uint32_t op, type, id; /* the last two may be 0 */
    int count;
    uint32_t *operands;

    origin origin;
    bool needed;                  /* whether or not anything uses it */
    struct instruction *variable; /* of a store: it is needed only if this is */
    uint32_t control;             /* of OP_IF: the source's hint, a SpvSelectionControlMask */
    section *section;             /* of OP_SECTION, OP_LOOP and OP_EXIT */
    struct instruction *same_hash;
} instruction;
typedef LIST(instruction) instruction_list;

enum { BUCKETS = 1 << 15 };

typedef struct {
    arena *arena;
    const dialect *driver;
    table_list tables; /* those that lie in fr_uniforms; a survey adds those that it finds */
    int64_t work;      /* the operations written so far, roughly */
    const uint32_t *header, *main;
    const uint32_t **source; /* by id: the functions, labels and access chains that were read */
    bool *precise;           /* by the source's id */
    instruction **by_id;
    uint32_t bound, room;
    instruction_list globals, variables, code;
    instruction_list reusable; /* the code in `buckets`, oldest first */
    instruction *buckets[BUCKETS];

    uint32_t glsl;      /* the import of GLSL.std.450 */
    uint32_t zero;      /* the value of fr_zero, or 0 */
    uint32_t cut_short; /* the variable fr_cut_short, or 0 */
    const char *refusal;
} module;

/* ---- module.c ---- */

/* Keeps all that comes before the functions. */
module *fr_read_module(arena *a, const uint32_t *words, size_t count);
/* The global of that name, or 0. */
uint32_t fr_find_global(const module *m, const char *name);
/* Removes the code that nothing needs. */
void fr_drop_dead_code(module *m);
const uint32_t *fr_write_module(module *m, size_t *count);

uint32_t fr_new_id(module *m);
/* Whether an operand is a number, and not an id. */
bool fr_is_number(uint32_t op, int operand);
/* The opcode, or EXT plus the number in GLSL.std.450. */
uint32_t fr_operation(uint32_t op, const uint32_t *operands);
/* The index of the first operand that is an argument: OpExtInst first names its set and its number. */
int fr_first_argument(uint32_t op);
void fr_add_global(module *m, uint32_t op, const uint32_t *operands, int count);
/* These append to the code. An instruction with a type gets an id. */
instruction *fr_append_code(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count);
instruction *fr_append_needed(module *m, uint32_t op, const uint32_t *operands, int count);
/* The same, unless an equal one can be reused. Types and constants go among the globals. */
uint32_t fr_intern(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count);
/* Ends the reuse of all but the oldest `count` of the reusable code. */
void fr_end_reuse(module *m, int count);
/* Returns the code, and leaves none, for a pass that writes it anew. */
instruction_list fr_take_code(module *m);

instruction *fr_new_variable(module *m, uint32_t type);
uint32_t fr_load(module *m, const instruction *variable);
void fr_store(module *m, instruction *variable, uint32_t id);

/* ---- fold.c: types and values, by id ---- */

uint32_t fr_type_id(const module *m, uint32_t id);
uint32_t fr_bool_type(module *m);
uint32_t fr_truth(module *m, bool holds);
/* 0 for a scalar. */
int fr_part_count(const module *m, uint32_t type);
uint32_t fr_part_type(const module *m, uint32_t type, int index);
uint32_t fr_part(module *m, uint32_t composite, int index);
/* The width of the floats that the type is or starts with, or 0. */
int fr_float_bits(const module *m, uint32_t type);
/* Whether it is a constant bool or 32-bit integer. */
bool fr_is_known(const module *m, uint32_t id, uint32_t *bits);
/* The same, but the constant may be a given one. */
bool fr_is_fixed(const module *m, uint32_t id, uint32_t *bits);
/* The value with the mark of one that a kernel is given. */
uint32_t fr_mark_given(module *m, uint32_t id);
/* The result of an instruction without effects, other than float arithmetic. */
uint32_t fr_fold(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count);
#define TEST_THAT(m, op, ...) fr_fold(m, op, fr_bool_type(m), OPERANDS(__VA_ARGS__))

/* ---- affine.c ---- */

/* An integer that is floor((scale * base + offset) / divisor) plus something from `lo` to `hi`. */
typedef struct {
    uint32_t base; /* an id, or 0 for none */
    int64_t scale, offset, divisor, lo, hi;
} affine;

/* It takes the base to be a position, which is never negative. At worst the base is `id` itself. */
affine fr_affine_form(const module *m, uint32_t id);

/* ---- floats.c ---- */

/* Whether the instruction only selects, copies or regroups its operands. */
bool fr_only_moves(uint32_t op);
bool fr_is_float_arithmetic(const module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count);
/* Its result. `products` has a bit for each operand that is a product which a sum may fuse with. */
uint32_t fr_float_arithmetic(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count,
                             int products);
/* Whether it is a scalar float constant other than NaN. */
bool fr_is_plain_number(const module *m, uint32_t id);
/* A float or double constant, from the bits of each. */
uint32_t fr_float_constant(module *m, uint32_t type, uint32_t single, uint32_t high_word);
/* Decorates the finished code, so that the driver rearranges none of its arithmetic. */
void fr_forbid_rewrites(module *m);

/* ---- The passes after walk.c ---- */

void fr_write_lookups(module *m);
void fr_unify_nans(module *m);
void fr_write_guards(module *m);
