/* Making, indexing and packing grids. */
#include "grid.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct block {
    struct block *next;
    max_align_t data[];
} block;

static block *blocks;

void *scratch(size_t bytes)
{
    block *fresh = calloc(1, sizeof *fresh + bytes);
    if (!fresh)
        abort();
    fresh->next = blocks;
    blocks = fresh;
    return fresh->data;
}

void free_scratch(void)
{
    while (blocks) {
        block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
}

int64_t grid_count(grid source)
{
    int64_t count = 1;
    for (int axis = 0; axis < source.shape.rank; axis++)
        count *= source.shape.size[axis];
    return count;
}

int64_t grid_numbers(grid source)
{
    return grid_count(source) * FR_COMPONENTS(source.type);
}

grid grid_new(fr_type type, fr_shape shape)
{
    grid result = {type, shape, NULL};
    result.data = scratch((size_t)grid_numbers(result) * sizeof(double));
    return result;
}

grid grid_from(fr_type type, fr_shape shape, const double *numbers, size_t count)
{
    const grid result = grid_new(type, shape);
    assert((int64_t)count == grid_numbers(result));
    for (size_t i = 0; i < count; i++)
        result.data[i] = narrow(type, numbers[i]);
    return result;
}

grid grid_as(grid source, fr_type type)
{
    return grid_from(type, source.shape, source.data, (size_t)grid_numbers(source));
}

grid grid_between(fr_type type, fr_shape shape, int least, int most, uint64_t seed)
{
    const grid result = grid_new(type, shape);
    for (int64_t i = 0, n = grid_numbers(result); i < n; i++)
        result.data[i] = narrow(type, roll(&seed, least, most));
    return result;
}

grid grid_random(fr_type type, fr_shape shape, uint64_t seed)
{
    const grid result = grid_new(type, shape);
    const double least = is_float(type) ? -4096 : least_of(type);
    const double span = is_float(type) ? 8192 : greatest_of(type) - least + 1;
    const double unit = is_float(type) ? 0.25 : 1;
    for (int64_t i = 0, n = grid_numbers(result); i < n; i++) {
        const double share = ldexp((uint32_t)roll(&seed, INT32_MIN, INT32_MAX), -32);
        result.data[i] = narrow(type, least + floor(share * span / unit) * unit);
    }
    return result;
}

place grid_place(grid source, int64_t i)
{
    place where = {{0}};
    for (int axis = 0; axis < source.shape.rank; axis++) {
        where.at[axis] = i % source.shape.size[axis];
        i /= source.shape.size[axis];
    }
    return where;
}

double *grid_element(grid source, int64_t i)
{
    return source.data + i * FR_COMPONENTS(source.type);
}

double *grid_at(grid source, place where)
{
    int64_t i = 0;
    for (int64_t axis = source.shape.rank - 1; axis >= 0; axis--)
        i = i * source.shape.size[axis] + where.at[axis];
    return grid_element(source, i);
}

double grid_read(grid source, const fr_operand *how, place where, int component)
{
    for (int axis = 0; axis < source.shape.rank; axis++) {
        where.at[axis] = bordered(where.at[axis], source.shape.size[axis], how->border[axis]);
        if (where.at[axis] < 0)
            return narrow(source.type, how->fill);
    }
    return grid_at(source, where)[component];
}

double grid_interpolate(grid source, const fr_operand *how, const double *where, int component)
{
    double sum = 0;
    for (int corner = 0; corner < 1 << source.shape.rank; corner++) {
        place nearby = {{0}};
        double weight = 1;
        for (int axis = 0; axis < source.shape.rank; axis++) {
            const int above = corner >> axis & 1;
            const double below = floor(where[axis]);
            nearby.at[axis] = (int64_t)below + above;
            weight *= above ? where[axis] - below : 1 - (where[axis] - below);
        }
        sum += weight * grid_read(source, how, nearby, component);
    }
    return sum;
}

static uint16_t half_bits(double number)
{
    const int sign = signbit(number) ? 0x8000 : 0;
    if (!isfinite(number))
        return (uint16_t)(sign | (isnan(number) ? 0x7E00 : 0x7C00));
    int exponent = -13;
    if (fabs(number) >= 0x1p-14)
        frexp(number, &exponent);
    /* A normal number's leading one adds the last 1 to its exponent field. */
    return (uint16_t)(sign | (((exponent + 13) << 10) + (int)ldexp(fabs(number), 11 - exponent)));
}

static double half_value(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const double special = fraction ? NAN : INFINITY;
    const double finite = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    return (bits & 0x8000 ? -1 : 1) * (exponent == 31 ? special : finite);
}

#define PLAIN_TYPES(X)                                                                                       \
    X(FR_U8, uint8_t)                                                                                        \
    X(FR_I8, int8_t)                                                                                         \
    X(FR_U16, uint16_t)                                                                                      \
    X(FR_I16, int16_t) X(FR_U32, uint32_t) X(FR_I32, int32_t) X(FR_F32, float) X(FR_F64, double)

fr_array grid_pack(grid source)
{
    void *bytes = scratch((size_t)grid_count(source) * fr_type_size(source.type));
    for (int64_t i = 0, n = grid_numbers(source); i < n; i++) {
        switch (FR_SCALAR(source.type)) {
#define STORE(tag, type)                                                                                     \
    case tag:                                                                                                \
        ((type *)bytes)[i] = (type)source.data[i];                                                           \
        break;
            PLAIN_TYPES(STORE)
        default:
            ((uint16_t *)bytes)[i] = half_bits(source.data[i]);
        }
    }
    return *FR_DESC(fr_array, .type = source.type, .data = bytes, .shape = source.shape);
}

grid grid_unpack(const fr_array *packed)
{
    const grid result = grid_new(packed->type, packed->shape);
    for (int64_t i = 0, n = grid_numbers(result); i < n; i++) {
        switch (FR_SCALAR(packed->type)) {
#define LOAD(tag, type)                                                                                      \
    case tag:                                                                                                \
        result.data[i] = ((const type *)packed->data)[i];                                                    \
        break;
            PLAIN_TYPES(LOAD)
        default:
            result.data[i] = half_value(((const uint16_t *)packed->data)[i]);
        }
    }
    return result;
}
