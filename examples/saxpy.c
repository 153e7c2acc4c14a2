/* The first program: z = a x + y, from host arrays to a host array. */
#include <freshet/freshet.h>
#include <stdio.h>

int main(void)
{
    float x[4] = {1, 2, 3, 4}, y[4] = {10, 20, 30, 40}, z[4] = {0};
    fr_graph *g = fr_graph_create("saxpy");
    fr_value a = fr_param(g, "a", FR_F32), xs = fr_input(g, "x", FR_F32, 1), ys = fr_input(g, "y", FR_F32, 1);
    fr_value zs = fr_formula(g, FR_F32, "a * x + y", fr_point("a", a), fr_point("x", xs), fr_point("y", ys));
    fr_output(g, "z", zs);

    fr_error e;
    fr_device *device = NULL;
    fr_program *p = NULL;
    int bad = fr_device_create(NULL, &device, &e) || fr_compile(device, g, NULL, &p, &e) ||
              fr_write(p, "x", fr_array(FR_F32, x, 4), &e) || fr_write(p, "y", fr_array(FR_F32, y, 4), &e) ||
              fr_set(p, "a", 2, &e) || fr_run(p, &e) || fr_read(p, "z", fr_array(FR_F32, z, 4), &e);
    bad ? fprintf(stderr, "saxpy: %s\n", e.message) : printf("%g %g %g %g\n", z[0], z[1], z[2], z[3]);
    fr_program_destroy(p);
    fr_device_destroy(device);
    fr_graph_destroy(g);
    return bad;
}
