/* Estimates the registers that an invocation needs for its windows. */
#include "scheduler/plan/plan.h"

#include <string.h>

enum {
    MOST_WORDS = INT32_MAX / 4,
    HOPELESS = 4, /* times the budget, in one window: its cells need not be counted */
};

static int words_in(const window *w, box cells)
{
    return w->tiled ? 0 : fr_register_words(w->value->type) * fr_box_cells(cells);
}

/* Where registers are plentiful, the widest window stands for all, some of which are alive at once. A sweep
 * takes each cell as soon as it is made. */
static int guess_fresh_words(const profile *device, const layout *l)
{
    int widest = 0;
    FOR_EACH (w, l->windows)
        widest = MAX(widest, words_in(w, w->fresh));
    return (int)((l->sweep.active ? 1 : device->fresh_copies) * widest);
}

/* A block passes two moments for each member: when its inputs are ready, and when it has run. */
static int before(const member *m)
{
    return 2 * m->id;
}

/* Whether a read seems to take only taps that lie along one axis from its centre. */
static bool is_cross(const member *m, int index)
{
    const input *in = m->routes[index].read;
    int taps = 1;
    FOR_AXES (axis, in->source->shape.rank)
        taps += in->hi[axis] - in->lo[axis];
    return in->aligned && m->stage->kernel->facts->uses[index].taps <= taps;
}

static int axes_outside(box cells, const int cell[FR_MAX_RANK])
{
    int count = 0;
    FOR_AXES (axis, FR_MAX_RANK)
        count += cell[axis] < cells.lo[axis] || cell[axis] > cells.hi[axis];
    return count;
}

/* Steps through a box with x fastest. */
static void next_cell(box cells, int cell[FR_MAX_RANK])
{
    for (int axis = 0; axis < FR_MAX_RANK && ++cell[axis] > cells.hi[axis]; axis++)
        cell[axis] = cells.lo[axis];
}

/* Notes the moment after which each of a window's cells is dead, or 0 if nothing reads it. Returns the moment
 * at which the fresh ones are made. */
static int find_deaths(const layout *l, const window *w, int *deaths)
{
    int birth = w->producer ? before(w->producer) + 1 : INT32_MAX, cell[FR_MAX_RANK];
    memcpy(cell, w->kept.lo, sizeof cell);
    FOR_EACH (m, l->members) {
        for (int i = 0; i < m->stage->inputs.count; i++) {
            if (m->routes[i].window != w)
                continue;
            const box read = fr_is_mapped(w) ? w->kept : fr_need(m->routes[i].read, w->frame, m->cells);
            const bool cross = is_cross(m, i);
            birth = MIN(birth, before(m));
            for (int n = 0; n < fr_box_cells(w->kept); n++, next_cell(w->kept, cell))
                if (!axes_outside(read, cell) && (!cross || axes_outside(m->cells, cell) < 2))
                    deaths[n] = before(m) + 1;
        }
    }
    for (int n = 0; w->producer && CONTAINS(l->stores, w->value) && n < fr_box_cells(w->kept);
         n++, next_cell(w->kept, cell))
        deaths[n] = axes_outside(fr_block_cells(l), cell) ? deaths[n] : 2 * l->members.count;
    return birth;
}

/* Adds a window's words to `changes` at the moments when they come to life, and takes them off when they die.
 */
static void add_lives(arena *a, const layout *l, const window *w, int *changes)
{
    const int count = fr_box_cells(w->kept), words = fr_register_words(w->value->type);
    int *deaths = NEW_ARRAY(a, int, count), cell[FR_MAX_RANK];
    const int birth = find_deaths(l, w, deaths);
    /* Loads come before a block's first barrier. Sweeps that share a source also share its loads. */
    const bool early = (l->exchanges || l->sweep.active) && !w->producer;
    /* A cell that slides to a place that is read lives to the end of the block. */
    int slid = w->slides ? w->frame.stride[l->axis] : count;
    FOR_AXES (axis, w->slides ? l->axis : 0)
        slid *= fr_box_size(w->kept, axis);
    memcpy(cell, w->kept.lo, sizeof cell);
    for (int n = 0; n < count; n++, next_cell(w->kept, cell)) {
        if (w->slides && cell[l->axis] - w->frame.stride[l->axis] >= w->kept.lo[l->axis] && deaths[n - slid])
            deaths[n] = 2 * l->members.count;
        if (deaths[n]) {
            changes[early || axes_outside(w->fresh, cell) ? 0 : birth] += words;
            changes[deaths[n]] -= words;
        }
    }
}

/* Such a window only repeats the cells of a smaller one. */
static bool is_broadcast_for_sweep(const layout *l, const window *w)
{
    const member *m = w->producer;
    if (!l->sweep.active || !m || !m->borrowed || m->stage->inputs.count != 1 ||
        m->stage->kernel->facts->ops > 1)
        return false;
    return m->routes[0].window && m->routes[0].read->source->shape.rank < m->stage->shape.rank;
}

/* The most words that are alive at once. */
static int count_live_words(const plan *p, const layout *l)
{
    int *changes = NEW_ARRAY(p->arena, int, 2 * l->members.count + 1), live = 0, most = 0;
    FOR_EACH (w, l->windows) {
        if (is_broadcast_for_sweep(l, w))
            continue;
        const bool swept = w->producer && w->producer->stage->sweep.active;
        if (words_in(w, w->kept) > HOPELESS * p->profile.registers * (swept ? l->block[l->axis] : 1))
            return words_in(w, w->kept);
        if (!w->tiled)
            add_lives(p->arena, l, w, changes);
    }
    for (int moment = 0; moment < 2 * l->members.count; moment++) {
        live += changes[moment];
        most = MAX(most, live);
    }
    return most;
}

/* The variables of the sweeps, which have one for each of their lines, and of folds, which have a quad, a
 * packet and a total. */
static int count_carried_words(const layout *l)
{
    int words = 0;
    FOR_EACH (w, l->windows)
        if (w->producer && w->producer->stage->sweep.active)
            words += words_in(w, w->fresh) / fr_box_size(w->fresh, l->axis);
    return fr_folds_in_quads(l) ? 3 * words : words;
}

int fr_count_registers(const plan *p, const layout *l)
{
    if (!p->profile.fresh_copies)
        return count_live_words(p, l) + count_carried_words(l);
    int words = guess_fresh_words(&p->profile, l);
    FOR_EACH (w, l->windows)
        words = MIN(words + words_in(w, w->kept) - words_in(w, w->fresh), MOST_WORDS);
    return words;
}
