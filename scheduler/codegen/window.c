/* GLSL that loads windows, gives them their borders and slides them. A register has no index, so a border is
 * a chain of selects, by which a cell that turns out to lie outside the value takes the contents of one
 * inside. On a GPU the selects are under a branch, which only the blocks at an edge take.
 */
#include "scheduler/codegen/emit.h"

/* The cells of a window's array that are to get a read's border. */
typedef struct {
    const window *window;
    cell_array array;
    box cells;
    const input *read;
} mending;

/* Mends the cells from `first` to the edge that is `toward` from it, each of which may lie beyond that end of
 * the value. */
static void write_selects(emitter *e, const mending *job, int axis, int first, int toward)
{
    const cell_array array = job->array;
    const box cells = job->cells;
    const input *in = job->read;
    const int last = toward > 0 ? cells.hi[axis] : cells.lo[axis];
    const char name = "xyzw"[axis];
    const char *size = FORMAT("%s.%c", fr_size_code(e, in->source->shape), name);
    const char *origin = fr_origin_code(e, job->window->frame, axis, "fr_at");
    const fr_border border = in->border[axis];
    if (border == FR_CLAMP || border == FR_CONSTANT) {
        const char *beyond = FORMAT("%s + %c %s", origin, name, toward > 0 ? FORMAT(">= %s", size) : "< 0");
        const char *target = fr_element_at(e, array, axis, NULL);
        const char *source =
            border == FR_CLAMP
                ? fr_element_at(e, array, axis, FORMAT("%c %c 1", name, toward > 0 ? '-' : '+'))
                : fr_glsl_number(e->arena, array.type, in->fill);
        fr_line(&e->main, "FR_EACH%s(%c, %d, %d) %s = %s;", toward > 0 ? "" : "_BACK", name, MIN(first, last),
                MAX(first, last), target, fr_glsl_select(e->arena, array.type, beyond, source, target));
        return;
    }
    const int far = 2 * MAX(-MIN(in->lo[axis], 0), in->hi[axis]);
    for (int cell = first; cell != last + toward; cell += toward) {
        const char *target = fr_element_at(e, array, axis, FORMAT("%d", cell));
        const char *image =
            FORMAT("%s(%s + %d, %s) - %s", fr_border_function(border), origin, cell, size, origin);
        for (int other = cell - toward, n = 0; n < far && other >= cells.lo[axis] && other <= cells.hi[axis];
             other -= toward, n++)
            fr_line(&e->main, "%s = %s;", target,
                    fr_glsl_select(e->arena, array.type, FORMAT("%s == %d", image, other),
                                   fr_element_at(e, array, axis, FORMAT("%d", other)), target));
    }
}

static void mend_side(emitter *e, const mending *job, int axis, int first, int toward)
{
    const int last = toward > 0 ? job->cells.hi[axis] : job->cells.lo[axis];
    if ((last - first) * toward < 0)
        return;
    const char *origin = fr_origin_code(e, job->window->frame, axis, "fr_at");
    const char *size = FORMAT("%s.%c", fr_size_code(e, job->read->source->shape), "xyzw"[axis]);
    /* The bound is the same for all invocations, so the test is one vector instruction. */
    if (e->layout->edge_branches)
        fr_line(&e->main, "[[dont_flatten]] if (%s %s) {", origin,
                toward > 0 ? FORMAT(">= %s - %d", size, last) : FORMAT("< %d", -last));
    fr_open_cells(e, (cell_range){job->cells, job->array.cells.rank}, axis);
    write_selects(e, job, axis, first, toward);
    fr_line(&e->main, "}");
    if (e->layout->edge_branches)
        fr_line(&e->main, "}");
}

/* Wherever it matters, the cell `not_beyond` is not beyond the value's end, nor `not_before` before its
 * start.
 */
static void mend_axis(emitter *e, const mending *job, int axis, int not_beyond, int not_before)
{
    const input *in = job->read;
    if (!fr_looks_outside(in, axis) || in->border[axis] == FR_WRAP ||
        fr_is_pinned(job->window->frame, in->source->shape, axis))
        return;
    if (in->hi[axis] + in->beyond[axis] > 0)
        mend_side(e, job, axis, not_beyond + 1, 1);
    if (in->lo[axis] - in->before[axis] < 0)
        mend_side(e, job, axis, not_before - 1, -1);
}

