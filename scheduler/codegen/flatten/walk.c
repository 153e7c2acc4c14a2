/* Follows a shader's control flow, in the forms that glslang gives it. A known branch is taken, which also
 * unrolls a marked loop; any other branch or loop is written down, and its parts followed in turn. */
#include "scheduler/codegen/flatten/walk.h"

/* Over all attempts: about a second, and a hundred megabytes. */
enum { MOST_STEPS = 1 << 23, MOST_IDS = 1 << 19 };

/* A function that is being inlined. */
typedef struct {
    uint32_t type, result; /* the type is 0 for void */
    int depth;             /* at which it can return */
    uint32_t branch;       /* the end of the branch that is open at that depth, or 0 for a loop */
    /* Within a branch that holds the rest of the function: where a return goes, and leaves its result. */
    uint32_t end;
    cell *cells;
} call;

static void follow(walker *w, call *inlined, uint32_t from, uint32_t to);

static void put(const walker *w, uint32_t op, const uint32_t *operands, int count)
{
    fr_append_code(w->module, op, 0, operands, count)->needed = true;
}

/* Writes a part of a construct, from its label to the jump that leaves it. `stores` collects its stores. */
static void write_part(walker *w, call *inlined, uint32_t label, uint32_t from, uint32_t to, change **stores)
{
    module *m = w->module;
    scope *outer = m->scope;
    const change *mark = w->memory.latest;
    m->scope = NEW(m->arena, scope, false);
    w->depth++;
    put(w, OP_LABEL, &label, 1);
    follow(w, inlined, from, to);
    w->depth--;
    m->scope->closed = true;
    m->scope = outer;
    fr_undo_changes(&w->memory, mark, stores);
}

/* A block's phi is a variable, which each edge into the block sets. glslang makes only one, for && or ||. */
static void set_phi(walker *w, uint32_t from, uint32_t to)
{
    const uint32_t *phi = w->module->source[to] + 2;
    if (OPCODE(phi) != OP_PHI)
        return;
    if (fr_part_count(w->module, phi[1]) || OPCODE(phi + WORD_COUNT(phi)) == OP_PHI) {
        w->outcome = GIVEN_UP;
        return;
    }
    if (!w->of[to].cells)
        w->of[to].cells = NEW(w->module->arena, cell, 0);
    for (int i = 3; i < WORD_COUNT(phi); i += 2)
        if (phi[i + 1] == from)
            fr_store_cells(&w->memory, w->of[to].cells, fr_value_of(w, phi[i]));
}

static void inline_call(walker *w, const uint32_t *words)
{
    const uint32_t *at = w->module->source[words[3]];
    call inlined = {.type = w->module->by_id[words[1]]->op == OP_TYPE_VOID ? 0 : words[1], .depth = w->depth};
    at += WORD_COUNT(at);
    for (int i = 4; OPCODE(at) == OP_PARAMETER; i++, at += WORD_COUNT(at))
        w->of[at[2]] = w->of[words[i]].cells ? w->of[words[i]] : (meaning){.id = fr_value_of(w, words[i])};
    follow(w, &inlined, 0, at[1]);
    w->of[words[2]].id = inlined.result;
}

static void write_selection(walker *w, call *inlined, uint32_t from, const uint32_t *merge, uint32_t end)
{
    const uint32_t *branch = merge + WORD_COUNT(merge);
    const uint32_t yes = fr_new_id(w->module), no = fr_new_id(w->module);
    change *stores = NULL;
    put(w, OP_SELECTION_MERGE, OPERANDS(end, merge[2]));
    put(w, OP_BRANCH_CONDITIONAL, OPERANDS(fr_value_of(w, branch[1]), yes, no));
    write_part(w, inlined, yes, from, branch[2], &stores);
    write_part(w, inlined, no, from, branch[3], &stores);
    fr_forget_cells(&w->memory, stores);
    put(w, OP_LABEL, &end, 1);
}

