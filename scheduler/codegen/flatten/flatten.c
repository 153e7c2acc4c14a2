/* Flattening's driver, and what else is read from a module. */
#include "scheduler/codegen/flatten/walk.h"

#include <math.h>

/* The marks of given values have done their work once the arithmetic is written. */
static void drop_marks(module *m)
{
    fr_end_reuse(m, 0);
    FOR_EACH (code, m->code) {
        for (int i = 0; i < code->count; i++) {
            const instruction *used = fr_is_number(code->op, i) ? NULL : m->by_id[code->operands[i]];
            if (used && used->op == SpvOpCopyObject)
                code->operands[i] = used->operands[0];
        }
    }
}

static void (*const passes[])(module *) = {
    drop_marks,      fr_drop_dead_code, fr_write_lookups,   fr_unify_nans,
    fr_write_guards, fr_drop_dead_code, fr_forbid_rewrites,
};

flat_shader fr_flatten(arena *a, const uint32_t *words, size_t count, const dialect *driver,
                       table_list tables)
{
    module *m = fr_walk(a, words, count, driver, tables, NULL)->module;
    for (int i = 0; i < COUNT_OF(passes) && !m->refusal; i++)
        passes[i](m);
    flat_shader flat = {.refusal = m->refusal};
    if (!m->refusal)
        flat.words = fr_write_module(m, &flat.count);
    return flat;
}

bool fr_needs_f64(arena *a, const uint32_t *words, size_t count)
{
    const module *m = fr_read_module(a, words, count);
    FOR_EACH (global, m->globals)
        if (global->op == SpvOpCapability && global->operands[0] == SpvCapabilityFloat64)
            return true;
    return false;
}

/* In bytes. A size is a double because nested arrays can overflow any integer. */
typedef struct {
    double size;
    int alignment;
} footprint;

static double padded(double size, int alignment)
{
    return ceil(size / alignment) * alignment;
}

static void append_member(footprint *whole, footprint member)
{
    whole->size = padded(whole->size, member.alignment) + member.size;
    whole->alignment = MAX(whole->alignment, member.alignment);
}

/* By the rules of std430. */
static footprint footprint_of(const module *m, uint32_t type)
{
    const uint32_t op = m->by_id[type]->op;
    const int parts = fr_part_count(m, type), scalar = fr_float_bits(m, type) == 64 ? 8 : 4;
    if (!parts || op == SpvOpTypeVector)
        return (footprint){MAX(parts, 1) * scalar, (parts == 3 ? 4 : MAX(parts, 1)) * scalar};
    footprint whole = {0, 1};
    for (int i = 0; i < (op == SpvOpTypeStruct ? parts : 1); i++)
        append_member(&whole, footprint_of(m, fr_part_type(m, type, i)));
    whole.size = padded(whole.size, whole.alignment) * (op == SpvOpTypeStruct ? 1 : parts);
    return whole;
}

double fr_shared_bytes(arena *a, const uint32_t *words, size_t count)
{
    const module *m = fr_read_module(a, words, count);
    footprint all = {0, 1};
    FOR_EACH (global, m->globals)
        if (global->op == SpvOpVariable && global->operands[0] == SpvStorageClassWorkgroup)
            append_member(&all, footprint_of(m, m->by_id[global->type]->operands[1]));
    return all.size;
}
