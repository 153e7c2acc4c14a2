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
    const size_t pixels = (size_t)p->width * (size_t)p->height, step = (pixels / SAMPLES + 1) | 1;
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

/* The picture as RGB bytes. */
static uint8_t *new_canvas(const char *path, const picture *p)
{
    const range window = viewing_window(path, p);
    const double gain = window.high > window.low ? UINT8_MAX / (window.high - window.low) : 0;
    const size_t pixels = (size_t)p->width * (size_t)p->height;
    uint8_t *canvas = allocate(pixels, 3);
    for (size_t i = 0; i < pixels; i++)
        for (int c = 0; c < 3; c++) {
            const double level = (picture_sample(p, i, p->colours < 3 ? 0 : c) - window.low) * gain + 0.5;
            canvas[3 * i + (size_t)c] = level >= UINT8_MAX ? UINT8_MAX : level > 0 ? (uint8_t)level : 0;
        }
    return canvas;
}

static void paint(uint8_t *canvas, const picture *p, int x, int y, double opacity)
{
    if (x < 0 || y < 0 || x >= p->width || y >= p->height)
        return;
    uint8_t *pixel = canvas + 3 * ((size_t)y * (size_t)p->width + (size_t)x);
    for (int c = 0; c < 3; c++)
        pixel[c] = (uint8_t)lround(pixel[c] + opacity * (ink[c] - pixel[c]));
}

void write_mask_overlay(const char *path, const picture *p, const uint8_t *mask)
{
    if (!path)
        return;
    uint8_t *canvas = new_canvas(path, p);
    for (int y = 0; y < p->height; y++)
        for (int x = 0; x < p->width; x++, mask++) {
            if (!*mask)
                continue;
            const bool outline = (x > 0 && !mask[-1]) || (x < p->width - 1 && !mask[1]) ||
                                 (y > 0 && !mask[-p->width]) || (y < p->height - 1 && !mask[p->width]);
            paint(canvas, p, x, y, outline ? 1 : 0.45);
        }
    write_bytes(path, canvas, p->width, p->height, 3);
    free(canvas);
}

void write_point_overlay(const char *path, const picture *p, const int32_t *points, size_t count)
{
    if (!path)
        return;
    uint8_t *canvas = new_canvas(path, p);
    const int radius = 3 + (p->width < p->height ? p->width : p->height) / 600;
    for (size_t i = 0; i < count; i++)
        for (int dy = -radius; dy <= radius; dy++)
            for (int dx = -radius; dx <= radius; dx++)
                if (lround(hypot(dx, dy)) == radius)
                    paint(canvas, p, points[2 * i] + dx, points[2 * i + 1] + dy, 1);
    write_bytes(path, canvas, p->width, p->height, 3);
    free(canvas);
}
