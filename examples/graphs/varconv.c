/* A spatially varying convolution: one kernel whose three outputs share the work of making each tap. */
#include "graphs.h"
#include "varconv.glsl.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Polynomials take positions in this many pixels, so that high powers stay within a float's range. */
enum { UNIT = 1024 };

/* The kernel in floats, scaled so that a user's units cannot overflow them. */
typedef struct {
    float basis[MOST_KERNEL_VALUES];
    /* By power of y and of x: each basis's weight, the kernel's sum, and a bound on the terms of that sum. */
    float polynomials[MOST_KERNEL_BASES + 2][MOST_KERNEL_ORDER + 1][MOST_KERNEL_ORDER + 1];
    int order;
} tables;

typedef struct {
    double peak, sum, magnitude;
} summary;

static summary summarise(const double *values, int count)
{
    summary s = {0};
    for (int i = 0; i < count; i++)
        s = (summary){fmax(s.peak, fabs(values[i])), s.sum + values[i], s.magnitude + fabs(values[i])};
    return s;
}

static void fill_tables(tables *t, const varying_kernel *k)
{
    const int taps = k->width * k->height;
    summary bases[MOST_KERNEL_BASES];
    double scale = 0;
    for (int n = 0; n < k->bases; n++) {
        bases[n] = summarise(k->basis + n * taps, taps);
        scale = fmax(scale, bases[n].peak * summarise(k->coefficients + n * k->terms, k->terms).peak);
        /* Only an exact 0 skips a tap, so a Gaussian's far tail must not become one. */
        for (int i = n * taps; i < (n + 1) * taps; i++)
            if (k->basis[i])
                t->basis[i] = (float)copysign(fmax(fabs(k->basis[i]) / bases[n].peak, 1e-18), k->basis[i]);
    }

    for (int term = 0, i = 0, j = 0; term < k->terms && scale > 0; term++) {
        double sum = 0, bound = 0;
        for (int n = 0; n < k->bases; n++) {
            const double c = k->coefficients[n * k->terms + term] / scale * pow(UNIT, i + j);
            t->polynomials[n][j][i] = (float)(c * bases[n].peak);
            sum += c * bases[n].sum;
            bound += fabs(c) * bases[n].magnitude;
        }
        t->polynomials[k->bases][j][i] = (float)sum;
        t->polynomials[k->bases + 1][j][i] = (float)bound;
        t->order = i + j;
        j = i ? j + 1 : 0;
        i = i ? i - 1 : t->order + 1;
    }
}

static fr_operand taps_of(const char *name, fr_value plane, const varying_kernel *k)
{
    const fr_operand row =
        fr_with_reach(fr_stencil(name, plane, 0), FR_AXIS_X, -(k->width / 2), (k->width - 1) / 2);
    return fr_with_reach(row, FR_AXIS_Y, -(k->height / 2), (k->height - 1) / 2);
}

exposure convolve_varying(fr_graph *g, exposure in, const varying_kernel *kernel, fr_value *unsound)
{
    tables *t = calloc(1, sizeof *t);
    if (!t)
        return (exposure){.image = fr_graph_fail(FR_HERE, g, "out of memory")};
    fill_tables(t, kernel);
    fr_array *corner = fr_array(FR_F32, t->polynomials, t->order + 1, t->order + 1, kernel->bases + 2);
    corner->stride[1] = sizeof **t->polynomials;
    corner->stride[2] = sizeof *t->polynomials;
    const fr_value coefficient = fr_constant(g, corner);
    const fr_value basis =
        fr_constant(g, fr_array(FR_F32, t->basis, kernel->width, kernel->height, kernel->bases));
    char macros[256];
    snprintf(macros, sizeof macros,
             "#define WIDTH %d\n#define HEIGHT %d\n#define BASES %d\n#define ORDER %d\n#define UNIT %d.0\n",
             kernel->width, kernel->height, kernel->bases, t->order, UNIT);
    free(t);

    /* A plane that is missing has a stand-in, and nothing computes an output that nothing reads. */
    const fr_value mask = in.mask.id ? in.mask : fr_convert(g, in.image, FR_U8);
    const fr_value variance = in.variance.id ? in.variance : in.image;
    exposure out = {0};
    fr_map(g, fr_kernel_desc(.name = "convolve",
                             FR_INPUTS(taps_of("I", in.image, kernel), taps_of("M", mask, kernel),
                                       taps_of("V", variance, kernel), fr_gather("basis", basis),
                                       fr_gather("coefficient", coefficient),
                                       fr_point("nothing", fr_float(g, NAN))),
                             FR_OUTPUTS(fr_out_to("image", FR_F32, &out.image),
                                        fr_out_to("mask", fr_type_of(g, mask), &out.mask),
                                        fr_out_to("variance", FR_F32, &out.variance),
                                        fr_out_to("unsound", FR_U8, unsound)),
                             .helpers = macros, .glsl = varconv_glsl));
    return out;
}

varying_kernel default_varying_kernel(void)
{
    enum { REACH = 5, SIDE = 2 * REACH + 1, BASES = 5, TERMS = 10 };
    static const struct {
        double sx, sy, angle;
    } shapes[BASES] = {{2, 2, 0}, {0.5, 4, 0}, {0.5, 4, 3.14159 / 4}, {0.5, 4, 3.14159 / 2}, {4, 4, 0}};
    static const double row[TERMS] = {0.1, 0.002, 0.003, 0.4, 0.5, 0.6, 0.0007, 0.0008, 0.0009, 0.00011};
    static double basis[BASES * SIDE * SIDE], coefficients[BASES * TERMS];

    double *tap = basis;
    for (int n = 0; n < BASES; n++) {
        const double sx = shapes[n].sx, sy = shapes[n].sy, c = cos(shapes[n].angle), s = sin(shapes[n].angle);
        for (int j = -REACH; j <= REACH; j++)
            for (int i = -REACH; i <= REACH; i++) {
                const double u = (i * c + j * s) / sx, v = (j * c - i * s) / sy;
                *tap++ = exp(-(u * u + v * v) / 2) / (2 * acos(-1) * sx * sy);
            }
        for (int term = 0; term < TERMS; term++)
            coefficients[n * TERMS + term] = n + row[term];
    }
    return (varying_kernel){SIDE, SIDE, BASES, TERMS, basis, coefficients};
}
