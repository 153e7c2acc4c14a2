/* From a plan's groups to GLSL, and from GLSL to SPIR-V. */
#pragma once

#include "scheduler/plan/plan.h"

/* ---- compiler.c ---- */

typedef struct {
    struct shaderc_compiler *compiler;
    struct shaderc_compile_options *options;
    struct shaderc_compilation_result *result; /* the latest, kept here so that a raised error frees it */
} compiler;

typedef struct {
    const void *bytes; /* valid until the compiler is next used; NULL after an error */
    size_t size;
    const char *errors;
} compiled;

void fr_open_compiler(arena *a, compiler *c);
void fr_close_compiler(compiler *c);
compiled fr_preprocess(arena *a, compiler *c, const char *glsl);
compiled fr_compile_glsl(arena *a, compiler *c, const char *glsl);
bool fr_needs_f64(compiled spirv);

/* ---- check.c ---- */

/* A plan's front end, whose data is a compiler: preprocesses a kernel and compiles it alone. */
void fr_check_kernel(plan *p, const node *stage);

/* ---- shader.c ---- */

/* What it means when a shader writes this entry's index, plus one, to the control buffer. */
typedef struct {
    fr_status status;
    const char *message;
} fault;
typedef LIST(fault) fault_list;

/* The text is in `a`, and new faults are in the plan's arena. */
const char *fr_emit_shader(arena *a, const plan *p, const group *g, fault_list *faults);
const char *fr_control_shader(void);
