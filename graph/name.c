/* The names that a caller gives to values. */
#include "graph/builder.h"

void fr_name_value(ir *g, value *v, const char *name)
{
    v->name = fr_one_line(g->arena, name);
    v->named = true;
    node *producer = v->producer;
    /* A plan lists a fused value only as its stage, so the stage needs the name too. */
    if (producer && !producer->body && producer->outputs.count == 1)
        producer->name = v->name;
    if (v->kind != VALUE_STATE)
        return;
    FOR_EACH (s, v->scope->states)
        if (s->current == v && !s->result->named)
            s->result->name = v->name;
}

fr_value fr_named_at(const char *where, fr_graph *graph, const char *name, fr_value handle)
{
    BUILD(graph, where, NO_VALUE);
    value *v = fr_resolve_anywhere(graph, handle, "the value to name");
    if (!name || !*name)
        fr_reject(&graph->ir, "the new name of \"%s\" is %s", v->name, name ? "empty" : "NULL");
    fr_name_value(&graph->ir, v, name);
    return handle;
}
