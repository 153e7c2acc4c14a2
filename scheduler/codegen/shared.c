/* GLSL for shared memory: the tiles that a workgroup loads, and the rims that its invocations exchange. Each
 * is reached at constant offsets from one index, which an invocation works out once. */
#include "scheduler/codegen/emit.h"

/* ---- Tiles ---- */

static const char *tile_name(const emitter *e, const window *w)
{
    return FORMAT("fr_tile%d_%s", w->id, fr_as_identifier(e->arena, w->value->name));
}

/* The index of `cell`, an ivec4 counted from the tile's corner. */
static void write_tile_index(emitter *e, const window *w, tile_shape tile)
{
    const char fast = "xyzw"[tile.fastest];
    text sum = {.arena = e->arena};
    if (tile.phases > 1)
        fr_append(&sum, "int(uint(cell.%c) %% %du * %du + uint(cell.%c) / %du)", fast, tile.phases,
                  tile.columns, fast, tile.phases);
    FOR_AXES (axis, w->value->shape.rank)
        if (axis != tile.fastest || tile.phases == 1)
            fr_join(&sum, " + ", "cell.%c * %d", "xyzw"[axis], tile.pitch[axis]);
    fr_line(&e->stages, "int fr_index%d(ivec4 cell) { return %s; }", w->id, sum.chars);
}

void fr_declare_tile(emitter *e, const window *w)
{
    const layout *l = e->layout;
    const tile_shape tile = fr_tile_shape(l, w);
    fr_line(&e->stages, "shared %s %s[%d];", fr_glsl_type(w->value->type), tile_name(e, w), tile.room);
    write_tile_index(e, w, tile);
    text corner = {.arena = e->arena};
    FOR_AXES (axis, w->value->shape.rank) {
        const int along = w->frame.along[axis];
        if (along == 0 || along == 1)
            fr_join(&corner, " + ", "int(%s) * %d", fr_local_code(l, along),
                    axis == tile.fastest && !along ? 1 : w->frame.stride[axis] * tile.pitch[axis]);
    }
    fr_line(&e->stages, "int fr_corner%d = %s; // of the invocation's own cells", w->id, corner.chars);
}

const char *fr_tile_code(emitter *e, const window *w, const char *const coordinates[FR_MAX_RANK])
{
    text cell = {.arena = e->arena};
    FOR_AXES (axis, w->value->shape.rank)
        fr_join(&cell, ", ", "%s + %d", coordinates[axis], -w->kept.lo[axis]);
    return FORMAT("%s[fr_corner%d + fr_index%d(%s)]", tile_name(e, w), w->id, w->id,
                  fr_glsl_widen(e->arena, cell.chars, w->value->shape.rank));
}

/* The `i`th cell of a tile, as an ivec4 counted from its corner. */
static const char *nth_cell(const emitter *e, box cells, int rank)
{
    text cell = {.arena = e->arena};
    for (int axis = 0, before = 1; axis < rank; before *= fr_box_size(cells, axis++))
        fr_join(&cell, ", ", "i / %du%s", before,
                axis < rank - 1 ? FORMAT(" %% %du", fr_box_size(cells, axis)) : "");
    return fr_glsl_widen(e->arena, cell.chars, rank);
}

/* The cells outside the value get its border here, so no tap needs a clamp. An invocation asks for all its
 * elements before it stores the first, so that it waits for memory once. */
static void fill_tile(emitter *e, const window *w)
{
    const box cells = fr_tile_shape(e->layout, w).cells;
    const int rank = w->value->shape.rank, count = fr_box_cells(cells),
              invocations = fr_invocations(e->layout);
    const int turns = CEIL_DIV(count, invocations);
    const input read = fr_window_read(w);
    const char *start = FORMAT("uint i = gl_LocalInvocationIndex + uint(turn * %d);", invocations);
    text *t = &e->main;
    fr_line(t, "// Load %s into its tile.", w->value->name);
    fr_line(t, "{");
    fr_line(t, "%s loaded[%d];", fr_glsl_type(w->value->type), turns);
    fr_line(t, "ivec4 corner = %s + ivec4(%d, %d, %d, %d);",
            fr_origins_code(e, w->frame, rank, "fr_workgroup"), cells.lo[0], cells.lo[1], cells.lo[2],
            cells.lo[3]);
    fr_line(t, "FR_EACH(turn, 0, %d) {", turns - 1);
    fr_line(t, "%s", start);
    fr_line(t, "ivec4 p = corner + %s;", nth_cell(e, cells, rank));
    fr_line(t, "loaded[turn] = %s;", fr_read_code(e, w->recomputed, &read, "p"));
    fr_line(t, "}");
    fr_line(t, "FR_EACH(turn, 0, %d) {", turns - 1);
    fr_line(t, "%s", start);
    fr_line(t, "if (turn < %d || i < %du) %s[fr_index%d(%s)] = loaded[turn];", count / invocations, count,
            tile_name(e, w), w->id, nth_cell(e, cells, rank));
    fr_line(t, "}");
    fr_line(t, "}");
}

