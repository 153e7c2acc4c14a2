/* Arrays that are indexed at run time. Drivers compile those slowly and run them slowly, so a table of
 * constants is read from the uniform buffer, and a small array stays in registers behind a chain of selects.
 * Only a large array that changes is left to the driver. */
#include "scheduler/codegen/flatten/walk.h"

#include <string.h>

enum { SHORTEST_TABLE = 17 }; /* fewer choices than this are cheaper to select than to load */

static int count_choices(const subscript *s)
{
    return s ? s->count * count_choices(s->outer) : 1;
}

static uint32_t word_type(module *m)
{
    return fr_intern(m, SpvOpTypeInt, 0, OPERANDS(32, 0));
}

static uint32_t number(module *m, int n)
{
    return fr_intern(m, SpvOpConstant, word_type(m), OPERANDS((uint32_t)n));
}

static uint32_t on_words(module *m, uint32_t op, uint32_t a, uint32_t b)
{
    return fr_fold(m, op, word_type(m), OPERANDS(a, b));
}

static uint32_t as_type(module *m, uint32_t type, uint32_t id)
{
    return fr_type_id(m, id) == type ? id : fr_fold(m, SpvOpBitcast, type, &id, 1);
}

/* ---- Lookup tables ---- */

/* Whether every cell of the variable is a constant of 32 bits, and so has a word in the table. */
static bool read_table(const walker *w, uint32_t variable, lookup_table *table)
{
    const module *m = w->module;
    const meaning *whole = &w->of[variable];
    *table = (lookup_table){.count = fr_cell_count(m, whole->type), .table_word = -1};
    uint32_t *words = NEW_ARRAY(m->arena, uint32_t, table->count);
    for (int i = 0; i < table->count; i++) {
        const instruction *known = m->by_id[whole->cells[i].known];
        if (!known || known->op != SpvOpConstant || known->count != 1)
            return false;
        words[i] = known->operands[0];
    }
    table->words = words;
    return true;
}

/* The first of the table's words in the uniform buffer, or -1. */
static int place_table(const walker *w, const lookup_table *table)
{
    module *m = w->module;
    FOR_EACH (known, m->tables)
        if (known->count == table->count &&
            !memcmp(known->words, table->words, (size_t)table->count * sizeof *table->words))
            return w->surveyor ? 0 : known->table_word;
    if (!w->surveyor)
        return -1;
    PUSH(m->arena, m->tables, CLONE(m->arena, table));
    return 0;
}

/* Reads a value whose first word is `word` words past `start`, and moves `word` beyond it. */
static uint32_t look_up(module *m, uint32_t type, uint32_t start, int *word)
{
    const int count = fr_part_count(m, type);
    if (!count) {
        const uint32_t at = on_words(m, SpvOpIAdd, start, number(m, (*word)++));
        return as_type(m, type, fr_intern(m, OP_LOOKUP, word_type(m), &at, 1));
    }
    uint32_t *parts = NEW_ARRAY(m->arena, uint32_t, count);
    for (int i = 0; i < count; i++)
        parts[i] = look_up(m, fr_part_type(m, type, i), start, word);
    return fr_intern(m, SpvOpCompositeConstruct, type, parts, count);
}

/* The cells that the subscripts move a pointer on by. An index out of bounds takes the last part. */
static uint32_t cell_offset(module *m, const subscript *s)
{
    if (!s)
        return number(m, 0);
    const uint32_t index = fr_fold(
        m, SpvOpExtInst, word_type(m),
        OPERANDS(m->glsl, GLSLstd450UMin, as_type(m, word_type(m), s->index), number(m, s->count - 1)));
    return on_words(m, SpvOpIAdd, on_words(m, SpvOpIMul, index, number(m, s->stride)),
                    cell_offset(m, s->outer));
}

void fr_write_lookups(module *m)
{
    const instruction_list code = fr_take_code(m);
    const uint32_t uniforms = fr_find_global(m, "fr_uniforms");
    FOR_EACH (each, code) {
        if (each->op == OP_LOOKUP) {
            const uint32_t pointer =
                fr_intern(m, SpvOpTypePointer, 0, OPERANDS(SpvStorageClassUniform, each->type));
            const uint32_t row = on_words(m, SpvOpShiftRightLogical, each->operands[0], number(m, 2));
            const uint32_t column = on_words(m, SpvOpBitwiseAnd, each->operands[0], number(m, 3));
            each->op = SpvOpLoad;
            each->operands[0] =
                fr_append_code(m, SpvOpAccessChain, pointer, OPERANDS(uniforms, number(m, 0), row, column))
                    ->id;
            fr_end_reuse(m, 0);
        }
        PUSH(m->arena, m->code, each);
    }
}

