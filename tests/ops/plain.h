/* The filters in plain C, on packed doubles with clamped borders. */
#pragma once

/* out[i] = sum taps[f] * in[i + count / 2 - f] along x (axis 0) or y, in place. */
void plain_convolve(double *a, int width, int height, int axis, const double *taps, int count);
/* Replaces a picture by its Harris response. The gradient is `across` times a central difference. */
void plain_harris(double *a, int width, int height, const double across[3], const double *window, int taps);
