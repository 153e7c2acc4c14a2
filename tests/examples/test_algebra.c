/* SGEMV and conjugate gradients on the public API, against plain C. */
#include "graphs.h"
#include "harness.h"

/* alpha A x + beta y, as in the Brook paper: x is repeated down the rows, and the products are summed. */
static fr_value sgemv(fr_graph *g, fr_value alpha, fr_value a, fr_value x, fr_value beta, fr_value y)
{
    const fr_value products = fr_multiply(g, a, fr_broadcast(g, x, 1, fr_size_of(g, a, 1)));
    const fr_value ax = fr_reduce(g, products, fr_fold_desc(.axes = FR_X));
    return fr_map(g, fr_kernel_desc(FR_INPUTS(fr_point("alpha", alpha), fr_point("ax", ax),
                                              fr_point("beta", beta), fr_point("y", y)),
                                    FR_OUTPUTS(fr_out("o", FR_F32)), .glsl = "o = alpha * ax + beta * y;"));
}

static void matrix_times_vector(void **state)
{
    enum { COLUMNS = 301, ROWS = 67 };
    static float a[ROWS * COLUMNS], x[COLUMNS], y[ROWS], got[ROWS];
    fill_noise(a, ROWS * COLUMNS, 1);
    fill_noise(x, COLUMNS, 2);
    fill_noise(y, ROWS, 3);
    fr_graph *g = fr_graph_create("sgemv");
    const fr_value result =
        sgemv(g, fr_float(g, 0.5), fr_input(g, "in", FR_F32, 2), fr_constant(g, fr_array(FR_F32, x, COLUMNS)),
              fr_float(g, -1000), fr_constant(g, fr_array(FR_F32, y, ROWS)));
    evaluate(state, g, result, fr_array(FR_F32, a, COLUMNS, ROWS), fr_array(FR_F32, got, ROWS));

    double want[ROWS];
    for (int row = 0; row < ROWS; row++) {
        want[row] = -1000.0 * y[row];
        for (int column = 0; column < COLUMNS; column++)
            want[row] += 0.5 * a[row * COLUMNS + column] * x[column];
    }
    assert_close(got, want, ROWS, 1e-5);
}

enum { W = 29, H = 18, N = W * H };

typedef struct {
    float u[N];
    int32_t steps;
    uint32_t converged;
} solution;

static solution solve(fr_program *program, const float *f, int most_steps)
{
    solution s = {0};
    assert_ok(fr_set(program, "most", most_steps, &error));
    assert_ok(fr_write(program, "f", fr_array(FR_F32, f, W, H), &error));
    assert_ok(fr_run(program, &error));
    assert_ok(fr_read(program, "u", fr_array(FR_F32, s.u, W, H), &error));
    assert_ok(fr_read(program, "steps", fr_scalar(FR_I32, &s.steps), &error));
    assert_ok(fr_read(program, "converged", fr_scalar(FR_U32, &s.converged), &error));
    return s;
}

/* Another method altogether: Gauss-Seidel, far past convergence. */
static void relax(double *u, const float *f)
{
    for (int sweep = 0; sweep < 3000; sweep++)
        for (int i = 0; i < N; i++) {
            const double across = (i % W ? u[i - 1] : 0) + (i % W < W - 1 ? u[i + 1] : 0);
            u[i] = (f[i] + across + (i >= W ? u[i - W] : 0) + (i < N - W ? u[i + W] : 0)) / 4;
        }
}

static void conjugate_gradients(void **state)
{
    fr_graph *g = fr_graph_create("poisson");
    const poisson_solution out =
        solve_poisson(g, fr_input(g, "f", FR_F32, 2), fr_float(g, 1e-6), fr_param(g, "most", FR_I32));
    fr_output(g, "u", out.u);
    fr_output(g, "steps", out.steps);
    fr_output(g, "converged", out.converged);
    fr_program *program = compile(state, g);

    float f[N] = {0};
    double want[N] = {0};
    solution s = solve(program, f, 1000);
    assert_true(s.converged);
    assert_int_equal(s.steps, 0);
    assert_close(s.u, want, N, 0);

    fill_noise(f, N, 4);
    relax(want, f);
    s = solve(program, f, 1000);
    assert_true(s.converged);
    assert_in_range(s.steps, 30, 120);
    assert_close(s.u, want, N, 1e-4);

    s = solve(program, f, 5);
    assert_false(s.converged);
    assert_int_equal(s.steps, 5);
    fr_program_destroy(program);
}

int main(void)
{
    const struct CMUnitTest tests[] = {IN_EACH_SCHEDULE(matrix_times_vector),
                                       IN_EACH_SCHEDULE(conjugate_gradients)};
    return RUN_TESTS(tests);
}