/* ---- Chains of selects ---- */

static uint32_t select_parts(module *m, uint32_t condition, uint32_t chosen, uint32_t otherwise)
{
    const uint32_t type = fr_type_id(m, chosen);
    const int count = fr_part_count(m, type);
    if (!count)
        return fr_fold(m, SpvOpSelect, type, OPERANDS(condition, chosen, otherwise));
    uint32_t *parts = NEW_ARRAY(m->arena, uint32_t, count);
    for (int i = 0; i < count; i++)
        parts[i] = select_parts(m, condition, fr_part(m, chosen, i), fr_part(m, otherwise, i));
    return fr_intern(m, SpvOpCompositeConstruct, type, parts, count);
}

static uint32_t chooses(module *m, const subscript *s, int part)
{
    return TEST_THAT(m, SpvOpIEqual, s->index,
                     fr_intern(m, SpvOpConstant, fr_type_id(m, s->index), OPERANDS((uint32_t)part)));
}

static uint32_t load_chosen(walker *w, cell *first, uint32_t type, const subscript *s)
{
    if (!s)
        return fr_load_cells(&w->memory, first, type);
    uint32_t result = load_chosen(w, first, type, s->outer);
    for (int part = 1; part < s->count; part++)
        result =
            select_parts(w->module, chooses(w->module, s, part),
                         load_chosen(w, first + (size_t)part * (size_t)s->stride, type, s->outer), result);
    return result;
}

static void store_chosen(walker *w, cell *first, uint32_t id, const subscript *s, uint32_t condition)
{
    module *m = w->module;
    if (!s) {
        const uint32_t before = fr_load_cells(&w->memory, first, fr_type_id(m, id));
        fr_store_cells(&w->memory, first, select_parts(m, condition, id, before));
        return;
    }
    for (int part = 0; part < s->count; part++) {
        const uint32_t here = chooses(m, s, part);
        store_chosen(w, first + (size_t)part * (size_t)s->stride, id, s->outer,
                     condition ? TEST_THAT(m, SpvOpLogicalAnd, condition, here) : here);
    }
}

/* Whether the array is small enough for selects. If not, it is left whole in the next attempt. A store
 * within a loop would make every cell go round with the loop, which only a short array can afford. */
static bool stays_in_registers(walker *w, const meaning *pointer, bool stores)
{
    const int cells = count_choices(pointer->subscripts) * fr_cell_count(w->module, pointer->type);
    w->found.indexed_cells = MAX(w->found.indexed_cells, cells);
    const bool carried = stores && w->loops > pointer->loops;
    if (cells > (int)w->module->driver->selected_cells || (carried && cells >= SHORTEST_TABLE))
        fr_let_stay(w, pointer->variable);
    return !w->stopped;
}

uint32_t fr_load_indexed(walker *w, const meaning *pointer)
{
    module *m = w->module;
    const subscript *s = pointer->subscripts;
    lookup_table table;
    if (!s || !read_table(w, pointer->variable, &table))
        return load_chosen(w, pointer->cells, pointer->type,
                           s && stays_in_registers(w, pointer, false) ? s : NULL);

    const uint32_t offset = cell_offset(m, s);
    uint32_t known;
    const bool loaded = count_choices(s) >= SHORTEST_TABLE && !fr_is_fixed(m, offset, &known);
    int word = loaded ? place_table(w, &table) : -1;
    if (word < 0)
        return load_chosen(w, pointer->cells, pointer->type, s);
    word += (int)(pointer->cells - w->of[pointer->variable].cells);
    return look_up(m, pointer->type, offset, &word);
}

void fr_store_indexed(walker *w, const meaning *pointer, uint32_t id)
{
    if (!pointer->subscripts)
        fr_store_cells(&w->memory, pointer->cells, id);
    else if (stays_in_registers(w, pointer, true))
        store_chosen(w, pointer->cells, id, pointer->subscripts, 0);
}
