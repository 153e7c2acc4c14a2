/* What the two forms of denoise share. */
#pragma once

#include <freshet/ops.h>
#include <freshet/program.h>

typedef struct {
    const char *input, *output;
    int iterations, conductance;
    double kappa, lambda, persistence;
    bool temporal;
} settings;

/* Declares the smoothing's parameters. The other call sets them. */
fr_diffusion_desc smoothing(fr_graph *g, const settings *s);
void set_smoothing(fr_program *program, const settings *s);

void denoise_video(settings *s);
