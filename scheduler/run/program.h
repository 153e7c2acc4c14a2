/* A program: its plan and pipelines, what is bound to it, and the commands recorded for those bindings. */
#pragma once

#include "scheduler/codegen/codegen.h"
#include "scheduler/plan/script.h"
#include "stream/backend.h"

typedef struct {
    const port *port;
    fr_stream *stream; /* a reference of the program's */
    bool given;        /* the stream is the caller's, or the parameter is set */
    bool has_result;   /* of a run, in this stream */
    double number[4];
} slot;

typedef struct {
    const char *glsl;
    pipeline *pipe;
    fr_timing timing;
} shader;

/* What depends on sizes, counts and streams, and is made anew when one changes. */
typedef struct {
    arena arena;
    script *script;          /* NULL until it is complete */
    device_buffer **buffers; /* by id */
    bool *owned;
    int buffer_count;
    recording **recordings; /* by submission */
    int recording_count;
} session;

struct fr_program {
    fr_device *device;
    arena arena;   /* for the program's life */
    arena scratch; /* for one call */
    compiler compiler;
    plan plan;
    const char *graph_text;
    fault_list faults;

    shader *shaders; /* by group, and then the control shader if one is needed */
    int shader_count;
    fr_stream **constants; /* by value id */
    slot *slots;           /* by port */
    uint32_t *table;       /* the host's copy */

    session session;
    fr_progress progress;
    void *progress_user;
    fr_stats stats;
};

/* Opens a public call on a program, which returns the status of any error raised in its scratch arena. */
#define ENTER(program, error)                                                                                \
    do {                                                                                                     \
        if (!(program))                                                                                      \
            return fr_fail(error, FR_ERROR_ARGUMENT, "the program is NULL");                                 \
        fr_arena_free(&(program)->scratch);                                                                  \
        if (CATCH(&(program)->scratch))                                                                      \
            return fr_caught(&(program)->scratch, error);                                                    \
    } while (0)

/* ---- bind.c ---- These raise in the scratch arena. */

/* The extents for the present inputs and parameters, all of which must be given. */
int64_t *fr_present_extents(fr_program *program);
/* Gives each output a stream of its shape. */
void fr_provide_outputs(fr_program *program, const int64_t *numbers);

/* ---- session.c ---- */

fr_status fr_open_session(fr_program *program, const int64_t *numbers, fr_error *error);
void fr_close_session(session *s);
shader *fr_shader_of(const fr_program *program, const action *act);
