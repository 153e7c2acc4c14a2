/* A box blur of each channel of a picture, in the picture's own type. graphs/blur.c has it. */
#include "common/tool.h"
#include "graphs.h"

#include <math.h>

static fr_graph *blur_graph(const picture *p, int radius)
{
    fr_graph *g = fr_graph_create("blur");
    /* No window holds more than the whole picture. */
    radius = (int)fmin(radius, fmax(p->width, p->height) - 1);
    fr_output(g, "out", box_blur(g, fr_input(g, "in", p->scalar, 2), radius));
    return g;
}

static void blur(const char *input, const char *output, int radius)
{
    reserve_picture(output);
    picture p = read_picture(input), blurred = new_picture(&p, p.scalar);
    fr_program *program = compile(blur_graph(&p, radius));
    filter_channels(program, &p, p.channels, &blurred);
    write_picture(output, &blurred, &p);
    finish(program);
    free_picture(&blurred);
    free_picture(&p);
}

int main(int argc, char **argv)
{
    const char *output = NULL;
    int radius = 11;
    const option options[] = {
        {"output", "OUT", "the picture to write", 'o', .text = &output},
        {"radius", "R", "the window is 2 R + 1 pixels wide (11)", .whole = &radius, .most = INT32_MAX},
        {0},
    };
    const command tool = {"blur",
                          "usage: blur IMAGE -o OUT [options]\n\n"
                          "Replaces each pixel by the mean of the square around it.\n",
                          options};
    const char *input = only_operand(parse_command(&tool, argc, argv), "IMAGE");
    require_output(output);
    blur(input, output, radius);
    return 0;
}
