/* A small ray caster on the public API, against a plain C rasteriser. */
#include "harness.h"
#include "nearest_hit.glsl.h"

#include <math.h>

enum { W = 53, H = 31, N = W * H, TRIANGLES = 4 };

/* The last is behind the eye. */
static const float corners[TRIANGLES][3][3] = {
    {{-1.51F, -1.03F, 4}, {1.37F, -0.83F, 3}, {0.11F, 1.57F, 5}},
    {{-0.93F, 0.71F, 2}, {0.23F, -1.31F, 6}, {1.13F, 0.97F, 4}},
    {{-4.1F, -4.3F, 9}, {4.7F, -3.9F, 9}, {-3.7F, 3.1F, 8}},
    {{-9, -9, -2}, {9, -9, -2}, {0, 9, -2}},
};
static const float paints[TRIANGLES] = {10, 20, 30, 40};

static fr_value cast_rays(fr_graph *g, fr_value triangles, fr_value paint)
{
    fr_value depth = {0};
    const fr_value hit =
        fr_map(g, fr_kernel_desc(.name = "trace", FR_INPUTS(fr_gather("corner", triangles)),
                                 FR_OUTPUTS(fr_out("hit", FR_I32), fr_out_to("depth", FR_F32, &depth)),
                                 .size = {fr_int(g, W), fr_int(g, H)}, .glsl = nearest_hit_glsl));
    return fr_map(g, fr_kernel_desc(.name = "shade",
                                    FR_INPUTS(fr_point("hit", hit), fr_point("depth", depth),
                                              fr_with_fill(fr_gather("paint", paint), 0)),
                                    FR_OUTPUTS(fr_out("light", FR_F32)),
                                    .glsl = "light = paint(hit) / (1.0 + depth);"));
}

/* The depth of a triangle's projection at a point of the screen, or infinity. */
static double rasterise(const float c[3][3], double x, double y)
{
    double share[3], total = 0, nearness = 0;
    for (int i = 0; i < 3; i++) {
        const float *a = c[(i + 1) % 3], *b = c[(i + 2) % 3];
        total += share[i] = (a[0] / a[2] - x) * (b[1] / b[2] - y) - (a[1] / a[2] - y) * (b[0] / b[2] - x);
    }
    for (int i = 0; i < 3; i++) {
        if (share[i] / total <= 0)
            return INFINITY;
        nearness += share[i] / total / c[i][2];
    }
    return nearness > 0 ? 1 / nearness : INFINITY;
}

static void the_nearest_triangle_is_seen(void **state)
{
    float got[N];
    fr_graph *g = fr_graph_create("rays");
    const fr_value light = cast_rays(g, fr_input(g, "in", FR_VEC(FR_F32, 3), 2),
                                     fr_constant(g, fr_array(FR_F32, paints, TRIANGLES)));
    evaluate(state, g, light, fr_array(FR_VEC(FR_F32, 3), corners, 3, TRIANGLES),
             fr_array(FR_F32, got, W, H));

    double want[N];
    int seen[TRIANGLES] = {0};
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++) {
            double nearest = INFINITY;
            int hit = TRIANGLES - 1;
            for (int t = 0; t < TRIANGLES; t++) {
                const double depth = rasterise(corners[t], (x + 0.5) / W - 0.5, (y + 0.5) / H - 0.5);
                hit = depth < nearest ? t : hit;
                nearest = fmin(nearest, depth);
            }
            want[y * W + x] = paints[hit] / (1 + nearest);
            seen[hit]++;
        }
    for (int t = 0; t < TRIANGLES; t++)
        assert_true(seen[t] > 20);
    assert_close(got, want, N, 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {IN_EACH_SCHEDULE(the_nearest_triangle_is_seen)};
    return RUN_TESTS(tests);
}
