/* The calls that declare inputs, parameters, constants, extents and outputs. */
#include "graph/builder.h"

#include <inttypes.h>
#include <string.h>

void fr_check_port_name(const fr_graph *graph, const char *name)
{
    const ir *g = &graph->ir;
    if (!name || !*name)
        fr_reject(g, "an input, a parameter or an output needs a name");
    bool taken = false;
    FOR_EACH (other, g->ports)
        taken |= !strcmp(other->name, name);
    FOR_EACH (other, graph->matrices)
        taken |= !strcmp(other->name, name);
    if (taken)
        fr_reject(g, "the name \"%s\" is taken; inputs, parameters and outputs each need their own", name);
}

static port *add_port(fr_graph *graph, port_kind kind, const char *name)
{
    ir *g = &graph->ir;
    fr_check_port_name(graph, name);
    port *p = NEW(g->arena, port, .kind = kind, .name = fr_copy_text(g->arena, name));
    PUSH(g->arena, g->ports, p);
    return p;
}

fr_value fr_input_at(const char *where, fr_graph *graph, const char *name, fr_type type, int rank)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    port *p = add_port(graph, PORT_INPUT, name);
    fr_check_type(g, type, name);
    if (rank < 0 || rank > FR_MAX_RANK)
        fr_reject(g, "input \"%s\" has rank %d, which is not between 0 and %d", name, rank, FR_MAX_RANK);
    domain shape = {.rank = rank};
    FOR_AXES (axis, rank)
        shape.size[axis] =
            fr_intern_extent(g, (extent){.kind = EXTENT_SIZE, .number = axis, .port = g->ports.count - 1});
    p->value = fr_new_value(g, VALUE_INPUT, name, type, shape);
    return fr_handle(graph, p->value);
}

value *fr_add_param(fr_graph *graph, const char *name, fr_type type)
{
    ir *g = &graph->ir;
    port *p = add_port(graph, PORT_PARAM, name);
    fr_check_type(g, type, name);
    p->value = fr_new_value(g, VALUE_PARAM, name, type, (domain){0});
    if (fr_is_integer(type) && FR_COMPONENTS(type) == 1)
        p->value->extent = fr_intern_extent(g, (extent){.kind = EXTENT_PARAM, .port = g->ports.count - 1});
    return p->value;
}

fr_value fr_param_at(const char *where, fr_graph *graph, const char *name, fr_type type)
{
    BUILD(graph, where, NO_VALUE);
    return fr_handle(graph, fr_add_param(graph, name, type));
}

fr_value fr_constant_at(const char *where, fr_graph *graph, const fr_array *data)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    fr_array array;
    fr_error error;
    if (fr_copy_array(&array, data, &error) != FR_OK)
        fr_reject(g, "a constant: %s", error.message);
    domain shape = {.rank = (int)array.shape.rank};
    int64_t count = 1;
    FOR_AXES (axis, shape.rank) {
        shape.size[axis] = fr_literal(g, array.shape.size[axis]);
        count *= array.shape.size[axis];
    }
    void *rows = fr_alloc(g->arena, fr_stream_bytes(array.type, array.shape));
    fr_pack_elements(rows, &array, fr_row_bytes(array.type, array.shape), 0, count);
    value *v = fr_new_value(g, VALUE_CONSTANT, "constant", array.type, shape);
    v->data = rows;
    return fr_handle(graph, v);
}

fr_value fr_float_at(const char *where, fr_graph *graph, double number)
{
    const float narrowed = (float)fr_narrow(FR_F32, number);
    return fr_constant_at(where, graph, fr_scalar(FR_F32, &narrowed));
}

fr_value fr_int_at(const char *where, fr_graph *graph, int64_t number)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    if (number < INT32_MIN || number > INT32_MAX)
        fr_reject(g, "%" PRId64 " overflows the 32 bits of an extent", number);
    return fr_handle(graph, fr_extent_value(g, fr_literal(g, number)));
}

fr_value fr_size_of_at(const char *where, fr_graph *graph, fr_value source, int axis)
{
    BUILD(graph, where, NO_VALUE);
    const value *v = fr_resolve_anywhere(graph, source, "the value to measure");
    const int index = fr_axis_of(&graph->ir, v, axis, v->shape.rank);
    return fr_handle(graph, fr_extent_value(&graph->ir, v->shape.size[index]));
}

fr_value fr_length_of_at(const char *where, fr_graph *graph, fr_value source)
{
    BUILD(graph, where, NO_VALUE);
    const value *v = fr_resolve(graph, source, "the value to measure");
    if (v->shape.rank != 1)
        fr_reject(&graph->ir, "\"%s\" has rank %d, and only rank 1 has a length", v->name, v->shape.rank);
    return fr_handle(graph, fr_length_value(&graph->ir, v->shape));
}

fr_value fr_extent_at(const char *where, fr_graph *graph, fr_value a, fr_extent_op op, fr_value b)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    if (op < FR_PLUS || op > FR_POWER)
        fr_reject(g, "%d is not an operation on extents", op);
    extent *first = fr_resolve_extent(graph, a, "the first operand");
    extent *second = fr_resolve_extent(graph, b, "the second operand");
    return fr_handle(graph, fr_extent_value(g, fr_operate(g, first, op, second)));
}

void fr_output_at(const char *where, fr_graph *graph, const char *name, fr_value source)
{
    BUILD(graph, where, );
    ir *g = &graph->ir;
    port *p = add_port(graph, PORT_OUTPUT, name);
    p->value = fr_resolve(graph, source, fr_format(g->arena, "output \"%s\"", name));
    if (p->value->scope != g->root)
        fr_reject(g, "output \"%s\" is inside loop \"%s\"; use fr_loop_result after fr_loop_end", name,
                  p->value->scope->loop->name);
    if (p->value->shape.length)
        PUSH(g->arena, g->ports, NEW(g->arena, port, PORT_LENGTH, p->name, p->value->shape.length));
}