static void return_from(walker *w, call *inlined, uint32_t result)
{
    if (!inlined) {
        put(w, OP_RETURN, NULL, 0);
    } else if (inlined->depth != w->depth) {
        fr_let_stay(w, inlined->branch);
    } else if (inlined->end) {
        if (result)
            fr_store_cells(&w->memory, inlined->cells, result);
        put(w, OP_BRANCH, &inlined->end, 1);
    } else {
        inlined->result = result;
    }
}

/* Where an arm returns early, both arms go on to the end of the function. */
static void write_tails(walker *w, call *inlined, uint32_t from, const uint32_t *merge)
{
    module *m = w->module;
    call tail = {inlined->type, .depth = w->depth + 1, .end = fr_new_id(m)};
    tail.cells = NEW_ARRAY(m->arena, cell, tail.type ? fr_cell_count(m, tail.type) : 0);
    if (tail.type && fr_cell_count(m, tail.type) == MOST_CELLS)
        w->outcome = GIVEN_UP;
    w->tails++;
    write_selection(w, &tail, from, merge, tail.end);
    w->tails--;
    if (w->outcome == GOING)
        return_from(w, inlined, tail.type ? fr_load_cells(&w->memory, tail.cells, tail.type) : 0);
}

/* What a loop stores is known only after it has been followed, so it is written again until it relies on
 * nothing that it changes. */
static void write_loop(walker *w, call *inlined, uint32_t header, const uint32_t *merge)
{
    module *m = w->module;
    const uint32_t top = fr_new_id(m), body = fr_new_id(m), next = fr_new_id(m), end = fr_new_id(m);
    w->of[header].written = top;
    w->of[merge[1]].written = end;
    put(w, OP_BRANCH, &top, 1);
    put(w, OP_LABEL, &top, 1);
    put(w, OP_LOOP_MERGE, OPERANDS(end, next, merge[3] & (LOOP_UNROLL | LOOP_DONT_UNROLL)));
    put(w, OP_BRANCH, &body, 1);
    const int start = m->code.count;
    change *stores;
    do {
        m->code.items[m->code.count = start] = NULL;
        stores = NULL;
        w->of[merge[2]].written = next;
        write_part(w, inlined, body, header, merge[WORD_COUNT(merge) + 1], &stores);
        w->of[merge[2]].written = 0;
        write_part(w, inlined, next, 0, merge[2], &stores);
    } while (fr_forget_cells(&w->memory, stores) && w->outcome == GOING);
    w->of[header].written = w->of[merge[1]].written = 0;
    put(w, OP_LABEL, &end, 1);
}

/* The functions below return the block that comes next, or 0 if the path ends. */

static uint32_t enter_loop(walker *w, call *inlined, uint32_t header, const uint32_t *merge)
{
    const uint32_t *branch = merge + WORD_COUNT(merge);
    if (OPCODE(branch) != OP_BRANCH) {
        w->outcome = GIVEN_UP;
        return 0;
    }
    if (!(merge[3] & LOOP_UNROLL) || w->stays[header]) {
        if (inlined && inlined->depth == w->depth)
            inlined->branch = 0;
        write_loop(w, inlined, header, merge);
        return merge[1];
    }
    w->of[merge[1]] = w->of[merge[2]] = (meaning){.loop = header, .depth = w->depth};
    return branch[1];
}

/* A branch without a merge is a loop's test, and goes to the loop's end if it fails. */
static uint32_t test_loop(walker *w, const uint32_t *branch)
{
    const uint32_t condition = fr_value_of(w, branch[1]), end = w->of[branch[3]].written;
    uint32_t holds, onward = w->of[branch[2]].written;
    if (!end && fr_is_known(w->module, condition, &holds))
        return branch[holds ? 2 : 3];
    if (!end) {
        fr_let_stay(w, w->of[branch[3]].loop);
        return 0;
    }
    const bool repeats = onward;
    onward = repeats ? onward : fr_new_id(w->module);
    put(w, OP_BRANCH_CONDITIONAL, OPERANDS(condition, onward, end));
    if (!repeats)
        put(w, OP_LABEL, &onward, 1);
    return repeats ? 0 : branch[2];
}

