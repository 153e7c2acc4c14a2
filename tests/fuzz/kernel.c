/* Any text, as a kernel's helpers and then after a `$` its body, is lexed and scoped or is refused.
 * Written out again, it has the same tokens. */
#include "fuzz.h"

#include "graph/lexer.h"
#include "scheduler/codegen/glsl.h"

#include <stdlib.h>
#include <string.h>

static node *declare_stage(ir *g, const char *helpers, const char *body)
{
    const domain shape = {.rank = 2, .size = {fr_literal(g, 9), fr_literal(g, 9)}};
    value *picture = fr_new_value(g, VALUE_INPUT, "picture", FR_F32, shape);
    node *stage = fr_new_stage(g, "fuzzed", shape, (kernel){.helpers = helpers, .body = body});
    input *stencil = fr_add_input(g, stage, "a", picture, FR_STENCIL);
    stencil->lo[0] = stencil->lo[1] = -2;
    stencil->hi[0] = stencil->hi[1] = 2;
    fr_add_input(g, stage, "b", picture, FR_LINEAR);
    fr_add_input(g, stage, "c", picture, FR_POINT);
    fr_add_output(g, stage, "o", FR_F32, shape);
    return stage;
}

static void check_rewriting(arena *a, const kernel *k)
{
    for (token *t = k->tokens->items; t->kind != TOKEN_END; t++)
        t->private = t->unroll = false;
    text written = {.arena = a};
    fr_write_kernel(&written, k, 0);
    const token *again = fr_lex(a, written.chars)->items;
    for (const token *t = k->tokens->items; t->kind != TOKEN_END; t++) {
        if ((fr_is(t, ".") && t[1].kind != TOKEN_NAME) || (fr_is(t, "[") && fr_is(t + 1, "[")))
            return; /* this is not GLSL, or is a loop's attribute, which may be dropped */
        if (t->kind != TOKEN_DIRECTIVE && !fr_is(again++, t->text))
            abort();
    }
}

static void take_text(arena *a, const uint8_t *data, size_t size)
{
    char *helpers = memcpy(fr_alloc(a, size + 2), data, size), *body = helpers + strcspn(helpers, "$");
    *body++ = 0;
    ir g;
    fr_ir_init(&g, a, "fuzz", (note_sizes){0});
    const node *stage = declare_stage(&g, helpers, body);
    stage->kernel->tokens = fr_lex(a, fr_kernel_source(a, stage->kernel));
    fr_find_private_names(a, stage);
    check_rewriting(a, stage->kernel);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static arena a;
    if (!CATCH(&a))
        take_text(&a, data, size);
    fr_arena_free(&a);
    return 0;
}
