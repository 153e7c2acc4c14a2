/* Places a group's stages, readers first. Each takes its frame and its cells from the reads of it, and brings
 * in the stages that it recomputes. */
#include "scheduler/plan/plan.h"

enum {
    LIGHT_OPS = 2,
    SMALL_REACH = 25, /* cells; lavapipe takes minutes to compile a larger window with unknown indices */
};

typedef struct {
    const plan *plan;
    const group *group;
    const tiling *style;
    layout *layout;
    LIST(member) framed;   /* readers first */
    LIST(member) anywhere; /* the borrowed members without a frame, producers first */
} placer;

/* What a stage's readers within the group ask of it. */
typedef struct {
    const member *reader;
    bool several, dynamic, off_thread, stored;
    bool stencil;      /* some read takes cells that neighbouring invocations need too */
    bool across;       /* and does so across the rows that an invocation walks down */
    const input *rows; /* a read that looks above or below the value, or NULL */
    bool rows_differ;  /* another does so with a different border */
    unsigned stopped;  /* the axes along which some read meets a border other than FR_WRAP */
} demand;

static member *new_member(const placer *pl, node *stage, place where, bool borrowed)
{
    arena *a = pl->plan->arena;
    member *m = NEW(a, member, .stage = stage, .place = where, .borrowed = borrowed,
                    .routes = NEW_ARRAY(a, route, stage->inputs.count),
                    .windows = NEW_ARRAY(a, window *, stage->outputs.count));
    for (int i = 0; i < stage->inputs.count; i++)
        m->routes[i].read = stage->inputs.items[i];
    return m;
}

unsigned fr_dynamic_axes(const member *m, int index)
{
    const input *in = m->stage->inputs.items[index];
    unsigned constant = 0, axes = 0;
    FOR_AXES (axis, m->stage->shape.rank)
        constant |= (unsigned)(m->frame.along[axis] == NO_AXIS) << axis;
    FOR_AXES (axis, in->source->shape.rank) {
        const bool dynamic = in->access == FR_POINT
                                 ? !fr_is_static(in->map[axis])
                                 : m->stage->kernel->facts->uses[index].at[axis].varies & ~constant;
        axes |= (unsigned)dynamic << axis;
    }
    return axes;
}

/* A shuffle lets small reaches into registers all the same, to show that the answer does not change. */
bool fr_is_dynamic(const plan *p, const member *m, int index, frame source)
{
    const input *in = m->stage->inputs.items[index];
    bool dynamic = false;
    FOR_AXES (axis, in->source->shape.rank)
        dynamic |= fr_dynamic_axes(m, index) >> axis & 1 && !fr_is_pinned(source, in->source->shape, axis);
    return dynamic && (!p->options.shuffle || fr_box_cells(fr_need(in, source, (box){0})) > SMALL_REACH);
}

/* Whether fusion keeps to reads that follow their reader element for element. Slabs need that along the
 * slowest axis, and a checked program must not evaluate a kernel anywhere but at its own positions. */
static bool keeps_in_step(const plan *p)
{
    return p->layered || p->options.flags & FR_CHECKED;
}

static const char *check_wrap(const placer *pl, const member *reader, const input *in, frame f, int axis)
{
    const bool wraps = in->border[axis] == FR_WRAP && fr_looks_outside(in, axis);
    if (!wraps)
        return reader->extended >> axis & 1 ? "its reader meets two kinds of border along one axis" : NULL;
    const bool slowest = axis == in->source->shape.rank - 1;
    const bool in_step =
        in->aligned && f.along[axis] == axis && fr_same_domain(in->source->shape, pl->layout->shape);
    return !in_step || (pl->plan->layered && slowest) || pl->plan->options.flags & FR_CHECKED
               ? "a read wraps around it"
               : NULL;
}

/* Why the source of a read cannot be computed within the group, or NULL and its frame. */
static const char *check_read(const placer *pl, const member *reader, const input *in, frame *f)
{
    const node *producer = in->source->producer;
    const int index = fr_output_index(producer, in->source);
    if (index < 0 || producer->outputs.items[index]->mode != WRITE_EACH || in->access == FR_LINEAR ||
        (in->access == FR_GATHER && !fr_is_map(reader->stage)))
        return "it is gathered";
    if (!in->source->shape.rank && reader->stage->shape.rank)
        return "its reader has another shape";
    if (!in->aligned && in->source->shape.rank && (reader->extended || reader->stage->sweep.lookback))
        return "its reader looks beyond its own ends";
    const char *fault = fr_follow_read(reader, in, f);
    for (int axis = 0; axis < in->source->shape.rank && !fault; axis++) {
        if (fr_is_pinned(*f, in->source->shape, axis))
            continue;
        fault = fr_is_bounded(in, axis) && f->along[axis] >= 0
                    ? check_wrap(pl, reader, in, *f, axis)
                    : "its reader's size does not follow from its own, so the reader may look far beyond its "
                      "edge; derive that size with fr_size_of and fr_extent";
    }
    return fault;
}

