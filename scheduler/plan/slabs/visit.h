/* A visit: dispatches that run on one slab after another. It is one group, or several passes of a loop's
 * body, whose intermediate values then exist only a slab at a time. */
#pragma once

#include "scheduler/plan/script/writer.h"

/* A place in the script's pool. One that is copied to or from has two sides, which slabs use in turn. */
typedef struct {
    const value *value;
    int turn; /* of the passes */
    int sides;
    uint64_t offset, bytes;
} berth;

/* A value at one point of a visit. */
typedef struct {
    const value *value;
    buffer *home;        /* or NULL if it does not outlive its slab */
    bool made;           /* by the visit */
    bool whole;          /* it is bound as it lies, in pages if need be */
    berth *berth;        /* NULL if it is never staged */
    uint64_t most_bytes; /* that its bindings can hold */
    interval own;        /* the layers that its home holds */
    LIST(letter) halos;  /* and those that other ranks sent */
    /* In the present slab: */
    interval held, share; /* the layers that are bound, and those of them that go home */
} item;

typedef struct {
    const group *group;
    item **items;      /* by binding; NULL for the table and the control buffer */
    interval duty;     /* the layers that all slabs together must compute for what goes home */
    interval computed; /* in the present slab */
} call;

typedef struct {
    script *script;
    LIST(call) calls;
    LIST(item) items;
    LIST(berth) berths;
    LIST(letter) letters;
    int64_t slabs; /* 0 if no number of them fits */
    uint64_t pool_bytes, mail_bytes;
    double cost; /* estimated seconds */
} visit;

/* ---- visit.c ---- */

visit *fr_visit_group(script *s, const group *g);
visit *fr_visit_passes(script *s, const block *body, int passes);

/* ---- cut.c ---- */

/* Sets the calls' duties and the items' own layers to a rank's. */
void fr_assign_visit(visit *v, int rank);
/* Finds the fewest slabs that fit the device's bindings and the pool, and gives out the berths. */
void fr_cut_visit(visit *v);
/* Sets what each call computes and each item holds. */
void fr_enter_slab(visit *v, int64_t slab);
/* The bytes of a value that a binding of those layers starts and ends at. */
region fr_layer_region(const script *s, const value *v, interval layers);
uint64_t fr_layer_bytes(const script *s, const value *v);
/* Whether the present slab binds the item's berth, and not its home. */
bool fr_is_staged(const visit *v, const item *it);

/* Where the layers that the present slab holds would be in the item's home. */
region fr_home_region(const visit *v, const item *it);

/* ---- exchange.c ---- */

/* Brings the layers that this rank's part of the visit needs of the others' into the mail buffer. */
void fr_write_exchange(writer *w, visit *v);
/* Gives every rank the root's copy of a value that is not split, through the mail buffer from `offset`. */
void fr_write_broadcast(writer *w, const value *v, int root, uint64_t offset);

/* ---- slabs.c ---- */

void fr_write_visit(writer *w, visit *v);
