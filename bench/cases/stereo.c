/* Block matching of a pair of noise pictures. */
#include "answers.h"
#include "graphs.h"

#include <math.h>
#include <stdlib.h>

static void graph(fr_graph *g, const problem *p)
{
    const fr_value left = fr_grey(g, fr_input(g, "left", FR_U8, 2), NULL);
    const fr_value right = fr_grey(g, fr_input(g, "right", FR_U8, 2), NULL);
    const fr_value first = fr_param(g, "first", FR_I32), count = fr_param(g, "disparities", FR_I32);
    fr_output(g, "disparity", match_blocks(g, left, right, (int)parameter_of(p, "window") / 2, first, count));
}

static const float *texture(const problem *p, const uint8_t *picture)
{
    static const float slope[] = {-1, 0, 1}, smooth[] = {1, 2, 1};
    float *sobel = correlated(p, as_floats(p, picture), slope, smooth, 3);
    for (size_t i = elements_in(p->shape); i--;)
        sobel[i] = sobel[i] < -31 ? -31 : sobel[i] > 31 ? 31 : sobel[i];
    return sobel;
}

static float best_disparity(const float *left, const float *right, int width, int radius, int count)
{
    int least = INT32_MAX, best = 0;
    for (int d = 0; d < count; d++) {
        int cost = 0;
        for (int j = -radius; j <= radius; j++)
            for (int i = j * width - radius; i <= j * width + radius; i++)
                cost += abs((int)(left[i] - right[i - d]));
        best = cost < least ? d : best;
        least = cost < least ? cost : least;
    }
    return (float)best;
}

static void solve(problem *p)
{
    const int width = (int)p->shape.size[0], height = (int)p->shape.size[1];
    const int radius = (int)parameter_of(p, "window") / 2, count = (int)parameter_of(p, "disparities");
    const uint8_t *right = random_bytes(elements_in(p->shape), 7);
    uint8_t *left = new_memory(elements_in(p->shape), 1);
    for (int i = 0; i < width * height; i++)
        left[i] = right[clamp_to(i - (i % width / 100 * 7 + i / width / 50 * 11) % count, i + 1)];

    const float *in_left = texture(p, left), *in_right = texture(p, right);
    float *disparity = new_memory(elements_in(p->shape), sizeof *disparity);
    for (int y = 0; y < height; y++)
        for (int x = 0, i = y * width; x < width && is_checked_row(p, y); x++, i++)
            disparity[i] = y < radius || y >= height - radius || x < radius + count - 1 || x >= width - radius
                               ? NAN
                               : best_disparity(in_left + i, in_right + i, width, radius, count);
    p->inputs[0] = (plane){"left", FR_U8, left};
    p->inputs[1] = (plane){"right", FR_U8, right};
    p->answers[0] = (plane){"disparity", FR_F32, disparity};
}

/* OpenCV differs at the border and on a tie. */
static const char *judge_most(const problem *p, const void *got)
{
    return mismatch(p, p->answers, got, (leeway){.margin = (int)parameter_of(p, "window"), .misses = 0.02});
}

static double bytes_a_pixel(const problem *p, const contestant *who)
{
    return who ? (double)fr_program_stats(who->subject)->device_bytes / (double)elements_in(p->shape) : 0;
}

static void compete(const problem *p)
{
    const contestant *freshet = enter_freshet(p);
    const contestant *few = enter_variant("16 disparities", with_parameter(*p, "disparities", 16));
    at_most(enter_variant("window 21", with_parameter(*p, "window", 21)), freshet, 1.3);
    at_most(freshet, enter_peer(OPENCV, p, judge_most), 6);
    enter_compilers(p, freshet, 1, NULL);
    report_figure("bytes a pixel", bytes_a_pixel(p, freshet), AT_MOST, 40);
    if (few)
        report_figure("bytes a pixel, 16 disparities", bytes_a_pixel(p, few), AT_MOST, 40);
}

const problem stereo_case = {
    "block matching with window 9 and 128 disparities",
    {2, {1280, 720}},
    .parameters = {{"window", 9, .built_in = true}, {"first", 0}, {"disparities", 128}},
    .leeway = {.row_step = 61},
    .graph = graph,
    .solve = solve,
    .compete = compete,
};
