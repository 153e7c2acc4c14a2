/* Each scalar of a variable is a variable of its own. Every store is written down, and a load only where the
 * present path does not know the answer; so most variables are never read, and vanish with their stores. */
#include "scheduler/codegen/flatten/flatten.h"

int fr_cell_count(const module *m, uint32_t type)
{
    const int parts = MIN(fr_part_count(m, type), MOST_CELLS);
    if (m->by_id[type]->op != OP_TYPE_STRUCT)
        return parts ? MIN(parts * fr_cell_count(m, fr_part_type(m, type, 0)), MOST_CELLS) : 1;
    int cells = 0;
    for (int i = 0; i < parts; i++)
        cells += fr_cell_count(m, fr_part_type(m, type, i));
    return MIN(cells, MOST_CELLS);
}

static void learn(memory *mem, cell *c, uint32_t known, bool stored)
{
    mem->latest = NEW(mem->module->arena, change, c, c->known, stored, mem->latest);
    c->known = known;
}

static instruction *variable_of(memory *mem, cell *c, uint32_t type)
{
    return c->variable = c->variable ? c->variable : fr_new_variable(mem->module, type);
}

uint32_t fr_load_cells(memory *mem, cell *first, uint32_t type)
{
    module *m = mem->module;
    const int count = fr_part_count(m, type);
    if (!count) {
        if (!first->known) {
            const uint32_t variable = variable_of(mem, first, type)->id;
            learn(mem, first, fr_append_code(m, OP_LOAD, type, &variable, 1)->id, false);
        }
        return first->known;
    }
    uint32_t few[4], *parts = count <= COUNT_OF(few) ? few : NEW_ARRAY(m->arena, uint32_t, count);
    for (int i = 0; i < count; i++) {
        parts[i] = fr_load_cells(mem, first, fr_part_type(m, type, i));
        first += fr_cell_count(m, fr_part_type(m, type, i));
    }
    return fr_intern_code(m, OP_CONSTRUCT, type, parts, count)->id;
}

void fr_store_cells(memory *mem, cell *first, uint32_t id)
{
    module *m = mem->module;
    const uint32_t type = m->by_id[id]->type;
    const int count = fr_part_count(m, type);
    for (int i = 0; i < count; i++) {
        fr_store_cells(mem, first, fr_part(m, id, i));
        first += fr_cell_count(m, fr_part_type(m, type, i));
    }
    if (count || first->known == id)
        return;
    instruction *variable = variable_of(mem, first, type);
    fr_append_code(m, OP_STORE, 0, OPERANDS(variable->id, id))->variable = variable;
    learn(mem, first, id, true);
}

void fr_undo_changes(memory *mem, const change *mark, change **stores)
{
    while (mem->latest != mark) {
        change *undone = mem->latest;
        mem->latest = undone->earlier;
        undone->cell->known = undone->before;
        if (undone->stored) {
            undone->earlier = *stores;
            *stores = undone;
        }
    }
}

bool fr_forget_cells(memory *mem, const change *stores)
{
    bool any = false;
    for (; stores; stores = stores->earlier) {
        any |= stores->cell->known != 0;
        learn(mem, stores->cell, 0, true);
    }
    return any;
}
