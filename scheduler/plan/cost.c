/* The cost model: what a layout takes in registers, shared memory and code, and what an element costs. */
#include "scheduler/plan/plan.h"

#include <math.h>

static int words_of(fr_type type)
{
    return (int)(fr_type_size(fr_widened(type)) / sizeof(uint32_t));
}

static double load_cost(const profile *device)
{
    return device->load_cost + device->address_cost;
}

/* Of reading one element that is not in a window. */
static double fetch_cost(const profile *device, const member *producer, const value *v)
{
    if (producer)
        return producer->place == PLACE_INLINE ? producer->cost : device->shared_cost * words_of(v->type) + 1;
    if (fr_is_uniform(v))
        return 1;
    return load_cost(device) * (FR_COMPONENTS(v->type) == 3 ? 3 : 1);
}

/* Of one tap of an input. A cell of a window is free, unless selects must choose it. */
static double tap_cost(const profile *device, const member *m, int index)
{
    const route *from = &m->routes[index];
    const value *source = from->read->source;
    if (!from->window)
        return source->shape.rank ? fetch_cost(device, from->producer, source) : 0;
    const unsigned dynamic = from->window->producer ? fr_dynamic_axes(m, index) : 0;
    double choices = 1;
    FOR_AXES (axis, source->shape.rank)
        choices *= dynamic >> axis & 1 ? fr_box_size(from->window->kept, axis) : 1;
    return (choices - 1) * (1 + words_of(source->type));
}

static double arithmetic_cost(const member *m)
{
    const kernel *k = m->stage->kernel;
    if (!k->row_ops || !m->routes[0].window)
        return k->facts->ops;
    const double cells = fr_box_size(m->cells, 0), reach = 2 * m->routes[0].read->hi[0];
    return MIN(k->row_ops * (cells + reach) / cells, reach + 1) *
           FR_COMPONENTS(m->stage->outputs.items[0]->value->type);
}

static double evaluation_cost(const profile *device, const member *m)
{
    const node *stage = m->stage;
    double cost = arithmetic_cost(m);
    FOR_EACH (out, stage->outputs)
        cost += out->mode == WRITE_EACH ? 0 : device->store_cost * words_of(out->value->type);
    for (int i = 0; i < stage->inputs.count; i++)
        cost += stage->kernel->facts->uses[i].taps * tap_cost(device, m, i);
    return cost;
}

static double row_cost(const profile *device, const row *r)
{
    const int cells = r->hi - r->lo + 1;
    if (r->source)
        return row_cost(device, r->source) + cells * words_of(r->value->type);
    if (!r->producer) {
        int first, count;
        fr_row_units(r, &first, &count);
        return count * (load_cost(device) + (r->aligned ? 0 : device->shift_cost * r->unit));
    }
    const member *m = r->producer;
    double cost = cells * m->cost;
    for (int i = 0; i < m->stage->inputs.count; i++)
        if (r->parts[i])
            cost += row_cost(device, r->parts[i]) - cells * tap_cost(device, m, i);
    return cost;
}

/* Of the single elements that give a loaded row its border. */
static double ends_cost(const profile *device, const window *w)
{
    if (!w->bordered || !fr_loads_ends(w))
        return 0;
    const double element = fetch_cost(device, w->recomputed, w->value);
    if (w->bordered->border[0] != FR_WRAP)
        return w->bordered->border[0] == FR_CLAMP && !w->row->holds_ends ? element : 0;
    const int before = w->row->lo - w->fresh.lo[0], beyond = w->fresh.hi[0] - w->row->hi;
    return (before + beyond) * element + beyond * (w->row->hi - w->row->lo) * words_of(w->value->type);
}

/* For one block. */
static double window_cost(const profile *device, const window *w)
{
    const int words = words_of(w->value->type), cells = fr_box_cells(w->fresh);
    double cost = device->carry_cost * words * (fr_box_cells(w->kept) - cells);
    const unsigned extended = w->producer ? w->producer->extended : 0;
    if (w->bordered && (!extended || (!(extended & FR_X) && fr_looks_outside(w->bordered, 0))))
        cost += words * cells;
    /* Each reader of a sliding window gives the rows that it reads its own border. */
    if (w->bordered && w->producer && w->slides && !(extended & FR_Y))
        cost += (double)words * fr_box_size(w->fresh, 0) * (w->bordered->hi[1] - w->bordered->lo[1]);
    if (w->producer)
        return cost;
    if (!w->row)
        return cost + cells * fetch_cost(device, w->recomputed, w->value);
    const double each_row = row_cost(device, w->row) + ends_cost(device, w);
    return cost + each_row * cells / fr_box_size(w->fresh, 0);
}

/* For the whole workgroup, whose invocations all take as many turns as the busiest. */
static double tile_cost(const profile *device, layout *l, const member *m)
{
    const int cells = fr_box_cells(m->cells), invocations = l->workgroup[0] * l->workgroup[1];
    const int slots = CEIL_DIV(cells, invocations) * invocations;
    double cost = m->cost + 2 * device->address_cost; /* of its position, and of its place in the tile */
    FOR_EACH (out, m->stage->outputs) {
        const int words = words_of(out->value->type);
        /* Three components take the room of four. */
        const int64_t bytes =
            (int64_t)fr_box_cells(fr_tile_room(m)) * 4 * (words % 3 ? words : words / 3 * 4);
        l->shared_bytes = (int)MIN(l->shared_bytes + bytes, INT32_MAX / 2);
        cost += device->shared_cost * words;
    }
    l->code += cost;
    return cost * slots;
}

/* The elements of a window's value that come from memory for each element of the group. Neighbouring rows are
 * still in a cache, and so is what is broadcast, but neighbouring planes are not. */
