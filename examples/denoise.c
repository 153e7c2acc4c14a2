/* Perona-Malik smoothing of a picture: one program, run on each colour in turn through strided arrays. */
#include "common/tool.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *input, *output;
    int iterations, conductance;
    double kappa, lambda;
} settings;

static fr_graph *denoise_graph(fr_type scalar, fr_conductance conductance)
{
    fr_graph *g = fr_graph_create("denoise");
    const fr_value noisy = fr_input(g, "noisy", scalar, 2);
    const fr_value steps = fr_param(g, "steps", FR_I32);
    const fr_value kappa = fr_param(g, "kappa", FR_F32);
    const fr_value rate = fr_param(g, "rate", FR_F32);
    const fr_value smooth = fr_smooth(
        g, noisy,
        fr_diffusion_desc(.steps = steps, .kappa = kappa, .rate = rate, .conductance = conductance));
    fr_output(g, "smooth", smooth);
    return g;
}

static void denoise(const settings *s)
{
    reserve_picture(s->output);
    picture p = read_picture(s->input);
    fr_program *program = compile(denoise_graph(p.scalar, s->conductance));
    check(fr_set(program, "steps", s->iterations, &error));
    check(fr_set(program, "kappa", kappa_or_default(s->kappa, &p), &error));
    check(fr_set(program, "rate", s->lambda, &error));

    float *colours = allocate((size_t)p.width * (size_t)p.height, (size_t)p.colours * sizeof *colours);
    for (int c = 0; c < p.colours; c++) {
        const fr_array noisy = picture_channel(&p, c);
        check(fr_write(program, "noisy", &noisy, &error));
        lap("upload");
        run_part(program, c, p.colours);
        lap("run");
        fr_array *smooth = fr_array(FR_F32, colours + c, p.width, p.height);
        smooth->stride[0] = p.colours * (int64_t)sizeof *colours;
        check(fr_read(program, "smooth", smooth, &error));
        lap("download");
    }

    write_like(s->output, colours, &p);
    finish(program);
    free(colours);
    free_picture(&p);
}

int main(int argc, char **argv)
{
    settings s = {.iterations = 10, .lambda = 0.2};
    const option options[] = {
        {"output", "OUT", "the picture to write; .tif is not rounded", 'o', .text = &s.output},
        {"iterations", "N", "the number of steps (10)", .whole = &s.iterations, .most = MOST_STEPS},
        {"kappa", "K", "the contrast of an edge, or inf (a tenth of the picture's range)", .number = &s.kappa,
         .least = FLT_MIN, .most = INFINITY},
        {"lambda", "L", "the rate, which is stable up to 0.25 (0.2)", .number = &s.lambda, .most = 0.25},
        {"conductance", "exp|quadratic", "how the flow falls with contrast (exp)", .choice = &s.conductance},
        {0},
    };
    const command tool = {"denoise",
                          "usage: denoise IMAGE -o OUT [options]\n\n"
                          "Smooths the noise out of a picture and keeps its edges.\n",
                          options};
    s.input = only_operand(parse_command(&tool, argc, argv), "IMAGE");
    require_output(s.output);
    denoise(&s);
    return 0;
}
