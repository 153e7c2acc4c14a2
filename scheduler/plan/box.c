/* The shapes of blocks and tiles. */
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

int fr_tile_size(const layout *l, int axis)
{
    return (axis < 3 ? l->workgroup[axis] : 1) * l->block[axis] * (axis == l->axis ? l->walk : 1);
}

box fr_block_cells(const layout *l)
{
    box cells = {0};
    FOR_AXES (axis, FR_MAX_RANK)
        cells.hi[axis] = l->block[axis] - 1;
    return cells;
}

box fr_tile_room(const member *m)
{
    /* A tile that is filled down its columns has rows of an odd length, so that they meet different banks. */
    box room = m->cells;
    room.hi[0] += m->fastest && fr_box_size(room, 0) % 2 == 0;
    return room;
}
