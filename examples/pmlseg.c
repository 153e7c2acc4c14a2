/* Seeded Perona-Malik segmentation (Sherbondy, Houston and Napel, 2003): loops, and stages chained in a
 * graph. */
#include "common/tool.h"
#include "pmlseg_classic.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static struct {
    const char *field, *mask, *overlay;
    point *seeds;
    int seed_count, iterations, smooth;
    double kappa, lambda, low, high, until, threshold;
} s = {.iterations = -1, .lambda = 0.2, .low = -INFINITY, .high = INFINITY, .until = -1, .threshold = 0.001};

static fr_graph *segmentation_graph(const picture *p)
{
    fr_graph *g = fr_graph_create("pmlseg");
    fr_diffusion_desc *diffusion = fr_diffusion_desc(.kappa = fr_param(g, "kappa", FR_F32));
    diffusion->rate = fr_param(g, "rate", FR_F32);

    fr_value image = grey_input(g, p, NULL);
    if (s.smooth) {
        diffusion->steps = fr_int(g, s.smooth);
        image = fr_smooth(g, image, diffusion);
    }

    diffusion->steps = fr_param(g, "steps", FR_I32);
    diffusion->low = fr_param(g, "low", FR_F32);
    diffusion->high = fr_param(g, "high", FR_F32);
    fr_output(g, "field", fr_spread(g, image, fr_input(g, "start", FR_F32, 2), diffusion));

    /* The image that the limits apply to exists only on the device, so the seeds' values come from there. */
    const fr_value seeds = fr_input(g, "seeds", FR_VEC(FR_I32, 2), 1);
    fr_output(
        g, "levels",
        fr_map(g, fr_kernel_desc(.name = "levels", FR_INPUTS(fr_gather("I", image), fr_point("seed", seeds)),
                                 FR_OUTPUTS(fr_out("level", FR_F32)), .glsl = "level = I(seed);")));
    return g;
}

/* A field that is 1 at the seeds. */
static float *plant_seeds(const picture *p)
{
    float *field = allocate((size_t)p->width * (size_t)p->height, sizeof *field);
    for (const point *seed = s.seeds; seed < s.seeds + s.seed_count; seed++) {
        require_inside(p, "--seed", *seed);
        field[(size_t)seed->y * (size_t)p->width + (size_t)seed->x] = 1;
    }
    return field;
}

/* A run of no steps finds a seed that would die at once, before the long work. */
static void check_seed_levels(fr_program *program)
{
    float *levels = allocate((size_t)s.seed_count, sizeof *levels);
    check(fr_set(program, "steps", 0, &error));
    run(program);
    check(fr_read(program, "levels", fr_array(FR_F32, levels, s.seed_count), &error));
    for (int i = 0; i < s.seed_count; i++)
        if (!(levels[i] >= (float)s.low && levels[i] < (float)s.high))
            fail_usage("--seed %d,%d has the value %g, outside --low and --high, [%g, %g)", s.seeds[i].x,
                       s.seeds[i].y, levels[i], s.low, s.high);
    free(levels);
    lap("check seeds");
}

static void write_results(const picture *p, const float *field)
{
    const size_t pixels = (size_t)p->width * (size_t)p->height;
    float peak = 0;
    for (size_t i = 0; i < pixels; i++)
        peak = MAX(peak, field[i]);
    uint8_t *mask = allocate(pixels, 1);
    size_t marked = 0;
    for (size_t i = 0; i < pixels; i++) {
        mask[i] = field[i] > s.threshold * peak ? UINT8_MAX : 0;
        marked += mask[i] != 0;
    }
    write_field(s.field, field, p->width, p->height);
    write_bytes(s.mask, mask, p->width, p->height, 1);
    write_mask_overlay(s.overlay, p, mask);
    printf("%zu of %zu pixels marked\n", marked, pixels);
    free(mask);
}

