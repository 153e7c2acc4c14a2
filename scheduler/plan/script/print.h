/* A script as text, for people. */
#pragma once

#include "scheduler/plan/script/script.h"

/* Lists the buffers, and then the tasks with their actions. Dispatches have the numbers of the plan's. */
const char *fr_print_script(arena *a, const script *s);
