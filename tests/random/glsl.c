/* Writes a random kernel as GLSL. evaluate.c does the same sums in C. */
#include "model.h"

#define APPEND(text, pattern, ...) ((text) = format("%s" pattern, (text), __VA_ARGS__))

enum {
    MACRO_FACTOR = 1,
    STRUCT_FACTOR = 2,
    TYPEOF = 4,
    VECTOR_ARGUMENT = 8,
    STRICT_BOUND = 16,
    EARLY_RETURN = 32
};

const char *result_name(int i)
{
    return i == 0 ? "o" : i == 1 ? "y" : "extra";
}

static const char *glsl_type(fr_type type)
{
    const int kind = FR_SCALAR(type) == FR_F64 ? 3 : is_float(type) ? 2 : is_signed(type);
    static const char *const scalars[] = {"uint", "int", "float", "double"};
    static const char *const vectors[] = {"uvec", "ivec", "vec", "dvec"};
    return FR_COMPONENTS(type) == 1 ? scalars[kind] : format("%s%d", vectors[kind], FR_COMPONENTS(type));
}

static const char *component(const char *vector, int count, int i)
{
    return count == 1 ? vector : format("%s.%c", vector, "xyzw"[i]);
}

/* "d0, d1" and the like. */
static const char *per_axis(const char *before, int rank)
{
    const char *list = "";
    for (int axis = 0; axis < rank; axis++)
        APPEND(list, "%s%s%d", axis ? ", " : "", before, axis);
    return list;
}

/* The function take_NAME, which hashes an element of that input or output. */
static const char *taker(const kernel *recipe, const char *name, fr_type type)
{
    const char *spelt = recipe->spelling & TYPEOF ? format("fr_typeof(%s)", name) : glsl_type(type);
    const char *text = format("uint take_%s(uint h, %s v)\n{\n", name, spelt);
    for (int c = 0; c < FR_COMPONENTS(type); c++) {
        const char *part = component("v", FR_COMPONENTS(type), c);
        APPEND(text, "    h = stir(h, %s);\n",
               format("%s(%s)", is_float(type) ? "word" : "uint",
                      FR_SCALAR(type) == FR_F64 ? format("float(%s)", part) : part));
    }
    return format("%s    return h;\n}\n", text);
}

static const char *first_tap(const reading *read)
{
    const char *list = "";
    for (int axis = 0; read->operand.access == FR_STENCIL && axis < read->source->rank; axis++)
        APPEND(list, "%s%d", axis ? ", " : "", read->taps[0][axis]);
    return format("h = take_a(h, a%s);\n", *list ? format("(%s)", list) : "");
}

const char *helpers_of(const kernel *recipe)
{
    const char *text = recipe->spelling & MACRO_FACTOR ? format("#define FACTOR %uu\n", recipe->factor)
                       : recipe->spelling & STRUCT_FACTOR
                           ? format("struct Pair { uint a, x; };\nconst Pair pair = Pair(%uu, 0u);\n"
                                    "const uint FACTOR = pair.a + pair.x;\n",
                                    recipe->factor)
                           : format("const uint FACTOR = %uu;\n", recipe->factor);
    APPEND(text, "%s",
           "uint stir(uint h, uint v) { return h * FACTOR + v; }\n"
           "uint scramble(uint h) { h = (h ^ h >> 15) * FACTOR; return h ^ h >> 13; }\n"
           "uint word(float v) { return uint(int(clamp(v, -1e6, 1e6) * 64.0)); }\n");
    for (int i = 0; i < recipe->read_count; i++) {
        const reading *read = &recipe->reads[i];
        const char *name = read->operand.name;
        APPEND(text, "%s", taker(recipe, name, read->source->type));
        if (read->operand.access == FR_STENCIL && read->style == THROUGH_HELPER)
            APPEND(text, "uint tap_%s(uint h, %s) { return take_%s(h, %s(%s)); }\n", name,
                   per_axis("int d", read->source->rank), name, name, per_axis("d", read->source->rank));
    }
    if (recipe->form == SWEEP)
        APPEND(text, "%s", taker(recipe, result_name(0), recipe->results[0].type));
    if (recipe->routine)
        APPEND(text, "%s", write_routine(recipe->routine, first_tap(&recipe->reads[0])));
    return text;
}

static const char *position_name(const kernel *recipe)
{
    return recipe->form == RAW ? "here" : "fr_pos";
}

static const char *take(const reading *read, const char *arguments)
{
    return format("h = take_%s(h, %s(%s));\n", read->operand.name, read->operand.name, arguments);
}

static const char *gather(const kernel *recipe, const reading *read)
{
    const int rank = read->source->rank, own_rank = recipe->like->rank;
    const bool linear = read->operand.access == FR_LINEAR;
    const char *list = "";
    for (int axis = 0; axis < rank; axis++) {
        const char *size = component(format("fr_sizeof(%s)", read->operand.name), rank, axis);
        const char *at =
            read->style == FROM_DATA
                ? format("int((h >> %d) %% uint(3 * %s + 4)) - %s - 2", 4 * axis, size, size)
                : format("%s - 1", component(position_name(recipe), own_rank, (axis + 1) % own_rank));
        APPEND(list, "%s%s", axis ? ", " : "", linear ? format("0.5 * float(%s)", at) : at);
    }
    if (recipe->spelling & VECTOR_ARGUMENT)
        list = format("%s(%s)", glsl_type(FR_VEC(linear ? FR_F32 : FR_I32, rank)), list);
    return take(read, list);
}

