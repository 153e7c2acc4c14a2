/* Compaction. The flags are packed into words, whose bit counts are scanned; then each word puts what it
 * keeps in place. So the flags are computed once and never stored, and a payload is read only where kept. */
#include "scheduler/plan/lower/lower.h"

#include "compact.glsl.h"
#include "flat.glsl.h"

enum { WORD_BITS = 32 };

value *fr_add_flat(ir *g, value *source)
{
    if (source->shape.rank == 1)
        return source;
    const domain line = {.rank = 1, .size = {fr_element_count(g, source->shape)}};
    const char *body = source->shape.rank ? flat_glsl : "to = from;";
    node *stage =
        fr_new_stage(g, "flatten", line,
                     (kernel){.body = fr_format(g->arena, "#define RANK %d\n%s", source->shape.rank, body)});
    fr_add_input(g, stage, "from", source, source->shape.rank ? FR_GATHER : FR_POINT);
    return fr_add_result(g, stage, "to", source->type);
}

static value *add_flag_words(ir *g, value *keep)
{
    node *stage = fr_new_stage(g, "pack flags", keep->shape,
                               (kernel){.body = "bits |= uint(keep != 0) << (fr_pos.x & 31);"});
    fr_add_input(g, stage, "keep", keep, FR_POINT);
    fr_add_result(g, stage, "bits", FR_U32);
    fr_make_sweep(g, stage, (sweep){.chunk = fr_literal(g, WORD_BITS)});
    return stage->outputs.items[0]->last;
}

/* The number kept up to the end of each word. */
static value *add_ends(ir *g, value *words)
{
    value *flat = fr_add_flat(g, words);
    node *stage = fr_new_stage(g, "count flags", flat->shape, (kernel){.body = "count = bitCount(bits);"});
    fr_add_input(g, stage, "bits", flat, FR_POINT);
    return fr_add_scan(g, fr_add_result(g, stage, "count", FR_I32),
                       &(collective){.axes = FR_X, .type = FR_I32});
}

static value *add_length(ir *g, value *ends, extent *capacity)
{
    node *stage = fr_new_stage(g, "compact", (domain){0},
                               (kernel){.body = "int passed = ends(fr_sizeof(ends) - 1);\n"
                                                "if (passed > capacity) fr_report();\n"
                                                "kept = min(passed, capacity);"});
    stage->overflow = fr_format(g->arena,
                                "%s: more elements passed fr_compact than its capacity holds, so only "
                                "the first were kept; raise the capacity",
                                g->where);
    fr_add_input(g, stage, "ends", ends, FR_GATHER);
    fr_add_input(g, stage, "capacity", fr_extent_value(g, capacity), FR_POINT);
    return fr_add_result(g, stage, "kept", FR_I32);
}

/* Puts whole words, so a narrow payload is narrowed afterwards. Without a payload, it puts positions. */
static value *add_selection(ir *g, value *words, value *ends, value *payload, domain shape)
{
    const char *body =
        fr_format(g->arena, "#define ELEMENT(p) %s\n%s", payload ? "payload(p)" : "p", compact_glsl);
    node *stage = fr_new_stage(g, "compact", words->shape, (kernel){.body = body, .brief = true});
    fr_add_input(g, stage, "bits", words, FR_POINT);
    fr_add_input(g, stage, "ends", ends, FR_GATHER);
    if (payload)
        fr_add_input(g, stage, "payload", payload, FR_GATHER);
    const fr_type type = payload ? payload->type : FR_VEC(FR_I32, words->shape.rank);
    output *out = fr_add_output(g, stage, "kept", fr_widened(type), shape);
    out->mode = WRITE_PUT;
    out->covered = true;
    return type == out->value->type ? out->value : fr_add_copy(g, out->value, type);
}

void fr_lower_compact(lowering *job)
{
    ir *g = job->ir;
    value *words = add_flag_words(g, job->sources.items[0]), *ends = add_ends(g, words);
    job->shape.length = add_length(g, ends, job->shape.size[0]);
    for (int i = 0; i < job->sources.count; i++)
        PUSH(g->arena, job->results,
             add_selection(g, words, ends, i ? job->sources.items[i] : NULL, job->shape));
    PUSH(g->arena, job->results, job->shape.length);
}
