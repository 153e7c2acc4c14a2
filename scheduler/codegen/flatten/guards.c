/* Turns brackets and exits into the blocks of SPIR-V, using nothing but shallow `if`s and loops that are
 * tested at the top. Drivers get the other forms wrong: lavapipe 22 and SwiftShader mistake the last turn of
 * a loop that is left anywhere else, and lavapipe ignores branches that nest 80 deep.
 *
 * Each section has a flag, which an exit clears. What follows an exit is guarded: it is put under an `if` on
 * that flag. One guard closes before the next opens, so a hundred exits nest no deeper than one. A branch
 * that would be too deep has its arms made into sections in the same way. */
#include "scheduler/codegen/flatten/module.h"

#include "base/text.h"

/* Far below any driver's limit, and beyond the kernels that people write by hand. */
enum { DEEPEST_BRANCH = 16 };

/* The blocks of an arm or of a loop's body. Values that are computed there cannot be used after it. */
typedef struct region {
    struct region *outer;
    bool closed;
} region;

typedef struct {
    const region *region;
    instruction *spill; /* the variable that takes it to later guards, if one needs it */
} home;

typedef struct frame {
    struct frame *outer;
    const section *section; /* NULL for an arm */
    instruction *flag;
    int exits;
    /* Of a loop. */
    instruction *unfinished; /* whether its latest turn asked for another */
    instruction *sides[2];   /* of its comparison, if that is all that ends it */
} frame;

typedef struct {
    module *module;
    instruction **next;
    home *homes; /* by id, for the code as it was given */
    region *region;
    int depth, loops;
} writer;

static void put_label(const writer *w, uint32_t label)
{
    fr_append_needed(w->module, SpvOpLabel, &label, 1);
}

/* Ends a block with a jump to `to`, and starts the block `label`. */
static void jump(const writer *w, uint32_t to, uint32_t label)
{
    fr_append_needed(w->module, SpvOpBranch, &to, 1);
    put_label(w, label);
}

static uint32_t compute(const writer *w, uint32_t op, const uint32_t *operands, int count)
{
    return fr_append_code(w->module, op, fr_bool_type(w->module), operands, count)->id;
}

/* `a` may be 0 for true. */
static uint32_t both(const writer *w, uint32_t a, uint32_t b)
{
    return a ? compute(w, SpvOpLogicalAnd, OPERANDS(a, b)) : b;
}

static void open_region(writer *w)
{
    w->region = NEW(w->module->arena, region, .outer = w->region);
}

static void close_region(writer *w)
{
    w->region->closed = true;
    w->region = w->region->outer;
}

static uint32_t fetch(writer *w, uint32_t id);

/* Appends a copy of an instruction, with operands that hold here. */
static instruction *copy(writer *w, const instruction *code)
{
    module *m = w->module;
    instruction *made = CLONE(m->arena, code);
    made->operands = NEW_ARRAY(m->arena, uint32_t, code->count);
    for (int i = 0; i < code->count; i++)
        made->operands[i] = fr_is_number(code->op, i) ? code->operands[i] : fetch(w, code->operands[i]);
    made->needed = true;
    PUSH(m->arena, m->code, made);
    return made;
}

/* An id that has the same value here. No variable can hold a pointer or an image, so those are made anew. */
static uint32_t fetch(writer *w, uint32_t id)
{
    module *m = w->module;
    home *place = &w->homes[id];
    if (!place->region || !place->region->closed)
        return id;
    const uint32_t type = fr_type_id(m, id), kind = m->by_id[type]->op;
    if (kind == SpvOpTypePointer || kind == SpvOpTypeImage || kind == SpvOpTypeSampledImage) {
        instruction *again = copy(w, m->by_id[id]);
        return again->id = fr_new_id(m);
    }
    if (!place->spill)
        place->spill = fr_new_variable(m, type);
    return fr_load(m, place->spill);
}

typedef struct {
    uint32_t otherwise, end; /* labels; the second is 0 unless the branch is open */
} branch;

static branch open_branch(writer *w, uint32_t condition, bool two_arms, uint32_t control)
{
    module *m = w->module;
    const uint32_t then = fr_new_id(m), end = fr_new_id(m), otherwise = two_arms ? fr_new_id(m) : end;
    fr_append_needed(m, SpvOpSelectionMerge, OPERANDS(end, control));
    fr_append_needed(m, SpvOpBranchConditional, OPERANDS(condition, then, otherwise));
    put_label(w, then);
    open_region(w);
    w->depth++;
    return (branch){otherwise, end};
}

