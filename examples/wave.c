/* What a receiver hears of a pulse in a medium drawn as a picture. graphs/wave.c runs the simulation. */
#include "common/tool.h"
#include "graphs.h"

#include <stdlib.h>

static struct {
    const char *input, *output, *field;
    point source, receiver;
    int steps;
    double period;
} s = {.steps = 1000, .period = 30};

static fr_graph *wave_graph(const picture *p, double brightest)
{
    fr_graph *g = fr_graph_create("wave");
    wave_setup setup = {.speed = grey_input(g, "picture", p, fr_grey_desc(.scale = 0.5 / brightest))};
    setup.source = fr_constant(g, fr_scalar(FR_VEC(FR_I32, 2), &s.source));
    setup.receiver = fr_constant(g, fr_scalar(FR_VEC(FR_I32, 2), &s.receiver));
    setup.period = fr_float(g, s.period);
    setup.steps = fr_int(g, s.steps);
    const wave_record record = propagate_wave(g, &setup);
    fr_output(g, "field", record.field);
    fr_output(g, "trace", record.trace);
    return g;
}

static void wave(void)
{
    reserve_list(s.output);
    reserve_picture(s.field);
    picture p = read_picture(s.input);
    require_inside(&p, "--source", s.source);
    require_inside(&p, "--receiver", s.receiver);
    require_finite(&p, s.input);
    const range r = picture_range(&p);
    if (r.low < 0 || r.high <= 0)
        fail("%s runs from %g to %g: no speed may be negative, and some must be positive", s.input, r.low,
             r.high);

    fr_program *program = compile(wave_graph(&p, r.high));
    write_grey_input(program, "picture", &p);
    run(program);
    float *trace = allocate((size_t)s.steps, sizeof *trace);
    check(fr_read(program, "trace", fr_array(FR_F32, trace, s.steps), &error));
    save_field(program, "field", s.field);

    FILE *csv = open_stream(s.output);
    fputs("step,amplitude\n", csv);
    for (int i = 0; i < s.steps; i++)
        fprintf(csv, "%d,%.9g\n", i + 1, trace[i]);
    close_stream(csv, s.output);
    finish(program);
    free(trace);
    free_picture(&p);
}

int main(int argc, char **argv)
{
    const option options[] = {
        {"source", "X,Y", "where the pulse starts", .point = &s.source},
        {"receiver", "X,Y", "where it is heard", .point = &s.receiver},
        {"steps", "N", "the number of steps (1000)", .whole = &s.steps, .least = 1, .most = 1e7},
        {"period", "P", "of the pulse, in steps (30)", .number = &s.period, .least = 2, .most = 1e7},
        {"output", "FILE.csv", "write the trace here and not to standard output", 'o', .text = &s.output},
        {"field", "FILE", "write the wave after the last step; .tif keeps the values", .text = &s.field},
        {0},
    };
    const command tool = {
        "wave",
        "usage: wave SPEEDS --source X,Y --receiver X,Y [options]\n\n"
        "Sends a pulse through a picture, and lists what the receiver hears as step,amplitude.\n"
        "Waves cross half a pixel a step where it is brightest, and black is a wall.\n",
        options};
    s.input = only_operand(parse_command(&tool, argc, argv), "SPEEDS");
    if (!s.source.given || !s.receiver.given)
        fail_usage("%s is missing", !s.source.given ? "--source" : "--receiver");
    wave();
    return 0;
}
