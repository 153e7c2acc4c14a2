/* GLSL for a row of cells that is read through maps and recomputed stages. Nested rows name their variables
 * after their members, since one may use what the row around it declared. */
#include "scheduler/codegen/emit.h"

void fr_emit_bordered_row(emitter *e, const row *r, const input *in, const char *p, const char *x,
                          bool inside, const char *outside, const char *cells)
{
    const fr_type type = in->source->type;
    const char *width = FORMAT("%s.x", fr_size_code(e, in->source->shape)), *cell = FORMAT("%s[x]", cells);
    const char *fill = fr_glsl_number(e->arena, type, in->fill);
    const bool looks[] = {in->lo[0] - in->before[0]<0, in->hi[0] + in->beyond[0]> 0};
    text *t = &e->main;
    fr_line(t, "%s first = %s, last = first;", fr_glsl_type(type), fill);
    fr_emit_row(e, r, p, inside, cells);
    for (int last = 0; last < 2 && !r->holds_ends && in->border[0] == FR_CLAMP; last++)
        if (looks[last])
            fr_line(t, "%s = %s;", last ? "last" : "first",
                    fr_element_code(
                        e, r->producer, in->source,
                        FORMAT("ivec4(%s, %s.yzw)", last ? FORMAT("max(%s - 1, 0)", width) : "0", p)));
    if (looks[0])
        fr_line(t, "FR_EACH(x, 0, %d) %s = %s;", r->hi - r->lo, cell,
                fr_glsl_select(e->arena, type, FORMAT("%s + x < 0", x), "first", cell));
    if (!looks[1] && !outside)
        return;
    /* A row that is all outside is taken to lie beyond the end, which spares each cell a select. */
    const char *room = looks[1] ? FORMAT("%s - max(%s, %s - 0x7FFFFFFF)", width, x, width) : "0x7FFFFFFF";
    fr_line(t, "int room = %s;", outside ? fr_glsl_select(e->arena, FR_I32, outside, "0", room) : room);
    if (outside)
        fr_line(t, "last = %s;", fr_glsl_select(e->arena, type, outside, fill, "last"));
    fr_line(t, "FR_EACH(x, 0, %d) %s = %s;", r->hi - r->lo, cell,
            fr_glsl_select(e->arena, type, looks[1] ? "x >= room" : "room == 0", "last", cell));
}

static void write_mapped(emitter *e, const row *r, const char *p, bool inside, const char *cells)
{
    const member *m = r->reader;
    const input *in = m->stage->inputs.items[r->input];
    const char *wanted = FORMAT("wanted%d", m->id), *line = FORMAT("line%d", m->id), *outside;
    input across = *in;
    across.border[0] = FR_CLAMP;
    fr_line(&e->main, "ivec4 %s = %s;", wanted, fr_mapped_code(e, m, in, p));
    /* A known shift is already in the source's cells. */
    const int shift = r->source->lo - r->lo;
    fr_line(&e->main, "ivec4 %s = ivec4(%s.x, %s.yzw);", line, shift || r->source->aligned ? p : wanted,
            fr_bordered_code(e, &across, wanted, &outside));
    fr_emit_bordered_row(e, r->source, in, line, FORMAT("%s.x + %d", wanted, r->lo),
                         inside && !shift && !fr_looks_outside(in, 0), outside, cells);
}

static void write_recomputed(emitter *e, const row *r, const char *p, bool inside, const char *cells)
{
    const member *m = r->producer;
    const node *stage = m->stage;
    for (int i = 0; i < stage->inputs.count; i++) {
        if (!r->parts[i])
            continue;
        const char *part = FORMAT("part%d_%d", m->id, i);
        fr_line(&e->main, "%s %s[%d];", fr_glsl_type(r->parts[i]->value->type), part, r->hi - r->lo + 1);
        fr_emit_row(e, r->parts[i], p, inside, part);
    }
    fr_line(&e->main, "FR_EACH(x, 0, %d) {", r->hi - r->lo);
    fr_line(&e->main, "ivec4 cell = %s + ivec4(%d + x, 0, 0, 0);", p, r->lo);
    fr_line(&e->main, "%s;", fr_stage_call(e, m, "Enter", "cell"));
    for (int i = 0; i < stage->inputs.count; i++) {
        const input *in = stage->inputs.items[i];
        if (in->access == FR_POINT && in->source->shape.rank)
            fr_line(&e->main, "%s = fr_given(%s);", fr_instance_name(e->arena, m->id, in->name),
                    r->parts[i]
                        ? FORMAT("part%d_%d[x]", m->id, i)
                        : fr_read_code(e, m->routes[i].producer, in, fr_mapped_code(e, m, in, "cell")));
    }
    fr_line(&e->main, "%s;", fr_stage_call(e, m, "Finish", ""));
    fr_line(&e->main, "%s[x] = %s;", cells,
            fr_instance_name(e->arena, m->id, stage->outputs.items[fr_output_index(stage, r->value)]->name));
    fr_line(&e->main, "}");
}

void fr_emit_row(emitter *e, const row *r, const char *p, bool inside, const char *cells)
{
    fr_line(&e->main, "{");
    (r->source ? write_mapped : r->producer ? write_recomputed : fr_emit_row_load)(e, r, p, inside, cells);
    fr_line(&e->main, "}");
}
