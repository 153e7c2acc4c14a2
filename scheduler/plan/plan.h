/* The plan: a graph lowered to stages, and its stages gathered into groups that each become one shader.
 * It is a pure function of a graph and a profile, and holds for every size and parameter. */
#pragma once

#include "base/profile.h"
#include "graph/ir.h"

#include <freshet/team.h>

/* Offsets along each axis, both ends included. */
typedef struct {
    int lo[FR_MAX_RANK], hi[FR_MAX_RANK];
} box;

/* Where a stage's results live within a group. What another group reads is also stored whole. */
typedef enum {
    PLACE_INLINE,    /* nowhere: each read recomputes it */
    PLACE_THREAD,    /* in an invocation's registers */
    PLACE_WORKGROUP, /* in shared memory */
} place;

typedef struct member member;

/* How consecutive cells along x are read with wide loads, perhaps through views and recomputed stages. */
typedef struct row {
    value *value;
    int lo, hi;         /* the cells, from a position */
    bool aligned;       /* that position is the block's own along x */
    int unit;           /* if it is loaded: the words in each load */
    member *producer;   /* otherwise the stage to evaluate */
    struct row **parts; /* and its inputs, or NULL for those that it reads an element at a time */
} row;

/* The cells of a value around an invocation's block, in registers. */
typedef struct {
    int id;
    value *value;
    member *producer;   /* the stage that computes it, or NULL if it is loaded */
    member *recomputed; /* if it is loaded: the stage that is evaluated instead, or NULL */
    bool read;
    const input *bordered; /* a stencil whose borders the cells outside the value follow, or NULL */
    box halo;              /* how far beyond the invocation's elements it is needed */
    box reach;             /* of all its readers */
    box fresh;             /* the cells that each block computes or loads */
    box kept;              /* those, and the rows that earlier blocks left */
    row *row;              /* if it is loaded: how, or NULL for an element at a time */
} window;

/* How one input of a member is read: from a window, else from a producer, else from memory. */
typedef struct {
    window *window;
    member *producer;
} feed;

struct member {
    int id;
    node *stage;
    place place;
    bool borrowed;     /* recomputed from stored values, and not one of the group's own stages */
    bool for_each_tap; /* PLACE_INLINE: several reads recompute each element */
    box halo;          /* how far beyond the group's elements it is needed */
    box cells;         /* PLACE_THREAD: evaluated for each block. PLACE_WORKGROUP: in the tile */
    feed *feeds;
    window **windows; /* PLACE_THREAD: by output */
    int level;        /* PLACE_WORKGROUP: tiles of one level need no barrier between them */
    double cost;      /* of one evaluation, with its reads */
};

typedef enum { USE_TABLE, USE_CONTROL, USE_TEXELS, USE_LOAD, USE_STORE } binding_use;

/* In a shader for slabs: the bindings that may start anywhere in their values, and the most of each kind. */
enum { MOST_ORIGINS = 23, MOST_PAGES = 64 };

typedef struct {
    int index;
    binding_use use;
    value *value;
    int unit; /* words in one access */
} binding;

/* A way to run a group's stages as one shader. */
typedef struct {
    domain shape;
    sweep sweep;
    int block[FR_MAX_RANK];
    int workgroup[3];
    int axis;        /* along which an invocation walks from block to block */
    int walk;        /* blocks, unless a sweep decides */
    bool slides;     /* windows keep their rows from block to block */
    int warm_up;     /* blocks before the first, to fill them */
    bool tiled;      /* some member is in shared memory */
    bool minimal;    /* a single stage on the plainest tiling, to which no budget can object */
    bool open_ended; /* some member is, so `cost` is only a guess */
    bool reports;    /* may write to the control buffer */

    LIST(member) members; /* producers first */
    LIST(window) windows;
    LIST(binding) bindings;
    value_list sources, stores;

    int registers, shared_bytes;
    double code;
    double cost; /* of one element */
} layout;

/* One dispatch, or a loop seen from outside. */
typedef struct group {
    int id;
    int order;         /* while fusing: greater runs earlier */
    LIST(node) stages; /* readers first */
    layout *layout;
    node *loop;
    struct group *joined; /* while fusing: the group that has taken its stages */
    value_list sources;
    const char *label;
    bool gated; /* its loop may have stopped before the host knows, and it must then do nothing */
} group;

typedef struct plan plan;
struct plan {
    ir ir;
    arena *arena;
    profile profile;
    fr_compile_desc options;
    const fr_team_desc *team; /* or NULL */
    /* NULL, or by the id of each of the graph's extents (not those that lowering adds): its number in every
     * run of this plan, or 0 if that is not known. */
    const int64_t *short_sizes;
    /* Values will be cut into slabs or shared among processes, so the plan must neither compute a whole short
     * axis in one invocation nor depend on `short_sizes`. */
    bool layered;
    bool holds_layers; /* set by planning: the plan does something that `layered` would forbid */

