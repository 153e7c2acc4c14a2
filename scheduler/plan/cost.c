/* The cost model: what a layout takes in registers, shared memory and code, and what an element costs. */
#include "scheduler/plan/plan.h"

#include <math.h>

static double load_cost(const profile *device)
{
    return device->load_cost + device->address_cost;
}

/* Of reading one element that is not in a window. */
static double fetch_cost(const profile *device, const member *producer, const value *v)
{
    if (producer)
        return producer->cost;
    if (fr_is_uniform(v))
        return 1;
    return load_cost(device) * (FR_COMPONENTS(v->type) == 3 ? 3 : 1);
}

/* Of one tap of an input. A cell of a window is free, unless selects must choose it, and a tile's known cells
 * count towards its window. */
static double tap_cost(const profile *device, const member *m, int index)
{
    const route *from = &m->routes[index];
    const value *source = from->read->source;
    if (!from->window)
        return source->shape.rank ? fetch_cost(device, from->producer, source) : 0;
    if (from->window->tiled)
        return fr_dynamic_axes(m, index) ? device->shared_cost * fr_register_words(source->type) : 0;
    const unsigned dynamic = from->window->producer ? fr_dynamic_axes(m, index) : 0;
    double choices = 1;
    FOR_AXES (axis, source->shape.rank)
        choices *= dynamic >> axis & 1 ? fr_box_size(from->window->kept, axis) : 1;
    return (choices - 1) * (1 + fr_register_words(source->type));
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
    /* A select leaves out what lies beyond the row, and then comes the operator. */
    cost += stage->combines ? 2 * fr_register_words(stage->outputs.items[0]->value->type) : 0;
    FOR_EACH (out, stage->outputs)
        cost += out->mode == WRITE_EACH ? 0 : device->store_cost * fr_register_words(out->value->type);
    for (int i = 0; i < stage->inputs.count; i++)
        cost += stage->kernel->facts->uses[i].taps * tap_cost(device, m, i);
    return cost;
}

static double row_cost(const profile *device, const row *r)
{
    const int cells = r->hi - r->lo + 1;
    if (r->source)
        return row_cost(device, r->source) + cells * fr_register_words(r->value->type);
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
    const int before = w->row->lo - w->own.lo[0], beyond = w->own.hi[0] - w->row->hi;
    return (before + beyond) * element +
           beyond * (w->row->hi - w->row->lo) * fr_register_words(w->value->type);
}

/* Of the selects that give a block's window its border. */
static double border_cost(const layout *l, const window *w)
{
    const int words = fr_register_words(w->value->type), cells = fr_box_cells(w->fresh);
    const unsigned extended = w->producer ? w->producer->extended : 0;
    double cost = 0;
    if (w->bordered && (!extended || (!(extended & FR_X) && fr_looks_outside(w->bordered, 0))))
        cost += words * cells;
    /* Each reader of a sliding window gives the rows that it reads its own border. */
    if (w->bordered && w->producer && w->slides && !(extended >> l->axis & 1))
        cost += (double)words * cells / fr_box_size(w->fresh, l->axis) *
                (w->bordered->hi[l->axis] - w->bordered->lo[l->axis]);
    return cost;
}

/* The elements that each invocation loads into a tile. */
static int tile_turns(const layout *l, const window *w)
{
    return CEIL_DIV(fr_box_cells(fr_tile_shape(l, w).cells), fr_invocations(l));
}

/* The words that a block moves to and from shared memory for a window. */
static double shared_words(const layout *l, const window *w)
{
    const int cells =
        w->tiled ? tile_turns(l, w) + fr_box_cells(w->kept) : fr_cells_passed(w) + fr_cells_received(w);
    return (double)cells * fr_register_words(w->value->type);
}

/* For one block. */
static double window_cost(const profile *device, const layout *l, const window *w)
{
    const int cells = fr_box_cells(w->fresh);
    double cost = device->shared_cost * shared_words(l, w);
    /* A tile's element needs two addresses more: its position, and its place in the tile. */
    if (w->tiled)
        return cost +
               tile_turns(l, w) * (fetch_cost(device, w->recomputed, w->value) + 2 * device->address_cost);
    cost += device->carry_cost * fr_register_words(w->value->type) * (fr_box_cells(w->kept) - cells) /
            (1 + l->paired);
    cost += border_cost(l, w) * (l->edge_branches ? device->edge_share : 1);
    cost += fr_cells_received(w) ? device->barrier_cost : 0;
    if (w->producer)
        return cost;
    if (!w->row)
        return cost + fr_box_cells(w->own) * fetch_cost(device, w->recomputed, w->value);
    const double each_row = row_cost(device, w->row) + ends_cost(device, w);
    return cost + each_row * fr_box_cells(w->own) / fr_box_size(w->own, 0);
}

