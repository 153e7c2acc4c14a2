/* The programs in docs/coming-from.md do what the page says. */
#include <freshet/freshet.h>

/* The page's parameters are named like the rig's graph, so it comes first. */
#include "coming_from.h"
#include "rig.h"

TEST(run_length_encoding)
{
    run_lengths(g, fr_input(g, "bytes", FR_U8, 1));
    compile(NULL);
    put("bytes", grid_list(FR_U8, 7, 7, 7, 0, 9, 9, 7, 7));
    run();
    assert_output("symbols", grid_list(FR_U8, 7, 0, 9, 7));
    assert_output("lengths", grid_list(FR_I32, 3, 1, 2, 2));
    put("bytes", grid_new(FR_U8, fr_shape(0)));
    run();
    assert_output("lengths", grid_new(FR_I32, fr_shape(0)));
}

TEST(histogram_equalisation)
{
    fr_output(g, "o", equalise(g, fr_input(g, "picture", FR_U8, 2)));
    compile(NULL);
    put("picture", grid_of(FR_U8, fr_shape(5, 1), 100, 103, 101, 101, 255));
    run();
    assert_output("o", grid_of(FR_U8, fr_shape(5, 1), 51, 204, 153, 153, 255));
}

/* The point at 4 starts in the second cluster and moves to the first, and the third stays empty. */
TEST(clustering)
{
    const fr_type pair = FR_VEC(FR_F32, 2);
    const fr_value points = fr_input(g, "points", pair, 1), guesses = fr_input(g, "guesses", pair, 1);
    fr_output(g, "o", k_means(g, points, guesses, fr_int(g, 3)));
    compile(NULL);
    put("points", grid_list(pair, 0, 1, 2, -1, 4, 0, 20, 3, 22, 5));
    put("guesses", grid_list(pair, 0, 0, 5, 0, 99, 99));
    run();
    assert_near("o", grid_list(pair, 2, 0, 21, 4, 99, 99), 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {RIG_TEST(run_length_encoding), RIG_TEST(histogram_equalisation),
                                       RIG_TEST(clustering)};
    return RUN_TESTS(tests);
}
