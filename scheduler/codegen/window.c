/* GLSL for register windows. They are arrays, but once flattening has unrolled the loops over cells every
 * index is a constant, and every cell a register. So a border cannot be an index: it is a chain of selects,
 * by which a cell that turns out to lie outside the value takes the contents of one inside. */
#include "scheduler/codegen/emit.h"

static int dimensions(const emitter *e)
{
    return MIN(MAX(e->layout->shape.rank, 1), 3);
}

cell_array fr_window_array(const emitter *e, const window *w)
{
    return (cell_array){FORMAT("fr_window%d_%s", w->id, fr_as_identifier(e->arena, w->value->name)),
                        w->value->type, w->kept};
}

bool fr_has_own_rows(const emitter *e, const member *m, int index)
{
    const input *in = m->stage->inputs.items[index];
    const window *w = m->feeds[index].window;
    return w && w->producer && e->layout->slides && (in->lo[1] || in->hi[1]);
}

cell_array fr_read_array(const emitter *e, const member *m, int index)
{
    cell_array array = fr_window_array(e, m->feeds[index].window);
    if (fr_has_own_rows(e, m, index)) {
        array.name = FORMAT("fr%dRows%d", m->id, index);
        array.cells = fr_need(m->stage->inputs.items[index], m->cells);
    }
    return array;
}

void fr_declare_array(emitter *e, cell_array array)
{
    text sizes = {.arena = e->arena};
    for (int axis = dimensions(e) - 1; axis >= 0; axis--)
        fr_append(&sizes, "[%d]", fr_box_size(array.cells, axis));
    fr_line(&e->stages, "%s %s%s;", fr_glsl_type(array.type), array.name, sizes.chars);
}

/* Indexed by `coordinates` from the slowest axis down to `last_axis`. */
static const char *index_code(const emitter *e, cell_array array, const char *const coordinates[3],
                              int last_axis)
{
    text t = {.arena = e->arena};
    fr_append(&t, "%s", array.name);
    for (int axis = dimensions(e) - 1; axis >= last_axis; axis--) {
        const int lo = array.cells.lo[axis];
        fr_append(&t, "[%s%s]", coordinates[axis],
                  lo ? FORMAT(" %c %d", lo < 0 ? '+' : '-', lo < 0 ? -lo : lo) : "");
    }
    return t.chars;
}

const char *fr_cell_code(const emitter *e, cell_array array, const char *cell)
{
    const char *const coordinates[] = {FORMAT("%s.x", cell), FORMAT("%s.y", cell), FORMAT("%s.z", cell)};
    return index_code(e, array, coordinates, 0);
}

/* The element at the loop variables x, y and z, but at `other` along one axis if that is not NULL. */
static const char *element_at(const emitter *e, cell_array array, int axis, const char *other)
{
    const char *coordinates[] = {"x", "y", "z"};
    if (other)
        coordinates[axis] = other;
    return index_code(e, array, coordinates, 0);
}

const char *fr_row_code(const emitter *e, cell_array array)
{
    return index_code(e, array, (const char *const[]){"x", "y", "z"}, 1);
}

void fr_open_cells(emitter *e, box cells, int skipped)
{
    const layout *l = e->layout;
    text loops = {.arena = e->arena};
    for (int axis = dimensions(e) - 1; axis >= 0; axis--)
        if (axis != skipped)
            fr_append(&loops, "FR_EACH%s(%c, %d, %d) ", l->sweep.reverse && axis == l->axis ? "_BACK" : "",
                      "xyz"[axis], cells.lo[axis], cells.hi[axis]);
    fr_line(&e->main, "%s{", fr_chars(&loops));
}

const char *fr_loop_cell(const emitter *e, bool with_x)
{
    return FORMAT("ivec4(%s, %s, %s, 0)", with_x ? "x" : "0", dimensions(e) > 1 ? "y" : "0",
                  dimensions(e) > 2 ? "z" : "0");
}

void fr_emit_for_cells(emitter *e, box cells, const char *statement)
{
    fr_open_cells(e, cells, -1);
    fr_line(&e->main, "%s;", statement);
    fr_line(&e->main, "}");
}

/* Mends the cells from `first` to the edge of `cells` that is `toward` from it, each of which may lie beyond
 * that end of the value. */
