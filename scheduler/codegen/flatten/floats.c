/* Float arithmetic whose bits depend on a kernel's text alone, and not on the shader around it.
 *
 * Sums and products are correctly rounded, so it is enough to forbid the driver to rearrange them, and to
 * choose the fused multiply-adds here. Other operations are approximate, and a driver may evaluate one in
 * another way when it can see where an operand comes from: for a constant, with the host's libm. So their
 * operands are hidden, by an exclusive or with fr_zero, unless the kernel itself spells them out. */
#include "scheduler/codegen/flatten/module.h"

#include <string.h>

enum { MOST_PARTS = 4, MOST_OPERANDS = 5 };

bool fr_only_moves(uint32_t op)
{
    return (op >= SpvOpVectorExtractDynamic && op <= SpvOpTranspose) || op == SpvOpSelect;
}

bool fr_is_float_arithmetic(const module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count)
{
    const uint32_t operation = fr_operation(op, operands);
    if (fr_only_moves(op) || op == SpvOpBitcast || op == OP_RESUMED ||
        operation == EXT + GLSLstd450PackDouble2x32 || operation == EXT + GLSLstd450UnpackDouble2x32 ||
        (op >= SpvOpAny && op <= SpvOpFUnordGreaterThanEqual))
        return false;
    const int first = fr_first_argument(op);
    return fr_float_bits(m, type) || (first < count && fr_float_bits(m, fr_type_id(m, operands[first])));
}

uint32_t fr_float_constant(module *m, uint32_t type, uint32_t single, uint32_t high_word)
{
    return fr_float_bits(m, type) == 32 ? fr_intern(m, SpvOpConstant, type, &single, 1)
                                        : fr_intern(m, SpvOpConstant, type, OPERANDS(0, high_word));
}

bool fr_is_plain_number(const module *m, uint32_t id)
{
    const instruction *v = m->by_id[id];
    if (v->op != SpvOpConstant)
        return false;
    return v->count == 1 ? (v->operands[0] & INT32_MAX) <= 0x7F800000
                         : ((v->operands[1] & INT32_MAX) | (v->operands[0] != 0)) <= 0x7FF00000;
}

static uint32_t one(module *m, uint32_t like)
{
    return fr_float_constant(m, fr_type_id(m, like), 0x3F800000, 0x3FF00000);
}

static uint32_t zero(module *m, uint32_t like)
{
    return fr_float_constant(m, fr_type_id(m, like), 0, 0);
}

/* The same value, of which the driver knows nothing. `cast` says whether the bits of a NaN matter. */
static uint32_t hide(module *m, uint32_t id, uint32_t cast)
{
    const uint32_t type = fr_type_id(m, id), word = fr_type_id(m, m->zero);
    const int count = fr_part_count(m, type), bits = fr_float_bits(m, type);
    uint32_t parts[MOST_PARTS];
    for (int i = 0; i < count; i++)
        parts[i] = hide(m, fr_part(m, id, i), cast);
    if (count)
        return fr_intern(m, SpvOpCompositeConstruct, type, parts, count);
    const uint32_t words = bits == 64 ? fr_intern(m, SpvOpTypeVector, 0, OPERANDS(word, 2)) : word;
    const uint32_t zeros =
        bits == 64 ? fr_intern(m, SpvOpCompositeConstruct, words, OPERANDS(m->zero, m->zero)) : m->zero;
    const uint32_t plain = bits ? fr_intern(m, cast, words, &id, 1) : id;
    const uint32_t same = fr_intern(m, SpvOpBitwiseXor, bits ? words : type, OPERANDS(plain, zeros));
    return bits ? fr_intern(m, SpvOpBitcast, type, &same, 1) : same;
}

