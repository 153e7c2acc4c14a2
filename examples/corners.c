/* The Harris corners of a picture, as a list. graphs/corners.c finds them, and only the list comes back. */
#include "common/tool.h"
#include "graphs.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *input, *output, *overlay;
    corner_settings corners;
    bool f64;
} settings;

static fr_graph *corners_graph(const picture *p, const settings *s)
{
    fr_graph *g = fr_graph_create("corners");
    const fr_value grey = grey_input(g, "picture", p, fr_grey_desc(.weights = {0.2989, 0.587, 0.114}));
    const corner_list list = find_corners(g, fr_convert(g, grey, s->f64 ? FR_F64 : FR_F32), &s->corners);
    fr_output(g, "positions", list.positions);
    fr_output(g, "scores", list.scores);
    return g;
}

static void corners(const settings *s)
{
    reserve_list(s->output);
    reserve_picture(s->overlay);
    picture p = read_picture(s->input);
    fr_program *program = compile(corners_graph(&p, s));
    write_grey_input(program, "picture", &p);
    run(program);

    fr_shape shape = {0};
    check(fr_output_shape(program, "scores", &shape, &error));
    const int64_t count = shape.size[0];
    int32_t *xy = allocate((size_t)count, 2 * sizeof *xy);
    void *scores = allocate((size_t)count, sizeof(double));
    check(fr_read(program, "positions", fr_array(FR_VEC(FR_I32, 2), xy, count), &error));
    check(fr_read(program, "scores", fr_array(s->f64 ? FR_F64 : FR_F32, scores, count), &error));
    lap("download");

    write_point_overlay(s->overlay, &p, xy, (size_t)count);
    FILE *csv = open_stream(s->output);
    fputs("x,y,score\n", csv);
    for (int64_t i = 0; i < count; i++)
        fprintf(csv, "%d,%d,%.*g\n", xy[2 * i], xy[2 * i + 1], s->f64 ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG,
                s->f64 ? ((double *)scores)[i] : ((float *)scores)[i]);
    close_stream(csv, s->output);
    finish(program);
    free(xy);
    free(scores);
    free_picture(&p);
}

int main(int argc, char **argv)
{
    enum { MOST_SIGMA = 100, MOST_TAPS = 6 * MOST_SIGMA + 1 };
    settings s = {.corners = {.sigma = 1, .k = 0.04, .max_corners = 500, .min_response = 1e5}};
    corner_settings *c = &s.corners;
    const option options[] = {
        {"max-corners", "N", "keep the best N; 0 keeps all that reach --min-response (500)",
         .whole = &c->max_corners, .most = INT32_MAX},
        {"min-response", "R", "the least score, with --max-corners 0 (1e5)", .number = &c->min_response,
         .least = -FLT_MAX, .most = FLT_MAX},
        {"sigma", "S", "of the Gaussian window; below 0.5 it is flat (1)", .number = &c->sigma,
         .most = MOST_SIGMA},
        {"block-size", "N", "the window's width; 0 derives it from --sigma (0)", .whole = &c->taps,
         .most = MOST_TAPS},
        {"k", "K", "how strongly edges are rejected (0.04)", .number = &c->k, .most = FLT_MAX},
        {"f64", NULL, "compute in double precision", .flag = &s.f64},
        {"output", "FILE.csv", "write the list here and not to standard output", 'o', .text = &s.output},
        {"overlay", "FILE", "write the picture with the corners ringed", .text = &s.overlay},
        {0},
    };
    const command tool = {"corners",
                          "usage: corners IMAGE [options]\n\n"
                          "Lists the Harris corners of a picture as x,y,score, best first.\n",
                          options};
    s.input = only_operand(parse_command(&tool, argc, argv), "IMAGE");
    if (!c->taps) {
        const int width = (int)floor(6 * c->sigma);
        c->taps = width % 2 ? width : width - 1;
    }
    if (c->taps < 1)
        fail_usage("--sigma %g leaves no window: raise it, or give --block-size", c->sigma);
    corners(&s);
    return 0;
}
