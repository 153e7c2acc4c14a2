/* Draws graphs of float arithmetic that rounds, overflows and makes NaNs. C has no answer for them, since
 * the device's own functions decide it: they show that every schedule gives the same bits. */
#include "model.h"

#include <math.h>

#define ONE_OF(...) ((const char *const[]){__VA_ARGS__})[between(0, FR_COUNT(char *, __VA_ARGS__) - 1)]

static void evaluate_floats(const node *self)
{
    static const double specials[] = {0, -0.0, 1, INFINITY, -INFINITY, NAN, -NAN, 1e-40, -3e-39, 3e38, 1e9};
    value *input = self->out[0];
    uint64_t dice = self->seed + m.run_seed;
    input->data = grid_new(FR_F32, m.shapes[0]);
    for (int64_t i = 0; i < grid_count(input->data); i++)
        input->data.data[i] = roll(&dice, 0, 999) < self->count
                                  ? specials[roll(&dice, 0, LENGTH(specials) - 1)]
                                  : roll(&dice, -30000, 90000) / 9973.0;
    put(input->source_name, input->data);
}

static const char *literal(void)
{
    return ONE_OF("0.0", "1.0", "2.0", "(-1.0)", "0.01", "100.0", "1e9", "0.3", "1.7", "1e-20", "(-0.0)");
}

/* `a` is a stencil of reach 1, and `b` a point. */
static const char *leaf(int rank)
{
    if (chance(25))
        return chance(85) ? literal() : rank > 1 ? "float(fr_pos.x & 3)" : "float(fr_size)";
    const char *offsets = "";
    for (int axis = 0; axis < rank; axis++)
        offsets = format("%s%s%d", offsets, axis ? ", " : "", between(-1, 1));
    return chance(50) ? "float(b)" : format("float(a(%s))", offsets);
}

static const char *expression(int rank, int depth)
{
    if (!depth || chance(10))
        return leaf(rank);
    const char *x = expression(rank, depth - 1), *y = expression(rank, between(0, depth - 1));
    if (chance(55))
        return format("(%s %s %s)", x, ONE_OF("+", "+", "-", "*", "*", "/"), y);
    if (chance(50))
        return format("%s(%s)",
                      ONE_OF("exp", "log", "exp2", "log2", "sqrt", "inversesqrt", "sin", "cos", "atan",
                             "tanh", "abs", "-", "sign", "floor", "ceil", "trunc", "round", "roundEven",
                             "fract"),
                      x);
    if (chance(50))
        return format("%s(%s, %s)", ONE_OF("min", "max", "pow", "mod", "step", "atan", "distance"), x, y);
    const char *z = leaf(rank);
    switch (between(0, 4)) {
    case 0:
        return format("(%s %s %s ? %s : %s)", x, ONE_OF("<", ">=", "==", "!="), y, z, literal());
    case 1:
        return format("dot(vec2(%s, %s), normalize(vec2(%s, 0.7)))", x, y, z);
    case 2:
        return format("(float(floatBitsToUint(%s) >> 20) + %s)", x, y);
    default:
        return format("%s(%s, %s, %s)", ONE_OF("mix", "clamp", "fma", "smoothstep"), x, y, z);
    }
}

static value *add_float_kernel(value *a, fr_type type)
{
    fr_operand stencil = fr_with_fill(fr_stencil("a", use(a), 1, a->rank > 1, a->rank > 2), between(0, 2));
    if (chance(60))
        stencil = fr_with_border(stencil, random_border());
    /* Now and then a constant, which only a fused reader could see. */
    const char *term = chance(12) ? literal() : expression(a->rank, between(0, 3));
    const bool sweeps = chance(8);
    const char *body =
        sweeps       ? format("o = fr_cast(o, float(o) * 0.9 + %s);", term)
        : chance(12) ? format("for (int i = 0; i < %s; i++) o = fr_cast(o, float(o) + exp(float(i)) * %s);",
                              ONE_OF("3", "1 + (fr_pos.x & 3)"), term)
                     : format("o = fr_cast(o, %s);", term);
    const fr_kernel_desc *desc = fr_kernel_desc(FR_INPUTS(stencil, fr_point("b", use(pick(same_shape, a)))),
                                                FR_OUTPUTS(fr_out("o", type)), .glsl = body);
    const fr_axes along = FR_X << between(0, a->rank - 1);
    return add_value(sweeps ? fr_sweep(g, fr_sweep_desc(.along = along), desc) : fr_map(g, desc), a);
}

static void add_float_loop(value *initial)
{
    const int first = m.value_count;
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, between(1, 6))));
    value *state = add_value(fr_loop_state(g, loop, use(initial)), initial);
    fr_loop_next(g, state->handle, add_float_kernel(state, state->type)->handle);
    fr_loop_end(g, loop);
    for (int i = first; i < m.value_count; i++)
        m.values[i].hidden = m.values[i].used = true;
    add_value(fr_loop_result(g, state->handle), initial);
}

static void add_float_stage(void)
{
    value *source = pick(same_shape, m.inputs[0]);
    const fr_fold_desc *fold =
        fr_fold_desc(.op = between(FR_SUM, FR_MAX), .axes = FR_X << between(0, source->rank - 1));
    const fr_type other = m.doubles && chance(30) ? FR_F64
                          : chance(50)            ? FR_F16
                          : chance(50)            ? FR_I32
                                                  : FR_U8;
    if (chance(12))
        add_float_loop(source);
    else if (chance(8))
        add_value(fr_scan(g, use(source), fold), source);
    else if (chance(8))
        add_value(fr_reduce(g, use(source), fold), NULL);
    else
        add_float_kernel(source, chance(80) ? FR_F32 : other);
}

void add_float_graph(void)
{
    const int rank = chance(70) ? 2 : chance(50) ? 1 : 3;
    for (int i = 0; i < 2; i++) {
        node *added = add_node(evaluate_floats);
        const char *name = format("in%d", i);
        added->count = chance(50) ? 2 : 100; /* specials in a thousand */
        m.inputs[0] = added->out[0] = add_value(fr_input(g, name, FR_F32, rank), m.inputs[0]);
        m.inputs[0]->source_name = name;
        m.inputs[0]->used = true;
    }
    for (int i = between(2, 5); i > 0; i--)
        add_float_stage();
}
