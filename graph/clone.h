/* Copying a graph, so that a program can plan it again after its user has destroyed it. */
#pragma once

#include "graph/ir.h"

/* `from` is a graph as its user declared it, with every loop closed, and not a plan's. */
ir *fr_clone_graph(arena *a, const ir *from);
