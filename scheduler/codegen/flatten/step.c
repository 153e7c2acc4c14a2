/* Follows the instructions within a block. */
#include "scheduler/codegen/flatten/walk.h"

#include "base/text.h"

void fr_let_stay(walker *w, uint32_t id)
{
    w->stays[id] |= !w->stopped;
    w->stopped = true;
}

void fr_refuse(walker *w, const char *why)
{
    if (!w->stopped)
        w->module->refusal = why;
    w->stopped = true;
}

uint32_t fr_value_of(walker *w, uint32_t id)
{
    if (w->of[id].cells)
        fr_let_stay(w, w->of[id].variable);
    return w->of[id].id ? w->of[id].id : id;
}

void fr_declare(walker *w, uint32_t id, uint32_t type)
{
    module *m = w->module;
    meaning *variable = &w->of[id];
    variable->loops = w->loops;
    if (variable->variable)
        return;
    *variable = (meaning){.variable = id, .type = type, .loops = w->loops};
    const int cells = fr_cell_count(m, type);
    if (!w->stays[id] && cells < MOST_CELLS)
        variable->cells = NEW_ARRAY(m->arena, cell, cells);
    else
        variable->id = m->by_id[id] ? id : fr_new_variable(m, type)->id;
}

static meaning follow_chain(walker *w, const uint32_t *words)
{
    const module *m = w->module;
    meaning pointer = w->of[words[3]];
    for (int i = 4; i < WORD_COUNT(words); i++) {
        const uint32_t given = fr_value_of(w, words[i]);
        const int count = fr_part_count(m, pointer.type);
        uint32_t index;
        if (!fr_is_known(m, given, &index) || index >= (uint32_t)count) {
            const int stride = fr_cell_count(m, fr_part_type(m, pointer.type, 0));
            pointer.subscripts = NEW(m->arena, subscript, given, count, stride, pointer.subscripts);
            index = 0;
        }
        const bool alike = m->by_id[pointer.type]->op != SpvOpTypeStruct;
        for (int part = 0; part < (alike ? 1 : (int)index); part++)
            pointer.cells +=
                (size_t)fr_cell_count(m, fr_part_type(m, pointer.type, part)) * (alike ? index : 1);
        pointer.type = fr_part_type(m, pointer.type, (int)index);
    }
    return pointer;
}

uint32_t fr_written_pointer(const uint32_t *words)
{
    if (OPCODE(words) == SpvOpExtInst)
        return words[4] == GLSLstd450Modf ? words[6] : 0;
    return OPCODE(words) == SpvOpStore ? words[1] : 0;
}

static void store(walker *w, uint32_t pointer, uint32_t id)
{
    if (pointer == w->zero) {
        w->module->zero = id;
        w->module->by_id[id]->needed = true; /* guards.c may use it after dead code is dropped */
    }
    if (w->of[pointer].cells)
        fr_store_indexed(w, &w->of[pointer], id);
    else
        fr_append_needed(w->module, SpvOpStore, OPERANDS(fr_value_of(w, pointer), id));
}

typedef enum { UNKNOWN, PURE, READS, WRITES } effect;

/* Of all that GLSL 4.50 and our own extensions compile to in a compute shader. */
static effect effect_of(const uint32_t *words)
{
    const uint32_t op = OPCODE(words);
    switch (op) {
    case SpvOpImageFetch:
        return WORD_COUNT(words) == 5 ? PURE : UNKNOWN;
    case SpvOpLoad:
        return WORD_COUNT(words) == 4 ? READS : UNKNOWN;
    case SpvOpAccessChain:
    case SpvOpArrayLength:
    case SpvOpUndef:
        return READS;
    case SpvOpControlBarrier:
    case SpvOpMemoryBarrier:
    case OP_KEEP:
        return WRITES;
    case OP_PLAIN:
    case OP_CELL:
    case OP_RESUMED:
    case OP_TAP:
    case SpvOpExtInst:
    case SpvOpImage:
    case SpvOpImageQuerySize:
        return PURE;
    default:
        if (op >= SpvOpAtomicLoad && op <= SpvOpAtomicXor && op != SpvOpAtomicStore)
            return WRITES;
        return fr_only_moves(op) || (op >= SpvOpConvertFToU && op <= SpvOpBitCount) ? PURE : UNKNOWN;
    }
}

