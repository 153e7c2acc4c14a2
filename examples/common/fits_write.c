/* Writing an exposure: an empty primary HDU, and then each plane under its old header. */
#include "fits_calls.h"

#include "output.h"
#include "report.h"

#include <string.h>

void reserve_exposure(const char *path)
{
    if (path && !has_extension(path, ".fits") && !has_extension(path, ".fit") && !has_extension(path, ".fts"))
        fail_usage("cannot write %s: the name must end in .fits, .fit or .fts", path);
    if (path)
        reserve_output(path);
}

/* Cards that describe how the old file stored its numbers are no longer true. Nor is LSST's pointer to tables
 * such as the old point-spread function. */
static bool still_holds(char *card)
{
    switch (fits_get_keyclass(card)) {
    case TYP_STRUC_KEY:
    case TYP_CMPRS_KEY:
    case TYP_SCAL_KEY:
    case TYP_NULL_KEY:
    case TYP_RANG_KEY:
    case TYP_CKSUM_KEY:
        return false;
    default:
        return strncmp(card, "AR_HDU ", 7) != 0;
    }
}

static void copy_cards(fitsfile *file, const char *header, int *status)
{
    enum { CARD = FLEN_CARD - 1 };
    for (size_t at = 0, length = header ? strlen(header) : 0; at + CARD <= length; at += CARD) {
        char card[FLEN_CARD] = "";
        memcpy(card, header + at, CARD);
        if (still_holds(card))
            fits_write_record(file, card, status);
    }
}

static void write_plane(fitsfile *file, const fits_plane *plane, const char *name, int *status)
{
    const fits_type type = fits_types[plane->array.type];
    LONGLONG size[] = {plane->array.shape.size[0], plane->array.shape.size[1]};
    fits_create_imgll(file, type.bitpix, 2, size, status);
    copy_cards(file, plane->header, status);
    fits_update_key_str(file, "EXTTYPE", name, NULL, status);
    fits_write_img(file, type.datatype, 1, size[0] * size[1], (void *)plane->array.data, status);
}

/* The file is made in memory, since CFITSIO will not write into a draft that exists. */
void write_exposure(const char *path, const fits_exposure *e)
{
    if (!path)
        return;
    fitsfile *file = NULL;
    void *bytes = NULL;
    size_t capacity = 0;
    int status = 0;
    check_fits(fits_create_memfile(&file, &bytes, &capacity, 1 << 22, realloc, &status), "write", path);
    fits_create_img(file, BYTE_IMG, 0, NULL, &status);
    copy_cards(file, e->primary_header, &status);
    for (int plane = 0; plane < PLANES; plane++)
        if (e->planes[plane].array.data)
            write_plane(file, &e->planes[plane], plane_names[plane], &status);
    LONGLONG end = 0;
    fits_get_hduaddrll(file, NULL, NULL, &end, &status);
    check_fits(fits_close_file(file, &status), "write", path);
    write_output(path, bytes, (size_t)end);
    free(bytes);
}
