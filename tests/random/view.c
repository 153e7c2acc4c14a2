/* Random extents and views. */
#include "model.h"

static void evaluate_size_of(const node *self)
{
    self->out[0]->data = grid_scalar(FR_I32, (double)self->in[0]->data.shape.size[self->count]);
}

static value *add_extent_node(node *self, fr_value handle)
{
    self->out[0] = add_value(handle, NULL);
    self->out[0]->hidden = chance(85);
    self->out[0]->used = true;
    return self->out[0];
}

static value *add_size_of(value *source, int axis)
{
    node *self = add_node(evaluate_size_of);
    self->in[0] = source;
    self->count = axis;
    return add_extent_node(self, fr_size_of(g, source->handle, axis));
}

static void evaluate_extent(const node *self)
{
    const int64_t a = integer_in(self->in[0]), b = integer_in(self->in[1]);
    const int64_t number = self->op == FR_PLUS    ? a + b
                           : self->op == FR_MINUS ? a - b
                           : self->op == FR_TIMES ? a * b
                                                  : (a + b - 1) / b;
    self->out[0]->data = grid_scalar(FR_I32, (double)number);
}

static value *add_extent(value *a, fr_extent_op op, value *b)
{
    node *self = add_node(evaluate_extent);
    self->in[0] = a;
    self->in[1] = b;
    self->op = (fr_op)op;
    return add_extent_node(self, fr_extent(g, use(a), op, use(b)));
}

static void evaluate_view(const node *self)
{
    fr_shape shape = {.rank = self->out[0]->rank};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.size[axis] = integer_in(self->sizes[axis]);
    axis_map maps[FR_MAX_RANK];
    for (int axis = 0; axis < self->in[0]->rank; axis++)
        maps[axis] = (axis_map){self->maps[axis].along, integer_in(self->maps[axis].scale),
                                integer_in(self->maps[axis].offset), integer_in(self->maps[axis].divisor),
                                self->maps[axis].border};
    self->out[0]->data = grid_view(self->in[0]->data, shape, maps, self->fill);
}

static bool is_fixed(const value *candidate, const value *other)
{
    (void)other;
    return candidate->length == FIXED;
}

static bool is_fixed_with_axes(const value *candidate, const value *other)
{
    return is_fixed(candidate, other) && candidate->rank > 0;
}

/* Sizes near the source's own, in any rotation, with perhaps one axis more or fewer. Returns the rank. */
static int draw_sizes(node *self, value *source)
{
    const int rank = chance(75) ? source->rank : chance(50) ? source->rank + 1 : source->rank - 1;
    const int turn = chance(70) ? 0 : between(1, 3);
    for (int axis = 0; axis < rank && axis < FR_MAX_RANK; axis++) {
        value *size =
            axis < source->rank ? add_size_of(source, (axis + turn) % source->rank) : add_small_extent(1, 3);
        if (chance(50)) {
            const fr_extent_op op = chance(50) ? FR_PLUS : FR_CEIL_DIV;
            size = add_extent(size, op, add_small_extent(1, 3));
        }
        self->sizes[axis] = size;
    }
    return rank < 0 ? 0 : rank > FR_MAX_RANK ? FR_MAX_RANK : rank;
}

static void draw_map(node *self, value *source, int axis, int rank, int turn)
{
    const bool flipped = chance(15);
    self->maps[axis].along = rank ? (axis + turn) % rank : 0;
    self->maps[axis].border = random_border();
    self->maps[axis].scale = flipped      ? add_integer(-1)
                             : chance(65) ? add_integer(1)
                                          : add_small_extent(-1, 3);
    self->maps[axis].divisor = chance(75) ? add_integer(1) : add_small_extent(1, 3);
    self->maps[axis].offset = chance(40) ? add_integer(0) : add_small_extent(-4, 4);
    if (flipped)
        self->maps[axis].offset = add_extent(add_size_of(source, axis), FR_MINUS, self->maps[axis].offset);
}

