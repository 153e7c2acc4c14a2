/* Follows the instructions within a block. */
#include "scheduler/codegen/flatten/walk.h"

void fr_let_stay(walker *w, uint32_t id)
{
    if (w->outcome == GOING)
        w->outcome = id && !w->stays[id] ? AGAIN : GIVEN_UP;
    w->stays[id] = true;
}

uint32_t fr_value_of(walker *w, uint32_t id)
{
    if (w->of[id].cells)
        fr_let_stay(w, w->of[id].variable);
    return w->of[id].id ? w->of[id].id : id;
}

meaning *fr_declare(walker *w, uint32_t id, uint32_t type)
{
    module *m = w->module;
    meaning *variable = &w->of[id];
    if (variable->variable)
        return variable;
    *variable = (meaning){.variable = id, .type = type};
    const int cells = fr_cell_count(m, type);
    if (!w->stays[id] && cells < MOST_CELLS)
        variable->cells = NEW_ARRAY(m->arena, cell, cells);
    else
        variable->id = m->by_id[id] ? id : fr_new_variable(m, type)->id;
    return variable;
}

static meaning follow_chain(walker *w, const uint32_t *words)
{
    const module *m = w->module;
    meaning pointer = w->of[words[3]];
    for (int i = 4; i < WORD_COUNT(words); i++) {
        uint32_t index;
        if (!fr_is_known(m, fr_value_of(w, words[i]), &index) ||
            index >= (uint32_t)fr_part_count(m, pointer.type)) {
            fr_let_stay(w, pointer.variable);
            break;
        }
        const bool alike = m->by_id[pointer.type]->op != OP_TYPE_STRUCT;
        for (int part = 0; part < (alike ? 1 : (int)index); part++)
            pointer.cells +=
                (size_t)fr_cell_count(m, fr_part_type(m, pointer.type, part)) * (alike ? index : 1);
        pointer.type = fr_part_type(m, pointer.type, (int)index);
    }
    return pointer;
}

typedef enum { UNKNOWN, PURE, READS, WRITES } effect;

static effect effect_of(const uint32_t *words)
{
    const uint32_t op = OPCODE(words);
    switch (op) {
    case OP_EXT_INST:
        return words[4] == GLSL_MODF || words[4] == GLSL_FREXP ? WRITES : PURE;
    case OP_IMAGE_FETCH:
        return WORD_COUNT(words) == 5 ? PURE : UNKNOWN;
    case OP_LOAD:
        return WORD_COUNT(words) == 4 ? READS : UNKNOWN;
    case OP_STORE:
        return WORD_COUNT(words) == 3 ? WRITES : UNKNOWN;
    case OP_ACCESS_CHAIN:
        return READS;
    case OP_CONTROL_BARRIER:
    case OP_MEMORY_BARRIER:
        return WRITES;
    case OP_TRANSPOSE:
    case OP_IMAGE:
        return PURE;
    default:
        if (op >= OP_FIRST_ATOMIC && op <= OP_LAST_ATOMIC)
            return WRITES;
        return (op >= OP_EXTRACT_DYNAMIC && op <= OP_EXTRACT) ||
                       (op >= OP_FIRST_ARITHMETIC && op <= OP_LAST_ARITHMETIC)
                   ? PURE
                   : UNKNOWN;
    }
}

static void rewrite(walker *w, const uint32_t *words)
{
    module *m = w->module;
    const effect kind = effect_of(words);
    /* Copies of a barrier in two tails would not meet. */
    if (kind == UNKNOWN || (OPCODE(words) == OP_CONTROL_BARRIER && w->tails)) {
        w->outcome = GIVEN_UP;
        return;
    }
    const uint32_t op = OPCODE(words);
    const bool has_result = op != OP_STORE && op != OP_CONTROL_BARRIER && op != OP_MEMORY_BARRIER;
    const int first = has_result ? 3 : 1, count = WORD_COUNT(words) - first;
    uint32_t few[8] = {0}, *operands = count <= COUNT_OF(few) ? few : NEW_ARRAY(m->arena, uint32_t, count);
    for (int i = 0; i < count; i++)
        operands[i] = fr_is_literal(op, i) ? words[first + i] : fr_value_of(w, words[first + i]);
    if (w->outcome != GOING)
        return;
    if (kind == PURE) {
        w->of[words[2]].id = fr_fold(m, op, words[1], operands, count);
        return;
    }
    instruction *written = fr_append_code(m, op, has_result ? words[1] : 0, operands, count);
    written->needed = kind == WRITES;
    if (has_result)
        w->of[words[2]] = (meaning){.id = written->id};
}

void fr_step(walker *w, const uint32_t *words)
{
    const uint32_t op = OPCODE(words);
    if (op == OP_VARIABLE && WORD_COUNT(words) == 4)
        fr_declare(w, words[2], w->module->by_id[words[1]]->operands[1]);
    else if (op == OP_ACCESS_CHAIN && w->of[words[3]].cells)
        w->of[words[2]] = follow_chain(w, words);
    else if (op == OP_LOAD && w->of[words[3]].cells)
        w->of[words[2]].id = fr_load_cells(&w->memory, w->of[words[3]].cells, words[1]);
    else if (op == OP_STORE && w->of[words[1]].cells)
        fr_store_cells(&w->memory, w->of[words[1]].cells, fr_value_of(w, words[2]));
    else
        rewrite(w, words);
}
