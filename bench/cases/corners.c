/* The best corners of a picture of squares on noise, from its bytes to the sorted list. */
#include "answers.h"
#include "graphs.h"

#include <stdlib.h>

enum { TAPS = 5, MARGIN = TAPS / 2 + 2, ACROSS = 10, DOWN = 13 };

typedef struct {
    float score;
    int32_t x, y;
} corner;

static void graph(fr_graph *g, const problem *p)
{
    const corner_settings s = {TAPS, .sigma = 1, .k = parameter_of(p, "k"),
                               .max_corners = (int)parameter_of(p, "most")};
    const corner_list best = find_corners(g, fr_grey(g, fr_input(g, "image", FR_U8, 2), NULL), &s);
    fr_output(g, "positions", best.positions);
    fr_output(g, "scores", best.scores);
}

static uint8_t *squares_on_noise(int width, int height)
{
    uint8_t *image = random_bytes((size_t)width * (size_t)height, 10);
    for (int i = 0; i < width * height; i++) {
        const int u = 4 * ACROSS * (i % width) / width, v = 4 * DOWN * (i / width) / height;
        const bool inside = (u + 1) % 4 > 1 && (v + 1) % 4 > 1;
        image[i] = (uint8_t)(image[i] / 16 + (inside ? 100 + v / 4 * ACROSS + u / 4 : 0));
    }
    return image;
}

static bool is_corner(const float *response, int width)
{
    for (int i = 0; i < 9; i++)
        if (i != 4 && response[(i / 3 - 1) * width + i % 3 - 1] >= *response)
            return false;
    return *response >= 0;
}

static int by_falling_score(const void *left, const void *right)
{
    const corner *a = left, *b = right;
    return a->score != b->score ? (a->score < b->score ? 1 : -1) : a->y != b->y ? a->y - b->y : a->x - b->x;
}

static void solve(problem *p)
{
    static const float slope[] = {-0.5F, 0, 0.5F}, centre[] = {0, 1, 0};
    const int width = (int)p->shape.size[0], height = (int)p->shape.size[1];
    const uint8_t *image = squares_on_noise(width, height);
    const float *grey = as_floats(p, image);
    const float *ix = correlated(p, grey, slope, centre, 3), *iy = correlated(p, grey, centre, slope, 3);
    const float *response = harris_of(p, ix, iy, gaussian_taps(1, TAPS), TAPS);

    corner *all = new_memory(elements_in(p->shape) / 4, sizeof *all);
    size_t count = 0;
    for (int y = MARGIN; y < height - MARGIN; y++)
        for (int x = MARGIN; x < width - MARGIN; x++)
            if (is_corner(&response[y * width + x], width))
                all[count++] = (corner){response[y * width + x], x, y};
    qsort(all, count, sizeof *all, by_falling_score);

    const size_t most = (size_t)parameter_of(p, "most");
    count = count < most ? count : most;
    int32_t(*positions)[2] = new_memory(count, sizeof *positions);
    float *scores = new_memory(count, sizeof *scores);
    for (size_t i = 0; i < count; i++) {
        positions[i][0] = all[i].x;
        positions[i][1] = all[i].y;
        scores[i] = all[i].score;
    }
    p->inputs[0] = (plane){"image", FR_U8, image};
    p->answers[0] = (plane){"positions", FR_VEC(FR_I32, 2), positions, count};
    p->answers[1] = (plane){"scores", FR_F32, scores, count};
}

/* OpenCV has other filters, so it ranks the squares' corners in another order and may place them a pixel off.
 */
static const char *judge_nearness(const problem *p, const void *got)
{
    const int32_t *ours = p->answers->data, *theirs = got;
    const size_t count = p->answers->count;
    size_t found = 0;
    for (size_t i = 0; i < 2 * count; i += 2) {
        bool is_near = false;
        for (size_t j = 0; j < 2 * count; j += 2)
            is_near |= abs(ours[i] - theirs[j]) <= 2 && abs(ours[i + 1] - theirs[j + 1]) <= 2;
        found += is_near;
    }
    return 10 * found >= 9 * count ? NULL
                                   : new_text("wrong result: it finds %zu of %zu corners", found, count);
}

static void compete(const problem *p)
{
    const contestant *freshet = enter_freshet(p);
    at_most(freshet, enter_variant("a tenth", scaled(*p, 0.1)), 1.2);
    at_least(enter_peer(OPENCV, p, judge_nearness), freshet, 1);
}

const problem corners_case = {
    "the 500 best corners of a u8 picture",
    {2, {1536, 2560}},
    .parameters = {{"k", 0.04, .built_in = true}, {"most", 500, .built_in = true}},
    .leeway = {1e-4, .misses = 0.01}, /* rounding may exchange neighbours in the list */
    .graph = graph,
    .solve = solve,
    .compete = compete,
};
