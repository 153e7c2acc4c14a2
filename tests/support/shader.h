/* Pipelines from handwritten GLSL, for tests and benchmarks that work below the scheduler. */
#pragma once

#include "stream/backend.h"

/* Compiles `glsl`, with `macros` ("NAME", "VALUE", ..., NULL) defined if not NULL, and builds it as `desc`
 * says, ignoring that one's SPIR-V. */
fr_status build_shader(fr_device *device, const char *glsl, const char *const *macros, pipeline_desc desc,
                       pipeline **result, fr_error *error);
