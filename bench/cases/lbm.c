/* Lattice Boltzmann flow past a cylinder, with periodic borders. The nine directions are either nine values
 * or the third axis of one. */
#include "answers.h"

#include "lbm.glsl.h"
#include "lbm_step.glsl.h"

#include <math.h>
#include <string.h>

enum { DIRECTIONS = 9 };

static const int velocity_x[DIRECTIONS] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
static const int velocity_y[DIRECTIONS] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[DIRECTIONS] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const float weight[DIRECTIONS] = {4.F / 9,  1.F / 9,  1.F / 9,  1.F / 9, 1.F / 9,
                                         1.F / 36, 1.F / 36, 1.F / 36, 1.F / 36};

static void graph_of_planes(fr_graph *g, const problem *p)
{
    (void)p;
    const fr_value wall = fr_input(g, "wall", FR_U8, 2), all = fr_input(g, "f", FR_F32, 3);
    fr_value now[DIRECTIONS], next[DIRECTIONS];
    for (int k = 0; k < DIRECTIONS; k++)
        now[k] = fr_slice(g, all, 2, fr_int(g, k));
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_U32)));
    fr_operand inputs[DIRECTIONS + 1];
    fr_result outputs[DIRECTIONS];
    for (int k = 0; k < DIRECTIONS; k++) {
        now[k] = fr_loop_state(g, loop, now[k]);
        inputs[k] = fr_with_border(fr_stencil(new_text("f%d", k), now[k], 1, 1), FR_WRAP);
        outputs[k] = fr_out_to(new_text("o%d", k), FR_F32, &next[k]);
    }
    inputs[DIRECTIONS] = fr_point("wall", wall);
    fr_map(g, fr_kernel_desc(.name = "step", .inputs = {inputs, COUNT_OF(inputs), sizeof *inputs},
                             .outputs = {outputs, COUNT_OF(outputs), sizeof *outputs}, .helpers = lbm_glsl,
                             .glsl = lbm_step_glsl));
    for (int k = 0; k < DIRECTIONS; k++)
        fr_loop_next(g, now[k], next[k]);
    fr_loop_end(g, loop);
    for (int k = 0; k < DIRECTIONS; k++)
        fr_output(g, new_text("o%d", k), fr_loop_result(g, now[k]));
}

static void graph_of_volume(fr_graph *g, const problem *p)
{
    (void)p;
    const fr_value wall = fr_input(g, "wall", FR_U8, 2), all = fr_input(g, "f", FR_F32, 3);
    const fr_value nine = fr_int(g, DIRECTIONS);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_U32)));
    const fr_value now = fr_loop_state(g, loop, all);
    const fr_value moved = fr_map(
        g, fr_kernel_desc(.name = "stream", FR_INPUTS(fr_with_border(fr_stencil("f", now, 1, 1, 0), FR_WRAP)),
                          FR_OUTPUTS(fr_out("o", FR_F32)), .helpers = lbm_glsl,
                          .glsl = "o = f(-VELOCITY[fr_pos.z].x, -VELOCITY[fr_pos.z].y, 0);"));
    const fr_value terms =
        fr_map(g, fr_kernel_desc(.name = "moments", FR_INPUTS(fr_point("f", moved)),
                                 FR_OUTPUTS(fr_out("o", FR_VEC(FR_F32, 3))), .helpers = lbm_glsl,
                                 .glsl = "o = f * vec3(VELOCITY[fr_pos.z], 1);"));
    const fr_value moments = fr_reduce(g, terms, fr_fold_desc(.axes = FR_Z));
    const fr_value next =
        fr_map(g, fr_kernel_desc(.name = "collide",
                                 FR_INPUTS(fr_point("f", moved), fr_gather("fs", moved),
                                           fr_point("m", fr_broadcast(g, moments, 2, nine)),
                                           fr_point("wall", fr_broadcast(g, wall, 2, nine))),
                                 FR_OUTPUTS(fr_out("o", FR_F32)), .helpers = lbm_glsl,
                                 .glsl = "o = wall != 0u ? fs(fr_pos.x, fr_pos.y, OPPOSITE[fr_pos.z])\n"
                                         "               : relax(fr_pos.z, f, m.z, m.xy / m.z);"));
    fr_loop_next(g, now, next);
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, now));
}

/* The fields have a border of one cell, which holds a copy of the opposite edge. */
typedef struct {
    int width, height, steps;
    uint8_t *wall;
    float *initial, *result;
    float *fields[2];
} lattice;

/* The index in a field of the cell at x = 0. `y` may be in the border. */
static size_t row_at(const lattice *l, int k, int y)
{
    return ((size_t)k * (size_t)(l->height + 2) + (size_t)(y + 1)) * (size_t)(l->width + 2) + 1;
}

static void wrap_borders(const lattice *l, float *field)
{
    const size_t row_bytes = (size_t)(l->width + 2) * sizeof *field;
    for (int k = 0; k < DIRECTIONS; k++) {
        for (int y = 0; y < l->height; y++) {
            float *row = field + row_at(l, k, y);
            row[-1] = row[l->width - 1];
            row[l->width] = row[0];
        }
        memcpy(field + row_at(l, k, -1) - 1, field + row_at(l, k, l->height - 1) - 1, row_bytes);
        memcpy(field + row_at(l, k, l->height) - 1, field + row_at(l, k, 0) - 1, row_bytes);
    }
}

