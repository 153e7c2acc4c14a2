/* Denoising an endless stream: state that lasts from run to run, and frames in flight. */
#include "denoise.h"

#include "common/tool.h"
#include "common/y4m.h"
#include "temporal.glsl.h"

#include <stdlib.h>

enum { MOST_COLOURS = 3 };
static const struct {
    const char *in, *out, *state;
} names[MOST_COLOURS] = {{"y", "new_y", "past_y"}, {"u", "new_u", "past_u"}, {"v", "new_v", "past_v"}};

/* Alpha passes through. */
static int colours(const video *v)
{
    return v->format.planes > 1 ? MOST_COLOURS : 1;
}

static fr_value blend_with_past(fr_graph *g, fr_value now, const char *name, const settings *s)
{
    const fr_value past = fr_state(g, name, fr_convert(g, now, FR_F32));
    const fr_value change =
        fr_map(g, fr_kernel_desc(.name = "change", FR_INPUTS(fr_point("past", past), fr_point("now", now)),
                                 FR_OUTPUTS(fr_out("o", FR_F32)), .glsl = "o = past - float(now);"));
    const fr_value blend =
        fr_map(g, fr_kernel_desc(.name = "blend",
                                 FR_INPUTS(fr_point("now", now), fr_stencil("change", change, 1, 1),
                                           fr_point("kappa", fr_float(g, s->kappa)),
                                           fr_point("persistence", fr_float(g, s->persistence))),
                                 FR_OUTPUTS(fr_out("o", FR_F32)), .glsl = temporal_glsl));
    fr_state_next(g, past, blend);
    return blend;
}

static fr_graph *video_graph(const video *v, const settings *s)
{
    fr_graph *g = fr_graph_create("denoise");
    const fr_type type = v->format.bits > 8 ? FR_U16 : FR_U8;
    const fr_diffusion_desc diffusion = smoothing(g, s);
    for (int c = 0; c < colours(v); c++) {
        fr_value plane = fr_input(g, names[c].in, type, 2);
        if (s->temporal)
            plane = blend_with_past(g, plane, names[c].state, s);
        fr_output(g, names[c].out, fr_convert(g, fr_smooth(g, plane, &diffusion), type));
    }
    return g;
}

static fr_ticket submit(fr_program *program, const video *v, const frame *f)
{
    lap("read");
    for (int c = 0; c < colours(v); c++) {
        const fr_array plane = frame_plane(v, f, c);
        check(fr_write(program, names[c].in, &plane, &error));
    }
    fr_ticket ticket = 0;
    check(fr_submit(program, &ticket, &error));
    lap("upload");
    return ticket;
}

static void deliver(fr_program *program, fr_ticket ticket, const video *v, const frame *f)
{
    check(fr_wait(program, ticket, FR_FOREVER, &error));
    lap("run");
    for (int c = 0; c < colours(v); c++) {
        const fr_array plane = frame_plane(v, f, c);
        check(fr_read(program, names[c].out, &plane, &error));
    }
    lap("download");
    write_frame(v, f);
    lap("write");
    show_progress("%llu frames", (unsigned long long)ticket);
}

void denoise_video(settings *s)
{
    video v = open_video(s->input, s->output);
    s->kappa = kappa_or_default(s->kappa, (range){0, (1 << v.format.bits) - 1});
    fr_program *program = compile(video_graph(&v, s));
    set_smoothing(program, s);

    /* While the device works on one frame, the host writes out the one before and reads the next. */
    frame frames[2] = {{.samples = allocate(v.format.frame_bytes, 1)},
                       {.samples = allocate(v.format.frame_bytes, 1)}};
    fr_ticket ticket = 0;
    while (read_frame(&v, &frames[ticket % 2])) {
        ticket = submit(program, &v, &frames[ticket % 2]);
        if (ticket > 1)
            deliver(program, ticket - 1, &v, &frames[ticket % 2]);
    }
    if (ticket)
        deliver(program, ticket, &v, &frames[(ticket - 1) % 2]);
    close_video(&v);
    finish(program);
    free(frames[0].samples);
    free(frames[1].samples);
}
