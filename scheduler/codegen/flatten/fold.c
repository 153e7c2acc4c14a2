/* Values. Integers and bools are computed where their operands are known, a component at a time, and parts
 * are taken straight from what a composite was made of. */
#include "scheduler/codegen/flatten/module.h"

enum { MOST_COMPONENTS = 4, MOST_OPERANDS = 3 };

uint32_t fr_type_id(const module *m, uint32_t id)
{
    return m->by_id[id]->type;
}

uint32_t fr_bool_type(module *m)
{
    return fr_intern(m, SpvOpTypeBool, 0, NULL, 0);
}

uint32_t fr_truth(module *m, bool holds)
{
    return fr_intern(m, holds ? SpvOpConstantTrue : SpvOpConstantFalse, fr_bool_type(m), NULL, 0);
}

int fr_part_count(const module *m, uint32_t type)
{
    const instruction *t = m->by_id[type];
    if (t->op == SpvOpTypeArray)
        return (int)m->by_id[t->operands[1]]->operands[0];
    if (t->op == SpvOpTypeStruct)
        return t->count;
    return t->op == SpvOpTypeVector || t->op == SpvOpTypeMatrix ? (int)t->operands[1] : 0;
}

uint32_t fr_part_type(const module *m, uint32_t type, int index)
{
    const instruction *t = m->by_id[type];
    return t->operands[t->op == SpvOpTypeStruct ? index : 0];
}

uint32_t fr_part(module *m, uint32_t composite, int index)
{
    const instruction *whole = m->by_id[composite];
    if (whole->op == SpvOpCompositeConstruct || whole->op == SpvOpConstantComposite)
        return whole->operands[index];
    return fr_intern(m, SpvOpCompositeExtract, fr_part_type(m, whole->type, index),
                     OPERANDS(composite, (uint32_t)index));
}

int fr_float_bits(const module *m, uint32_t type)
{
    while (fr_part_count(m, type))
        type = fr_part_type(m, type, 0);
    return m->by_id[type]->op == SpvOpTypeFloat ? (int)m->by_id[type]->operands[0] : 0;
}

static int components_of(const module *m, uint32_t id)
{
    return fr_part_count(m, fr_type_id(m, id));
}

static bool is_foldable(const module *m, uint32_t type)
{
    const instruction *t = m->by_id[type];
    if (t->op == SpvOpTypeVector)
        t = m->by_id[t->operands[0]];
    return t->op == SpvOpTypeBool || (t->op == SpvOpTypeInt && t->operands[0] == 32);
}

bool fr_is_known(const module *m, uint32_t id, uint32_t *bits)
{
    const instruction *v = m->by_id[id];
    *bits = v->op == SpvOpConstant ? v->operands[0] : v->op == SpvOpConstantTrue;
    return v->op >= SpvOpConstantTrue && v->op <= SpvOpConstant && is_foldable(m, v->type);
}

bool fr_is_fixed(const module *m, uint32_t id, uint32_t *bits)
{
    const instruction *v = m->by_id[id];
    return fr_is_known(m, v->op == SpvOpCopyObject ? v->operands[0] : id, bits);
}

uint32_t fr_mark_given(module *m, uint32_t id)
{
    return fr_fold(m, SpvOpCopyObject, fr_type_id(m, id), &id, 1);
}

/* Returns false for another operation, or where the result is undefined. */
static bool compute(uint32_t op, const uint32_t arguments[MOST_OPERANDS], uint32_t *result)
{
    const uint32_t a = arguments[0], b = arguments[1], c = arguments[2];
    const int32_t i = (int32_t)a, j = (int32_t)b, k = (int32_t)c;
    /* clang-format off */
    switch (op) {
    case SpvOpBitcast: *result = a; break;
    case SpvOpSNegate: *result = -a; break;
    case SpvOpIAdd: *result = a + b; break;
    case SpvOpISub: *result = a - b; break;
    case SpvOpIMul: *result = a * b; break;
    case SpvOpUDiv: *result = a / MAX(b, 1); return b > 0;
    case SpvOpSDiv: *result = (uint32_t)(i / MAX(j, 1)); return j > 0;
    case SpvOpUMod: *result = a % MAX(b, 1); return b > 0;
    case SpvOpSMod: *result = a % MAX(b, 1); return i >= 0 && j > 0;
    case SpvOpShiftLeftLogical: *result = a << b % 32; return b < 32;
    case SpvOpShiftRightLogical: *result = a >> b % 32; return b < 32;
    case SpvOpShiftRightArithmetic: *result = i < 0 ? ~(~a >> b % 32) : a >> b % 32; return b < 32;
    case SpvOpBitwiseOr: case SpvOpLogicalOr: *result = a | b; break;
    case SpvOpBitwiseAnd: case SpvOpLogicalAnd: *result = a & b; break;
    case SpvOpBitwiseXor: *result = a ^ b; break;
    case SpvOpNot: *result = ~a; break;
    case SpvOpLogicalNot: *result = !a; break;
    case SpvOpIEqual: *result = a == b; break;
    case SpvOpINotEqual: *result = a != b; break;
    case SpvOpUGreaterThan: *result = a > b; break;
    case SpvOpSGreaterThan: *result = i > j; break;
    case SpvOpUGreaterThanEqual: *result = a >= b; break;
    case SpvOpSGreaterThanEqual: *result = i >= j; break;
    case SpvOpULessThan: *result = a < b; break;
    case SpvOpSLessThan: *result = i < j; break;
    case SpvOpULessThanEqual: *result = a <= b; break;
    case SpvOpSLessThanEqual: *result = i <= j; break;
    case EXT + GLSLstd450SAbs: *result = i < 0 ? -a : a; break;
    case EXT + GLSLstd450UMin: *result = MIN(a, b); break;
    case EXT + GLSLstd450SMin: *result = (uint32_t)MIN(i, j); break;
    case EXT + GLSLstd450UMax: *result = MAX(a, b); break;
    case EXT + GLSLstd450SMax: *result = (uint32_t)MAX(i, j); break;
    case EXT + GLSLstd450UClamp: *result = MIN(MAX(a, b), c); break;
    case EXT + GLSLstd450SClamp: *result = (uint32_t)MIN(MAX(i, j), k); break;
    default: return false;
    }
    /* clang-format on */
    return true;
}