    /* Sets a new kernel's tokens, having checked it. Without one, the text is lexed as it stands. */
    void (*front_end)(plan *p, const node *stage);
    void *front_end_data;

    LIST(kernel) kernels;
    LIST(group) shaders; /* every dispatch, by id */
    int table_words;
    int stopped_word; /* in the table, or -1: it is not zero once the running loop has stopped */
};

/* Fills a plan whose arena, profile, options and front end are set. */
void fr_make_plan(plan *p, const ir *graph);

/* ---- The passes, in order ---- */

void fr_lower(plan *p, const ir *graph);
void fr_simplify(plan *p);
void fr_divide(plan *p);
void fr_hoist(plan *p);
void fr_mark_inline(plan *p);
void fr_block_steps(plan *p);
void fr_fuse(plan *p);
void fr_split(plan *p);

/* ---- Their parts that other passes use ---- */

/* Shares the stage's kernel with its equals, checks it and analyses it. */
void fr_prepare_stage(plan *p, node *stage);
/* A new stage in the open block, which copies `source` into `type`. */
value *fr_add_copy(ir *g, value *source, fr_type type);
void fr_merge_equal_stages(plan *p, block *b);
void fr_mark_inline_block(const plan *p, block *b);
/* Forms the block's groups, and returns what they cost for each element. */
double fr_fuse_block(plan *p, block *b);
/* The group that now holds the stages of `g`. */
group *fr_host_group(group *g);

/* Whether the value lies in the table of uniform data or in the shader's text, and has no buffer. */
bool fr_is_uniform(const value *v);
/* Whether a read evaluates its source's stage again. `nested` says that the reader is itself recomputed. */
bool fr_is_recomputed(const input *in, bool nested);
/* Whether a team's ranks each have a part of that shape. */
bool fr_is_split(domain shape);
/* A number that depends only on the plan's shuffle seed and the two keys. */
unsigned fr_shuffled(const plan *p, int key, int choice);

/* ---- copy.c ---- */

/* Copies nodes into the open block of `to`. What is not mapped stands for itself. */
typedef struct {
    ir *to;
    value **values; /* by the original's id */
    int value_count;
    extent **extents; /* by id, or NULL */
} copier;

copier fr_copier(ir *to, const ir *from);
value *fr_mapped(const copier *c, value *v);
extent *fr_mapped_extent(const copier *c, extent *e);
domain fr_mapped_shape(const copier *c, domain shape);
value *fr_clone_value(copier *c, const value *v);
node *fr_clone_node(copier *c, const node *n);

/* ---- tile.c, layout.c, row.c, bind.c, cost.c and box.c ---- */

/* The cheapest layout of the group's stages, or NULL and the reason. */
layout *fr_choose_layout(plan *p, const group *g, const char **why);
/* Places the members and sizes their windows. Returns why that cannot be done, or NULL. */
const char *fr_place_members(const plan *p, const group *g, const tiling *style, layout *l);
/* NULL if no load would be wide. */
row *fr_plan_row(arena *a, const layout *l, row wanted);
/* The units that a loaded row takes, as offsets from the one at its position. */
void fr_row_units(const row *r, int *first, int *count);
const char *fr_bind_layout(const plan *p, layout *l);
const char *fr_cost_layout(const plan *p, layout *l);

/* The one rule of fusion: the box of a source that a reader needs in order to compute `reader`. */
box fr_need(const input *in, box reader);
box fr_box_union(box a, box b);
int fr_box_size(box b, int axis);
int fr_box_cells(box b);
/* The cells that one block computes of a value with that halo: when sliding, only the leading rows. */
box fr_block_cells(const layout *l, box halo);
/* Whether one invocation sweeps each line from end to end. */
bool fr_sweeps_whole_lines(const layout *l);
/* The elements that a workgroup computes along an axis. */
int fr_tile_size(const layout *l, int axis);
/* The widest access, in words, that divides `count` elements; 0 if they are not whole words. */
int fr_unit_words(fr_type type, int count);
/* USE_LOAD also finds USE_TEXELS, and a `unit` of 0 finds any. */
const binding *fr_find_binding(const layout *l, binding_use use, const value *v, int unit);
/* The most that the device can bind in this way. */
uint64_t fr_binding_bytes(const plan *p, const binding *b);
/* Whether the shader must find out if the driver cut its loops short. */
bool fr_checks_loops(const plan *p, const layout *l);

/* ---- explain.c ---- */

const char *fr_explain_plan(arena *a, const plan *p);
const char *fr_draw_plan(arena *a, const plan *p);
/* Stored values that are not ports, constants or loop states. */
int fr_count_intermediates(const plan *p);