static void mend_side(emitter *e, cell_array array, box cells, const input *in, int axis, int first,
                      int toward)
{
    const int last = toward > 0 ? cells.hi[axis] : cells.lo[axis];
    if ((last - first) * toward < 0)
        return;
    const char name = "xyz"[axis];
    const char *size = FORMAT("%s.%c", fr_size_code(e, e->layout->shape), name);
    const fr_border border = in->border[axis];
    if (border == FR_CLAMP || border == FR_CONSTANT) {
        const char *beyond =
            FORMAT("fr_at.%c + %c %s", name, name, toward > 0 ? FORMAT(">= %s", size) : "< 0");
        const char *target = element_at(e, array, axis, NULL);
        const char *source = border == FR_CLAMP
                                 ? element_at(e, array, axis, FORMAT("%c %c 1", name, toward > 0 ? '-' : '+'))
                                 : fr_glsl_number(e->arena, array.type, in->fill);
        fr_line(&e->main, "FR_EACH%s(%c, %d, %d) %s = %s;", toward > 0 ? "" : "_BACK", name, MIN(first, last),
                MAX(first, last), target, fr_glsl_select(e->arena, array.type, beyond, source, target));
        return;
    }
    const int far = 2 * MAX(-MIN(in->lo[axis], 0), in->hi[axis]);
    for (int cell = first; cell != last + toward; cell += toward) {
        const char *target = element_at(e, array, axis, FORMAT("%d", cell));
        const char *image = FORMAT("fr_%s(fr_at.%c + %d, %s) - fr_at.%c",
                                   border == FR_MIRROR ? "mirror" : "reflect", name, cell, size, name);
        for (int other = cell - toward, n = 0; n < far && other >= cells.lo[axis] && other <= cells.hi[axis];
             other -= toward, n++)
            fr_line(&e->main, "%s = %s;", target,
                    fr_glsl_select(e->arena, array.type, FORMAT("%s == %d", image, other),
                                   element_at(e, array, axis, FORMAT("%d", other)), target));
    }
}

/* Only cells after `first_reader` can be beyond the end while a reader is not, and only those before
 * `last_reader` can be before the start. */
static void mend_axis(emitter *e, cell_array array, box cells, const input *in, int axis, int first_reader,
                      int last_reader)
{
    if (!in->lo[axis] && !in->hi[axis])
        return;
    fr_open_cells(e, cells, axis);
    if (in->hi[axis] > 0)
        mend_side(e, array, cells, in, axis, first_reader + 1, 1);
    if (in->lo[axis] < 0)
        mend_side(e, array, cells, in, axis, last_reader - 1, -1);
    fr_line(&e->main, "}");
}

void fr_emit_window_border(emitter *e, const window *w)
{
    /* Along an axis that does not slide, cell 0 is always inside. */
    FOR_AXES (axis, w->producer ? dimensions(e) : 1)
        if (w->bordered && !(axis == 1 && e->layout->slides))
            mend_axis(e, fr_window_array(e, w), w->fresh, w->bordered, axis, 0, 0);
}

void fr_emit_reader_border(emitter *e, const member *m, int index)
{
    if (!fr_has_own_rows(e, m, index))
        return;
    const cell_array rows = fr_read_array(e, m, index), whole = fr_window_array(e, m->feeds[index].window);
    fr_emit_for_cells(e, rows.cells,
                      FORMAT("%s = %s", element_at(e, rows, 0, NULL), element_at(e, whole, 0, NULL)));
    mend_axis(e, rows, rows.cells, m->stage->inputs.items[index], 1, m->cells.lo[1], m->cells.hi[1]);
}

void fr_emit_window_load(emitter *e, const window *w)
{
    const cell_array array = fr_window_array(e, w);
    const bool unbounded = w->recomputed && w->recomputed->stage->view.unbounded;
    input read = w->bordered ? *w->bordered : (input){.source = w->value};
    fr_open_cells(e, w->fresh, w->row ? 0 : -1);
    fr_line(&e->main, "ivec4 p = fr_at + %s;", fr_loop_cell(e, !w->row));
    if (!w->row) {
        fr_line(&e->main, "%s = %s;", element_at(e, array, 0, NULL),
                unbounded ? fr_element_code(e, w->recomputed, w->value, "p")
                          : fr_read_code(e, w->recomputed, &read, "p"));
        fr_line(&e->main, "}");
        return;
    }
    /* The borders of the other axes choose the row. */
    const char *outside = NULL;
    read.border[0] = FR_CLAMP;
    fr_line(&e->main, "ivec4 line = ivec4(p.x, %s.yzw);",
            unbounded ? "p" : fr_bordered_code(e, &read, "p", &outside));
    fr_emit_row(e, w->row, "line", !e->layout->sweep.lead || e->layout->axis, fr_row_code(e, array));
    if (outside) {
        const char *cell = element_at(e, array, 0, NULL),
                   *fill = fr_glsl_number(e->arena, array.type, read.fill);
        fr_line(&e->main, "FR_EACH(x, %d, %d) %s = %s;", w->fresh.lo[0], w->fresh.hi[0], cell,
                fr_glsl_select(e->arena, array.type, outside, fill, cell));
    }
    fr_line(&e->main, "}");
    fr_emit_window_border(e, w);
}

/* The rows that a block inherits, and whether there are any. */
static bool find_old_rows(const window *w, box *rows)
{
    *rows = w->kept;
    rows->hi[1] = w->fresh.lo[1] - 1;
    return rows->hi[1] >= rows->lo[1];
}

void fr_emit_window_start(emitter *e, const window *w)
{
    box rows;
    if (find_old_rows(w, &rows))
        fr_emit_for_cells(e, rows,
                          FORMAT("%s = %s(0)", element_at(e, fr_window_array(e, w), 0, NULL),
                                 fr_glsl_type(w->value->type)));
}

void fr_emit_window_slide(emitter *e, const window *w)
{
    const cell_array array = fr_window_array(e, w);
    box rows;
    if (find_old_rows(w, &rows))
        fr_emit_for_cells(e, rows,
                          FORMAT("%s = %s", element_at(e, array, 0, NULL),
                                 element_at(e, array, 1, FORMAT("y + %d", e->layout->block[1]))));
}
