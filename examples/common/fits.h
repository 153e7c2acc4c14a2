/* Astronomical exposures and kernels in FITS files. */
#pragma once

#include "graphs.h"

enum { IMAGE, MASK, VARIANCE, PLANES };

typedef struct {
    fr_array array; /* FR_F32, or integers in a mask; without data if the file lacks this plane */
    char *header;   /* cards of 80 characters */
} fits_plane;

typedef struct {
    fits_plane planes[PLANES];
    char *primary_header; /* NULL if that HDU holds a plane */
} fits_exposure;

fits_exposure read_exposure(const char *path);
void free_exposure(fits_exposure *e);
/* Both skip a NULL path. */
void reserve_exposure(const char *path);
void write_exposure(const char *path, const fits_exposure *e);

varying_kernel read_kernel(const char *path);
void free_kernel(varying_kernel *k);
