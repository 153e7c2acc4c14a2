/* Lowering the nodes that are not stages. */
#pragma once

#include "scheduler/plan/plan.h"

/* Adds the stages of a view or a collective to the open block, and maps its outputs. */
void fr_lower_collective(plan *p, copier *c, const node *n);
/* The value itself, or a copy if it may have no buffer. */
value *fr_in_buffer(plan *p, value *v);