static void close_branch(writer *w, branch *b)
{
    if (!b->end)
        return;
    jump(w, b->end, b->end);
    close_region(w);
    w->depth--;
    b->end = 0;
}

static frame new_frame(const writer *w, frame *outer, const section *s, uint32_t runs)
{
    module *m = w->module;
    const frame made = {outer, s, .flag = fr_new_variable(m, fr_bool_type(m))};
    fr_store(m, made.flag, runs ? runs : fr_truth(m, true));
    return made;
}

static void write_sequence(writer *w, frame *f, bool guarded);

/* In these functions, `runs` says whether to run the construct at all, and is 0 if it is under a guard. */

static void write_if(writer *w, frame *f, const instruction *opening, uint32_t runs)
{
    const uint32_t condition = fetch(w, opening->operands[0]);
    if (runs) {
        frame then = new_frame(w, f, NULL, both(w, runs, condition));
        frame otherwise = new_frame(w, f, NULL, both(w, runs, compute(w, SpvOpLogicalNot, &condition, 1)));
        write_sequence(w, &then, true);
        write_sequence(w, &otherwise, true);
        return;
    }
    /* Two `if`s hide from a driver that one of the arms runs, so the form is only for those that need it. */
    const bool apart = w->module->driver->one_armed_branches;
    branch b = open_branch(w, condition, !apart, opening->control);
    write_sequence(w, f, false);
    if (apart) {
        close_branch(w, &b);
        if ((*w->next)->op != OP_END)
            b = open_branch(w, compute(w, SpvOpLogicalNot, &condition, 1), false, opening->control);
    } else {
        close_region(w);
        jump(w, b.end, b.otherwise);
        open_region(w);
    }
    write_sequence(w, f, false);
    close_branch(w, &b);
}

/* Whether a loop is ended only by one comparison of integers. Such a loop keeps that comparison as its test,
 * by which drivers know that it is counted. The cursor is at the start of its body. */
static bool is_counted(const writer *w, const instruction *opening)
{
    const module *m = w->module;
    const instruction *first = m->by_id[opening->operands[0]];
    if (opening->section->left || first->op < SpvOpIEqual || first->op > SpvOpSLessThanEqual)
        return false;
    instruction **at = w->next;
    for (int inner = 0; inner || (*at)->op != OP_REPEAT; at++)
        inner +=
            ((*at)->op == OP_IF || (*at)->op == OP_SECTION || (*at)->op == OP_LOOP) - ((*at)->op == OP_END);
    return m->by_id[(*at)->operands[0]]->op == first->op;
}

/* Gives a loop what its next test reads. */
static void set_test(writer *w, frame *loop, uint32_t condition)
{
    module *m = w->module;
    for (int i = 0; i < 2 && loop->sides[0]; i++)
        fr_store(m, loop->sides[i], fetch(w, m->by_id[condition]->operands[i]));
    fr_store(m, loop->flag, fetch(w, condition));
}

/* In an idle turn, lavapipe 26 still loads from an address that all invocations share, and crashes on those
 * that GPU-assisted validation adds. It does skip an `if` that no invocation takes, so a turn is put under
 * one that always holds. */
static branch skip_idle_turn(writer *w)
{
    module *m = w->module;
    if (!m->driver->idle_turns || !m->zero)
        return (branch){0};
    const uint32_t zero = fr_intern(m, SpvOpConstant, fr_type_id(m, m->zero), OPERANDS(0));
    return open_branch(w, compute(w, SpvOpIEqual, OPERANDS(fetch(w, m->zero), zero)), false, 0);
}

