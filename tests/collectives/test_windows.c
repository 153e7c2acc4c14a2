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

/* The radii lie either side of the longest stencil and of a whole number of blocks. Floats of bytes are
 * exact. */
TEST(wide_boxes_of_bytes_and_floats_are_exact)
{
    static const int radii[][2] = {{11, 11}, {25, 6}, {39, 40}};
    const fr_shape shapes[] = {fr_shape(300, 101), fr_shape(7, 3)};
    for (int r = 0; r < LENGTH(radii); r++) {
        const fr_border border = (const fr_border[]){FR_CLAMP, FR_CONSTANT, FR_MIRROR}[r];
        const place radius = {{radii[r][0], radii[r][1]}};
        new_graph();
        const fr_value a = fr_input(g, "a", FR_I8, 2), b = fr_input(g, "b", FR_F32, 2);
        fr_window_desc box = *fr_window_desc(.radius = {fr_int(g, radii[r][0]), fr_int(g, radii[r][1])},
                                             .border = border, .fill = 3, .type = FR_F32);
        fr_output(g, "of bytes", fr_window(g, a, &box));
        fr_output(g, "of floats", fr_window(g, b, &box));
        box.op = FR_MIN;
        box.type = 0;
        fr_output(g, "least", fr_window(g, a, &box));
        compile_both();
        for (int s = 0; s < LENGTH(shapes); s++) {
            const grid bytes = grid_random(FR_I8, shapes[s], s), floats = grid_as(bytes, FR_F32);
            put("a", bytes);
            put("b", floats);
            run();
            const grid sums = grid_window(floats, FR_SUM, radius, border, 3);
            assert_output("of bytes", sums);
            assert_output("of floats", sums);
            assert_output("least", grid_window(bytes, FR_MIN, radius, border, 3));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(any_radius_works_under_each_border),
        RIG_TEST(a_box_has_a_radius_for_each_axis_and_its_fill_in_the_corners),
        RIG_TEST(a_hot_element_spoils_only_its_own_windows),
        RIG_TEST(wide_boxes_of_bytes_and_floats_are_exact),
    };
    return RUN_TESTS(tests);
}
