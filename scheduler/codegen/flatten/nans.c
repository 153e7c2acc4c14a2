/* Makes every NaN that arithmetic gives the same NaN. Its sign and payload would otherwise depend on the
 * order in which a driver happens to put the operands. A NaN that is only moved keeps its bits.
 *
 * The bits show only where a float is read as an integer, as it is to be stored. So a result is replaced as
 * late as possible: there, or earlier if it is about to be mixed up with floats that must keep their bits. */
#include "scheduler/codegen/flatten/module.h"

/* What a value or a variable may hold. */
enum { COMPUTED_NAN = 1, MOVED_NAN = 2, MUST_BE_EXACT = 4 };
static const uint32_t infinity_bits = 0x7F800000, sign_bit = 0x80000000;

typedef struct {
    module *module;
    uint8_t *marks; /* by id */
    bool *shown;    /* by id: what it is used for could tell two NaNs' bits apart */
    bool changed;
} tracer;

static void add_marks(tracer *t, uint32_t id, int marks)
{
    t->changed |= (marks & ~t->marks[id]) != 0;
    t->marks[id] |= (uint8_t)marks;
}

/* A pointer stands for all of its variable. */
static uint32_t holder(const module *m, uint32_t id)
{
    while (m->by_id[id]->op == SpvOpAccessChain)
        id = m->by_id[id]->operands[0];
    return id;
}

/* What an instruction moves its operands into, or 0. */
static uint32_t destination(const module *m, const instruction *code)
{
    if (code->op == SpvOpStore)
        return holder(m, code->operands[0]);
    return fr_only_moves(code->op) || code->op == SpvOpLoad ? code->id : 0;
}

/* What its operand moves from, or 0. */
static uint32_t source(const module *m, const instruction *code, int i)
{
    return fr_is_number(code->op, i) || (code->op == SpvOpStore && !i) ? 0 : holder(m, code->operands[i]);
}

static int own_marks(const tracer *t, const instruction *made)
{
    const uint32_t operation = fr_operation(made->op, made->operands);
    int marks = 0;
    for (int i = 0; i < made->count && operation == SpvOpConstantComposite; i++)
        marks |= t->marks[made->operands[i]];
    if (operation == SpvOpConstantComposite || !made->type || !fr_float_bits(t->module, made->type) ||
        destination(t->module, made))
        return marks;
    /* A resumed value is nothing that its variable could not hold anyway. */
    if (operation == OP_RESUMED || operation == SpvOpConvertSToF || operation == SpvOpConvertUToF ||
        fr_is_plain_number(t->module, made->id))
        return 0;
    const bool from_bits = operation == SpvOpConstant || operation == SpvOpBitcast ||
                           operation == EXT + GLSLstd450PackDouble2x32;
    return from_bits ? MOVED_NAN : COMPUTED_NAN;
}

static void trace_forwards(tracer *t)
{
    FOR_EACH (code, t->module->code) {
        const uint32_t to = destination(t->module, code);
        for (int i = 0; i < code->count && to; i++)
            add_marks(t, to, t->marks[source(t->module, code, i)]);
    }
}

static bool is_constant_within(const module *m, uint32_t id, uint32_t least, uint32_t most)
{
    const instruction *v = m->by_id[id];
    v = v->op == SpvOpBitcast ? m->by_id[v->operands[0]] : v;
    return v->op == SpvOpConstant && v->operands[0] >= least && v->operands[0] <= most;
}

/* The usual tests for NaN by bits compare them with infinity's or less, perhaps without the sign, or as
 * signed integers with a negative float's. All NaNs pass those alike. */
static bool is_blind(const tracer *t, const instruction *code)
{
    switch (code->op) {
    case SpvOpULessThan:
    case SpvOpULessThanEqual:
    case SpvOpUGreaterThan:
    case SpvOpUGreaterThanEqual:
        return is_constant_within(t->module, code->operands[1], 0, infinity_bits);
    case SpvOpSLessThan:
    case SpvOpSLessThanEqual:
    case SpvOpSGreaterThan:
    case SpvOpSGreaterThanEqual:
        return is_constant_within(t->module, code->operands[1], sign_bit, sign_bit | infinity_bits);
    case SpvOpBitwiseAnd:
        return !t->shown[code->id] && is_constant_within(t->module, code->operands[1], INT32_MAX, INT32_MAX);
    default:
        return false;
    }
}

static void find_shown_bits(tracer *t)
{
    FOR_EACH_BACK (code, t->module->code) {
        const bool blind = is_blind(t, code);
        for (int i = 0; i < code->count && !blind; i++)
            t->shown[fr_is_number(code->op, i) ? 0 : code->operands[i]] = true;
    }
}

static bool needs_exact_operands(const tracer *t, const instruction *code)
{
    const uint32_t operation = fr_operation(code->op, code->operands);
    return (operation == SpvOpBitcast && t->shown[code->id]) ||
           operation == EXT + GLSLstd450UnpackDouble2x32 ||
           t->marks[destination(t->module, code)] & MUST_BE_EXACT;
}

/* Whether it is one float, and any NaN in it was computed. */
static bool is_replaceable(const tracer *t, uint32_t id)
{
    const module *m = t->module;
    return t->marks[id] == COMPUTED_NAN && m->by_id[fr_type_id(m, id)]->op == SpvOpTypeFloat;
}

static void trace_backwards(tracer *t)
{
    FOR_EACH_BACK (code, t->module->code) {
        for (int i = 0; i < code->count && needs_exact_operands(t, code); i++) {
            const uint32_t from = source(t->module, code, i);
            if (t->marks[from] & COMPUTED_NAN && !is_replaceable(t, from))
                add_marks(t, from, MUST_BE_EXACT);
        }
    }
}

static void repeat(tracer *t, void (*trace)(tracer *))
{
    for (t->changed = true; t->changed; trace(t))
        t->changed = false;
}

static uint32_t replace_nan(module *m, uint32_t id)
{
    const uint32_t type = fr_type_id(m, id), quiet = fr_float_constant(m, type, 0x7FC00000, 0x7FF80000);
    const uint32_t is_nan = fr_append_code(m, SpvOpIsNan, fr_bool_type(m), &id, 1)->id;
    return fr_append_code(m, SpvOpSelect, type, OPERANDS(is_nan, quiet, id))->id;
}

void fr_unify_nans(module *m)
{
    tracer t = {m, .marks = NEW_ARRAY(m->arena, uint8_t, m->bound),
                .shown = NEW_ARRAY(m->arena, bool, m->bound)};
    FOR_EACH (global, m->globals)
        add_marks(&t, global->id, own_marks(&t, global));
    FOR_EACH (code, m->code)
        add_marks(&t, code->id, own_marks(&t, code));
    find_shown_bits(&t);
    repeat(&t, trace_forwards);
    repeat(&t, trace_backwards);

    const instruction_list traced = fr_take_code(m);
    FOR_EACH (code, traced) {
        for (int i = 0; i < code->count && needs_exact_operands(&t, code); i++)
            if (is_replaceable(&t, source(m, code, i)))
                code->operands[i] = replace_nan(m, code->operands[i]);
        if (code->op == OP_ANY_BITS || code->op == OP_RESUMED)
            code->op = code->op == OP_RESUMED ? SpvOpCopyObject : SpvOpBitcast;
        PUSH(m->arena, m->code, code);
    }
}
