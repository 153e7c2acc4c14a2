/* The product of two square matrices, written as views, a multiplication and a sum. */
#include "answers.h"

#include <string.h>

/* The terms of each sum lie along z. */
static void graph_along_z(fr_graph *g, const problem *p)
{
    (void)p;
    const fr_value a = fr_input(g, "a", FR_F32, 2), b = fr_input(g, "b", FR_F32, 2), n = fr_size_of(g, a, 1);
    const fr_value rows =
        fr_view(g, a, fr_view_desc(.size = {n, n, n}, FR_AXES({.along = FR_Z}, {.along = FR_Y})));
    const fr_value terms = fr_multiply(g, rows, fr_broadcast(g, b, 1, n));
    fr_output(g, "product", fr_reduce(g, terms, fr_fold_desc(.axes = FR_Z)));
}

static void graph_along_x(fr_graph *g, const problem *p)
{
    (void)p;
    const fr_value a = fr_input(g, "a", FR_F32, 2), b = fr_input(g, "b", FR_F32, 2), n = fr_size_of(g, a, 1);
    const fr_value terms =
        fr_multiply(g, fr_broadcast(g, a, 1, n), fr_broadcast(g, fr_transpose(g, b, 0, 1), 2, n));
    fr_output(g, "product", fr_reduce(g, terms, fr_fold_desc(.axes = FR_X)));
}

typedef struct {
    size_t n;
    float *a, *b, *product;
} matrices;

VECTORISED static void multiply(void *job)
{
    const matrices *m = job;
    const size_t n = m->n;
    const float *restrict a = m->a, *restrict b = m->b;
    float *restrict product = m->product;
    memset(product, 0, n * n * sizeof *product);
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            for (size_t j = 0; j < n; j++)
                product[i * n + j] += a[i * n + k] * b[k * n + j];
}

static void solve(problem *p)
{
    const size_t count = elements_in(p->shape);
    matrices *m = new_memory(1, sizeof *m);
    *m = (matrices){(size_t)p->shape.size[0], random_floats(count, 1), random_floats(count, 2),
                    new_memory(count, sizeof(float))};
    for (size_t i = 0; i < count; i++) {
        m->a[i] -= 0.5F;
        m->b[i] -= 0.5F;
    }
    solve_by_plain_loop(p, multiply, m);
    p->inputs[0] = (plane){"a", FR_F32, m->a};
    p->inputs[1] = (plane){"b", FR_F32, m->b};
    p->answers[0] = (plane){"product", FR_F32, m->product};
}

static void compete(const problem *p)
{
    enter_against_plain_loop(p, 2.5);
}

const problem gemm_case = {
    "a matrix product, summed along z",
    {2, {1024, 1024}},
    .leeway = {1e-3},
    .graph = graph_along_z,
    .solve = solve,
    .compete = compete,
};
const problem gemm_x_case = {
    "a matrix product, summed along x",
    {2, {1024, 1024}},
    .leeway = {1e-3},
    .graph = graph_along_x,
    .solve = solve,
    .compete = compete,
};
