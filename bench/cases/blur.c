/* The box blur of bytes, at a small radius and a large one. */
#include "answers.h"
#include "graphs.h"

static void graph(fr_graph *g, const problem *p)
{
    fr_output(g, "result", box_blur(g, fr_input(g, "image", FR_U8, 2), (int)parameter_of(p, "radius")));
}

static void solve(problem *p)
{
    const int width = (int)p->shape.size[0], height = (int)p->shape.size[1], pitch = width + 1;
    const int radius = (int)parameter_of(p, "radius");
    const uint8_t *image = random_bytes(elements_in(p->shape), 6);
    /* The sum of all above and to the left. It wraps, and its differences are right all the same. */
    uint32_t *table = new_memory((size_t)pitch * (size_t)(height + 1), sizeof *table);
    for (int y = 0; y < height; y++)
        for (int x = 0, i = y * pitch; x < width; x++, i++)
            table[i + pitch + 1] = image[y * width + x] + table[i + pitch] + table[i + 1] - table[i];
    uint8_t *result = new_memory(elements_in(p->shape), 1);
    for (int y = 0; y < height; y++) {
        const int top = clamp_to(y - radius, height), bottom = clamp_to(y + radius, height) + 1;
        const uint32_t *above = &table[top * pitch], *below = &table[bottom * pitch];
        for (int x = 0; x < width; x++) {
            const int left = clamp_to(x - radius, width), right = clamp_to(x + radius, width) + 1;
            const uint32_t sum = below[right] - below[left] - above[right] + above[left];
            result[y * width + x] = (uint8_t)(sum / ((double)(right - left) * (bottom - top)));
        }
    }
    p->inputs[0] = (plane){"image", FR_U8, image};
    p->answers[0] = (plane){"result", FR_U8, result};
}

static recording *yardstick(const problem *p, const pipeline *pipe)
{
    fr_stream *result = new_stream(FR_U8, NULL, p->shape);
    recording *list = new_dispatch(pipe, (fr_stream *[]){p->streams[0], result, NULL}, 8, 8);
    run_recording(list);
    check_streams(p, &result, p->leeway);
    return list;
}

/* OpenCV rounds to nearest, and divides by the whole window at the border. */
static const char *judge_inside(const problem *p, const void *got)
{
    return mismatch(p, p->answers, got, (leeway){0.01, .margin = (int)parameter_of(p, "radius")});
}

static void compete(const problem *p)
{
    const contestant *freshet = enter_freshet(p);
    at_most(freshet, enter_yardstick(p, "blur.comp", "ts", yardstick), 1.15);
    at_most(enter_variant("radius 100", with_parameter(*p, "radius", 100)), freshet, 2);
    compare(enter_peer(OPENCV, p, judge_inside), freshet);
    enter_compilers(p, freshet, 1, NULL);
}

const problem blur_case = {
    "a box blur of bytes at radius 11",
    {2, {2048, 2048}},
    .parameters = {{"radius", 11, .built_in = true}},
    .graph = graph,
    .solve = solve,
    .compete = compete,
};
