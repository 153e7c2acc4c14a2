/* The front end compiles each kernel alone, against stand-ins for its inputs and outputs. So a mistake is
 * reported in the user's own terms and never from inside a fused shader, and the scheduler learns what the
 * kernel does from its compiled form. */
#pragma once

#include "scheduler/codegen/codegen.h"
#include "scheduler/codegen/flatten/survey.h"
#include "scheduler/codegen/glsl.h"

/* The source string of a call that may be of a built-in or of the user's overload. Its line is its token. */
enum { PART_OVERLOADED = PART_BODY + 1 };

/* ---- check.c ---- */

/* A plan's front end, whose data is a compiler. It sets the kernel's tokens and its facts. */
void fr_check_kernel(plan *p, const node *stage);

/* ---- stand_ins.c ---- */

/* The kernel as a shader for a survey, in which a tap's or a loop's site is the index of its token plus 1. */
const char *fr_with_stand_ins(arena *a, const node *stage);

/* ---- diagnose.c ---- */

/* The first of the compiler's errors. */
typedef struct {
    long part, line;
    const char *said; /* with the user's names */
} complaint;

complaint fr_first_complaint(arena *a, const char *errors);
_Noreturn void fr_report_complaint(arena *a, const node *stage, complaint first);

/* ---- analyse.c ---- */

/* Sets the kernel's facts and marks its loops for unrolling. Rejects a literal offset beyond a reach. */
void fr_analyse_kernel(arena *a, const node *stage, const survey *found);