void fr_emit_window_border(emitter *e, const window *w)
{
    const layout *l = e->layout;
    const mending job = {w, fr_window_array(e, w), w->fresh, w->bordered};
    if (!w->producer && (!w->row || fr_loads_ends(w)))
        return;
    /* fr_need has seen to it that the first and the last cell will do. Cell 0 is nearer, where it is known
     * to. */
    FOR_AXES (axis, !w->bordered ? 0 : w->producer ? w->value->shape.rank : 1) {
        const bool inside = fr_starts_inside(l, w->frame, w->value->shape, axis);
        const bool starts_early = l->exchanges || (l->slides && w->frame.along[axis] == l->axis);
        const int lo = w->fresh.lo[axis], hi = w->fresh.hi[axis];
        if (!(axis == l->axis && w->slides))
            mend_axis(e, &job, axis, inside ? MAX(lo, 0) : lo, starts_early ? hi : MIN(hi, 0));
    }
    /* Old rows that lie before the value get their border once the rows that it is made from have come. */
    if (w->bordered && w->producer && w->slides && l->edge_branches &&
        !(w->producer->extended >> l->axis & 1))
        mend_axis(e, &(mending){w, job.array, w->kept, w->bordered}, l->axis, w->kept.lo[l->axis],
                  w->kept.hi[l->axis]);
}

void fr_emit_reader_border(emitter *e, const member *m, int index)
{
    if (!fr_has_own_rows(e->layout, m, index))
        return;
    const route *from = &m->routes[index];
    const input *in = from->read;
    const cell_array rows = fr_read_array(e, m, index), whole = fr_window_array(e, from->window);
    fr_emit_for_cells(e, rows.cells,
                      FORMAT("%s = %s", fr_element_at(e, rows, 0, NULL), fr_element_at(e, whole, 0, NULL)));
    const int axis = e->layout->axis;
    const affine_map map = in->map[axis];
    mend_axis(e, &(mending){from->window, rows, rows.cells.box, in}, axis,
              (int)fr_apply_map(map, m->cells.lo[map.along]) - in->beyond[axis],
              (int)fr_apply_map(map, m->cells.hi[map.along]) + in->before[axis]);
}

static const char *wrapped_element(emitter *e, const window *w, const char *x)
{
    const char *p = FORMAT("ivec4(fr_wrap(%s, %s.x), line.yzw)", x, fr_size_code(e, w->value->shape));
    return fr_element_code(e, w->recomputed, w->value, p);
}

/* Loads the cells on either side of a row from where they wrap to. If the value ends within the block, the
 * cells that follow the block's last element move up behind it. */
static void load_wrapped_ends(emitter *e, const window *w)
{
    const cell_array array = fr_window_array(e, w);
    const row *r = w->row;
    const char *cell = fr_element_at(e, array, 0, NULL), *type = fr_glsl_type(array.type);
    text *t = &e->main;
    if (w->own.lo[0] < 0)
        fr_line(t, "FR_EACH(x, %d, -1) %s = %s;", w->own.lo[0], cell, wrapped_element(e, w, "line.x + x"));
    if (w->own.hi[0] == r->hi)
        return;
    fr_line(t, "int end = min(%s.x - line.x, %d);", fr_size_code(e, w->value->shape), r->stride);
    fr_line(t, "FR_EACH(after, 0, %d) {", w->own.hi[0] - r->stride);
    fr_line(t, "%s next = %s;", type, wrapped_element(e, w, "line.x + end + after"));
    fr_line(t, "FR_EACH(x, max(after + 1, %d), after + %d) %s = %s;", r->lo, r->stride - 1, cell,
            fr_glsl_select(e->arena, array.type, "end == x - after", "next", cell));
    fr_line(t, "%s = next;", fr_element_at(e, array, 0, FORMAT("after + %d", r->stride)));
    fr_line(t, "}");
}

