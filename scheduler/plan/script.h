/* The script: a plan made concrete for one set of sizes and counts, with its buffers, dispatches and barriers
 * cut into submissions. Like the plan, it is computed without a device. */
#pragma once

#include "scheduler/plan/plan.h"

typedef enum { BUFFER_SCRATCH, BUFFER_PORT, BUFFER_CONSTANT, BUFFER_TABLE, BUFFER_CONTROL } buffer_role;

typedef struct {
    int id;
    buffer_role role;
    const value *value; /* of a port or a constant */
    uint64_t bytes;
} buffer;

/* The control buffer, in words, which the host reads and writes: the code of a reported fault, and then a
 * record for each loop with a stop condition and for each indirect dispatch's group counts. */
enum { CONTROL_FAULT, CONTROL_RECORD = 4 };
enum { LOOP_STOPPED, LOOP_STEPS, LOOP_END /* of the dispatches' records, which follow the loop's */ };

/* The push constants of a generated shader, and of shaders/runtime/control.glsl. */
enum {
    PUSH_GROUP_X,
    PUSH_GROUP_Y,
    PUSH_GROUP_Z,
    PUSH_SPAN,
    PUSH_FROM,
    PUSH_SEGMENT,
    PUSH_RESUME,
    PUSH_COUNT
};
enum { PUSH_LOOP, PUSH_LAUNCH, PUSH_SKIPPED, PUSH_PER_GROUP, PUSH_MOST };

typedef enum {
    ACTION_DISPATCH,
    ACTION_CONTROL, /* tests a stop condition, or sizes a dispatch from a length */
    ACTION_COPY,
    ACTION_CLEAR,
    ACTION_BARRIER,
    ACTION_HOST_BARRIER,
} action_kind;

typedef struct {
    action_kind kind;
    const group *group;
    LIST(buffer) buffers; /* a dispatch's, by binding; otherwise what is written, and then what is read */
    uint32_t push[PUSH_COUNT];
    uint32_t groups[3];
    int launch;     /* the control word that holds the group counts, or 0 */
    uint64_t bytes; /* moved */
} action;

typedef enum {
    STEP_SUBMIT, /* the actions */
    STEP_REPEAT, /* the steps, `count` times */
    STEP_UNTIL,  /* the steps, until one that is a STEP_TEST finds the loop stopped */
    STEP_TEST,
    STEP_IF_ODD, /* the steps, if the loop took an odd number */
} step_kind;

typedef struct step {
    step_kind kind;
    int id; /* among the submissions */
    LIST(action) actions;
    LIST(struct step) steps;
    int64_t count;
    int loop, loop_end; /* control words */
    double seconds;     /* estimated, in all */
} step;

typedef struct {
    arena *arena;
    const plan *plan;
    const int64_t *numbers; /* of the extents */
    bool *depends_on;       /* by extent: the script holds for any numbers that agree in these */

    LIST(buffer) buffers;
    buffer **buffer_of, **spare_of; /* by value id; a loop's result has a spare */
    buffer *table, *control;

    step root;
    LIST(step) submissions;
    LIST(action) launches; /* the indirect dispatches */
    int control_words;
} script;

script *fr_write_script(arena *a, const plan *p, const int64_t *numbers);

/* ---- Its passes, in order ---- */

void fr_place_buffers(script *s);
void fr_sequence(script *s);
void fr_insert_barriers(script *s);

/* ---- grid.c ---- */

/* A group's workgroups for the script's sizes, and the pieces that they are dispatched in. */
typedef struct {
    int64_t groups[3], piece[3];
    int64_t span;    /* elements that an invocation walks */
    int64_t segment; /* and those of them in one dispatch */
    int64_t segments;
    bool indirect; /* the device works out the count along x */
    double seconds;
} grid;

grid fr_find_grid(const script *s, const group *g);
/* An extent's number and a shape's sizes, on which the script then depends. */
int64_t fr_number(const script *s, const extent *e);
fr_shape fr_sizes(const script *s, domain shape);
/* The estimated time that one submission may take. */
double fr_submit_seconds(const plan *p);
uint64_t fr_value_bytes(const script *s, const value *v);
