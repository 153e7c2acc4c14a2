/* Prints the plan of the graph in docs/architecture.md. */
#include <freshet/freshet.h>
#include <stdio.h>

#include "architecture.h"

int main(void)
{
    fr_error e;
    fr_device *device = NULL;
    fr_program *p = NULL;
    const char *plan = NULL;
    fr_graph *g = fr_graph_create("halve");
    declare(g);
    const int bad = fr_device_create(NULL, &device, &e) ||
                    fr_compile(device, g, fr_compile_desc(.target = FR_TARGET_CPU), &p, &e) ||
                    fr_program_explain(p, &plan, &e);
    fputs(bad ? e.message : plan, stdout);
    fr_program_destroy(p);
    fr_device_destroy(device);
    fr_graph_destroy(g);
    return bad;
}