static void segment(const char *input)
{
    reserve_picture(s.field);
    reserve_picture(s.mask);
    reserve_picture(s.overlay);
    picture p = read_picture(input);
    float *field = plant_seeds(&p);
    fr_program *program = compile(segmentation_graph(&p));

    check(fr_set(program, "kappa", kappa_or_default(s.kappa, &p), &error));
    check(fr_set(program, "rate", s.lambda, &error));
    check(fr_set(program, "low", s.low, &error));
    check(fr_set(program, "high", s.high, &error));
    write_grey_input(program, &p);
    check(fr_write(program, "start", fr_array(FR_F32, field, p.width, p.height), &error));
    check(fr_write(program, "seeds", fr_array(FR_VEC(FR_I32, 2), s.seeds, s.seed_count), &error));
    lap("upload");
    check_seed_levels(program);

    check(fr_set(program, "steps", s.iterations, &error));
    run(program);
    lap("run");
    check(fr_read(program, "field", fr_array(FR_F32, field, p.width, p.height), &error));
    lap("download");

    write_results(&p, field);
    finish(program);
    free(field);
    free_picture(&p);
}

static void add_seed(const char *text)
{
    s.seeds = g_renew(point, s.seeds, s.seed_count + 1);
    s.seeds[s.seed_count++] = parse_point("--seed", text);
}

static const option options[] = {
    {"seed", "X,Y", "a pixel to grow from, counted from the top left; may be repeated", .each = add_seed},
    {"iterations", "N", "the number of steps (1000)", .whole = &s.iterations, .most = MOST_STEPS},
    {"kappa", "K", "the contrast of an edge, or inf (a tenth of the image's range)", .number = &s.kappa,
     .least = FLT_MIN, .most = INFINITY},
    {"lambda", "L", "the rate, which is stable up to 0.25 (0.2)", .number = &s.lambda, .most = 0.25},
    {"low", "A", "leave out pixels below A", .number = &s.low, .least = -INFINITY, .most = INFINITY},
    {"high", "B", "leave out pixels from B up", .number = &s.high, .least = -INFINITY, .most = INFINITY},
    {"smooth", "N", "first denoise the image for N steps (0)", .whole = &s.smooth, .most = MOST_STEPS},
    {"threshold", "T", "mark where the field is above T times its peak (0.001)", .number = &s.threshold,
     .most = 1},
    {"output", "FIELD", "write the field; .tif keeps the values", 'o', .text = &s.field},
    {"mask", "FILE", "write 255 where marked, and 0 elsewhere", .text = &s.mask},
    {"overlay", "FILE", "write the image with the marked region tinted", .text = &s.overlay},
    {0},
};

static const command tool = {
    "pmlseg",
    "usage: pmlseg IMAGE --seed X,Y... [options]\n"
    "       pmlseg WIDTH HEIGHT ITERATIONS\n\n"
    "Grows a region from seeds up to the edges in a picture.\n"
    "The second form checks itself and then times a random image.\n",
    options,
};

int main(int argc, char **argv)
{
    const operands given = parse_command(&tool, argc, argv);
    if (given.count == 3 && !s.seed_count) {
        if (given.first_option)
            fail_usage("--%s needs an IMAGE, and not WIDTH HEIGHT ITERATIONS", given.first_option);
        const int width = parse_whole("WIDTH", given.text[0], 1, INT32_MAX);
        const int height = parse_whole("HEIGHT", given.text[1], 1, INT32_MAX);
        run_classic(width, height, parse_whole("ITERATIONS", given.text[2], 1, MOST_STEPS));
        return 0;
    }

    const char *input = only_operand(given, "IMAGE");
    if (!s.seed_count)
        fail_usage("--seed is missing: give at least one X,Y to grow from");
    if (s.low >= s.high)
        fail_usage("--low %g must be below --high %g", s.low, s.high);
    if (s.iterations < 0)
        s.iterations = 1000;
    segment(input);
    g_free(s.seeds);
    return 0;
}
