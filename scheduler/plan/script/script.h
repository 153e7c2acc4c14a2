/* The script: a plan made concrete for one set of sizes and counts, with its buffers, dispatches and barriers
 * cut into submissions. Like the plan, it is computed without a device. */
#pragma once

#include "scheduler/plan/plan.h"

typedef enum { BUFFER_SCRATCH, BUFFER_PORT, BUFFER_CONSTANT, BUFFER_TABLE, BUFFER_CONTROL } buffer_role;

typedef struct {
    int id;
    buffer_role role;
    const value *value; /* of a port or a constant */
    uint64_t bytes;     /* 0 if nothing uses it */
    bool on_host;
} buffer;

typedef struct {
    uint64_t offset, bytes;
} region;

/* Positions along a slowest axis, without the last. */
typedef struct {
    int64_t first, end;
} interval;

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
    /* In a shader for slabs: its layers, and where each binding starts, in units of ROW_ALIGNMENT. */
    PUSH_FIRST,
    PUSH_END,
    PUSH_ORIGINS,
    PUSH_COUNT = PUSH_ORIGINS + MOST_ORIGINS
};
enum { PUSH_LOOP, PUSH_LAUNCH, PUSH_SKIPPED, PUSH_PER_GROUP, PUSH_MOST, PUSH_STOPPED };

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
    LIST(buffer) buffers; /* a shader's, by binding; otherwise what is written, and then what is read */
    region *regions;      /* of each buffer, or NULL; one of no bytes is all of it */
    const int *pages;     /* of each binding, if the shader is one for slabs */
    uint32_t push[PUSH_COUNT];
    uint32_t groups[3];
    int launch;     /* the control word that holds the group counts, or 0 */
    uint64_t bytes; /* moved */
    double seconds; /* estimated */
} action;

typedef enum {
    STEP_SUBMIT, /* the actions */
    STEP_REPEAT, /* the steps, `count` times */
    STEP_UNTIL,  /* the steps, until one that is a STEP_TEST finds the loop stopped */
    STEP_TEST,
    STEP_IF_ODD, /* the steps, if the loop took an odd number */
    /* Waits for all earlier steps, and then starts its actions, which are copies, beside the later ones. */
    STEP_ASIDE,
    STEP_EXCHANGE,  /* the letters */
    STEP_BROADCAST, /* the one letter, from its peer */
} step_kind;

/* Part of the mail buffer, which goes to another rank or comes from it. */
typedef struct {
    int peer;
    bool incoming;
    region place;
    interval layers;
} letter;

typedef struct step {
    step_kind kind;
    int id; /* among the submissions */
    LIST(action) actions;
    LIST(struct step) steps;
    LIST(letter) letters;
    int64_t count;
    int loop, loop_end; /* control words */
    double seconds;     /* estimated, in all */
} step;

/* How a team shares out the layers of its inputs. */
typedef struct {
    int rank, ranks; /* 0 without a team */
    int64_t *bounds; /* where each rank's part starts, and then where the last ends */
    uint64_t least_budget;
} parts;

/* Where a script is to run. */
typedef struct {
    uint64_t room;       /* that is left of the device's budget */
    const bool *on_host; /* by value id, for ports and constants */
    parts parts;
} site;

typedef struct {
    arena *arena;
    site site;
    const plan *plan;
    const int64_t *numbers; /* of the extents */
    bool *depends_on;       /* by extent: the script holds for any numbers that agree in these */

    LIST(buffer) buffers;
    buffer **buffer_of, **spare_of; /* by value id; a loop's result has a spare */
    buffer *table, *control;
    buffer *pool;       /* for slabs */
    buffer *mail;       /* for letters */
    uint64_t slab_room; /* the most that it may take */
    bool travels;       /* some value is on the host, or on other ranks */
    bool cut;           /* or is larger than a binding */

    step root;
    LIST(step) submissions;
    LIST(action) launches; /* the indirect dispatches */
    int control_words;
} script;

script *fr_write_script(arena *a, const plan *p, const int64_t *numbers, site where);

/* ---- Its passes, in order ---- */

void fr_place_buffers(script *s);
void fr_sequence(script *s);
void fr_drop_unused_buffers(script *s);
void fr_insert_barriers(script *s);

/* ---- need.c ---- */

interval fr_hull(interval a, interval b);
interval fr_overlap(interval a, interval b);
interval fr_all_layers(const script *s, domain shape);
/* Whether variables are carried along the slowest axis, through whole chunks or lines. */
bool fr_sweeps_layers(const layout *l);
/* Whether they are carried through all of it, and so from slab to slab. */
bool fr_carries_layers(const layout *l);
/* A slab of the group starts on a multiple of so many layers. */
int64_t fr_grain(const script *s, const layout *l);
/* How many of the group's layers make one of a value that it stores. */
int64_t fr_layers_for_one(const script *s, const layout *l, const value *stored);
/* Sets `astray` in a finished layout's members. */
void fr_find_strays(const layout *l);
/* A stage that may read or write any layer of the value, whichever it computes; or NULL. */
const node *fr_stray_user(const layout *l, const value *v);
interval fr_needed_layers(const script *s, const layout *l, interval computed, const value *v);

/* ---- exchange.c ---- */

/* A rank's share of so many layers. */
interval fr_part_of(const parts *split, int64_t layers, int rank);
/* The layers that a rank has of a shape: all of them, unless it is `split`. */
interval fr_own_layers(const script *s, domain shape, bool split, int rank);

/* ---- grid.c ---- */

/* A group's workgroups for the script's sizes, and the pieces that they are dispatched in. */
typedef struct {
    int64_t groups[3], piece[3];
    int64_t span;    /* elements that an invocation walks */
    int64_t segment; /* and those of them in one dispatch */
    int64_t segments;
    interval swept; /* the part of a span that they cover */
    bool indirect;  /* the device works out the count along x */
    double seconds;
    double latency; /* of one dispatch, however few workgroups it has */
} grid;

/* For some of its layers, or for all if that is NULL. */
grid fr_find_grid(const script *s, const group *g, const interval *layers);
/* An extent's number and a shape's sizes, on which the script then depends. */
int64_t fr_number(const script *s, const extent *e);
fr_shape fr_sizes(const script *s, domain shape);
/* The estimated time that one submission may take. */
double fr_submit_seconds(const plan *p);
/* Of this rank's part. */
uint64_t fr_value_bytes(const script *s, const value *v);