/* Whether the result is the same whichever NaN an operand is. Others are built from tricks with bits. */
static bool ignores_payloads(uint32_t operation)
{
    switch (operation) {
    case SpvOpFDiv:
    case SpvOpFConvert:
    case SpvOpConvertFToS:
    case SpvOpConvertFToU:
    case EXT + GLSLstd450RoundEven:
    case EXT + GLSLstd450Floor:
    case EXT + GLSLstd450Sqrt:
    case EXT + GLSLstd450InverseSqrt:
    case EXT + GLSLstd450Length:
    case EXT + GLSLstd450Exp:
    case EXT + GLSLstd450Exp2:
        return true;
    default:
        return false;
    }
}

/* Writes one instruction. A correctly rounded one needs only its given constants hidden, which a driver
 * would fold without flushing subnormals, or drop as it does in x * 1. */
static uint32_t write(module *m, uint32_t operation, uint32_t type, const uint32_t *arguments, int count,
                      bool approximate)
{
    const int first = operation >= EXT ? 2 : 0;
    const uint32_t cast = approximate && !ignores_payloads(operation) ? SpvOpBitcast : OP_ANY_BITS;
    uint32_t operands[MOST_OPERANDS] = {m->glsl, operation - EXT};
    /* Nothing of a quotient can be worked out without its divisor. */
    const bool by_unknown = operation == SpvOpFDiv && m->by_id[arguments[1]]->origin != LITERAL;
    for (int i = 0; i < count; i++) {
        const origin from = m->by_id[arguments[i]]->origin;
        const bool hidden = from == GIVEN_CONSTANT || (from == VARYING && approximate && (i || !by_unknown) &&
                                                       fr_float_bits(m, fr_type_id(m, arguments[i])));
        operands[first + i] = hidden && m->zero ? hide(m, arguments[i], cast) : arguments[i];
    }
    return fr_intern(m, first ? SpvOpExtInst : operation, type, operands, first + count);
}

#define ROUNDED(operation, a, ...) write(m, operation, fr_type_id(m, a), OPERANDS(a, __VA_ARGS__), false)

static uint32_t unary(module *m, uint32_t operation, uint32_t x)
{
    return write(m, operation, fr_type_id(m, x), &x, 1, false);
}

static uint32_t choose(module *m, uint32_t condition, uint32_t if_true, uint32_t if_false)
{
    return fr_fold(m, SpvOpSelect, fr_type_id(m, if_true), OPERANDS(condition, if_true, if_false));
}

static uint32_t less(module *m, uint32_t a, uint32_t b)
{
    return TEST_THAT(m, SpvOpFOrdLessThan, a, b);
}

/* a + b or a - b, fused with the last operand that `products` names and that is not a constant. */
static uint32_t sum(module *m, uint32_t op, uint32_t a, uint32_t b, int products)
{
    const bool second = products & 2 && m->by_id[b]->origin != LITERAL;
    const instruction *product = m->by_id[second ? b : a];
    if (!second && !(products & 1 && product->origin != LITERAL))
        return ROUNDED(op, a, b);
    uint32_t factor = product->operands[0], term = second ? a : b;
    if (op == SpvOpFSub && second)
        factor = unary(m, SpvOpFNegate, factor);
    else if (op == SpvOpFSub)
        term = unary(m, SpvOpFNegate, term);
    return ROUNDED(EXT + GLSLstd450Fma, factor, product->operands[1], term);
}

/* The lesser or the greater, skipping a NaN. Drivers swap these operands freely, so their own instruction
 * serves only if it does not take -0 and +0 for equal. */
static uint32_t extreme(module *m, uint32_t a, uint32_t b, bool least)
{
    if (m->driver->orders_zeros)
        return ROUNDED(EXT + (least ? GLSLstd450NMin : GLSLstd450NMax), a, b);
    const uint32_t usual = fr_is_plain_number(m, b) ? b : a, other = usual == a ? b : a;
    uint32_t beats = least ? less(m, other, usual) : less(m, usual, other);
    if (!fr_is_plain_number(m, usual))
        beats = TEST_THAT(m, SpvOpLogicalOr, beats, TEST_THAT(m, SpvOpIsNan, usual));
    return choose(m, beats, other, usual);
}

