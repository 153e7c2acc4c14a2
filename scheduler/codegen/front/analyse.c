/* Sums up a kernel's survey as the facts that the scheduler plans with. */
#include "scheduler/codegen/front/front.h"

#include <stdlib.h>
#include <string.h>

enum {
    INTERPOLATION_OPS = 6,   /* for each corner of a linear read */
    BRANCH_TANGLE = 24,      /* a driver takes as long over a branch as over so many operations */
    ARRAY_TANGLE = 2,        /* and this much longer over code that is mostly chains of selects */
    SHORT_ARRAY = 16,        /* numbers, which cost little to select among */
    LARGEST_SCALE = 1 << 12, /* beyond which a coordinate might overflow, and so not be affine */
};

typedef struct {
    arena *arena;
    const node *stage;
    kernel_facts *facts;
} analysis;

static const token *token_at(const analysis *an, int site)
{
    return &an->stage->kernel->tokens->items[site - 1];
}

static void remark(const analysis *an, int site, const char *sentence)
{
    const token *t = site ? token_at(an, site) : NULL;
    const char *part = !t || t->part == PART_BODY ? ""
                       : t->part == PART_START    ? " of its start"
                                                  : " of its helpers";
    const char *said = t ? fr_format(an->arena, "at line %d%s, %s", t->line, part, sentence) : sentence;
    FOR_EACH (earlier, an->facts->remarks)
        if (!strcmp(earlier, said))
            return;
    PUSH(an->arena, an->facts->remarks, said);
}

static const char *reach_name(arena *a, const input *in)
{
    text reach = {.arena = a};
    FOR_AXES (axis, in->source->shape.rank)
        fr_join(&reach, " x ", "%d..%d", in->lo[axis], in->hi[axis]);
    return reach.chars;
}

static const char *call_text(const analysis *an, int site)
{
    const token *name = token_at(an, site), *close = &an->stage->kernel->tokens->items[name[1].partner];
    text call = {.arena = an->arena};
    for (const token *t = name; t <= close; t++)
        fr_append(&call, "%s%s", t->text, fr_is(t, ",") ? " " : "");
    return call.chars;
}

static bool leaves_reach(const input *in, const tap *read, int axis)
{
    const tap_coordinate at = read->at[axis];
    return at.along == NO_AXIS && at.lo == at.hi && (at.lo < in->lo[axis] || at.lo > in->hi[axis]);
}

/* An offset beyond the reach is an error if the text spells it out. Any other is clamped, which a loop's
 * author is unlikely to want, so it earns a remark. Returns whether it did. */
static bool check_reach(const analysis *an, const input *in, const tap *read, bool remarked)
{
    arena *a = an->arena;
    text offsets = {.arena = a};
    bool beyond = false, spelt = false;
    FOR_AXES (axis, in->source->shape.rank) {
        beyond |= leaves_reach(in, read, axis);
        spelt |= leaves_reach(in, read, axis) && read->spelt[axis] && read->site;
    }
    if (!spelt && (!beyond || remarked || !read->count))
        return remarked;
    const char *remedy = fr_format(a, "widen the reach in fr_stencil(\"%s\", ...)", in->name);
    if (spelt)
        fr_kernel_error(a, an->stage, token_at(an, read->site)->part, token_at(an, read->site)->line,
                        fr_format(a, "reads %s, beyond its declared reach of %s", call_text(an, read->site),
                                  reach_name(a, in)),
                        remedy);
    FOR_AXES (axis, in->source->shape.rank)
        fr_join(&offsets, ", ", read->at[axis].varies ? "..." : "%d", read->at[axis].lo);
    remark(an, read->site,
           fr_format(
               a,
               "it reads %s(%s), beyond its declared reach of %s, and gets the nearest element within it; %s",
               in->name, offsets.chars, reach_name(a, in), remedy));
    return true;
}

/* A stencil's accessor clamps its argument, which is an offset and not a position. */
static tap_coordinate as_offset(const input *in, int axis, tap_coordinate at)
{
    const int lo = in->lo[axis], hi = in->hi[axis];
    if (at.along != NO_AXIS)
        at = (tap_coordinate){.lo = lo, .hi = hi, .varies = at.varies | (at.along >= 0 ? 1U << at.along : 0)};
    return (tap_coordinate){NO_AXIS, 1, 0, 1, MIN(MAX(at.lo, lo), hi), MIN(MAX(at.hi, lo), hi), at.varies};
}

static tap_coordinate anywhere(tap_coordinate a, tap_coordinate b)
{
    const unsigned followed = (a.along >= 0 ? 1U << a.along : 0) | (b.along >= 0 ? 1U << b.along : 0);
    return (tap_coordinate){ANYWHERE, 1, 0, 1, .varies = a.varies | b.varies | followed};
}

