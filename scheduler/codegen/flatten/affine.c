/* Recognises an integer as an affine function of one other, as a gather's coordinate often is of fr_pos. */
#include "scheduler/codegen/flatten/module.h"

#include <inttypes.h>

/* Coefficients within the bound cannot overflow in one more operation, and coordinates are short expressions.
 */
enum { LARGEST_COEFFICIENT = 1 << 24, DEEPEST_EXPRESSION = 12 };

static affine between(int64_t lo, int64_t hi)
{
    return (affine){.divisor = 1, .lo = lo, .hi = hi};
}

static bool is_number(affine a)
{
    return !a.base && a.lo == a.hi;
}

/* These return false if the result has no such form. */

static bool add(affine a, affine b, affine *sum)
{
    *sum = a.base ? a : b;
    sum->scale = a.scale + b.scale;
    sum->lo = a.lo + b.lo;
    sum->hi = a.hi + b.hi;
    return !a.base || !b.base || (a.base == b.base && a.divisor == 1 && b.divisor == 1);
}

static bool multiply(affine a, int64_t factor, affine *product)
{
    *product = between(MIN(a.lo * factor, a.hi * factor), MAX(a.lo * factor, a.hi * factor));
    product->base = factor ? a.base : 0;
    product->scale = a.scale * factor;
    return a.divisor == 1;
}

/* `floors` says whether the operation also rounds a negative number down. */
static bool divide(affine a, int64_t divisor, bool floors, affine *quotient)
{
    *quotient = divisor == 1 ? a : (affine){a.base, a.scale, a.lo, divisor, 0, 0};
    return divisor == 1 || (divisor > 1 && a.base && a.divisor == 1 && a.lo == a.hi &&
                            (floors || (a.scale > 0 && a.lo >= 0)));
}

static bool combine(uint32_t op, affine a, affine b, affine *result)
{
    const bool shifts = is_number(b) && b.lo >= 0 && b.lo < 24;
    switch (op) {
    case SpvOpIAdd:
        return add(a, b, result);
    case SpvOpISub:
        return multiply(b, -1, &b) && add(a, b, result);
    case SpvOpIMul:
        return is_number(a) ? multiply(b, a.lo, result) : is_number(b) && multiply(a, b.lo, result);
    case SpvOpShiftLeftLogical:
        return shifts && multiply(a, INT64_C(1) << b.lo, result);
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return shifts && divide(a, INT64_C(1) << b.lo, op == SpvOpShiftRightArithmetic, result);
    case SpvOpSDiv:
    case SpvOpUDiv:
        return is_number(b) && divide(a, b.lo, false, result);
    case SpvOpBitwiseAnd:
    case SpvOpUMod:
        *result = between(0, b.lo - (op == SpvOpUMod));
        return is_number(b) && result->hi >= 0;
    default:
        return false;
    }
}

static affine form_of(const module *m, uint32_t id, int depth);

static bool take_apart(const module *m, const instruction *v, int depth, affine *result)
{
    const uint32_t operation = fr_operation(v->op, v->operands);
    uint32_t lo, hi;
    if (operation == EXT + GLSLstd450SClamp || operation == EXT + GLSLstd450UClamp) {
        if (!fr_is_known(m, v->operands[3], &lo) || !fr_is_known(m, v->operands[4], &hi))
            return false;
        *result = between((int32_t)lo, (int32_t)hi);
        return result->lo <= result->hi && (operation == EXT + GLSLstd450SClamp || result->lo >= 0);
    }
    if (v->op == SpvOpSNegate ||
        (v->op == SpvOpBitcast && m->by_id[fr_type_id(m, v->operands[0])]->op == SpvOpTypeInt)) {
        *result = form_of(m, v->operands[0], depth);
        return v->op == SpvOpBitcast || multiply(*result, -1, result);
    }
    return v->count == 2 && v->op >= SpvOpIAdd && v->op <= SpvOpBitwiseAnd &&
           combine(v->op, form_of(m, v->operands[0], depth), form_of(m, v->operands[1], depth), result);
}

static bool is_small(affine a)
{
    return MAX(imaxabs(a.scale), MAX(imaxabs(a.lo), imaxabs(a.hi))) <= LARGEST_COEFFICIENT;
}

static affine form_of(const module *m, uint32_t id, int depth)
{
    uint32_t bits;
    affine form;
    if (fr_is_known(m, id, &bits))
        return between((int32_t)bits, (int32_t)bits);
    const instruction *v = m->by_id[id];
    if (depth && m->by_id[v->type]->op == SpvOpTypeInt && take_apart(m, v, depth - 1, &form) &&
        is_small(form))
        return form;
    return (affine){.base = id, .scale = 1, .divisor = 1};
}

affine fr_affine_form(const module *m, uint32_t id)
{
    return form_of(m, id, DEEPEST_EXPRESSION);
}
