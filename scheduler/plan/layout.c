/* Places a group's stages and sizes their windows and tiles, by running fr_need back from what is stored. */
#include "scheduler/plan/plan.h"

enum { LIGHT_OPS = 2, SMALL_REACH = 25 };

typedef struct {
    const plan *plan;
    const group *group;
    const tiling *style;
    layout *layout;
    LIST(member) fused;      /* readers first */
    LIST(member) recomputed; /* producers first */
} placer;

/* What a stage's readers within the group ask of it. */
typedef struct {
    const member *reader;
    bool several, stencil, dynamic, off_thread, stored;
    bool across; /* some stencil reaches across the rows that an invocation walks down */
} demand;

static member *new_member(const placer *pl, node *stage, place where)
{
    arena *a = pl->plan->arena;
    return NEW(a, member, .stage = stage, .place = where, .feeds = NEW_ARRAY(a, feed, stage->inputs.count),
               .windows = NEW_ARRAY(a, window *, stage->outputs.count));
}

static bool has_reach(const input *in, int axis)
{
    return in->lo[axis] || in->hi[axis];
}

/* Whether an input is kept out of registers because its offsets are computed at run time. A shuffle lets
 * small reaches in, to show that the answer is the same; a large one takes lavapipe minutes to compile. */
static bool is_dynamic(const plan *p, const node *stage, int index)
{
    const input *in = stage->inputs.items[index];
    return stage->kernel->uses[index].dynamic &&
           (!p->options.shuffle || fr_box_cells(fr_need(in, (box){0})) > SMALL_REACH);
}

static const char *read_fault(const member *producer, const input *in)
{
    const int index = fr_output_index(producer->stage, in->source);
    if (in->access > FR_STENCIL || index < 0 || producer->stage->outputs.items[index]->mode != WRITE_EACH)
        return "it is gathered";
    if (has_reach(in, 3))
        return "a stencil reaches along its fourth axis";
    FOR_AXES (axis, FR_MAX_RANK)
        if (in->border[axis] == FR_WRAP)
            return "a stencil wraps around it";
    return NULL;
}

static const char *link_readers(const placer *pl, member *m, demand *asked)
{
    FOR_EACH (out, m->stage->outputs)
        asked->stored |= CONTAINS(pl->layout->stores, out->value);
    FOR_EACH (reader, pl->fused) {
        for (int i = 0; i < reader->stage->inputs.count; i++) {
            const input *in = reader->stage->inputs.items[i];
            if (in->source->producer != m->stage)
                continue;
            const char *fault = read_fault(m, in);
            if (fault && fr_is_recomputed(in, false))
                continue;
            if (fault)
                return fault;
            reader->feeds[i].producer = m;
            m->halo = fr_box_union(m->halo, fr_need(in, reader->halo));
            asked->several |= asked->reader && asked->reader != reader;
            asked->reader = reader;
            asked->across |= has_reach(in, 0) || has_reach(in, 2) || reader->for_each_tap;
            asked->stencil |= asked->across || has_reach(in, 1);
            asked->dynamic |= is_dynamic(pl->plan, reader->stage, i);
            asked->off_thread |= reader->place != PLACE_THREAD;
        }
    }
    return NULL;
}

/* Whether a stage does next to nothing to what the group's other stages make. */
static bool is_light(const placer *pl, const node *stage)
{
    bool light = fr_is_map(stage) && stage->kernel->ops <= LIGHT_OPS;
    FOR_EACH (in, stage->inputs)
        light &= in->access == FR_POINT &&
                 (!in->source->shape.rank || CONTAINS(pl->group->stages, in->source->producer));
    return light;
}

