/* The loop that the tests of skipping and of stopping build. */
#pragma once

#include "rig.h"

/* Its count is the parameter "steps". */
static inline fr_loop begin_loop(void)
{
    return fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_I32)));
}

/* Makes the state's result the output "o", and returns the number of steps taken. */
static inline fr_value end_loop(fr_loop loop, fr_value state, fr_value next)
{
    fr_loop_next(g, state, next);
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, state));
    return fr_loop_steps(g, loop);
}
