/* Each scalar of a variable is a variable of its own. Every store is written down, and a load only where the
 * present path does not know the answer; so most variables are never read, and vanish with their stores. */
#include "scheduler/codegen/flatten/walk.h"

int fr_cell_count(const module *m, uint32_t type)
{
    const int parts = MIN(fr_part_count(m, type), MOST_CELLS);
    if (m->by_id[type]->op != SpvOpTypeStruct)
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
        if (!first->known)
            learn(mem, first, fr_load(m, variable_of(mem, first, type)), false);
        return first->known;
    }
    uint32_t few[4], *parts = count <= COUNT_OF(few) ? few : NEW_ARRAY(m->arena, uint32_t, count);
    for (int i = 0; i < count; i++) {
        parts[i] = fr_load_cells(mem, first, fr_part_type(m, type, i));
        first += fr_cell_count(m, fr_part_type(m, type, i));
    }
    return fr_intern(m, SpvOpCompositeConstruct, type, parts, count);
}

void fr_store_cells(memory *mem, cell *first, uint32_t id)
{
    module *m = mem->module;
    const uint32_t type = fr_type_id(m, id);
    const int count = fr_part_count(m, type);
    for (int i = 0; i < count; i++) {
        fr_store_cells(mem, first, fr_part(m, id, i));
        first += fr_cell_count(m, fr_part_type(m, type, i));
    }
    if (count || first->known == id)
        return;
    fr_store(m, variable_of(mem, first, type), id);
    learn(mem, first, id, true);
}

knowledge fr_knowledge(const memory *mem)
{
    return (knowledge){mem->latest, mem->module->reusable.count};
}

void fr_undo_changes(memory *mem, knowledge then, change **stores)
{
    fr_end_reuse(mem->module, then.reusable);
    while (mem->latest != then.latest) {
        change *undone = mem->latest;
        mem->latest = undone->earlier;
        undone->cell->known = undone->before;
        if (undone->stored) {
            undone->earlier = *stores;
            *stores = undone;
        }
    }
}

void fr_forget_cells(memory *mem, const change *stores)
{
    /* Each cell counts as stored once, for the constructs further out. */
    for (mem->forgettings++; stores; stores = stores->earlier) {
        if (stores->cell->forgotten != mem->forgettings)
            learn(mem, stores->cell, 0, true);
        stores->cell->forgotten = mem->forgettings;
    }
}

void fr_forget_cell(memory *mem, cell *c)
{
    if (c->known)
        learn(mem, c, 0, false);
}
