/* The shapes of blocks and workgroups. */
#include "scheduler/plan/plan.h"

/* Operations, of a block that is cheap to compile twice. */
enum { SHORT_CODE = 1000 };

bool fr_sweeps_whole_lines(const layout *l)
{
    return l->sweep.active && !l->sweep.chunk && !l->sweep.lookback;
}

bool fr_folds_in_quads(const layout *l)
{
    return l->sweep.fold && (l->partners > 1 || !l->sweep.exact);
}

bool fr_folds_with_partners(const layout *l, const member *m)
{
    return m->stage->sweep.fold && l->partners > 1;
}

int fr_turn_length(const layout *l)
{
    return l->block[l->axis] * l->partners;
}

int fr_sweep_grain(const layout *l)
{
    int grain = fr_turn_length(l);
    while (fr_folds_in_quads(l) && grain % FOLD_PACKET)
        grain *= 2;
    return grain;
}

bool fr_cooperates(const layout *l)
{
    return l->exchanges || l->partners > 1 || l->private_words || (l->tiled && l->sweep.active) ||
           (l->combines && !l->lone_tiles);
}

bool fr_peels_last_block(const layout *l)
{
    enum { MANY_LINES = 16 };
    const int side = l->block[l->axis];
    const bool register_block =
        fr_box_cells(fr_block_cells(l)) / side >= MANY_LINES && l->block[1] > 1 && l->shape.rank > 2;
    const bool light_fold = fr_folds_in_quads(l) && l->sweep.chunk && l->code <= SHORT_CODE;
    return l->sweep.active && !l->sweep.reverse && !l->sweep.lookback && !l->warm_up && side > 1 &&
           l->partners == 1 && (register_block || light_fold);
}

int fr_unrolled_turns(const layout *l)
{
    const bool plain = l->sweep.chunk && !fr_may_resume(l->sweep) && !l->sweep.reverse && !l->warm_up;
    const int turns = plain ? (int)CEIL_DIV(l->sweep.chunk->number, fr_turn_length(l)) : 0;
    return turns == 1 || (turns == 2 && l->code <= SHORT_CODE) ? turns : 0;
}

int fr_register_words(fr_type type)
{
    return (int)(fr_type_size(fr_widened(type)) / sizeof(uint32_t));
}

int fr_invocations(const layout *l)
{
    return l->workgroup[0] * l->workgroup[1] * l->workgroup[2];
}

int fr_storing_invocations(const layout *l, int axis)
{
    return axis < 2 ? l->workgroup[axis] - l->apron[axis][0] - l->apron[axis][1] : 1;
}

int fr_walks_along(const layout *l, int axis)
{
    return fr_storing_invocations(l, axis) / (axis == l->axis && axis < 2 ? l->partners : 1);
}

int fr_tile_walks(const layout *l, int axis)
{
    return l->lone_tiles ? 1 : fr_walks_along(l, axis);
}

bool fr_trims_walks(const layout *l)
{
    return l->walk > 1 && !l->sweep.active && !l->tiled && !l->combines && l->partners == 1 &&
           fr_tile_walks(l, l->axis) == 1;
}

int fr_workgroup_span(const layout *l, int axis)
{
    return fr_walks_along(l, axis) * (axis == l->axis ? fr_turn_length(l) * l->walk : l->block[axis]);
}

box fr_sweep_lines(const layout *l, const member *m)
{
    box lines = m->cells;
    lines.lo[l->axis] = lines.hi[l->axis] = 0;
    return lines;
}

box fr_block_cells(const layout *l)
{
    box cells = {0};
    FOR_AXES (axis, FR_MAX_RANK)
        cells.hi[axis] = l->block[axis] - 1;
    return cells;
}
