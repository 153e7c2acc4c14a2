/* Reads a kernel's facts from the code that its walk leaves. */
#include "scheduler/codegen/flatten/walk.h"

#include <inttypes.h>
#include <math.h>

/* In operations. */
enum {
    BRANCH_OPS = 4,
    SHORT_BRANCH = 8,
    LOOKUP_OPS = 16,
    STEPS_PER_OPERATION = 100, /* a kernel that mostly folds away still takes time to flatten */
};

enum { ASSUMED_TURNS = 16, TAP_ARGUMENTS = 2 + FR_MAX_RANK };

uint32_t fr_follow_tap(walker *w, const uint32_t *words, uint32_t *operands)
{
    module *m = w->module;
    uint32_t index, site, unused;
    fr_is_known(m, operands[0], &index);
    fr_is_known(m, operands[1], &site);
    operands[1] = operands[0]; /* so that equal reads at two sites are one */
    const uint32_t id = fr_intern(m, OP_TAP, words[1], operands, TAP_ARGUMENTS);
    if ((int32_t)index < 0)
        return id;
    tap *found = NEW(m->arena, tap, .input = (int)index, .site = (int)site);
    bool constant = true;
    FOR_AXES (axis, FR_MAX_RANK) {
        found->spelt[axis] = w->of[words[5 + axis]].spelt;
        constant &= fr_is_known(m, operands[2 + axis], &unused);
    }
    w->constant_taps += constant ? id : 0;
    PUSH(m->arena, w->found.taps, found);
    PUSH(m->arena, w->tapped, m->by_id[id]);
    return id;
}

/* The axis of fr_pos that a value is, or -1. */
static int axis_of(const module *m, const instruction *v)
{
    uint32_t index, axis;
    const bool position = v->op == OP_TAP && fr_is_known(m, v->operands[0], &index) &&
                          (int32_t)index == TAP_POSITION && fr_is_known(m, v->operands[2], &axis);
    return position ? (int)axis : -1;
}

/* By id: the axes of fr_pos that each value depends on, and VARIES_WITH_DATA. */
static const uint8_t *trace_variation(const module *m)
{
    uint8_t *varies = NEW_ARRAY(m->arena, uint8_t, m->bound);
    FOR_EACH (code, m->code) {
        const int axis = axis_of(m, code);
        if (axis >= 0)
            varies[code->id] = (uint8_t)(1 << axis);
        else if (code->id && (code->op == OP_TAP || code->op == SpvOpLoad || code->needed ||
                              fr_float_bits(m, code->type))) /* flattening folds no floats */
            varies[code->id] = VARIES_WITH_DATA;
        for (int i = 0; i < code->count && code->id && code->op != OP_TAP; i++)
            varies[code->id] |= fr_is_number(code->op, i) ? 0 : varies[code->operands[i]];
    }
    return varies;
}

static tap_coordinate coordinate_of(const module *m, const uint8_t *varies, uint32_t id)
{
    const affine form = fr_affine_form(m, id);
    const int along = form.base ? axis_of(m, m->by_id[form.base]) : NO_AXIS;
    if ((form.base && along < 0) || MAX(imaxabs(form.lo), imaxabs(form.hi)) > INT32_MAX / 4)
        return (tap_coordinate){.along = ANYWHERE, .varies = varies[id]};
    return (tap_coordinate){along,
                            (int)form.scale,
                            (int)form.offset,
                            (int)form.divisor,
                            (int)form.lo,
                            (int)form.hi,
                            .varies =
                                form.lo == form.hi ? 0 : (form.base ? VARIES_WITH_DATA : 0) | varies[id]};
}

/* An array that is left to the driver. lavapipe searches it by branches. */
static double weigh_access(const module *m, const instruction *chain, survey *found)
{
    const instruction *variable = m->by_id[chain->operands[0]];
    if (variable->op != SpvOpVariable ||
        (variable->operands[0] != SpvStorageClassFunction && variable->operands[0] != SpvStorageClassPrivate))
        return chain->count > 1 && m->by_id[chain->operands[chain->count - 1]]->op != SpvOpConstant;
    const int cells = fr_cell_count(m, m->by_id[variable->type]->operands[1]);
    found->indexed_cells = MAX(found->indexed_cells, cells);
    return chain->count > 1 && m->by_id[chain->operands[1]]->op != SpvOpConstant ? cells : 1;
}

static double weigh(const module *m, const instruction *code, survey *found)
{
    const uint32_t operation = fr_operation(code->op, code->operands);
    if (operation >= EXT + GLSLstd450Sin && operation <= EXT + GLSLstd450Log2)
        return found->device->transcendental_cost;
    if (operation >= SpvOpUDiv && operation <= SpvOpFMod)
        return found->device->division_cost;
    switch (operation) {
    case EXT + GLSLstd450Sqrt:
    case EXT + GLSLstd450InverseSqrt:
    case EXT + GLSLstd450Length:
    case EXT + GLSLstd450Distance:
    case EXT + GLSLstd450Normalize:
        return found->device->division_cost;
    case EXT + GLSLstd450Fma:
        return found->device->fma_cost;
    case SpvOpFNegate:
    case EXT + GLSLstd450FAbs:
        return found->device->sign_cost;
    case OP_EXIT:
    case OP_REPEAT:
        return BRANCH_OPS;
    case OP_LOOKUP:
        return LOOKUP_OPS;
    case SpvOpAccessChain:
        return weigh_access(m, code, found);
    case SpvOpSelect:
        return 1;
    case SpvOpStore: /* two of them, on the two sides of a branch, become one select */
        return 0.5;
    case SpvOpBitcast:
    case SpvOpLoad:
        return 0;
    default:
        return operation >= EXT || (operation < OP_PLAIN && !fr_only_moves(operation));
    }
}

