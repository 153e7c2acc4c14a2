/* Follows a shader's calls and branches, in the forms that glslang gives them. A known branch is taken. Any
 * other is written down, and its arms are followed in turn. */
#include "scheduler/codegen/flatten/walk.h"

#include <stdlib.h>
#include <string.h>

/* About two seconds and some hundred megabytes, and far more than any driver compiles in minutes. */
enum { MOST_STEPS = 1 << 24, MOST_IDS = 1 << 21 };

void fr_open_section(walker *w, open_section *s, uint32_t end)
{
    w->innermost = NEW(w->module->arena, section, .outer = w->innermost);
    *s = (open_section){w->innermost, end, w->module->code.count, .before = fr_knowledge(&w->memory)};
    w->of[end].ends_path = true;
    w->of[end].open = s;
}

static void store_result(walker *w, open_section *s)
{
    if (!s->result)
        return;
    if (!s->returned)
        s->returned = fr_new_variable(w->module, fr_type_id(w->module, s->result));
    fr_store(w->module, s->returned, s->result);
    s->result = 0;
}

void fr_write_exit(walker *w, uint32_t end)
{
    open_section *s = w->of[end].open;
    if (!s)
        return;
    store_result(w, s);
    s->exited = true;
    for (section *left = w->innermost; left != s->section->outer; left = left->outer)
        left->left = true;
    fr_append_needed(w->module, OP_EXIT, NULL, 0)->section = s->section;
}

/* Most sections have no exit, so the opening bracket is put in only when one turns out to. */
static void bracket_section(walker *w, open_section *s)
{
    module *m = w->module;
    instruction *opening = fr_append_needed(m, OP_SECTION, NULL, 0), **first = m->code.items + s->start;
    opening->section = s->section;
    memmove(first + 1, first, (size_t)(m->code.count - 1 - s->start) * sizeof *first);
    *first = opening;
    fr_append_needed(m, OP_END, NULL, 0);

    change *stores = NULL;
    fr_undo_changes(&w->memory, s->before, &stores);
    fr_forget_cells(&w->memory, stores);
}

uint32_t fr_close_section(walker *w, open_section *s, uint32_t reached)
{
    if (s->exited) {
        if (reached != s->end)
            fr_write_exit(w, reached);
        store_result(w, s);
        bracket_section(w, s);
    }
    w->innermost = s->section->outer;
    w->of[s->end].ends_path = false;
    w->of[s->end].open = NULL;
    return s->exited || !reached ? s->end : reached;
}

/* Returns the result, or 0 if there is none. */
static uint32_t follow_function(walker *w, const uint32_t *function, const uint32_t *arguments)
{
    const uint32_t caller = w->function, *at = function + WORD_COUNT(function);
    for (; OPCODE(at) == SpvOpFunctionParameter; at += WORD_COUNT(at), arguments++)
        w->of[at[2]] = w->of[*arguments].cells
                           ? w->of[*arguments]
                           : (meaning){fr_value_of(w, *arguments), .spelt = !w->of[*arguments].id};
    open_section body;
    fr_open_section(w, &body, w->function = function[2]);
    fr_close_section(w, &body, fr_follow(w, 0, at[1]));
    w->function = caller;
    return body.returned ? fr_load(w->module, body.returned) : body.result;
}

/* Returns where the arm ended. `stores` collects its stores. */
static uint32_t write_arm(walker *w, uint32_t from, uint32_t to, uint32_t merge, change **stores)
{
    const knowledge before = fr_knowledge(&w->memory);
    const uint32_t reached = fr_follow(w, from, to);
    if (reached != merge)
        fr_write_exit(w, reached);
    fr_undo_changes(&w->memory, before, stores);
    return reached;
}