/* GLSL's division rounds towards zero, so the numerator is kept from being negative. */
static const char *mapped_position(const kernel *recipe, axis_map map)
{
    const char *i = component(position_name(recipe), recipe->like->rank, (int)map.along);
    const int scale = (int)map.scale, offset = (int)map.offset, divisor = (int)map.divisor;
    if (divisor == 1)
        return format("%d * %s + %d", scale, i, offset);
    if (divisor == 2 && recipe->spelling & VECTOR_ARGUMENT)
        return format("(%s * %d + %d >> 1)", i, scale, offset);
    return format("(%d * %s + %d) / %d - 2", scale, i, offset + 2 * divisor, divisor);
}

static const char *mapped_gather(const kernel *recipe, const reading *read)
{
    const char *text = "";
    for (int tap = 0; tap < read->tap_count; tap++) {
        const char *list = "";
        for (int axis = 0; axis < read->source->rank; axis++)
            APPEND(list, "%s%s + %d", axis ? ", " : "", mapped_position(recipe, read->maps[axis]),
                   read->taps[tap][axis]);
        APPEND(text, "%s", take(read, list));
    }
    return text;
}

static const char *stencil(const kernel *recipe, const reading *read)
{
    const int32_t *lo = read->operand.lo, *hi = read->operand.hi;
    const int rank = read->source->rank, strict = recipe->spelling & STRICT_BOUND ? 1 : 0;
    const char *text = "";
    if (read->style == IN_LOOP) {
        for (int axis = rank - 1; axis >= 0; axis--)
            APPEND(text, "for (int d%d = %d; d%d %s %d; %s)\n", axis, lo[axis], axis,
                   strict ? "<" : "<=", hi[axis] + strict,
                   format("%sd%d%s", strict ? "++" : "", axis, strict ? "" : "++"));
        return format("%s    %s", text, take(read, per_axis("d", rank)));
    }
    if (read->style == FROM_DATA) {
        /* One further than the reach on each side, which is clamped. */
        for (int axis = 0; axis < rank; axis++)
            APPEND(text, "%sint((h >> %d) %% %du) + %d", axis ? ", " : "", 4 * axis, hi[axis] - lo[axis] + 3,
                   lo[axis] - 1);
        return take(read, text);
    }
    for (int tap = 0; tap < read->tap_count; tap++) {
        const char *list = "";
        for (int axis = 0; axis < rank; axis++)
            APPEND(list, "%s%d", axis ? ", " : "", read->taps[tap][axis]);
        if (read->style == LITERAL && recipe->spelling & VECTOR_ARGUMENT && tap == 0)
            list = format("%s(%s)", glsl_type(FR_VEC(FR_I32, rank)), list);
        APPEND(text, "%s",
               read->style == LITERAL ? take(read, list)
                                      : format("h = tap_%s(h, %s);\n", read->operand.name, list));
    }
    return text;
}

static const char *read_input(const kernel *recipe, const reading *read)
{
    const char *name = read->operand.name;
    const char *text = read->operand.access == FR_POINT     ? format("h = take_%s(h, %s);\n", name, name)
                       : read->operand.access == FR_STENCIL ? stencil(recipe, read)
                       : read->style == MAPPED              ? mapped_gather(recipe, read)
                                                            : gather(recipe, read);
    if (read->guarded)
        text = format("if ((h & 64u) != 0u) {\n%s}\n", text);
    return format("%s%s", read->guarded || read->style == FROM_DATA ? "h = scramble(h);\n" : "", text);
}

static const char *write_output(const kernel *recipe, int i)
{
    const result *out = &recipe->results[i];
    const range numbers = range_of(out);
    const char *list = "";
    for (int c = 0; c < FR_COMPONENTS(out->type); c++) {
        const char *bits = c ? format("(h * %du)", 2 * c + 1) : "h";
        if (numbers.count)
            bits = format("int(%s %% %uu) * %d + %d", bits, numbers.count, numbers.step, numbers.first);
        APPEND(list, "%s%s", c ? ", " : "", is_float(out->type) ? format("0.25 * float(%s)", bits) : bits);
    }
    const char *element =
        out->inexact ? "sqrt(float(h >> 8)) / 3.0" : format("%s(%s)", glsl_type(out->type), list);
    const char *store = recipe->form == RAW ? format("%s(here, %s);\n", result_name(i), element)
                                            : format("%s = %s;\n", result_name(i), element);
    const bool may_return = recipe->spelling & EARLY_RETURN && i == recipe->result_count - 1;
    const char *guard = !out->sparse ? ""
                        : may_return ? "if ((h & 32u) == 0u)\n    return;\n"
                                     : "if ((h & 32u) != 0u)\n    ";
    return format("h = scramble(h);\n%s%s", guard, store);
}

const char *body_of(const kernel *recipe)
{
    const int rank = recipe->like->rank;
    const char *text = "uint h = 1u;\n";
    if (recipe->form == RAW)
        APPEND(text, "%s here = %s(gl_GlobalInvocationID);\n", glsl_type(FR_VEC(FR_I32, rank)),
               glsl_type(FR_VEC(FR_I32, rank)));
    if (recipe->form == SWEEP)
        APPEND(text, "h = take_%s(h, %s);\n", result_name(0), result_name(0));
    for (int axis = 0; recipe->hashes_position && axis < rank; axis++)
        APPEND(text, "h = stir(h, uint(%s + 7 * %s));\n", component(position_name(recipe), rank, axis),
               component("fr_size", rank, axis));
    for (int i = 0; i < recipe->read_count; i++)
        APPEND(text, "%s", read_input(recipe, &recipe->reads[i]));
    if (recipe->routine)
        APPEND(text, "%s", "h = routine(scramble(h));\n");
    for (int i = 0; i < recipe->result_count; i++)
        APPEND(text, "%s", write_output(recipe, i));
    return text;
}
