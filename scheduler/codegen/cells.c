/* GLSL for arrays of cells and for loops over them. Once flattening has unrolled the loops, every index is a
 * constant and every cell a register. */
#include "scheduler/codegen/emit.h"

bool fr_is_column(const layout *l)
{
    return l->workgroup[0] == 1 && l->workgroup[1] > 1 &&
           !l->members.items[l->members.count - 1]->stage->kernel->raw;
}

const char *fr_local_code(const layout *l, int axis)
{
    if (l->workgroup[axis] == 1)
        return "0u";
    if (axis == 2)
        return "gl_LocalInvocationID.z";
    return axis && !fr_is_column(l) ? "gl_LocalInvocationID.y" : "gl_LocalInvocationID.x";
}

const char *fr_origin_code(const emitter *e, frame f, int axis, const char *at)
{
    if (f.along[axis] == NO_AXIS)
        return "0";
    const int side = e->layout->block[f.along[axis]], stride = f.stride[axis];
    const char *position = FORMAT("%s.%c", at, "xyzw"[f.along[axis]]);
    if (stride % side == 0)
        return stride == side ? position : FORMAT("(%s * %d)", position, stride / side);
    return FORMAT("(%s / %d * %d)", position, side, stride);
}

const char *fr_origins_code(const emitter *e, frame f, int rank, const char *at)
{
    text t = {.arena = e->arena};
    bool same = rank == e->layout->shape.rank;
    FOR_AXES (axis, FR_MAX_RANK) {
        fr_join(&t, ", ", "%s", axis < rank ? fr_origin_code(e, f, axis, at) : "0");
        same &= axis >= rank || (f.along[axis] == axis && f.stride[axis] == e->layout->block[axis]);
    }
    return same ? at : FORMAT("ivec4(%s)", t.chars);
}

cell_array fr_window_array(const emitter *e, const window *w)
{
    const int rank = fr_is_mapped(w) ? w->row->reader->stage->shape.rank : w->value->shape.rank;
    return (cell_array){FORMAT("fr_window%d_%s", w->id, fr_as_identifier(e->arena, w->value->name)),
                        w->value->type,
                        {w->kept, rank}};
}

bool fr_has_own_rows(const layout *l, const member *m, int index)
{
    const input *in = m->routes[index].read;
    const window *w = m->routes[index].window;
    return w && w->producer && w->slides && !l->edge_branches && fr_looks_outside(in, l->axis) &&
           !(w->producer->extended >> l->axis & 1);
}

cell_array fr_read_array(const emitter *e, const member *m, int index)
{
    const route *from = &m->routes[index];
    cell_array array = fr_window_array(e, from->window);
    if (fr_has_own_rows(e->layout, m, index)) {
        array.name = FORMAT("fr%dRows%d", m->id, index);
        array.cells.box = fr_need(from->read, from->window->frame, m->cells);
    }
    return array;
}

cell_array fr_carried_array(const emitter *e, const member *m, int index)
{
    return (cell_array){FORMAT("fr%dCarried%d", m->id, index),
                        m->stage->outputs.items[index]->value->type,
                        {fr_sweep_lines(e->layout, m), m->stage->shape.rank}};
}

void fr_declare_array(const emitter *e, text *t, cell_array array)
{
    text sizes = {.arena = e->arena};
    for (int axis = MAX(array.cells.rank - 1, 0); axis >= 0; axis--)
        fr_append(&sizes, "[%d]", fr_box_size(array.cells.box, axis));
    fr_line(t, "%s %s%s;", fr_glsl_type(array.type), array.name, sizes.chars);
}

/* Indexed by `coordinates` from the slowest axis down to `last_axis`. */
static const char *index_code(const emitter *e, cell_array array, const char *const coordinates[FR_MAX_RANK],
                              int last_axis)
{
    text t = {.arena = e->arena};
    fr_append(&t, "%s", array.name);
    for (int axis = MAX(array.cells.rank - 1, 0); axis >= last_axis; axis--) {
        const int lo = array.cells.box.lo[axis];
        fr_append(&t, "[%s%s]", coordinates[axis],
                  lo ? FORMAT(" %c %d", lo < 0 ? '+' : '-', lo < 0 ? -lo : lo) : "");
    }
    return t.chars;
}

const char *fr_index_code(const emitter *e, cell_array array, const char *const coordinates[FR_MAX_RANK])
{
    return index_code(e, array, coordinates, 0);
}

const char *fr_cell_code(const emitter *e, cell_array array, const char *cell)
{
    const char *coordinates[FR_MAX_RANK];
    FOR_AXES (axis, FR_MAX_RANK)
        coordinates[axis] = FORMAT("%s.%c", cell, "xyzw"[axis]);
    return index_code(e, array, coordinates, 0);
}

/* The element at the loop variables, but at `other` along one axis if that is not NULL. */
const char *fr_element_at(const emitter *e, cell_array array, int axis, const char *other)
{
    const char *coordinates[] = {"x", "y", "z", "w"};
    if (other)
        coordinates[axis] = other;
    return index_code(e, array, coordinates, 0);
}

const char *fr_row_code(const emitter *e, cell_array array)
{
    return index_code(e, array, (const char *const[]){"x", "y", "z", "w"}, 1);
}

static void open_loop(const emitter *e, text *loops, box cells, int axis)
{
    fr_append(loops, "FR_EACH%s(%c, %d, %d) ",
              e->layout->sweep.reverse && axis == e->layout->axis ? "_BACK" : "", "xyzw"[axis],
              cells.lo[axis], cells.hi[axis]);
}

/* A sweep's axis is innermost, so that its variables can stay in registers from one cell to the next. One
 * that reads tiles keeps the order of memory, so that it holds only one of their layers at a time. */
void fr_open_cells(emitter *e, cell_range cells, int skipped)
{
    const int innermost =
        e->layout->sweep.active && !e->layout->tiled && e->layout->axis < cells.rank ? e->layout->axis : 0;
    text loops = {.arena = e->arena};
    for (int axis = MAX(cells.rank - 1, 0); axis >= 0; axis--)
        if (axis != skipped && axis != innermost)
            open_loop(e, &loops, cells.box, axis);
    if (innermost != skipped)
        open_loop(e, &loops, cells.box, innermost);
    fr_line(&e->main, "%s{", fr_chars(&loops));
}

const char *fr_loop_cell(const emitter *e, int rank, bool with_x)
{
    return FORMAT("ivec4(%s, %s, %s, %s)", with_x ? "x" : "0", rank > 1 ? "y" : "0", rank > 2 ? "z" : "0",
                  rank > 3 ? "w" : "0");
}

void fr_emit_for_cells(emitter *e, cell_range cells, const char *statement)
{
    fr_open_cells(e, cells, -1);
    fr_line(&e->main, "%s;", statement);
    fr_line(&e->main, "}");
}
