/* The calls that lay elements out in a new shape: zeros, stacks and reshapes. Each adds ordinary stages,
 * because a view's affine map can express none of them. */
#include "graph/builder.h"

#include <inttypes.h>

enum {
    MOST_LAYERS = 256,
    /* Every device lets a shader read 16 buffers. A taller stack is a chain of stages, each of which reads
     * the one before and this many layers. */
    LAYERS_IN_A_STAGE = 15,
};

static domain resolve_sizes(fr_graph *graph, const fr_value *sizes, int rank)
{
    if (rank < 0 || rank > FR_MAX_RANK || (rank && !sizes))
        fr_reject(&graph->ir, "a shape is a list of 0 to %d sizes, not %s", FR_MAX_RANK,
                  sizes ? fr_format(&graph->arena, "%d", rank) : "NULL");
    fr_value all[FR_MAX_RANK] = {{0}};
    FOR_AXES (axis, rank) {
        /* fr_resolve_shape would take a null size at the end for a lower rank. */
        fr_resolve(graph, sizes[axis], fr_format(&graph->arena, "the size of axis %d", axis));
        all[axis] = sizes[axis];
    }
    return fr_resolve_shape(graph, all);
}

static value *resolve_whole(fr_graph *graph, fr_value handle, const char *role)
{
    value *v = fr_resolve(graph, handle, role);
    if (v->shape.length)
        fr_reject(&graph->ir, "%s, \"%s\", has its length on the device; gather from it instead", role,
                  v->name);
    return v;
}

/* GLSL for one axis of a position or a size, which is a plain int below rank 2. */
static const char *component(arena *a, const char *vector, int rank, int axis)
{
    return rank > 1 ? fr_format(a, "%s.%c", vector, "xyzw"[axis]) : vector;
}

static fr_value add_zeros(fr_graph *graph, fr_type type, domain shape)
{
    ir *g = &graph->ir;
    fr_check_type(g, type, "zeros");
    value *zeros = fr_add_result(g, fr_new_stage(g, "zeros", shape, (kernel){.body = ""}), "zero", type);
    zeros->name = "zeros";
    return fr_handle(graph, zeros);
}

fr_value fr_zeros_at(const char *where, fr_graph *graph, fr_type type, const fr_value *sizes, int rank)
{
    BUILD(graph, where, NO_VALUE);
    return add_zeros(graph, type, resolve_sizes(graph, sizes, rank));
}

fr_value fr_zeros_like_at(const char *where, fr_graph *graph, fr_type type, fr_value like)
{
    BUILD(graph, where, NO_VALUE);
    return add_zeros(graph, type, fr_resolve(graph, like, "`like`")->shape);
}

/* Adds a stage that holds layers `first` to `end` - 1, and takes the ones before them from `below`. */
static value *add_layers(ir *g, value *below, value *const *layers, int first, int end, int axis)
{
    const domain shape = layers[0]->shape;
    const char *position = component(g->arena, "fr_pos", shape.rank, axis);
    text body = {.arena = g->arena};
    fr_line(&body, "to = %s;", below ? "below" : "layer0");
    for (int i = MAX(first, 1); i < end; i++)
        fr_line(&body, "to = %s == %d ? layer%d : to;", position, i, i);

    node *stage = fr_new_stage(g, "stack", shape, (kernel){.body = body.chars});
    if (below)
        fr_add_input(g, stage, "below", below, FR_POINT);
    for (int i = first; i < end; i++)
        fr_add_input(g, stage, fr_format(g->arena, "layer%d", i), layers[i], FR_POINT);
    value *result = fr_add_result(g, stage, "to", layers[0]->type);
    result->name = "stack";
    return result;
}

