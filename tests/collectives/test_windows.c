/* Sliding sums, minima and maxima. */
#include "rig.h"

#include <math.h>

static const fr_op ops[] = {FR_SUM, FR_MIN, FR_MAX};

TEST(any_radius_works_under_each_border)
{
    const fr_value a = fr_input(g, "a", FR_I16, 1), r = fr_param(g, "r", FR_I32);
    for (fr_border b = FR_CLAMP; b <= FR_WRAP; b++)
        fr_output(g, format("border %d", b),
                  fr_window(g, a, fr_window_desc(.radius = {r}, .border = b, .fill = -7)));
    compile_both();
    static const int cases[][2] = {{0, 2},     {1, 0},    {2, 9},     {7, 3},     {100, 1},
                                   {100, 250}, {1031, 0}, {1031, 16}, {1031, 515}};
    for (int i = 0; i < LENGTH(cases); i++) {
        const grid data = grid_random(FR_I16, fr_shape(cases[i][0]), i);
        put("a", data);
        set("r", cases[i][1]);
        run();
        for (fr_border b = FR_CLAMP; b <= FR_WRAP; b++)
            assert_output(format("border %d", b), grid_window(data, FR_SUM, (place){{cases[i][1]}}, b, -7));
    }
    set("r", -2);
    run_fails(FR_ERROR_SIZE, "-2");
}

TEST(a_box_has_a_radius_for_each_axis_and_its_fill_in_the_corners)
{
    const fr_type type = FR_VEC(FR_U8, 3);
    const fr_value a = fr_input(g, "a", type, 3), x = fr_int(g, 3), z = fr_int(g, 2);
    for (int i = 0; i < LENGTH(ops); i++)
        fr_output(g, format("op %d", i),
                  fr_window(g, a,
                            fr_window_desc(.op = ops[i], .radius = {[0] = x, [2] = z}, .border = FR_CONSTANT,
                                           .fill = 5)));
    compile_both();
    const grid data = grid_random(type, fr_shape(37, 3, 11), 1);
    put("a", data);
    run();
    for (int i = 0; i < LENGTH(ops); i++)
        assert_output(format("op %d", i), grid_window(data, ops[i], (place){{3, 0, 2}}, FR_CONSTANT, 5));
}

TEST(a_hot_element_spoils_only_its_own_windows)
{
    const fr_value a = fr_input(g, "a", FR_F32, 2), r = fr_int(g, 4);
    for (int i = 0; i < LENGTH(ops); i++)
        fr_output(g, format("op %d", i), fr_window(g, a, fr_window_desc(.op = ops[i], .radius = {r, r})));
    compile_both();
    const grid data = grid_between(FR_F32, fr_shape(90, 40), 0, 9, 1);
    *grid_at(data, (place){{7, 6}}) = 0x1p100;
    *grid_at(data, (place){{31, 17}}) = NAN;
    *grid_at(data, (place){{64, 30}}) = INFINITY;
    put("a", data);
    run();
    for (int i = 0; i < LENGTH(ops); i++)
        assert_near(format("op %d", i), grid_window(data, ops[i], (place){{4, 4}}, FR_CLAMP, 0), 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(any_radius_works_under_each_border),
        RIG_TEST(a_box_has_a_radius_for_each_axis_and_its_fill_in_the_corners),
        RIG_TEST(a_hot_element_spoils_only_its_own_windows),
    };
    return RUN_TESTS(tests);
}
