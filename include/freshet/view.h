/* Views: another way to index a value, which costs no storage of its own. */
#ifndef FRESHET_VIEW_H
#define FRESHET_VIEW_H

#include <freshet/graph.h>

/* Another spelling of an fr_axes, which is wrong for an `int axis`. FR_AXIS_X and the like suit both. */
enum { FR_X = 1 << 0, FR_Y = 1 << 1, FR_Z = 1 << 2, FR_W = 1 << 3 };

/* How one axis of the source is indexed: floor((scale * i + offset) / divisor), where i is the position
 * along the view's axis `along`. The result must fit an FR_I32. */
typedef struct fr_axis_map {
    fr_value scale;   /* an extent, by default 1; 0 picks a slice */
    fr_value offset;  /* any rank-0 integer, such as a loop's index; by default 0 */
    fr_value divisor; /* a positive extent, by default 1 */
    fr_axes along;    /* default: the same axis, or i = 0 if the view has no such axis */
    fr_border border;
} fr_axis_map;

typedef struct fr_view_desc {
    uint64_t struct_size;
    fr_value size[FR_MAX_RANK];   /* extents, as many as the view's rank */
    FR_LIST_OF(fr_axis_map) axes; /* for the source's axes in order; those left out are all default */
    double fill;                  /* for FR_CONSTANT */
} fr_view_desc;
#define fr_view_desc(...) FR_DESC(fr_view_desc, __VA_ARGS__)
#define FR_AXES(...) .axes = FR_LIST(fr_axis_map, __VA_ARGS__)

/* A view is a value like any other: a stencil on it sees the view's own edge, and not the source beyond.
 * The source is broadcast along any axis of the view that no map follows. */
FR_API fr_value fr_view_at(const char *where, fr_graph *graph, fr_value source, const fr_view_desc *desc);
#define fr_view(...) fr_view_at(FR_HERE, __VA_ARGS__)

/* ---- The usual views ----
 *
 * `axis` is one of FR_AXIS_X to FR_AXIS_W. Sizes are extents. `first` and `index` may be any rank-0 integer,
 * even one that the device computes. */

/* `size` elements from `first` on, clamped: Brook's domain. */
FR_API fr_value fr_crop_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value first,
                           fr_value size);
FR_API fr_value fr_pad_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value before,
                          fr_value after, fr_border border, double fill);
FR_API fr_value fr_flip_at(const char *where, fr_graph *graph, fr_value source, int axis);
/* Exchanges two axes. */
FR_API fr_value fr_transpose_at(const char *where, fr_graph *graph, fr_value source, int axis, int other);
/* The elements at one index, without that axis. */
FR_API fr_value fr_slice_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value index);
/* The source repeated along a new axis, inserted at `axis`. */
FR_API fr_value fr_broadcast_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value size);
/* Brook's resize, which repeats or skips elements: element i is source[floor(i * old size / size)]. */
FR_API fr_value fr_stretch_at(const char *where, fr_graph *graph, fr_value source, int axis, fr_value size);
#define fr_crop(...) fr_crop_at(FR_HERE, __VA_ARGS__)
#define fr_pad(...) fr_pad_at(FR_HERE, __VA_ARGS__)
#define fr_flip(...) fr_flip_at(FR_HERE, __VA_ARGS__)
#define fr_transpose(...) fr_transpose_at(FR_HERE, __VA_ARGS__)
#define fr_slice(...) fr_slice_at(FR_HERE, __VA_ARGS__)
#define fr_broadcast(...) fr_broadcast_at(FR_HERE, __VA_ARGS__)
#define fr_stretch(...) fr_stretch_at(FR_HERE, __VA_ARGS__)

/* ---- Other arrangements ----
 *
 * These are not views but small kernels, which the scheduler fuses or stores like any other. Like views, they
 * refuse a value whose length is on the device. */

/* Puts 1 to 256 values of one type and shape side by side along a new axis, which is inserted at `axis` and
 * has size `count`. fr_slice takes them apart again. */
FR_API fr_value fr_stack_at(const char *where, fr_graph *graph, int axis, const fr_value *values, int count);
#define fr_stack(...) fr_stack_at(FR_HERE, __VA_ARGS__)

/* The same elements in the same order, x fastest, in a new shape. The sizes are extents, given as to
 * fr_zeros: fr_reshape(g, list, width, height). Both shapes must hold the same number of elements, at most
 * 2^31 - 1. If that depends on an input or a parameter, a run in which it does not hold fails with
 * FR_ERROR_SIZE. */
FR_API fr_value fr_reshape_at(const char *where, fr_graph *graph, fr_value source, const fr_value *sizes,
                              int rank);
#define fr_reshape(graph, source, ...) fr_reshape_at(FR_HERE, graph, source, FR_SIZES_(__VA_ARGS__))

#endif