VECTORISED static void step_row(const lattice *l, const float *from, float *to, int y)
{
    const int width = l->width;
    const uint8_t *wall = l->wall + (size_t)y * (size_t)width;
    const float *sources[DIRECTIONS];
    float *targets[DIRECTIONS];
    for (int k = 0; k < DIRECTIONS; k++) {
        sources[k] = from + row_at(l, k, y - velocity_y[k]) - velocity_x[k];
        targets[k] = to + row_at(l, k, y);
    }
    INDEPENDENT_ITERATIONS
    for (int x = 0; x < width; x++) {
        float f[DIRECTIONS], r = 0, u = 0, v = 0;
#pragma GCC unroll 9
        for (int k = 0; k < DIRECTIONS; k++) {
            f[k] = sources[k][x];
            r += f[k];
            u += (float)velocity_x[k] * f[k];
            v += (float)velocity_y[k] * f[k];
        }
        u /= r;
        v /= r;
#pragma GCC unroll 9
        for (int k = 0; k < DIRECTIONS; k++) {
            const float c = 3 * ((float)velocity_x[k] * u + (float)velocity_y[k] * v);
            const float equilibrium = weight[k] * r * (1 + c + 0.5F * c * c - 1.5F * (u * u + v * v));
            targets[k][x] = wall[x] ? f[opposite[k]] : f[k] + 1.2F * (equilibrium - f[k]);
        }
    }
}

static void simulate(void *job)
{
    const lattice *l = job;
    const size_t width = (size_t)l->width;
    for (int row = 0; row < DIRECTIONS * l->height; row++)
        memcpy(l->fields[0] + row_at(l, row / l->height, row % l->height), l->initial + (size_t)row * width,
               width * sizeof(float));
    for (int step = 0; step < l->steps; step++) {
        wrap_borders(l, l->fields[step % 2]);
        for (int y = 0; y < l->height; y++)
            step_row(l, l->fields[step % 2], l->fields[1 - step % 2], y);
    }
    for (int row = 0; row < DIRECTIONS * l->height; row++)
        memcpy(l->result + (size_t)row * width,
               l->fields[l->steps % 2] + row_at(l, row / l->height, row % l->height), width * sizeof(float));
}

/* Sets the inputs, and returns the answer for all nine directions. */
static const float *solve(problem *p)
{
    const int width = (int)p->shape.size[0], height = (int)p->shape.size[1];
    const size_t cells = elements_in(p->shape), count = DIRECTIONS * cells;
    lattice *l = new_memory(1, sizeof *l);
    *l = (lattice){width,
                   height,
                   (int)parameter_of(p, "steps"),
                   new_memory(cells, 1),
                   random_floats(count, 8),
                   new_memory(count, sizeof(float))};
    for (int side = 0; side < 2; side++)
        l->fields[side] = new_memory(row_at(l, DIRECTIONS, 0), sizeof(float));
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            l->wall[y * width + x] = hypot(x - 0.25 * width, y - 0.49 * height) < 0.08 * height;
    for (size_t k = 0, i = 0; k < DIRECTIONS; k++)
        for (; i < (k + 1) * cells; i++)
            l->initial[i] = weight[k] * (1 + 0.15F * (float)velocity_x[k] + 0.01F * l->initial[i]);
    solve_by_plain_loop(p, simulate, l);
    p->inputs[0] = (plane){"wall", FR_U8, l->wall};
    p->inputs[1] = (plane){"f", FR_F32, l->initial, count, {3, {width, height, DIRECTIONS}}};
    return l->result;
}

static void solve_planes(problem *p)
{
    const float *result = solve(p);
    for (int k = 0; k < DIRECTIONS; k++)
        p->answers[k] = (plane){new_text("o%d", k), FR_F32, result + (size_t)k * elements_in(p->shape)};
}

static void solve_volume(problem *p)
{
    const float *result = solve(p);
    p->answers[0] = (plane){"o", FR_F32, result, DIRECTIONS * elements_in(p->shape)};
}

static void compete_as_planes(const problem *p)
{
    enter_against_plain_loop(p, 3.3);
}

static void compete_as_volume(const problem *p)
{
    enter_against_plain_loop(p, 8);
}

const problem lbm_case = {
    "40 lattice Boltzmann steps on nine planes",
    {2, {512, 512}},
    {{"steps", 40}},
    .leeway = {1e-5},
    .graph = graph_of_planes,
    .solve = solve_planes,
    .compete = compete_as_planes,
};
const problem lbm_volume_case = {
    "40 lattice Boltzmann steps on one value of rank 3",
    {2, {512, 512}},
    {{"steps", 40}},
    .leeway = {1e-5},
    .graph = graph_of_volume,
    .solve = solve_volume,
    .compete = compete_as_volume,
};
