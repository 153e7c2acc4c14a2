/* Boxes of offsets, and what a read needs of its source. */
#include "scheduler/plan/plan.h"

#include <stdlib.h>

box fr_need(const input *in, box reader)
{
    FOR_AXES (axis, FR_MAX_RANK) {
        /* A clamp may land anywhere between the offset and the reader, and a mirror as far on its other side.
         */
        const bool mirrored = in->border[axis] == FR_MIRROR || in->border[axis] == FR_REFLECT;
        const int far = MAX(abs(in->lo[axis]), abs(in->hi[axis]));
        reader.lo[axis] += mirrored ? -far : MIN(in->lo[axis], 0);
        reader.hi[axis] += mirrored ? far : MAX(in->hi[axis], 0);
    }
    return reader;
}

box fr_box_union(box a, box b)
{
    FOR_AXES (axis, FR_MAX_RANK) {
        a.lo[axis] = MIN(a.lo[axis], b.lo[axis]);
        a.hi[axis] = MAX(a.hi[axis], b.hi[axis]);
    }
    return a;
}

int fr_box_size(box b, int axis)
{
    return b.hi[axis] - b.lo[axis] + 1;
}

int fr_box_cells(box b)
{
    /* Far beyond any budget, and small enough to add and multiply further. */
    const int64_t many = 1 << 20;
    int64_t cells = 1;
    FOR_AXES (axis, FR_MAX_RANK)
        cells = MIN(cells * fr_box_size(b, axis), many);
    return (int)cells;
}

bool fr_sweeps_whole_lines(const layout *l)
{
    return l->sweep.active && !l->sweep.chunk && !l->sweep.lead;
}

int fr_tile_size(const layout *l, int axis)
{
    return (axis < 3 ? l->workgroup[axis] : 1) * l->block[axis] * (axis == l->axis ? l->walk : 1);
}

box fr_block_cells(const layout *l, box halo)
{
    FOR_AXES (axis, FR_MAX_RANK) {
        if (l->slides && axis == 1)
            halo.lo[axis] = halo.hi[axis];
        halo.hi[axis] += l->block[axis] - 1;
    }
    return halo;
}
