/* Writing a picture in the format that its extension names. */
#include "picture.h"

#include "output.h"
#include "report.h"
#include "session.h"
#include "vips_calls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The bits in a sample that each format holds. 32 stands for any type. */
static const struct {
    const char *extension;
    int depth;
} formats[] = {
    {".tif", 32}, {".tiff", 32}, {".v", 32},   {".png", 16}, {".pgm", 16}, {".ppm", 16},
    {".pnm", 16}, {".jp2", 16},  {".jpg", 8},  {".jpeg", 8}, {".webp", 8}, {".gif", 8},
    {".bmp", 8},  {".avif", 8},  {".heic", 8}, {".jxl", 8},
};

static int depth_of(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < G_N_ELEMENTS(formats); i++)
        if (!g_ascii_strcasecmp(extension, formats[i].extension))
            return formats[i].depth;
    return 0;
}

void reserve_picture(const char *path)
{
    if (!path)
        return;
    start_vips();
    if (!depth_of(path) || !vips_foreign_find_save(path))
        fail_usage("cannot write %s: its extension is no known picture format; try .png or .tif", path);
    reserve_output(path);
}

static VipsImage *wrap(const char *path, const void *data, int width, int height, int channels,
                       VipsBandFormat format)
{
    const size_t size = (size_t)width * (size_t)height * (size_t)channels * vips_format_sizeof(format);
    VipsImage *image = vips_image_new_from_memory(data, size, width, height, channels, format);
    check_vips(!image, "write", path);
    return image;
}

/* Saves and releases an image. Savers clip to 8 bits unless 16-bit data is tagged as such. */
static void save(const char *path, VipsImage *image, const picture *source)
{
    const bool deep = vips_image_get_format(image) == VIPS_FORMAT_USHORT;
    const VipsInterpretation grey = deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
    const VipsInterpretation rgb = deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
    const VipsImage *like = source ? source->image : image;
    APPLY("write", path, vips_copy, &image, "interpretation", vips_image_get_bands(image) < 3 ? grey : rgb,
          "xres", vips_image_get_xres(like), "yres", vips_image_get_yres(like), NULL);

    const void *profile = NULL;
    size_t size = 0;
    if (source && vips_image_get_typeof(like, VIPS_META_ICC_NAME) &&
        !vips_image_get_blob(like, VIPS_META_ICC_NAME, &profile, &size))
        vips_image_set_blob_copy(image, VIPS_META_ICC_NAME, profile, size);

    check_vips(vips_image_write_to_file(image, draft_output(path), NULL), "write", path);
    g_object_unref(image);
}

void write_bytes(const char *path, const uint8_t *bytes, int width, int height, int channels)
{
    if (path)
        save(path, wrap(path, bytes, width, height, channels, VIPS_FORMAT_UCHAR), NULL);
}

/* Rounds (sample - low) * gain into 0..top. NaN becomes 0. */
static double quantise(double sample, double low, double gain, double top)
{
    const double scaled = nearbyint((sample - low) * gain);
    return scaled > 0 ? MIN(scaled, top) : 0;
}

static double viewing_gain(const char *path, range r)
{
    note("%s is scaled for viewing, from %g (black) to %g (white); .tif keeps the values", path, r.low,
         r.high);
    return r.high > r.low ? UINT8_MAX / (r.high - r.low) : 0;
}

void write_field(const char *path, const float *field, int width, int height)
{
    if (!path)
        return;
    if (depth_of(path) == 32) {
        save(path, wrap(path, field, width, height, 1, VIPS_FORMAT_FLOAT), NULL);
        return;
    }
    const range r = picture_range(&(picture){
        .data = field, .width = width, .height = height, .channels = 1, .colours = 1, .scalar = FR_F32});
    const double gain = viewing_gain(path, r);
    const size_t count = (size_t)width * (size_t)height;
    uint8_t *bytes = allocate(count, 1);
    for (size_t i = 0; i < count; i++)
        bytes[i] = (uint8_t)quantise(field[i], r.low, gain, UINT8_MAX);
    write_bytes(path, bytes, width, height, 1);
    free(bytes);
}

void save_field(fr_program *program, const char *name, const char *path)
{
    fr_shape shape = {0};
    check(fr_output_shape(program, name, &shape, &error));
    const int width = (int)shape.size[0], height = (int)shape.size[1];
    float *field = allocate((size_t)width * (size_t)height, sizeof *field);
    check(fr_read(program, name, fr_array(FR_F32, field, width, height), &error));
    lap("download");
    write_field(path, field, width, height);
    free(field);
}

/* How a picture's units map onto the integers 0..top of a format. */
typedef struct {
    double low, gain, top;
} levels;

static levels choose_levels(const char *path, const picture *source)
{
    const double top = depth_of(path) == 16 ? UINT16_MAX : UINT8_MAX;
    if (source->scalar == FR_U8)
        return (levels){0, 1, UINT8_MAX};
    if (source->scalar == FR_U16 && top == UINT16_MAX)
        return (levels){0, 1, top};
    if (source->scalar == FR_U16) {
        note("%s holds 8 bits, so 0..%g is reduced to 0..255; .png keeps 16", path, source->white);
        return (levels){0, top / source->white, top};
    }
    /* Signed and float samples are rounded too where they fit, unless 0..1 is all that they use. */
    const range r = picture_range(source);
    if (r.low >= 0 && r.high > 2 && r.high <= top)
        return (levels){0, 1, r.high > UINT8_MAX ? UINT16_MAX : UINT8_MAX};
    return (levels){r.low, viewing_gain(path, r), UINT8_MAX};
}

/* Float alpha ends at 1, or at the white of the integers that it was made from. */
static double opaque_alpha(const picture *source)
{
    if (source->scalar != FR_F32)
        return source->white;
    double most = 0;
    for (size_t i = 0; i < (size_t)source->width * (size_t)source->height; i++)
        most = fmax(most, picture_sample(source, i, source->channels - 1));
    return most <= 1 ? 1 : most <= UINT8_MAX ? UINT8_MAX : UINT16_MAX;
}

void write_like(const char *path, const float *colours, const picture *source)
{
    if (!path)
        return;
    const bool exact = depth_of(path) == 32;
    const levels to = exact ? (levels){0} : choose_levels(path, source);
    const levels alpha = {0, to.top / opaque_alpha(source), to.top};
    const size_t pixels = (size_t)source->width * (size_t)source->height;
    float *samples = allocate(pixels, (size_t)source->channels * sizeof *samples), *next = samples;
    for (size_t i = 0; i < pixels; i++)
        for (int c = 0; c < source->channels; c++) {
            const double sample = c < source->colours ? *colours++ : picture_sample(source, i, c);
            const levels *l = c < source->colours ? &to : &alpha;
            *next++ = (float)(exact ? sample : quantise(sample, l->low, l->gain, l->top));
        }

    VipsImage *image =
        wrap(path, samples, source->width, source->height, source->channels, VIPS_FORMAT_FLOAT);
    if (!exact)
        APPLY("write", path, vips_cast, &image, to.top > UINT8_MAX ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR,
              NULL);
    save(path, image, source);
    free(samples);
}
