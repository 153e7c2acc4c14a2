/* An assertion that a building call is refused, at the caller's own line. */
#pragma once

#include "rig.h"

/* Also starts a new graph, since this one keeps its error. */
static inline void check_refusal(const char *part, const char *file, int line)
{
    const fr_status status = fr_graph_status(g, &error);
    const char *message = format("%s", error.message);
    check_failure(status, FR_ERROR_GRAPH, part, file, line);
    check_contains(message, format("%s:%d:", file, line), file, line);
    new_graph();
}

/* It has to fit one line, as compilers number a longer macro call differently. */
#define refused(call, part) ((void)(call), check_refusal(part, __FILE__, __LINE__))

static inline fr_value input(fr_type type, int rank)
{
    static int count;
    return fr_input(g, format("input%d", count++), type, rank);
}

#define NO_VALUE ((fr_value){0})
