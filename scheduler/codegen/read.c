/* GLSL for a kernel's inputs: points, stencils and gathers, from registers, tiles or memory. */
#include "scheduler/codegen/emit.h"

const char *fr_element_code(emitter *e, const member *producer, const value *v, const char *p)
{
    if (!producer)
        return fr_load_code(e, USE_LOAD, v, p);
    return fr_stage_call(e, producer, FORMAT("Get%d", fr_output_index(producer->stage, v)), p);
}

/* A group that has work to do is not empty, unless riders are that work. */
static bool is_never_empty(const emitter *e, domain shape)
{
    const layout *l = e->layout;
    const bool raw = l->members.items[l->members.count - 1]->stage->kernel->raw;
    bool known = !shape.length;
    FOR_AXES (axis, shape.rank)
        known &= fr_known(shape.size[axis]) > 0;
    return known || (fr_same_domain(shape, l->shape) && !raw && !l->carries);
}

const char *fr_bordered_code(emitter *e, const input *in, const char *p, const char **outside)
{
    const char *size = fr_size_code(e, in->source->shape);
    const int rank = in->source->shape.rank;
    text position = {.arena = e->arena}, tests = {.arena = e->arena};
    FOR_AXES (axis, rank) {
        const char *arguments = FORMAT("%s.%c, %s.%c", p, "xyzw"[axis], size, "xyzw"[axis]);
        fr_join(&position, ", ", "%s(%s)", fr_border_function(in->border[axis]), arguments);
        if (in->border[axis] == FR_CONSTANT)
            fr_join(&tests, " || ", "fr_outside(%s)", arguments);
    }
    const char *bordered = fr_glsl_widen(e->arena, position.chars, rank);
    /* Only a gather or a map can meet an empty value, of which just the first element is safe to read. */
    if (!in->aligned && !is_never_empty(e, in->source->shape)) {
        const char *empty = FORMAT("any(equal(%s, ivec4(0)))", size);
        fr_join(&tests, " || ", "%s", empty);
        bordered =
            rank > 1 ? fr_glsl_select(e->arena, FR_VEC(FR_I32, 4), empty, "ivec4(0)", bordered) : bordered;
    }
    *outside = tests.chars;
    return bordered;
}

const char *fr_read_code(emitter *e, const member *producer, const input *in, const char *p)
{
    const char *outside;
    const fr_type type = in->source->type;
    const char *element = fr_element_code(e, producer, in->source, fr_bordered_code(e, in, p, &outside));
    return outside
               ? fr_glsl_select(e->arena, type, outside, fr_glsl_number(e->arena, type, in->fill), element)
               : element;
}

static const char *term_code(emitter *e, const member *m, map_term t)
{
    if (!t.input)
        return FORMAT("%d", t.number);
    const route *from = &m->routes[t.input - 1];
    return from->window || fr_is_rider(m)
               ? FORMAT("int(%s)", fr_instance_name(e->arena, m->id, from->read->name))
               : FORMAT("int(fr%dOnce%d)", m->id, t.input - 1);
}

/* `small` promises that the product fits an int, which lets flattening work the quotient out. */
static const char *map_code(emitter *e, const member *m, affine_map map, const char *p, bool small)
{
    const char *i = map.along < 0 ? "0" : FORMAT("%s.%c", p, "xyzw"[map.along]);
    const char *scale = term_code(e, m, map.scale), *offset = term_code(e, m, map.offset);
    const char *scaled = fr_is_literal(map.scale, 1) ? i : FORMAT("%s * %s", scale, i);
    const char *sum = fr_is_literal(map.offset, 0) ? scaled : FORMAT("%s + %s", scaled, offset);
    if (fr_is_literal(map.divisor, 1))
        return sum;
    const char *divisor = term_code(e, m, map.divisor);
    return fr_is_literal(map.scale, 1) || small
               ? FORMAT("fr_quotient(%s, %s)", sum, divisor)
               : FORMAT("fr_long_quotient(%s, %s, %s, %s)", scale, i, offset, divisor);
}

