/* The FFT, the wave equation and a recursive blur on the public API, against plain C. */
#include "graphs.h"
#include "harness.h"

#include <complex.h>
#include <math.h>

static const double pi = 3.141592653589793;

static void fft_equals_the_definition(void **state)
{
    enum { MOST = 512 };
    static const int sizes[][2] = {{32, 8}, {1, 1}, {MOST, 1}, {2, 64}};
    fr_graph *g = fr_graph_create("fft");
    fr_output(g, "out", fourier_transform(g, fr_input(g, "in", FR_VEC(FR_F32, 2), 2)));
    fr_program *program = compile(state, g);

    float in[2 * MOST], got[2 * MOST];
    double want[2 * MOST];
    fill_noise(in, 2 * MOST, 1);
    for (int i = 0; i < 2 * MOST; i++)
        in[i] -= 128;
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        const int w = sizes[s][0], h = sizes[s][1];
        assert_ok(fr_write(program, "in", fr_array(FR_VEC(FR_F32, 2), in, w, h), &error));
        assert_ok(fr_run(program, &error));
        assert_ok(fr_read(program, "out", fr_array(FR_VEC(FR_F32, 2), got, w, h), &error));
        for (int k = 0; k < w * h; k++) {
            double complex sum = 0;
            for (int i = 0; i < w * h; i++) {
                const int across = k % w * (i % w), down = k / w * (i / w);
                sum += (in[2 * i] + I * in[2 * i + 1]) *
                       cexp(-2 * pi * I * ((double)across / w + (double)down / h));
            }
            want[2 * k] = creal(sum);
            want[2 * k + 1] = cimag(sum);
        }
        /* Vulkan promises sines to 2^-11 only. */
        assert_close(got, want, 2 * w * h, 2e-3);
    }
    fr_program_destroy(program);
}

enum { W = 41, H = 23, N = W * H };

static void a_receiver_hears_the_wave(void **state)
{
    enum { STEPS = 101, PERIOD = 16 };
    const int32_t source[] = {5, 7}, receiver[] = {20, 12};
    float speed[N], field[N], trace[STEPS];
    for (int i = 0; i < N; i++)
        speed[i] = i / W < 10 ? 0.5F : 0.3F;

    fr_graph *g = fr_graph_create("wave");
    wave_setup setup = {.speed = fr_input(g, "speed", FR_F32, 2)};
    setup.source = fr_constant(g, fr_scalar(FR_VEC(FR_I32, 2), source));
    setup.receiver = fr_constant(g, fr_scalar(FR_VEC(FR_I32, 2), receiver));
    setup.period = fr_float(g, PERIOD);
    setup.steps = fr_int(g, STEPS);
    const wave_record record = propagate_wave(g, &setup);
    fr_output(g, "field", record.field);
    fr_output(g, "trace", record.trace);
    fr_program *program = compile(state, g);
    assert_ok(fr_write(program, "speed", fr_array(FR_F32, speed, W, H), &error));
    assert_ok(fr_run(program, &error));
    assert_ok(fr_read(program, "field", fr_array(FR_F32, field, W, H), &error));
    assert_ok(fr_read(program, "trace", fr_array(FR_F32, trace, STEPS), &error));
    fr_program_destroy(program);

    double levels[2][N] = {{0}}, heard[STEPS];
    for (int step = 0; step < STEPS; step++) {
        const double *u = levels[step % 2], t = pi * ((double)step / PERIOD - 1);
        double *next = levels[!(step % 2)];
        for (int i = 0; i < N; i++) {
            const double around = (i % W ? u[i - 1] : 0) + (i % W < W - 1 ? u[i + 1] : 0) +
                                  (i >= W ? u[i - W] : 0) + (i < N - W ? u[i + W] : 0);
            next[i] = 2 * u[i] - next[i] + speed[i] * speed[i] * (around - 4 * u[i]);
        }
        next[source[1] * W + source[0]] += (1 - 2 * t * t) * exp(-t * t);
        heard[step] = next[receiver[1] * W + receiver[0]];
    }
    assert_close(field, levels[STEPS % 2], N, 1e-4);
    assert_close(trace, heard, STEPS, 1e-4);
    assert_true(trace[10] == 0 && trace[STEPS - 1] != 0);
}

/* An exponential average there and back along each axis, at a cost that does not depend on its width. */
static fr_value recursive_blur(fr_graph *g, fr_value image, fr_value share)
{
    for (uint32_t pass = 0; pass < 4; pass++)
        image = fr_sweep(
            g, fr_sweep_desc(.along = pass < 2 ? FR_X : FR_Y, .reverse = pass % 2, .start = "y = x;"),
            fr_kernel_desc(.name = "average", FR_INPUTS(fr_point("x", image), fr_point("share", share)),
                           FR_OUTPUTS(fr_out("y", FR_F32)), .glsl = "y = mix(y, x, share);"));
    return image;
}

static void average_line(double *first, int step, int count)
{
    for (int i = 1; i < count; i++)
        first[i * step] = 0.75 * first[(i - 1) * step] + 0.25 * first[i * step];
}

static void blurring_by_sweeps(void **state)
{
    float image[N], got[N];
    fill_noise(image, N, 2);
    fr_graph *g = fr_graph_create("blur");
    evaluate(state, g, recursive_blur(g, fr_input(g, "in", FR_F32, 2), fr_float(g, 0.25)),
             fr_array(FR_F32, image, W, H), fr_array(FR_F32, got, W, H));

    double want[N];
    for (int i = 0; i < N; i++)
        want[i] = image[i];
    for (int y = 0; y < H; y++) {
        average_line(&want[y * W], 1, W);
        average_line(&want[y * W + W - 1], -1, W);
    }
    for (int x = 0; x < W; x++) {
        average_line(&want[x], W, H);
        average_line(&want[N - W + x], -W, H);
    }
    assert_close(got, want, N, 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_EACH_SCHEDULE(fft_equals_the_definition),
        IN_EACH_SCHEDULE(a_receiver_hears_the_wave),
        IN_EACH_SCHEDULE(blurring_by_sweeps),
    };
    return RUN_TESTS(tests);
}
