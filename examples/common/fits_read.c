/* Reading an exposure's planes, and a kernel's tables. */
#include "fits_calls.h"

#include "output.h"
#include "report.h"
#include "session.h"

#include <glib.h>
#include <math.h>
#include <zlib.h>

const char *const plane_names[PLANES] = {"IMAGE", "MASK", "VARIANCE"};

const fits_type fits_types[FR_F32 + 1] = {
    [FR_U8] = {BYTE_IMG, TBYTE},    [FR_I8] = {SBYTE_IMG, TSBYTE}, [FR_U16] = {USHORT_IMG, TUSHORT},
    [FR_I16] = {SHORT_IMG, TSHORT}, [FR_U32] = {ULONG_IMG, TUINT}, [FR_I32] = {LONG_IMG, TINT},
    [FR_F32] = {FLOAT_IMG, TFLOAT},
};

void check_fits(int status, const char *verb, const char *path)
{
    char reason[FLEN_STATUS];
    fits_get_errstatus(status, reason);
    if (status)
        fail("cannot %s %s: %s", verb, path,
             status == END_OF_FILE || status == READ_ERROR ? "it ends early, or is not FITS" : reason);
}

/* CFITSIO unpacks as much of a gzipped file as there is, and the planes beyond that would go unnoticed. So
 * would some cuts under gzread: which ones depends on the release of zlib. */
static void require_whole_gzip(const char *path)
{
    unsigned char packed[1 << 14], unpacked[1 << 16];
    FILE *file = fopen(path, "rb");
    z_stream z = {.next_in = packed, .avail_in = file ? (uInt)fread(packed, 1, sizeof packed, file) : 0};
    const bool gzipped = z.avail_in >= 2 && packed[0] == 0x1F && packed[1] == 0x8B;
    int status = gzipped ? inflateInit2(&z, MAX_WBITS + 16 /* with gzip's header */) : Z_STREAM_END;
    while (status == Z_OK) {
        if (!z.avail_in)
            z.avail_in = (uInt)fread(z.next_in = packed, 1, sizeof packed, file);
        z.next_out = unpacked;
        z.avail_out = sizeof unpacked;
        status = inflate(&z, Z_NO_FLUSH);
    }
    inflateEnd(&z);
    if (file)
        fclose(file);
    if (status != Z_STREAM_END)
        fail("cannot read %s: it is damaged, or ends early", path);
}

static fitsfile *open_fits(const char *path)
{
    require_file(path);
    require_whole_gzip(path);
    fitsfile *file = NULL;
    int status = 0;
    /* This call takes the name as it is, and not as a URL or a filter. */
    check_fits(fits_open_diskfile(&file, path, READONLY, &status), "read", path);
    return file;
}

/* Moves to an HDU and gives its shape without the last axes of size 1, and of rank 2 at least. A table or an
 * empty HDU has rank 0. */
static fr_shape shape_of(fitsfile *file, int hdu, int *status)
{
    enum { MOST_AXES = 8 };
    LONGLONG size[MOST_AXES] = {1, 1, 1, 1};
    int type = 0, rank = 0;
    if (fits_movabs_hdu(file, hdu, &type, status) || type != IMAGE_HDU ||
        fits_get_img_paramll(file, MOST_AXES, NULL, &rank, size, status) || !rank || !size[0] || !size[1] ||
        !size[2])
        return (fr_shape){0};
    while (rank > 2 && rank <= MOST_AXES && size[rank - 1] == 1)
        rank--;
    return (fr_shape){MAX(rank, 2), {size[0], size[1], size[2], size[3]}};
}

/* The plane that the present HDU says it is, or PLANES. */
static int stated_plane(fitsfile *file)
{
    static const char *const keys[] = {"EXTTYPE", "EXTNAME"};
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
        char value[FLEN_VALUE] = "";
        fits_read_key_str(file, keys[k], value, NULL, &(int){0});
        for (int plane = 0; plane < PLANES; plane++)
            if (!g_ascii_strcasecmp(value, plane_names[plane]))
                return plane;
    }
    return PLANES;
}

/* Gives each plane the first HDU that states its name, or else the next that states none. */
static void find_planes(fitsfile *file, const char *path, int hdus[PLANES])
{
    int unnamed[PLANES] = {0}, count = 0, status = 0;
    for (int hdu = 1; !status; hdu++) {
        if (shape_of(file, hdu, &status).rank != 2)
            continue;
        const int plane = stated_plane(file);
        if (plane < PLANES && !hdus[plane])
            hdus[plane] = hdu;
        else if (plane == PLANES && count < PLANES)
            unnamed[count++] = hdu;
    }
    for (int plane = 0, next = 0; plane < PLANES; plane++) {
        if (!hdus[plane] && (hdus[plane] = unnamed[next++]) && plane != IMAGE)
            note("extension %d of %s is taken as the %s, by its place", hdus[plane] - 1, path,
                 plane_names[plane]);
        if (!hdus[plane] && status != END_OF_FILE)
            check_fits(status, "read", path);
    }
    if (!hdus[IMAGE])
        fail("cannot read %s: it holds no image of two dimensions", path);
}

