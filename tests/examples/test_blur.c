/* The box blur against sums in 64 bits, where 32 would overflow too. */
#include "graphs.h"
#include "harness.h"

#include <math.h>
#include <stdlib.h>

enum { W = 301, H = 263, N = W * H };

/* The sums of all that lies above and to the left of each corner. */
static int64_t corner_sums[H + 1][W + 1];

static int64_t plain_mean(int x, int y, int radius)
{
    const int left = clamp_index(x - radius, W), right = clamp_index(x + radius, W) + 1;
    const int top = clamp_index(y - radius, H), bottom = clamp_index(y + radius, H) + 1;
    const int64_t sum = corner_sums[bottom][right] - corner_sums[top][right] - corner_sums[bottom][left] +
                        corner_sums[top][left];
    const int64_t count = (right - left) * (bottom - top);
    return sum / count - (sum % count < 0);
}

/* Samples are `base` plus `gain` times noise, and reach the type through FR_I32. */
static void expect_exact(void **state, fr_type type, int radius, int64_t base, int64_t gain)
{
    static float noise[N];
    static int32_t image[N], got[N];
    fill_noise(noise, N, 1);
    for (int y = 0, i = 0; y < H; y++)
        for (int x = 0; x < W; x++, i++) {
            image[i] = (int32_t)(base + gain * (int64_t)noise[i]);
            corner_sums[y + 1][x + 1] =
                image[i] + corner_sums[y][x + 1] + corner_sums[y + 1][x] - corner_sums[y][x];
        }
    fr_graph *g = fr_graph_create("blur");
    const fr_value blurred = box_blur(g, fr_convert(g, fr_input(g, "in", FR_I32, 2), type), radius);
    assert_int_equal(fr_type_of(g, blurred), type);
    evaluate(state, g, fr_convert(g, blurred, FR_I32), fr_array(FR_I32, image, W, H),
             fr_array(FR_I32, got, W, H));
    for (int i = 0; i < N; i++)
        assert_int_equal(got[i], plain_mean(i % W, i / W, radius));
}

static void bytes_round_down(void **state)
{
    expect_exact(state, FR_U8, 4, 0, 1);
    expect_exact(state, FR_U8, 100, 255, 0);
}

static void wide_and_signed_samples_are_exact(void **state)
{
    expect_exact(state, FR_U16, 127, 65535, -1);
    expect_exact(state, FR_U16, 150, 65535, -1);
    expect_exact(state, FR_I8, 1, -128, 1);
    expect_exact(state, FR_I32, 2, INT32_MIN, 0x01010101);
}

static void floats_stay_flat_beside_a_hot_pixel(void **state)
{
    enum { RADIUS = 20, HOT = 50 * W + 40, BAD = 200 * W + 250 };
    static float image[N], got[N];
    for (int i = 0; i < N; i++)
        image[i] = i / W < 130 ? 0 : 0.1F;
    image[HOT] = 1e30F;
    image[BAD] = NAN;
    fr_graph *g = fr_graph_create("blur");
    evaluate(state, g, box_blur(g, fr_input(g, "in", FR_F32, 2), RADIUS), fr_array(FR_F32, image, W, H),
             fr_array(FR_F32, got, W, H));
    for (int y = 0; y < H; y++)
        for (int x = 0; x < W; x++) {
            const float mean = got[y * W + x];
            if (abs(x - HOT % W) <= RADIUS && abs(y - HOT / W) <= RADIUS)
                assert_float_equal(mean / 1e30 * 41 * 41, 1, 1e-5);
            else if (abs(x - BAD % W) <= RADIUS && abs(y - BAD / W) <= RADIUS)
                assert_true(isnan(mean));
            else if (abs(y - 130) > RADIUS)
                assert_true(mean == image[y * W + x]);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EACH_SCHEDULE(bytes_round_down),
        cmocka_unit_test(wide_and_signed_samples_are_exact),
        cmocka_unit_test(floats_stay_flat_beside_a_hot_pixel),
    };
    return RUN_TESTS(tests);
}
