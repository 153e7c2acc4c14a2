/* Pipelines from handwritten GLSL, for tests and benchmarks that work below the scheduler. */
#include "shader.h"

#include "base/error.h"

#include <shaderc/shaderc.h>
#include <string.h>

fr_status build_shader(fr_device *device, const char *glsl, const char *const *macros, pipeline_desc desc,
                       pipeline **result, fr_error *error)
{
    shaderc_compiler_t compiler = shaderc_compiler_initialize();
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compile_options_set_target_env(options, shaderc_target_env_vulkan,
                                           shaderc_env_version_vulkan_1_1);
    for (; macros && *macros; macros += 2)
        shaderc_compile_options_add_macro_definition(options, macros[0], strlen(macros[0]), macros[1],
                                                     strlen(macros[1]));
    shaderc_compilation_result_t spirv = shaderc_compile_into_spv(
        compiler, glsl, strlen(glsl), shaderc_compute_shader, desc.label, "main", options);

    desc.spirv = (const uint32_t *)shaderc_result_get_bytes(spirv);
    desc.spirv_bytes = shaderc_result_get_length(spirv);
    const fr_status status =
        shaderc_result_get_compilation_status(spirv) == shaderc_compilation_status_success
            ? fr_pipeline_create(device, &desc, result, error)
            : fr_fail(error, FR_ERROR_KERNEL, "%s", shaderc_result_get_error_message(spirv));
    shaderc_result_release(spirv);
    shaderc_compile_options_release(options);
    shaderc_compiler_release(compiler);
    return status;
}