/* Whether a vector's components each depend only on the same one of each argument. */
static bool is_componentwise(const module *m, uint32_t op, uint32_t type, const uint32_t *arguments,
                             int count)
{
    uint32_t unused;
    if (op == SpvOpSelect || op == SpvOpCopyObject)
        return components_of(m, arguments[0]) > 0;
    bool splits = is_foldable(m, type) && compute(op, (const uint32_t[]){1, 1, 1}, &unused);
    for (int i = 0; i < count; i++)
        splits &= components_of(m, arguments[i]) == fr_part_count(m, type);
    return splits && fr_part_count(m, type);
}

static uint32_t fold_arithmetic(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count)
{
    const int first = fr_first_argument(op);
    const uint32_t operation = fr_operation(op, operands);
    if (is_componentwise(m, operation, type, operands + first, count - first)) {
        uint32_t parts[MOST_COMPONENTS], scalars[2 + MOST_OPERANDS] = {0};
        const int components = fr_part_count(m, type);
        for (int part = 0; part < components; part++) {
            for (int i = 0; i < count; i++)
                scalars[i] = i < first ? operands[i] : fr_part(m, operands[i], part);
            parts[part] = fold_arithmetic(m, op, fr_part_type(m, type, 0), scalars, count);
        }
        return fr_intern(m, SpvOpCompositeConstruct, type, parts, components);
    }

    uint32_t bits[MOST_OPERANDS] = {0}, result;
    if (op == SpvOpCopyObject && m->by_id[operands[0]]->op == SpvOpCopyObject)
        return operands[0];
    if (op == SpvOpSelect && fr_is_known(m, operands[0], &result))
        return operands[result ? 1 : 2];
    if (op == SpvOpSelect && fr_is_fixed(m, operands[0], &result))
        return fr_mark_given(m, operands[result ? 1 : 2]);

    bool fixed = count - first <= MOST_OPERANDS && is_foldable(m, type) && !fr_part_count(m, type);
    bool given = false;
    for (int i = first; i < count && fixed; i++) {
        fixed = fr_is_fixed(m, operands[i], &bits[i - first]);
        given |= m->by_id[operands[i]]->op == SpvOpCopyObject;
    }
    if (!fixed || !compute(operation, bits, &result))
        return fr_intern(m, op, type, operands, count);
    const uint32_t constant = m->by_id[type]->op == SpvOpTypeBool
                                  ? fr_truth(m, result)
                                  : fr_intern(m, SpvOpConstant, type, OPERANDS(result));
    return given ? fr_mark_given(m, constant) : constant;
}

static uint32_t fold_cell(module *m, uint32_t type, const uint32_t *operands)
{
    const affine form = fr_affine_form(m, operands[0]);
    uint32_t cell;
    if (form.base != operands[1] || form.lo != form.hi || !fr_is_fixed(m, operands[2], &cell))
        return operands[3];
    const int64_t found = fr_floor_div(form.scale * (int32_t)cell + form.offset, form.divisor) + form.lo;
    return fr_intern(m, SpvOpConstant, type, OPERANDS((uint32_t)found));
}

/* So that every composite has one operand for each of its parts. */
static uint32_t fold_vector(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count)
{
    uint32_t given[2 * MOST_COMPONENTS], chosen[MOST_COMPONENTS];
    int total = 0;
    for (int i = 0; i < (op == SpvOpVectorShuffle ? 2 : count); i++) {
        const int components = components_of(m, operands[i]);
        for (int part = 0; part < MAX(components, 1); part++)
            given[total++] = components ? fr_part(m, operands[i], part) : operands[i];
    }
    for (int i = 2; i < count && op == SpvOpVectorShuffle; i++)
        chosen[i - 2] = given[operands[i]];
    return fr_intern(m, SpvOpCompositeConstruct, type, op == SpvOpVectorShuffle ? chosen : given,
                     fr_part_count(m, type));
}

uint32_t fr_fold(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count)
{
    uint32_t index, id = operands[0];
    if (op == SpvOpVectorShuffle || (op == SpvOpCompositeConstruct && m->by_id[type]->op == SpvOpTypeVector))
        return fold_vector(m, op, type, operands, count);
    if (op == SpvOpVectorExtractDynamic && fr_is_known(m, operands[1], &index) &&
        index < (uint32_t)components_of(m, id))
        return fr_part(m, id, (int)index);
    if (op == OP_PLAIN)
        return fr_is_fixed(m, id, &index) ? fr_intern(m, SpvOpConstant, type, &index, 1) : id;
    if (op == OP_CELL)
        return fold_cell(m, type, operands);
    if (op == SpvOpCompositeInsert)
        return fr_intern(m, op, type, operands, count);
    if (op != SpvOpCompositeExtract)
        return fold_arithmetic(m, op, type, operands, count);
    for (int i = 1; i < count; i++)
        id = fr_part(m, id, (int)operands[i]);
    return id;
}
