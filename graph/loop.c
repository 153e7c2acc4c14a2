/* The calls that build loops. */
#include "graph/builder.h"

/* Each level records its body up to four times. */
enum { DEEPEST_NESTING = 4 };

static node *find_loop(fr_graph *graph, fr_loop handle)
{
    const uint32_t index = (uint32_t)handle.id;
    if (handle.id >> 32 != graph->tag || index >= (uint32_t)graph->loops.count)
        fr_reject(&graph->ir, "the loop %s", handle.id ? "belongs to another graph" : "is null");
    return graph->loops.items[index];
}

static node *require_innermost(const ir *g, node *loop)
{
    if (!fr_within(g->open, loop->body))
        fr_reject(g, "loop \"%s\" has already ended", loop->name);
    if (g->open != loop->body)
        fr_reject(g, "the inner loop \"%s\" needs its fr_loop_end first", g->open->loop->name);
    return loop;
}

static state *find_state(fr_graph *graph, fr_value handle)
{
    const value *v = fr_resolve_anywhere(graph, handle, "the state");
    FOR_EACH (s, v->scope->states)
        if (s->current == v)
            return s;
    fr_reject(&graph->ir, "\"%s\" is not a loop's state, which comes from fr_loop_state", v->name);
}

/* The hidden state that carries a length from outside the loop, shared by all states that start with it. */
static state *length_state(ir *g, node *loop, value *initial)
{
    FOR_EACH (s, loop->body->states)
        FOR_EACH (owner, loop->body->states)
            if (s->initial == initial && owner->current->shape.length == s->current)
                return s;
    return fr_add_state(g, loop, initial);
}

static bool is_state_of(const value *v, const subgraph *body)
{
    return v && v->kind == VALUE_STATE && v->scope == body;
}

/* Moves the body so far ahead of its loop, unless some of it depends on the step. */
static bool move_ahead(ir *g, node *loop)
{
    subgraph *body = loop->body, *outer = body->parent;
    FOR_EACH (n, body->nodes) {
        if (n->body || is_state_of(n->shape.length, body))
            return false;
        FOR_EACH (in, n->inputs)
            if (is_state_of(in->source, body))
                return false;
    }
    FOR_EACH (v, g->values)
        if (v->scope == body && v->kind == VALUE_COMPUTED)
            v->scope = outer;
    KEEP_IF(n, outer->nodes, n != loop);
    FOR_EACH (n, body->nodes)
        PUSH(g->arena, outer->nodes, n);
    PUSH(g->arena, outer->nodes, loop);
    KEEP_IF(n, body->nodes, false);
    return true;
}

fr_loop fr_loop_begin_at(const char *where, fr_graph *graph, const fr_loop_desc *desc)
{
    BUILD(graph, where, (fr_loop){0});
    ir *g = &graph->ir;
    READ_DESC(graph, fr_loop_desc, given, desc);
    int depth = 0;
    for (const subgraph *b = g->open; b->parent; b = b->parent)
        depth++;
    if (depth == DEEPEST_NESTING)
        fr_raise(g->arena, FR_ERROR_LIMIT, "%s: loops nest at most %d deep", g->where, DEEPEST_NESTING);
    extent *count = fr_resolve_extent(graph, given.count, "the loop's count");
    fr_require_at_least(g, "the loop's count", count, 0);
    PUSH(g->arena, graph->loops, fr_open_loop(g, given.name ? given.name : "loop", count));
    return (fr_loop){(uint64_t)graph->tag << 32 | (uint32_t)(graph->loops.count - 1)};
}

fr_value fr_loop_state_at(const char *where, fr_graph *graph, fr_loop loop, fr_value initial)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    node *n = require_innermost(g, find_loop(graph, loop));
    value *first = fr_resolve(graph, initial, "the state's initial value");
    if (first->scope == n->body && (first->kind == VALUE_STATE || !move_ahead(g, n)))
        fr_reject(g, "the initial value \"%s\" is computed by the steps of loop \"%s\"; build it before them",
                  first->name, n->name);
    const state *length = first->shape.length ? length_state(g, n, first->shape.length) : NULL;
    const state *s = fr_add_state(g, n, first);
    if (length) {
        s->current->shape.length = length->current;
        s->result->shape.length = length->result;
    }
    return fr_handle(graph, s->current);
}