/* A lean tiling spares shared memory: it keeps columns in registers, and recomputes light stages. */
static place choose_place(const placer *pl, const node *stage, const demand *asked)
{
    const plan *p = pl->plan;
    const bool lean = pl->style->lean;
    const bool tiles = pl->style->tiles &&
                       (!p->options.shuffle || fr_shuffled(p, stage->outputs.items[0]->value->id, 6) % 3);
    const bool slides = lean && !asked->across && !asked->dynamic;
    if (!asked->off_thread && (!asked->stencil || !tiles || slides))
        return PLACE_THREAD;
    const bool read_once = !asked->several && !asked->stencil;
    return !asked->stored && (read_once || (lean && is_light(pl, stage))) ? PLACE_INLINE : PLACE_WORKGROUP;
}

static const char *place_stage(placer *pl, node *stage)
{
    const plan *p = pl->plan;
    member *m = new_member(pl, stage, PLACE_THREAD);
    demand asked = {0};
    const char *fault = link_readers(pl, m, &asked);
    if (fault)
        return fault;
    m->place = choose_place(pl, stage, &asked);
    m->for_each_tap = m->place == PLACE_INLINE && (asked.stencil || asked.several);
    const bool windows = pl->style->windows || pl->style->lean || p->options.shuffle;
    if (m->place == PLACE_THREAD && asked.stencil && (!windows || asked.dynamic))
        return "its reader's offsets are not known when compiling";

    const bool repeated = m->place != PLACE_THREAD || fr_box_cells(m->halo) > 1;
    const layout *l = pl->layout;
    const bool runs = stage->sweep.lead && (l->slides || fr_box_size(m->halo, l->axis) == 1);
    if (repeated && !runs && (!fr_is_map(stage) || stage->kernel->loops))
        return "it must run exactly once for each element";
    if (m->place != PLACE_THREAD && l->sweep.active)
        return "a sweep has no tiles";
    pl->layout->tiled |= m->place == PLACE_WORKGROUP;
    PUSH(p->arena, pl->fused, m);
    return NULL;
}

/* A kernel's loops get all the iterations that the driver allows an invocation, as they would unfused. */
static const char *check_loops(const placer *pl)
{
    int looping = 0;
    FOR_EACH (m, pl->fused)
        looping += m->stage->kernel->loops;
    const bool shared =
        looping > 1 || pl->layout->sweep.active || pl->layout->tiled || pl->layout->block[0] > 1;
    return looping && shared && pl->fused.count > 1 ? "a kernel with loops keeps its invocation to itself"
                                                    : NULL;
}

static void link_recomputed(placer *pl, member *reader, bool nested)
{
    for (int i = 0; i < reader->stage->inputs.count; i++) {
        const input *in = reader->stage->inputs.items[i];
        feed *from = &reader->feeds[i];
        if (from->producer || !fr_is_recomputed(in, nested))
            continue;
        FOR_EACH (m, pl->recomputed)
            if (m->stage == in->source->producer)
                from->producer = m;
        if (from->producer)
            continue;
        from->producer = new_member(pl, in->source->producer, PLACE_INLINE);
        from->producer->borrowed = true;
        link_recomputed(pl, from->producer, true);
        PUSH(pl->plan->arena, pl->recomputed, from->producer);
    }
}

static window *new_window(const placer *pl, value *v, member *producer)
{
    layout *l = pl->layout;
    window *w = NEW(pl->plan->arena, window, .id = l->windows.count, .value = v, .producer = producer);
    PUSH(pl->plan->arena, l->windows, w);
    return w;
}

/* A window takes its readers' border in place, so they must agree on it, except that each reader of a
 * computed window applies its own along a sliding axis. */
static bool can_share(const layout *l, const window *w, const input *in)
{
    return in->access == FR_POINT || !w->bordered ||
           fr_same_border(w->bordered, in, w->producer && l->slides ? 1 : -1);
}

static window *loaded_window(const placer *pl, const member *reader, int index)
{
    const input *in = reader->stage->inputs.items[index];
    const member *producer = reader->feeds[index].producer;
    const bool dynamic = is_dynamic(pl->plan, reader->stage, index);
    if (!fr_is_aligned(in) || (producer && !producer->borrowed) || has_reach(in, 3) ||
        (in->access == FR_STENCIL && (!pl->style->windows || dynamic)))
        return NULL;
    FOR_EACH (w, pl->layout->windows)
        if (w->value == in->source && !w->producer && can_share(pl->layout, w, in))
            return w;
    window *w = new_window(pl, in->source, NULL);
    w->recomputed = reader->feeds[index].producer;
    return w;
}

