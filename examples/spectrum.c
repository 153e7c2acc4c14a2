/* The Fourier spectrum of a picture: views that pad and centre, around the transform in graphs/fft.c. */
#include "common/tool.h"
#include "graphs.h"

static fr_graph *spectrum_graph(const picture *p)
{
    fr_graph *g = fr_graph_create("spectrum");
    const fr_value grey = grey_input(g, "picture", p, NULL), two = fr_int(g, 2);
    const fr_value w = fr_extent(g, two, FR_POWER, fr_log2(g, fr_size_of(g, grey, FR_AXIS_X)));
    const fr_value h = fr_extent(g, two, FR_POWER, fr_log2(g, fr_size_of(g, grey, FR_AXIS_Y)));
    const fr_value padded = fr_view(
        g, grey, fr_view_desc(.size = {w, h}, FR_AXES({.border = FR_CONSTANT}, {.border = FR_CONSTANT})));
    const fr_value signal = fr_formula(g, FR_VEC(FR_F32, 2), "vec2(real, 0)", fr_point("real", padded));

    const fr_value transform = fourier_transform(g, signal);
    const fr_value centred =
        fr_view(g, transform,
                fr_view_desc(.size = {w, h},
                             FR_AXES({.offset = fr_extent(g, w, FR_CEIL_DIV, two), .border = FR_WRAP},
                                     {.offset = fr_extent(g, h, FR_CEIL_DIV, two), .border = FR_WRAP})));
    fr_output(g, "spectrum", fr_formula(g, FR_F32, "log(1.0 + length(z))", fr_point("z", centred)));
    return g;
}

static void spectrum(const char *input, const char *output)
{
    reserve_picture(output);
    picture p = read_picture(input);
    require_finite(&p, input);
    fr_program *program = compile(spectrum_graph(&p));
    write_grey_input(program, "picture", &p);
    run(program);
    save_field(program, "spectrum", output);
    finish(program);
    free_picture(&p);
}

int main(int argc, char **argv)
{
    const char *output = NULL;
    const option options[] = {
        {"output", "SPECTRUM", "the picture to write; .tif keeps the values", 'o', .text = &output},
        {0},
    };
    const command tool = {
        "spectrum",
        "usage: spectrum IMAGE -o SPECTRUM [options]\n\n"
        "Writes log(1 + |F|), where F is the Fourier transform of a picture that is padded\n"
        "with zeros to powers of two. Frequency 0 is in the middle.\n",
        options};
    const char *input = only_operand(parse_command(&tool, argc, argv), "IMAGE");
    require_output(output);
    spectrum(input, output);
    return 0;
}
