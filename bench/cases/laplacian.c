/* The local Laplacian filter: a pyramid for each of several intensities, from which each pixel of each level
 * picks by its own intensity. The pyramids are written as convolutions and views. */
#include "answers.h"

#include <math.h>

enum {
    LEVELS = 8,
    INTENSITIES = 8,
    RESOLUTION = 256, /* entries of the remapping table from one intensity to the next */
    TABLE_CENTRE = RESOLUTION * INTENSITIES,
    TABLE_SIZE = 2 * TABLE_CENTRE,
};

static const float *remapping_table(void)
{
    float *table = new_memory(TABLE_SIZE, sizeof *table);
    for (int i = 0; i < TABLE_SIZE; i++) {
        const float x = (float)(i - TABLE_CENTRE) / RESOLUTION;
        table[i] = x * expf(-x * x / 2) / (INTENSITIES - 1);
    }
    return table;
}

/* ---- The graph ---- */

/* The size along z, or the null value that ends the sizes of a picture. */
static fr_value depth_of(fr_graph *g, fr_value v)
{
    return fr_rank_of(g, v) == 3 ? fr_int(g, INTENSITIES) : (fr_value){0};
}

static fr_value halve_axis(fr_graph *g, fr_value v, int axis)
{
    static const double taps[] = {0.125, 0.375, 0.375, 0.125};
    fr_value size[] = {fr_size_of(g, v, 0), fr_size_of(g, v, 1)};
    size[axis] = fr_extent(g, size[axis], FR_CEIL_DIV, fr_int(g, 2));
    return fr_view(g, fr_convolve_axis(g, v, axis, taps, COUNT_OF(taps)),
                   fr_view_desc(.size = {size[0], size[1], depth_of(g, v)},
                                FR_AXES({.scale = fr_int(g, 2 - axis)}, {.scale = fr_int(g, 1 + axis)})));
}

static fr_value down(fr_graph *g, fr_value v)
{
    return halve_axis(g, halve_axis(g, v, 1), 0);
}

static fr_value up(fr_graph *g, fr_value v, fr_value like)
{
    static const double taps[] = {0.25, 0.5, 0.25};
    v = fr_view(g, v,
                fr_view_desc(.size = {fr_size_of(g, like, 0), fr_size_of(g, like, 1), depth_of(g, v)},
                             FR_AXES({.divisor = fr_int(g, 2)}, {.divisor = fr_int(g, 2)})));
    for (int axis = 0; axis < 2; axis++)
        v = fr_convolve_axis(g, v, axis, taps, COUNT_OF(taps));
    return v;
}

static fr_value pick(fr_graph *g, fr_value picture, fr_value details)
{
    return fr_map(
        g, fr_kernel_desc(.name = "pick", FR_INPUTS(fr_point("v", picture), fr_gather("L", details)),
                          FR_OUTPUTS(fr_out("o", FR_F32)),
                          .glsl = "float l = v * 7.0;\n"
                                  "int k = clamp(int(l), 0, 6);\n"
                                  "o = mix(L(ivec3(fr_pos, k)), L(ivec3(fr_pos, k + 1)), l - float(k));"));
}

static void graph(fr_graph *g, const problem *p)
{
    (void)p;
    fr_value picture[LEVELS] = {fr_input(g, "image", FR_F32, 2)}, remapped[LEVELS];
    /* An input and not a constant, since --compile-only runs on devices that have no memory to upload to. */
    const fr_value table = fr_input(g, "table", FR_F32, 1);
    remapped[0] = fr_formula(g, FR_F32, "v + table(int(v * 1792.0) - 256 * fr_pos.z + 2048)",
                             fr_point("v", fr_broadcast(g, picture[0], 2, fr_int(g, INTENSITIES))),
                             fr_gather("table", table));
    for (int j = 1; j < LEVELS; j++) {
        remapped[j] = down(g, remapped[j - 1]);
        picture[j] = down(g, picture[j - 1]);
    }
    fr_value result = pick(g, picture[LEVELS - 1], remapped[LEVELS - 1]);
    for (int j = LEVELS - 2; j >= 0; j--) {
        const fr_value details = fr_formula(g, FR_F32, "a - b", fr_point("a", remapped[j]),
                                            fr_point("b", up(g, remapped[j + 1], remapped[j])));
        const fr_value picked = pick(g, picture[j], details);
        result = fr_formula(g, FR_F32, "a + b", fr_point("a", picked), fr_point("b", up(g, result, picked)));
    }
    fr_output(g, "result", result);
}

/* ---- Plain C ---- */

typedef struct {
    int width, height, count;
    float *picture, *result;
    float *remapped; /* a plane for each intensity */
} level;

typedef struct {
    level levels[LEVELS];
    const float *table;
    float *row; /* with a border of one element before it and two after */
} pyramid;

VECTORISED static void halve(const level *fine, const level *coarse, const float *restrict from,
                             float *restrict to, float *restrict row)
{
    const int width = fine->width, half = coarse->width;
    for (int y = 0; y < coarse->height; y++) {
        const float *taps[4];
        for (int j = 0; j < 4; j++)
            taps[j] = from + clamp_to(2 * y + j - 1, fine->height) * width;
        for (int x = 0; x < width; x++)
            row[x + 1] = (taps[0][x] + 3 * (taps[1][x] + taps[2][x]) + taps[3][x]) * 0.125F;
        row[0] = row[1];
        row[width + 1] = row[width + 2] = row[width];
        for (int x = 0; x < half; x++)
            to[y * half + x] = (row[2 * x] + 3 * (row[2 * x + 1] + row[2 * x + 2]) + row[2 * x + 3]) * 0.125F;
    }
}

