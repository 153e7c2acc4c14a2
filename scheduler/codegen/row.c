/* GLSL for a row of cells that is read through views and recomputed stages. Nested rows name their variables
 * after their producers, since one may use what the row around it declared. */
#include "scheduler/codegen/emit.h"

/* Gives the cells that lie beyond the ends of a view's source what its border says. */
static void write_row_ends(emitter *e, const row *r, const char *wanted, const char *line, const char *cells)
{
    const input *in = r->producer->stage->inputs.items[0];
    const member *source = r->producer->feeds[0].producer;
    const fr_type type = r->value->type;
    const char *width = FORMAT("%s.x", fr_size_code(e, in->source->shape)), *cell = FORMAT("%s[x]", cells);
    const char *x = FORMAT("%s.x + %d + x", wanted, r->lo), *mended;
    if (in->border[0] == FR_CONSTANT) {
        mended = fr_glsl_select(e->arena, type, FORMAT("fr_outside(%s, %s)", x, width),
                                fr_glsl_number(e->arena, type, in->fill), cell);
    } else {
        fr_line(&e->main, "%s first = %s, last = %s;", fr_glsl_type(type),
                fr_element_code(e, source, in->source, FORMAT("ivec4(0, %s.yzw)", line)),
                fr_element_code(e, source, in->source, FORMAT("ivec4(max(%s - 1, 0), %s.yzw)", width, line)));
        mended = fr_glsl_select(e->arena, type, FORMAT("%s < 0", x), "first", cell);
        mended = fr_glsl_select(e->arena, type, FORMAT("%s >= %s", x, width), "last", mended);
    }
    fr_line(&e->main, "FR_EACH(x, 0, %d) %s = %s;", r->hi - r->lo, cell, mended);
}

static void write_view(emitter *e, const row *r, const char *p, bool inside, const char *cells)
{
    const member *m = r->producer;
    const view *how = &m->stage->view;
    input read = *m->stage->inputs.items[0];
    const domain source = read.source->shape;
    const char *wanted = FORMAT("wanted%d", m->id), *line = FORMAT("line%d", m->id), *outside;
    read.border[0] = FR_CLAMP;
    fr_line(&e->main, "%s;", fr_stage_call(e, m, "Enter", p));
    fr_line(&e->main, "ivec4 %s = %s;", wanted,
            fr_glsl_widen(e->arena, FORMAT("fr%dsource()", m->id), source.rank));
    fr_line(&e->main, "ivec4 %s = ivec4(%s.x, %s.yzw);", line, how->fixed ? p : wanted,
            fr_bordered_code(e, &read, wanted, &outside));
    const bool same_row = how->fixed && !how->shift && source.size[0] == r->value->shape.size[0];
    fr_emit_row(e, r->parts[0], line, inside && same_row, cells);
    if (!same_row)
        write_row_ends(e, r, wanted, line, cells);
    if (outside)
        fr_line(&e->main, "FR_EACH(x, 0, %d) %s[x] = %s;", r->hi - r->lo, cells,
                fr_glsl_select(e->arena, r->value->type, outside,
                               fr_glsl_number(e->arena, r->value->type, read.fill), FORMAT("%s[x]", cells)));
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
        if (fr_is_aligned(in))
            fr_line(&e->main, "%s = fr_given(%s);", fr_instance_name(e->arena, m->id, in->name),
                    r->parts[i] ? FORMAT("part%d_%d[x]", m->id, i)
                                : fr_read_code(e, m->feeds[i].producer, in, "cell"));
    }
    fr_line(&e->main, "%s;", fr_stage_call(e, m, "Finish", ""));
    fr_line(&e->main, "%s[x] = %s;", cells,
            fr_instance_name(e->arena, m->id, stage->outputs.items[fr_output_index(stage, r->value)]->name));
    fr_line(&e->main, "}");
}

void fr_emit_row(emitter *e, const row *r, const char *p, bool inside, const char *cells)
{
    fr_line(&e->main, "{");
    (!r->producer                      ? fr_emit_row_load
     : r->producer->stage->view.active ? write_view
                                       : write_recomputed)(e, r, p, inside, cells);
    fr_line(&e->main, "}");
}
