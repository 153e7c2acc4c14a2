/* Making values, nodes and loops. */
#include "graph/ir.h"

#include <string.h>

enum { MOST_VALUES = 1 << 20 };

void *fr_new_notes(const ir *g, size_t bytes)
{
    return bytes ? fr_alloc(g->arena, bytes) : NULL;
}

subgraph *fr_new_subgraph(const ir *g, subgraph *parent, node *loop)
{
    return NEW(g->arena, subgraph, .parent = parent, .loop = loop,
               .notes = fr_new_notes(g, g->notes.subgraph));
}

void fr_ir_init(ir *g, arena *a, const char *name, note_sizes notes)
{
    *g = (ir){.arena = a, .notes = notes, .name = fr_one_line(a, name), .where = "graph"};
    g->open = g->root = fr_new_subgraph(g, NULL, NULL);
}

void fr_reject(const ir *g, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *message = fr_vformat(g->arena, format, args);
    va_end(args);
    fr_raise(g->arena, FR_ERROR_GRAPH, "%s: %s", g->where, message);
}

value *fr_new_value(ir *g, value_kind kind, const char *name, fr_type type, domain shape)
{
    if (g->values.count == MOST_VALUES)
        fr_raise(g->arena, FR_ERROR_LIMIT, "%s: a graph has at most %d values", g->where, MOST_VALUES);
    value *v = NEW(g->arena, value, .id = g->values.count, .kind = kind, .name = fr_one_line(g->arena, name),
                   .type = type, .shape = shape, .scope = kind >= VALUE_COMPUTED ? g->open : g->root,
                   .notes = fr_new_notes(g, g->notes.value));
    PUSH(g->arena, g->values, v);
    return v;
}

node *fr_new_node(ir *g, node_kind kind, const char *name)
{
    node *n = NEW(g->arena, node, .kind = kind, .name = fr_one_line(g->arena, name), .where = g->where,
                  .notes = fr_new_notes(g, g->notes.node));
    PUSH(g->arena, g->open->nodes, n);
    return n;
}

input *fr_add_input(ir *g, node *n, const char *name, value *source, fr_access access)
{
    input *in = NEW(g->arena, input, .name = fr_copy_text(g->arena, name), .source = source, .access = access,
                    .aligned = access <= FR_STENCIL && source->shape.rank > 0);
    FOR_AXES (axis, source->shape.rank) {
        in->map[axis] =
            (affine_map){in->aligned ? axis : ANYWHERE, .scale = {.number = 1}, .divisor = {.number = 1}};
        in->before[axis] = in->beyond[axis] = in->aligned ? 0 : UNBOUNDED;
    }
    PUSH(g->arena, n->inputs, in);
    return in;
}

output *fr_add_output(ir *g, node *n, const char *name, fr_type type, domain shape)
{
    const bool reserved = name[0] == 'f' && name[1] == 'r' && name[2] == '_';
    const char *label = fr_format(g->arena, "%s.%s", n->name, reserved ? name + 3 : name);
    output *out = NEW(g->arena, output, .name = fr_copy_text(g->arena, name),
                      .value = fr_new_value(g, VALUE_COMPUTED, label, type, shape));
    out->value->producer = n;
    PUSH(g->arena, n->outputs, out);
    return out;
}

/* Editors on Windows start a file with a byte order mark, which is no part of its text. */
static const char *copy_glsl(arena *a, const char *glsl)
{
    static const char mark[] = "\xEF\xBB\xBF";
    return fr_copy_text(a, !glsl ? "" : glsl + (strncmp(glsl, mark, strlen(mark)) ? 0 : strlen(mark)));
}

node *fr_new_stage(ir *g, const char *name, domain shape, kernel code)
{
    node *stage = fr_new_node(g, NODE_STAGE, name);
    stage->shape = shape;
    code.helpers = copy_glsl(g->arena, code.helpers);
    code.start = copy_glsl(g->arena, code.start);
    code.body = copy_glsl(g->arena, code.body);
    stage->kernel = CLONE(g->arena, &code);
    return stage;
}

value *fr_add_result(ir *g, node *stage, const char *name, fr_type type)
{
    return fr_add_output(g, stage, name, type, stage->shape)->value;
}

