/* NIfTI volumes. nifti_clib handles the headers, but not the voxels: it would turn NaN into 0, take a.nii's
 * data for a.nii.gz, and say nothing of a failed write. */
#include "volume.h"

#include "output.h"
#include "report.h"
#include "session.h"

#include <glib.h>
#include <nifti2_io.h>

struct geometry {
    nifti_image header; /* without its pointers */
};

bool is_volume(const char *path)
{
    return has_extension(path, ".nii") || has_extension(path, ".nii.gz");
}

static bool voxel_value(const void *voxels, int datatype, size_t i, double *value)
{
#define CASE(code, type)                                                                                     \
    case code:                                                                                               \
        *value = (double)((const type *)voxels)[i];                                                          \
        return true
    switch (datatype) {
        CASE(DT_UINT8, uint8_t);
        CASE(DT_INT8, int8_t);
        CASE(DT_UINT16, uint16_t);
        CASE(DT_INT16, int16_t);
        CASE(DT_UINT32, uint32_t);
        CASE(DT_INT32, int32_t);
        CASE(DT_UINT64, uint64_t);
        CASE(DT_INT64, int64_t);
        CASE(DT_FLOAT32, float);
        CASE(DT_FLOAT64, double);
    default:
        return false;
    }
}

static void *read_voxels(const char *path, const nifti_image *h)
{
    const size_t size = (size_t)h->nvox * (size_t)h->nbyper;
    char *voxels = allocate(size + 1, 1);
    znzFile file = znzopen(path, "rb", has_extension(path, ".gz"));
    /* Asking for a byte more makes zlib reach its checksum. */
    const size_t got =
        file && znzseek(file, h->iname_offset, SEEK_SET) >= 0 ? znzread(voxels, 1, size + 1, file) : 0;
    if ((got != size && got != size + 1) || znzclose(file))
        fail("cannot read %s: it is damaged, or ends before its last voxel", path);
    if (h->swapsize > 1 && h->byteorder != nifti_short_order())
        nifti_swap_Nbytes((int64_t)size / h->swapsize, h->swapsize, voxels);
    return voxels;
}

static picture scaled(const char *path, const nifti_image *h, picture raw)
{
    const picture p = new_picture(&raw, FR_F32);
    for (size_t i = 0; i < picture_pixels(&p); i++) {
        double value = 0;
        if (!voxel_value(raw.data, h->datatype, i, &value))
            fail("cannot read %s: its voxels are %s, and not real numbers or RGB", path,
                 nifti_datatype_string(h->datatype));
        ((float *)p.data)[i] = (float)(h->scl_slope ? value * h->scl_slope + h->scl_inter : value);
    }
    free_picture(&raw);
    return p;
}

picture read_volume(const char *path, geometry **where)
{
    lap("set-up");
    require_file(path);
    nifti_set_debug_level(0);
    nifti_image *h = nifti_image_read(path, false);
    if (!h)
        fail("cannot read %s: it has no sound NIfTI header", path);
    for (int64_t axis = h->ndim + 1; axis <= 7; axis++)
        h->dim[axis] = 1;
    if (h->dim[4] > 1 || h->dim[5] > 1 || h->dim[6] > 1 || h->dim[7] > 1)
        fail("cannot read %s: it is a series of volumes; extract one of them", path);
    check_size(path, fr_shape(h->dim[1], h->dim[2], h->dim[3]));

    const bool rgb = h->datatype == DT_RGB24 || h->datatype == DT_RGBA32;
    const picture raw = {.data = read_voxels(path, h),
                         .width = (int)h->dim[1],
                         .height = (int)h->dim[2],
                         .depth = (int)h->dim[3],
                         .channels = rgb ? h->nbyper : 1,
                         .colours = rgb ? 3 : 1,
                         .scalar = FR_U8,
                         .white = UINT8_MAX};
    const picture p = rgb ? raw : scaled(path, h, raw);
    *where = allocate(1, sizeof **where);
    (*where)->header = *h;
    nifti_image_free(h);
    lap("read");
    return p;
}

void reserve_volume(const char *path)
{
    if (path && !is_volume(path))
        fail_usage("cannot write %s: a volume's name ends in .nii or .nii.gz", path);
    if (path)
        reserve_output(path);
}

void write_volume(const char *path, const picture *volume, const geometry *where)
{
    if (!path)
        return;
    nifti_image h = where->header;
    h.datatype = volume->scalar == FR_U8 ? DT_UINT8 : DT_FLOAT32;
    h.nbyper = (int)fr_type_size(volume->scalar);
    h.scl_slope = h.scl_inter = h.cal_min = h.cal_max = 0;
    h.intent_code = NIFTI_INTENT_NONE;

    /* More programs read version 1, which has sizes of 16 bits. Four zeros after it mean no extensions. */
    const bool wide = MAX(volume->width, MAX(volume->height, volume->depth)) > INT16_MAX;
    union {
        nifti_1_header one;
        nifti_2_header two;
        char bytes[sizeof(nifti_2_header) + 4];
    } header = {.bytes = {0}};
    const size_t header_size = (wide ? sizeof header.two : sizeof header.one) + 4;
    h.nifti_type = wide ? NIFTI_FTYPE_NIFTI2_1 : NIFTI_FTYPE_NIFTI1_1;
    h.iname_offset = (int64_t)header_size;
    if (wide ? nifti_convert_nim2n2hdr(&h, &header.two) : nifti_convert_nim2n1hdr(&h, &header.one))
        fail("cannot write %s: its geometry does not fit a NIfTI header", path);

    const size_t size = picture_pixels(volume) * (size_t)h.nbyper;
    znzFile file = znzopen(draft_output(path), "wb", has_extension(path, ".gz"));
    if (!file || znzwrite(&header, 1, header_size, file) != header_size ||
        znzwrite(volume->data, 1, size, file) != size || znzclose(file))
        cannot_write(path);
}
