/* Reads a module's declarations, numbers equal values alike, and writes the module out again. */
#include "scheduler/codegen/flatten/module.h"

#include <string.h>

static bool is_type(uint32_t op)
{
    return op >= SpvOpTypeVoid && op <= SpvOpTypeFunction;
}

static bool is_constant(uint32_t op)
{
    return op >= SpvOpConstantTrue && op <= SpvOpSpecConstantOp;
}

uint32_t fr_new_id(module *m)
{
    if (m->bound == m->room) {
        instruction **grown = NEW_ARRAY(m->arena, instruction *, m->room *= 2);
        m->by_id = memcpy(grown, m->by_id, m->bound * sizeof(instruction *));
    }
    return m->bound++;
}

bool fr_is_number(uint32_t op, int operand)
{
    if (op == SpvOpExtInst)
        return operand == 1;
    if (op == SpvOpVectorShuffle || op == SpvOpCompositeInsert || op == SpvOpLoopMerge)
        return operand > 1;
    return (op == SpvOpCompositeExtract || op == SpvOpArrayLength || op == SpvOpSelectionMerge) &&
           operand > 0;
}

uint32_t fr_operation(uint32_t op, const uint32_t *operands)
{
    return op == SpvOpExtInst ? EXT + operands[1] : op;
}

int fr_first_argument(uint32_t op)
{
    return op == SpvOpExtInst ? 2 : 0;
}

static instruction *create(module *m, instruction wanted, const uint32_t *operands)
{
    wanted.operands = fr_duplicate(m->arena, operands, (size_t)wanted.count * sizeof *operands);
    instruction *made = CLONE(m->arena, &wanted);
    if (made->id)
        m->by_id[made->id] = made;
    return made;
}

static instruction **bucket_of(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count)
{
    uint32_t hash = op << 16 ^ type;
    for (int i = 0; i <= count; i++)
        hash = (hash ^ hash >> 15 ^ (i < count ? operands[i] : 0)) * 0x9E3779B1U;
    return &m->buckets[hash / (UINT32_MAX / BUCKETS + 1)];
}

static void remember(module *m, instruction *made)
{
    instruction **bucket = bucket_of(m, made->op, made->type, made->operands, made->count);
    made->same_hash = *bucket;
    *bucket = made;
}

void fr_end_reuse(module *m, int count)
{
    while (m->reusable.count > count) {
        const instruction *last = m->reusable.items[--m->reusable.count];
        instruction **link = bucket_of(m, last->op, last->type, last->operands, last->count);
        while (*link != last)
            link = &(*link)->same_hash;
        *link = last->same_hash;
    }
}

instruction_list fr_take_code(module *m)
{
    const instruction_list code = m->code;
    fr_end_reuse(m, 0);
    m->code = (instruction_list){0};
    return code;
}

void fr_add_global(module *m, uint32_t op, const uint32_t *operands, int count)
{
    PUSH(m->arena, m->globals, create(m, (instruction){op, .count = count}, operands));
}

instruction *fr_append_code(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count)
{
    const uint32_t id = type ? fr_new_id(m) : 0;
    PUSH(m->arena, m->code, create(m, (instruction){op, type, id, .count = count}, operands));
    return m->code.items[m->code.count - 1];
}

instruction *fr_append_needed(module *m, uint32_t op, const uint32_t *operands, int count)
{
    instruction *made = fr_append_code(m, op, 0, operands, count);
    made->needed = true;
    return made;
}

static origin origin_of(const module *m, const instruction *pure)
{
    if (pure->op == OP_TAP || pure->op == OP_LOOKUP)
        return VARYING;
    origin least = pure->op == SpvOpCopyObject ? GIVEN_CONSTANT : LITERAL;
    for (int i = pure->op == SpvOpExtInst; i < pure->count; i++)
        if (!fr_is_number(pure->op, i))
            least = MIN(least, m->by_id[pure->operands[i]]->origin);
    return least;
}

