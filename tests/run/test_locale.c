/* Numbers reach shaders intact when the application's locale writes them with a comma. */
#include "rig.h"

#include <freshet/ops.h>
#include <locale.h>

static const char *const outputs[] = {"kernel", "grey", "gaussian", "harris", "smooth"};

static void run_everything_that_takes_a_fraction(void)
{
    new_graph();
    const fr_value colour = fr_input(g, "colour", FR_VEC(FR_U8, 3), 2), half = fr_float(g, 0.5);
    const fr_value grey = fr_grey(g, colour, fr_grey_desc(.weights = {0.25, 0.5, 0.125}, .scale = 0.01));
    fr_output(g, "kernel",
              map(FR_F32, "o = 1.5 * a(1, 0) + k + 2.5e-1;", fr_with_fill(fr_stencil("a", grey, 1, 0), 7.75),
                  fr_point("k", half)));
    fr_output(g, "grey", grey);
    fr_output(g, "gaussian", fr_gaussian(g, grey, 0.6, 3));
    fr_output(g, "harris", fr_harris(g, grey, fr_param(g, "k", FR_F32)));
    fr_output(g, "smooth", fr_smooth(g, grey, fr_diffusion_desc(.steps = fr_int(g, 1), .kappa = half)));
    compile(fr_compile_desc(.target = FR_TARGET_GPU));
    put("colour", grid_random(FR_VEC(FR_U8, 3), fr_shape(9, 7), 1));
    set("k", 0.04);
    run();
}

TEST(results_are_those_of_the_c_locale)
{
    /* This comes first, so that no cache can hide it. */
    assert_non_null(setlocale(LC_ALL, ""));
    assert_string_equal(format("%.1f", 0.5), "0,5");
    run_everything_that_takes_a_fraction();
    grid results[LENGTH(outputs)];
    for (int i = 0; i < LENGTH(outputs); i++)
        results[i] = get(outputs[i], FR_F32);
    assert_string_equal(format("%.1f", 0.5), "0,5");
    assert_true(grid_at(results[0], (place){{8, 0}})[0] == 1.5 * 7.75 + 0.5 + 0.25);

    setlocale(LC_ALL, "C");
    run_everything_that_takes_a_fraction();
    for (int i = 0; i < LENGTH(outputs); i++)
        assert_output(outputs[i], results[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {RIG_TEST(results_are_those_of_the_c_locale)};
    return RUN_TESTS(tests);
}