static void note_read(const placer *pl, member *m, member *reader, int index, frame f, demand *asked)
{
    const input *in = reader->routes[index].read;
    const box needed = fr_need(in, f, reader->needed), cells = fr_need(in, f, reader->cells);
    const double taps = reader->stage->kernel->facts->uses[index].taps;
    reader->routes[index].producer = m;
    m->frame = f;
    m->needed = asked->reader ? fr_box_union(m->needed, needed) : needed;
    m->cells = asked->reader ? fr_box_union(m->cells, cells) : cells;
    m->evaluations += reader->evaluations * taps;
    asked->several |= (asked->reader && asked->reader != reader) || taps > 1;
    asked->reader = reader;
    asked->dynamic |= fr_is_dynamic(pl->plan, reader, index, f);
    asked->off_thread |= reader->place != PLACE_THREAD;
    asked->across |= reader->for_each_tap;
    asked->stencil |= reader->for_each_tap;
    FOR_AXES (axis, in->source->shape.rank) {
        if (fr_is_pinned(f, in->source->shape, axis) || !fr_looks_outside(in, axis))
            continue;
        const bool reaches = in->lo[axis] || in->hi[axis];
        *(in->border[axis] == FR_WRAP ? &m->extended : &asked->stopped) |= 1U << axis;
        m->border[axis] = in->border[axis];
        if (axis == 1) {
            asked->rows_differ |= asked->rows && asked->rows->border[1] != in->border[1];
            asked->rows = in;
        }
        asked->stencil |= reaches;
        asked->across |= reaches && axis != 1;
    }
}

static const char *link_readers(const placer *pl, member *m, demand *asked)
{
    FOR_EACH (reader, pl->framed) {
        for (int i = 0; i < reader->stage->inputs.count; i++) {
            const input *in = reader->routes[i].read;
            if (in->source->producer != m->stage || reader->routes[i].producer)
                continue;
            frame f;
            const char *fault = check_read(pl, reader, in, &f);
            if (!fault && (asked->reader || asked->stored) &&
                !fr_same_frame(f, m->frame, m->stage->shape.rank))
                fault = asked->stored ? "another dispatch reads it too, and this one sees it at another scale"
                                      : "its readers see it at different scales";
            if (fault && !fr_is_recomputed(in, reader->borrowed))
                return fault;
            if (!fault)
                note_read(pl, m, reader, i, f, asked);
        }
    }
    return m->extended & asked->stopped ? "its readers have different borders; give them the same one" : NULL;
}

/* Whether a stage does next to nothing to what the group's other stages make. */
static bool is_light(const placer *pl, const node *stage)
{
    bool light = fr_is_map(stage) && stage->kernel->facts->ops <= LIGHT_OPS;
    FOR_EACH (in, stage->inputs)
        light &= in->access == FR_POINT &&
                 (!in->source->shape.rank || CONTAINS(pl->group->stages, in->source->producer));
    return light;
}

/* Neighbouring invocations should read neighbouring words, so a transposed read goes through a tile. */
static bool turns_in_tile(const placer *pl, const node *stage)
{
    return pl->style->tiles && !pl->layout->sweep.active && fr_is_map(stage) && fr_transposed_axis(stage);
}

static place choose_place(const placer *pl, const node *stage, const demand *asked)
{
    const plan *p = pl->plan;
    const bool few_tiles = pl->style->few_tiles;
    const bool tiles = pl->style->tiles &&
                       (!p->options.shuffle || fr_shuffled(p, stage->outputs.items[0]->value->id, 6) % 3);
    const bool slides = few_tiles && !asked->across && !asked->dynamic;
    if (turns_in_tile(pl, stage))
        return PLACE_WORKGROUP;
    if (!asked->off_thread && (!asked->stencil || !tiles || slides))
        return PLACE_THREAD;
    const bool read_once = !asked->several && !asked->stencil;
    return !asked->stored && (read_once || (few_tiles && is_light(pl, stage))) ? PLACE_INLINE
                                                                               : PLACE_WORKGROUP;
}

static bool wants_frame(const placer *pl, const input *in);

/* A border commutes with a stage that works point by point. If all that it reads is loaded, it can therefore
 * take its readers' border along y by loading other rows, which costs nothing. */
