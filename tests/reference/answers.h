/* What views and collectives mean, written for clarity and not for speed. */
#pragma once

#include "grid.h"

/* A user's operator that does not commute: each FR_VEC(FR_U32, 2) is the function t -> x * t + y, and
 * `a` is applied before `b`. An odd x loses nothing, so every element and its place show in the answer. */
enum { COMPOSE = 100 };
#define COMPOSE_GLSL .combine = "uvec2(a.x * b.x, a.y * b.x + b.y)", .identity = "uvec2(1u, 0u)"
/* Random functions of that kind. */
grid odd_functions(fr_shape shape);

/* These accumulate in the type that kernels see, which grid_as can change beforehand. */
grid grid_reduce(grid source, fr_op op, fr_axes axes);
grid grid_scan(grid source, fr_op op, int axis, bool exclusive);
grid grid_window(grid source, fr_op op, place radius, fr_border border, double fill);
grid grid_scatter(grid base, fr_op op, grid target, grid value);
grid grid_histogram(grid source, int64_t bins);
/* The matrix product: at (x, y), the sum over k of a(k, y) * b(x, k). It is not rounded to their type. */
grid grid_product(grid a, grid b);

/* Selections are lists of element numbers, which grid_take and grid_places apply. */
grid grid_kept(grid keep, int64_t capacity);
grid grid_order(grid key, bool descending, int64_t limit);
grid grid_take(grid source, grid selection);
grid grid_places(grid source, grid selection);

/* The source's position on one axis is floor((scale * i + offset) / divisor), with i along a view's axis. */
typedef struct axis_map {
    int64_t along, scale, offset, divisor;
    fr_border border;
} axis_map;
grid grid_view(grid source, fr_shape shape, const axis_map *maps, double fill);

/* The sum of the elements within an operand's reach, each weighted by its number in reading order from 1,
 * and GLSL for the same on a rank-2 input `a` with a reach of 1 x 1. */
grid grid_weigh(grid source, fr_operand how);
#define WEIGH_GLSL                                                                                           \
    "for (int y = -1; y <= 1; y++)\n"                                                                        \
    "    for (int x = -1; x <= 1; x++)\n"                                                                    \
    "        o += fr_typeof(o)(3 * y + x + 5) * a(x, y);\n"