uint32_t fr_intern(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count)
{
    for (instruction *old = *bucket_of(m, op, type, operands, count); old; old = old->same_hash)
        if (old->op == op && old->type == type && old->count == count &&
            (!count || !memcmp(old->operands, operands, (size_t)count * sizeof *operands)))
            return old->id;
    instruction *made;
    if (is_type(op) || is_constant(op)) {
        made = create(m, (instruction){op, type, fr_new_id(m), count, .origin = LITERAL}, operands);
        PUSH(m->arena, m->globals, made);
    } else {
        made = fr_append_code(m, op, type, operands, count);
        made->origin = origin_of(m, made);
        /* Most products end up within a multiply-add. */
        m->work += op == SpvOpSelect || !(fr_only_moves(op) || op == SpvOpBitcast || op == SpvOpFMul);
        PUSH(m->arena, m->reusable, made);
    }
    remember(m, made);
    return made->id;
}

instruction *fr_new_variable(module *m, uint32_t type)
{
    const uint32_t storage = SpvStorageClassFunction;
    const uint32_t pointer = fr_intern(m, SpvOpTypePointer, 0, OPERANDS(storage, type));
    instruction *made = create(m, (instruction){SpvOpVariable, pointer, fr_new_id(m), .count = 1}, &storage);
    PUSH(m->arena, m->variables, made);
    return made;
}

uint32_t fr_load(module *m, const instruction *variable)
{
    return fr_append_code(m, SpvOpLoad, m->by_id[variable->type]->operands[1], &variable->id, 1)->id;
}

void fr_store(module *m, instruction *variable, uint32_t id)
{
    fr_append_code(m, SpvOpStore, 0, OPERANDS(variable->id, id))->variable = variable;
}

static void read_global(module *m, const uint32_t *words)
{
    const uint32_t op = OPCODE(words);
    const bool typed = is_constant(op) || op == SpvOpVariable || op == SpvOpUndef;
    const bool named = typed || is_type(op) || op == SpvOpExtInstImport;
    const int first = 1 + typed + named;
    instruction *made =
        create(m,
               (instruction){op, typed ? words[1] : 0, named ? words[first - 1] : 0,
                             WORD_COUNT(words) - first, .origin = is_constant(op) ? LITERAL : VARYING},
               words + first);
    PUSH(m->arena, m->globals, made);
    if (is_constant(op) || is_type(op))
        remember(m, made);
}

/* Names and decorations of what lies within functions would be left without a target. Lowered precision is
 * dropped everywhere, since a driver may apply it in one shader and not in another. */
static bool is_kept(module *m, const instruction *global)
{
    const uint32_t *operands = global->operands;
    if (global->op == SpvOpMemberDecorate)
        return operands[2] != SpvDecorationRelaxedPrecision;
    if (global->op != SpvOpDecorate)
        return global->op != SpvOpName || m->by_id[operands[0]];
    m->precise[operands[0]] |= operands[1] == SpvDecorationNoContraction;
    return m->by_id[operands[0]] && operands[1] != SpvDecorationRelaxedPrecision;
}

module *fr_read_module(arena *a, const uint32_t *words, size_t count)
{
    module *m = NEW_ARRAY(a, module, 1);
    m->arena = a;
    m->header = words;
    m->bound = m->room = words[HEADER_BOUND];
    m->by_id = NEW_ARRAY(a, instruction *, m->room);
    m->source = NEW_ARRAY(a, const uint32_t *, m->room);
    m->precise = NEW_ARRAY(a, bool, m->room);
    const uint32_t *at = words + HEADER_WORDS;
    for (; OPCODE(at) != SpvOpFunction; at += WORD_COUNT(at))
        read_global(m, at);
    for (; at < words + count; at += WORD_COUNT(at))
        if (OPCODE(at) == SpvOpFunction || OPCODE(at) == SpvOpLabel || OPCODE(at) == SpvOpAccessChain)
            m->source[at[OPCODE(at) == SpvOpLabel ? 1 : 2]] = at;

    FOR_EACH (global, m->globals) {
        if (global->op == SpvOpEntryPoint)
            m->main = m->source[global->operands[1]];
        if (global->op == SpvOpExtInstImport)
            m->glsl = global->id;
    }
    KEEP_IF(global, m->globals, is_kept(m, global));
    return m;
}

