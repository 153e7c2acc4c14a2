/* A program's ports: parameters, bound streams, and reading results. */
#include "scheduler/run/program.h"

#include <math.h>
#include <string.h>

enum { INPUTS = 1 << PORT_INPUT, PARAMS = 1 << PORT_PARAM, OUTPUTS = 1 << PORT_OUTPUT };

static slot *find_slot(fr_program *program, const char *name, int kinds, const char *wanted)
{
    arena *a = &program->scratch;
    text choices = {.arena = a};
    for (int i = 0; i < program->plan.ir.ports.count; i++) {
        const port *named = program->slots[i].port;
        if (kinds >> named->kind & 1 && name && !strcmp(named->name, name))
            return &program->slots[i];
        if (kinds >> named->kind & 1)
            fr_join(&choices, ", ", "\"%s\"", named->name);
    }
    fr_raise(a, FR_ERROR_ARGUMENT, "program \"%s\" has no %s named \"%s\"; it has %s", program->plan.ir.name,
             wanted, name ? name : "", choices.length ? choices.chars : "none");
}

static void set_component(fr_program *program, slot *s, int index, double number)
{
    const value *v = s->port->value;
    uint32_t *word = program->table + v->table_word;
    s->number[index] = number = fr_narrow(v->type, number);
    const float single = (float)number;
    if (fr_is_integer(v->type))
        word[index] = (uint32_t)(int64_t)number;
    else if (FR_SCALAR(v->type) == FR_F64)
        memcpy(word + 2 * (size_t)index, &number, sizeof number);
    else
        memcpy(word + index, &single, sizeof single);
}

fr_status fr_set_vector(fr_program *program, const char *name, const double *components, int count,
                        fr_error *error)
{
    ENTER(program, error);
    slot *s = find_slot(program, name, PARAMS, "parameter");
    const fr_type type = s->port->value->type;
    if (!components || count != FR_COMPONENTS(type))
        return fr_fail(error, FR_ERROR_ARGUMENT, "parameter \"%s\" is %s, and so takes %d components, not %d",
                       name, fr_type_name(type), FR_COMPONENTS(type), components ? count : 0);
    for (int i = 0; i < count; i++)
        if (fr_is_integer(type) && fr_narrow(type, components[i]) != components[i])
            return fr_fail(error, FR_ERROR_ARGUMENT,
                           "parameter \"%s\" is %s, and takes whole numbers from %.0f to %.0f, not %.17g",
                           name, fr_type_name(type), fr_type_least(type), fr_type_greatest(type),
                           components[i]);
    for (int i = 0; i < count; i++)
        set_component(program, s, i, components[i]);
    s->given = true;
    return FR_OK;
}

fr_status fr_set(fr_program *program, const char *name, double number, fr_error *error)
{
    return fr_set_vector(program, name, &number, 1, error);
}

/* Takes over a reference to `stream`. The recorded commands name the old one, so they go first. */
static void replace_stream(fr_program *program, slot *s, fr_stream *stream, bool given)
{
    if (stream != s->stream)
        fr_close_session(&program->session);
    fr_stream_destroy(s->stream);
    s->has_result &= stream == s->stream;
    s->stream = stream;
    s->given = given;
}

static void check_fit(fr_program *program, const slot *s, fr_type type, fr_shape shape)
{
    const value *v = s->port->value;
    if (type != v->type || shape.rank != v->shape.rank)
        fr_raise(&program->scratch, FR_ERROR_ARGUMENT, "\"%s\" is %s of rank %d, but was given %s of rank %d",
                 s->port->name, fr_type_name(v->type), v->shape.rank, fr_type_name(type), (int)shape.rank);
}

fr_status fr_bind(fr_program *program, const char *name, fr_stream *stream, fr_error *error)
{
    ENTER(program, error);
    slot *s = find_slot(program, name, INPUTS | OUTPUTS, "input or output");
    if (stream && fr_stream_device(stream) != program->device)
        return fr_fail(error, FR_ERROR_ARGUMENT, "the stream for \"%s\" belongs to another device", name);
    if (stream)
        check_fit(program, s, fr_stream_type(stream), fr_stream_shape(stream));
    replace_stream(program, s, stream ? fr_stream_retain(stream) : NULL, stream);
    return FR_OK;
}

/* Makes sure that the slot has a stream of the program's own with that shape. */
static void own_stream(fr_program *program, slot *s, fr_shape shape)
{
    if (s->stream && !s->given && fr_same_shape(fr_stream_shape(s->stream), shape))
        return;
    fr_stream *stream;
    fr_error cause;
    if (fr_stream_create(program->device, s->port->value->type, shape, &stream, &cause) != FR_OK)
        fr_raise(&program->scratch, cause.status, "\"%s\": %s", s->port->name, cause.message);
    replace_stream(program, s, stream, false);
}