static meaning evaluate(walker *w, const uint32_t *words, uint32_t *operands, int count)
{
    module *m = w->module;
    const uint32_t op = OPCODE(words);
    if (op == OP_TAP)
        return (meaning){.id = fr_follow_tap(w, words, operands)};
    if (!fr_is_float_arithmetic(m, op, words[1], operands, count))
        return (meaning){.id = fr_fold(m, op, words[1], operands, count)};
    const bool fuses = !m->precise[words[2]], sum = op == SpvOpFAdd || op == SpvOpFSub;
    const int products = sum ? w->of[words[3]].product | w->of[words[4]].product << 1 : ~0;
    return (meaning){.id = fr_float_arithmetic(m, op, words[1], operands, count, fuses ? products : 0),
                     .product = fuses && (op == SpvOpFMul || op == SpvOpVectorTimesScalar)};
}

static void rewrite(walker *w, const uint32_t *words)
{
    module *m = w->module;
    const uint32_t op = OPCODE(words);
    const effect kind = effect_of(words);
    if (kind == UNKNOWN)
        fr_refuse(w,
                  fr_format(m->arena, "it has the SPIR-V instruction %u, which Freshet does not know", op));
    const bool has_result = op != SpvOpControlBarrier && op != SpvOpMemoryBarrier;
    const int first = has_result ? 3 : 1, count = WORD_COUNT(words) - first;
    uint32_t few[8] = {0}, *operands = count <= COUNT_OF(few) ? few : NEW_ARRAY(m->arena, uint32_t, count);
    for (int i = 0; i < count && !w->stopped; i++)
        operands[i] = fr_is_number(op, i) ? words[first + i] : fr_value_of(w, words[first + i]);
    if (w->stopped)
        return;
    if (kind == PURE) {
        w->of[words[2]] = evaluate(w, words, operands, count);
        return;
    }
    instruction *written = fr_append_code(m, op, has_result ? words[1] : 0, operands, count);
    written->needed = kind == WRITES;
    if (has_result)
        w->of[words[2]] = (meaning){.id = written->id};
}

/* The one built-in that glslang lets write through a pointer. */
static void follow_modf(walker *w, const uint32_t *words)
{
    module *m = w->module;
    const uint32_t x = fr_value_of(w, words[5]);
    store(w, words[6],
          fr_float_arithmetic(m, SpvOpExtInst, words[1], OPERANDS(m->glsl, GLSLstd450Trunc, x), 0));
    w->of[words[2]].id =
        fr_float_arithmetic(m, SpvOpExtInst, words[1], OPERANDS(m->glsl, GLSLstd450Modf, x), 0);
}

void fr_step(walker *w, const uint32_t *words)
{
    const uint32_t op = OPCODE(words);
    if (op == SpvOpVariable) {
        fr_declare(w, words[2], w->module->by_id[words[1]]->operands[1]);
        if (WORD_COUNT(words) > 4)
            store(w, words[2], words[4]);
    } else if (op == SpvOpAccessChain && w->of[words[3]].cells) {
        w->of[words[2]] = follow_chain(w, words);
    } else if (op == SpvOpLoad && w->of[words[3]].cells) {
        w->of[words[2]].id = fr_load_indexed(w, &w->of[words[3]]);
    } else if (op == SpvOpStore) {
        store(w, words[1], fr_value_of(w, words[2]));
    } else if (fr_written_pointer(words)) {
        follow_modf(w, words);
    } else {
        rewrite(w, words);
    }
}