static void load_row(emitter *e, const window *w, input read)
{
    const layout *l = e->layout;
    const cell_array array = fr_window_array(e, w);
    const row *r = w->row;
    const domain shape = fr_is_mapped(w) ? r->reader->stage->shape : w->value->shape;
    const bool inside =
        fr_starts_inside(l, w->frame, shape, 0) && !(l->sweep.lookback && l->axis == w->frame.along[0]);
    if (fr_is_mapped(w)) {
        fr_emit_row(e, r, "p", inside, fr_row_code(e, array));
        return;
    }
    /* The borders of the other axes choose the row. */
    const char *outside, *cell = fr_element_at(e, array, 0, NULL);
    const bool wraps = fr_loads_ends(w) && w->bordered->border[0] == FR_WRAP,
               brings_border = fr_loads_ends(w) && !wraps;
    text *t = &e->main;
    read.border[0] = FR_CLAMP;
    fr_line(t, "ivec4 line = ivec4(p.x, %s.yzw);", fr_bordered_code(e, &read, "p", &outside));
    fr_line(t, "%s cells[%d];", fr_glsl_type(array.type), r->hi - r->lo + 1);
    if (brings_border)
        fr_emit_bordered_row(e, r, w->bordered, "line", FORMAT("line.x + %d", r->lo), inside, outside,
                             "cells");
    else
        fr_emit_row(e, r, "line", inside, "cells");
    fr_line(t, "FR_EACH(x, %d, %d) %s = cells[x - %d];", r->lo, r->hi, cell, r->lo);
    if (wraps)
        load_wrapped_ends(e, w);
    if (outside && !brings_border)
        fr_line(t, "FR_EACH(x, %d, %d) %s = %s;", w->own.lo[0], w->own.hi[0], cell,
                fr_glsl_select(e->arena, array.type, outside, fr_glsl_number(e->arena, array.type, read.fill),
                               cell));
}

input fr_window_read(const window *w)
{
    input read = w->bordered ? *w->bordered : (input){.source = w->value};
    /* The source is then known not to be empty, as that of an aligned read is. */
    read.aligned = true;
    FOR_AXES (axis, w->value->shape.rank)
        read.aligned &= fr_is_bounded(&read, axis);
    return read;
}

void fr_emit_window_load(emitter *e, const window *w)
{
    const cell_array array = fr_window_array(e, w);
    const int rank = array.cells.rank;
    const input read = fr_window_read(w);
    fr_open_cells(e, (cell_range){w->own, rank}, w->row ? 0 : -1);
    fr_line(&e->main, "ivec4 p = %s + %s;", fr_origins_code(e, w->frame, rank, "fr_at"),
            fr_loop_cell(e, rank, !w->row));
    if (w->row)
        load_row(e, w, read);
    else
        fr_line(&e->main, "%s = %s;", fr_element_at(e, array, 0, NULL),
                fr_read_code(e, w->recomputed, &read, "p"));
    fr_line(&e->main, "}");
}

/* The rows that a block inherits, and whether there are any. */
static bool find_old_rows(const layout *l, const window *w, cell_range *rows)
{
    *rows = (cell_range){w->kept, w->value->shape.rank};
    rows->box.hi[l->axis] = w->fresh.lo[l->axis] - 1;
    return w->slides && fr_box_size(rows->box, l->axis) > 0;
}

void fr_emit_window_start(emitter *e, const window *w)
{
    cell_range rows;
    if (find_old_rows(e->layout, w, &rows))
        fr_emit_for_cells(e, rows,
                          FORMAT("%s = %s(0)", fr_element_at(e, fr_window_array(e, w), 0, NULL),
                                 fr_glsl_type(w->value->type)));
}

void fr_emit_window_slide(emitter *e, const window *w)
{
    const cell_array array = fr_window_array(e, w);
    const int axis = e->layout->axis;
    cell_range rows;
    if (find_old_rows(e->layout, w, &rows))
        fr_emit_for_cells(
            e, rows,
            FORMAT("%s = %s", fr_element_at(e, array, 0, NULL),
                   fr_element_at(e, array, axis, FORMAT("%c + %d", "xyzw"[axis], w -> frame.stride[axis]))));
}