fr_status fr_write(fr_program *program, const char *name, const fr_array *from, fr_error *error)
{
    ENTER(program, error);
    slot *s = find_slot(program, name, INPUTS, "input");
    fr_array array;
    TRY(fr_copy_array(&array, from, error));
    check_fit(program, s, array.type, array.shape);
    own_stream(program, s, array.shape);
    return fr_stream_upload(s->stream, from, error);
}

int64_t *fr_present_extents(fr_program *program)
{
    arena *a = &program->scratch;
    const ir *g = &program->plan.ir;
    port_facts *facts = NEW_ARRAY(a, port_facts, g->ports.count);
    for (int i = 0; i < g->ports.count; i++) {
        const slot *s = &program->slots[i];
        if (s->port->kind == PORT_INPUT && !s->stream)
            fr_raise(a, FR_ERROR_ARGUMENT, "input \"%s\" is not bound; call fr_bind or fr_write",
                     s->port->name);
        if (s->port->kind == PORT_PARAM && !s->given)
            fr_raise(a, FR_ERROR_ARGUMENT, "parameter \"%s\" is not set; call fr_set", s->port->name);
        if (s->port->kind == PORT_INPUT)
            facts[i].shape = fr_stream_shape(s->stream);
        else if (s->port->kind == PORT_PARAM && s->port->value->extent)
            facts[i].number = (int64_t)s->number[0];
    }
    return fr_evaluate_extents(a, g, facts);
}

static void check_output(fr_program *program, const slot *s, fr_shape shape)
{
    for (const slot *other = program->slots; other < program->slots + program->plan.ir.ports.count; other++)
        if (other != s && other->stream == s->stream)
            fr_raise(&program->scratch, FR_ERROR_ARGUMENT,
                     "output \"%s\" is bound to the same stream as \"%s\"; give it one of its own",
                     s->port->name, other->port->name);
    if (!fr_same_shape(fr_stream_shape(s->stream), shape))
        fr_raise(&program->scratch, FR_ERROR_SIZE, "output \"%s\" is %s, but its stream is %s", s->port->name,
                 fr_shape_name(shape).text, fr_shape_name(fr_stream_shape(s->stream)).text);
}

void fr_provide_outputs(fr_program *program, const int64_t *numbers)
{
    for (slot *s = program->slots; s < program->slots + program->plan.ir.ports.count; s++) {
        if (s->port->kind < PORT_OUTPUT)
            continue;
        const fr_shape shape = fr_evaluate_shape(numbers, s->port->value->shape);
        if (s->given)
            check_output(program, s, shape);
        else
            own_stream(program, s, shape);
    }
}

/* The shape of what the last run left in the slot. Its length, if it has one, is in the next slot. */
static fr_shape result_shape(fr_program *program, const slot *s)
{
    fr_shape shape = fr_stream_shape(s->stream);
    if (s->port->value->shape.length) {
        int32_t length;
        fr_must(&program->scratch,
                fr_stream_download(s[1].stream, fr_scalar(FR_I32, &length), &program->scratch.error));
        shape.size[0] = MIN(shape.size[0], length);
    }
    return shape;
}

fr_status fr_output_shape(fr_program *program, const char *name, fr_shape *shape, fr_error *error)
{
    ENTER(program, error);
    const slot *s = find_slot(program, name, OUTPUTS, "output");
    if (!shape)
        return fr_fail(error, FR_ERROR_ARGUMENT, "fr_output_shape needs a place for the shape");
    const fr_shape present = fr_evaluate_shape(fr_present_extents(program), s->port->value->shape);
    *shape = s->has_result && fr_same_shape(present, fr_stream_shape(s->stream)) ? result_shape(program, s)
                                                                                 : present;
    return FR_OK;
}

fr_status fr_read(fr_program *program, const char *name, const fr_array *to, fr_error *error)
{
    ENTER(program, error);
    const slot *s = find_slot(program, name, OUTPUTS, "output");
    if (!s->has_result)
        return fr_fail(error, FR_ERROR_ARGUMENT, "output \"%s\" has no result yet; call fr_run", name);
    fr_array array;
    TRY(fr_copy_array(&array, to, error));
    check_fit(program, s, array.type, array.shape);
    const fr_shape shape = result_shape(program, s);
    if (!fr_same_shape(array.shape, shape))
        return fr_fail(error, FR_ERROR_SIZE, "output \"%s\" is %s, but the array is %s; see fr_output_shape",
                       name, fr_shape_name(shape).text, fr_shape_name(array.shape).text);
    return (shape.rank == 1 ? fr_stream_download_prefix : fr_stream_download)(s->stream, to, error);
}
