/* Finds how much of a window's row can be read with wide loads. A map that only shifts rows, and a stage that
 * is recomputed point by point, pass the width of the row on to their own sources. */
#include "scheduler/plan/plan.h"

#include <stdlib.h>

/* A shift beyond this is treated as unknown, which keeps sums of shifts far from overflow. */
enum { LONGEST_FIXED_SHIFT = 1 << 16 };

static row *plan_load(arena *a, row wanted)
{
    const fr_type type = wanted.value->type;
    const int bytes = (wanted.hi - wanted.lo + 1) * (int)fr_type_size(type);
    /* A row that may start anywhere takes one load more, which a short one cannot repay. */
    wanted.unit = wanted.aligned ? fr_unit_words(type, wanted.stride) : bytes >= ROW_ALIGNMENT ? 4 : 0;
    return wanted.unit && !fr_is_uniform(wanted.value) ? CLONE(a, &wanted) : NULL;
}

void fr_take_ends_from(row *r, const input *in)
{
    r->holds_ends = r->unit * sizeof(uint32_t) == ROW_ALIGNMENT &&
                    ROW_ALIGNMENT % fr_type_size(r->value->type) == 0 && in->border[0] == FR_CLAMP &&
                    fr_looks_outside(in, 0);
}

static bool keeps_rows(const input *in)
{
    const affine_map x = in->map[0];
    bool keeps = in->access == FR_POINT && in->source->shape.rank && x.along == 0 &&
                 fr_is_literal(x.scale, 1) && fr_is_literal(x.divisor, 1) && in->border[0] <= FR_CONSTANT;
    for (int axis = 1; axis < in->source->shape.rank; axis++)
        keeps &= in->map[axis].along != 0;
    return keeps;
}

row *fr_plan_mapped_row(arena *a, row wanted, const member *reader, int index)
{
    const input *in = reader->stage->inputs.items[index];
    if (!keeps_rows(in))
        return NULL;
    wanted.value = in->source;
    row source = wanted;
    source.producer = reader->routes[index].producer;
    const map_term offset = in->map[0].offset;
    const bool fixed = !offset.input && llabs(offset.number) <= LONGEST_FIXED_SHIFT;
    source.lo += fixed ? offset.number : 0;
    source.hi += fixed ? offset.number : 0;
    source.aligned &= fixed;
    wanted.source = fr_plan_row(a, source);
    if (in->aligned || !wanted.source)
        return wanted.source;
    fr_take_ends_from(wanted.source, in);
    wanted.reader = reader;
    wanted.input = index;
    return CLONE(a, &wanted);
}

row *fr_plan_row(arena *a, row wanted)
{
    if (!wanted.producer)
        return plan_load(a, wanted);
    const row part = {NULL, wanted.lo, wanted.hi, wanted.aligned, wanted.along, .stride = wanted.stride};
    const int count = wanted.producer->stage->inputs.count;
    wanted.parts = NEW_ARRAY(a, row *, count);
    bool wide = false;
    for (int i = 0; i < count; i++)
        wide |= (wanted.parts[i] = fr_plan_mapped_row(a, part, wanted.producer, i)) != NULL;
    return wide ? CLONE(a, &wanted) : NULL;
}

void fr_row_units(const row *r, int *first, int *count)
{
    const int size = (int)fr_type_size(r->value->type), bytes = 4 * r->unit;
    if (r->aligned) {
        *first = (int)fr_floor_div((int64_t)r->lo * size, bytes);
        *count = (int)fr_floor_div((r->hi + INT64_C(1)) * size - 1, bytes) + 1 - *first;
    } else {
        *first = 0;
        *count = CEIL_DIV(CEIL_DIV((r->hi - r->lo + 1) * size, 4) + (size % 4 ? 4 : 3), r->unit);
    }
}