/* Doubles are rounded by adding 2^52, since lavapipe 22 rounds them as floats on a host without AVX-512. */
static uint32_t round_double(module *m, uint32_t operation, uint32_t x)
{
    const uint32_t whole = fr_float_constant(m, fr_type_id(m, x), 0, 0x43300000);
    const uint32_t size = unary(m, EXT + GLSLstd450FAbs, x), negative = less(m, x, zero(m, x));
    const uint32_t nearest = ROUNDED(SpvOpFSub, ROUNDED(SpvOpFAdd, size, whole), whole);
    const uint32_t down = choose(m, less(m, size, nearest), ROUNDED(SpvOpFSub, nearest, one(m, x)), nearest);
    const uint32_t up = choose(m, less(m, nearest, size), ROUNDED(SpvOpFAdd, nearest, one(m, x)), nearest);
    const uint32_t rounded = operation == EXT + GLSLstd450Trunc   ? down
                             : operation == EXT + GLSLstd450Floor ? choose(m, negative, up, down)
                             : operation == EXT + GLSLstd450Ceil  ? choose(m, negative, down, up)
                                                                  : nearest;
    const uint32_t moves = TEST_THAT(m, SpvOpLogicalAnd, less(m, zero(m, x), size), less(m, size, whole));
    return choose(m, moves, choose(m, negative, unary(m, SpvOpFNegate, rounded), rounded), x);
}

static uint32_t round_any(module *m, uint32_t operation, uint32_t x)
{
    const uint32_t type = fr_type_id(m, x);
    return fr_float_bits(m, type) == 64 ? round_double(m, operation, x)
                                        : write(m, operation, type, &x, 1, true);
}

/* What modf returns, which for an infinity is zero. */
static uint32_t fraction(module *m, uint32_t x)
{
    const uint32_t rest = ROUNDED(SpvOpFSub, x, round_any(m, EXT + GLSLstd450Trunc, x));
    return choose(m, TEST_THAT(m, SpvOpIsInf, x), zero(m, x), rest);
}

static uint32_t on_scalars(module *m, uint32_t operation, uint32_t type, const uint32_t *x, int count,
                           int products)
{
    const bool doubles = fr_float_bits(m, type) == 64;
    if (operation == EXT + GLSLstd450Fract && doubles)
        return ROUNDED(SpvOpFSub, x[0], round_any(m, EXT + GLSLstd450Floor, x[0]));
    if (operation == SpvOpFMod && doubles) {
        const uint32_t times = round_any(m, EXT + GLSLstd450Floor, write(m, SpvOpFDiv, type, x, 2, true));
        return ROUNDED(SpvOpFSub, x[0], ROUNDED(SpvOpFMul, x[1], times));
    }
    switch (operation) {
    case SpvOpFAdd:
    case SpvOpFSub:
        return sum(m, operation, x[0], x[1], products);
    case SpvOpFMul:
    case SpvOpVectorTimesScalar:
        return ROUNDED(SpvOpFMul, x[0], x[1]);
    case EXT + GLSLstd450FMix: {
        const uint32_t kept = ROUNDED(SpvOpFMul, x[0], ROUNDED(SpvOpFSub, one(m, x[2]), x[2]));
        return sum(m, SpvOpFAdd, kept, ROUNDED(SpvOpFMul, x[1], x[2]), products & 2);
    }
    case EXT + GLSLstd450FMin:
    case EXT + GLSLstd450FMax:
        return extreme(m, x[0], x[1], operation == EXT + GLSLstd450FMin);
    case EXT + GLSLstd450FClamp:
        return extreme(m, extreme(m, x[0], x[1], false), x[2], true);
    case EXT + GLSLstd450Round:
    case EXT + GLSLstd450RoundEven:
    case EXT + GLSLstd450Trunc:
    case EXT + GLSLstd450Floor:
    case EXT + GLSLstd450Ceil:
        return round_any(m, operation, x[0]);
    case EXT + GLSLstd450Modf:
        return fraction(m, x[0]);
    default:
        return write(m, operation, type, x, count,
                     operation != SpvOpFNegate && operation != EXT + GLSLstd450FAbs &&
                         operation != EXT + GLSLstd450Fma);
    }
}