static bool opens(const instruction *code)
{
    return code->op == OP_IF || code->op == OP_SECTION || code->op == OP_LOOP;
}

/* Whether a driver will keep a branch. It turns a short one into selects, which cost no more than they count.
 */
static bool is_lasting_branch(const module *m, instruction *const *opening, survey *found)
{
    int depth = (*opening)->op == OP_IF, operations = 0;
    while (depth) {
        const instruction *code = *++opening;
        operations += weigh(m, code, found) > 0;
        if (code->op == OP_LOOP || code->op == OP_EXIT || operations > SHORT_BRANCH)
            return true;
        depth += opens(code) - (code->op == OP_END);
    }
    return false;
}

static bool holds_a_loop(instruction *const *opening)
{
    for (int depth = 1; depth;) {
        const instruction *code = *++opening;
        if (code->op == OP_LOOP)
            return true;
        depth += opens(code) - (code->op == OP_END);
    }
    return false;
}

/* A loop with an exit may end long before its bound. Only the innermost of a nest is assumed to repeat, since
 * a product of guesses could refuse a stage as too long. */
static double estimate_turns(instruction *const *opening, survey *found)
{
    const section *loop = (*opening)->section;
    found->has_loops = true;
    if (loop->turns >= 0 && (!loop->left || loop->turns <= ASSUMED_TURNS))
        return (double)loop->turns;
    found->open_ended = true;
    return holds_a_loop(opening) ? 1 : ASSUMED_TURNS;
}

/* Adds up the operations, and returns how often each instruction runs, by id. */
static double *count_operations(const module *m, survey *found)
{
    double *runs = NEW_ARRAY(m->arena, double, m->bound);
    double *times = NEW_ARRAY(m->arena, double, m->code.count + 1);
    *times = 1;
    FOR_EACH (code, m->code) {
        const bool branches = is_lasting_branch(m, code_at, found);
        found->ops += *times * (branches ? BRANCH_OPS : weigh(m, code, found));
        found->branches += branches;
        runs[code->id] = *times;
        if (opens(code))
            times[1] = *times * (code->op == OP_LOOP ? estimate_turns(code_at, found) : 1);
        times += opens(code) - (code->op == OP_END);
    }
    return runs;
}

static bool only_multiplies(const module *m)
{
    const instruction *kept = NULL;
    FOR_EACH (code, m->code) {
        if (opens(code) || (code->op == OP_KEEP && kept))
            return false;
        kept = code->op == OP_KEEP ? m->by_id[code->operands[0]] : kept;
    }
    return kept && kept->op == SpvOpFMul && kept->operands[0] != kept->operands[1] &&
           m->by_id[kept->operands[0]]->op == OP_TAP && m->by_id[kept->operands[1]]->op == OP_TAP;
}

static void list_loops(const module *m, const uint32_t *end, const loop_verdict *verdicts, survey *found)
{
    uint32_t label = 0;
    for (const uint32_t *at = m->header + HEADER_WORDS; at < end; at += WORD_COUNT(at)) {
        label = OPCODE(at) == SpvOpLabel ? at[1] : label;
        if (OPCODE(at) == SpvOpLoopMerge && at[3] & SpvLoopControlDependencyLengthMask)
            PUSH(m->arena, found->loops, NEW(m->arena, surveyed_loop, (int)at[4], verdicts[label]));
    }
}

survey fr_survey(arena *a, const uint32_t *words, size_t count, const profile *device)
{
    const surveyor surveying = {device->unroll, NEW_ARRAY(a, loop_verdict, words[HEADER_BOUND])};
    const walker *w = fr_walk(a, words, count, &device->limits.dialect, (table_list){0}, &surveying);
    module *m = w->module;
    survey found = w->found;
    found.device = device;
    if ((found.refusal = m->refusal))
        return found;
    const uint8_t *varies = trace_variation(m);
    fr_drop_dead_code(m);
    double *runs = count_operations(m, &found);
    found.ops = MAX(found.ops, floor((double)w->steps / STEPS_PER_OPERATION));
    for (int i = 0; i < found.taps.count; i++) {
        const instruction *read = w->tapped.items[i];
        FOR_AXES (axis, FR_MAX_RANK)
            found.taps.items[i]->at[axis] = coordinate_of(m, varies, read->operands[2 + axis]);
        found.taps.items[i]->count = runs[read->id];
        runs[read->id] = 0;
    }
    list_loops(m, words + count, surveying.verdicts, &found);
    found.multiplies = only_multiplies(m);
    found.tables = m->tables;
    return found;
}
