/* The only code that calls shaderc. */
#include "scheduler/codegen/codegen.h"

#include <shaderc/shaderc.h>
#include <string.h>

void fr_open_compiler(arena *a, compiler *c)
{
    c->compiler = shaderc_compiler_initialize();
    c->options = shaderc_compile_options_initialize();
    if (!c->compiler || !c->options)
        fr_raise(a, FR_ERROR_MEMORY, "out of host memory for the GLSL compiler");
    /* Its optimiser stays off: drivers run their own, and it can take seconds over a fused shader. */
    shaderc_compile_options_set_target_env(c->options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_1);
    shaderc_compile_options_set_suppress_warnings(c->options);
}

void fr_close_compiler(compiler *c)
{
    shaderc_result_release(c->result);
    shaderc_compile_options_release(c->options);
    shaderc_compiler_release(c->compiler);
    *c = (compiler){0};
}

static compiled keep(arena *a, compiler *c, shaderc_compilation_result_t result)
{
    shaderc_result_release(c->result);
    c->result = result;
    if (!result)
        fr_raise(a, FR_ERROR_MEMORY, "out of host memory for the GLSL compiler");
    if (shaderc_result_get_compilation_status(result) != shaderc_compilation_status_success)
        return (compiled){.errors = shaderc_result_get_error_message(result)};
    return (compiled){shaderc_result_get_bytes(result), shaderc_result_get_length(result), NULL};
}

compiled fr_preprocess(arena *a, compiler *c, const char *glsl)
{
    return keep(a, c,
                shaderc_compile_into_preprocessed_text(c->compiler, glsl, strlen(glsl),
                                                       shaderc_compute_shader, "0", "main", c->options));
}

compiled fr_compile_glsl(arena *a, compiler *c, const char *glsl)
{
    return keep(a, c,
                shaderc_compile_into_spv(c->compiler, glsl, strlen(glsl), shaderc_compute_shader, "0", "main",
                                         c->options));
}

bool fr_needs_f64(compiled spirv)
{
    /* A module's capabilities come straight after its header. */
    enum { HEADER_WORDS = 5, OP_CAPABILITY = 2 << 16 | 17, FLOAT64 = 10 };
    const uint32_t *word = (const uint32_t *)spirv.bytes + HEADER_WORDS;
    while (word[0] == OP_CAPABILITY && word[1] != FLOAT64)
        word += 2;
    return word[0] == OP_CAPABILITY;
}
