/* A program's life: from a graph through a plan, GLSL and SPIR-V to pipelines. */
#include "scheduler/run/program.h"

#include "graph/builder.h"

#include <stdlib.h>
#include <string.h>

static void build_shader(fr_program *program, const char *label, const char *glsl, const binding_kind *kinds,
                         int count)
{
    arena *a = &program->arena;
    shader *s = &program->shaders[program->shader_count++];
    *s = (shader){.glsl = fr_copy_text(a, glsl), .timing.label = label};
    const compiled spirv = fr_compile_glsl(a, &program->compiler, glsl);
    if (spirv.errors)
        fr_raise(a, FR_ERROR_KERNEL,
                 "the shader for \"%s\" does not compile, though its kernels do alone:\n%s", label,
                 spirv.errors);
    const pipeline_desc desc = {label, spirv.bytes, spirv.size, kinds, count};
    fr_must(a, fr_pipeline_create(program->device, &desc, &s->pipe, &a->error));
    program->stats.shaders++;
}

static void build_group(fr_program *program, const group *g)
{
    fr_arena_free(&program->scratch);
    binding_kind *kinds = NEW_ARRAY(&program->scratch, binding_kind, g->layout->bindings.count);
    FOR_EACH (b, g->layout->bindings) {
        const binding_kind texels = b->unit == 4   ? BIND_TEXELS_4
                                    : b->unit == 2 ? BIND_TEXELS_2
                                                   : BIND_TEXELS_1;
        kinds[b->index] = b->use == USE_TABLE ? BIND_UNIFORM : b->use == USE_TEXELS ? texels : BIND_STORAGE;
    }
    const char *glsl = fr_emit_shader(&program->scratch, &program->plan, g, &program->faults);
    build_shader(program, g->label, glsl, kinds, g->layout->bindings.count);
}

static bool needs_control(const block *b)
{
    bool needed = b->stop;
    FOR_EACH (g, b->groups)
        needed |= g->loop ? needs_control(g->loop->body) : g->layout->shape.length != NULL;
    return needed;
}

static void store_constant(fr_program *program, const value *v)
{
    arena *a = &program->arena;
    const fr_shape shape = fr_literal_shape(v->shape);
    if (v->table_word >= 0) {
        memcpy(program->table + v->table_word, v->data, fr_stream_bytes(v->type, shape));
    } else if (!fr_is_uniform(v) && v->live) {
        const fr_array rows = {
            sizeof rows, v->type, v->data, shape, {0, (int64_t)fr_row_bytes(v->type, shape)}};
        fr_must(a, fr_stream_create(program->device, v->type, shape, &program->constants[v->id], &a->error));
        fr_must(a, fr_stream_upload(program->constants[v->id], &rows, &a->error));
    }
}

static void build(fr_program *program, const ir *graph)
{
    arena *a = &program->arena;
    plan *p = &program->plan;
    fr_open_compiler(a, &program->compiler);
    program->graph_text = fr_print_ir(a, graph);
    fr_make_plan(p, graph);
    program->stats.intermediates = (uint64_t)fr_count_intermediates(p);

    program->shaders = NEW_ARRAY(a, shader, p->shaders.count + 1);
    FOR_EACH (g, p->shaders)
        build_group(program, g);
    if (needs_control(p->ir.root))
        build_shader(program, "control", fr_control_shader(), (binding_kind[]){BIND_STORAGE, BIND_STORAGE},
                     2);

    program->table = NEW_ARRAY(a, uint32_t, p->table_words);
    program->constants = NEW_ARRAY(a, fr_stream *, p->ir.values.count);
    FOR_EACH (v, p->ir.values)
        if (v->kind == VALUE_CONSTANT)
            store_constant(program, v);
    program->slots = NEW_ARRAY(a, slot, p->ir.ports.count);
    for (int i = 0; i < p->ir.ports.count; i++)
        program->slots[i].port = p->ir.ports.items[i];
}

static fr_status try_build(fr_program *program, const ir *graph, fr_error *error)
{
    ENTER(program, error);
    if (CATCH(&program->arena))
        return fr_caught(&program->arena, error);
    build(program, graph);
    return FR_OK;
}

fr_status fr_compile(fr_device *device, const fr_graph *graph, const fr_compile_desc *desc,
                     fr_program **result, fr_error *error)
{
    if (result)
        *result = NULL;
    TRY(fr_graph_status(graph, error));
    if (!device || !result)
        return fr_fail(error, FR_ERROR_ARGUMENT, "fr_compile needs a device and a place for the program");
    fr_compile_desc options;
    TRY(fr_copy_desc(&options, sizeof options, desc, "fr_compile_desc", error));
    if (options.target < FR_TARGET_DEVICE || options.target > FR_TARGET_GPU ||
        options.flags > (FR_NO_FUSE | FR_CHECKED | FR_TIMED))
        return fr_fail(error, FR_ERROR_ARGUMENT, "fr_compile_desc has an unknown target or flag");

    fr_program *program = calloc(1, sizeof *program);
    if (!program)
        return fr_fail(error, FR_ERROR_MEMORY, "out of host memory");
    program->device = fr_device_retain(device);
    program->plan = (plan){.arena = &program->arena,
                           .profile = fr_choose_profile(fr_device_limits(device), options.target),
                           .options = options,
                           .front_end = fr_check_kernel,
                           .front_end_data = &program->compiler};
    const fr_status status = try_build(program, &graph->ir, error);
    fr_close_compiler(&program->compiler);
    if (status == FR_OK)
        *result = program;
    else
        fr_program_destroy(program);
    return status;
}

void fr_program_destroy(fr_program *program)
{
    if (!program)
        return;
    fr_close_session(&program->session);
    for (int i = 0; program->slots && i < program->plan.ir.ports.count; i++)
        fr_stream_destroy(program->slots[i].stream);
    for (int i = 0; program->constants && i < program->plan.ir.values.count; i++)
        fr_stream_destroy(program->constants[i]);
    for (int i = 0; i < program->shader_count; i++)
        fr_pipeline_destroy(program->shaders[i].pipe);
    fr_device_destroy(program->device);
    fr_arena_free(&program->scratch);
    fr_arena_free(&program->arena);
    free(program);
}