static tap_coordinate as_position(tap_coordinate at)
{
    if (at.along == ANYWHERE || abs(at.scale) > LARGEST_SCALE)
        return anywhere(at, at);
    if (at.along == NO_AXIS || !at.scale) {
        const int more = (int)fr_floor_div(at.offset, at.divisor);
        return (tap_coordinate){NO_AXIS, 1, 0, 1, at.lo + more, at.hi + more, at.varies};
    }
    return at;
}

/* A coordinate that covers both. */
static tap_coordinate hull(tap_coordinate a, tap_coordinate b)
{
    if (a.along != b.along || a.along == ANYWHERE || a.scale != b.scale || a.divisor != b.divisor)
        return anywhere(a, b);
    const int apart = b.offset - a.offset;
    a.lo = MIN(a.lo, b.lo + (int)fr_floor_div(apart, a.divisor));
    a.hi = MAX(a.hi, b.hi - (int)fr_floor_div(-apart, a.divisor));
    a.varies |= b.varies;
    return a;
}

static void sum_up_input(const analysis *an, int index, const survey *found)
{
    const input *in = an->stage->inputs.items[index];
    const int rank = in->source->shape.rank;
    usage *use = &an->facts->uses[index];
    bool remarked = false;
    FOR_AXES (axis, rank)
        use->at[axis] = in->access == FR_STENCIL ? as_offset(in, axis, (tap_coordinate){.along = NO_AXIS})
                                                 : (tap_coordinate){ANYWHERE, 1, 0, .divisor = 1};
    FOR_EACH (read, found->taps) {
        if (read->input != index)
            continue;
        remarked = in->access == FR_STENCIL && check_reach(an, in, read, remarked);
        FOR_AXES (axis, read->count > 0 ? rank : 0) {
            const tap_coordinate at = in->access == FR_STENCIL ? as_offset(in, axis, read->at[axis])
                                      : in->access == FR_GATHER
                                          ? as_position(read->at[axis])
                                          : (tap_coordinate){ANYWHERE, 1, 0, 1, 0, 0, VARIES_WITH_DATA};
            use->at[axis] = use->taps > 0 ? hull(use->at[axis], at) : at;
        }
        use->taps += read->count * (in->access == FR_LINEAR ? 1 << rank : 1);
    }
    if (in->access == FR_LINEAR)
        an->facts->ops += use->taps * INTERPOLATION_OPS;
    if (in->access == FR_POINT)
        use->taps = 1;
}

static void note_loop(const analysis *an, const surveyed_loop *loop)
{
    static const char *const remarks[] = {
        [LOOP_UNCOUNTED] =
            "a loop stays a loop, since its bounds are not constants; give it constant bounds, "
            "or make it a collective",
        [LOOP_TOO_LONG] = "a loop is too long to unroll; split the kernel, make the filter separable, or use "
                          "fr_window or fr_reduce",
        [LOOP_EXITS] = "a long loop that may end early stays a loop; if it seldom does, take the exit out",
        [LOOP_AROUND_LOOP] = NULL,
    };
    an->stage->kernel->tokens->items[loop->site - 1].unroll = loop->verdict == LOOP_UNROLLED;
    if (remarks[loop->verdict] && !an->stage->kernel->brief)
        remark(an, loop->site, remarks[loop->verdict]);
}

void fr_analyse_kernel(arena *a, const node *stage, const survey *found)
{
    kernel_facts *facts = stage->kernel->facts =
        NEW(a, kernel_facts, .ops = MAX(found->ops, 1), .multiplies = found->multiplies,
            .open_ended = found->open_ended && !stage->kernel->brief,
            .uses = NEW_ARRAY(a, usage, stage->inputs.count));
    const analysis an = {a, stage, facts};
    for (int i = 0; i < stage->inputs.count; i++)
        sum_up_input(&an, i, found);
    FOR_EACH (loop, found->loops)
        note_loop(&an, loop);
    FOR_EACH (table, found->tables)
        PUSH(a, facts->tables,
             NEW(a, lookup_table, fr_duplicate(a, table->words, (size_t)table->count * sizeof(uint32_t)),
                 table->count, -1));
    const bool indexes = found->indexed_cells > SHORT_ARRAY;
    facts->tangle = found->branches * BRANCH_TANGLE + (indexes ? ARRAY_TANGLE * found->ops : 0);
    if (indexes)
        remark(&an, 0,
               fr_format(a,
                         "an array of %d numbers is indexed at run time, so each access costs about as many "
                         "operations; index it by constants, or pack it into fewer words",
                         found->indexed_cells));
    /* An atomic on floats is a loop. */
    FOR_EACH (out, stage->outputs)
        facts->retries |= !found->has_loops && out->mode > WRITE_PUT && !fr_is_integer(out->value->type);
    facts->loops = found->has_loops || facts->retries;
}