static bool can_extend_rows(const placer *pl, const member *m, const demand *asked)
{
    bool can =
        m->slides && asked->rows && !asked->rows_differ && m->border[1] != FR_CONSTANT && fr_is_map(m->stage);
    FOR_EACH (in, m->stage->inputs) {
        if (!in->source->shape.rank || (fr_is_uniform(in->source) && !in->aligned))
            continue;
        can = can && in->aligned && in->access == FR_POINT &&
              !CONTAINS(pl->group->stages, in->source->producer) &&
              !(fr_is_recomputed(in, m->borrowed) && wants_frame(pl, in));
    }
    return can;
}

/* What an extended member reads in step with its cells has to be extended in the same way. */
static void extend_reads(const placer *pl, member *m)
{
    for (int i = 0; i < m->stage->inputs.count && m->extended; i++) {
        input *read = CLONE(pl->plan->arena, m->routes[i].read);
        FOR_AXES (axis, read->aligned ? read->source->shape.rank : 0) {
            if (m->extended >> axis & 1 && !fr_looks_outside(read, axis)) {
                read->border[axis] = m->border[axis];
                /* A source that wraps may be computed, and is then extended in turn. Any other is loaded. */
                read->before[axis] = read->beyond[axis] = m->border[axis] == FR_WRAP ? 1 : UNBOUNDED;
            }
        }
        m->routes[i].read = read;
    }
}

/* Settles a member whose readers are all linked, or returns why it cannot be. */
static const char *settle(placer *pl, member *m, const demand *asked)
{
    layout *l = pl->layout;
    const node *stage = m->stage;
    m->place = choose_place(pl, stage, asked);
    m->for_each_tap = m->place == PLACE_INLINE && (asked->stencil || asked->several);
    const bool windows = pl->style->windows || pl->style->few_tiles || pl->plan->options.shuffle;
    if (m->place == PLACE_THREAD && asked->stencil && (!windows || asked->dynamic))
        return "its reader's offsets are not known when compiling; make them constants";
    if (m->place != PLACE_THREAD && l->sweep.active)
        return "a sweep has no tiles";

    m->slides = m->place == PLACE_THREAD && fr_frame_slides(l, m->frame, stage->shape.rank);
    if (m->slides || m->place != PLACE_THREAD)
        m->cells = fr_fresh_cells(m->needed, m->frame, m->slides);
    m->evaluations = MIN(m->evaluations, fr_box_cells(m->cells));
    m->fastest = turns_in_tile(pl, stage) ? fr_transposed_axis(stage) : 0;
    l->tiled |= m->place == PLACE_WORKGROUP;
    m->extended |= can_extend_rows(pl, m, asked) ? FR_Y : 0;
    extend_reads(pl, m);
    PUSH(pl->plan->arena, pl->framed, m);
    return NULL;
}

/* What recomputing a stage involves, together with all that it recomputes in turn. */
typedef struct {
    bool rearranges, transposes, computes, meets_group;
} chain;

static void follow_chain(const placer *pl, const node *stage, chain *found)
{
    found->transposes |= turns_in_tile(pl, stage);
    FOR_EACH (in, stage->inputs) {
        if (!in->source->shape.rank)
            continue;
        found->rearranges |= fr_rearranges(stage, in);
        found->computes |= in->aligned;
        if (fr_is_recomputed(in, true))
            follow_chain(pl, in->source->producer, found);
        else
            found->meets_group |= CONTAINS(pl->group->stages, in->source->producer);
    }
}

/* A recomputed stage needs a frame to read the group's own stages, and gains by one where its cells share
 * their sources. Otherwise it is simpler without, and rows keep its loads wide. */
static bool wants_frame(const placer *pl, const input *in)
{
    chain found = {0};
    follow_chain(pl, in->source->producer, &found);
    if (found.meets_group || pl->layout->minimal)
        return found.meets_group;
    if (pl->plan->options.shuffle)
        return fr_shuffled(pl->plan, in->source->id, 7) % 3;
    const bool cached = pl->style->tiles && in->access != FR_POINT && !found.computes;
    return found.transposes || (found.rearranges && !cached);
}

static void borrow_framed(placer *pl, member *reader)
{
    for (int i = 0; i < reader->stage->inputs.count; i++) {
        const input *in = reader->routes[i].read;
        frame f;
        if (!in->source->shape.rank || !fr_is_recomputed(in, reader->borrowed) || reader->extended ||
            (in->aligned && CONTAINS(pl->group->stages, in->source->producer)) || !wants_frame(pl, in) ||
            check_read(pl, reader, in, &f))
            continue;
        member *m = new_member(pl, in->source->producer, PLACE_THREAD, true);
        demand asked = {0};
        note_read(pl, m, reader, i, f, &asked);
        if (m->extended || settle(pl, m, &asked))
            reader->routes[i].producer = NULL;
        else
            borrow_framed(pl, m);
    }
}

