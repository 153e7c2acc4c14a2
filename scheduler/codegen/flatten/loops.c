/* Follows a loop. One that is marked is unrolled, if all its tests turn out to be known. Any other is written
 * down with its test made before the first turn and at the end of each, whatever form it has in the text. */
#include "scheduler/codegen/flatten/walk.h"

enum { MOST_UNROLLED_TURNS = 1 << 13 };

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

static uint32_t unroll(walker *w, const loop *l)
{
    uint32_t reached = l->merge, tested = first_test(w, l), holds;
    for (int turns = 0; tested && !w->stopped; turns++) {
        if (!fr_is_known(w->module, tested, &holds) || turns > MOST_UNROLLED_TURNS)
            fr_let_stay(w, l->header);
        else
            tested = holds ? follow_turn(w, l, &reached) : 0;
    }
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

static uint32_t write_loop(walker *w, const loop *l, open_section *whole)
{
    module *m = w->module;
    /* The first test then has the same form as the later ones, by which guards.c knows a counted loop. */
    forget_what_changes(w, l);
    const uint32_t first = first_test(w, l);
    forget_what_changes(w, l);

    const knowledge before = fr_knowledge(&w->memory);
    fr_append_needed(m, OP_LOOP, &first, 1)->section = whole->section;
    uint32_t reached = 0;
    const uint32_t again = follow_turn(w, l, &reached);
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
    const bool unrolls = merge[3] & SpvLoopControlUnrollMask && !w->stays[header];
    const uint32_t reached = unrolls ? unroll(w, &l) : write_loop(w, &l, &whole);
    w->of[header].ends_path = false;
    return fr_close_section(w, &whole, reached);
}
