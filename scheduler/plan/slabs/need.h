/* What a group needs of each value when it computes only some of its layers. */
#pragma once

#include "scheduler/plan/script/script.h"

/* A slab of the group starts on a multiple of so many layers. */
int64_t fr_grain(const script *s, const layout *l);
/* How many of the group's layers make one layer of a value that it stores. */
int64_t fr_layers_for_one(const script *s, const layout *l, const value *stored);
/* Sets `astray` in a finished layout's members. */
void fr_find_strays(const layout *l);
/* The layers of `v` that the group reads in order to compute those. */
interval fr_needed_layers(const script *s, const layout *l, interval computed, const value *v);