static value *add_stack(fr_graph *graph, int axis, const fr_value *handles, int count)
{
    ir *g = &graph->ir;
    const value *first = resolve_whole(graph, handles[0], "value 0 of a stack");
    value **layers = NEW_ARRAY(g->arena, value *, count);
    for (int i = 0; i < count; i++) {
        value *v = resolve_whole(graph, handles[i], fr_format(g->arena, "value %d of a stack", i));
        if (v->type != first->type)
            fr_reject(g, "a stack has one type, but \"%s\" is %s and \"%s\" is %s", first->name,
                      fr_type_name(first->type), v->name, fr_type_name(v->type));
        fr_match_shape(g, v, fr_format(g->arena, "in a stack, \"%s\"", first->name), first->shape);
        layers[i] = fr_add_broadcast(graph, v, axis, fr_literal(g, count));
    }
    const int along = fr_axis_index(axis);
    value *stack = NULL;
    for (int i = 0; i < count; i += LAYERS_IN_A_STAGE)
        stack = add_layers(g, stack, layers, i, MIN(i + LAYERS_IN_A_STAGE, count), along);
    return stack;
}

fr_value fr_stack_at(const char *where, fr_graph *graph, int axis, const fr_value *values, int count)
{
    BUILD(graph, where, NO_VALUE);
    if (!values || count < 1 || count > MOST_LAYERS)
        fr_reject(&graph->ir, "a stack takes 1 to %d values, not %d", MOST_LAYERS, values ? count : 0);
    return fr_handle(graph, add_stack(graph, axis, values, count));
}

static void require_same_count(ir *g, const value *source, domain shape)
{
    extent *before = fr_element_count(g, source->shape), *after = fr_element_count(g, shape);
    if (before->kind == EXTENT_LITERAL && after->kind == EXTENT_LITERAL && before != after)
        fr_reject(
            g, "the number of elements in \"%s\" is %" PRId64 ", but the number in its new shape is %" PRId64,
            source->name, before->number, after->number);
    fr_require_same(g, fr_format(g->arena, "the number of elements in \"%s\"", source->name),
                    (domain){.rank = 1, .size = {before}}, "the number in its new shape",
                    (domain){.rank = 1, .size = {after}});
}

/* Numbers the position in reading order, and divides that number by the source's sizes. Leading axes whose
 * size does not change are passed through, which saves their divisions. */
static const char *reshape_glsl(arena *a, domain from, domain to)
{
    int kept = 0;
    while (kept < MIN(from.rank - 1, to.rank) && from.size[kept] == to.size[kept])
        kept++;
    text body = {.arena = a}, position = {.arena = a};
    fr_line(&body, "uint rest = 0u;");
    for (int axis = to.rank - 1; axis >= kept; axis--)
        fr_line(&body, "rest = rest * uint(%s) + uint(%s);", component(a, "fr_size", to.rank, axis),
                component(a, "fr_pos", to.rank, axis));
    FOR_AXES (axis, kept)
        fr_join(&position, ", ", "%s", component(a, "fr_pos", to.rank, axis));
    for (int axis = kept; axis < from.rank - 1; axis++) {
        const char c = "xyzw"[axis];
        fr_line(&body, "uint size_%c = uint(max(fr_sizeof(from).%c, 1)), beyond_%c = rest / size_%c;", c, c,
                c, c);
        fr_line(&body, "int %c = int(rest - beyond_%c * size_%c);", c, c, c);
        fr_line(&body, "rest = beyond_%c;", c);
        fr_join(&position, ", ", "%c", c);
    }
    fr_join(&position, ", ", "int(rest)");
    fr_line(&body, "to = from(%s);", position.chars);
    return body.chars;
}

fr_value fr_reshape_at(const char *where, fr_graph *graph, fr_value handle, const fr_value *sizes, int rank)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    value *source = resolve_whole(graph, handle, "the value to reshape");
    const domain shape = resolve_sizes(graph, sizes, rank);
    require_same_count(g, source, shape);
    const char *body = source->shape.rank ? reshape_glsl(g->arena, source->shape, shape) : "to = from;";
    node *stage = fr_new_stage(g, "reshape", shape, (kernel){.body = body});
    fr_add_input(g, stage, "from", source, source->shape.rank ? FR_GATHER : FR_POINT);
    value *result = fr_add_result(g, stage, "to", source->type);
    result->name = fr_format(g->arena, "reshape(%.64s)", source->name);
    return fr_handle(graph, result);
}