/* A plane of the coarse level, interpolated at a position of the level below it. */
static inline float enlarged(const level *coarse, const float *from, int x, int y)
{
    const int x0 = x / 2, x1 = clamp_to(x0 - 1 + 2 * (x & 1), coarse->width);
    const float *near = from + y / 2 * coarse->width;
    const float *far = from + clamp_to(y / 2 - 1 + 2 * (y & 1), coarse->height) * coarse->width;
    return 0.75F * (0.75F * near[x0] + 0.25F * near[x1]) + 0.25F * (0.75F * far[x0] + 0.25F * far[x1]);
}

VECTORISED static void remap(const level *top, const float *restrict table)
{
    const int count = top->count;
    const float *restrict image = top->picture;
    float *restrict remapped = top->remapped;
    for (int k = 0; k < INTENSITIES; k++)
        for (int i = 0; i < count; i++)
            remapped[k * count + i] =
                image[i] +
                table[(int)(image[i] * (RESOLUTION * (INTENSITIES - 1))) - RESOLUTION * k + TABLE_CENTRE];
}

/* `coarse` is NULL for the last level. */
VECTORISED static void collapse(const level *fine, const level *coarse)
{
    for (int y = 0; y < fine->height; y++) {
        for (int x = 0; x < fine->width; x++) {
            const int i = y * fine->width + x;
            const float intensity = fine->picture[i] * (INTENSITIES - 1);
            const int k = clamp_to((int)intensity, INTENSITIES - 1);
            float below = fine->remapped[k * fine->count + i],
                  above = fine->remapped[(k + 1) * fine->count + i];
            float base = 0;
            if (coarse) {
                below -= enlarged(coarse, coarse->remapped + k * coarse->count, x, y);
                above -= enlarged(coarse, coarse->remapped + (k + 1) * coarse->count, x, y);
                base = enlarged(coarse, coarse->result, x, y);
            }
            fine->result[i] = base + below + (intensity - (float)k) * (above - below);
        }
    }
}

static void filter(void *job)
{
    const pyramid *all = job;
    const level *last = &all->levels[LEVELS - 1];
    remap(all->levels, all->table);
    for (const level *l = all->levels; l < last; l++) {
        const level *next = l + 1;
        halve(l, next, l->picture, next->picture, all->row);
        for (int k = 0; k < INTENSITIES; k++)
            halve(l, next, l->remapped + k * l->count, next->remapped + k * next->count, all->row);
    }
    collapse(last, NULL);
    for (int j = LEVELS - 2; j >= 0; j--)
        collapse(&all->levels[j], &all->levels[j + 1]);
}

/* Neighbouring pixels mostly pick the same intensities, as they do in a photograph. */
static void paint(const level *top)
{
    const float *noise = random_floats((size_t)top->count, 9);
    for (int y = 0, i = 0; y < top->height; y++)
        for (int x = 0; x < top->width; x++, i++)
            top->picture[i] = (float)(0.45 + 0.2 * sin(0.031 * x + 2 * sin(0.017 * y)) * cos(0.043 * y) +
                                      0.15 * tanh(8 * sin(0.011 * x + 0.007 * y)) + 0.05 * noise[i]);
}

static void solve(problem *p)
{
    int width = (int)p->shape.size[0], height = (int)p->shape.size[1];
    pyramid *all = new_memory(1, sizeof *all);
    all->table = remapping_table();
    all->row = new_memory((size_t)width + 3, sizeof(float));
    for (int j = 0; j < LEVELS; j++, width = (width + 1) / 2, height = (height + 1) / 2) {
        const size_t count = (size_t)width * (size_t)height;
        all->levels[j] = (level){width,
                                 height,
                                 (int)count,
                                 new_memory(count, sizeof(float)),
                                 new_memory(count, sizeof(float)),
                                 new_memory(INTENSITIES * count, sizeof(float))};
    }
    paint(all->levels);
    solve_by_plain_loop(p, filter, all);
    p->inputs[0] = (plane){"image", FR_F32, all->levels[0].picture};
    p->inputs[1] = (plane){"table", FR_F32, all->table, TABLE_SIZE, {1, {TABLE_SIZE}}};
    p->answers[0] = (plane){"result", FR_F32, all->levels[0].result};
}

static void compete(const problem *p)
{
    const fr_stats *stats = fr_program_stats(enter_against_plain_loop(p, 3)->subject);
    report_figure("shaders", (double)stats->shaders, AT_MOST, 16);
    report_figure("peak memory beyond the input and output, MB", (double)stats->scratch_bytes / 1e6, AT_MOST,
                  70);
}

const problem laplacian_case = {
    "a local Laplacian filter with 8 levels and 8 intensities",
    {2, {1536, 1024}},
    .leeway = {1e-4},
    .graph = graph,
    .solve = solve,
    .compete = compete,
};
