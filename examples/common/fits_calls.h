/* What the reading and the writing of FITS files share. */
#pragma once

#include "fits.h"

#include <fitsio.h>

/* The values of EXTTYPE. */
extern const char *const plane_names[PLANES];

/* CFITSIO's codes for a type of element: in the file, and in memory. */
typedef struct {
    int bitpix, datatype;
} fits_type;
extern const fits_type fits_types[FR_F32 + 1];

/* Fails with "cannot VERB PATH" and CFITSIO's reason if `status` is not 0. */
void check_fits(int status, const char *verb, const char *path);