static fr_type mask_type(fitsfile *file, const char *path, int hdu)
{
    int bitpix = 0, status = 0;
    check_fits(fits_get_img_equivtype(file, &bitpix, &status), "read", path);
    for (fr_type type = FR_U8; type <= FR_I32; type++)
        if (fits_types[type].bitpix == bitpix)
            return type;
    fail("cannot read %s: its mask, extension %d, must hold integers of up to 32 bits", path, hdu - 1);
}

/* Whether the file holds integers, one of which may mark a blank. To ask that of true floats would lose
 * their infinities. */
static bool may_have_blanks(fitsfile *file)
{
    int bitpix = 0;
    fits_get_img_type(file, &bitpix, &(int){0});
    return bitpix > 0 || !fits_get_colnum(file, CASEINSEN, (char[]){"ZSCALE"}, &(int){0}, &(int){0});
}

static char *read_header(fitsfile *file, int *status)
{
    char *cards = NULL;
    fits_convert_hdr2str(file, false, NULL, 0, &cards, &(int){0}, status);
    return cards;
}

static fits_plane read_plane(fitsfile *file, const char *path, int hdu, int plane)
{
    int status = 0;
    const fr_shape shape = shape_of(file, hdu, &status);
    check_size(path, shape);
    const fr_type type = plane == MASK ? mask_type(file, path, hdu) : FR_F32;
    const int64_t count = shape.size[0] * shape.size[1];
    void *data = allocate((size_t)count, fr_type_size(type));
    float *blank = plane != MASK && may_have_blanks(file) ? &(float){NAN} : NULL;
    fits_read_img(file, fits_types[type].datatype, 1, count, blank, data, &(int){0}, &status);
    char *header = read_header(file, &status);
    check_fits(status, "read", path);
    return (fits_plane){*fr_array(type, data, shape.size[0], shape.size[1]), header};
}

fits_exposure read_exposure(const char *path)
{
    lap("set-up");
    fitsfile *file = open_fits(path);
    int hdus[PLANES] = {0}, status = 0;
    find_planes(file, path, hdus);
    fits_exposure e = {0};
    if (!shape_of(file, 1, &status).rank)
        e.primary_header = read_header(file, &status);
    for (int plane = 0; plane < PLANES; plane++) {
        if (!hdus[plane])
            continue;
        e.planes[plane] = read_plane(file, path, hdus[plane], plane);
        const int64_t *size = e.planes[plane].array.shape.size, *wanted = e.planes[IMAGE].array.shape.size;
        if (size[0] != wanted[0] || size[1] != wanted[1])
            fail("cannot read %s: its IMAGE is %d x %d, but its %s is %d x %d", path, (int)wanted[0],
                 (int)wanted[1], plane_names[plane], (int)size[0], (int)size[1]);
    }
    check_fits(fits_close_file(file, &status), "read", path);
    lap("read");
    return e;
}

void free_exposure(fits_exposure *e)
{
    for (int plane = 0; plane < PLANES; plane++) {
        free((void *)e->planes[plane].array.data);
        free(e->planes[plane].header);
    }
    free(e->primary_header);
}

static double *read_table(fitsfile *file, const char *path, int count)
{
    int status = 0;
    double *values = allocate((size_t)count, sizeof *values);
    check_fits(fits_read_img(file, TDOUBLE, 1, count, NULL, values, &(int){0}, &status), "read", path);
    for (int i = 0; i < count; i++)
        if (!isfinite(values[i]))
            fail("cannot use %s: it holds a NaN or an infinity", path);
    return values;
}

varying_kernel read_kernel(const char *path)
{
    enum { MOST_TERMS = (MOST_KERNEL_ORDER + 1) * (MOST_KERNEL_ORDER + 2) / 2 };
    fitsfile *file = open_fits(path);
    int status = 0;
    const fr_shape cube = shape_of(file, 1, &status);
    if (cube.rank < 2 || cube.rank > 3)
        fail("cannot use %s: its first HDU must be a cube of bases", path);
    if (MAX(cube.size[0], cube.size[1]) > MOST_KERNEL_SIDE || cube.size[2] > MOST_KERNEL_BASES ||
        cube.size[0] * cube.size[1] * cube.size[2] > MOST_KERNEL_VALUES)
        fail("%s is too large: the limits are %d taps a side, %d bases and %d values in all", path,
             MOST_KERNEL_SIDE, MOST_KERNEL_BASES, MOST_KERNEL_VALUES);
    varying_kernel k = {.width = (int)cube.size[0], .height = (int)cube.size[1], .bases = (int)cube.size[2]};
    k.basis = read_table(file, path, k.width * k.height * k.bases);

    const fr_shape rows = shape_of(file, 2, &status);
    if (rows.rank != 2 || rows.size[1] != k.bases || rows.size[0] > MOST_TERMS)
        fail("cannot use %s: its second HDU must be an image with a row for each of the %d bases, of up to "
             "%d coefficients",
             path, k.bases, MOST_TERMS);
    k.terms = (int)rows.size[0];
    k.coefficients = read_table(file, path, k.bases * k.terms);
    check_fits(fits_close_file(file, &status), "read", path);
    return k;
}

void free_kernel(varying_kernel *k)
{
    free((void *)k->basis);
    free((void *)k->coefficients);
}
