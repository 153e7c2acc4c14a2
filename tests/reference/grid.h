/* Streams on the host, as plain C that shares no code with the library, to give the tests their answers. */
#pragma once

#include <freshet/freshet.h>

/* Every element type fits a double exactly. Components are interleaved, and x is fastest. */
typedef struct grid {
    fr_type type;
    fr_shape shape;
    double *data;
} grid;

typedef struct place {
    int64_t at[FR_MAX_RANK];
} place;

#define RANK_0 ((fr_shape){0})

/* Zeroed memory that lasts until free_scratch, so that a failed assertion leaks nothing. Grids live in it. */
void *scratch(size_t bytes);
void free_scratch(void);

/* A number from `least` to `most`, which advances `dice`. */
int roll(uint64_t *dice, int least, int most);

bool is_float(fr_type type);
bool is_signed(fr_type type);
/* The type that kernels see. */
fr_type widened(fr_type type);
/* The limits of an integer type, or the infinities. */
double least_of(fr_type type);
double greatest_of(fr_type type);
/* Saturates, rounds to even and turns NaN into integer 0. */
double narrow(fr_type type, double number);
/* Where `i` falls on an axis of `size` elements, or -1 for the fill. */
int64_t bordered(int64_t i, int64_t size, fr_border border);

grid grid_new(fr_type type, fr_shape shape);
grid grid_from(fr_type type, fr_shape shape, const double *numbers, size_t count);
/* grid_of(FR_U8, fr_shape(2, 2), 1, 2, 3, 4) */
#define grid_of(type, shape, ...)                                                                            \
    grid_from(type, shape, (const double[]){__VA_ARGS__}, FR_COUNT(double, __VA_ARGS__))
#define grid_list(type, ...)                                                                                 \
    grid_of(type, fr_shape(FR_COUNT(double, __VA_ARGS__) / FR_COMPONENTS(type)), __VA_ARGS__)
#define grid_scalar(type, ...) grid_of(type, RANK_0, __VA_ARGS__)
/* Whole numbers from `least` to `most`. */
grid grid_between(fr_type type, fr_shape shape, int least, int most, uint64_t seed);
/* Integers over all of their type, and floats that are quarters within 4096 of zero. */
grid grid_random(fr_type type, fr_shape shape, uint64_t seed);
/* A copy, narrowed to another type with as many components. */
grid grid_as(grid source, fr_type type);

int64_t grid_count(grid source);
/* Elements times components. */
int64_t grid_numbers(grid source);
/* The position of the i-th element. */
place grid_place(grid source, int64_t i);
double *grid_element(grid source, int64_t i);
double *grid_at(grid source, place where);
/* One component at any position, under an operand's borders and fill. */
double grid_read(grid source, const fr_operand *how, place where, int component);
double grid_interpolate(grid source, const fr_operand *how, const double *where, int component);

/* The elements as the bytes of their type, and back. */
fr_array grid_pack(grid source);
grid grid_unpack(const fr_array *packed);
