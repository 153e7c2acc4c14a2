/* A tuning belongs to one graph: any setting of any node makes another. */

/* The scheduler and the rig each have a `grid` and a `place`. These tests use the rig's. */
#define grid workgroup_grid
#define place member_place
#include "graph/builder.h"
#include "scheduler/run/program.h"
#undef place
#undef grid

#include "rig.h"

#include <string.h>

/* Makes one of a family of graphs, which differ from the first in one setting each. */
static void declare_variant(int n)
{
    new_graph();
    const fr_value x = fr_input(g, "x", FR_F32, 2), one = fr_int(g, 1), two = fr_int(g, 2);
    const fr_value k = fr_constant(g, fr_array(FR_F32, ((const float[]){1, n == 1}), 2));
    fr_value v =
        map(FR_F32, "o = a(1, 0) + k(1);", fr_with_fill(fr_stencil("a", x, 1, 0), n == 2), fr_gather("k", k));
    v = fr_sweep(
        g, fr_sweep_desc(.along = n == 3 ? FR_Y : FR_X, .reverse = n == 4, .start = n == 5 ? "o = 1;" : NULL),
        fr_kernel_desc(FR_INPUTS(fr_point("a", v), fr_point("n", fr_int(g, n == 6 ? 2 : 1))),
                       FR_OUTPUTS(fr_out("o", FR_F32)), .glsl = "o += a * n;"));
    v = fr_window(g, v,
                  fr_window_desc(.op = n == 7 ? FR_MIN : FR_SUM, .radius = {n == 8 ? two : one},
                                 .fill = n == 9, .border = n == 10 ? FR_WRAP : FR_CONSTANT));
    v = fr_scan(g, v,
                fr_fold_desc(.axes = n == 11 ? FR_Y : FR_X, .exclusive = n == 12,
                             .combine = n == 13 ? "b" : "a + b", .identity = n == 14 ? "0" : "0.0",
                             .helpers = n == 15 ? "// none" : NULL));
    v = fr_reduce(g, fr_flip(g, v, n == 16), fr_fold_desc(.op = n == 17 ? FR_MAX : FR_SUM, .axes = FR_Y));
    v = fr_sort(g, fr_sort_desc(.key = v, .descending = n == 18));
    v = fr_scatter(g, fr_scatter_desc(.base = k, .target = map(FR_I32, "", fr_point("a", v)), .value = v,
                                      .unordered = n == 19));
    fr_output(g, "o",
              fr_raw(g, fr_raw_desc(.workgroup = {n == 20 ? 2 : 1}, .groups = {n == 21 ? two : one}),
                     fr_kernel_desc(FR_INPUTS(fr_gather("a", v)), FR_OUTPUTS(fr_out("o", FR_F32)),
                                    .size = {one}, .glsl = "o(0, a(0));")));
    assert_ok(fr_graph_status(g, &error));
}

static cache_key key_of_variant(int n)
{
    static arena a;
    declare_variant(n);
    if (CATCH(&a))
        fail_msg("%s", a.error.message);
    const cache_key key = fr_graph_key(&a, &g->ir);
    fr_arena_free(&a);
    return key;
}

TEST(any_setting_makes_another_graph)
{
    const cache_key first = key_of_variant(0);
    for (int n = 0; n <= 21; n++) {
        const cache_key key = key_of_variant(n);
        if (!memcmp(&key, &first, sizeof key) != !n)
            fail_msg("variant %d has the wrong key", n);
    }
}

TEST(a_sum_is_not_tuned_with_the_graph_of_a_maximum)
{
    fr_graph *other = fr_graph_create("test");
    fr_output(other, "o", fr_reduce(other, fr_input(other, "x", FR_F32, 1), fr_fold_desc(.op = FR_MAX)));
    fr_output(g, "o", fr_reduce(g, fr_input(g, "x", FR_F32, 1), NULL));
    compile(NULL);
    put("x", grid_list(FR_F32, 1, 2));
    const fr_status status = fr_tune(program, other, 0, &error);
    fr_graph_destroy(other);
    assert_fails(status, FR_ERROR_ARGUMENT, "was compiled from");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(any_setting_makes_another_graph),
        RIG_TEST(a_sum_is_not_tuned_with_the_graph_of_a_maximum),
    };
    return RUN_TESTS(tests);
}