const char *fr_mapped_code(emitter *e, const member *m, const input *in, const char *p)
{
    text position = {.arena = e->arena};
    FOR_AXES (axis, in->source->shape.rank)
        fr_join(&position, ", ", "%s", map_code(e, m, in->map[axis], p, false));
    return in->aligned ? p : fr_glsl_widen(e->arena, position.chars, in->source->shape.rank);
}

/* The cell that a read takes along one axis of its window, before any border. The accessor of a stencil has
 * its offsets in `at`, and that of a gather its position. */
static const char *cell_along(emitter *e, const member *m, int index, int axis)
{
    const route *from = &m->routes[index];
    const input *in = from->read;
    const affine_map map = in->map[axis];
    const char *at = FORMAT("at.%c", "xyzw"[axis]);
    if (in->access != FR_GATHER) {
        /* A map that is not known when compiling gives a position on a pinned axis, so it starts from one. */
        const bool known = fr_is_static(map);
        const char *centre = map_code(e, m, map, FORMAT("fr%d%s", m->id, known ? "Cell" : "At"), known);
        return in->access == FR_STENCIL ? FORMAT("%s + %s", centre, at) : centre;
    }
    if (from->window->frame.along[axis] == NO_AXIS)
        return at;
    const char along = "xyzw"[map.along];
    return FORMAT("fr_cell(%s, fr%dpos.%c, fr%dCell.%c, %s - %s)", at, m->id, along, m->id, along, at,
                  fr_origin_code(e, from->window->frame, axis, "fr_at"));
}

static const char *window_code(emitter *e, const member *m, int index)
{
    const window *w = m->routes[index].window;
    const input *in = m->routes[index].read;
    const cell_array array = fr_read_array(e, m, index);
    if (fr_is_mapped(w) || !in->source->shape.rank)
        return fr_cell_code(e, array, FORMAT("fr%dCell", m->id));
    const char *coordinates[FR_MAX_RANK];
    text tests = {.arena = e->arena};
    FOR_AXES (axis, in->source->shape.rank) {
        const char *cell = cell_along(e, m, index, axis);
        if (fr_is_pinned(w->frame, in->source->shape, axis)) {
            const char *arguments = FORMAT("%s, %d", cell, (int)fr_known(in->source->shape.size[axis]));
            cell = FORMAT("%s(%s)", fr_border_function(in->border[axis]), arguments);
            if (in->border[axis] == FR_CONSTANT)
                fr_join(&tests, " || ", "fr_outside(%s)", arguments);
        }
        /* A tap whose result is never used may lie anywhere. */
        if (in->access == FR_GATHER)
            cell = FORMAT("clamp(%s, %d, %d)", cell, array.cells.box.lo[axis], array.cells.box.hi[axis]);
        coordinates[axis] = in->aligned && in->access == FR_POINT ? cell : FORMAT("fr_plain(%s)", cell);
    }
    const char *element = w->tiled ? fr_tile_code(e, w, coordinates) : fr_index_code(e, array, coordinates);
    return tests.chars ? fr_glsl_select(e->arena, array.type, tests.chars,
                                        fr_glsl_number(e->arena, array.type, in->fill), element)
                       : element;
}

static const char *offsets_code(emitter *e, const int offsets[FR_MAX_RANK])
{
    return FORMAT("ivec4(%d, %d, %d, %d)", offsets[0], offsets[1], offsets[2], offsets[3]);
}

static void write_stencil(emitter *e, const member *m, int index)
{
    const input *in = m->stage->inputs.items[index];
    const char *offset = fr_glsl_widen(e->arena, "p", in->source->shape.rank);
    text *t = &e->stages;
    fr_line(t, "ivec4 at = clamp(%s, %s, %s);", offset, offsets_code(e, in->lo), offsets_code(e, in->hi));
    if (e->plan->options.flags & FR_CHECKED) {
        const char *message = fr_format(
            e->plan->arena, "%s: kernel \"%s\" read \"%s\" beyond its declared reach; widen the reach",
            m->stage->where, m->stage->name, in->name);
        fr_line(t, "if (at != %s) %s", offset, fr_fault_code(e, FR_ERROR_KERNEL, message));
    }
    if (m->routes[index].window) {
        fr_line(t, "return fr_given(%s);", window_code(e, m, index));
    } else {
        fr_line(t, "at += fr%dAt;", m->id);
        fr_line(t, "return fr_given(%s);", fr_read_code(e, m->routes[index].producer, in, "at"));
    }
}

