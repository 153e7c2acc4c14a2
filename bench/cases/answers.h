/* Plain C that several cases work out their answers with. Planes have the problem's shape, and clamp. */
#pragma once

#include "bench.h"

/* The sum of across[i] * down[j] * source(x + i - count / 2, y + j - count / 2). */
float *correlated(const problem *p, const float *source, const float *across, const float *down, int count);
/* The corner response to two gradients, whose products are filtered by `taps` along both axes. */
float *harris_of(const problem *p, const float *ix, const float *iy, const float *taps, int count);
/* `count` taps that sum to 1. */
float *gaussian_taps(double sigma, int count);
float *as_floats(const problem *p, const uint8_t *bytes);
uint8_t *random_bytes(size_t count, uint64_t seed);
