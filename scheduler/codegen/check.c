/* Checks a kernel alone, against stand-ins for its inputs and outputs, so that a mistake is reported in the
 * user's own terms and never from inside a fused shader. */
#include "scheduler/codegen/codegen.h"
#include "scheduler/codegen/flatten/flatten.h"
#include "scheduler/codegen/glsl.h"

#include <stdlib.h>
#include <string.h>

/* The first message is "PART:LINE: error: TEXT", and speaks of instance 0. */
static _Noreturn void report(arena *a, const node *stage, const char *errors)
{
    /* So says glslang's parser when its own stack is full. */
    if (strstr(errors, "memory exhausted"))
        fr_raise(
            a, FR_ERROR_LIMIT,
            "%s: kernel \"%s\" nests too deeply for the GLSL compiler, which follows about 1,500 branches or "
            "operators within one another",
            stage->where, stage->name);
    char *rest;
    const long part = strtol(errors, &rest, 10);
    const long line = *rest == ':' ? strtol(rest + 1, &rest, 10) : 0;
    const char *start = strstr(errors, "error: ");
    text message = {.arena = a};
    for (const char *c = start ? start + strlen("error: ") : errors; *c && *c != '\n'; c++) {
        if (!strncmp(c, "fr0", 3)) {
            fr_append(&message, "%s", c[3] == '_' ? "" : "fr_");
            c += c[3] == '_' ? 3 : 2;
        } else {
            fr_append(&message, "%c", *c);
        }
    }
    const bool located = part >= PART_HELPERS && part <= PART_BODY && line > 0 && line <= INT32_MAX;
    const char *said = fr_chars(&message);
    fr_kernel_error(a, stage, located ? (kernel_part)part : PART_BODY, located ? (int)line : INT32_MAX,
                    fr_format(a, "does not compile: %s", said + (strncmp(said, "'' : ", 5) ? 0 : 5)), NULL);
}

static void define_type(text *t, const char *name, fr_type type)
{
    const char *convert =
        fr_is_integer(type) ? fr_format(t->arena, "fr_to_%s", fr_glsl_type(FR_SCALAR(type))) : "";
    fr_line(t, "#define fr_typeof_%s %s", name, fr_glsl_type(type));
    fr_line(t, "#define fr_cast_%s(x) %s(%s(x))", name, fr_glsl_type(type), convert);
}

static tokens *preprocess(arena *a, compiler *c, const node *stage)
{
    text t = {.arena = a};
    fr_line(&t, "#version 450");
    fr_line(&t, "#define FR_RANK %d", stage->shape.rank);
    fr_line(&t, "#define fr_typeof(name) fr_typeof_##name");
    fr_line(&t, "#define fr_sizeof(name) fr_sizeof_##name");
    fr_line(&t, "#define fr_cast(name, x) fr_cast_##name(x)");
    FOR_EACH (in, stage->inputs)
        define_type(&t, in->name, fr_read_type(in));
    FOR_EACH (out, stage->outputs)
        define_type(&t, out->name, out->value->type);
    fr_append(&t, "%s", fr_kernel_source(a, stage->kernel));
    const compiled expanded = fr_preprocess(a, c, t.chars);
    if (expanded.errors)
        report(a, stage, expanded.errors);
    return fr_lex(a, fr_format(a, "%.*s", (int)expanded.size, (const char *)expanded.bytes));
}

static const char *with_stand_ins(arena *a, const node *stage)
{
    text t = {.arena = a};
    fr_write_preamble(&t, fr_uses_casts(stage->kernel), false, 0);
    /* Uniforms, so that a kernel cannot assign to them. */
    fr_line(&t, "layout(binding = 0) uniform FrGiven {");
    fr_line(&t, "%s fr0pos, fr0size;", fr_glsl_position(stage->shape.rank));
    FOR_EACH (in, stage->inputs)
        fr_line(&t, "%s fr0sizeof_%s;", fr_glsl_position(in->source->shape.rank), in->name);
    fr_line(&t, "};");
    if (stage->sweep.lead)
        fr_line(&t, "int fr0swept;");
    if (stage->overflow)
        fr_line(&t, "void fr0report() {}");
    FOR_EACH (in, stage->inputs) {
        const char *type = fr_glsl_type(fr_read_type(in));
        if (in->access == FR_POINT) {
            fr_line(&t, "%s %s;", type, fr_instance_name(a, 0, in->name));
            continue;
        }
        fr_line(&t, "%s { return %s(0); }", fr_input_signature(a, 0, in), type);
        fr_write_overload(&t, 0, in);
    }
    FOR_EACH (out, stage->outputs) {
        if (out->mode == WRITE_EACH)
            fr_line(&t, "%s %s;", fr_glsl_type(out->value->type), fr_instance_name(a, 0, out->name));
        else
            fr_line(&t, "%s {}", fr_output_signature(a, 0, out));
    }
    fr_write_kernel(&t, stage->kernel, 0, true);
    fr_line(&t, "void main() { %sfr0body(); }", *stage->kernel->start ? "fr0start(); " : "");
    return t.chars;
}

static void check_device_needs(arena *a, const device_limits *limits, const node *stage, compiled alone)
{
    const size_t words = alone.size / sizeof(uint32_t);
    if (!limits->has_f64 && fr_needs_f64(a, alone.bytes, words))
        fr_raise(a, FR_ERROR_UNSUPPORTED,
                 "%s: kernel \"%s\" uses double, and this device lacks f64 (shaderFloat64); use float",
                 stage->where, stage->name);
    const double shared = stage->kernel->raw ? fr_shared_bytes(a, alone.bytes, words) : 0;
    if (shared > limits->shared_bytes)
        fr_raise(a, FR_ERROR_LIMIT,
                 "%s: raw shader \"%s\" declares %.0f bytes of shared memory; the device's limit is %u",
                 stage->where, stage->name, shared, limits->shared_bytes);
}

void fr_check_kernel(plan *p, const node *stage)
{
    arena *a = p->arena;
    stage->kernel->tokens = preprocess(a, p->front_end_data, stage);
    fr_find_private_names(a, stage);
    const arena_mark mark = fr_arena_mark(a);
    const compiled alone = fr_compile_glsl(a, p->front_end_data, with_stand_ins(a, stage));
    if (alone.errors)
        report(a, stage, alone.errors);
    check_device_needs(a, &p->profile.limits, stage, alone);
    fr_arena_rewind(a, mark);
}