static uint32_t dot(module *m, uint32_t a, uint32_t b, int products)
{
    uint32_t total = 0;
    for (int i = 0; i < fr_part_count(m, fr_type_id(m, a)); i++) {
        const uint32_t factor = fr_part(m, a, i), term = ROUNDED(SpvOpFMul, factor, fr_part(m, b, i));
        total = i ? sum(m, SpvOpFAdd, total, term, products & 2) : term;
    }
    return total;
}

/* Whether a component of the result depends on other components than the same one. */
static bool mixes_components(uint32_t operation)
{
    return (operation >= SpvOpMatrixTimesScalar && operation <= SpvOpOuterProduct) ||
           (operation >= EXT + GLSLstd450PackSnorm4x8 && operation <= EXT + GLSLstd450Refract) ||
           operation == EXT + GLSLstd450Determinant || operation == EXT + GLSLstd450MatrixInverse ||
           operation == EXT + GLSLstd450FrexpStruct;
}

/* A composite of the value's own scalars, each of which nans.c can replace. */
static uint32_t regroup(module *m, uint32_t id)
{
    const int count = fr_part_count(m, fr_type_id(m, id));
    uint32_t parts[MOST_PARTS];
    for (int i = 0; i < count; i++)
        parts[i] = regroup(m, fr_part(m, id, i));
    return count ? fr_intern(m, SpvOpCompositeConstruct, fr_type_id(m, id), parts, count) : id;
}

static uint32_t apply(module *m, uint32_t operation, uint32_t type, const uint32_t *x, int count,
                      int products)
{
    if (operation == SpvOpDot)
        return dot(m, x[0], x[1], products);
    if (mixes_components(operation))
        return regroup(m, write(m, operation, type, x, count, true));
    const int components = fr_part_count(m, type);
    if (!components)
        return on_scalars(m, operation, type, x, count, products);
    uint32_t parts[MOST_PARTS], scalars[MOST_OPERANDS] = {0};
    const bool splits = operation == EXT + GLSLstd450ModfStruct;
    for (int part = 0; part < components; part++) {
        for (int i = 0; i < count; i++)
            scalars[i] = !splits && fr_part_count(m, fr_type_id(m, x[i])) ? fr_part(m, x[i], part) : x[i];
        const uint32_t each = splits ? EXT + (part ? GLSLstd450Trunc : GLSLstd450Modf) : operation;
        parts[part] = apply(m, each, fr_part_type(m, type, part), scalars, count, products);
    }
    return fr_intern(m, SpvOpCompositeConstruct, type, parts, components);
}

uint32_t fr_float_arithmetic(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count,
                             int products)
{
    const int first = fr_first_argument(op);
    return apply(m, fr_operation(op, operands), type, operands + first, count - first, products);
}

void fr_forbid_rewrites(module *m)
{
    bool kept[2] = {false, false}; /* of floats and of doubles */
    FOR_EACH (code, m->code) {
        const int bits = code->type ? fr_float_bits(m, code->type) : 0;
        if (!bits)
            continue;
        kept[bits == 64] = m->driver->keeps_specials[bits == 64];
        if (code->op == SpvOpExtInst || (code->op >= SpvOpFNegate && code->op <= SpvOpDot))
            fr_add_global(m, SpvOpDecorate, OPERANDS(code->id, SpvDecorationNoContraction));
    }
    if (!kept[0] && !kept[1])
        return;
    static const char extension[24] = "SPV_KHR_float_controls";
    uint32_t name[sizeof extension / sizeof(uint32_t)];
    fr_add_global(m, SpvOpExtension, memcpy(name, extension, sizeof name), COUNT_OF(name));
    fr_add_global(m, SpvOpCapability, OPERANDS(SpvCapabilitySignedZeroInfNanPreserve));
    for (uint32_t i = 0; i < 2; i++)
        if (kept[i])
            fr_add_global(m, SpvOpExecutionMode,
                          OPERANDS(m->main[2], SpvExecutionModeSignedZeroInfNanPreserve, 32U << i));
}
