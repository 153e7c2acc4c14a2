/* Values. Integers and bools are computed where their operands are known, a component at a time, and parts
 * are taken straight from what a composite was made of. */
#include "scheduler/codegen/flatten/flatten.h"

enum { MOST_COMPONENTS = 4, MOST_ARGUMENTS = 3, EXT = 1 << 16 /* marks a number of GLSL.std.450 */ };

int fr_part_count(const module *m, uint32_t type)
{
    const instruction *t = m->by_id[type];
    if (t->op == OP_TYPE_ARRAY)
        return (int)m->by_id[t->operands[1]]->operands[0];
    if (t->op == OP_TYPE_STRUCT)
        return t->count;
    return t->op == OP_TYPE_VECTOR || t->op == OP_TYPE_MATRIX ? (int)t->operands[1] : 0;
}

uint32_t fr_part_type(const module *m, uint32_t type, int index)
{
    const instruction *t = m->by_id[type];
    return t->operands[t->op == OP_TYPE_STRUCT ? index : 0];
}

uint32_t fr_part(module *m, uint32_t composite, int index)
{
    const instruction *whole = m->by_id[composite];
    if (whole->op == OP_CONSTRUCT || whole->op == OP_CONSTANT_COMPOSITE)
        return whole->operands[index];
    return fr_intern_code(m, OP_EXTRACT, fr_part_type(m, whole->type, index),
                          OPERANDS(composite, (uint32_t)index))
        ->id;
}

static int components_of(const module *m, uint32_t id)
{
    return fr_part_count(m, m->by_id[id]->type);
}

static bool is_foldable(const module *m, uint32_t type)
{
    const instruction *t = m->by_id[type];
    if (t->op == OP_TYPE_VECTOR)
        t = m->by_id[t->operands[0]];
    return t->op == OP_TYPE_BOOL || (t->op == OP_TYPE_INT && t->operands[0] == 32);
}

bool fr_is_known(const module *m, uint32_t id, uint32_t *bits)
{
    const instruction *v = m->by_id[id];
    *bits = v->op == OP_CONSTANT ? v->operands[0] : v->op == OP_TRUE;
    return v->op >= OP_TRUE && v->op <= OP_CONSTANT && is_foldable(m, v->type);
}