/* A corner of no weight is left out, so that a NaN beside an exact position does not spread. */
static void write_linear(emitter *e, const member *m, int index)
{
    const input *in = m->stage->inputs.items[index];
    const int rank = in->source->shape.rank;
    const fr_type type = fr_read_type(in);
    const char *name = fr_glsl_type(type);
    text *t = &e->stages;
    fr_line(t, "vec4 place = clamp(vec4(p%.*s), -2e9, 2e9), share = place - floor(place);",
            3 * (FR_MAX_RANK - rank), ", 0, 0, 0");
    fr_line(t, "%s sum = %s(0);", name, name);
    fr_line(t, "FR_EACH(corner, 0, %d) {", (1 << rank) - 1);
    fr_line(t, "ivec4 far = ivec4(corner) >> ivec4(0, 1, 2, 3) & 1, at = ivec4(floor(place)) + far;");
    fr_line(t, "vec4 shares = mix(1.0 - share, share, bvec4(far));");
    fr_line(t, "float weight = shares.x * shares.y * shares.z * shares.w;");
    const char *term =
        FORMAT("weight * %s(fr_given(%s))", name, fr_read_code(e, m->routes[index].producer, in, "at"));
    fr_line(t, "sum += %s;", fr_glsl_select(e->arena, type, "weight > 0.0", term, FORMAT("%s(0)", name)));
    fr_line(t, "}");
    fr_line(t, "return fr_given(sum);");
}

static const char *point_code(emitter *e, const member *m, int index)
{
    const input *in = m->stage->inputs.items[index];
    const route *from = &m->routes[index];
    const char *at = FORMAT("fr%dAt", m->id);
    if (from->window)
        return window_code(e, m, index);
    /* Only a cell of a block may lie outside its value. */
    if (in->aligned && m->anywhere)
        return fr_element_code(e, from->producer, in->source, at);
    if (in->source->shape.rank)
        return fr_read_code(e, from->producer, in, fr_mapped_code(e, m, in, at));
    if (fr_is_rider(m))
        return fr_element_code(e, from->producer, in->source, "ivec4(0)");
    const char *once = FORMAT("fr%dOnce%d", m->id, index);
    fr_line(&e->stages, "%s %s = %s;", fr_glsl_type(in->source->type), once,
            fr_element_code(e, from->producer, in->source, "ivec4(0)"));
    return once;
}

static bool measures(const kernel *k, const char *name)
{
    for (int i = 0; i < k->tokens->count; i++)
        if (fr_is(&k->tokens->items[i], name))
            return true;
    return false;
}

const char *fr_emit_input(emitter *e, const member *m, int index)
{
    const input *in = m->stage->inputs.items[index];
    const int rank = in->source->shape.rank;
    text *t = &e->stages;
    if (measures(m->stage->kernel, FORMAT("fr_sizeof_%s", in->name)))
        fr_line(t, "%s fr%dsizeof_%s = fr_given(%s.%s);", fr_glsl_position(rank), m->id, in->name,
                fr_size_code(e, in->source->shape), fr_glsl_swizzle(rank));
    if (fr_has_own_rows(e->layout, m, index))
        fr_declare_array(e, t, fr_read_array(e, m, index));
    if (in->access == FR_POINT) {
        fr_line(t, "%s %s;", fr_glsl_type(in->source->type), fr_instance_name(e->arena, m->id, in->name));
        return point_code(e, m, index);
    }
    fr_line(t, "%s {", fr_input_signature(e->arena, m->id, in));
    if (in->access == FR_STENCIL) {
        write_stencil(e, m, index);
    } else if (in->access == FR_LINEAR) {
        write_linear(e, m, index);
    } else {
        fr_line(t, "ivec4 at = %s;", fr_glsl_widen(e->arena, "p", rank));
        fr_line(t, "return fr_given(%s);",
                m->routes[index].window ? window_code(e, m, index)
                                        : fr_read_code(e, m->routes[index].producer, in, "at"));
    }
    fr_line(t, "}");
    fr_write_input_overloads(t, m->id, in);
    return NULL;
}
