/* The script: a plan made concrete for one set of sizes and counts. It is a tree of tasks for the host, whose
 * leaves are submissions of actions for the device. Like the plan, it is computed without a device.
 *
 * This folder has the script's types and the means to add to one. ../slabs/ and ../assemble/ build on it. */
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

/* A half-open range, usually of layers. A layer is all of a value at one position along its slowest axis. */
typedef struct {
    int64_t first, end;
} interval;

/* The control buffer, in words, which the host reads and writes: the code of a reported fault, and
 * a count of the listed tiles that have run. Then come records: for each loop that can stop or settle, and
 * for each indirect dispatch's workgroup counts. */
enum { CONTROL_FAULT, CONTROL_TILES_LOW, CONTROL_TILES_HIGH, CONTROL_RECORD = 4 };
enum { LOOP_STOPPED, LOOP_PASSES, LOOP_END /* of the dispatches' records, which follow the loop's */ };

/* The push constants of a generated shader. */
enum {
    PUSH_GROUP_X,
    PUSH_GROUP_Y,
    PUSH_GROUP_Z,
    PUSH_SPAN,
    PUSH_FROM,
    PUSH_SEGMENT,
    PUSH_RESUME,
    PUSH_ARGUMENTS, /* of a shader that dispatches share */
    /* In a shader for slabs: its layers, and where each binding starts, in units of ROW_ALIGNMENT. */
    PUSH_FIRST = PUSH_ARGUMENTS,
    PUSH_END,
    PUSH_ORIGINS,
    PUSH_COUNT = PUSH_ORIGINS + MOST_ORIGINS
};
/* The push constants of shaders/runtime/control.glsl. */
enum { PUSH_LOOP, PUSH_RECORD, PUSH_SKIPPED, PUSH_PER_GROUP, PUSH_MOST, PUSH_STOPPED };

typedef enum {
    ACTION_DISPATCH,
    ACTION_CONTROL, /* tests a stop condition, or sizes a dispatch from a length */
    ACTION_COMPARE, /* finds where a state has changed */
    ACTION_LIST,    /* lists the tiles that such a change can reach */
    ACTION_COPY,
    ACTION_CLEAR,
    ACTION_BARRIER,
    ACTION_HOST_BARRIER,
} action_kind;

/* One command for the device. */
typedef struct {
    action_kind kind;
    const group *group;
    LIST(buffer) buffers; /* a shader's, by binding; otherwise what is written, and then what is read */
    region *regions;      /* of each buffer, or NULL; a region of no bytes stands for the whole buffer */
    const int *pages;     /* how many each binding has, if the shader is one for slabs */
    uint32_t push[PUSH_COUNT];
    uint32_t workgroups[3];
    int indirect;   /* the control word that holds the workgroup counts, or 0 */
    bool listed;    /* it takes its tiles from a list */
    uint64_t tiles; /* that it covers, if it is a dispatch in a loop */
    uint64_t bytes; /* moved */
    double seconds; /* estimated */
} action;

static inline bool fr_is_barrier(const action *act)
{
    return act->kind == ACTION_BARRIER || act->kind == ACTION_HOST_BARRIER;
}

static inline bool fr_runs_shader(const action *act)
{
    return act->kind <= ACTION_LIST;
}

/* Whether the action writes the buffer at that index of its list. */
static inline bool fr_action_writes(const action *act, int index)
{
    /* A review writes its own buffer and the control buffer. */
    if (act->kind == ACTION_COMPARE || act->kind == ACTION_LIST)
        return index < 2;
    /* A copy reads its second buffer, and so does the control shader. */
    if (act->kind != ACTION_DISPATCH)
        return index != 1;
    const binding_use use = act->group->layout->bindings.items[index]->use;
    return use == USE_STORE || use == USE_CONTROL;
}

typedef enum {
    TASK_SUBMIT, /* submits the actions */
    /* Does the inner tasks `count` times. If it has a `word`, they do nothing once that is not zero. */
    TASK_REPEAT,
    TASK_UNTIL, /* does the inner tasks, until a TASK_TEST among them finds that the loop has stopped */
    TASK_TEST,
    TASK_IF,   /* does the inner tasks if a word of the control buffer passes a test */
    TASK_WAIT, /* waits for all earlier tasks */
    /* Starts its actions, which are copies. They run alongside the tasks between two TASK_WAITs. */
    TASK_TRANSFER,
    TASK_EXCHANGE,  /* sends and receives the messages */
    TASK_BROADCAST, /* gives every process the one message, from its peer */
} task_kind;

typedef enum { IS_ZERO, IS_NOT_ZERO, IS_EVEN, IS_ODD } word_test;

