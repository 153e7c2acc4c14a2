/* The potential of a picture of charges. graphs/poisson.c solves for it. */
#include "common/tool.h"
#include "graphs.h"

typedef struct {
    const char *input, *output;
    double tolerance;
    int iterations;
} settings;

static fr_graph *poisson_graph(const picture *p)
{
    fr_graph *g = fr_graph_create("poisson");
    const fr_value tolerance = fr_param(g, "tolerance", FR_F32), most = fr_param(g, "most", FR_I32);
    const poisson_solution solution = solve_poisson(g, grey_input(g, "picture", p, NULL), tolerance, most);
    fr_output(g, "u", solution.u);
    fr_output(g, "steps", solution.steps);
    fr_output(g, "converged", solution.converged);
    return g;
}

static void poisson(const settings *s)
{
    reserve_picture(s->output);
    picture p = read_picture(s->input);
    require_finite(&p, s->input);
    fr_program *program = compile(poisson_graph(&p));
    check(fr_set(program, "tolerance", s->tolerance, &error));
    check(fr_set(program, "most", s->iterations, &error));
    write_grey_input(program, "picture", &p);
    run(program);

    int32_t steps = 0;
    uint32_t converged = 0;
    check(fr_read(program, "steps", fr_scalar(FR_I32, &steps), &error));
    check(fr_read(program, "converged", fr_scalar(FR_U32, &converged), &error));
    if (!converged)
        fail("%s did not converge in %d steps: raise --iterations or --tolerance", s->input, steps);
    save_field(program, "u", s->output);
    printf("converged after %d steps\n", steps);
    finish(program);
    free_picture(&p);
}

int main(int argc, char **argv)
{
    settings s = {.tolerance = 1e-5, .iterations = 100000};
    const option options[] = {
        {"output", "POTENTIAL", "the picture to write; .tif keeps the values", 'o', .text = &s.output},
        {"tolerance", "T", "the length of the residual, as a share of the image's (1e-5)",
         .number = &s.tolerance, .most = 1},
        {"iterations", "N", "the most steps (100000)", .whole = &s.iterations, .most = MOST_STEPS},
        {0},
    };
    const command tool = {"poisson",
                          "usage: poisson IMAGE -o POTENTIAL [options]\n\n"
                          "Solves -laplacian(u) = IMAGE by conjugate gradients, with u = 0 outside.\n",
                          options};
    s.input = only_operand(parse_command(&tool, argc, argv), "IMAGE");
    require_output(s.output);
    poisson(&s);
    return 0;
}
