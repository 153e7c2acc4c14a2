/* Reading a picture: upright, as grey or RGB, and whole. */
#include "picture.h"

#include "report.h"
#include "session.h"
#include "vips_calls.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void start_vips(void)
{
    if (VIPS_INIT(tool_name))
        fail("cannot start libvips: %s", vips_error_buffer());
}

void check_vips(int status, const char *verb, const char *path)
{
    if (status) {
        const char *reason = vips_error_buffer();
        fail("cannot %s %s: %.*s", verb, path, (int)strcspn(reason, "\n"), reason);
    }
}

const VipsBandFormat band_formats[FR_F32 + 1] = {
    [FR_U8] = VIPS_FORMAT_UCHAR,   [FR_I8] = VIPS_FORMAT_CHAR,   [FR_U16] = VIPS_FORMAT_USHORT,
    [FR_I16] = VIPS_FORMAT_SHORT,  [FR_U32] = VIPS_FORMAT_UINT,  [FR_I32] = VIPS_FORMAT_INT,
    [FR_F16] = VIPS_FORMAT_NOTSET, [FR_F32] = VIPS_FORMAT_FLOAT,
};

/* Whether the channels are something other than grey or red, green and blue. */
static bool needs_rgb(const VipsImage *image)
{
    switch (vips_image_get_interpretation(image)) {
    case VIPS_INTERPRETATION_CMYK:
    case VIPS_INTERPRETATION_LAB:
    case VIPS_INTERPRETATION_LABS:
    case VIPS_INTERPRETATION_XYZ:
        return true;
    default:
        return false;
    }
}

/* libvips reads a PGM or PPM in text that ends early as if the rest were black, whatever fail_on says. */
static void refuse_short_text(const char *path, const VipsImage *image)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    const int first = getc(file), second = getc(file);
    const bool text = first == 'P' && (second == '2' || second == '3');
    uint64_t numbers = 0;
    bool comment = false;
    for (int c = 0, last = 0; text && (c = getc(file)) != EOF; last = c) {
        comment = c == '#' || (comment && c != '\n' && c != '\r');
        numbers += !comment && g_ascii_isdigit(c) && !g_ascii_isdigit(last);
    }
    fclose(file);
    enum { HEADER_NUMBERS = 3 };
    if (text && numbers < HEADER_NUMBERS + VIPS_IMAGE_N_PELS(image) * (uint64_t)vips_image_get_bands(image))
        fail("cannot read %s: the file ends before its last pixel", path);
}

static VipsImage *decode(const char *path)
{
    VipsImage *image =
        vips_image_new_from_file(path, "access", VIPS_ACCESS_RANDOM, "fail_on", VIPS_FAIL_ON_ERROR, NULL);
    check_vips(!image, "read", path);
    check_size(path, fr_shape(vips_image_get_width(image), vips_image_get_height(image)));
    refuse_short_text(path, image);
    if (vips_band_format_iscomplex(vips_image_get_format(image)))
        fail("cannot read %s: its samples are complex numbers", path);

    VipsImage *plain = NULL;
    check_vips(vips_image_decode(image, &plain), "read", path);
    g_object_unref(image);
    APPLY("read", path, vips_autorot, &plain, NULL);
    if (needs_rgb(plain)) {
        const bool deep = vips_image_get_format(plain) != VIPS_FORMAT_UCHAR;
        APPLY("read", path, vips_colourspace, &plain,
              deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB, NULL);
        /* The profile describes the channels that the file had. */
        APPLY("read", path, vips_copy, &plain, NULL);
        vips_image_remove(plain, VIPS_META_ICC_NAME);
    }
    if (vips_image_get_format(plain) == VIPS_FORMAT_DOUBLE)
        APPLY("read", path, vips_cast_float, &plain, NULL);

    image = vips_image_copy_memory(plain);
    check_vips(!image, "read", path);
    g_object_unref(plain);
    return image;
}

picture read_picture(const char *path)
{
    lap("set-up");
    start_vips();
    VipsImage *image = decode(path);
    fr_type scalar = FR_U8;
    while (scalar < FR_F32 && band_formats[scalar] != vips_image_get_format(image))
        scalar++;
    picture p = {
        .image = image,
        .data = (void *)vips_image_get_data(image),
        .width = vips_image_get_width(image),
        .height = vips_image_get_height(image),
        .depth = 1,
        .channels = vips_image_get_bands(image),
        .colours = vips_image_get_bands(image) - (vips_image_hasalpha(image) ? 1 : 0),
        .scalar = scalar,
        .white = scalar == FR_F32 ? 1 : ldexp(1, 8 * (int)fr_type_size(scalar)) - 1,
    };
    check_vips(!p.data, "read", path);
    /* A PNM file states its own white, such as 1023. */
    double stated = 0;
    if (p.scalar != FR_F32 && vips_image_get_typeof(image, "ppm-max-value") &&
        !vips_image_get_double(image, "ppm-max-value", &stated) && stated > 0)
        p.white = stated;
    lap("read");
    return p;
}
