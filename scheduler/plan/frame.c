/* Carries frames and boxes of cells back through reads, from a reader to its source. */
#include "scheduler/plan/plan.h"

#include <stdlib.h>

/* These keep cells far from overflow. */
enum { LONGEST_STRIDE = 1 << 10, FARTHEST_CELL = 1 << 16 };

static bool is_short(const extent *size)
{
    return fr_known(size) && fr_known(size) <= SHORT_AXIS;
}

static bool is_near(const input *in, int axis, box reader)
{
    const affine_map map = in->map[axis];
    const int along = MAX(map.along, 0);
    return MAX(llabs(fr_apply_map(map, reader.lo[along]) + in->lo[axis]),
               llabs(fr_apply_map(map, reader.hi[along]) + in->hi[axis])) < FARTHEST_CELL;
}

const char *fr_follow_read(const member *reader, const input *in, frame *source)
{
    *source = in->aligned ? reader->frame : (frame){0};
    if (in->aligned)
        return NULL;
    if (in->source->shape.rank && (reader->stage->shape.length || in->source->shape.length))
        return "its length is on the device, and it is not read in step with its reader";
    FOR_AXES (axis, in->source->shape.rank) {
        const affine_map map = in->map[axis];
        source->along[axis] = NO_AXIS;
        if (!fr_is_static(map) && is_short(in->source->shape.size[axis]))
            continue;
        if (!fr_is_static(map) || !is_near(in, axis, reader->needed))
            return in->access == FR_POINT ? "a view of it has an offset or a scale that is not a small "
                                            "constant; make it one with fr_int"
                                          : "it is gathered from places that are not known when compiling; "
                                            "use a stencil or a view if they follow from fr_pos";
        if (map.along == NO_AXIS || reader->frame.along[map.along] == NO_AXIS)
            continue;
        const int64_t moved = (int64_t)reader->frame.stride[map.along] * map.scale.number;
        if (moved <= 0 || moved % map.divisor.number || moved > LONGEST_STRIDE)
            return "it is read backwards, or at a scale that suits no block";
        source->along[axis] = reader->frame.along[map.along];
        source->stride[axis] = (int)moved / map.divisor.number;
    }
    return NULL;
}

bool fr_same_frame(frame a, frame b, int rank)
{
    FOR_AXES (axis, rank)
        if (a.along[axis] != b.along[axis] || a.stride[axis] != b.stride[axis])
            return false;
    return true;
}

bool fr_is_pinned(frame f, domain shape, int axis)
{
    return f.along[axis] == NO_AXIS && fr_known(shape.size[axis]) &&
           fr_known(shape.size[axis]) < FARTHEST_CELL;
}

/* Widens `lo` and `hi`, the cells that the map points to, by the reach and by where the border may lead. */
static void add_reach(const input *in, int axis, int *lo, int *hi)
{
    const fr_border border = in->border[axis];
    const int far = MAX(abs(in->lo[axis]), abs(in->hi[axis]));
    if (border == FR_WRAP || !fr_is_bounded(in, axis)) {
        /* The cells outside are then loaded or computed like any other. */
        *lo += in->lo[axis];
        *hi += in->hi[axis];
    } else if (border == FR_MIRROR || border == FR_REFLECT) {
        *lo -= far;
        *hi += far;
    } else {
        /* A clamp may land anywhere between the tap and the nearest cell that is sure to be inside. */
        *lo += MIN(in->lo[axis], -in->beyond[axis]);
        *hi += MAX(in->hi[axis], in->before[axis]);
    }
}

/* The same for a pinned axis, whose cells are positions. */
static void add_pinned_reach(const input *in, int axis, int *lo, int *hi)
{
    const int last = (int)fr_known(in->source->shape.size[axis]) - 1;
    const int first_tap = *lo + in->lo[axis], last_tap = *hi + in->hi[axis];
    const bool folds = in->border[axis] > FR_CONSTANT && (first_tap < 0 || last_tap > last);
    const bool anywhere = folds || !fr_is_static(in->map[axis]);
    *lo = anywhere ? 0 : MIN(MAX(first_tap, 0), last);
    *hi = anywhere ? last : MIN(MAX(last_tap, 0), last);
}

/* The cells that a read's maps point to. An aligned read's are the reader's own. */
static box mapped_cells(const input *in, box reader)
{
    box cells = {0};
    FOR_AXES (axis, in->source->shape.rank) {
        const affine_map map = in->map[axis];
        if (fr_is_static(map)) {
            const int first = (int)fr_apply_map(map, reader.lo[MAX(map.along, 0)]);
            const int last = (int)fr_apply_map(map, reader.hi[MAX(map.along, 0)]);
            cells.lo[axis] = MIN(first, last);
            cells.hi[axis] = MAX(first, last);
        }
    }
    return cells;
}

box fr_need(const input *in, frame source, box reader)
{
    box need = in->aligned ? reader : mapped_cells(in, reader);
    FOR_AXES (axis, in->source->shape.rank) {
        if (fr_is_pinned(source, in->source->shape, axis))
            add_pinned_reach(in, axis, &need.lo[axis], &need.hi[axis]);
        else
            add_reach(in, axis, &need.lo[axis], &need.hi[axis]);
    }
    return need;
}

bool fr_frame_slides(const layout *l, frame f, int rank)
{
    bool slides = l->slides && rank > l->axis;
    FOR_AXES (axis, rank)
        slides &= (f.along[axis] == l->axis) == (axis == l->axis);
    return slides;
}

box fr_fresh_cells(const layout *l, frame f, box cells, box needed)
{
    cells.hi[l->axis] = needed.hi[l->axis];
    cells.lo[l->axis] = MAX(needed.lo[l->axis], needed.hi[l->axis] - f.stride[l->axis] + 1);
    return cells;
}

bool fr_has_rim(frame f, int rank, box cells, int axis, unsigned group_axes)
{
    const int along = f.along[axis], stride = f.stride[axis];
    bool has = along >= 0 && group_axes >> along & 1 && cells.lo[axis] <= 0 && cells.hi[axis] >= stride - 1 &&
               fr_box_size(cells, axis) > stride;
    /* On a diagonal, two axes move together, and a neighbour is not in the same row of either. */
    FOR_AXES (other, rank)
        has &= other == axis || f.along[other] != along;
    return has;
}

bool fr_starts_inside(const layout *l, frame f, domain shape, int axis)
{
    const int along = f.along[axis];
    return along >= 0 && f.stride[axis] == l->block[along] && !(l->slides && along == l->axis) &&
           !fr_cooperates(l) && shape.length == l->shape.length &&
           fr_representative(shape.size[axis]) == fr_representative(l->shape.size[along]);
}

bool fr_rearranges(const node *reader, const input *in)
{
    unsigned followed = 0;
    bool rearranges = false;
    FOR_AXES (axis, in->source->shape.rank) {
        const affine_map map = in->map[axis];
        if (!fr_is_static(map) && !is_short(in->source->shape.size[axis]))
            return false;
        followed |= map.along >= 0 ? 1U << map.along : 0;
        rearranges |= map.along >= 0 ? map.along != axis || map.scale.number != map.divisor.number : !axis;
    }
    return !fr_is_uniform(in->source) && followed &&
           (rearranges || followed != (1U << reader->shape.rank) - 1);
}