/* Returns false for another operation, or where the result is undefined. */
static bool compute(uint32_t op, const uint32_t arguments[MOST_ARGUMENTS], uint32_t *result)
{
    const uint32_t a = arguments[0], b = arguments[1], c = arguments[2];
    const int32_t i = (int32_t)a, j = (int32_t)b, k = (int32_t)c;
    /* clang-format off */
    switch (op) {
    case OP_BITCAST: *result = a; break;
    case OP_NEGATE: *result = -a; break;
    case OP_ADD: *result = a + b; break;
    case OP_SUB: *result = a - b; break;
    case OP_MUL: *result = a * b; break;
    case OP_UDIV: *result = a / MAX(b, 1); return b > 0;
    case OP_SDIV: *result = (uint32_t)(i / MAX(j, 1)); return j > 0;
    case OP_UMOD: *result = a % MAX(b, 1); return b > 0;
    case OP_SMOD: *result = a % MAX(b, 1); return i >= 0 && j > 0;
    case OP_SHIFT_LEFT: *result = a << b % 32; return b < 32;
    case OP_SHIFT_RIGHT: *result = a >> b % 32; return b < 32;
    case OP_SHIFT_ARITHMETIC: *result = i < 0 ? ~(~a >> b % 32) : a >> b % 32; return b < 32;
    case OP_OR: case OP_LOGICAL_OR: *result = a | b; break;
    case OP_AND: case OP_LOGICAL_AND: *result = a & b; break;
    case OP_XOR: *result = a ^ b; break;
    case OP_NOT: *result = ~a; break;
    case OP_LOGICAL_NOT: *result = !a; break;
    case OP_EQUAL: *result = a == b; break;
    case OP_NOT_EQUAL: *result = a != b; break;
    case OP_UGREATER: *result = a > b; break;
    case OP_SGREATER: *result = i > j; break;
    case OP_UAT_LEAST: *result = a >= b; break;
    case OP_SAT_LEAST: *result = i >= j; break;
    case OP_ULESS: *result = a < b; break;
    case OP_SLESS: *result = i < j; break;
    case OP_UAT_MOST: *result = a <= b; break;
    case OP_SAT_MOST: *result = i <= j; break;
    case EXT | GLSL_SABS: *result = i < 0 ? -a : a; break;
    case EXT | GLSL_UMIN: *result = MIN(a, b); break;
    case EXT | GLSL_SMIN: *result = (uint32_t)MIN(i, j); break;
    case EXT | GLSL_UMAX: *result = MAX(a, b); break;
    case EXT | GLSL_SMAX: *result = (uint32_t)MAX(i, j); break;
    case EXT | GLSL_UCLAMP: *result = MIN(MAX(a, b), c); break;
    case EXT | GLSL_SCLAMP: *result = (uint32_t)MIN(MAX(i, j), k); break;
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
    if (op == OP_SELECT)
        return components_of(m, arguments[0]) > 0;
    bool splits = is_foldable(m, type) && compute(op, (const uint32_t[]){1, 1, 1}, &unused);
    for (int i = 0; i < count; i++)
        splits &= components_of(m, arguments[i]) == fr_part_count(m, type);
    return splits && fr_part_count(m, type);
}

static uint32_t fold_arithmetic(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count)
{
    const int first = op == OP_EXT_INST ? 2 : 0;
    const uint32_t operation = first ? EXT | operands[1] : op;
    if (is_componentwise(m, operation, type, operands + first, count - first)) {
        uint32_t parts[MOST_COMPONENTS], scalars[2 + MOST_ARGUMENTS] = {0};
        const int components = fr_part_count(m, type);
        for (int part = 0; part < components; part++) {
            for (int i = 0; i < count; i++)
                scalars[i] = i < first ? operands[i] : fr_part(m, operands[i], part);
            parts[part] = fold_arithmetic(m, op, fr_part_type(m, type, 0), scalars, count);
        }
        return fr_intern_code(m, OP_CONSTRUCT, type, parts, components)->id;
    }

    uint32_t bits[MOST_ARGUMENTS] = {0}, result;
    bool known = count - first <= MOST_ARGUMENTS && is_foldable(m, type) && !fr_part_count(m, type);
    for (int i = first; i < count && known; i++)
        known = fr_is_known(m, operands[i], &bits[i - first]);
    if (op == OP_SELECT && fr_is_known(m, operands[0], &result))
        return operands[result ? 1 : 2];
    if (!known || !compute(operation, bits, &result))
        return fr_intern_code(m, op, type, operands, count)->id;
    if (m->by_id[type]->op == OP_TYPE_BOOL)
        return fr_intern_code(m, result ? OP_TRUE : OP_FALSE, type, NULL, 0)->id;
    return fr_intern_code(m, OP_CONSTANT, type, OPERANDS(result))->id;
}

/* So that every composite has one operand for each of its parts. */
static uint32_t fold_vector(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count)
{
    uint32_t given[2 * MOST_COMPONENTS], chosen[MOST_COMPONENTS];
    int total = 0;
    for (int i = 0; i < (op == OP_SHUFFLE ? 2 : count); i++) {
        const int components = components_of(m, operands[i]);
        for (int part = 0; part < MAX(components, 1); part++)
            given[total++] = components ? fr_part(m, operands[i], part) : operands[i];
    }
    for (int i = 2; i < count && op == OP_SHUFFLE; i++)
        chosen[i - 2] = given[operands[i]];
    return fr_intern_code(m, OP_CONSTRUCT, type, op == OP_SHUFFLE ? chosen : given, fr_part_count(m, type))
        ->id;
}

uint32_t fr_fold(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count)
{
    uint32_t index, id = operands[0];
    if (op == OP_SHUFFLE || (op == OP_CONSTRUCT && m->by_id[type]->op == OP_TYPE_VECTOR))
        return fold_vector(m, op, type, operands, count);
    if (op == OP_EXTRACT_DYNAMIC && fr_is_known(m, operands[1], &index) &&
        index < (uint32_t)components_of(m, id))
        return fr_part(m, id, (int)index);
    if (op != OP_EXTRACT)
        return fold_arithmetic(m, op, type, operands, count);
    for (int i = 1; i < count; i++)
        id = fr_part(m, id, (int)operands[i]);
    return id;
}
