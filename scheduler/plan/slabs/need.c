/* The layers that a dispatch reads and writes when it computes only some of its own. A layer is all of a
 * value at one position along its slowest axis. It follows the same maps as fr_need, with a run's numbers. */
#include "scheduler/plan/slabs/need.h"

int64_t fr_grain(const script *s, const layout *l)
{
    if (fr_sweeps_layers(l) && l->sweep.chunk)
        return MAX(fr_number(s, l->sweep.chunk), 1);
    return fr_sweeps_layers(l) ? fr_sweep_grain(l) : l->block[MAX(l->shape.rank - 1, 0)];
}

int64_t fr_layers_for_one(const script *s, const layout *l, const value *stored)
{
    return fr_sweeps_layers(l) && fr_output_index(stored->producer, stored) < 0 ? fr_grain(s, l) : 1;
}

static bool is_extent(const node *reader, map_term t)
{
    return !t.input || reader->inputs.items[t.input - 1]->source->extent;
}

/* Whether a read stays near a place along the source's slowest axis that its reader's layer decides. */
static bool follows(const node *reader, const input *in)
{
    const int axis = in->source->shape.rank - 1;
    if (axis < 0 || reader->kernel->raw)
        return axis < 0;
    const affine_map map = in->map[axis];
    if (map.along == ANYWHERE || !is_extent(reader, map.offset) ||
        (in->border[axis] == FR_WRAP && fr_looks_outside(in, axis)))
        return false;
    if (in->source->notes->split && !fr_is_split(reader->shape) && map.along >= 0)
        return false;
    return map.along == NO_AXIS || map.along == reader->shape.rank - 1;
}

/* Whether a member computes the group's own layers, and not only those that its readers need. */
static bool is_root(const layout *l, const member *m)
{
    bool root = !fr_is_map(m->stage);
    FOR_EACH (out, m->stage->outputs)
        root |= CONTAINS(l->stores, out->value);
    return root && !m->borrowed;
}

/* The stage to blame if a member's read may take any layer of its source, or NULL. */
static const node *stray_reader(const member *m, const route *from)
{
    return m->astray ? m->astray : follows(m->stage, from->read) ? NULL : m->stage;
}

void fr_find_strays(const layout *l)
{
    FOR_EACH_BACK (m, l->members)
        for (int i = 0; i < m->stage->inputs.count; i++)
            if (m->routes[i].producer && stray_reader(m, &m->routes[i]))
                m->routes[i].producer->astray = stray_reader(m, &m->routes[i]);
}

const node *fr_stray_user(const layout *l, const value *v)
{
    FOR_EACH (m, l->members) {
        FOR_EACH (out, m->stage->outputs)
            if ((out->value == v && out->mode != WRITE_EACH) || (out->last == v && fr_carries_layers(l)))
                return m->stage;
        for (int i = 0; i < m->stage->inputs.count && v->shape.rank; i++) {
            const route *from = &m->routes[i];
            if (!from->producer && from->read->source == v && stray_reader(m, from))
                return stray_reader(m, from);
        }
    }
    return NULL;
}

static int64_t number_of(const script *s, const node *reader, map_term t)
{
    return t.input ? fr_number(s, reader->inputs.items[t.input - 1]->source->extent) : t.number;
}

static int64_t mapped(const script *s, const node *reader, affine_map map, int64_t layer)
{
    const int64_t scaled = map.along == NO_AXIS ? 0 : layer * number_of(s, reader, map.scale);
    return fr_floor_div(scaled + number_of(s, reader, map.offset), number_of(s, reader, map.divisor));
}

/* What may be read lies partly outside the source, until the border brings it in. */
static interval reached(const script *s, const node *reader, const input *in, interval layers)
{
    const int axis = in->source->shape.rank - 1;
    const int64_t a = mapped(s, reader, in->map[axis], layers.first);
    const int64_t b = mapped(s, reader, in->map[axis], layers.end - 1);
    return (interval){MIN(a, b) + in->lo[axis], MAX(a, b) + in->hi[axis] + 1};
}

static interval bordered(interval wanted, int64_t size, fr_border border)
{
    if (border == FR_MIRROR || border == FR_REFLECT)
        wanted = (interval){MIN(wanted.first, 2 * size - 1 - wanted.end), MAX(wanted.end, 1 - wanted.first)};
    return (interval){MAX(MIN(wanted.first, size - 1), 0), MIN(MAX(wanted.end, 1), size)};
}

/* The layers that a member computes for its own sake. A running sum starts well before them. */
static interval own_layers(const script *s, const layout *l, const member *m, interval computed)
{
    const int axis = MAX(l->shape.rank - 1, 0), turn = fr_turn_length(l);
    if (!m->stage->sweep.lookback)
        return is_root(l, m) ? computed : (interval){0};
    computed.first += m->needed.lo[axis];
    computed.end += m->needed.hi[axis] - (l->block[axis] - 1);
    if (l->axis == axis)
        computed.first -= (CEIL_DIV(fr_number(s, l->sweep.lookback), turn) + l->warm_up) * turn;
    return computed;
}

interval fr_needed_layers(const script *s, const layout *l, interval computed, const value *v)
{
    if (!v->shape.rank)
        return (interval){0, 1};
    const arena_mark mark = fr_arena_mark(s->arena);
    interval need = {0}, *wanted = NEW_ARRAY(s->arena, interval, l->members.count);
    FOR_EACH_BACK (m, l->members) {
        const interval layers = fr_hull(wanted[m->id], own_layers(s, l, m, computed));
        for (int i = 0; i < m->stage->inputs.count && layers.first < layers.end; i++) {
            const route *from = &m->routes[i];
            const input *in = from->read;
            const int rank = in->source->shape.rank;
            if (!from->producer && in->source != v)
                continue;
            interval read = fr_all_layers(s, in->source->shape);
            if (rank && follows(m->stage, in))
                read = bordered(reached(s, m->stage, in, layers), read.end, in->border[rank - 1]);
            interval *into = from->producer ? &wanted[from->producer->id] : &need;
            *into = fr_hull(*into, read);
        }
    }
    fr_arena_rewind(s->arena, mark);
    return need;
}
