/* The Harris response of a planar colour picture, from separately written stages. */
#include "bench.h"

#include <freshet/ops.h>

enum { WIDTH = 1536, HEIGHT = 2560, PIXELS = WIDTH * HEIGHT };
static const double tolerance = 1e-5;

static float at(const float *plane, int x, int y)
{
    x = x < 0 ? 0 : x < WIDTH ? x : WIDTH - 1;
    y = y < 0 ? 0 : y < HEIGHT ? y : HEIGHT - 1;
    return plane[y * WIDTH + x];
}

static float sobel(const float *grey, int x, int y, int along_x, int along_y)
{
    float sum = 0;
    for (int side = -1; side <= 1; side++) {
        const int u = x + side * along_y, v = y + side * along_x;
        sum += (side ? 1.F : 2.F) * (at(grey, u + along_x, v + along_y) - at(grey, u - along_x, v - along_y));
    }
    return sum / 12;
}

static float *answer(float *const rgb[3])
{
    float *grey = new_memory(PIXELS, sizeof(float)), *response = new_memory(PIXELS, sizeof(float));
    float *ix = new_memory(PIXELS, sizeof(float)), *iy = new_memory(PIXELS, sizeof(float));
    for (int i = 0; i < PIXELS; i++)
        grey[i] = 0.299F * rgb[0][i] + 0.587F * rgb[1][i] + 0.114F * rgb[2][i];
    for (int i = 0; i < PIXELS; i++) {
        ix[i] = sobel(grey, i % WIDTH, i / WIDTH, 1, 0);
        iy[i] = sobel(grey, i % WIDTH, i / WIDTH, 0, 1);
    }
    for (int i = 0; i < PIXELS; i++) {
        float xx = 0, xy = 0, yy = 0;
        for (int tap = 0; tap < 9; tap++) {
            const int x = i % WIDTH + tap % 3 - 1, y = i / WIDTH + tap / 3 - 1;
            const float dx = at(ix, x, y), dy = at(iy, x, y);
            xx += dx * dx;
            xy += dx * dy;
            yy += dy * dy;
        }
        response[i] = xx * yy - xy * xy - 0.04F * (xx + yy) * (xx + yy);
    }
    return response;
}

static fr_program *checked_program(fr_stream *const planes[3], const fr_compile_desc *schedule,
                                   const float *expected)
{
    static const char *const names[] = {"red", "green", "blue"};
    fr_graph *g = fr_graph_create("harris");
    fr_value rgb[3];
    for (int i = 0; i < 3; i++)
        rgb[i] = fr_input(g, names[i], FR_F32, 2);
    const fr_value grey = fr_grey_planes(g, rgb[0], rgb[1], rgb[2], NULL);
    fr_output(g, "response", fr_harris(g, grey, fr_param(g, "k", FR_F32)));

    fr_program *program = new_program(g, schedule);
    for (int i = 0; i < 3; i++)
        MUST(fr_bind(program, names[i], planes[i], &error));
    MUST(fr_set(program, "k", 0.04, &error));
    expect_output(program, "response", expected, PIXELS, tolerance);
    return program;
}

static recording *checked_yardstick(fr_stream *const planes[3], const float *expected)
{
    const pipeline *pipe = load_yardstick("harris.comp", 3);
    if (!pipe)
        return NULL;
    fr_stream *response = new_stream(NULL, fr_shape(WIDTH, HEIGHT));
    device_buffer *const buffers[] = {fr_stream_buffer(planes[0]), fr_stream_buffer(planes[1]),
                                      fr_stream_buffer(planes[2]), fr_stream_buffer(response)};
    const command commands[] = {{.kind = COMMAND_BARRIER},
                                {.pipe = pipe, .buffers = buffers, .groups = {6, 80, 1}}};
    recording *list = new_recording(commands, COUNT_OF(commands));
    run_recording(list);
    /* It clamps only its input, so its outermost pixels differ. */
    const float *got = download(response);
    for (int y = 1; y < HEIGHT - 1; y++)
        expect_close("yardstick's row", &got[y * WIDTH + 1], &expected[y * WIDTH + 1], WIDTH - 2, tolerance);
    return list;
}

static void run(void)
{
    float *rgb[3];
    fr_stream *planes[3];
    for (int i = 0; i < 3; i++) {
        rgb[i] = random_floats(PIXELS, (uint64_t)i);
        planes[i] = new_stream(rgb[i], fr_shape(WIDTH, HEIGHT));
    }
    const float *expected = answer(rgb);
    fr_program *fused = checked_program(planes, NULL, expected);
    fr_program *naive = settings.quick ? NULL : checked_program(planes, naive_schedule(), expected);
    race_stencils(fused, checked_yardstick(planes, expected), naive);
}

const bench_case harris_case = {"corner response of three f32 planes, 1536 x 2560", run};
