/* Follows a loop. One that is marked is unrolled, if all its tests turn out to be known. Any other is written
 * down with its test made before the first turn and at the end of each, whatever form it has in the text. */
#include "scheduler/codegen/flatten/walk.h"

#include <inttypes.h>

enum {
    MOST_UNROLLED_TURNS = 1 << 13,
    STEPS_PER_OPERATION = 40, /* of the walk, which a loop of work that folds away must not use up */
    FEW_TURNS = 16,           /* beyond which leaving early saves more than unrolling does */
    COUNTED_TURNS = 40,       /* by then, a counter that doubles has ended its loop */
};

/* Labels of the source. */
typedef struct {
    uint32_t header, merge;
    uint32_t test; /* 0 unless the test comes first */
    uint32_t body, next;
} loop;

/* The conditional branch that ends the test which starts at `label`, or NULL if a body starts there. */
static const uint32_t *find_test(const module *m, uint32_t label)
{
    for (const uint32_t *at = m->source[label];; at += WORD_COUNT(at)) {
        if (OPCODE(at) == SpvOpSelectionMerge)
            at = m->source[at[1]];
        else if (OPCODE(at) >= SpvOpBranch && OPCODE(at) <= SpvOpUnreachable)
            return OPCODE(at) == SpvOpBranchConditional ? at : NULL;
    }
}

/* Follows the source from `label`, and returns the condition that it ends in, or 0. */
static uint32_t follow_to_test(walker *w, uint32_t label)
{
    w->tested = 0;
    const uint32_t tested = fr_follow(w, 0, label) ? w->tested : 0;
    w->tested = 0;
    return tested;
}

static uint32_t first_test(walker *w, const loop *l)
{
    const uint32_t tested = l->test ? follow_to_test(w, l->test) : 0;
    return tested ? tested : fr_truth(w->module, true);
}

/* Follows one turn, and returns the test for another; or 0, if the path has `reached` the end of a section.
 */
static uint32_t follow_turn(walker *w, const loop *l, uint32_t *reached)
{
    open_section turn;
    fr_open_section(w, &turn, l->next);
    const uint32_t end = fr_close_section(w, &turn, fr_follow(w, 0, l->body));
    if (end != l->next) {
        *reached = end;
        return 0;
    }
    const uint32_t tested = follow_to_test(w, l->next);
    return tested ? tested : first_test(w, l);
}

static void keep_loop(walker *w, uint32_t header, loop_verdict why)
{
    if (w->surveyor && !w->stopped)
        w->surveyor->verdicts[header] = why;
    fr_let_stay(w, header);
}

/* How far a walk had come when a loop began, and what its turns have read since. */
typedef struct {
    int64_t work, steps;
    uint32_t constant_taps; /* when the present turn began */
    uint32_t first_turn;    /* what the first turn added to them */
    bool taps_move;         /* another turn has read at other constant offsets */
} progress;

static void note_turn(const walker *w, progress *so_far, int turn)
{
    const uint32_t added = w->constant_taps - so_far->constant_taps;
    so_far->constant_taps = w->constant_taps;
    so_far->first_turn = turn ? so_far->first_turn : added;
    so_far->taps_move |= added != so_far->first_turn;
}

/* In a survey: whether unrolling still pays after so many turns. It is worth losing an early exit for reads
 * whose offsets only then are constant. */
static loop_verdict judge(const walker *w, const open_section *whole, progress start, int turns)
{
    const int64_t budget = w->surveyor->longest_unroll;
    if (w->module->work - start.work > budget || w->steps - start.steps > budget * STEPS_PER_OPERATION)
        return LOOP_TOO_LONG;
    const bool exits = whole->section->left && turns > FEW_TURNS && !start.taps_move;
    return exits ? LOOP_EXITS : LOOP_UNROLLED;
}

/* `optional` says that a survey decides, and may leave the loop a loop. */
static uint32_t unroll(walker *w, const loop *l, const open_section *whole, bool optional)
{
    progress start = {w->module->work, w->steps, .constant_taps = w->constant_taps};
    const uint32_t outer = w->unrolling;
    if (optional)
        w->surveyor->verdicts[w->unrolling = l->header] = LOOP_UNROLLED;
    uint32_t reached = l->merge, tested = first_test(w, l), holds;
    for (int turns = 0; tested && !w->stopped; turns++) {
        const loop_verdict verdict = !fr_is_known(w->module, tested, &holds) ? LOOP_UNCOUNTED
                                     : turns > MOST_UNROLLED_TURNS           ? LOOP_TOO_LONG
                                     : optional                              ? judge(w, whole, start, turns)
                                                                             : LOOP_UNROLLED;
        if (verdict == LOOP_UNROLLED)
            tested = holds ? follow_turn(w, l, &reached) : 0;
        else
            keep_loop(w, l->header, verdict);
        note_turn(w, &start, turns);
    }
    w->unrolling = outer;
    return reached;
}

