/* The cost model: what a layout takes in registers, shared memory and code, and what an element costs. */
#include "scheduler/plan/plan.h"

enum { ADDRESS_OPS = 4, USUAL_WIDTH = 800 };

static int words_of(fr_type type)
{
    return (int)(fr_type_size(fr_widened(type)) / sizeof(uint32_t));
}

/* Of reading one element that is not in a window. */
static double fetch_cost(const profile *device, const member *producer, const value *v)
{
    if (producer)
        return producer->place == PLACE_INLINE ? producer->cost : device->shared_cost * words_of(v->type) + 1;
    if (fr_is_uniform(v))
        return 1;
    return (device->load_cost + ADDRESS_OPS) * (FR_COMPONENTS(v->type) == 3 ? 3 : 1);
}

static double evaluation_cost(const profile *device, const member *m)
{
    const node *stage = m->stage;
    double cost = 0;
    int width = 1;
    FOR_EACH (out, stage->outputs) {
        width = MAX(width, FR_COMPONENTS(out->value->type));
        cost += out->mode == WRITE_EACH ? 0 : device->store_cost * words_of(out->value->type);
    }
    for (int i = 0; i < stage->inputs.count; i++) {
        const value *source = stage->inputs.items[i]->source;
        if (!m->feeds[i].window && source->shape.rank)
            cost += stage->kernel->uses[i].taps * fetch_cost(device, m->feeds[i].producer, source);
    }
    double ops = stage->view.active ? 1 : stage->kernel->ops;
    if (stage->kernel->row_ops && m->feeds[0].window) {
        const double cells = fr_box_size(m->cells, 0), reach = 2 * stage->inputs.items[0]->hi[0];
        ops = MIN(stage->kernel->row_ops * (cells + reach) / cells, reach + 1);
    }
    return cost + ops * width;
}

static double row_cost(const profile *device, const row *r)
{
    const int cells = r->hi - r->lo + 1;
    if (!r->producer) {
        int first, count;
        fr_row_units(r, &first, &count);
        return count * (device->load_cost + ADDRESS_OPS + (r->aligned ? 0 : 3 * r->unit));
    }
    const member *m = r->producer;
    double cost = cells * (m->stage->view.active ? 2 : m->cost);
    for (int i = 0; i < m->stage->inputs.count; i++) {
        if (r->parts[i])
            cost += row_cost(device, r->parts[i]);
        if (r->parts[i] && !m->stage->view.active)
            cost -= cells * fetch_cost(device, m->feeds[i].producer, r->parts[i]->value);
    }
    return cost;
}

/* For one block. */
static double window_cost(const profile *device, const layout *l, const window *w)
{
    const int words = words_of(w->value->type), cells = fr_box_cells(w->fresh);
    double cost = device->carry_cost * words * (fr_box_cells(w->kept) - cells);
    if (w->bordered)
        cost += words * cells * (w->producer && l->slides ? fr_box_size(w->reach, 1) : 1);
    if (w->producer)
        return cost;
    if (!w->row)
        return cost + cells * fetch_cost(device, w->recomputed, w->value);
    return cost + row_cost(device, w->row) * cells / fr_box_size(w->fresh, 0);
}

/* For the whole workgroup, whose invocations all take as many turns as the busiest. */
static double tile_cost(const profile *device, layout *l, const member *m)
{
    const int cells = fr_box_cells(m->cells), invocations = l->workgroup[0] * l->workgroup[1];
    const int slots = CEIL_DIV(cells, invocations) * invocations;
    double cost = m->cost + 2 * ADDRESS_OPS;
    FOR_EACH (out, m->stage->outputs) {
        const int words = words_of(out->value->type);
        /* Three components take the room of four. */
        l->shared_bytes =
            MIN(l->shared_bytes + cells * 4 * (words % 3 ? words : words / 3 * 4), INT32_MAX / 2);
        cost += device->shared_cost * words;
    }
    l->code += cost;
    return cost * slots;
}

/* The bytes that an element of a value takes from memory, or might as well. */
static double moved_bytes(const profile *device, const layout *l, const value *v)
{
    double bytes = (double)fr_type_size(v->type), planes = 1;
    if (l->axis && device->burst_bytes) {
        const double bursts = bytes * l->block[0] / device->burst_bytes;
        bytes *= bursts < 1 ? 1 / bursts : MAX(bursts / 2, 1);
    }
    /* Neighbouring rows are still in a cache, but neighbouring planes are not. */
    FOR_EACH (w, l->windows)
        if (w->value == v && !w->producer)
            planes = MAX(planes, (double)fr_box_size(w->fresh, 2) / l->block[2]);
    return bytes * planes;
}

static double traffic_cost(const profile *device, const layout *l)
{
    double cost = 0;
    FOR_EACH (v, l->sources)
        cost += v->shape.rank ? device->byte_cost * moved_bytes(device, l, v) : 0;
    FOR_EACH (v, l->stores)
        if (fr_output_index(v->producer, v) >= 0)
            cost += device->byte_cost * moved_bytes(device, l, v) +
                    device->store_cost / 4 * (double)fr_type_size(v->type);
    return cost;
}

const char *fr_cost_layout(const plan *p, layout *l)
{
    const profile *device = &p->profile;
    double per_block = 0, per_tile = 0, loads = 0;
    FOR_EACH (m, l->members) {
        m->cost = evaluation_cost(device, m);
        l->open_ended |= m->stage->kernel->open_ended;
        if (m->place == PLACE_THREAD)
            per_block += m->cost * fr_box_cells(m->cells);
        else if (m->place == PLACE_WORKGROUP)
            per_tile += tile_cost(device, l, m);
    }
    int widest = 0;
    FOR_EACH (w, l->windows) {
        const int words = words_of(w->value->type), kept = fr_box_cells(w->kept),
                  fresh = fr_box_cells(w->fresh);
        loads += window_cost(device, l, w);
        /* Rows that are kept stay live throughout, while fresh cells die soon after they are read. */
        l->registers = MIN(l->registers + words * (kept - fresh), INT32_MAX / 4);
        widest = MAX(widest, words * fresh);
    }
    l->registers += 2 * widest;
    l->code += per_block + loads / 4;

    const double elements = fr_box_cells(fr_block_cells(l, (box){0}));
    const double walk = l->sweep.active && !l->sweep.lead ? 64.0 / l->block[l->axis] : l->walk;
    const double invocation = (per_block + loads + device->turn_cost) * (walk + l->warm_up) +
                              device->launch_cost + per_tile / (l->workgroup[0] * l->workgroup[1]);
    /* At the end of each row, half a workgroup is idle on average. */
    const double ragged = l->axis ? 0.5 * fr_tile_size(l, 0) / USUAL_WIDTH : 0;
    /* Near the budget, a CPU's registers crowd its cache, and a GPU's leave room for fewer invocations. */
    const double crowded = MAX((double)l->registers / device->registers - 0.5, 0);
    const double overhead = 1 + ragged + crowded + l->code * device->code_cost;
    l->cost = invocation / (walk * elements) * overhead + traffic_cost(device, l);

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
