/* The Harris response of a planar colour picture, from separately written stages. */
#include "answers.h"

static const char *const colours[] = {"red", "green", "blue"};

static void graph(fr_graph *g, const problem *p)
{
    (void)p;
    fr_value rgb[3];
    for (int i = 0; i < 3; i++)
        rgb[i] = fr_input(g, colours[i], FR_F32, 2);
    const fr_value grey = fr_grey_planes(g, rgb[0], rgb[1], rgb[2], NULL);
    fr_output(g, "response", fr_harris(g, grey, fr_param(g, "k", FR_F32)));
}

static void solve(problem *p)
{
    static const float slope[] = {-1.F / 12, 0, 1.F / 12}, smooth[] = {1, 2, 1}, box[] = {1, 1, 1};
    const size_t count = elements_in(p->shape);
    float *rgb[3], *grey = new_memory(count, sizeof *grey);
    for (int i = 0; i < 3; i++) {
        rgb[i] = random_floats(count, (uint64_t)i);
        p->inputs[i] = (plane){colours[i], FR_F32, rgb[i]};
    }
    for (size_t i = 0; i < count; i++)
        grey[i] = 0.299F * rgb[0][i] + 0.587F * rgb[1][i] + 0.114F * rgb[2][i];
    const float *ix = correlated(p, grey, slope, smooth, 3), *iy = correlated(p, grey, smooth, slope, 3);
    p->answers[0] = (plane){"response", FR_F32, harris_of(p, ix, iy, box, 3)};
}

static recording *yardstick(const problem *p, const pipeline *pipe)
{
    fr_stream *response = new_stream(FR_F32, NULL, p->shape);
    recording *list = new_dispatch(
        pipe, (fr_stream *[]){p->streams[0], p->streams[1], p->streams[2], response, NULL}, 6, 80);
    run_recording(list);
    /* It clamps only its input, so its outermost pixels differ. */
    check_streams(p, &response, (leeway){p->leeway.tolerance, .margin = 1});
    return list;
}

/* The peers have other borders, or clamp only their input. */
static const char *judge_inside(const problem *p, const void *got)
{
    return mismatch(p, p->answers, got, (leeway){p->leeway.tolerance, .margin = 2});
}

static void compete(const problem *p)
{
    const contestant *freshet = enter_freshet(p);
    at_most(freshet, enter_yardstick(p, "harris.comp", "ttts", yardstick), 1.15);
    compare(freshet, enter_harris_expert(p));
    at_least(enter_naive(p), freshet, 5);
    at_least(enter_peer(OPENCV, p, judge_inside), freshet, 4);
    enter_compilers(p, freshet, 2, judge_inside);
    report_figure("dispatches", (double)fr_program_stats(freshet->subject)->dispatches, AT_MOST, 1);
}

static void compete_on_gpu(const problem *p)
{
    const contestant *freshet = enter_alone(p);
    compare(freshet, enter_harris_expert(p));
    at_least(enter_copy(COPY, 8 * elements_in(p->shape)), freshet, 0.8);
    at_least(enter_peer(PLAIN_CUDA, p, judge_inside), freshet, 1);
    at_least(enter_peer(TILED_CUDA, p, judge_inside), freshet, 1);
}

static const char *judge_copy(const problem *p, const void *got)
{
    return mismatch(p, p->inputs, got, p->leeway);
}

static void compete_to_start(const problem *p)
{
    const contestant *freshet = enter_peer(WARM_START, p, NULL);
    at_most(freshet, enter_peer(BARE_START, p, judge_copy), 1.5);
}

#define HARRIS .parameters = {{"k", 0.04}}, .leeway = {1e-5}, .graph = graph, .solve = solve

const problem harris_case = {
    "the corner response of three f32 planes",
    {2, {1536, 2560}},
    HARRIS,
    .compete = compete,
};
const problem gpu_harris_case = {
    "Harris against a copy of its 16 bytes a pixel",
    {2, {8192, 8192}},
    HARRIS,
    .for_gpu = true,
    .compete = compete_on_gpu,
};
const problem start_case = {
    "from no device to a first Harris result, with warm caches",
    {2, {256, 256}},
    HARRIS,
    .compete = compete_to_start,
};
