/* The shapes of blocks and workgroups. */
#include "scheduler/plan/plan.h"

bool fr_sweeps_whole_lines(const layout *l)
{
    return l->sweep.active && !l->sweep.chunk && !l->sweep.lookback;
}

bool fr_peels_last_block(const layout *l)
{
    enum { MANY_LINES = 16 };
    const int side = l->block[l->axis];
    return l->sweep.active && !l->sweep.reverse && !l->sweep.lookback && !l->warm_up && side > 1 &&
           fr_box_cells(fr_block_cells(l)) / side >= MANY_LINES && l->block[1] > 1 && l->shape.rank > 2;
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

int fr_workgroup_span(const layout *l, int axis)
{
    return fr_storing_invocations(l, axis) * l->block[axis] * (axis == l->axis ? l->walk : 1);
}

box fr_block_cells(const layout *l)
{
    box cells = {0};
    FOR_AXES (axis, FR_MAX_RANK)
        cells.hi[axis] = l->block[axis] - 1;
    return cells;
}