/* Returns where the first arm ended. */
static uint32_t write_if(walker *w, uint32_t condition, uint32_t from, const uint32_t arms[2], uint32_t merge,
                         uint32_t control)
{
    change *stores = NULL;
    fr_append_needed(w->module, OP_IF, &condition, 1)->control = control;
    const uint32_t reached = write_arm(w, from, arms[0], merge, &stores);
    fr_append_needed(w->module, OP_ELSE, NULL, 0);
    write_arm(w, from, arms[1], merge, &stores);
    fr_append_needed(w->module, OP_END, NULL, 0);
    fr_forget_cells(&w->memory, stores);
    return reached;
}

/* Whether the selector has one of the values that lead to `label`, or for 0 to any label. */
static uint32_t match_cases(walker *w, const uint32_t *branch, uint32_t label)
{
    module *m = w->module;
    const uint32_t selector = fr_value_of(w, branch[1]);
    uint32_t any = fr_truth(m, false);
    for (int i = 3; i < WORD_COUNT(branch); i += 2) {
        if (label && branch[i + 1] != label)
            continue;
        const uint32_t number = fr_intern(m, SpvOpConstant, fr_type_id(m, selector), &branch[i], 1);
        any = TEST_THAT(m, SpvOpLogicalOr, any, TEST_THAT(m, SpvOpIEqual, selector, number));
    }
    return any;
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* A switch becomes an `if` for each case, in the order of the text, which is that of glslang's labels. */
static uint32_t follow_switch(walker *w, const uint32_t *branch, uint32_t merge)
{
    module *m = w->module;
    const int count = WORD_COUNT(branch) / 2;
    uint32_t *labels = NEW_ARRAY(m->arena, uint32_t, count);
    for (int i = 0; i < count; i++)
        w->of[labels[i] = branch[2 + 2 * i]].ends_path = true;
    qsort(labels, (size_t)count, sizeof *labels, compare_ids);

    open_section whole;
    fr_open_section(w, &whole, merge);
    uint32_t falls_in = fr_truth(m, false), left_for = 0, holds;
    for (int i = 0; i < count; i++) {
        if (labels[i] == merge || (i && labels[i] == labels[i - 1]))
            continue;
        w->of[labels[i]].ends_path = false;
        uint32_t enters = TEST_THAT(m, SpvOpLogicalOr, falls_in, match_cases(w, branch, labels[i]));
        if (labels[i] == branch[2])
            enters = TEST_THAT(m, SpvOpLogicalOr, enters,
                               TEST_THAT(m, SpvOpLogicalNot, match_cases(w, branch, 0)));
        const bool known = fr_is_known(m, enters, &holds);
        if (left_for || (known && !holds))
            continue;
        const uint32_t reached = known ? fr_follow(w, 0, labels[i])
                                       : write_if(w, enters, 0, (uint32_t[]){labels[i], merge}, merge, 0);
        const bool falls_out = reached && !w->of[reached].open;
        falls_in = falls_out ? enters : fr_truth(m, false);
        left_for = known && !falls_out ? reached : 0;
    }
    return fr_close_section(w, &whole, left_for);
}

/* Returns the block that comes next. */
static uint32_t follow_selection(walker *w, uint32_t *label, const uint32_t *merge)
{
    const uint32_t *branch = merge + WORD_COUNT(merge);
    if (OPCODE(branch) == SpvOpSwitch)
        return follow_switch(w, branch, merge[1]);
    uint32_t holds;
    if (fr_is_known(w->module, fr_value_of(w, branch[1]), &holds))
        return branch[holds ? 2 : 3];
    w->of[merge[1]].ends_path = true;
    write_if(w, fr_value_of(w, branch[1]), *label, branch + 2, merge[1], merge[2]);
    w->of[merge[1]].ends_path = false;
    *label = 0; /* each arm has set the phi */
    return merge[1];
}

/* Returns the block that comes next, or the function that returns. */
static uint32_t follow_block(walker *w, uint32_t *label)
{
    for (const uint32_t *at = w->module->source[*label] + 2; !w->stopped; at += WORD_COUNT(at)) {
        switch (OPCODE(at)) {
        case SpvOpBranch:
            return at[1];
        case SpvOpBranchConditional: /* without a merge: a loop's test, which goes to its end if it fails */
            w->tested = fr_value_of(w, at[1]);
            return at[3];
        case SpvOpSelectionMerge:
            return follow_selection(w, label, at);
        case SpvOpLoopMerge:
            return fr_follow_loop(w, *label, at);
        case SpvOpReturn:
        case SpvOpReturnValue:
            w->of[w->function].open->result = WORD_COUNT(at) > 1 ? fr_value_of(w, at[1]) : 0;
            return w->function;
        case SpvOpUnreachable:
            return 0;
        case SpvOpFunctionCall:
            w->of[at[2]].id = follow_function(w, w->module->source[at[3]], at + 4);
            break;
        case SpvOpPhi:
            w->of[at[2]].id = fr_load_cells(&w->memory, w->of[*label].cells, at[1]);
            w->of[*label].cells = NULL;
            break;
        default:
            fr_step(w, at);
        }
        if (++w->steps > MOST_STEPS || w->module->bound > MOST_IDS)
            fr_refuse(w, "it is too long once its functions are inlined and its loops unrolled; spread the "
                         "work over several kernels");
    }
    return 0;
}

/* A block's phi is a cell, which each edge into the block sets. glslang makes only one, for && or ||. */
static void set_phi(walker *w, uint32_t from, uint32_t to)
{
    const uint32_t *label = w->module->source[to], *phi = label + WORD_COUNT(label);
    if (OPCODE(phi) != SpvOpPhi)
        return;
    if (fr_part_count(w->module, phi[1]) || OPCODE(phi + WORD_COUNT(phi)) == SpvOpPhi) {
        fr_refuse(w, "this build's glslang has written a form of OpPhi that Freshet does not know");
        return;
    }
    if (!w->of[to].cells)
        w->of[to].cells = NEW_ARRAY(w->module->arena, cell, 1);
    for (int i = 3; i < WORD_COUNT(phi); i += 2)
        if (phi[i + 1] == from)
            fr_store_cells(&w->memory, w->of[to].cells, fr_value_of(w, phi[i]));
}

uint32_t fr_follow(walker *w, uint32_t from, uint32_t to)
{
    while (to && !w->stopped) {
        set_phi(w, from, to);
        if (w->of[to].ends_path)
            return to;
        from = to;
        to = follow_block(w, &from);
    }
    return 0;
}

/* In a survey the uniform block stands for the variable fr_given_values, which has the same members. */
static void share_given_values(walker *w)
{
    const uint32_t values = fr_find_global(w->module, "fr_given_values");
    FOR_EACH (global, w->module->globals)
        if (global->op == SpvOpVariable && global->operands[0] == SpvStorageClassUniform)
            w->of[global->id] = w->of[values];
}

walker *fr_walk(arena *a, const uint32_t *words, size_t count, const dialect *driver, table_list tables,
                const surveyor *surveying)
{
    const uint32_t ids = words[HEADER_BOUND];
    bool *stays = NEW_ARRAY(a, bool, ids);
    for (const arena_mark mark = fr_arena_mark(a);; fr_arena_rewind(a, mark)) {
        module *m = fr_read_module(a, words, count);
        m->driver = driver;
        m->tables = tables;
        m->cut_short = fr_find_global(m, "fr_cut_short");
        stays[m->cut_short] = true;
        walker *w = NEW(a, walker, m, {.module = m}, NEW_ARRAY(a, meaning, ids), stays, .surveyor = surveying,
                        .zero = fr_find_global(m, "fr_zero"));
        for (int i = 0, globals = m->globals.count; i < globals; i++) {
            const instruction *global = m->globals.items[i];
            if (global->op == SpvOpVariable && global->operands[0] == SpvStorageClassPrivate &&
                global->count == 1)
                fr_declare(w, global->id, m->by_id[global->type]->operands[1]);
        }
        if (surveying)
            share_given_values(w);
        follow_function(w, m->main, words);
        if (!w->stopped || m->refusal)
            return w;
    }
}
