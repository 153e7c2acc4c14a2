/* Plain C that several cases work out their answers with. */
#include "answers.h"

#include <math.h>

float *correlated(const problem *p, const float *source, const float *across, const float *down, int count)
{
    const int width = (int)p->shape.size[0], height = (int)p->shape.size[1];
    float *result = new_memory(elements_in(p->shape), sizeof *result);
    float *row = new_memory((size_t)width, sizeof *row);
    for (int y = 0; y < height; y++) {
        for (int j = 0; j < count; j++)
            for (int x = 0; x < width; x++)
                row[x] = (j ? row[x] : 0) + down[j] * source[clamp_to(y + j - count / 2, height) * width + x];
        for (int i = 0; i < count; i++)
            for (int x = 0; x < width; x++)
                result[y * width + x] += across[i] * row[clamp_to(x + i - count / 2, width)];
    }
    return result;
}

float *harris_of(const problem *p, const float *ix, const float *iy, const float *taps, int count)
{
    const size_t pixels = elements_in(p->shape);
    const float k = (float)parameter_of(p, "k"), *sums[3];
    float *result = new_memory(pixels, sizeof *result);
    for (int n = 0; n < 3; n++) {
        for (size_t i = 0; i < pixels; i++)
            result[i] = (n < 2 ? ix : iy)[i] * (n < 1 ? ix : iy)[i];
        sums[n] = correlated(p, result, taps, taps, count);
    }
    for (size_t i = 0; i < pixels; i++) {
        const float xx = sums[0][i], xy = sums[1][i], yy = sums[2][i];
        result[i] = xx * yy - xy * xy - k * (xx + yy) * (xx + yy);
    }
    return result;
}

float *gaussian_taps(double sigma, int count)
{
    float *taps = new_memory((size_t)count, sizeof *taps), sum = 0;
    for (int i = 0; i < count; i++)
        sum += taps[i] = (float)exp(-pow((i - (count - 1) / 2.0) / sigma, 2) / 2);
    for (int i = 0; i < count; i++)
        taps[i] /= sum;
    return taps;
}

float *as_floats(const problem *p, const uint8_t *bytes)
{
    float *floats = new_memory(elements_in(p->shape), sizeof *floats);
    for (size_t i = elements_in(p->shape); i--;)
        floats[i] = bytes[i];
    return floats;
}

uint8_t *random_bytes(size_t count, uint64_t seed)
{
    const float *noise = random_floats(count, seed);
    uint8_t *bytes = new_memory(count, 1);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)(256 * noise[i]);
    return bytes;
}
