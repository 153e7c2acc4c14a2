/* A spatially varying convolution of an astronomical exposure, as in LSST's afw. graphs/varconv.c has it. */
#include "common/fits.h"
#include "common/tool.h"

static const char *const inputs[PLANES] = {"image", "mask", "variance"};
static const char *const outputs[PLANES] = {"new_image", "new_mask", "new_variance"};

static fr_graph *varconv_graph(const fits_exposure *e, const varying_kernel *kernel)
{
    fr_graph *g = fr_graph_create("varconv");
    fr_value in[PLANES] = {{0}}, unsound = {0};
    for (int i = 0; i < PLANES; i++)
        if (e->planes[i].array.data)
            in[i] = fr_input(g, inputs[i], e->planes[i].array.type, 2);
    const exposure out = convolve_varying(g, (exposure){in[IMAGE], in[MASK], in[VARIANCE]}, kernel, &unsound);
    for (int i = 0; i < PLANES; i++)
        if (in[i].id)
            fr_output(g, outputs[i], (fr_value[]){out.image, out.mask, out.variance}[i]);
    fr_output(g, "unsound", fr_reduce(g, unsound, NULL));
    return g;
}

static void report_unsound(fr_program *program, fr_shape shape)
{
    uint32_t count = 0;
    check(fr_read(program, "unsound", fr_scalar(FR_U32, &count), &error));
    if (count == shape.size[0] * shape.size[1])
        fail("the kernel sums to zero, so it cannot be normalised");
    if (count)
        note("the kernel sums to zero at %u pixels, which are NaN in the image and the variance", count);
}

static void varconv(const char *input, const char *output, const char *kernel_path)
{
    reserve_exposure(output);
    varying_kernel kernel = kernel_path ? read_kernel(kernel_path) : default_varying_kernel();
    fits_exposure e = read_exposure(input);
    fr_program *program = compile(varconv_graph(&e, &kernel));
    for (int i = 0; i < PLANES; i++)
        if (e.planes[i].array.data)
            check(fr_write(program, inputs[i], &e.planes[i].array, &error));
    run(program);
    report_unsound(program, e.planes[IMAGE].array.shape);
    for (int i = 0; i < PLANES; i++)
        if (e.planes[i].array.data)
            check(fr_read(program, outputs[i], &e.planes[i].array, &error));
    lap("download");

    write_exposure(output, &e);
    finish(program);
    free_exposure(&e);
    if (kernel_path)
        free_kernel(&kernel);
}

int main(int argc, char **argv)
{
    const char *output = NULL, *kernel = NULL;
    const option options[] = {
        {"output", "OUT.fits", "the exposure to write", 'o', .text = &output},
        {"kernel", "KERNEL.fits", "a cube of bases, then their coefficients (five Gaussians)",
         .text = &kernel},
        {0},
    };
    const command tool = {
        "varconv",
        "usage: varconv EXPOSURE.fits -o OUT.fits [options]\n\n"
        "Convolves an image, its mask and its variance with a kernel that varies across them.\n",
        options};
    const char *input = only_operand(parse_command(&tool, argc, argv), "EXPOSURE");
    require_output(output);
    varconv(input, output, kernel);
    return 0;
}