static void forget_variable(walker *w, uint32_t pointer)
{
    while (w->module->source[pointer])
        pointer = w->module->source[pointer][3];
    const meaning *whole = &w->of[pointer];
    for (int i = whole->cells ? fr_cell_count(w->module, whole->type) : 0; i > 0; i--)
        fr_forget_cell(&w->memory, &whole->cells[i - 1]);
}

/* Forgets each variable that the source stores to from `at` on, up to `end` or the end of its function. */
static void forget_stores(walker *w, const uint32_t *at, const uint32_t *end)
{
    for (; at != end && OPCODE(at) != SpvOpFunctionEnd; at += WORD_COUNT(at)) {
        if (fr_written_pointer(at))
            forget_variable(w, fr_written_pointer(at));
        if (OPCODE(at) == SpvOpFunctionCall && w->of[at[3]].scan != w->scans) {
            w->of[at[3]].scan = w->scans;
            forget_stores(w, w->module->source[at[3]], NULL);
        }
    }
}

/* glslang puts all of a loop's blocks between its header and its merge. */
static void forget_what_changes(walker *w, const loop *l)
{
    w->scans++;
    forget_stores(w, w->module->source[l->header], w->module->source[l->merge]);
}

/* How far apart the two sides of a loop's test were when it was last made, or 0 if that is not known. */
static int64_t gap_in_test(walker *w, const loop *l)
{
    enum { COMPARISON_WORDS = 5 };
    const uint32_t *branch = find_test(w->module, l->test), *comparison = branch - COMPARISON_WORDS;
    uint32_t a, b;
    if (w->stopped || WORD_COUNT(comparison) != COMPARISON_WORDS || comparison[2] != branch[1] ||
        OPCODE(comparison) < SpvOpIEqual || OPCODE(comparison) > SpvOpSLessThanEqual ||
        !fr_is_known(w->module, fr_value_of(w, comparison[3]), &a) ||
        !fr_is_known(w->module, fr_value_of(w, comparison[4]), &b))
        return 0;
    return imaxabs((int64_t)(int32_t)a - (int32_t)b);
}

/* For a survey: runs a `for` without its body, and extrapolates from the first turns. Returns -1 if the body
 * or the data have a say. The code that this leaves behind is never run. */
static int64_t count_turns(walker *w, const loop *l)
{
    const knowledge before = fr_knowledge(&w->memory);
    w->scans++;
    forget_stores(w, w->module->source[l->body], w->module->source[l->next]);
    int64_t turns = 0, gap = 0, stride = 0;
    uint32_t holds = true;
    for (; l->test && turns < COUNTED_TURNS && fr_is_known(w->module, first_test(w, l), &holds) && holds;
         turns++) {
        const int64_t now = gap_in_test(w, l);
        stride = gap - now;
        gap = now;
        follow_to_test(w, l->next);
    }
    const bool ended = !holds && fr_is_known(w->module, first_test(w, l), &holds);
    change *stores = NULL;
    fr_undo_changes(&w->memory, before, &stores);
    return ended ? turns : turns == COUNTED_TURNS && stride > 0 ? turns - 1 + CEIL_DIV(gap, stride) : -1;
}

static uint32_t write_loop(walker *w, const loop *l, open_section *whole)
{
    module *m = w->module;
    if (w->unrolling)
        keep_loop(w, w->unrolling, LOOP_AROUND_LOOP);
    if (w->surveyor && !w->stopped)
        whole->section->turns = count_turns(w, l);
    /* The first test then has the same form as the later ones, by which guards.c knows a counted loop. */
    forget_what_changes(w, l);
    const uint32_t first = first_test(w, l);
    forget_what_changes(w, l);

    const knowledge before = fr_knowledge(&w->memory);
    fr_append_needed(m, OP_LOOP, &first, 1)->section = whole->section;
    uint32_t reached = 0;
    w->loops++;
    const uint32_t again = follow_turn(w, l, &reached);
    w->loops--;
    if (again)
        fr_append_needed(m, OP_REPEAT, &again, 1);
    else
        fr_write_exit(w, reached);
    fr_append_needed(m, OP_END, NULL, 0);
    change *stores = NULL;
    fr_undo_changes(&w->memory, before, &stores);
    fr_forget_cells(&w->memory, stores);
    whole->exited = false; /* it has its brackets */
    return l->merge;
}

uint32_t fr_follow_loop(walker *w, uint32_t header, const uint32_t *merge)
{
    const uint32_t first = merge[WORD_COUNT(merge) + 1], *test = find_test(w->module, first);
    const loop l = {header, merge[1], test ? first : 0, test ? test[2] : first, merge[2]};
    open_section whole;
    fr_open_section(w, &whole, l.merge);
    w->of[header].ends_path = true;
    const bool optional = w->surveyor && merge[3] & SpvLoopControlDependencyLengthMask;
    const bool unrolls = (optional || merge[3] & SpvLoopControlUnrollMask) && !w->stays[header];
    const uint32_t reached = unrolls ? unroll(w, &l, &whole, optional) : write_loop(w, &l, &whole);
    w->of[header].ends_path = false;
    return fr_close_section(w, &whole, reached);
}