static const char *give_windows(const placer *pl, member *m)
{
    const layout *l = pl->layout;
    m->cells = fr_block_cells(l, m->halo);
    for (int i = 0; i < m->stage->inputs.count; i++) {
        const input *in = m->stage->inputs.items[i];
        const member *producer = m->feeds[i].producer;
        window *w = m->feeds[i].window = producer && producer->place == PLACE_THREAD
                                             ? producer->windows[fr_output_index(producer->stage, in->source)]
                                             : loaded_window(pl, m, i);
        if (!w)
            continue;
        if (!can_share(l, w, in))
            return "its readers have different borders";
        w->halo = fr_box_union(w->halo, fr_need(in, m->halo));
        w->reach = fr_box_union(w->reach, fr_need(in, (box){0}));
        w->kept = w->read ? fr_box_union(w->kept, fr_need(in, m->cells)) : fr_need(in, m->cells);
        w->read = true;
        if (in->access == FR_STENCIL)
            w->bordered = fr_merge_borders(pl->plan->arena, w->bordered, in);
    }
    for (int i = 0; i < m->stage->outputs.count; i++)
        if (m->stage->outputs.items[i]->mode == WRITE_EACH)
            m->windows[i] = new_window(pl, m->stage->outputs.items[i]->value, m);
    return NULL;
}

static void size_window(arena *a, layout *l, window *w)
{
    const box halo = w->producer ? w->producer->halo : w->halo;
    w->fresh = fr_block_cells(l, halo);
    w->kept = w->read ? fr_box_union(w->kept, w->fresh) : w->fresh;
    if (w->producer && CONTAINS(l->stores, w->value))
        w->kept = fr_box_union(w->kept, fr_block_cells(l, (box){0}));
    if (l->slides)
        l->warm_up = MAX(l->warm_up, CEIL_DIV(fr_box_size(halo, 1) - 1, l->block[1]));
    const bool wraps = w->bordered && w->bordered->border[0] == FR_WRAP;
    if (!w->producer && !wraps)
        w->row = fr_plan_row(
            a, l, (row){w->value, w->fresh.lo[0], w->fresh.hi[0], true, .producer = w->recomputed});
}

static void size_tile(const layout *l, member *m)
{
    m->cells = m->halo;
    FOR_AXES (axis, FR_MAX_RANK)
        m->cells.hi[axis] += fr_tile_size(l, axis) - 1;
    for (int i = 0; i < m->stage->inputs.count; i++) {
        const member *producer = m->feeds[i].producer;
        if (producer)
            m->level = MAX(m->level, producer->level + (producer->place == PLACE_WORKGROUP));
    }
}

const char *fr_place_members(const plan *p, const group *g, const tiling *style, layout *l)
{
    placer pl = {.plan = p, .group = g, .style = style, .layout = l};
    const char *fault = NULL;
    FOR_EACH (stage, g->stages)
        if ((fault = place_stage(&pl, stage)))
            return fault;
    FOR_EACH (m, pl.fused)
        link_recomputed(&pl, m, false);
    FOR_EACH (m, pl.recomputed)
        PUSH(p->arena, l->members, m);
    FOR_EACH_BACK (m, pl.fused) {
        PUSH(p->arena, l->members, m);
        if (m->place != PLACE_THREAD)
            size_tile(l, m);
        else if ((fault = give_windows(&pl, m)))
            return fault;
    }
    FOR_EACH (m, l->members)
        m->id = (int)(m_at - l->members.items);
    FOR_EACH (w, l->windows)
        size_window(p->arena, l, w);
    return check_loops(&pl);
}