static double share_of(const layout *l, const window *w)
{
    double cells = 1;
    FOR_AXES (axis, fr_is_mapped(w) ? l->shape.rank : w->value->shape.rank) {
        const bool anew = axis > 1 || w->frame.along[axis] == NO_AXIS;
        cells *=
            anew ? fr_box_size(w->fresh, axis) : MIN(w->frame.stride[axis], fr_box_size(w->needed, axis));
    }
    const double share = cells / fr_box_cells(fr_block_cells(l));
    const double whole = fr_usual_elements(w->value->shape) / fr_usual_elements(l->shape);
    return w->value->shape.rank < l->shape.rank ? MIN(share, whole) : share;
}

/* The bytes of a value that an element of the group moves to or from memory, or might as well. */
static double moved_bytes(const profile *device, const layout *l, const value *v)
{
    double share = 0, width = l->block[0];
    FOR_EACH (w, l->windows) {
        if (w->value == v && !w->producer) {
            share = MAX(share, share_of(l, w));
            width = w->frame.stride[0];
        }
    }
    double bytes = (double)fr_type_size(v->type);
    if (l->axis && device->burst_bytes && width > 0 && l->frame.along[0] != NO_AXIS) {
        const double bursts = bytes * width / device->burst_bytes;
        bytes *= bursts < 1 ? 1 / bursts : MAX(bursts / 2, 1 + (bursts - 1) * device->second_burst);
    }
    return bytes * (share > 0 ? share : 1);
}

static double traffic_cost(const profile *device, const layout *l)
{
    double cost = 0;
    FOR_EACH (v, l->sources)
        cost += v->shape.rank ? device->byte_cost * moved_bytes(device, l, v) : 0;
    FOR_EACH (v, l->stores)
        if (fr_output_index(v->producer, v) >= 0)
            cost += device->byte_cost * moved_bytes(device, l, v) +
                    device->store_cost * (double)fr_type_size(v->type) / sizeof(uint32_t);
    return cost;
}

/* The positions that workgroups cover for each element, as the last along each axis hangs over the end. */
static double coverage(const profile *device, const layout *l)
{
    double covered = 1;
    FOR_AXES (axis, l->shape.rank) {
        const int64_t size = fr_known(l->shape.size[axis]);
        const int64_t side = axis == l->axis ? l->block[axis] : fr_tile_size(l, axis);
        const int64_t rounded = CEIL_DIV(size, side) * side;
        if (l->sweep.active && axis == l->axis)
            continue;
        if (size && size <= (axis ? SHORT_AXIS : NARROW_ROW))
            covered *= (double)rounded / (double)size;
        else if (!axis && l->axis)
            covered *= 1 + (double)side / 2 / device->usual_width;
    }
    return covered;
}

/* Returns what a block's windows cost to fill. */
static double count_windows(const profile *device, layout *l)
{
    double cost = 0;
    int widest = 0;
    FOR_EACH (w, l->windows) {
        const int words = words_of(w->value->type), kept = fr_box_cells(w->kept),
                  fresh = fr_box_cells(w->fresh);
        cost += window_cost(device, w);
        /* Rows that are kept stay live throughout, while fresh cells die soon after they are read. */
        l->registers = MIN(l->registers + words * (kept - fresh), INT32_MAX / 4);
        widest = MAX(widest, words * fresh);
    }
    /* A sweep takes each cell as soon as it is made. */
    l->registers += (int)((l->sweep.active ? 1 : device->fresh_copies) * widest);
    return cost;
}

static const char *check_budgets(const plan *p, const layout *l)
{
    const profile *device = &p->profile;
    if (l->shared_bytes > device->shared_bytes)
        return "it would need too much shared memory";
    if (l->minimal)
        return NULL;
    if (device->invocation_bytes && !p->options.shuffle &&
        l->shared_bytes > device->invocation_bytes * l->workgroup[0] * l->workgroup[1])
        return "its shared memory would leave room for too few invocations";
    if (l->registers > device->registers)
        return "it would need too many registers";
    return l->code > device->code ? "the shader would be too long" : NULL;
}

const char *fr_cost_layout(const plan *p, layout *l)
{
    const profile *device = &p->profile;
    double arithmetic = 0, tiles = 0;
    FOR_EACH (m, l->members) {
        m->cost = evaluation_cost(device, m);
        l->open_ended |= m->stage->kernel->facts->open_ended;
        l->code += m->place == PLACE_THREAD ? m->stage->kernel->facts->tangle * m->evaluations : 0;
        if (m->place == PLACE_THREAD)
            arithmetic += m->cost * m->evaluations;
        else if (m->place == PLACE_WORKGROUP)
            tiles += tile_cost(device, l, m);
    }
    const double loads = count_windows(device, l);
    l->code += arithmetic + loads * device->load_code;

    /* An invocation walks so many elements along its axis, which need not fill its last block. */
    const double length = l->sweep.active && !l->sweep.lookback
                              ? MIN(device->usual_chunk, fr_usual_size(l->shape, l->axis))
                              : l->walk * l->block[l->axis];
    const double blocks = ceil(length / l->block[l->axis]);
    const double elements = length * fr_box_cells(fr_block_cells(l)) / l->block[l->axis];
    const double invocation = (arithmetic + loads + device->turn_cost) * (blocks + l->warm_up) +
                              device->launch_cost + tiles / (l->workgroup[0] * l->workgroup[1]);
    const double crowding = MAX((double)l->registers / device->registers - device->roomy_registers, 0);
    const double overhead = coverage(device, l) + crowding + l->code * device->code_cost;
    l->cost = invocation / elements * overhead + traffic_cost(device, l);
    return check_budgets(p, l);
}
