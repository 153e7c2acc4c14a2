/* pmlseg as a plain loop of its formula, which the compiler vectorises and OpenMP spreads over the cores. */
#include "peer.h"

#include <math.h>

static int width, height, steps;
static float sharpness, rate, low, high, *image, *seeds, *fields[2];

/* `at` is the pixel, and the others are offsets to its neighbours, which are 0 at the border. */
static inline float spread(const float *s, int at, int left, int right, int up, int down)
{
#define FLOW(to)                                                                                             \
    (expf((image[at + (to)] - image[at]) * (image[at + (to)] - image[at]) * sharpness) *                     \
     (s[at + (to)] - s[at]))
    const float next = s[at] + rate * (FLOW(left) + FLOW(right) + FLOW(up) + FLOW(down));
    return ((image[at] >= low) & (image[at] < high)) ? next : 0;
}

static void run(void)
{
    const float *from = seeds;
    for (int left = steps - 1; left >= 0; from = fields[left-- % 2]) {
        float *to = fields[left % 2];
#pragma omp parallel for
        for (int y = 0; y < height; y++) {
            const int first = y * width, last = first + width - 1;
            const int up = y ? -width : 0, down = y + 1 < height ? width : 0;
            to[first] = spread(from, first, 0, 1, up, down);
#pragma omp simd
            for (int at = first + 1; at < last; at++)
                to[at] = spread(from, at, -1, 1, up, down);
            to[last] = spread(from, last, -1, 0, up, down);
        }
    }
}

int main(int argc, char **argv)
{
    require(argc > HEIGHT_ARGUMENT, "this is the benchmark's to start");
    width = (int)strtol(argv[WIDTH_ARGUMENT], NULL, 10);
    height = (int)strtol(argv[HEIGHT_ARGUMENT], NULL, 10);
    steps = (int)parameter(argv, "steps");
    sharpness = -1 / powf(parameter(argv, "kappa"), 2);
    rate = parameter(argv, "rate");
    low = parameter(argv, "low");
    high = parameter(argv, "high");
    const size_t bytes = (size_t)width * (size_t)height * sizeof(float);
    image = receive_plane(bytes);
    seeds = receive_plane(bytes);
    fields[0] = new_plane(bytes);
    fields[1] = new_plane(bytes);
    run();
    serve(fields[0], bytes, run);
    return 0;
}
