/* Single numbers: dice, the ranges of types, narrowing and borders. */
#include "grid.h"

#include <float.h>
#include <math.h>

int roll(uint64_t *dice, int least, int most)
{
    uint64_t bits = *dice += 0x9E3779B97F4A7C15u;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return (int)(least + (int64_t)((bits ^ bits >> 31) % (uint64_t)((int64_t)most - least + 1)));
}

bool is_float(fr_type type)
{
    return FR_SCALAR(type) >= FR_F16;
}

bool is_signed(fr_type type)
{
    return FR_SCALAR(type) != FR_U8 && FR_SCALAR(type) != FR_U16 && FR_SCALAR(type) != FR_U32;
}

fr_type widened(fr_type type)
{
    if (FR_SCALAR(type) == FR_F64)
        return type;
    return FR_VEC(is_float(type) ? FR_F32 : is_signed(type) ? FR_I32 : FR_U32, FR_COMPONENTS(type));
}

double greatest_of(fr_type type)
{
    static const double greatest[] = {[FR_U8] = UINT8_MAX,  [FR_I8] = INT8_MAX,    [FR_U16] = UINT16_MAX,
                                      [FR_I16] = INT16_MAX, [FR_U32] = UINT32_MAX, [FR_I32] = INT32_MAX};
    return is_float(type) ? INFINITY : greatest[FR_SCALAR(type)];
}

double least_of(fr_type type)
{
    return is_signed(type) ? -greatest_of(type) - 1 : 0;
}

static double nearest_half(double number)
{
    int exponent;
    frexp(number, &exponent);
    const double unit = ldexp(1, exponent < -13 ? -24 : exponent - 11);
    return fmin(fmax(nearbyint(number / unit) * unit, -65504), 65504);
}

double narrow(fr_type type, double number)
{
    if (!is_float(type))
        return isnan(number) ? 0 : fmin(fmax(nearbyint(number), least_of(type)), greatest_of(type));
    if (FR_SCALAR(type) == FR_F64 || !isfinite(number))
        return number;
    return FR_SCALAR(type) == FR_F16 ? nearest_half(number) : (float)fmin(fmax(number, -FLT_MAX), FLT_MAX);
}

int64_t bordered(int64_t i, int64_t size, fr_border border)
{
    if (i >= 0 && i < size)
        return i;
    if (size == 0 || border == FR_CONSTANT)
        return -1;
    if (size == 1 || border == FR_CLAMP)
        return i < 0 ? 0 : size - 1;
    const int64_t period = border == FR_WRAP ? size : border == FR_MIRROR ? 2 * size : 2 * size - 2;
    const int64_t phase = (i % period + period) % period;
    return phase < size ? phase : period - phase - (border == FR_MIRROR);
}
