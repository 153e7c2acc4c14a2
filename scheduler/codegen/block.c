/* GLSL for one block: its loads, its members in order, and its stores. */
#include "scheduler/codegen/emit.h"

#include <string.h>

const char *fr_open_stored_rows(emitter *e)
{
    const layout *l = e->layout;
    const char axis = "xyzw"[l->axis];
    fr_open_cells(e, (cell_range){fr_block_cells(l), l->shape.rank}, 0);
    fr_line(&e->main, "ivec4 p = fr_at + %s;", fr_loop_cell(e, l->shape.rank, false));
    return FORMAT("%sfr_inside(p, %s)%s", fr_storing_code(e, "p"), fr_size_code(e, l->shape),
                  fr_starts_early(l) ? FORMAT(" && p.%c >= fr_first.%c", axis, axis) : "");
}

static void write_store(emitter *e, const member *m, int index)
{
    const value *v = m->stage->outputs.items[index]->value;
    const window *w = m->windows[index];
    text *t = &e->main;
    fr_line(t, "// Store %s.", v->name);
    const char *stored = fr_open_stored_rows(e);
    fr_line(t, "if (%s) {", stored);
    fr_emit_row_store(e, v, "p", fr_row_code(e, fr_window_array(e, w)), -w->kept.lo[0]);
    fr_line(t, "}");
    fr_line(t, "}");
}

/* Whether `next` can take each cell as the members from `first` up to it make that cell. A sweep does so, and
 * where it has tiles so do the members that read them. A cell of partners' scan is complete only later. */
static bool interleaves(const layout *l, member *const *first, member *const *next)
{
    const member *m = *next;
    const int rank = (*first)->stage->shape.rank;
    bool joins = m && !m->anywhere && !m->extended && m->stage->shape.rank == rank &&
                 (m->stage->sweep.active || (l->tiled && l->sweep.active)) &&
                 !memcmp(&m->cells, &(*first)->cells, sizeof m->cells);
    for (int i = 0; joins && i < m->stage->inputs.count; i++) {
        const route *from = &m->routes[i];
        for (member *const *earlier = first; earlier < next; earlier++)
            joins &= from->producer != *earlier || (from->read->aligned && from->read->access == FR_POINT &&
                                                    !fr_folds_with_partners(l, *earlier));
    }
    return joins;
}

static bool is_loaded(const window *w)
{
    return w && !w->producer && !w->tiled;
}

static void write_load(emitter *e, const window *w)
{
    fr_line(&e->main, "// Load %s.", w->value->name);
    fr_emit_window_load(e, w);
}

static void write_inputs(emitter *e, const member *m)
{
    for (int i = 0; i < m->stage->inputs.count; i++) {
        const window *w = m->routes[i].window;
        if (!is_loaded(w) || !fr_first_use(e, FORMAT("%s, block %d", fr_window_array(e, w).name, e->blocks)))
            continue;
        if (!e->layout->exchanges)
            write_load(e, w);
        fr_emit_window_border(e, w);
    }
    fr_line(&e->main, "// Compute %s.", m->stage->name);
    for (int i = 0; i < m->stage->inputs.count; i++)
        fr_emit_reader_border(e, m, i);
}

/* Evaluates `first` and the members that interleave with it, and returns the last of them. Each window is
 * loaded just before its first reader, and they take one cell at a time, both of which keep fewer cells alive
 * at once. */
static member *const *write_members(emitter *e, member *const *first)
{
    member *const *end = first + 1;
    while (interleaves(e->layout, first, end))
        end++;
    for (member *const *m = first; m < end; m++)
        write_inputs(e, *m);
    const int rank = (*first)->stage->shape.rank;
    fr_open_cells(e, (cell_range){(*first)->cells, rank}, -1);
    for (member *const *m = first; m < end; m++)
        fr_line(&e->main, "%s;", fr_stage_call(e, *m, "Run", fr_loop_cell(e, rank, true)));
    fr_line(&e->main, "}");
    for (member *const *m = first; m < end; m++) {
        bool exchanged = false;
        fr_emit_fold_turn(e, *m);
        if ((*m)->stage->combines)
            fr_emit_combine_block(e, *m);
        FOR_EACH (w, e->layout->windows) {
            if (w->producer != *m)
                continue;
            if (!exchanged)
                fr_emit_exchange(e, w);
            exchanged = true;
            fr_emit_window_border(e, w);
        }
    }
    return end - 1;
}

/* A driver moves no load ahead of a barrier. So all are asked for before the first, and are waited for once.
 */
static void write_early_loads(emitter *e)
{
    FOR_EACH (w, e->layout->windows)
        if (is_loaded(w))
            write_load(e, w);
    FOR_EACH (w, e->layout->windows)
        if (is_loaded(w))
            fr_emit_exchange(e, w);
}

/* The block's number along x. */
static const char *column_code(const emitter *e)
{
    const layout *l = e->layout;
    if (l->apron[0][0] && !(e->pages && l->shape.rank == 1))
        return "index.x";
    return FORMAT(l->sweep.lookback || l->apron[0][0] ? "fr_at.x / %d" : "int(uint(fr_at.x) / %du)",
                  l->block[0]);
}

/* `swept` is how far a running sum has come. */
static void enter_block(emitter *e, const char *at, const char *swept)
{
    const layout *l = e->layout;
    e->blocks++;
    fr_line(&e->main, "fr_at = %s;", at);
    if (l->partners > 1) {
        const char axis = "xyzw"[l->axis];
        fr_line(&e->main, "int fr_turn = fr_at.%c;", axis);
        fr_line(&e->main, "fr_at.%c += fr_partner * %d;", axis, l->block[l->axis]);
    }
    if (l->sweep.lookback)
        fr_line(&e->main, "fr_swept = %s%s;", swept,
                l->partners > 1 ? FORMAT(" + fr_partner * %d", l->block[l->axis]) : "");
    fr_line(&e->main, "int fr_column = %s;", column_code(e));
}

void fr_emit_block(emitter *e, const char *at)
{
    const layout *l = e->layout;
    enter_block(e, at, "walked - start");
    if (l->tiled && l->sweep.active) {
        fr_line(&e->main, "fr_workgroup.%c = walked;", "xyzw"[l->axis]);
        fr_line(&e->main, "barrier();");
        fr_emit_tiles(e);
    }
    if (l->exchanges)
        write_early_loads(e);
    for (member *const *m = l->members.items; *m; m++)
        if (!(*m)->anywhere)
            m = write_members(e, m);
    FOR_EACH (m, l->members)
        for (int i = 0; i < m->stage->outputs.count && !m->borrowed && !m->anywhere; i++)
            if (m->stage->outputs.items[i]->mode == WRITE_EACH &&
                CONTAINS(l->stores, m->stage->outputs.items[i]->value))
                write_store(e, m, i);
    FOR_EACH (w, l->windows)
        fr_emit_window_slide(e, w);
}

/* All that a running sum reads is loaded, so it needs no other member. */
void fr_emit_lead_in_block(emitter *e, const char *at)
{
    const layout *l = e->layout;
    enter_block(e, at, "swept");
    FOR_EACH (m, l->members) {
        if (!m->stage->sweep.active)
            continue;
        for (int i = 0; i < m->stage->inputs.count; i++)
            if (is_loaded(m->routes[i].window))
                write_load(e, m->routes[i].window);
        const int rank = m->stage->shape.rank;
        fr_emit_for_cells(e, (cell_range){m->cells, rank},
                          fr_stage_call(e, m, "Run", fr_loop_cell(e, rank, true)));
        fr_emit_fold_turn(e, m);
    }
}
