/* State between runs, as three ports of one name, which no others can share: an input of what is kept, a
 * parameter that says to ignore it, and an output. The runner swaps the two streams after each run. */
#include "graph/builder.h"

static fr_value declare_ports(const char *where, fr_graph *graph, fr_value kept, fr_value initial)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    const value *first = fr_resolve(graph, initial, "a state's initial value");
    const port *input_port = g->ports.items[g->ports.count - 1];
    if (g->open != g->root)
        fr_reject(g, "state \"%s\" is inside loop \"%s\"; declare it before the loop", input_port->name,
                  g->open->loop->name);
    if (first->shape.length)
        fr_reject(g, "state \"%s\" cannot start as \"%s\", whose length is only known on the device",
                  input_port->name, first->name);
    value *before = fr_resolve(graph, kept, "a state");
    before->type = first->type;
    before->shape = first->shape;
    value *fresh = fr_new_value(g, VALUE_PARAM, input_port->name, FR_U32, (domain){0});
    PUSH(g->arena, g->ports, NEW(g->arena, port, PORT_PARAM, input_port->name, fresh));
    PUSH(g->arena, g->ports, NEW(g->arena, port, PORT_OUTPUT, input_port->name, before));
    return fr_handle(graph, fresh);
}

static fr_value keep_by_default(const char *where, fr_graph *graph, fr_value state_value)
{
    BUILD(graph, where, NO_VALUE);
    port *output_port = graph->ir.ports.items[graph->ir.ports.count - 1];
    output_port->value = fr_resolve(graph, state_value, "a state");
    output_port->value->name = output_port->name;
    return state_value;
}

fr_value fr_state_at(const char *where, fr_graph *graph, const char *name, fr_value initial)
{
    const fr_value kept = fr_input_at(where, graph, name, FR_U32, 0);
    const fr_value fresh = declare_ports(where, graph, kept, initial);
    const fr_kernel_desc *choice =
        fr_kernel_desc(.name = name,
                       FR_INPUTS(fr_point("kept", kept), fr_point("initial", initial),
                                 fr_point("fresh", fresh)),
                       FR_OUTPUTS(fr_out("now", fr_type_of(graph, kept))),
                       .glsl = "now = fresh != 0 ? initial : kept;");
    return keep_by_default(where, graph, fr_map_at(where, graph, choice));
}

/* The output port of the state whose choice `now` is. */
static port *find_output(const ir *g, const value *now)
{
    const node *choice = now->kind == VALUE_COMPUTED ? now->producer : NULL;
    for (int i = 0; choice && choice->inputs.count == 3 && i + 2 < g->ports.count; i++) {
        port *const *three = g->ports.items + i;
        if (three[0]->kind == PORT_INPUT && three[2]->name == three[0]->name &&
            three[1]->value == choice->inputs.items[2]->source)
            return three[2];
    }
    fr_reject(g, "\"%s\" is not a value that fr_state returned", now->name);
}

void fr_state_next_at(const char *where, fr_graph *graph, fr_value state_value, fr_value next)
{
    BUILD(graph, where, );
    ir *g = &graph->ir;
    const value *now = fr_resolve(graph, state_value, "the state");
    port *output_port = find_output(g, now);
    value *after = fr_resolve(graph, next, "a state's next value");
    if (output_port->value != now)
        fr_reject(g, "state \"%s\" already has a next value", now->name);
    if (after->scope != g->root)
        fr_reject(
            g, "the next value of state \"%s\" is inside loop \"%s\"; use fr_loop_result after fr_loop_end",
            now->name, after->scope->loop->name);
    if (after->type != now->type || after->shape.rank != now->shape.rank)
        fr_reject(g, "state \"%s\" is %s of rank %d, but its next value is %s of rank %d", now->name,
                  fr_type_name(now->type), now->shape.rank, fr_type_name(after->type), after->shape.rank);
    fr_match_shape(g, after, fr_format(g->arena, "state \"%s\"", now->name), now->shape);
    output_port->value = after;
}
