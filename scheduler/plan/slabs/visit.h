/* Running groups on values that cannot be bound whole. A slab is a range of layers, and a visit is a list of
 * dispatches that all run on one slab before they move to the next. A visit is either one group or several
 * passes of a loop's body, whose intermediate values then exist only a slab at a time. */
#pragma once

#include "scheduler/plan/script/writer.h"
#include "scheduler/plan/slabs/need.h"

/* A place in the script's pool for one slab of a value. A slot that is copied to or from is double-buffered:
 * it has two sides, so that one slab can be copied while another is computed. */
typedef struct {
    const value *value;
    int parity; /* of the pass, for a loop's state, which one pass reads while it writes the next */
    int sides;
    uint64_t offset, bytes; /* of its first side */
} staging_slot;

/* A value at one point of a visit. Each pass of a loop makes new ones. */
typedef struct {
    const value *value;
    buffer *home;       /* where the value lives outside the visit, or NULL if it does not outlive its slab */
    bool made;          /* the visit stores it */
    bool whole;         /* all of its home is bound, in pages if need be */
    staging_slot *slot; /* NULL if it is never staged */
    uint64_t most_bytes; /* that its bindings can hold */
    interval own;        /* the layers that its home holds on this process */
    LIST(message) halos; /* the layers that other processes send */
    /* In the present slab: */
    interval held;  /* the layers that are bound */
    interval share; /* those of them that are results, and not a halo that another slab also computes */
} slab_value;

/* A group that is dispatched for each slab. */
typedef struct {
    const group *group;
    slab_value **values; /* by binding; NULL for the table and the control buffer */
    interval assigned;   /* the layers that all slabs together must compute to fill the homes */
    interval computed;   /* in the present slab, with the halos that later dispatches need */
} slab_dispatch;

typedef struct {
    script *script;
    LIST(slab_dispatch) dispatches;
    LIST(slab_value) values;
    LIST(staging_slot) slots;
    LIST(message) messages;
    int64_t slabs; /* 0 if no number of them fits */
    uint64_t pool_bytes, message_bytes;
    double cost; /* estimated seconds */
} visit;

/* ---- visit.c ---- */

visit *fr_visit_group(script *s, const group *g);
visit *fr_visit_passes(script *s, const subgraph *body, int passes);
/* How many of a loop's `count` passes should make one visit, or 0 if each group should be its own. */
int fr_passes_per_visit(script *s, const subgraph *body, int64_t count);

/* ---- cut.c ---- */

/* Sets each dispatch's assigned layers and each value's own layers to those of a process. */
void fr_assign_visit(visit *v, int process);
/* Finds the fewest slabs that fit the device's bindings and the pool, and lays out the staging slots. */
void fr_cut_visit(visit *v);
/* Makes a slab the present one: sets what each dispatch computes and each value holds. */
void fr_enter_slab(visit *v, int64_t slab);
/* The bytes of a value that hold those layers, widened to ROW_ALIGNMENT. */
region fr_layer_region(const script *s, const value *v, interval layers);
/* Where the layers that the present slab holds would be in the value's home. */
region fr_home_region(const visit *v, const slab_value *it);
/* Whether the present slab binds the value's staging slot, and not its home. */
bool fr_is_staged(const visit *v, const slab_value *it);

/* ---- exchange.c ---- */

/* Brings the halos that this process needs from the others into the message buffer. */
void fr_write_exchange(writer *w, visit *v);
/* Gives every process the root's copy of a value that is not split. It uses the message buffer from `offset`
 * on. */
void fr_write_broadcast(writer *w, const value *v, int root, uint64_t offset);

/* ---- slabs.c ---- */

void fr_write_visit(writer *w, visit *v);