/* For one block: what partners spend on passing on the quads of a fold, and on combining them. */
static double fold_cost(const profile *device, const layout *l, const member *m)
{
    if (!fr_folds_with_partners(l, m))
        return 0;
    const fold_area area = fr_fold_area(l, m);
    const double words = fr_register_words(m->stage->outputs.items[0]->value->type);
    const double step = m->stage->kernel->facts->ops + words * (device->shared_cost + 1);
    return fr_box_cells(fr_sweep_lines(l, m)) * (area.quads + area.packets) * step + 2 * device->barrier_cost;
}

/* For one invocation: what a workgroup spends on combining its totals. On a GPU only its first wave works. */
static double closing_cost(const profile *device, const layout *l)
{
    if (!l->combines || l->lone_tiles)
        return 0;
    const double busy = device->wave ? MIN((double)device->wave / fr_invocations(l), 1) : 1;
    const int turns = CEIL_DIV(fr_invocations(l), COMBINING_LANES) + COMBINING_LANES;
    double words = 0;
    FOR_EACH (m, l->members)
        words += m->stage->combines ? fr_register_words(m->stage->outputs.items[0]->value->type) : 0;
    return 2 * device->barrier_cost + words * (1 + busy * turns) * (device->shared_cost + 1);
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
        if (fr_output_index(v->producer, v) >= 0 && !v->producer->notes->rides)
            cost += device->byte_cost * moved_bytes(device, l, v) +
                    device->store_cost * (double)fr_type_size(v->type) / sizeof(uint32_t);
    return cost;
}

/* The positions that workgroups cover for each element, with their aprons, and as the last along each axis
 * hangs over the end. */
