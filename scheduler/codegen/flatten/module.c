/* Reads a module's declarations, numbers equal values alike, and writes the module out again. */
#include "scheduler/codegen/flatten/flatten.h"

#include <string.h>

static bool is_type(uint32_t op)
{
    return op >= OP_TYPE_VOID && op <= OP_TYPE_FUNCTION;
}

static bool is_constant(uint32_t op)
{
    return op >= OP_TRUE && op <= OP_SPEC_CONSTANT_OP;
}

uint32_t fr_new_id(module *m)
{
    if (m->bound == m->room) {
        instruction **grown = NEW_ARRAY(m->arena, instruction *, m->room *= 2);
        m->by_id = memcpy(grown, m->by_id, m->bound * sizeof(instruction *));
    }
    return m->bound++;
}

static instruction *create(module *m, instruction wanted, const uint32_t *operands)
{
    wanted.operands = NEW_ARRAY(m->arena, uint32_t, wanted.count);
    for (int i = 0; i < wanted.count; i++)
        wanted.operands[i] = operands[i];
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

instruction *fr_append_code(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count)
{
    const uint32_t id = type ? fr_new_id(m) : 0;
    PUSH(m->arena, m->code, create(m, (instruction){op, type, id, count, .scope = m->scope}, operands));
    return m->code.items[m->code.count - 1];
}

instruction *fr_intern_code(module *m, uint32_t op, uint32_t type, const uint32_t *operands, int count)
{
    for (instruction *old = *bucket_of(m, op, type, operands, count); old; old = old->same_hash)
        if (old->op == op && old->type == type && old->count == count &&
            !(old->scope && old->scope->closed) &&
            (!count || !memcmp(old->operands, operands, (size_t)count * sizeof *operands)))
            return old;
    instruction *made;
    if (is_type(op) || is_constant(op)) {
        made = create(m, (instruction){op, type, fr_new_id(m), .count = count}, operands);
        PUSH(m->arena, m->globals, made);
    } else {
        made = fr_append_code(m, op, type, operands, count);
    }
    remember(m, made);
    return made;
}

instruction *fr_new_variable(module *m, uint32_t type)
{
    const uint32_t pointer = fr_intern_code(m, OP_TYPE_POINTER, 0, OPERANDS(STORAGE_FUNCTION, type))->id;
    instruction *made = create(m, (instruction){OP_VARIABLE, pointer, fr_new_id(m), .count = 1},
                               &(uint32_t){STORAGE_FUNCTION});
    PUSH(m->arena, m->variables, made);
    return made;
}

static void read_global(module *m, const uint32_t *words)
{
    const uint32_t op = OPCODE(words);
    const bool typed = is_constant(op) || op == OP_VARIABLE || op == OP_UNDEF;
    const bool named = typed || is_type(op) || op == OP_EXT_INST_IMPORT;
    const int first = 1 + typed + named;
    instruction *made = create(m,
                               (instruction){op, typed ? words[1] : 0, named ? words[first - 1] : 0,
                                             WORD_COUNT(words) - first, .needed = true},
                               words + first);
    PUSH(m->arena, m->globals, made);
    if (is_constant(op) || op == OP_TYPE_POINTER)
        remember(m, made);
}

module *fr_read_module(arena *a, const uint32_t *words, size_t count)
{
    module *m = NEW_ARRAY(a, module, 1);
    m->arena = a;
    m->header = words;
    m->bound = m->room = words[HEADER_BOUND];
    m->by_id = NEW_ARRAY(a, instruction *, m->room);
    m->source = NEW_ARRAY(a, const uint32_t *, m->room);
    const uint32_t *at = words + HEADER_WORDS;
    for (; OPCODE(at) != OP_FUNCTION; at += WORD_COUNT(at))
        read_global(m, at);
    for (; at < words + count; at += WORD_COUNT(at))
        if (OPCODE(at) == OP_FUNCTION || OPCODE(at) == OP_LABEL)
            m->source[at[OPCODE(at) == OP_LABEL ? 1 : 2]] = at;

    FOR_EACH (global, m->globals) {
        if (global->op == OP_ENTRY_POINT)
            m->main = m->source[global->operands[1]];
        if (global->op == OP_DECORATE && !m->by_id[global->operands[0]])
            return NULL;
    }
    KEEP_IF(global, m->globals, global->op != OP_NAME || m->by_id[global->operands[0]]);
    return m;
}

bool fr_is_literal(uint32_t op, int operand)
{
    if (op == OP_EXT_INST)
        return operand == 1;
    if (op == OP_SHUFFLE || op == OP_LOOP_MERGE)
        return operand > 1;
    return (op == OP_EXTRACT || op == OP_SELECTION_MERGE) && operand > 0;
}

/* Returns whether a variable turned out to be needed, whose stores may come later in a loop. */
static bool mark_needs(module *m)
{
    bool again = false;
    FOR_EACH_BACK (code, m->code) {
        code->needed |= code->variable && code->variable->needed;
        for (int i = 0; i < code->count && code->needed; i++) {
            instruction *used = fr_is_literal(code->op, i) ? NULL : m->by_id[code->operands[i]];
            if (used && !used->needed) {
                used->needed = true;
                again |= used->op == OP_VARIABLE;
            }
        }
    }
    return again;
}

/* Returns the number of words, and writes them if there is somewhere to. */
static size_t write_list(instruction *const *list, uint32_t *words, size_t at)
{
    for (; list && *list; list++) {
        const instruction *each = *list;
        if (!each->needed && !is_type(each->op))
            continue;
        const uint32_t first = 1U + !!each->type + !!each->id, count = first + (uint32_t)each->count;
        if (words) {
            words[at] = count << 16 | each->op;
            if (each->type)
                words[at + 1] = each->type;
            if (each->id)
                words[at + first - 1] = each->id;
            memcpy(words + at + first, each->operands, (size_t)each->count * sizeof *words);
        }
        at += count;
    }
    return at;
}

const uint32_t *fr_write_module(module *m, size_t *count)
{
    while (mark_needs(m)) {
    }
    instruction start = {OP_FUNCTION,   m->main[1], m->main[2], 2, (uint32_t[]){m->main[3], m->main[4]},
                         .needed = true};
    instruction label = {OP_LABEL, 0, fr_new_id(m), .operands = start.operands, .needed = true};
    instruction end = {OP_FUNCTION_END, .operands = start.operands, .needed = true};
    instruction *const *const lists[] = {m->globals.items, (instruction *[]){&start, &label, NULL},
                                         m->variables.items, m->code.items, (instruction *[]){&end, NULL}};
    *count = HEADER_WORDS;
    for (int i = 0; i < COUNT_OF(lists); i++)
        *count = write_list(lists[i], NULL, *count);
    uint32_t *words = memcpy(NEW_ARRAY(m->arena, uint32_t, *count), m->header, HEADER_WORDS * sizeof *words);
    words[HEADER_BOUND] = m->bound;
    for (size_t i = 0, at = HEADER_WORDS; i < COUNT_OF(lists); i++)
        at = write_list(lists[i], words, at);
    return words;
}
