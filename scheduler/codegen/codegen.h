/* From a plan's groups to GLSL, and from GLSL to SPIR-V. */
#pragma once

#include "scheduler/codegen/cache.h"
#include "scheduler/plan/plan.h"

/* ---- compiler.c ---- */

/* Zero is a compiler without a cache. It starts shaderc only when the cache has no answer. */
typedef struct {
    cache cache;
    uint64_t calls; /* of shaderc */
    struct shaderc_compiler *compiler;
    struct shaderc_compile_options *options;
    /* The latest answer is kept here, so that a raised error frees it. */
    struct shaderc_compilation_result *result;
    cache_entry entry;
    arena scratch; /* for the front end */
} compiler;

typedef struct {
    const void *bytes; /* valid until the compiler is next used; NULL after an error */
    size_t size;
    const char *errors;
    const char *refusal; /* instead of errors, if the GLSL is valid but not safe for the driver */
} compiled;

void fr_close_compiler(compiler *c);
/* For a compiler's shaderc, if it is taken out before that. While one lives, others start at no cost. */
void fr_release_shaderc(void *shaderc);
compiled fr_preprocess(arena *a, compiler *c, const char *glsl);
compiled fr_compile_glsl(arena *a, compiler *c, const char *glsl);
/* In the driver's dialect. The answer may lie in `a`. */
compiled fr_compile_flat(arena *a, compiler *c, const char *glsl, const dialect *driver, table_list tables);

/* ---- shader.c ---- */

/* What it means when a shader writes this entry's index, plus one, to the control buffer. */
typedef struct {
    fr_status status;
    const char *message;
} fault;
typedef LIST(fault) fault_list;

/* The text is in `a`, and new faults are in the plan's arena. With `pages`, a count for each binding, the
 * shader is one for slabs. */
const char *fr_emit_shader(arena *a, const plan *p, const group *g, const int *pages, fault_list *faults);

/* ---- steering.c ---- */

const char *fr_control_shader(void);
const char *fr_compare_shader(arena *a, bool texels);
const char *fr_list_shader(arena *a);

/* ---- share.c ---- */

/* The push constants that are left after those of every dispatch. */
enum { MOST_ARGUMENTS = 25 };

/* The shader that a dispatch runs. */
typedef struct {
    const char *glsl;
    int owner; /* the first dispatch that runs the same shader, which may be this one */
    int argument_count;
    int32_t arguments[MOST_ARGUMENTS];
} dispatch_code;

/* Emits each dispatch's shader, by id. Those that differ only in names and in numbers that are marked with
 * FR_NUMBER, as the levels of a pyramid do, get one shader that takes those numbers as arguments. */
dispatch_code *fr_emit_shared_shaders(arena *scratch, const plan *p, fault_list *faults);
