/* The layers that a dispatch reads and writes when it computes only some of its own. A layer is all of a
 * value at one position along its slowest axis. The halos are those of fr_need, as in tiles. */
#include "scheduler/plan/slabs/need.h"

int64_t fr_grain(const script *s, const layout *l)
{
    if (fr_sweeps_layers(l) && l->sweep.chunk)
        return MAX(fr_number(s, l->sweep.chunk), 1);
    return l->block[MAX(l->shape.rank - 1, 0)];
}

int64_t fr_layers_for_one(const script *s, const layout *l, const value *stored)
{
    return fr_sweeps_layers(l) && fr_output_index(stored->producer, stored) < 0 ? fr_grain(s, l) : 1;
}

/* Whether a read stays near a place along the source's slowest axis that its reader's layer decides. */
static bool follows(const node *reader, const input *in)
{
    const int axis = in->source->shape.rank - 1;
    if (axis < 0 || reader->kernel->raw)
        return axis < 0;
    if (fr_is_aligned(in))
        return in->border[axis] != FR_WRAP || (!in->lo[axis] && !in->hi[axis]);
    if (in->source->split && !fr_is_split(reader->shape) && in->track.along >= 0)
        return false;
    return in->track.known && in->border[axis] != FR_WRAP &&
           (in->track.along < 0 || in->track.along == reader->shape.rank - 1);
}

static bool reads_anywhere(const member *m, const value *v, bool astray)
{
    for (int i = 0; i < m->stage->inputs.count; i++) {
        const input *in = m->stage->inputs.items[i];
        const member *producer = m->feeds[i].producer;
        const bool lost = astray || !follows(m->stage, in);
        if (producer ? producer->borrowed && reads_anywhere(producer, v, lost) : in->source == v && lost)
            return true;
    }
    return false;
}

const node *fr_stray_user(const layout *l, const value *v)
{
    FOR_EACH (m, l->members) {
        if (m->borrowed)
            continue;
        FOR_EACH (out, m->stage->outputs)
            if ((out->value == v && out->mode != WRITE_EACH) || (out->last == v && fr_carries_layers(l)))
                return m->stage;
        if (v->shape.rank && reads_anywhere(m, v, false))
            return m->stage;
    }
    return NULL;
}

static int64_t tracked(const script *s, const track *t, int64_t layer)
{
    const int64_t divisor = t->divisor ? fr_number(s, t->divisor) : 1;
    const int64_t n = (t->along < 0 ? 0 : layer) * (t->scale ? fr_number(s, t->scale) : 1) +
                      (t->offset ? fr_number(s, t->offset) : 0);
    return n / divisor - (n % divisor < 0);
}

/* What may be read lies partly outside the source, until the border brings it in. */
static interval reached(const script *s, const input *in, interval reader)
{
    const int axis = in->source->shape.rank - 1;
    if (fr_is_aligned(in)) {
        const box halo = fr_need(in, (box){0});
        return (interval){reader.first + halo.lo[axis], reader.end + halo.hi[axis]};
    }
    const int64_t a = tracked(s, &in->track, reader.first), b = tracked(s, &in->track, reader.end - 1);
    return (interval){MIN(a, b), MAX(a, b) + in->track.spread + 1};
}

static interval bordered(interval wanted, int64_t size, fr_border border)
{
    if (border == FR_MIRROR || border == FR_REFLECT)
        wanted = (interval){MIN(wanted.first, 2 * size - 1 - wanted.end), MAX(wanted.end, 1 - wanted.first)};
    return (interval){MAX(MIN(wanted.first, size - 1), 0), MIN(MAX(wanted.end, 1), size)};
}

static interval member_need(const script *s, const member *m, interval computed, const value *v)
{
    interval need = {0};
    for (int i = 0; i < m->stage->inputs.count && computed.first < computed.end; i++) {
        const input *in = m->stage->inputs.items[i];
        const member *producer = m->feeds[i].producer;
        const int rank = in->source->shape.rank;
        if (producer ? !producer->borrowed : in->source != v)
            continue;
        interval layers = fr_all_layers(s, in->source->shape);
        if (rank && follows(m->stage, in))
            layers = producer && producer->stage->view.unbounded
                         ? reached(s, in, computed)
                         : bordered(reached(s, in, computed), layers.end, in->border[rank - 1]);
        need = fr_hull(need, producer ? member_need(s, producer, layers, v) : layers);
    }
    return need;
}

interval fr_needed_layers(const script *s, const layout *l, interval computed, const value *v)
{
    if (!v->shape.rank)
        return (interval){0, 1};
    const int axis = MAX(l->shape.rank - 1, 0);
    if (l->sweep.lead && l->axis == axis)
        computed.first -=
            (CEIL_DIV(fr_number(s, l->sweep.lead), l->block[axis]) + l->warm_up) * l->block[axis];
    interval need = {0};
    FOR_EACH (m, l->members) {
        const interval around = {computed.first + m->halo.lo[axis], computed.end + m->halo.hi[axis]};
        if (!m->borrowed)
            need = fr_hull(need, member_need(s, m, around, v));
    }
    return need;
}