static double coverage(const profile *device, const layout *l)
{
    double covered = (double)fr_invocations(l) /
                     (fr_storing_invocations(l, 0) * fr_storing_invocations(l, 1) * l->workgroup[2]);
    FOR_AXES (axis, l->shape.rank) {
        const int64_t size = fr_known(l->shape.size[axis]);
        const int64_t side = axis == l->axis ? l->block[axis] : fr_workgroup_span(l, axis);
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

/* The cache lines that one load of a wave touches, if each lane takes the element at its own origin. */
static double lines_touched(const profile *device, const layout *l, const value *v, frame f)
{
    const int across = MIN(l->workgroup[0], device->wave);
    const int lanes[] = {across, MIN(device->wave / across, l->workgroup[1])};
    double lines = 1;
    FOR_AXES (along, 2) {
        /* Neighbours along a walk are a whole walk apart. */
        const bool apart = along == l->axis && (l->sweep.active || l->walk > 1) && l->partners == 1;
        double most = 1;
        FOR_AXES (axis, v->shape.rank) {
            const double bytes = (double)lanes[along] * f.stride[axis] * (double)fr_type_size(v->type);
            if (f.along[axis] == along)
                most = MAX(most, axis || apart ? lanes[along]
                                               : MIN(ceil(bytes / device->line_bytes), lanes[along]));
        }
        lines *= most;
    }
    return lines;
}

/* For one block: the time for which its loads and stores occupy the first cache, which serves a line at a
 * time and is also the shared memory. */
static double cache_cost(const profile *device, const layout *l)
{
    double lines = 0;
    FOR_EACH (w, l->windows) {
        const double rows = (double)fr_box_cells(w->own) / fr_box_size(w->own, 0);
        const double row_bytes = (double)fr_box_size(w->own, 0) * (double)fr_type_size(w->value->type);
        const bool stored = w->producer && CONTAINS(l->stores, w->value);
        int first,
            accesses = w->row || stored ? (int)ceil(row_bytes / ROW_ALIGNMENT) : fr_box_size(w->own, 0);
        if (w->row && !w->row->source && !w->row->producer)
            fr_row_units(w->row, &first, &accesses);
        lines += shared_words(l, w);
        if (w->tiled)
            lines += tile_turns(l, w);
        else if ((stored || !w->producer) && !fr_is_mapped(w))
            lines += rows * accesses * lines_touched(device, l, w->value, w->frame);
    }
    FOR_EACH (m, l->members) {
        for (int i = 0; i < m->stage->inputs.count && !m->anywhere; i++) {
            const route *from = &m->routes[i];
            const value *source = from->read->source;
            if ((!from->window || fr_is_mapped(from->window)) && source->shape.rank && !fr_is_uniform(source))
                lines += m->evaluations * m->stage->kernel->facts->uses[i].taps *
                         (from->window ? 1 : lines_touched(device, l, source, m->frame));
        }
    }
    return lines * device->line_cost;
}

/* What an element costs in time during which the device has no invocation ready to run. An invocation takes
 * `serial` cycles however many run beside it, and its registers and shared memory limit how many those are.
 */
static double waiting_cost(const profile *device, const layout *l, double serial, double elements)
{
    const double by_registers = device->lane_registers / (l->registers + device->spare_registers);
    const double by_shared = device->lane_bytes * fr_invocations(l) / MAX(l->shared_bytes, 1);
    return serial / elements / MIN(MIN(by_registers, by_shared), device->lane_invocations);
}

/* A device that overlaps its resources takes about as long as the busiest is needed for. */
static double overlapped(const profile *device, const double *costs, int count)
{
    double most = 0, sum = 0;
    for (int i = 0; i < count; i++) {
        most = MAX(most, costs[i]);
        sum += costs[i];
    }
    return sum - device->overlap * (sum - most);
}

static double usual_walk(const profile *device, const layout *l)
{
    if (!l->sweep.active || l->sweep.lookback)
        return l->walk * fr_turn_length(l);
    return MIN(MAX(device->usual_chunk, fr_turn_length(l)), fr_usual_size(l->shape, l->axis));
}

/* The cycles that a dispatch takes however large the device, if an invocation has so many turns. A sweep
 * whose walks may well be few is weighed at a long line. Atomics on one word take turns. */
static double least_cycles(const profile *device, const layout *l, double turn_cycles, double turns)
{
    const double lines = l->sweep.active ? fr_usual_elements(l->shape) / fr_usual_size(l->shape, l->axis) : 0;
    const bool many = lines > (l->sweep.fold && !l->axis ? SHORT_AXIS : device->busy_invocations);
    if (fr_sweeps_whole_lines(l) ? !many : l->sweep.fold && l->sweep.chunk) {
        const int64_t known = fr_known(l->sweep.chunk ? l->sweep.chunk : l->shape.size[l->axis]);
        turns = ceil((known ? (double)known : device->long_line) / fr_turn_length(l));
    }
    /* These walks are shortened where the device is not full. */
    if (l->sweep.lookback) {
        const double lookback =
            fr_known(l->sweep.lookback) ? (double)fr_known(l->sweep.lookback) : device->usual_chunk;
        turns = ceil(device->walk_per_lookback * lookback / fr_turn_length(l));
    }
    turns = l->private_words ? 1 : turns;
    double cycles = turn_cycles * turns;
    FOR_EACH (m, l->members)
        if (fr_small_scatter(m->stage, MOST_PRIVATE_WORDS) && !fr_private_output(l, m))
            cycles += fr_usual_elements(l->shape);
    return cycles;
}

static const char *check_budgets(const plan *p, const layout *l)
{
    const profile *device = &p->profile;
    if (l->shared_bytes > device->shared_bytes)
        return "it would need too much shared memory";
    if (l->minimal)
        return NULL;
    if (device->invocation_bytes && !p->options.shuffle &&
        l->shared_bytes > device->invocation_bytes * fr_invocations(l))
        return "its shared memory would leave room for too few invocations";
    if (l->registers > device->registers)
        return "it would need too many registers";
    return l->code > device->code ? "the shader would be too long" : NULL;
}

const char *fr_cost_layout(const plan *p, layout *l)
{
    const profile *device = &p->profile;
    double arithmetic = 0, loads = 0;
    FOR_EACH (m, l->members) {
        m->cost = evaluation_cost(device, m);
        l->open_ended |= m->stage->kernel->facts->open_ended;
        l->code += m->stage->kernel->facts->tangle * m->evaluations;
        arithmetic += m->cost * m->evaluations + fold_cost(device, l, m);
    }
    FOR_EACH (w, l->windows)
        loads += window_cost(device, l, w);
    l->code += arithmetic + loads * device->load_code;
    l->code *= 1 + l->paired;
    l->registers = fr_count_registers(p, l);
    fr_lay_out_shared(device, l);

    /* A walk covers so many elements along its axis, which need not fill its last turn. */
    const int turn = fr_turn_length(l);
    const double length = usual_walk(device, l), blocks = ceil(length / turn) + l->warm_up;
    const double elements = length * fr_box_cells(fr_block_cells(l)) / turn;
    const double invocation =
        (arithmetic + loads + device->turn_cost) * blocks + device->launch_cost + closing_cost(device, l);
    const double covered = coverage(device, l);
    const double crowding = MAX((double)l->registers / device->registers - device->roomy_registers, 0);
    double costs[] = {invocation / elements * (covered + crowding + l->code * device->code_cost),
                      traffic_cost(device, l), 0, 0};
    if (device->lanes) {
        const double serial = invocation * device->serial_cycles + blocks * device->miss_cycles;
        costs[2] = cache_cost(device, l) * blocks / elements * covered;
        costs[3] = waiting_cost(device, l, serial, elements) * covered;
        l->latency = least_cycles(device, l, serial / blocks, blocks) * device->lanes;
    }
    l->cost = overlapped(device, costs, COUNT_OF(costs));
    return check_budgets(p, l);
}

double fr_dispatch_cost(const plan *p, const layout *l)
{
    const double costs[] = {l->cost * fr_usual_elements(l->shape), l->latency};
    return overlapped(&p->profile, costs, COUNT_OF(costs)) + p->profile.dispatch_cost;
}
