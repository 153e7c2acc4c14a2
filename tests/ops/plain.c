/* The filters in plain C, on packed doubles with clamped borders. */
#include "plain.h"

#include "harness.h"

#include <string.h>

static double *copy_of(const double *a, int count)
{
    return memcpy(test_malloc(count * sizeof *a), a, count * sizeof *a);
}

void plain_convolve(double *a, int width, int height, int axis, const double *taps, int count)
{
    double *in = copy_of(a, width * height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++, a++) {
            *a = 0;
            for (int f = 0, d = count / 2; f < count; f++, d--)
                *a +=
                    taps[f] *
                    in[axis ? clamp_index(y + d, height) * width + x : y * width + clamp_index(x + d, width)];
        }
    test_free(in);
}

void plain_harris(double *a, int width, int height, const double across[3], const double *window, int taps)
{
    const int count = width * height;
    double *slope[2], *sum[3];
    for (int axis = 0; axis < 2; axis++) {
        slope[axis] = copy_of(a, count);
        plain_convolve(slope[axis], width, height, axis, (double[]){0.5, 0, -0.5}, 3);
        plain_convolve(slope[axis], width, height, !axis, across, 3);
    }
    for (int n = 0; n < 3; n++) {
        sum[n] = copy_of(slope[n / 2], count);
        for (int i = 0; i < count; i++)
            sum[n][i] *= slope[(n + 1) / 2][i];
        for (int axis = 0; axis < 2; axis++)
            plain_convolve(sum[n], width, height, axis, window, taps);
    }
    for (int i = 0; i < count; i++) {
        const double xx = sum[0][i], xy = sum[1][i], yy = sum[2][i];
        a[i] = xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy);
    }
    for (int n = 0; n < 5; n++)
        test_free(n < 2 ? slope[n] : sum[n - 2]);
}