static void write_loop(writer *w, frame *f, const instruction *opening, uint32_t runs)
{
    module *m = w->module;
    if (++w->loops > (int)m->driver->deepest_loops)
        m->refusal = fr_format(m->arena, "its loops nest more than %u deep, which this driver gets wrong",
                               m->driver->deepest_loops);
    const instruction *first = m->by_id[opening->operands[0]];
    const bool counted = !runs && is_counted(w, opening);
    frame loop = new_frame(w, f, opening->section, both(w, runs, fetch(w, first->id)));
    for (int i = 0; i < 2 && counted; i++)
        loop.sides[i] = fr_new_variable(m, fr_type_id(m, first->operands[i]));
    if (counted)
        set_test(w, &loop, first->id);
    fr_store(m, loop.unfinished = fr_new_variable(m, fr_bool_type(m)), fr_truth(m, false));

    const uint32_t top = fr_new_id(m), test = fr_new_id(m), body = fr_new_id(m);
    const uint32_t next = fr_new_id(m), end = fr_new_id(m);
    jump(w, top, top);
    /* A driver that unrolls a loop with an unknown end nests its turns. */
    fr_append_needed(m, SpvOpLoopMerge, OPERANDS(end, next, counted ? 0 : SpvLoopControlDontUnrollMask));
    jump(w, test, test);
    const uint32_t side = fr_load(m, counted ? loop.sides[0] : loop.flag);
    const uint32_t holds = counted ? compute(w, first->op, OPERANDS(side, fr_load(m, loop.sides[1]))) : side;
    fr_append_needed(m, SpvOpBranchConditional, OPERANDS(holds, body, end));
    put_label(w, body);
    open_region(w);
    branch busy = skip_idle_turn(w);
    write_sequence(w, &loop, false);
    close_branch(w, &busy);
    close_region(w);
    fr_store(m, loop.unfinished, fr_load(m, loop.flag));
    jump(w, next, next);
    jump(w, top, end);
    w->loops--;

    if (m->cut_short) {
        instruction *cut = m->by_id[m->cut_short];
        const uint32_t before = fr_load(m, cut);
        fr_store(m, cut, compute(w, SpvOpLogicalOr, OPERANDS(before, fr_load(m, loop.unfinished))));
    }
}

static void write_exit(const writer *w, frame *f, const section *target)
{
    for (; f; f = f->section == target ? NULL : f->outer) {
        fr_store(w->module, f->flag, fr_truth(w->module, false));
        f->exits++;
    }
}

static void write_instruction(writer *w, frame *f, instruction *code, uint32_t runs)
{
    if (code->op == OP_IF) {
        write_if(w, f, code, runs);
    } else if (code->op == OP_LOOP) {
        write_loop(w, f, code, runs);
    } else if (code->op == OP_SECTION) {
        frame inner = new_frame(w, f, code->section, runs);
        write_sequence(w, &inner, runs);
    } else if (code->op == OP_EXIT) {
        write_exit(w, f, code->section);
    } else if (code->op == OP_REPEAT) {
        set_test(w, f, code->operands[0]);
    } else {
        w->homes[copy(w, code)->id].region = w->region;
    }
}

/* Writes up to the bracket that ends the sequence. `guarded` says that the frame's flag may be false. */
static void write_sequence(writer *w, frame *f, bool guarded)
{
    module *m = w->module;
    const bool deep = w->depth >= DEEPEST_BRANCH;
    branch guard = {0};
    for (instruction *code; (code = *w->next++) && code->op != OP_ELSE && code->op != OP_END;) {
        uint32_t runs = 0;
        if (deep && (code->op == OP_IF || code->op == OP_SECTION || code->op == OP_LOOP)) {
            close_branch(w, &guard);
            runs = fr_load(m, f->flag);
        } else if (guarded && !guard.end) {
            guard = open_branch(w, fr_load(m, f->flag), false, 0);
        }
        const int exits = f->exits;
        write_instruction(w, f, code, runs);
        if (f->exits > exits) {
            close_branch(w, &guard);
            guarded = true;
        }
    }
    close_branch(w, &guard);
}

void fr_write_guards(module *m)
{
    const uint32_t ids = m->bound;
    writer w = {m, fr_take_code(m).items, .homes = NEW_ARRAY(m->arena, home, ids)};
    if (!w.next)
        return;
    frame outermost = new_frame(&w, NULL, NULL, 0);
    write_sequence(&w, &outermost, false);

    const instruction_list written = fr_take_code(m);
    FOR_EACH (code, written) {
        PUSH(m->arena, m->code, code);
        if (code->id < ids && w.homes[code->id].spill)
            fr_store(m, w.homes[code->id].spill, code->id);
    }
}
