/* Perona-Malik smoothing, whose weights change in every step: of a picture, and of a stream of frames. */
#include "answers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FRAMES = 8, MANY_FRAMES = 10000, SETTLING_FRAMES = 200 };

static fr_value smoothed(fr_graph *g, fr_type type)
{
    const fr_value image = fr_input(g, "image", type, 2);
    const fr_diffusion_desc *diffusion =
        fr_diffusion_desc(.steps = fr_param(g, "steps", FR_U32), .kappa = fr_param(g, "kappa", FR_F32),
                          .rate = fr_param(g, "rate", FR_F32));
    return fr_smooth(g, image, diffusion);
}

static float *smoothed_in_c(const problem *p, const float *image)
{
    const size_t count = elements_in(p->shape), width = (size_t)p->shape.size[0];
    const float kappa = (float)parameter_of(p, "kappa"), rate = (float)parameter_of(p, "rate");
    float *now = new_memory(count, sizeof *now), *next = new_memory(count, sizeof *next);
    memcpy(next, image, count * sizeof *next);
    for (int step = (int)parameter_of(p, "steps"); step > 0; step--) {
        memcpy(now, next, count * sizeof *now);
        for (size_t i = 0; i < count; i++) {
            const size_t neighbours[] = {(i + 1) % width ? i + 1 : i, i + width < count ? i + width : i};
            for (int axis = 0; axis < 2; axis++) {
                const float d = now[neighbours[axis]] - now[i],
                            flux = rate * d * expf(-d * d / (kappa * kappa));
                next[i] += flux;
                next[neighbours[axis]] -= flux;
            }
        }
    }
    return next;
}

static void graph(fr_graph *g, const problem *p)
{
    (void)p;
    fr_output(g, "result", smoothed(g, FR_F32));
}

static void solve(problem *p)
{
    p->inputs[0] = (plane){"image", FR_F32, random_floats(elements_in(p->shape), 5)};
    p->answers[0] = (plane){"result", FR_F32, smoothed_in_c(p, p->inputs->data)};
}

static void compete(const problem *p)
{
    enter_compilers(p, enter_freshet(p), 1, NULL);
}

const problem denoise_case = {
    "20 steps of edge-keeping smoothing",
    {2, {1920, 1080}},
    .parameters = {{"steps", 20}, {"kappa", 0.5}, {"rate", 0.2}},
    .leeway = {1e-4},
    .graph = graph,
    .solve = solve,
    .compete = compete,
};

static void frame_graph(fr_graph *g, const problem *p)
{
    (void)p;
    fr_output(g, "result", fr_convert(g, smoothed(g, FR_U8), FR_U8));
}

static void solve_frame(problem *p)
{
    const size_t count = elements_in(p->shape);
    p->inputs[0] = (plane){"image", FR_U8, random_bytes(count, 5)};
    const float *smooth = smoothed_in_c(p, as_floats(p, p->inputs->data));
    uint8_t *rounded = new_memory(count, 1);
    for (size_t i = 0; i < count; i++)
        rounded[i] = (uint8_t)lrintf(smooth[i]);
    p->answers[0] = (plane){"result", FR_U8, rounded};
}

typedef struct {
    fr_program *program;
    fr_array in, out; /* without data if the frames stay on the device */
} player;

static double play(void *subject)
{
    const player *video = subject;
    const double start = now_ms();
    fr_ticket newest = 0;
    for (int frame = 0; frame <= FRAMES; frame++) {
        const fr_ticket before = newest;
        if (frame < FRAMES && video->in.data)
            MUST(fr_write(video->program, "image", &video->in, &error));
        if (frame < FRAMES)
            MUST(fr_submit(video->program, &newest, &error));
        MUST(fr_wait(video->program, before, FR_FOREVER, &error));
        if (before && video->out.data)
            MUST(fr_read(video->program, "result", &video->out, &error));
    }
    return now_ms() - start;
}

static player *new_player(const problem *p, const void *in, const void *out)
{
    player *video = new_memory(1, sizeof *video);
    *video = (player){new_program(p, &settings.schedule),
                      {sizeof(fr_array), FR_U8, in, p->shape},
                      {sizeof(fr_array), FR_U8, out, p->shape}};
    return video;
}

static contestant *enter_player(const char *name, const problem *p, const void *in, const void *out)
{
    player *video = new_player(p, in, out);
    play(video);
    check_program(p, video->program);
    return enter((contestant){name, play, video});
}

static void compete_streaming(const problem *p)
{
    const contestant *streaming =
        enter_player("Freshet", p, p->inputs->data, new_memory(elements_in(p->shape), 1));
    at_least(enter_player("frames on the device", p, NULL, NULL), streaming, 0.9);
}

static double resident_megabytes(void)
{
    char line[256];
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(line, sizeof line, file))
        die("cannot read /proc/self/statm");
    fclose(file);
    return strtod(strchr(line, ' '), NULL) * (double)sysconf(_SC_PAGESIZE) * 1e-6;
}

static void measure_growth(const problem *p)
{
    player *video = new_player(p, p->inputs->data, new_memory(elements_in(p->shape), 1));
    for (int frame = 0; frame < SETTLING_FRAMES; frame += FRAMES)
        play(video);
    const fr_stats *stats = fr_program_stats(video->program);
    const double host = resident_megabytes(), device = (double)stats->device_bytes;
    for (int frame = 0; frame < MANY_FRAMES; frame += FRAMES)
        play(video);
    report_figure("growth of resident host memory, MB", resident_megabytes() - host, AT_MOST, 0.1);
    report_figure("growth of device memory, bytes", (double)stats->device_bytes - device, AT_MOST, 0);
    check_program(p, video->program);
}

/* A half may round either way. */
#define VIDEO                                                                                                \
    .parameters = {{"steps", 10}, {"kappa", 128}, {"rate", 0.2}}, .leeway = {.misses = 0.001},               \
    .graph = frame_graph, .solve = solve_frame

const problem streaming_case = {
    "8 frames of bytes through 10 steps of denoise, from the host and back",
    {2, {1920, 1080}},
    VIDEO,
    .compete = compete_streaming,
};
const problem endless_case = {
    "memory over 10,000 frames of denoise",
    {2, {64, 64}},
    VIDEO,
    .compete = measure_growth,
};
