/* Element types, and how a stream's elements lie in device memory and in a host array. */
#pragma once

#include <freshet/core.h>

/* Rows start on this many bytes, which is the widest load. */
enum { ROW_ALIGNMENT = 16 };

typedef enum { CLASS_UINT, CLASS_INT, CLASS_FLOAT, CLASS_DOUBLE } type_class;

type_class fr_type_class(fr_type type);
int fr_scalar_bits(fr_type type);
bool fr_is_integer(fr_type type);
/* The type that kernels see: the same, or its 32-bit form. */
fr_type fr_widened(fr_type type);
/* The finite range of the scalar type. */
double fr_type_least(fr_type type);
double fr_type_greatest(fr_type type);
/* What `number` becomes when stored in the scalar type. */
double fr_narrow(fr_type type, double number);

/* The size along any of the four axes: 1 beyond the rank. */
int64_t fr_shape_size(fr_shape shape, int axis);
bool fr_same_shape(fr_shape a, fr_shape b);

typedef struct {
    char text[96];
} shape_name;
/* "640 x 480", or "a single element" for rank 0. */
shape_name fr_shape_name(fr_shape shape);

/* On the device, elements are packed within a row, rows are padded to ROW_ALIGNMENT, and follow each other
 * along y, z and w. An empty stream takes one padded row, so that it can be bound. UINT64_MAX on overflow. */
uint64_t fr_row_bytes(fr_type type, fr_shape shape);
uint64_t fr_stream_bytes(fr_type type, fr_shape shape);

fr_status fr_check_shape(fr_type type, fr_shape shape, fr_error *error);
/* Checks a caller's array and copies it with all four sizes and strides filled in. */
fr_status fr_copy_array(fr_array *to, const fr_array *from, fr_error *error);
/* Copy elements [first, first + count) of the device layout, in which padding is skipped and x is fastest,
 * between an array from fr_copy_array and `rows`, which points at where element `first` lies. */
void fr_pack_elements(void *rows, const fr_array *array, uint64_t row_bytes, int64_t first, int64_t count);
void fr_unpack_elements(const fr_array *array, const void *rows, uint64_t row_bytes, int64_t first,
                        int64_t count);
