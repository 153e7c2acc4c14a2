/* Pictures in memory, read and written by libvips. */
#pragma once

#include "options.h"

#include <freshet/ops.h>
#include <freshet/program.h>

/* Upright, grey or RGB, and in the file's own units. */
typedef struct {
    struct _VipsImage *image;
    const void *data; /* interleaved channels */
    int width, height;
    int channels;
    int colours; /* the channels before alpha, if there is any */
    fr_type scalar;
    double white; /* the span of an integer sample, such as 255; 1 for floats */
} picture;

picture read_picture(const char *path);
void free_picture(picture *p);

/* One channel in place, for fr_write. */
fr_array picture_channel(const picture *p, int channel);
double picture_sample(const picture *p, size_t pixel, int channel);

typedef struct {
    double low, high;
} range;
/* Of the finite colour samples, or 0 to 0 if there is none. */
range picture_range(const picture *p);
/* `given`, or if that is 0 a tenth of the picture's range, with a note. */
double kappa_or_default(double given, const picture *p);

/* Refusals. `what` names the option or the file. */
void require_inside(const picture *p, const char *what, point at);
void require_finite(const picture *p, const char *what);

/* Declares an input for each colour of the picture and returns their grey. The other call fills them. */
fr_value grey_input(fr_graph *graph, const picture *p, const fr_grey_desc *desc);
void write_grey_input(fr_program *program, const picture *p);

/* ---- Writing ---- A NULL path is skipped. Nothing appears before commit_outputs. */

/* Refuses an unknown extension or a place that cannot be written. */
void reserve_picture(const char *path);
/* Grey or RGB bytes. */
void write_bytes(const char *path, const uint8_t *bytes, int width, int height, int channels);
/* Downloads a rank-2 FR_F32 output and writes it with write_field. */
void save_field(fr_program *program, const char *name, const char *path);
/* Measurements: as they are if the format holds floats, and otherwise scaled for viewing, with a note. */
void write_field(const char *path, const float *field, int width, int height);
/* New colours for `source`, interleaved and in its units, with its alpha and colour profile. They are rounded
 * if the format holds no floats. */
void write_like(const char *path, const float *colours, const picture *source);
