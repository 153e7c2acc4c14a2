/* Every tiling of a GPU gives plain C's answer, at sizes where workgroups meet each other and the edges. */
#include "rig.h"

#include "base/profile.h"
#include "stream/backend.h"

#include <freshet/ops.h>

#define WEIGH_VOLUME_GLSL                                                                                    \
    "for (int i = 0; i < 27; i++)\n"                                                                         \
    "    o += (i + 1) * a(i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1);\n"

static profile gpu(void)
{
    return fr_choose_profile(fr_device_limits(test_device()), FR_TARGET_GPU);
}

static void compile_tiling(int index, uint32_t steps)
{
    compile(
        fr_compile_desc(.target = FR_TARGET_GPU, .tiling = (uint32_t)index + 1, .steps_per_dispatch = steps));
}

/* Each border has its turn, and the fill counts only with FR_CONSTANT. */
static fr_operand with_nth_border(fr_operand read, int n)
{
    return fr_with_border(fr_with_fill(read, 7), (fr_border)(n % (FR_WRAP + 1)));
}

/* The first stage's window is loaded and the second's is computed, so both kinds have rims. */
static void check_two_stencils(int tiling_index, int border)
{
    new_graph();
    fr_operand how = with_nth_border(fr_stencil("a", fr_input(g, "a", FR_I32, 2), 1, 1), border);
    how.value = map(FR_I32, WEIGH_GLSL, how);
    fr_output(g, "o", map(FR_I32, WEIGH_GLSL, how));
    compile_tiling(tiling_index, 0);
    const fr_shape shapes[] = {fr_shape(2, 1), fr_shape(128, 96), fr_shape(263, 71)};
    for (int i = 0; i < LENGTH(shapes); i++) {
        const grid a = grid_random(FR_I32, shapes[i], i);
        put("a", a);
        run();
        assert_output("o", grid_weigh(grid_weigh(a, how), how));
    }
}

TEST(each_tiling_runs_two_stencils)
{
    for (int i = 0; i < gpu().tiling_count; i++)
        if (!(gpu().tilings[i].only_for & (FOR_VOLUMES | FOR_ROW_SWEEPS)))
            check_two_stencils(i, i);
}

TEST(patches_exchange_rims_under_each_border)
{
    int patches = 0;
    while (gpu().tilings[patches].marches)
        patches++;
    for (int border = FR_CLAMP; border <= FR_WRAP; border++) {
        check_two_stencils(patches, border);
        assert_contains(explain(), "with its rim from the neighbours");
    }
}

/* Three steps leave one over from a pass of two. An odd depth ends a paired walk after its first block. */
TEST(each_march_runs_a_loop_on_a_volume)
{
    for (int i = 0; i < gpu().tiling_count; i++) {
        if (!gpu().tilings[i].marches)
            continue;
        new_graph();
        const fr_value start = fr_input(g, "a", FR_I32, 3);
        const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 3)));
        const fr_operand how = with_nth_border(fr_stencil("a", fr_loop_state(g, loop, start), 1, 1, 1), i);
        fr_loop_next(g, how.value, map(FR_I32, WEIGH_VOLUME_GLSL, how));
        fr_loop_end(g, loop);
        fr_output(g, "o", fr_loop_result(g, how.value));
        compile_tiling(i, 2);
        assert_contains(explain(), "blocks deep");
        const grid a = grid_random(FR_I32, fr_shape(69, 35, 19), i);
        put("a", a);
        run();
        assert_output("o", grid_weigh(grid_weigh(grid_weigh(a, how), how), how));
    }
}

TEST(a_tile_turns_a_transposed_read)
{
    fr_output(g, "o", fr_transpose(g, fr_input(g, "a", FR_I32, 2), 0, 1));
    for (int i = 0; i < gpu().tiling_count; i++) {
        if (gpu().tilings[i].tiles && gpu().tilings[i].only_for & FOR_MAPS) {
            compile_tiling(i, 0);
            assert_contains(explain(), "through a shared tile");
        }
    }
    const grid a = grid_random(FR_I32, fr_shape(77, 101), 1);
    const axis_map turned[] = {{.along = 1, .scale = 1, .divisor = 1},
                               {.along = 0, .scale = 1, .divisor = 1}};
    put("a", a);
    run();
    assert_output("o", grid_view(a, fr_shape(101, 77), turned, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(each_tiling_runs_two_stencils),
        RIG_TEST(patches_exchange_rims_under_each_border),
        RIG_TEST(each_march_runs_a_loop_on_a_volume),
        RIG_TEST(a_tile_turns_a_transposed_read),
    };
    return RUN_TESTS(tests);
}
