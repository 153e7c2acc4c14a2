/* Views and collectives on grids. */
#include "answers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static uint32_t bits_of(double integer)
{
    return (uint32_t)(int64_t)integer;
}

static double integer_of(fr_type type, uint32_t bits)
{
    return is_signed(type) && bits > INT32_MAX ? bits - 0x1p32 : bits;
}

static void set_identity(fr_op op, fr_type type, double *total)
{
    for (int c = 0; c < FR_COMPONENTS(type); c++) {
        total[c] = op == FR_MIN   ? greatest_of(type)
                   : op == FR_MAX ? least_of(type)
                   : op == FR_AND ? integer_of(type, UINT32_MAX)
                                  : op == FR_PRODUCT || (op == COMPOSE && c == 0);
    }
}

static double apply(fr_op op, fr_type type, double a, double b)
{
    switch (op) {
    case FR_SUM:
        return is_float(type) ? a + b : integer_of(type, bits_of(a) + bits_of(b));
    case FR_PRODUCT:
        return is_float(type) ? a * b : integer_of(type, bits_of(a) * bits_of(b));
    case FR_MIN:
        return fmin(a, b);
    case FR_MAX:
        return fmax(a, b);
    case FR_AND:
        return integer_of(type, bits_of(a) & bits_of(b));
    default:
        return integer_of(type, bits_of(a) | bits_of(b));
    }
}

static void combine(fr_op op, fr_type type, double *total, const double *next)
{
    for (int c = 0; c < FR_COMPONENTS(type); c++) {
        if (op == COMPOSE)
            total[c] = apply(FR_SUM, type, apply(FR_PRODUCT, type, total[c], next[0]), c ? next[c] : 0);
        else
            total[c] = apply(op, type, total[c], next[c]);
    }
}

grid odd_functions(fr_shape shape)
{
    const grid functions = grid_random(FR_VEC(FR_U32, 2), shape, 1);
    for (int64_t i = 0; i < grid_count(functions); i++)
        *grid_element(functions, i) = bits_of(*grid_element(functions, i)) | 1;
    return functions;
}

static grid identities(fr_op op, fr_type type, fr_shape shape)
{
    const grid result = grid_new(widened(type), shape);
    for (int64_t i = 0; i < grid_count(result); i++)
        set_identity(op, result.type, grid_element(result, i));
    return result;
}

/* Copies the numbers of the chosen axes to the front of `to`, and returns how many there are. */
static int select_axes(int64_t *to, const int64_t *from, int64_t rank, fr_axes axes)
{
    int count = 0;
    for (int axis = 0; axis < rank; axis++)
        if (axes >> axis & 1)
            to[count++] = from[axis];
    return count;
}

static grid find_extremes(grid source, bool greatest, fr_axes axes, fr_shape shape)
{
    const int components = (int)(source.shape.rank - shape.rank);
    const grid found = grid_between(FR_VEC(FR_I32, components), shape, -1, -1, 0);
    const grid best = grid_new(source.type, shape);
    for (int64_t i = 0; i < grid_count(source); i++) {
        const place where = grid_place(source, i);
        place line = {{0}}, within = {{0}};
        select_axes(line.at, where.at, source.shape.rank, ~axes);
        select_axes(within.at, where.at, source.shape.rank, axes);
        const double next = source.data[i], so_far = *grid_at(best, line);
        if (isnan(next) || (*grid_at(found, line) >= 0 && (greatest ? next <= so_far : next >= so_far)))
            continue;
        *grid_at(best, line) = next;
        for (int c = 0; c < components; c++)
            grid_at(found, line)[c] = (double)within.at[c];
    }
    return found;
}

grid grid_reduce(grid source, fr_op op, fr_axes axes)
{
    axes = axes ? axes : FR_X | FR_Y | FR_Z | FR_W;
    fr_shape shape = {0};
    shape.rank = select_axes(shape.size, source.shape.size, source.shape.rank, ~axes);
    if (op == FR_ARGMIN || op == FR_ARGMAX)
        return find_extremes(source, op == FR_ARGMAX, axes, shape);
    const grid result = identities(op, source.type, shape);
    for (int64_t i = 0; i < grid_count(source); i++) {
        const place where = grid_place(source, i);
        place line = {{0}};
        select_axes(line.at, where.at, source.shape.rank, ~axes);
        combine(op, result.type, grid_at(result, line), grid_element(source, i));
    }
    return result;
}

grid grid_scan(grid source, fr_op op, int axis, bool exclusive)
{
    const grid result = identities(op, source.type, source.shape);
    for (int64_t i = 0; i < grid_count(source); i++) {
        double *total = grid_element(result, i);
        place before = grid_place(source, i);
        if (--before.at[axis] >= 0)
            memcpy(total, grid_at(result, before), FR_COMPONENTS(source.type) * sizeof *total);
        if (!exclusive || before.at[axis] >= 0)
            combine(op, result.type, total, exclusive ? grid_at(source, before) : grid_element(source, i));
    }
    return result;
}

/* The offsets from `lo` to `hi`, x fastest, as the positions of a grid without data. */
static grid box_of(const fr_operand *how, int64_t rank)
{
    grid box = {.shape = {.rank = rank}};
    for (int axis = 0; axis < rank; axis++)
        box.shape.size[axis] = how->hi[axis] - how->lo[axis] + 1;
    return box;
}

