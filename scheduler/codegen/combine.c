/* GLSL for the stages that combine each tile's elements. An invocation keeps a total over its walk. Where a
 * tile is a workgroup's, the totals then meet in shared memory. */
#include "scheduler/codegen/emit.h"

#define FOR_COMBINING(m, e)                                                                                  \
    FOR_EACH (m, (e)->layout->members)                                                                       \
        if ((m)->stage->combines)

static const output *output_of(const member *m)
{
    return m->stage->outputs.items[0];
}

/* The element if `test` holds, and otherwise the identity. */
static const char *only_if(const emitter *e, const member *m, const char *test, const char *element)
{
    return fr_glsl_select(e->arena, output_of(m)->value->type, test, element, fr_identity_code(e, m));
}

static void write_combine(emitter *e, const member *m, const char *total, const char *element)
{
    fr_line(&e->main, "%s = %s;", total, fr_combined_code(e, m, total, element));
}

static const char *total_of(const emitter *e, const member *m)
{
    return FORMAT("fr%dTotal", m->id);
}

void fr_declare_combine(emitter *e, const member *m)
{
    const char *type = fr_glsl_type(output_of(m)->value->type);
    fr_declare_operator(e, m);
    fr_line(&e->stages, "%s %s;", type, total_of(e, m));
    if (!e->layout->lone_tiles)
        fr_line(&e->stages, "shared %s fr%dTotals[%d];", type, m->id, fr_invocations(e->layout));
}

void fr_emit_combine_starts(emitter *e)
{
    FOR_COMBINING (m, e)
        fr_line(&e->main, "%s = %s;", total_of(e, m), fr_identity_code(e, m));
}

void fr_emit_combine_block(emitter *e, const member *m)
{
    const window *w = m->windows[0];
    text *t = &e->main;
    fr_line(t, "// Combine %s.", m->stage->name);
    const char *stored = fr_open_stored_rows(e);
    fr_line(t, "%s row = %s;", fr_glsl_type(w->value->type), fr_identity_code(e, m));
    fr_line(t, "FR_EACH(x, 0, %d)", e->layout->block[0] - 1);
    write_combine(e, m, "row",
                  only_if(e, m, FORMAT("p.x + x < %s.x", fr_size_code(e, e->layout->shape)),
                          fr_element_at(e, fr_window_array(e, w), 0, NULL)));
    write_combine(e, m, total_of(e, m), only_if(e, m, stored, "row"));
    fr_line(t, "}");
}

/* Each of the first `lanes` invocations takes its share of the first `count` totals. */
static void write_meeting(emitter *e, int count, int lanes)
{
    text *t = &e->main;
    fr_line(t, "if (lane < %d) {", count);
    FOR_COMBINING (m, e)
        fr_line(t, "fr%dTotals[lane] = %s;", m->id, total_of(e, m));
    fr_line(t, "}");
    fr_line(t, "barrier();");
    fr_line(t, "if (lane < %d) FR_EACH(i, 1, %d) {", lanes, CEIL_DIV(count, lanes) - 1);
    fr_line(t, "int other = lane + i * %d;", lanes);
    FOR_COMBINING (m, e) {
        const char *other =
            FORMAT("fr%dTotals[%s]", m->id, count % lanes ? FORMAT("min(other, %d)", count - 1) : "other");
        write_combine(e, m, total_of(e, m),
                      count % lanes ? only_if(e, m, FORMAT("other < %d", count), other) : other);
    }
    fr_line(t, "}");
}

/* Another dispatch of this shape may have more tiles, and the results have room for those too. */
void fr_emit_combine_ends(emitter *e)
{
    const layout *l = e->layout;
    if (!l->combines)
        return;
    text *t = &e->main;
    const int all = l->lone_tiles ? 1 : fr_invocations(l),
              lanes = all > COMBINING_LANES ? COMBINING_LANES : 1;
    fr_line(t, "int lane = %s;", l->lone_tiles ? "0" : "int(gl_LocalInvocationIndex)");
    if (all > 1)
        write_meeting(e, all, lanes);
    if (lanes > 1)
        write_meeting(e, lanes, 1);
    fr_line(t, "if (lane == 0) {");
    fr_line(t, "ivec4 side = stride * ivec4(%d, %d, 1, 1), tiles = (%s - 1) / side + 1, tile = %s / side;",
            fr_tile_walks(l, 0), fr_tile_walks(l, 1), fr_size_code(e, l->shape),
            l->lone_tiles ? "fr_first" : "fr_workgroup");
    const char *room = NULL;
    FOR_COMBINING (m, e)
        room = fr_size_code(e, output_of(m)->last->shape);
    fr_line(t,
            "for (int i = fr_row(tile, tiles) * tiles.x + tile.x; i < %s.x; "
            "i += tiles.x * tiles.y * tiles.z * tiles.w) {",
            room);
    FOR_COMBINING (m, e) {
        fr_line(t, "%s(ivec4(i, 0, 0, 0), %s);", fr_put_function(e, output_of(m)->last, WRITE_PUT),
                total_of(e, m));
        fr_line(t, "%s = %s;", total_of(e, m), fr_identity_code(e, m));
    }
    fr_line(t, "}");
    fr_line(t, "}");
}