static value *add_drafted_view(const node *draft, int rank, const value *like)
{
    value *source = draft->in[0];
    fr_axis_map maps[FR_MAX_RANK];
    fr_view_desc desc = *fr_view_desc(.axes = {maps, source->rank, sizeof *maps}, .fill = draft->fill);
    for (int axis = 0; axis < rank; axis++)
        desc.size[axis] = use(draft->sizes[axis]);
    for (int axis = 0; axis < source->rank; axis++)
        maps[axis] = (fr_axis_map){use(draft->maps[axis].scale), use(draft->maps[axis].offset),
                                   use(draft->maps[axis].divisor), rank ? FR_X << draft->maps[axis].along : 0,
                                   draft->maps[axis].border};
    node *self = add_drafted_node(evaluate_view, draft);
    self->out[0] = add_value(fr_view(g, use(source), &desc), like);
    self->out[0]->modest = source->modest;
    return self->out[0];
}

void add_view(void)
{
    value *source = chance(92) ? pick(is_fixed_with_axes, NULL) : NULL;
    value *like = chance(40) ? pick(is_fixed_with_axes, NULL) : NULL;
    source = source ? source : pick(is_fixed, NULL);
    node draft = {.in = {source}, .fill = random_fill()};
    const int rank = like ? like->rank : draw_sizes(&draft, source), turn = chance(70) ? 0 : between(1, 3);
    for (int axis = 0; like && axis < rank; axis++)
        draft.sizes[axis] = add_size_of(like, axis);
    for (int axis = 0; axis < source->rank; axis++)
        draw_map(&draft, source, axis, rank, turn);
    add_drafted_view(&draft, rank, like);
}

/* The size of an axis that sees all of its source's through `map`, or sometimes a short, constant one. */
static value *resampled_size(value *source, int axis, axis_map map)
{
    if (chance(15))
        return add_integer(chance(75) ? between(1, 9) : between(10, 44));
    value *size = add_size_of(source, axis);
    size = map.divisor > 1 ? add_extent(size, FR_TIMES, add_integer((int)map.divisor)) : size;
    size = map.scale > 1 ? add_extent(size, FR_CEIL_DIV, add_integer((int)map.scale)) : size;
    return chance(15) ? add_extent(size, FR_PLUS, add_integer(between(1, 2))) : size;
}

/* What the scheduler can fuse through: a constant map, and sizes that follow from the source's. It may
 * decimate, upsample, transpose and broadcast along a short axis, as a view or as a gather. */
void add_resampling(void)
{
    value *source = pick(is_fixed_with_axes, NULL);
    if (!source) {
        add_view();
        return;
    }
    node draft = {.in = {source}, .fill = random_fill()};
    const bool broadcasts = source->rank < FR_MAX_RANK - 1 && chance(25);
    const int new_axis = broadcasts ? between(0, source->rank) : FR_MAX_RANK, turn = chance(20);
    if (broadcasts)
        draft.sizes[new_axis] = add_integer(between(1, 5));
    axis_map maps[FR_MAX_RANK];
    for (int axis = 0; axis < source->rank; axis++) {
        const int along = (axis + turn) % source->rank, way = between(0, 9);
        const axis_map map = maps[axis] =
            (axis_map){along + (along >= new_axis),
                       way < 3    ? 2
                       : way == 3 ? 3
                                  : 1,
                       chance(60) ? 0 : between(-2, 2), way > 7 && axis < 2 ? 2 : 1, FR_CLAMP};
        draft.sizes[map.along] = resampled_size(source, axis, map);
        draft.maps[axis].along = (int)map.along;
        draft.maps[axis].scale = add_integer((int)map.scale);
        draft.maps[axis].offset = add_integer((int)map.offset);
        draft.maps[axis].divisor = add_integer((int)map.divisor);
        draft.maps[axis].border = chance(60) ? FR_CLAMP : random_border();
    }
    value *view = add_drafted_view(&draft, source->rank + broadcasts, NULL);
    if (chance(40)) {
        view->used = true;
        add_mapped_gather(view, source, maps);
    } else {
        const kernel recipe = random_kernel(view);
        add_kernel(&recipe);
    }
}