/* A part of the message buffer that goes to another process of the team, or comes from one. */
typedef struct {
    int peer;
    bool incoming;
    region place;
    interval layers; /* of the value whose halo it is */
} message;

/* One thing for the host to do. */
typedef struct task {
    task_kind kind;
    int id; /* among the submissions */
    LIST(action) actions;
    LIST(struct task) tasks;
    LIST(message) messages;
    int64_t count;
    int loop, loop_end; /* control words */
    int word;           /* the control word that is tested */
    word_test test;
    bool skips;     /* the tiles of inner tasks that its test leaves out count as skipped */
    double seconds; /* estimated, with the inner tasks */
    uint64_t tiles; /* of its actions and the inner tasks */
} task;

/* Whether the host must wait for the device at this task, so that a command buffer cannot stand for it. */
static inline bool fr_host_steers(const task *t)
{
    return t->kind != TASK_SUBMIT && t->kind != TASK_REPEAT;
}

/* How the processes of a team share out the layers of its inputs. The public API calls a process a rank. */
typedef struct {
    int process, processes; /* this one, and how many there are; both are 0 without a team */
    int64_t *bounds;        /* where each process's part starts, and then where the last ends */
    uint64_t least_budget;  /* the smallest memory budget among them */
} parts;

/* Where a script is to run. */
typedef struct {
    uint64_t room;       /* the bytes that are left of the device's budget */
    const bool *on_host; /* by value id, for ports and constants */
    parts parts;
} site;

typedef struct {
    arena *arena;
    site site;
    const plan *plan;
    int64_t *numbers; /* of the extents */
    bool *depends_on; /* by extent: the script holds for any numbers that agree in these */

    LIST(buffer) buffers;
    buffer **buffer_of, **spare_of; /* by value id; a loop's result has a spare */
    buffer *table, *control;
    buffer *pool;           /* holds the staging slots of slabs */
    buffer *review_buffer;  /* holds the zones and the lists of the running loop */
    buffer *message_buffer; /* in host memory */
    uint64_t slab_room;     /* the most bytes that the pool may take */
    bool off_device;        /* some value is in host memory, or shared with other processes */
    bool cut;               /* some value is off the device or larger than a binding, so there may be slabs */

    task root;
    LIST(task) submissions; /* the tasks that have actions, by id */
    LIST(action) indirect_dispatches;
    int control_words;
} script;

/* ---- layers.c ---- An empty interval is {0, 0}. */

static inline bool fr_is_empty(interval layers)
{
    return layers.first >= layers.end;
}

/* The smallest interval that holds both. */
interval fr_hull(interval a, interval b);
interval fr_overlap(interval a, interval b);
interval fr_all_layers(const script *s, domain shape);
/* A process's share of so many layers. */
interval fr_part_of(const parts *split, int64_t layers, int process);
/* The layers that a process has of a shape: all of them, unless it is `split`. */
interval fr_own_layers(const script *s, domain shape, bool split, int process);
uint64_t fr_layer_bytes(const script *s, const value *v);
/* The bytes of this process's part. Raises if they are more than a stream can hold. */
uint64_t fr_value_bytes(const script *s, const value *v);
/* Whether variables are carried along the slowest axis, through whole chunks or lines. */
bool fr_sweeps_layers(const layout *l);
/* Whether they are carried through all of it, and so from slab to slab. */
bool fr_carries_layers(const layout *l);

/* ---- grid.c ---- */

/* A group's workgroups for the script's sizes, and the pieces that they are dispatched in. */
typedef struct {
    int64_t workgroups[3], piece[3];
    int64_t tiles[3];
    int64_t first_layer;
    bool dense;      /* what it stores starts as nonsense, so it may skip no tile */
    int64_t span;    /* elements that an invocation walks */
    int64_t segment; /* and those of them in one dispatch */
    int64_t segments;
    interval swept; /* the part of a span that they cover */
    bool indirect;  /* the device works out the count along x */
    double seconds;
    double latency; /* of one dispatch, however few workgroups it has */
} grid;

/* For some of the group's layers, or for all if `layers` is NULL. */
grid fr_find_grid(const script *s, const group *g, const interval *layers);
/* The estimated time of all tiles of a body that has no loops. */
double fr_pass_seconds(const script *s, const subgraph *body);
/* Sets the numbers of the extents that count tiles. */
void fr_count_tiles(script *s);
/* An extent's number and a shape's sizes, on which the script then depends. */
int64_t fr_number(const script *s, const extent *e);
fr_shape fr_sizes(const script *s, domain shape);
/* The estimated time that one submission may take. */
double fr_submit_seconds(const plan *p);
