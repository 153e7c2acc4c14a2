/* Running a function on a stack of its own. */
#pragma once

#include "base/error.h"

/* Calls `work` on a thread with a deep stack, and waits for it. For compiling: glslang and drivers recurse
 * over a shader's expressions, and the caller's own stack may be as small as Windows's 1 MB. */
fr_status fr_on_deep_stack(fr_status (*work)(void *job, fr_error *error), void *job, fr_error *error);