static void carry_length(fr_graph *graph, const state *s)
{
    ir *g = &graph->ir;
    if (!s->current->shape.length) {
        if (s->next->shape.length)
            fr_reject(g, "\"%s\" has a length on the device, so the state's initial value needs one too",
                      s->next->name);
        return;
    }
    state *length = find_state(graph, fr_handle(graph, s->current->shape.length));
    value *next = fr_length_value(g, s->next->shape);
    if (length->next && length->next != next && !(next->extent && length->next->extent))
        fr_reject(g, "states that start with one length must keep one, but \"%s\" has its own",
                  s->next->name);
    length->next = next;
}

void fr_loop_next_at(const char *where, fr_graph *graph, fr_value current, fr_value next)
{
    BUILD(graph, where, );
    ir *g = &graph->ir;
    state *s = find_state(graph, current);
    require_innermost(g, s->current->producer);
    const char *role = fr_format(g->arena, "state \"%s\"", s->current->name);
    if (s->next)
        fr_reject(g, "%s already has its next value", role);
    s->next = fr_resolve(graph, next, "the next value");
    if (s->next->type != s->current->type)
        fr_reject(g, "%s has type %s, but its next value \"%s\" has type %s", role,
                  fr_type_name(s->current->type), s->next->name, fr_type_name(s->next->type));
    fr_require_same(g, role, s->current->shape, fr_quoted(g, s->next->name), s->next->shape);
    carry_length(graph, s);
}

/* GLSL that tells whether `before` and `after` differ in some bit. */
static const char *difference_code(arena *a, fr_type type)
{
    if (fr_is_integer(type))
        return "before != after";
    if (FR_SCALAR(type) != FR_F64)
        return "floatBitsToUint(before) != floatBitsToUint(after)";
    text tests = {.arena = a};
    for (int i = 0; i < FR_COMPONENTS(type); i++)
        fr_join(&tests, " || ", "unpackDouble2x32(before.%c) != unpackDouble2x32(after.%c)", "xyzw"[i],
                "xyzw"[i]);
    return tests.chars;
}

/* Returns a scalar that is not zero if the step changes the state anywhere. */
static value *add_change(ir *g, const state *s)
{
    if (s->current->shape.length)
        fr_reject(
            g, "fr_loop_until_fixed cannot compare \"%s\", whose length is on the device; use fr_loop_until",
            s->current->name);
    const char *body =
        fr_format(g->arena, "differs = uint(%s);", difference_code(g->arena, s->current->type));
    node *stage = fr_new_stage(g, "changes", s->current->shape, (kernel){.body = body});
    fr_add_input(g, stage, "before", s->current, FR_POINT);
    fr_add_input(g, stage, "after", s->next, FR_POINT);
    value *differs = fr_add_result(g, stage, "differs", FR_U32);
    node *any = fr_new_node(g, NODE_REDUCE, "reduce");
    any->collective =
        NEW(g->arena, collective, .op = FR_OR, .axes = (1U << stage->shape.rank) - 1, .type = FR_U32);
    fr_add_input(g, any, "source", differs, FR_POINT);
    return fr_add_output(g, any, "result", FR_U32, (domain){0})->value;
}

static void stop_at_fixed_point(ir *g, const node *loop)
{
    value *changed = NULL;
    FOR_EACH (s, loop->body->states)
        if (s != loop->index)
            changed = fr_either_stop(g, changed, add_change(g, s));
    if (!changed)
        fr_reject(g, "loop \"%s\" has no state, and so no fixed point", loop->name);
    node *test = fr_new_stage(g, "until", (domain){0}, (kernel){.body = "stop = uint(changed == 0u);"});
    fr_add_input(g, test, "changed", changed, FR_POINT);
    loop->body->stop = fr_either_stop(g, loop->body->stop, fr_add_result(g, test, "stop", FR_U32));
}

