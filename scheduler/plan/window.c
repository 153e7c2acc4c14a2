/* Gives a group's members their windows: for what they compute, and for what they load. */
#include "scheduler/plan/plan.h"

enum {
    CELLS_PER_TAP = 4,    /* a read that would leave more of a window unused takes its elements one by one */
    LONGEST_WRAPPED = 12, /* cells beyond a block that a row brings round from its other end */
};

typedef struct {
    const plan *plan;
    const tiling *style;
    layout *layout;
} sizer;

static window *new_window(const sizer *s, value *v, frame f, box needed)
{
    layout *l = s->layout;
    window *w = NEW(s->plan->arena, window, .id = l->windows.count, .value = v, .frame = f, .needed = needed,
                    .slides = fr_frame_slides(l, f, v->shape.rank));
    PUSH(s->plan->arena, l->windows, w);
    return w;
}

static bool meets_border(const input *in, frame f)
{
    FOR_AXES (axis, in->source->shape.rank)
        if (fr_looks_outside(in, axis) && !fr_is_pinned(f, in->source->shape, axis))
            return true;
    return false;
}

/* A window takes its readers' border in place, so they must agree on it, except that without branches each
 * reader of a computed window applies its own along a sliding axis. */
static bool can_share(const layout *l, const window *w, const input *in)
{
    return !w->bordered || !meets_border(in, w->frame) ||
           fr_same_border(w->bordered, in, w->producer && w->slides && !l->edge_branches ? l->axis : -1);
}

/* A tile serves a read whose cells the neighbouring invocations need too, and one for which they would load
 * from different rows. A sweep fills its tiles in every turn, so they serve only its broadcasts, and only
 * where all of a workgroup is at one place along it. */
static bool suits_tile(const sizer *s, const input *in, frame f)
{
    const layout *l = s->layout;
    bool gains = false;
    unsigned follows = 0;
    FOR_AXES (axis, in->source->shape.rank) {
        const bool moves = f.along[axis] == 0 || f.along[axis] == 1;
        gains |= (moves && in->hi[axis] > in->lo[axis]) || (axis && f.along[axis] == 0 && f.along[0] == 1);
        follows |= moves ? 1U << f.along[axis] : 0;
    }
    if (l->sweep.active)
        gains = (follows == FR_X || follows == FR_Y) && l->axis > 1 && l->partners == 1 && !l->sweep.lookback;
    return gains && s->style->tiles && l->walk == 1 && !l->exchanges && !l->minimal &&
           !fr_is_uniform(in->source);
}

/* Whether a read of stored elements is better served by a window than by a load for each tap. */
static bool suits_window(const sizer *s, const member *m, int index, frame *f)
{
    const input *in = m->routes[index].read;
    if (!in->source->shape.rank || in->access == FR_LINEAR ||
        (in->access != FR_POINT && !s->style->windows) || fr_follow_read(m, in, f))
        return false;
    FOR_AXES (axis, in->source->shape.rank)
        if (m->extended >> axis & 1 && in->border[axis] != m->border[axis])
            return false;
    const bool tiled = suits_tile(s, in, *f);
    if (in->aligned)
        return tiled || !fr_is_dynamic(s->plan, m, index, *f);
    const double taps = m->evaluations * m->stage->kernel->facts->uses[index].taps;
    return fr_is_map(m->stage) && !m->extended && !fr_is_uniform(in->source) &&
           (tiled ||
            (!fr_dynamic_axes(m, index) && fr_box_cells(fr_need(in, *f, m->cells)) <= CELLS_PER_TAP * taps));
}

static window *loaded_window(const sizer *s, const member *m, int index, frame f)
{
    const input *in = m->routes[index].read;
    const box needed = fr_need(in, f, m->needed);
    FOR_EACH (w, s->layout->windows) {
        const int apart = fr_box_cells(w->needed) + fr_box_cells(needed);
        /* A read that loads its source does so under every tiling, since that decides whether it is stored.
         */
        const bool same_way = !w->recomputed || m->routes[index].producer;
        if (w->value == in->source && !w->producer && !w->row && same_way && can_share(s->layout, w, in) &&
            fr_same_frame(w->frame, f, in->source->shape.rank) &&
            fr_box_cells(fr_box_union(w->needed, needed)) <= CELLS_PER_TAP * apart)
            return w;
    }
    window *w = new_window(s, in->source, f, needed);
    w->recomputed = m->routes[index].producer;
    w->kept = fr_need(in, f, m->cells);
    return w;
}

static row first_row(const window *w)
{
    return (row){w->value,
                 w->own.lo[0],
                 w->own.hi[0],
                 .aligned = true,
                 .along = w->frame.along[0],
                 .stride = w->frame.stride[0]};
}

/* Where a map is known only at run time, the window holds what the read sees, in the reader's own frame. */
static window *mapped_window(const sizer *s, const member *m, int index)
{
    const input *in = m->routes[index].read;
    const window cells = {.value = in->source, .frame = m->frame, .own = m->cells};
    row *seen =
        m->extended || in->aligned ? NULL : fr_plan_mapped_row(s->plan->arena, first_row(&cells), m, index);
    if (!seen)
        return NULL;
    window *w = new_window(s, in->source, m->frame, m->cells);
    w->slides = false;
    w->own = w->fresh = w->kept = m->cells;
    w->row = seen;
    return w;
}