void fr_emit_tiles(emitter *e)
{
    FOR_EACH (w, e->layout->windows)
        if (w->tiled)
            fill_tile(e, w);
    if (e->layout->tiled)
        fr_line(&e->main, "barrier();");
}

/* ---- Rims ---- An area has a slot for each cell that is passed, and a slot has an element for each
 * invocation.
 */

/* The element of the present area that holds `slot` of the invocation `offset` places on from this one. */
static const char *rim_code(emitter *e, fr_type type, const char *slot, const char *offset)
{
    const layout *l = e->layout;
    const int room = fr_rim_room(l, type), margin = fr_rim_margin(l);
    const char *name = FORMAT("fr_rims_%s", fr_glsl_type(type));
    if (fr_first_use(e, name))
        fr_line(&e->memory, "shared %s %s[%d];", fr_glsl_type(type), name, l->rim_areas * room + 2 * margin);
    return FORMAT("%s[int(gl_LocalInvocationIndex) + (%d + %s * %d%s)]", name,
                  margin + e->exchanges % l->rim_areas * room, slot, fr_invocations(l), offset);
}

/* An array that says in which slot each of the invocation's own cells is. */
static cell_array slots_of(const emitter *e, const window *w)
{
    return (cell_array){FORMAT("slots%d", w->id), FR_I32, {w->own, w->value->shape.rank}};
}

static void pass_rim(emitter *e, const window *w)
{
    const box own = w->own;
    text is_rim = {.arena = e->arena};
    FOR_AXES (axis, w->value->shape.rank) {
        const int size = fr_box_size(own, axis);
        if (w->fresh.hi[axis] > own.hi[axis])
            fr_join(&is_rim, " || ", "%c <= %d", "xyzw"[axis], w -> fresh.hi[axis] - size);
        if (w->fresh.lo[axis] < own.lo[axis])
            fr_join(&is_rim, " || ", "%c >= %d", "xyzw"[axis], w -> fresh.lo[axis] + size);
    }
    const cell_array slots = slots_of(e, w);
    text *t = &e->main;
    fr_declare_array(e, t, slots);
    fr_line(t, "slot = %d;", fr_rim_start(e->layout, w));
    fr_open_cells(e, slots.cells, -1);
    fr_line(t, "if (%s) {", is_rim.chars);
    fr_line(t, "%s = %s;", rim_code(e, w->value->type, "slot", ""),
            fr_element_at(e, fr_window_array(e, w), 0, NULL));
    fr_line(t, "%s = slot++;", fr_element_at(e, slots, 0, NULL));
    fr_line(t, "}");
    fr_line(t, "}");
}

static void receive_rim(emitter *e, const window *w)
{
    const box own = w->own;
    const char *theirs[] = {"x", "y", "z", "w"};
    text *t = &e->main, is_theirs = {.arena = e->arena}, offset = {.arena = e->arena};
    fr_open_cells(e, (cell_range){w->fresh, w->value->shape.rank}, -1);
    FOR_AXES (axis, w->value->shape.rank) {
        const int size = fr_box_size(own, axis);
        const char name = "xyzw"[axis];
        if (fr_box_size(w->fresh, axis) == size)
            continue;
        fr_line(t, "int d%c = fr_quotient(%c, %d);", name, name, size);
        theirs[axis] = FORMAT("%c - %d * d%c", name, size, name);
        fr_join(&is_theirs, " || ", "d%c != 0", name);
        fr_append(&offset, " + %d * d%c", w->frame.along[axis] ? e->layout->workgroup[0] : 1, name);
    }
    fr_line(t, "if (%s) %s = %s;", is_theirs.chars, fr_element_at(e, fr_window_array(e, w), 0, NULL),
            rim_code(e, w->value->type, fr_index_code(e, slots_of(e, w), theirs), offset.chars));
    fr_line(t, "}");
}

static bool passes_with(const window *w, const window *other)
{
    return fr_exchanged_together(w, other) && fr_cells_received(w);
}

void fr_emit_exchange(emitter *e, const window *one)
{
    const layout *l = e->layout;
    bool any = false;
    FOR_EACH (w, l->windows)
        any |= passes_with(w, one);
    if (!any)
        return;
    text *t = &e->main;
    fr_line(t, "// Exchange the rim of %s with the neighbours.",
            one->producer ? one->producer->stage->name : one->value->name);
    /* With two areas, the barrier of the exchange before shows that this area has been read. */
    if (e->exchanges && l->rim_areas == 1)
        fr_line(t, "barrier();");
    fr_line(t, "{");
    fr_line(t, "int slot;");
    FOR_EACH (w, l->windows)
        if (passes_with(w, one))
            pass_rim(e, w);
    fr_line(t, "barrier();");
    FOR_EACH (w, l->windows)
        if (passes_with(w, one))
            receive_rim(e, w);
    fr_line(t, "}");
    e->exchanges++;
}

void fr_emit_turn_end(emitter *e)
{
    if (e->exchanges && (e->exchanges - 1) % e->layout->rim_areas == 0)
        fr_line(&e->main, "barrier();");
}
