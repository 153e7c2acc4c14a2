/* Results drawn over the picture that they come from. */
#include "overlay.h"

#include "report.h"

#include <math.h>
#include <stdlib.h>

static const uint8_t ink[3] = {255, 64, 32};

static int by_value(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* A scan uses a small part of its 16 bits, and a few outliers must not darken the rest of it. */
static range viewing_window(const char *path, const picture *p)
{
    if (p->scalar == FR_U8)
        return (range){0, p->white};

    enum { SAMPLES = 1 << 16, OUTLIER_IN = 200 };
    const size_t pixels = picture_pixels(p), step = (pixels / SAMPLES + 1) | 1;
    double *sorted = allocate(SAMPLES, sizeof *sorted);
    size_t count = 0;
    for (size_t i = 0; i < pixels; i += step) {
        const double sample = picture_sample(p, i, (int)(count % (size_t)p->colours));
        if (isfinite(sample))
            sorted[count++] = sample;
    }
    qsort(sorted, count, sizeof *sorted, by_value);
    range window = {sorted[count / OUTLIER_IN], count ? sorted[count - 1 - count / OUTLIER_IN] : 0};
    free(sorted);
    if (window.high <= window.low)
        window = picture_range(p);
    note("%s is windowed from %g (black) to %g (white)", path, window.low, window.high);
    return window;
}

/* One slice of the picture as RGB bytes. */
static picture new_canvas(const char *path, const picture *p, int z)
{
    const range window = viewing_window(path, p);
    const double gain = window.high > window.low ? UINT8_MAX / (window.high - window.low) : 0;
    const picture canvas = new_picture(
        &(picture){.width = p->width, .height = p->height, .depth = 1, .channels = 3, .colours = 3}, FR_U8);
    const size_t first = picture_index(p, (point){.z = z});
    uint8_t *next = canvas.data;
    for (size_t i = first; i < first + picture_pixels(&canvas); i++)
        for (int c = 0; c < 3; c++) {
            const double level = (picture_sample(p, i, p->colours < 3 ? 0 : c) - window.low) * gain + 0.5;
            *next++ = level >= UINT8_MAX ? UINT8_MAX : level > 0 ? (uint8_t)level : 0;
        }
    return canvas;
}

static void paint(const picture *canvas, int x, int y, double opacity)
{
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height)
        return;
    uint8_t *pixel = (uint8_t *)canvas->data + 3 * picture_index(canvas, (point){.x = x, .y = y});
    for (int c = 0; c < 3; c++)
        pixel[c] = (uint8_t)lround(pixel[c] + opacity * (ink[c] - pixel[c]));
}

void write_mask_overlay(const char *path, const picture *p, const picture *mask, int z)
{
    if (!path)
        return;
    picture canvas = new_canvas(path, p, z);
    const uint8_t *marked = (const uint8_t *)mask->data + picture_index(mask, (point){.z = z});
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++, marked++) {
            if (!*marked)
                continue;
            const bool outline = (x > 0 && !marked[-1]) || (x < p->width - 1 && !marked[1]) ||
                                 (y > 0 && !marked[-p->width]) || (y < p->height - 1 && !marked[p->width]);
            paint(&canvas, x, y, outline ? 1 : 0.45);
        }
    write_picture(path, &canvas, &canvas);
    free_picture(&canvas);
}

void write_point_overlay(const char *path, const picture *p, const int32_t *points, size_t count)
{
    if (!path)
        return;
    picture canvas = new_canvas(path, p, 0);
    const int radius = 3 + (p->width < p->height ? p->width : p->height) / 600;
    for (size_t i = 0; i < count; i++)
        for (int dy = -radius; dy <= radius; dy++)
            for (int dx = -radius; dx <= radius; dx++)
                if (lround(hypot(dx, dy)) == radius)
                    paint(&canvas, points[2 * i] + dx, points[2 * i + 1] + dy, 1);
    write_picture(path, &canvas, &canvas);
    free_picture(&canvas);
}
