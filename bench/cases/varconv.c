/* A spatially varying convolution of an exposure's image, mask and variance. */
#include "bench.h"
#include "graphs.h"

#include "varconv.glsl.h"

enum { CHANNELS = 3, REACH = 5, SIDE = 2 * REACH + 1, TAPS = SIDE * SIDE, BASES = 5, TERMS = 10 };

static void graph(fr_graph *g, const problem *p)
{
    (void)p;
    const varying_kernel kernel = default_varying_kernel();
    exposure in;
    in.image = fr_input(g, "image", FR_F32, 2);
    in.mask = fr_input(g, "mask", FR_I32, 2);
    in.variance = fr_input(g, "variance", FR_F32, 2);
    const exposure out = convolve_varying(g, in, &kernel, NULL);
    fr_output(g, "new_image", out.image);
    fr_output(g, "new_mask", out.mask);
    fr_output(g, "new_variance", out.variance);
}

/* Normalised. No tap of the default kernel is 0. */
static void taps_at(const varying_kernel *kernel, double x, double y, double taps[TAPS])
{
    const double term[TERMS] = {1, x, y, x * x, x * y, y * y, x * x * x, x * x * y, x * y * y, y * y * y};
    double total = 0;
    for (int n = 0; n < BASES; n++) {
        double weight = 0;
        for (int t = 0; t < TERMS; t++)
            weight += kernel->coefficients[n * TERMS + t] * term[t];
        for (int i = 0; i < TAPS; i++)
            taps[i] = (n ? taps[i] : 0) + weight * kernel->basis[n * TAPS + i];
    }
    for (int i = 0; i < TAPS; i++)
        total += taps[i];
    for (int i = 0; i < TAPS; i++)
        taps[i] /= total;
}

static void solve(problem *p)
{
    const int width = (int)p->shape.size[0], height = (int)p->shape.size[1];
    const size_t count = elements_in(p->shape);
    const float *image = random_floats(count, 8), *variance = random_floats(count, 9);
    float *new_image = new_memory(count, sizeof(float)), *new_variance = new_memory(count, sizeof(float));
    int32_t *mask = new_memory(count, sizeof *mask), *new_mask = new_memory(count, sizeof *mask);
    for (size_t i = 0; i < count; i++)
        mask[i] = image[i] < 0.01F ? 1 << (int)(12 * variance[i]) : 0;

    const varying_kernel kernel = default_varying_kernel();
    for (int y = 0; y < height; y++) {
        for (int x = 0, to = y * width; x < width && is_checked_row(p, y); x++, to++) {
            double taps[TAPS];
            taps_at(&kernel, x, y, taps);
            for (int i = 0; i < TAPS; i++) {
                const int from =
                    clamp_to(y + i / SIDE - REACH, height) * width + clamp_to(x + i % SIDE - REACH, width);
                new_image[to] += (float)(taps[i] * image[from]);
                new_variance[to] += (float)(taps[i] * taps[i] * variance[from]);
                new_mask[to] |= mask[from];
            }
        }
    }
    p->inputs[0] = (plane){"image", FR_F32, image};
    p->inputs[1] = (plane){"mask", FR_I32, mask};
    p->inputs[2] = (plane){"variance", FR_F32, variance};
    p->answers[0] = (plane){"new_image", FR_F32, new_image};
    p->answers[1] = (plane){"new_mask", FR_I32, new_mask};
    p->answers[2] = (plane){"new_variance", FR_F32, new_variance};
}

static contestant *enter_direct(const problem *p)
{
    if (!settings.wanted[NAIVE])
        return NULL;
    const varying_kernel kernel = default_varying_kernel();
    float table[BASES * (TAPS + TERMS)];
    for (int i = 0; i < COUNT_OF(table); i++)
        table[i] = (float)(i < BASES * TAPS ? kernel.basis[i] : kernel.coefficients[i - BASES * TAPS]);
    fr_stream *streams[2 * CHANNELS + 2] = {[2 * CHANNELS] =
                                                new_stream(FR_F32, table, fr_shape(COUNT_OF(table)))};
    for (int i = 0; i < CHANNELS; i++) {
        streams[i] = p->streams[i];
        streams[CHANNELS + i] = new_stream(p->answers[i].type, NULL, p->shape);
    }
    const uint32_t width = (uint32_t)p->shape.size[0], height = (uint32_t)p->shape.size[1];
    const char *const macros[] = {"WIDTH", new_text("%u", width), "HEIGHT", new_text("%u", height), NULL};
    recording *list = new_dispatch(new_pipeline(varconv_glsl, macros, "sssssss"), streams, (width + 31) / 32,
                                   (height + 3) / 4);
    run_recording(list);
    check_streams(p, streams + CHANNELS, p->leeway);
    return enter((contestant){"direct shader", run_recording, list});
}

static void compete(const problem *p)
{
    const contestant *freshet = enter_freshet(p);
    at_least(enter_direct(p), freshet, 4);
    enter_compilers(p, freshet, 1, NULL);
}

const problem varconv_case = {
    "a varying 11 x 11 convolution of three planes",
    {2, {2048, 1489}},
    .leeway = {1e-5, .row_step = 61},
    .graph = graph,
    .solve = solve,
    .compete = compete,
};
