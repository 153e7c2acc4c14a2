/* Places a group's stages, readers first. Each takes its frame and its cells from the reads of it, and brings
 * in the stages that it recomputes. */
#include "scheduler/plan/plan.h"

enum { SMALL_REACH = 25 }; /* cells; lavapipe takes minutes to compile a larger window with unknown indices */

typedef struct {
    const plan *plan;
    const group *group;
    const tiling *style;
    layout *layout;
    unsigned may_exchange; /* along these axes of the group */
    LIST(member) framed;   /* readers first */
    LIST(member) anywhere; /* the members without a frame, producers first */
} placer;

/* What a stage's readers within the group ask of it. */
typedef struct {
    const member *reader;
    bool dynamic, stored;
    bool stencil;      /* some read takes cells that neighbouring invocations need too */
    const input *rows; /* a read that looks outside the value along the walk, or NULL */
    bool rows_differ;  /* another does so with a different border */
    unsigned stopped;  /* the axes along which some read meets a border other than FR_WRAP */
} demand;

static member *new_member(const placer *pl, node *stage, bool borrowed)
{
    arena *a = pl->plan->arena;
    member *m = NEW(a, member, .stage = stage, .borrowed = borrowed,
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
    asked->reader = reader;
    asked->dynamic |= fr_is_dynamic(pl->plan, reader, index, f);
    FOR_AXES (axis, in->source->shape.rank) {
        if (fr_is_pinned(f, in->source->shape, axis) || !fr_looks_outside(in, axis))
            continue;
        *(in->border[axis] == FR_WRAP ? &m->extended : &asked->stopped) |= 1U << axis;
        m->border[axis] = in->border[axis];
        if (axis == pl->layout->axis) {
            asked->rows_differ |= asked->rows && asked->rows->border[axis] != in->border[axis];
            asked->rows = in;
        }
        asked->stencil |= in->lo[axis] || in->hi[axis];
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

static bool wants_frame(const placer *pl, const input *in);

/* A border commutes with a stage that works point by point. If all that it reads is loaded, it can therefore
 * take its readers' border along the walk by loading other rows, which costs nothing. */
static bool can_extend_rows(const placer *pl, const member *m, const demand *asked)
{
    bool can = m->slides && asked->rows && !asked->rows_differ &&
               m->border[pl->layout->axis] != FR_CONSTANT && fr_is_map(m->stage);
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

/* Where a member's readers need its block and more, it computes only the block, and the rest comes from the
 * neighbouring invocations. The apron grows to hold all the blocks that a stored one then depends on. */
static void leave_rim_to_neighbours(const placer *pl, member *m)
{
    layout *l = pl->layout;
    FOR_AXES (axis, m->stage->shape.rank) {
        const int along = m->frame.along[axis], stride = m->frame.stride[axis];
        if (!fr_has_rim(m->frame, m->stage->shape.rank, m->cells, axis, pl->may_exchange))
            continue;
        m->cells.lo[axis] = 0;
        m->cells.hi[axis] = stride - 1;
        l->exchanges |= 1U << along;
        l->apron[along][0] = MAX(l->apron[along][0], CEIL_DIV(-m->needed.lo[axis], stride));
        l->apron[along][1] = MAX(l->apron[along][1], m->needed.hi[axis] / stride);
    }
}

/* Settles a member whose readers are all linked, or returns why it cannot be. */
static const char *settle(placer *pl, member *m, const demand *asked)
{
    layout *l = pl->layout;
    if (asked->stencil && (!(pl->style->windows || pl->plan->options.shuffle) || asked->dynamic))
        return "its reader's offsets are not known when compiling; make them constants";

    m->slides = fr_frame_slides(l, m->frame, m->stage->shape.rank);
    if (m->slides)
        m->cells = fr_fresh_cells(l, m->frame, m->cells, m->needed);
    leave_rim_to_neighbours(pl, m);
    m->evaluations = MIN(m->evaluations, fr_box_cells(m->cells));
    m->extended |= can_extend_rows(pl, m, asked) ? 1U << l->axis : 0;
    extend_reads(pl, m);
    PUSH(pl->plan->arena, pl->framed, m);
    return NULL;
}

/* What recomputing a stage involves, together with all that it recomputes in turn. */
typedef struct {
    bool rearranges, meets_group;
} chain;

static void follow_chain(const placer *pl, const node *stage, chain *found)
{
    FOR_EACH (in, stage->inputs) {
        if (!in->source->shape.rank)
            continue;
        found->rearranges |= fr_rearranges(stage, in);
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
    return found.rearranges;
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
        member *m = new_member(pl, in->source->producer, true);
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
    bool repeated = !is_in_step(l, m) || m->extended;
    FOR_AXES (axis, FR_MAX_RANK)
        repeated |= m->needed.lo[axis] < 0 || m->needed.hi[axis] >= l->block[axis];
    return repeated;
}

static const char *place_stage(placer *pl, node *stage)
{
    layout *l = pl->layout;
    member *m = new_member(pl, stage, false);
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
        m->cells = asked.reader ? fr_box_union(m->cells, fr_block_cells(l)) : fr_block_cells(l);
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
    const bool shared = looping > 1 || pl->layout->sweep.active || pl->layout->block[0] > 1;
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
            if (m->stage == in->source->producer && m->borrowed)
                from->producer = m;
        if (from->producer)
            continue;
        from->producer = new_member(pl, in->source->producer, true);
        from->producer->anywhere = true;
        borrow_anywhere(pl, from->producer);
        PUSH(pl->plan->arena, pl->anywhere, from->producer);
    }
}

/* A rider takes the results of earlier riders from their variables. */
static void place_rider(placer *pl, node *stage)
{
    member *m = new_member(pl, stage, false);
    m->anywhere = true;
    FOR_EACH (earlier, pl->anywhere)
        for (int i = 0; i < stage->inputs.count && !earlier->borrowed; i++)
            if (stage->inputs.items[i]->source->producer == earlier->stage)
                m->routes[i].producer = earlier;
    borrow_anywhere(pl, m);
    PUSH(pl->plan->arena, pl->anywhere, m);
}

/* An apron runs every stage on cells that another workgroup stores, and partly on nonsense. So no stage may
 * do more than compute its results. A barrier also needs all invocations to take the same turns of the walk.
 */
static unsigned find_exchange_axes(const plan *p, const group *g, const tiling *style, const layout *l)
{
    const bool same_turns =
        l->axis > 1 || (l->sweep.lookback ? l->axis && l->workgroup[1] == 1 : l->walk == 1);
    bool pure = !(p->options.flags & FR_CHECKED) && same_turns && l->partners == 1;
    FOR_EACH (stage, g->stages)
        pure &=
            (fr_is_map(stage) || stage->sweep.lookback || stage->combines) && !stage->kernel->facts->loops;
    return pure ? style->exchanges & ~(l->sweep.active ? 1U << l->axis : 0) : 0;
}

const char *fr_place_members(const plan *p, const group *g, const tiling *style, layout *l)
{
    placer pl = {.plan = p,
                 .group = g,
                 .style = style,
                 .layout = l,
                 .may_exchange = find_exchange_axes(p, g, style, l)};
    const char *fault = NULL;
    FOR_EACH (stage, g->stages)
        if (!stage->notes->rides && (fault = place_stage(&pl, stage)))
            return fault;
    FOR_EACH (m, pl.framed)
        borrow_anywhere(&pl, m);
    FOR_EACH_BACK (stage, g->stages)
        if (stage->notes->rides)
            place_rider(&pl, stage);
    FOR_EACH (m, pl.anywhere)
        PUSH(p->arena, l->members, m);
    FOR_EACH_BACK (m, pl.framed)
        PUSH(p->arena, l->members, m);
    FOR_EACH (m, l->members)
        m->id = (int)(m_at - l->members.items);
    return check_loops(&pl);
}
