/* Looking at a picture in memory, and handing it to a graph. */
#include "picture.h"

#include "report.h"

#include <glib.h>
#include <math.h>

fr_array picture_channel(const picture *p, int channel)
{
    const size_t size = fr_type_size(p->scalar);
    fr_array array =
        *fr_array(p->scalar, (const char *)p->data + (size_t)channel * size, p->width, p->height);
    array.stride[0] = (int64_t)size * p->channels;
    array.stride[1] = array.stride[0] * p->width;
    return array;
}

double picture_sample(const picture *p, size_t pixel, int channel)
{
    const size_t i = pixel * (size_t)p->channels + (size_t)channel;
    switch (p->scalar) {
    case FR_U8:
        return ((const uint8_t *)p->data)[i];
    case FR_I8:
        return ((const int8_t *)p->data)[i];
    case FR_U16:
        return ((const uint16_t *)p->data)[i];
    case FR_I16:
        return ((const int16_t *)p->data)[i];
    case FR_U32:
        return ((const uint32_t *)p->data)[i];
    case FR_I32:
        return ((const int32_t *)p->data)[i];
    default:
        return ((const float *)p->data)[i];
    }
}

range picture_range(const picture *p)
{
    range r = {INFINITY, -INFINITY};
    for (size_t i = 0; i < (size_t)p->width * (size_t)p->height; i++)
        for (int c = 0; c < p->colours; c++) {
            const double sample = picture_sample(p, i, c);
            if (isfinite(sample))
                r = (range){MIN(r.low, sample), MAX(r.high, sample)};
        }
    return r.low <= r.high ? r : (range){0, 0};
}

/* A stream for each colour keeps a large 16-bit or float picture within a device's limit on one buffer. */
static const char *const planes[] = {"red", "green", "blue"};

fr_value grey_input(fr_graph *graph, const picture *p, const fr_grey_desc *desc)
{
    if (p->colours < 3)
        return fr_grey(graph, fr_input(graph, "picture", p->scalar, 2), desc);
    fr_value rgb[3];
    for (int c = 0; c < 3; c++)
        rgb[c] = fr_input(graph, planes[c], p->scalar, 2);
    return fr_grey_planes(graph, rgb[0], rgb[1], rgb[2], desc);
}

void write_grey_input(fr_program *program, const picture *p)
{
    for (int c = 0; c < (p->colours < 3 ? 1 : 3); c++) {
        const fr_array channel = picture_channel(p, c);
        check(fr_write(program, p->colours < 3 ? "picture" : planes[c], &channel, &error));
    }
}

double kappa_or_default(double given, const picture *p)
{
    if (given > 0)
        return given;
    const range r = picture_range(p);
    const double kappa = r.high > r.low ? (r.high - r.low) / 10 : 1;
    note("using --kappa %g, for values from %g to %g", kappa, r.low, r.high);
    return kappa;
}

void require_inside(const picture *p, const char *what, point at)
{
    if (at.x >= p->width || at.y >= p->height)
        fail_usage("%s %d,%d is outside the image, which is %d x %d", what, at.x, at.y, p->width, p->height);
}

void require_finite(const picture *p, const char *what)
{
    const size_t width = (size_t)p->width;
    for (size_t i = 0; i < width * (size_t)p->height; i++)
        for (int c = 0; c < p->colours; c++)
            if (!isfinite(picture_sample(p, i, c)))
                fail("%s has a NaN or an infinity at %zu,%zu", what, i % width, i / width);
}
