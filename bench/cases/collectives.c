/* Collectives over a long stream, against the best copy of it and against themselves on a tenth. */
#include "bench.h"

static fr_value input(fr_graph *g, const problem *p)
{
    return fr_input(g, "x", FR_F32, (int)p->shape.rank);
}

static const float *random_input(problem *p)
{
    p->inputs[0] = (plane){"x", FR_F32, random_floats(elements_in(p->shape), 3)};
    return p->inputs->data;
}

static contestant *enter_collective(const problem *p)
{
    contestant *freshet = enter_freshet(p);
    at_most(freshet, enter_variant("a tenth", scaled(*p, 0.1)), 1.2);
    if (!fr_device_limits(settings.device)->is_cpu)
        compare(freshet, enter_peer(CUB, p, NULL));
    return freshet;
}

static void compete_within_3_copies(const problem *p)
{
    const contestant *freshet = enter_collective(p);
    at_most(freshet, enter_copy(COPY, plane_bytes(p, p->inputs)), 3);
    enter_compilers(p, freshet, 1, NULL);
}

static void sum_graph(fr_graph *g, const problem *p)
{
    fr_output(g, "sum", fr_reduce(g, input(g, p), NULL));
}

static void scan_graph(fr_graph *g, const problem *p)
{
    fr_output(g, "sum", fr_scan(g, input(g, p), fr_fold_desc(.op = FR_SUM)));
}

static void solve_scan(problem *p)
{
    const size_t count = elements_in(p->shape);
    const float *x = random_input(p);
    float *sums = new_memory(count, sizeof *sums);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sums[i] = (float)(sum += x[i]);
    p->answers[0] = (plane){"sum", FR_F32, sums};
}

static void solve_sum(problem *p)
{
    solve_scan(p);
    p->answers->data = (const float *)p->answers->data + elements_in(p->shape) - 1;
    p->answers->count = 1;
}

static void compete_sum(const problem *p)
{
    const contestant *freshet = enter_collective(p);
    at_most(freshet, enter_copy(COPY, plane_bytes(p, p->inputs)), 1);
    compare(freshet, enter_sum_expert(p));
    enter_compilers(p, freshet, 1, NULL);
}

/* A random half is the worst case for branches. */
static void compact_graph(fr_graph *g, const problem *p)
{
    const fr_value x = input(g, p);
    const fr_value keep =
        fr_map(g, fr_kernel_desc(.name = "test", FR_INPUTS(fr_point("x", x)),
                                 FR_OUTPUTS(fr_out("keep", FR_U8)), .glsl = "keep = uint(x < 0.5);"));
    fr_value kept = {0};
    fr_compact(g, fr_compact_desc(.keep = keep, FR_PAYLOADS({x, &kept})));
    fr_output(g, "kept", kept);
}

static void solve_compact(problem *p)
{
    const size_t count = elements_in(p->shape);
    const float *x = random_input(p);
    float *kept = new_memory(count, sizeof *kept);
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        if (x[i] < 0.5F)
            kept[length++] = x[i];
    p->answers[0] = (plane){"kept", FR_F32, kept, length};
}

static void sort_graph(fr_graph *g, const problem *p)
{
    fr_output(g, "sorted", fr_sort(g, fr_sort_desc(.key = input(g, p))));
}

/* Random floats are multiples of 2^-24, so counting them sorts them. */
static void solve_sort(problem *p)
{
    enum { VALUES = 1 << 24 };
    const size_t count = elements_in(p->shape);
    const float *x = random_input(p);
    uint32_t *tally = new_memory(VALUES, sizeof *tally);
    for (size_t i = 0; i < count; i++)
        tally[(size_t)(x[i] * VALUES)]++;
    float *sorted = new_memory(count, sizeof *sorted), *next = sorted;
    for (int value = 0; value < VALUES; value++)
        for (uint32_t i = 0; i < tally[value]; i++)
            *next++ = (float)value / VALUES;
    p->answers[0] = (plane){"sorted", FR_F32, sorted};
}

static void compete_sort(const problem *p)
{
    const contestant *freshet = enter_collective(p);
    compare(freshet, enter_copy(COPY, plane_bytes(p, p->inputs)));
}

const problem sum_case = {
    "the sum of floats", {1, {1 << 24}},     .leeway = {1e-5},
    .graph = sum_graph,  .solve = solve_sum, .compete = compete_sum,
};
const problem scan_case = {
    "the running sum of floats", {1, {1 << 24}},      .leeway = {1e-5},
    .graph = scan_graph,         .solve = solve_scan, .compete = compete_within_3_copies,
};
const problem compact_case = {
    "keeping a random half of some floats", {1, {1 << 24}}, .graph = compact_graph, .solve = solve_compact,
    .compete = compete_within_3_copies,
};
const problem sort_case = {
    "sorting floats", {1, {1 << 22}}, .graph = sort_graph, .solve = solve_sort, .compete = compete_sort,
};
