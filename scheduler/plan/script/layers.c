/* Ranges of layers, each process's part of them, and the bytes that they take. */
#include "scheduler/plan/script/script.h"

#include <inttypes.h>

interval fr_hull(interval a, interval b)
{
    if (fr_is_empty(a) || fr_is_empty(b))
        return fr_is_empty(a) ? b : a;
    return (interval){MIN(a.first, b.first), MAX(a.end, b.end)};
}

interval fr_overlap(interval a, interval b)
{
    const interval both = {MAX(a.first, b.first), MIN(a.end, b.end)};
    return fr_is_empty(both) ? (interval){0} : both;
}

interval fr_all_layers(const script *s, domain shape)
{
    return (interval){0, shape.rank ? fr_number(s, shape.size[shape.rank - 1]) : 1};
}

interval fr_part_of(const parts *split, int64_t layers, int process)
{
    const int64_t all = split->bounds[split->processes];
    return (interval){split->bounds[process] * layers / all, split->bounds[process + 1] * layers / all};
}

interval fr_own_layers(const script *s, domain shape, bool split, int process)
{
    const interval all = fr_all_layers(s, shape);
    return split ? fr_part_of(&s->site.parts, all.end, process) : all;
}

uint64_t fr_layer_bytes(const script *s, const value *v)
{
    const fr_shape shape = fr_sizes(s, v->shape);
    uint64_t bytes = shape.rank < 2 ? fr_type_size(v->type) : fr_row_bytes(v->type, shape);
    for (int axis = 1; axis < shape.rank - 1; axis++)
        bytes *= (uint64_t)shape.size[axis];
    return bytes;
}

uint64_t fr_value_bytes(const script *s, const value *v)
{
    fr_shape shape = fr_sizes(s, v->shape);
    const uint64_t row_bytes = fr_row_bytes(v->type, shape);
    if (v->notes->split) {
        const interval own = fr_own_layers(s, v->shape, true, s->site.parts.process);
        shape.size[shape.rank - 1] = own.end - own.first;
    }
    const uint64_t bytes = fr_stream_bytes(v->type, shape), limit = s->plan->profile.limits.max_stream_bytes;
    /* A shader counts a row's words in an int. */
    const bool wide = row_bytes / sizeof(uint32_t) > INT32_MAX;
    if (bytes > limit || wide)
        fr_raise(s->arena, FR_ERROR_LIMIT, "\"%s\" is %s of %s, which is more than the %s", v->name,
                 fr_shape_name(shape).text, fr_type_name(v->type),
                 wide ? "8 GiB that a row can hold"
                      : fr_format(s->arena, "%" PRIu64 " bytes of max_stream_bytes", limit));
    return bytes;
}

bool fr_sweeps_layers(const layout *l)
{
    return l->sweep.active && !l->sweep.lookback && l->axis == l->shape.rank - 1;
}

bool fr_carries_layers(const layout *l)
{
    return fr_sweeps_layers(l) && !l->sweep.chunk;
}