static const char *route_input(const sizer *s, member *m, int index)
{
    route *from = &m->routes[index];
    const input *in = from->read;
    const member *producer = from->producer;
    frame f;
    if (producer && !producer->anywhere) {
        from->window = producer->windows[fr_output_index(producer->stage, in->source)];
    } else if (suits_window(s, m, index, &f)) {
        from->window = loaded_window(s, m, index, f);
        from->window->tiled |= suits_tile(s, in, f);
    } else {
        from->window = mapped_window(s, m, index);
        return NULL;
    }
    window *w = from->window;
    if (!can_share(s->layout, w, in))
        return "its readers have different borders; give them the same one";
    w->needed = fr_box_union(w->needed, fr_need(in, w->frame, m->needed));
    w->kept = fr_box_union(w->kept, fr_need(in, w->frame, m->cells));
    if (meets_border(in, w->frame))
        w->bordered = fr_merge_borders(s->plan->arena, w->bordered, in);
    return NULL;
}

static void add_results(const sizer *s, member *m)
{
    for (int i = 0; i < m->stage->outputs.count; i++) {
        const output *out = m->stage->outputs.items[i];
        if (out->mode != WRITE_EACH)
            continue;
        window *w = m->windows[i] = new_window(s, out->value, m->frame, m->needed);
        w->producer = m;
        w->fresh = w->kept = m->cells;
        if (!m->borrowed && CONTAINS(s->layout->stores, out->value))
            w->kept = fr_box_union(w->kept, fr_block_cells(s->layout));
    }
}

bool fr_is_mapped(const window *w)
{
    return w->row && w->row->source;
}

bool fr_loads_ends(const window *w)
{
    const input *in = w->bordered;
    return w->row && in && fr_looks_outside(in, 0) && !fr_is_pinned(w->frame, w->value->shape, 0) &&
           (in->border[0] == FR_WRAP || !fr_is_bounded(in, 0));
}

static row *plan_loads(const sizer *s, const window *w)
{
    const input *in = w->bordered;
    row wanted = first_row(w);
    wanted.producer = w->recomputed;
    if (in && fr_looks_outside(in, 0) && !fr_is_pinned(w->frame, w->value->shape, 0)) {
        if (in->border[0] == FR_WRAP) {
            /* Only the block's own cells are in the row; those on either side are loaded where they wrap to.
             */
            wanted.lo = MAX(wanted.lo, 0);
            wanted.hi = MIN(wanted.hi, wanted.stride - 1);
            if (!fr_starts_inside(s->layout, w->frame, w->value->shape, 0) || wanted.lo > wanted.hi ||
                w->own.hi[0] - wanted.hi > LONGEST_WRAPPED)
                return NULL;
        } else if (in->border[0] > FR_CONSTANT && !fr_is_bounded(in, 0)) {
            return NULL;
        }
    }
    return fr_plan_row(s->plan->arena, wanted);
}

/* Where the apron is wide enough already, neighbours also pass each other the rim of a loaded window. Each
 * element is then loaded once, by a wide and coalesced load. */
static box cells_to_load(const layout *l, const window *w)
{
    box own = w->fresh;
    FOR_AXES (axis, w->value->shape.rank) {
        const int along = w->frame.along[axis], stride = w->frame.stride[axis];
        if (fr_has_rim(w->frame, w->value->shape.rank, w->fresh, axis, l->exchanges) &&
            CEIL_DIV(-w->needed.lo[axis], stride) <= l->apron[along][0] &&
            w->needed.hi[axis] / stride <= l->apron[along][1]) {
            own.lo[axis] = 0;
            own.hi[axis] = stride - 1;
        }
    }
    return own;
}

/* Now that all its readers are known, finds the cells that are new in each block, and how they are loaded. */
static void finish_window(const sizer *s, window *w)
{
    if (w->row)
        return;
    w->fresh = w->slides ? fr_fresh_cells(s->layout, w->frame, w->kept, w->needed) : w->kept;
    w->kept = fr_box_union(w->kept, w->fresh);
    w->own = w->producer ? w->producer->cells : cells_to_load(s->layout, w);
    if (w->producer || w->tiled)
        return;
    w->row = plan_loads(s, w);
    if (fr_loads_ends(w))
        fr_take_ends_from(w->row, w->bordered);
}

const char *fr_size_windows(const plan *p, const tiling *style, layout *l)
{
    const sizer s = {p, style, l};
    const char *fault = NULL;
    FOR_EACH (m, l->members) {
        if (m->anywhere)
            continue;
        for (int i = 0; i < m->stage->inputs.count; i++)
            if ((fault = route_input(&s, m, i)))
                return fault;
        add_results(&s, m);
    }
    FOR_EACH (w, l->windows)
        l->tiled |= w->tiled;
    FOR_EACH (w, l->windows) {
        FOR_AXES (axis, l->ragged && !fr_is_mapped(w) ? w->value->shape.rank : 0)
            if (w->frame.along[axis] == l->axis && (!axis || w->frame.stride[axis] % l->block[l->axis]))
                return "it is read at a scale that needs whole blocks in its reader's chunks";
        finish_window(&s, w);
        if (w->slides)
            l->warm_up = MAX(l->warm_up, (fr_box_size(w->needed, l->axis) - 1) / w->frame.stride[l->axis]);
    }
    return NULL;
}