static bool is_in_step(const layout *l, const member *m)
{
    return fr_same_domain(m->stage->shape, l->shape) && fr_same_frame(m->frame, l->frame, l->shape.rank);
}

/* Whether the member is evaluated at positions other than the block's own, or more than once at them. */
static bool is_repeated(const layout *l, const member *m)
{
    bool repeated = m->place != PLACE_THREAD || !is_in_step(l, m) || m->extended;
    FOR_AXES (axis, FR_MAX_RANK)
        repeated |= m->needed.lo[axis] < 0 || m->needed.hi[axis] >= l->block[axis];
    return repeated;
}

static const char *place_stage(placer *pl, node *stage)
{
    layout *l = pl->layout;
    member *m = new_member(pl, stage, PLACE_THREAD, false);
    demand asked = {0};
    FOR_EACH (out, stage->outputs)
        asked.stored |= CONTAINS(l->stores, out->value) || CONTAINS(l->stores, out->last);
    m->frame = l->frame;
    const char *fault = link_readers(pl, m, &asked);
    if (fault)
        return fault;
    if (asked.stored || !asked.reader || !fr_is_map(stage)) {
        if (!is_in_step(l, m))
            return "its reader has another shape";
        m->needed = asked.reader ? fr_box_union(m->needed, fr_block_cells(l)) : fr_block_cells(l);
        m->cells = m->needed;
        m->evaluations = fr_box_cells(m->cells);
    }
    if (!is_in_step(l, m) && keeps_in_step(pl->plan))
        return "its reader has another shape";
    if ((fault = settle(pl, m, &asked)))
        return fault;

    const bool runs = stage->sweep.lookback && !m->extended &&
                      (l->slides || fr_box_size(m->needed, l->axis) == l->block[l->axis]);
    if (is_repeated(l, m) && !runs && (!fr_is_map(stage) || stage->kernel->facts->loops))
        return "it must run exactly once for each element";
    const int slowest = MAX(l->shape.rank - 1, 0);
    l->holds_layers |= !is_in_step(l, m) || (m->extended >> slowest && m->border[slowest] == FR_WRAP);
    borrow_framed(pl, m);
    return NULL;
}

/* A kernel's loops get all the iterations that the driver allows an invocation, as they would unfused. */
static const char *check_loops(const placer *pl)
{
    int looping = 0;
    FOR_EACH (stage, pl->group->stages)
        looping += stage->kernel->facts->loops;
    const bool shared =
        looping > 1 || pl->layout->sweep.active || pl->layout->tiled || pl->layout->block[0] > 1;
    return looping && shared && pl->group->stages.count > 1
               ? "a kernel with loops keeps its invocation to itself; give its loops short, constant bounds"
               : NULL;
}

static void borrow_anywhere(placer *pl, member *reader)
{
    for (int i = 0; i < reader->stage->inputs.count; i++) {
        const input *in = reader->stage->inputs.items[i];
        route *from = &reader->routes[i];
        if (from->producer || !fr_is_recomputed(in, reader->borrowed))
            continue;
        FOR_EACH (m, pl->anywhere)
            if (m->stage == in->source->producer)
                from->producer = m;
        if (from->producer)
            continue;
        from->producer = new_member(pl, in->source->producer, PLACE_INLINE, true);
        from->producer->anywhere = true;
        borrow_anywhere(pl, from->producer);
        PUSH(pl->plan->arena, pl->anywhere, from->producer);
    }
}

static void size_tile(const layout *l, member *m)
{
    FOR_AXES (axis, m->stage->shape.rank) {
        const int along = m->frame.along[axis];
        if (along >= 0)
            m->cells.hi[axis] += (fr_tile_size(l, along) / l->block[along] - 1) * m->frame.stride[axis];
    }
    for (int i = 0; i < m->stage->inputs.count; i++) {
        const member *producer = m->routes[i].producer;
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
    FOR_EACH (m, pl.framed)
        borrow_anywhere(&pl, m);
    FOR_EACH (m, pl.anywhere)
        PUSH(p->arena, l->members, m);
    FOR_EACH_BACK (m, pl.framed) {
        PUSH(p->arena, l->members, m);
        if (m->place != PLACE_THREAD)
            size_tile(l, m);
    }
    FOR_EACH (m, l->members)
        m->id = (int)(m_at - l->members.items);
    return check_loops(&pl);
}
