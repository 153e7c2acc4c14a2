/* The script for one set of sizes and counts, and its scratch buffers. */
#include "scheduler/run/program.h"

#include "scheduler/plan/assemble/assemble.h"

#include <stdlib.h>
#include <string.h>

/* Which of the ports and constants are in host memory, by value id. */
static const bool *find_on_host(fr_program *program)
{
    const executable *code = program->code;
    bool *on_host = NEW_ARRAY(&program->scratch, bool, code->plan.ir.values.count);
    FOR_SLOTS (s, program)
        on_host[fr_port_of(program, s)->value->id] =
            s->stream && fr_buffer_is_on_host(fr_stream_buffer(s->stream));
    for (int id = 0; id < code->plan.ir.values.count; id++)
        on_host[id] |= code->constants[id] && fr_buffer_is_on_host(fr_stream_buffer(code->constants[id]));
    return on_host;
}

static size_t bounds_bytes(site where)
{
    return ((size_t)where.parts.processes + 1) * sizeof *where.parts.bounds;
}

/* A parameter that is only read by kernels is an extent too, but needs no new script. */
static bool fits(const session *s, const int64_t *numbers, site where)
{
    const ir *g = &s->code->plan.ir;
    FOR_EACH (e, g->extents)
        if (s->script->depends_on[e->id] && e->kind != EXTENT_TILES &&
            s->script->numbers[e->id] != numbers[e->id])
            return false;
    const site *known = &s->script->site;
    return !memcmp(known->on_host, where.on_host, (size_t)g->values.count) &&
           !memcmp(known->parts.bounds, where.parts.bounds, bounds_bytes(where));
}

static fr_status fill(session *s, const int64_t *numbers, site where, fr_error *error)
{
    arena *a = &s->arena;
    if (CATCH(a))
        return fr_caught(a, error);
    const plan *p = &s->code->plan;
    where.room = fr_device_room(s->code->device);
    where.on_host = fr_duplicate(a, where.on_host, (size_t)p->ir.values.count);
    where.parts.bounds = fr_duplicate(a, where.parts.bounds, bounds_bytes(where));
    s->script = fr_write_script(a, p, numbers, where);
    s->scratch = NEW_ARRAY(a, device_buffer *, s->script->buffers.count);
    s->paces = NEW_ARRAY(a, pace, p->shaders.count);
    s->buffer_count = s->script->buffers.count;
    FOR_EACH (b, s->script->buffers)
        if (b->role == BUFFER_SCRATCH && b->bytes)
            TRY(fr_buffer_create(s->code->device, b->on_host ? MEMORY_HOST : MEMORY_DEVICE, b->bytes,
                                 &s->scratch[b->id], error));
    return FR_OK;
}

static site present_site(fr_program *program)
{
    return (site){.on_host = find_on_host(program), .parts = program->parts};
}

bool fr_session_fits(fr_program *program, const int64_t *numbers)
{
    return program->code->session && fits(program->code->session, numbers, present_site(program));
}

fr_status fr_provide_session(fr_program *program, const int64_t *numbers)
{
    if (fr_session_fits(program, numbers))
        return FR_OK;
    executable *code = program->code;
    const site where = present_site(program);
    fr_release_session(code->session);
    code->session = NULL;
    session *s = calloc(1, sizeof *s);
    if (!s)
        fr_raise(&program->scratch, FR_ERROR_MEMORY, "out of host memory");
    s->references = 1;
    s->code = code;

    const int variants = code->variants.count;
    const uint64_t calls = code->compiler_calls;
    fr_status status = fill(s, numbers, where, &program->scratch.error);
    if (status == FR_OK)
        status = fr_build_variants(code, s->script, &program->scratch.error);
    program->stats.shaders += (uint64_t)(code->variants.count - variants);
    program->stats.compiler_calls += code->compiler_calls - calls;
    if (status == FR_OK)
        code->session = s;
    else
        fr_release_session(s);
    return status;
}

void fr_release_session(session *s)
{
    if (!s || --s->references)
        return;
    for (int i = 0; i < MOST_RECORDED_RUNS; i++)
        fr_destroy_run(s->runs[i]);
    for (int i = 0; i < s->buffer_count; i++)
        fr_buffer_destroy(s->scratch[i]);
    fr_arena_free(&s->arena);
    free(s);
}
