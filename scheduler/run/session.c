/* The script for one set of sizes and counts, and its scratch buffers. */
#include "scheduler/run/program.h"

#include <stdlib.h>

/* A parameter that is only read by kernels is an extent too, but needs no new script. */
static bool fits(const session *s, const int64_t *numbers)
{
    FOR_EACH (e, s->code->plan.ir.extents)
        if (s->script->depends_on[e->id] && s->script->numbers[e->id] != numbers[e->id])
            return false;
    return true;
}

static fr_status fill(session *s, const int64_t *numbers, fr_error *error)
{
    arena *a = &s->arena;
    if (CATCH(a))
        return fr_caught(a, error);
    const plan *p = &s->code->plan;
    s->script =
        fr_write_script(a, p, fr_duplicate(a, numbers, (size_t)p->ir.extents.count * sizeof *numbers));
    s->scratch = NEW_ARRAY(a, device_buffer *, s->script->buffers.count);
    s->buffer_count = s->script->buffers.count;
    FOR_EACH (b, s->script->buffers)
        if (b->role == BUFFER_SCRATCH)
            TRY(fr_buffer_create(s->code->device, MEMORY_DEVICE, b->bytes, &s->scratch[b->id], error));
    return FR_OK;
}

fr_status fr_provide_session(executable *code, const int64_t *numbers, fr_error *error)
{
    if (code->session && fits(code->session, numbers))
        return FR_OK;
    fr_release_session(code->session);
    code->session = NULL;
    session *s = calloc(1, sizeof *s);
    if (!s)
        return fr_fail(error, FR_ERROR_MEMORY, "out of host memory");
    s->references = 1;
    s->code = code;
    const fr_status status = fill(s, numbers, error);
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
    for (int i = 0; i < MOST_TAKES; i++)
        fr_destroy_take(s->takes[i]);
    for (int i = 0; i < s->buffer_count; i++)
        fr_buffer_destroy(s->scratch[i]);
    fr_arena_free(&s->arena);
    free(s);
}
