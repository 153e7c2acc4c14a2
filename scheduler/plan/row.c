/* Finds how much of a window's row can be read with wide loads. A view that only shifts rows, and a stage
 * that is recomputed point by point, pass the width of the row on to their own inputs. */
#include "scheduler/plan/plan.h"

static row *plan_load(arena *a, const layout *l, row wanted)
{
    const fr_type type = wanted.value->type;
    const int bytes = (wanted.hi - wanted.lo + 1) * (int)fr_type_size(type);
    /* A row that may start anywhere takes one load more, which a short one cannot repay. */
    wanted.unit = wanted.aligned ? fr_unit_words(type, l->block[0]) : bytes >= ROW_ALIGNMENT ? 4 : 0;
    return wanted.unit && !fr_is_uniform(wanted.value) ? CLONE(a, &wanted) : NULL;
}

row *fr_plan_row(arena *a, const layout *l, row wanted)
{
    if (!wanted.producer)
        return plan_load(a, l, wanted);
    const node *stage = wanted.producer->stage;
    wanted.parts = NEW_ARRAY(a, row *, stage->inputs.count);
    bool wide = false;
    for (int i = 0; i < stage->inputs.count; i++) {
        const input *in = stage->inputs.items[i];
        const bool shifted = !i && stage->view.keeps_rows && in->border[0] <= FR_CONSTANT;
        if (!shifted && !fr_is_aligned(in))
            continue;
        const row part = {.value = in->source,
                          .producer = wanted.producer->feeds[i].producer,
                          .lo = wanted.lo + stage->view.shift,
                          .hi = wanted.hi + stage->view.shift,
                          .aligned = wanted.aligned && (!shifted || stage->view.fixed)};
        wide |= (wanted.parts[i] = fr_plan_row(a, l, part)) != NULL;
    }
    return wide ? CLONE(a, &wanted) : NULL;
}

static int floor_div(int a, int b)
{
    return a < 0 ? -CEIL_DIV(-a, b) : a / b;
}

void fr_row_units(const row *r, int *first, int *count)
{
    const int size = (int)fr_type_size(r->value->type), bytes = 4 * r->unit;
    if (r->aligned) {
        *first = floor_div(r->lo * size, bytes);
        *count = floor_div((r->hi + 1) * size - 1, bytes) + 1 - *first;
    } else {
        *first = 0;
        *count = CEIL_DIV(CEIL_DIV((r->hi - r->lo + 1) * size, 4) + (size % 4 ? 4 : 3), r->unit);
    }
}