static grid combine_boxes(grid source, fr_op op, const fr_operand *how, bool weighted)
{
    const grid result = identities(op, source.type, source.shape), box = box_of(how, source.shape.rank);
    for (int64_t i = 0; i < grid_count(source); i++) {
        const place centre = grid_place(source, i);
        for (int64_t tap = 0; tap < grid_count(box); tap++) {
            place where = grid_place(box, tap);
            for (int axis = 0; axis < source.shape.rank; axis++)
                where.at[axis] += centre.at[axis] + how->lo[axis];
            double next[4];
            for (int c = 0; c < FR_COMPONENTS(source.type); c++)
                next[c] = apply(FR_PRODUCT, result.type, grid_read(source, how, where, c),
                                weighted ? (double)tap + 1 : 1);
            combine(op, result.type, grid_element(result, i), next);
        }
    }
    return result;
}

grid grid_window(grid source, fr_op op, place radius, fr_border border, double fill)
{
    const int64_t *r = radius.at;
    fr_operand how = fr_stencil("", (fr_value){0}, (int)r[0], (int)r[1], (int)r[2], (int)r[3]);
    how = fr_with_border(fr_with_fill(how, fill), border);
    return combine_boxes(source, op, &how, false);
}

grid grid_weigh(grid source, fr_operand how)
{
    return combine_boxes(source, FR_SUM, &how, true);
}

grid grid_scatter(grid base, fr_op op, grid target, grid value)
{
    const grid result = grid_as(base, base.type);
    for (int64_t i = 0; i < grid_count(target); i++) {
        place where = {{0}};
        bool inside = true;
        for (int axis = 0; axis < base.shape.rank; axis++) {
            where.at[axis] = (int64_t)grid_element(target, i)[axis];
            inside = inside && where.at[axis] >= 0 && where.at[axis] < base.shape.size[axis];
        }
        if (inside)
            combine(op, base.type, grid_at(result, where), grid_element(value, value.shape.rank ? i : 0));
    }
    return result;
}

grid grid_histogram(grid source, int64_t bins)
{
    return grid_scatter(grid_new(FR_U32, fr_shape(bins)), FR_SUM, source, grid_scalar(FR_U32, 1));
}

grid grid_kept(grid keep, int64_t capacity)
{
    grid kept = grid_new(FR_I32, fr_shape(grid_count(keep)));
    int64_t length = 0;
    for (int64_t i = 0; i < grid_count(keep) && length < capacity; i++)
        if (keep.data[i] != 0)
            kept.data[length++] = (double)i;
    kept.shape = fr_shape(length);
    return kept;
}

typedef struct entry {
    double key;
    int64_t number;
} entry;

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    if (isnan(a->key) != isnan(b->key))
        return isnan(a->key) ? 1 : -1;
    if (a->key < b->key || a->key > b->key)
        return a->key < b->key ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

grid grid_order(grid key, bool descending, int64_t limit)
{
    const int64_t count = grid_count(key);
    entry *entries = scratch((size_t)count * sizeof *entries);
    for (int64_t i = 0; i < count; i++)
        entries[i] = (entry){descending ? -key.data[i] : key.data[i], i};
    qsort(entries, (size_t)count, sizeof *entries, compare_entries);
    const grid order = grid_new(FR_I32, fr_shape(count < limit ? count : limit));
    for (int64_t i = 0; i < grid_count(order); i++)
        order.data[i] = (double)entries[i].number;
    return order;
}

grid grid_take(grid source, grid selection)
{
    const grid result = grid_new(source.type, selection.shape);
    for (int64_t i = 0; i < grid_count(selection); i++)
        memcpy(grid_element(result, i), grid_element(source, (int64_t)selection.data[i]),
               FR_COMPONENTS(source.type) * sizeof(double));
    return result;
}

grid grid_places(grid source, grid selection)
{
    const grid result = grid_new(FR_VEC(FR_I32, source.shape.rank), selection.shape);
    for (int64_t i = 0; i < grid_count(selection); i++)
        for (int axis = 0; axis < source.shape.rank; axis++)
            grid_element(result, i)[axis] = (double)grid_place(source, (int64_t)selection.data[i]).at[axis];
    return result;
}

grid grid_view(grid source, fr_shape shape, const axis_map *maps, double fill)
{
    const grid result = grid_new(source.type, shape);
    fr_operand how = {.fill = fill};
    for (int64_t i = 0; i < grid_count(result); i++) {
        const place here = grid_place(result, i);
        place there = {{0}};
        for (int axis = 0; axis < source.shape.rank; axis++) {
            const axis_map map = maps[axis];
            const int64_t sum = map.scale * here.at[map.along] + map.offset;
            there.at[axis] = sum / map.divisor - (sum % map.divisor < 0);
            how.border[axis] = map.border;
        }
        for (int c = 0; c < FR_COMPONENTS(source.type); c++)
            grid_element(result, i)[c] = grid_read(source, &how, there, c);
    }
    return result;
}

grid grid_product(grid a, grid b)
{
    const int64_t width = b.shape.size[0], terms = a.shape.size[0];
    const grid product = grid_new(a.type, fr_shape(width, a.shape.size[1]));
    for (int64_t i = 0; i < grid_count(product); i++)
        for (int64_t k = 0; k < terms; k++)
            product.data[i] += a.data[i / width * terms + k] * b.data[k * width + i % width];
    return product;
}