static uint32_t choose(walker *w, call *inlined, uint32_t *block, const uint32_t *merge)
{
    const uint32_t *branch = merge + WORD_COUNT(merge);
    uint32_t holds;
    if (OPCODE(branch) != OP_BRANCH_CONDITIONAL) {
        w->outcome = GIVEN_UP;
        return 0;
    }
    if (fr_is_known(w->module, fr_value_of(w, branch[1]), &holds))
        return branch[holds ? 2 : 3];
    if (inlined && inlined->depth == w->depth) {
        if (w->stays[merge[1]]) {
            write_tails(w, inlined, *block, merge);
            return 0;
        }
        inlined->branch = merge[1];
    }
    write_selection(w, inlined, *block, merge, w->of[merge[1]].written = fr_new_id(w->module));
    w->of[merge[1]].written = 0;
    *block = 0; /* each arm has set the phi */
    return merge[1];
}

static uint32_t follow_block(walker *w, call *inlined, uint32_t *block)
{
    for (const uint32_t *at = w->module->source[*block] + 2; w->outcome == GOING; at += WORD_COUNT(at)) {
        if (++w->steps > MOST_STEPS || w->module->bound > MOST_IDS)
            w->outcome = GIVEN_UP;
        switch (OPCODE(at)) {
        case OP_BRANCH:
            return at[1];
        case OP_BRANCH_CONDITIONAL:
            return test_loop(w, at);
        case OP_SELECTION_MERGE:
            return choose(w, inlined, block, at);
        case OP_LOOP_MERGE:
            return enter_loop(w, inlined, *block, at);
        case OP_RETURN:
        case OP_RETURN_VALUE:
            return_from(w, inlined, WORD_COUNT(at) > 1 ? fr_value_of(w, at[1]) : 0);
            return 0;
        case OP_CALL:
            inline_call(w, at);
            break;
        case OP_PHI:
            w->of[at[2]].id = fr_load_cells(&w->memory, w->of[*block].cells, at[1]);
            break;
        default:
            fr_step(w, at);
        }
    }
    return 0;
}

/* Goes on until a function returns, or a jump leaves the part that is being written. */
static void follow(walker *w, call *inlined, uint32_t from, uint32_t to)
{
    while (to && w->outcome == GOING) {
        const meaning *target = &w->of[to];
        set_phi(w, from, to);
        if (target->written) {
            put(w, OP_BRANCH, &target->written, 1);
            return;
        }
        if (target->loop && target->depth != w->depth)
            fr_let_stay(w, target->loop);
        from = to;
        to = follow_block(w, inlined, &from);
    }
}

const uint32_t *fr_flatten(arena *a, const uint32_t *words, size_t *count)
{
    const uint32_t ids = words[HEADER_BOUND];
    walker w = {.stays = NEW_ARRAY(a, bool, ids), .outcome = AGAIN};
    const arena_mark mark = fr_arena_mark(a);
    while (w.outcome == AGAIN) {
        fr_arena_rewind(a, mark);
        module *m = fr_read_module(a, words, *count);
        if (!m)
            return words;
        w = (walker){m, {.module = m}, NEW_ARRAY(a, meaning, ids), w.stays, .steps = w.steps};
        FOR_EACH (global, m->globals)
            if (global->op == OP_VARIABLE && global->operands[0] == STORAGE_PRIVATE && global->count == 1)
                fr_declare(&w, global->id, m->by_id[global->type]->operands[1]);
        follow(&w, NULL, 0, m->main[WORD_COUNT(m->main) + 1]);
    }
    return w.outcome == GOING ? fr_write_module(w.module, count) : words;
}