domain fr_without_axes(domain shape, unsigned axes)
{
    domain rest = {0};
    FOR_AXES (axis, shape.rank)
        if (!(axes >> axis & 1))
            rest.size[rest.rank++] = shape.size[axis];
    return rest;
}

void fr_make_sweep(ir *g, node *stage, sweep order)
{
    stage->sweep = order;
    stage->sweep.active = true;
    if (order.lookback)
        return;
    domain chunks = stage->shape;
    extent *one = fr_literal(g, 1), **size = &chunks.size[order.axis];
    *size =
        order.chunk ? fr_operate(g, fr_operate(g, *size, FR_CEIL_DIV, order.chunk), FR_GREATER, one) : one;
    chunks = fr_without_axes(chunks, order.dropped);
    FOR_EACH (out, stage->outputs) {
        if (out->mode != WRITE_EACH)
            continue;
        const char *name = fr_format(g->arena, "%s.last", out->value->name);
        out->last = fr_new_value(g, VALUE_COMPUTED, name, fr_widened(out->value->type), chunks);
        out->last->producer = stage;
    }
}

node *fr_open_loop(ir *g, const char *name, extent *count)
{
    node *loop = fr_new_node(g, NODE_LOOP, name);
    loop->count = count;
    g->open = loop->body = fr_new_subgraph(g, g->open, loop);
    return loop;
}

state *fr_add_state(ir *g, node *loop, value *initial)
{
    const char *name = fr_format(g->arena, "%s(%s)", loop->name, initial->name);
    state *s = NEW(g->arena, state, .initial = initial,
                   .current = fr_new_value(g, VALUE_STATE, name, initial->type, initial->shape),
                   .result = fr_new_value(g, VALUE_COMPUTED, name, initial->type, initial->shape));
    s->current->scope = loop->body;
    s->result->scope = loop->body->parent;
    s->current->producer = s->result->producer = loop;
    PUSH(g->arena, loop->body->states, s);
    return s;
}

state *fr_index_state(ir *g, node *loop)
{
    if (loop->index)
        return loop->index;
    loop->index = fr_add_state(g, loop, fr_extent_value(g, fr_literal(g, 0)));
    subgraph *open = g->open;
    g->open = loop->body;
    node *count = fr_new_stage(g, "count step", (domain){0}, (kernel){.body = "next = index + 1;"});
    fr_add_input(g, count, "index", loop->index->current, FR_POINT);
    loop->index->next = fr_add_output(g, count, "next", FR_I32, count->shape)->value;
    g->open = open;
    return loop->index;
}

value *fr_either_stop(ir *g, value *one, value *other)
{
    if (!one)
        return other;
    node *stage = fr_new_stage(g, "until", (domain){0}, (kernel){.body = "stop = one | other;"});
    fr_add_input(g, stage, "one", one, FR_POINT);
    fr_add_input(g, stage, "other", other, FR_POINT);
    return fr_add_result(g, stage, "stop", FR_U32);
}

bool fr_within(const subgraph *inner, const subgraph *outer)
{
    while (inner && inner != outer)
        inner = inner->parent;
    return inner;
}

bool fr_is_map(const node *n)
{
    if (n->kind != NODE_STAGE || n->kernel->raw || n->sweep.active || n->combines || n->overflow)
        return false;
    FOR_EACH (out, n->outputs)
        if (out->mode != WRITE_EACH)
            return false;
    return true;
}

bool fr_may_resume(sweep order)
{
    enum { SHORT_CHUNK = 4096 };
    const bool is_short =
        order.chunk && order.chunk->kind == EXTENT_LITERAL && order.chunk->number <= SHORT_CHUNK;
    return order.active && !order.lookback && !is_short;
}

fr_type fr_read_type(const input *in)
{
    const fr_type type = in->source->type;
    return in->access == FR_LINEAR && fr_is_integer(type) ? FR_VEC(FR_F32, FR_COMPONENTS(type))
                                                          : fr_widened(type);
}

int fr_output_index(const node *stage, const value *v)
{
    for (int i = 0; i < stage->outputs.count; i++)
        if (stage->outputs.items[i]->value == v)
            return i;
    return -1;
}
