/* The corner list against plain C, and the cases in which such lists go wrong. */
#include "graphs.h"
#include "harness.h"
#include "plain.h"

#include <math.h>

enum { W = 512, H = 64, N = W * H, MOST = N / 4 };

typedef struct {
    int count;
    int32_t at[MOST][2];
    float scores[MOST];
} list;

static float image[N];
static list got, other;

static fr_program *corner_program(void **state, fr_type real, corner_settings settings)
{
    fr_graph *g = fr_graph_create("corners");
    settings.k = 0.04;
    const corner_list found = find_corners(g, fr_convert(g, fr_input(g, "in", FR_F32, 2), real), &settings);
    fr_output(g, "positions", found.positions);
    fr_output(g, "scores", fr_convert(g, found.scores, FR_F32));
    return compile(state, g);
}

static void find(fr_program *program, const fr_array *in, list *to)
{
    fr_shape shape = {0};
    assert_ok(fr_write(program, "in", in, &error));
    assert_ok(fr_run(program, &error));
    assert_ok(fr_output_shape(program, "scores", &shape, &error));
    to->count = (int)shape.size[0];
    assert_ok(fr_read(program, "positions", fr_array(FR_VEC(FR_I32, 2), to->at, to->count), &error));
    assert_ok(fr_read(program, "scores", fr_array(FR_F32, to->scores, to->count), &error));
    for (int i = 1; i < to->count; i++)
        assert_true(to->scores[i - 1] >= to->scores[i]);
}

static void expect_plain_corners(void **state, fr_type real, double tolerance)
{
    enum { TAPS = 4, MARGIN = TAPS / 2 + 2, LEAST = 1000000 };
    static double r[N];
    fill_noise(image, N, 1);
    for (int i = 0; i < N; i++)
        r[i] = image[i];
    plain_harris(r, W, H, (double[]){0, 1, 0}, (double[]){0.25, 0.25, 0.25, 0.25}, TAPS);
    fr_program *program = corner_program(state, real, (corner_settings){.taps = TAPS, .min_response = LEAST});
    find(program, fr_array(FR_F32, image, W, H), &got);
    fr_program_destroy(program);

    other.count = 0;
    for (int y = MARGIN; y < H - MARGIN; y++)
        for (int x = MARGIN; x < W - MARGIN; x++) {
            int below = 0;
            for (int n = 0; n < 9; n++)
                below += r[(y + n / 3 - 1) * W + x + n % 3 - 1] < r[y * W + x];
            if (below < 8 || r[y * W + x] < LEAST)
                continue;
            int i = 0;
            while (i < got.count && (got.at[i][0] != x || got.at[i][1] != y))
                i++;
            assert_true(i < got.count && fabs(got.scores[i] / r[y * W + x] - 1) < tolerance);
            other.count++;
        }
    assert_int_equal(got.count, other.count);
    assert_true(got.count > 1000);
}

static void every_corner_above_the_response_is_kept(void **state)
{
    expect_plain_corners(state, FR_F32, 1e-5);
}

static void doubles_give_the_same_corners(void **state)
{
    if (!fr_device_get_info(test_device())->has_f64)
        skip();
    expect_plain_corners(state, FR_F64, 1e-7);
}

static void a_transposed_picture_gives_transposed_corners(void **state)
{
    enum { BEST = 60 };
    fill_noise(image, N, 2);
    fr_program *program =
        corner_program(state, FR_F32, (corner_settings){.taps = 5, .sigma = 1, .max_corners = BEST});
    fr_array *transposed = fr_array(FR_F32, image, H, W);
    transposed->stride[0] = W * sizeof *image;
    transposed->stride[1] = sizeof *image;
    find(program, fr_array(FR_F32, image, W, H), &got);
    find(program, transposed, &other);
    fr_program_destroy(program);

    assert_int_equal(got.count, BEST);
    assert_int_equal(other.count, BEST);
    for (int i = 0; i < BEST; i++) {
        assert_int_equal(got.at[i][0], other.at[i][1]);
        assert_int_equal(got.at[i][1], other.at[i][0]);
        assert_true(fabsf(got.scores[i] / other.scores[i] - 1) < 1e-5);
    }
}

static void equal_scores_are_in_reading_order_on_every_run(void **state)
{
    enum { PITCH = 8, BEST = 300 };
    for (int i = 0; i < N; i++)
        image[i] = i % PITCH == 4 && i / W % PITCH == 4 ? 200 : 0;
    fr_program *program = corner_program(state, FR_F32, (corner_settings){.taps = 3, .max_corners = BEST});
    for (int run = 0; run < 5; run++) {
        find(program, fr_array(FR_F32, image, W, H), &got);
        assert_int_equal(got.count, BEST);
        for (int i = 0; i < BEST; i++) {
            assert_int_equal(got.at[i][0], 4 + PITCH * (i % (W / PITCH)));
            assert_int_equal(got.at[i][1], 4 + PITCH * (i / (W / PITCH)));
            assert_true(got.scores[i] == got.scores[0]);
        }
    }

    /* The same program on pictures without a corner. */
    find(program, fr_array(FR_F32, image, 1, 1), &got);
    assert_int_equal(got.count, 0);
    find(program, fr_array(FR_F32, image, W, 4), &got);
    assert_int_equal(got.count, 0);
    fr_program_destroy(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EACH_SCHEDULE(every_corner_above_the_response_is_kept),
        cmocka_unit_test(doubles_give_the_same_corners),
        IN_EACH_SCHEDULE(a_transposed_picture_gives_transposed_corners),
        IN_EACH_SCHEDULE(equal_scores_are_in_reading_order_on_every_run),
    };
    return RUN_TESTS(tests);
}