void fr_loop_end_at(const char *where, fr_graph *graph, fr_loop loop)
{
    BUILD(graph, where, );
    ir *g = &graph->ir;
    node *n = require_innermost(g, find_loop(graph, loop));
    FOR_EACH_BACK (s, n->body->states)
        if (!s->next)
            fr_reject(g, "state \"%s\" has no next value; call fr_loop_next", s->current->name);
    if (n->until_fixed)
        stop_at_fixed_point(g, n);
    FOR_EACH (out, n->outputs)
        if (n->body->stop && out->value->shape.rank == 1)
            out->value->shape.length = n->index->result;
    g->open = n->body->parent;
}

fr_value fr_loop_result_at(const char *where, fr_graph *graph, fr_value current)
{
    BUILD(graph, where, NO_VALUE);
    const fr_value result = fr_handle(graph, find_state(graph, current)->result);
    fr_resolve(graph, result, "the loop's result");
    return result;
}

fr_value fr_loop_index_at(const char *where, fr_graph *graph, fr_loop loop)
{
    BUILD(graph, where, NO_VALUE);
    node *n = find_loop(graph, loop);
    if (!fr_within(graph->ir.open, n->body))
        fr_reject(&graph->ir, "loop \"%s\" has already ended; see fr_loop_steps", n->name);
    return fr_handle(graph, fr_index_state(&graph->ir, n)->current);
}

void fr_loop_until_at(const char *where, fr_graph *graph, fr_loop loop, fr_value stop)
{
    BUILD(graph, where, );
    ir *g = &graph->ir;
    node *n = require_innermost(g, find_loop(graph, loop));
    value *v = fr_resolve(graph, stop, "the stop condition");
    if (n->body->stop)
        fr_reject(g, "loop \"%s\" already has a stop condition", n->name);
    if (v->shape.rank || !fr_is_integer(v->type) || FR_COMPONENTS(v->type) > 1)
        fr_reject(g, "the stop condition \"%s\" is %s of rank %d, but must be an integer of rank 0", v->name,
                  fr_type_name(v->type), v->shape.rank);
    node *test = fr_new_stage(g, "until", (domain){0}, (kernel){.body = "stop = uint(condition != 0);"});
    fr_add_input(g, test, "condition", v, FR_POINT);
    n->body->stop = fr_add_output(g, test, "stop", FR_U32, test->shape)->value;
}

void fr_loop_until_fixed_at(const char *where, fr_graph *graph, fr_loop loop)
{
    BUILD(graph, where, );
    require_innermost(&graph->ir, find_loop(graph, loop))->until_fixed = true;
}

fr_value fr_loop_steps_at(const char *where, fr_graph *graph, fr_loop loop)
{
    BUILD(graph, where, NO_VALUE);
    const fr_value steps = fr_handle(graph, fr_index_state(&graph->ir, find_loop(graph, loop))->result);
    fr_resolve(graph, steps, "the number of steps");
    return steps;
}

fr_value fr_loop_collect_at(const char *where, fr_graph *graph, fr_loop loop, fr_value source)
{
    BUILD(graph, where, NO_VALUE);
    ir *g = &graph->ir;
    node *n = require_innermost(g, find_loop(graph, loop));
    value *v = fr_resolve(graph, source, "the value to collect");
    if (v->shape.rank == FR_MAX_RANK || v->shape.length)
        fr_reject(g, "\"%s\" cannot be collected: it has %s", v->name,
                  v->shape.length ? "a length on the device" : "the highest rank already");
    fr_index_state(g, n);
    domain shape = v->shape;
    shape.size[shape.rank++] = n->count;
    value *trace = fr_add_output(g, n, "collected", v->type, shape)->value;
    trace->scope = n->body->parent;
    fr_add_input(g, n, "collected", v, FR_POINT);
    return fr_handle(graph, trace);
}