uint32_t fr_find_global(const module *m, const char *name)
{
    FOR_EACH (global, m->globals)
        if (global->op == SpvOpName && !strcmp((const char *)(global->operands + 1), name))
            return global->operands[0];
    return 0;
}

/* Returns whether a variable turned out to be needed, whose stores may come later in a loop. */
static bool mark_needs(module *m)
{
    bool again = false;
    FOR_EACH_BACK (code, m->code) {
        code->needed |= code->variable && code->variable->needed;
        for (int i = 0; i < code->count && code->needed; i++) {
            instruction *used = fr_is_number(code->op, i) ? NULL : m->by_id[code->operands[i]];
            if (used && !used->needed) {
                used->needed = true;
                again |= used->op == SpvOpVariable;
            }
        }
    }
    return again;
}

void fr_drop_dead_code(module *m)
{
    fr_end_reuse(m, 0);
    while (mark_needs(m)) {
    }
    KEEP_IF(code, m->code, code->needed);
    KEEP_IF(variable, m->variables, variable->needed);
}

/* SPIR-V fixes the order of a module's opening parts. Types, constants and variables come last. */
static int rank_of(uint32_t op)
{
    static const uint32_t order[][4] = {
        {SpvOpCapability},
        {SpvOpExtension},
        {SpvOpExtInstImport, SpvOpMemoryModel, SpvOpEntryPoint},
        {SpvOpExecutionMode},
        {SpvOpSource, SpvOpSourceExtension, SpvOpName, SpvOpMemberName},
        {SpvOpDecorate, SpvOpMemberDecorate},
    };
    int rank = 0;
    while (rank < (int)COUNT_OF(order) && op != order[rank][0] && op != order[rank][1] &&
           op != order[rank][2] && op != order[rank][3])
        rank++;
    return rank;
}

static instruction_list put_in_order(module *m)
{
    instruction_list all = {0};
    for (int rank = 0; rank <= rank_of(SpvOpVariable); rank++)
        FOR_EACH (global, m->globals)
            if (rank_of(global->op) == rank)
                PUSH(m->arena, all, global);
    PUSH(m->arena, all,
         create(m, (instruction){SpvOpFunction, m->main[1], m->main[2], .count = 2}, m->main + 3));
    PUSH(m->arena, all, create(m, (instruction){SpvOpLabel, .id = fr_new_id(m)}, NULL));
    FOR_EACH (variable, m->variables)
        PUSH(m->arena, all, variable);
    fr_append_needed(m, SpvOpReturn, NULL, 0);
    fr_append_needed(m, SpvOpFunctionEnd, NULL, 0);
    FOR_EACH (code, m->code)
        PUSH(m->arena, all, code);
    return all;
}

static uint32_t words_in(const instruction *each)
{
    return 1U + !!each->type + !!each->id + (uint32_t)each->count;
}

const uint32_t *fr_write_module(module *m, size_t *count)
{
    const instruction_list all = put_in_order(m);
    *count = HEADER_WORDS;
    FOR_EACH (each, all)
        *count += words_in(each);
    uint32_t *words = memcpy(NEW_ARRAY(m->arena, uint32_t, *count), m->header, HEADER_WORDS * sizeof *words);
    words[HEADER_BOUND] = m->bound;
    uint32_t *at = words + HEADER_WORDS;
    FOR_EACH (each, all) {
        *at++ = words_in(each) << SpvWordCountShift | each->op;
        if (each->type)
            *at++ = each->type;
        if (each->id)
            *at++ = each->id;
        for (int i = 0; i < each->count; i++)
            *at++ = each->operands[i];
    }
    return words;
}
