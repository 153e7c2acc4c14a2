/* A kernel's loops, jumps and branches mean what they mean in C, whatever the driver makes of such forms. */
#include "rig.h"

enum { WIDTH = 64, HEIGHT = 16 };

static void assert_as_in_c(const char *glsl, int (*plain)(int))
{
    fr_output(g, "o", map(FR_I32, glsl, fr_point("x", fr_input(g, "x", FR_I32, 2))));
    compile_both();
    const grid x = grid_new(FR_I32, fr_shape(WIDTH, HEIGHT)), expected = grid_new(FR_I32, x.shape);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        x.data[i] = i;
        expected.data[i] = plain(i);
    }
    put("x", x);
    run();
    assert_output("o", expected);
}

/* Statements that are both C and GLSL, from the int x to the int o. */
#define SAME_AS_C(name, ...)                                                                                 \
    static int name##_in_c(int x)                                                                            \
    {                                                                                                        \
        int o = 0;                                                                                           \
        __VA_ARGS__ return o;                                                                                \
    }                                                                                                        \
    TEST(name)                                                                                               \
    {                                                                                                        \
        assert_as_in_c(#__VA_ARGS__, name##_in_c);                                                           \
    }

/* clang-format off */
SAME_AS_C(a_hundred_turns_with_a_break,
    int a = 0; int b = 0;
    for (int i = 0; i < 100; i++) {
        int next = (a * a - b * b + 4096 * 8) / 64 - 512 + x % 64 * 2 - 100;
        b = (a * b + 4096 * 8) / 32 - 1024 + x / 64 * 4;
        a = next;
        if (a * a + b * b > 4 * 4096) break;
        o++;
    })
SAME_AS_C(do_while, int n = x; do { o = o * 10 + n % 10; n /= 10; } while (n > 0);)
SAME_AS_C(a_loop_that_only_a_break_ends, int i = x & 15; for (;;) { o = o * 3 + (i & 7); if (--i <= 0) break; })
SAME_AS_C(a_test_with_effects, int i = x & 7; while ((o = o * 3 + i) % 5 != 4 && i-- > 0) { o++; } o += i;)
SAME_AS_C(a_test_whose_value_is_used_afterwards,
    int i = 0; while (i * 3 + 1 < x % 23) { i++; } o = i * 3 + 1;)
SAME_AS_C(a_switch_in_a_loop,
    for (int i = 0; i < x % 9; i++) {
        switch ((x + i) % 4) { case 0: continue; case 1: o += 5; break; default: o *= 2; }
        o++;
    })
/* clang-format on */

static int first_at_least(int x)
{
    return x < 100 ? x * 7 : -1;
}

TEST(a_chain_of_a_hundred_branches)
{
    const char *glsl = "o = -1;";
    for (int i = 99; i >= 0; i--)
        glsl = format("if (x <= %d) o = x * 6 + %d; else %s", i, i, glsl);
    assert_as_in_c(glsl, first_at_least);
}

static int depth_reached(int x)
{
    return 3 * (x < 90 ? x : 90);
}

TEST(branches_nested_ninety_deep)
{
    const char *glsl = "";
    for (int i = 89; i >= 0; i--)
        glsl = format("if (x > %d) { o += 2; %s o++; }", i, glsl);
    assert_as_in_c(glsl, depth_reached);
}

static int sixty_choices(int x)
{
    for (int i = 0; i < 60; i++)
        x = x & 1 ? (x * 3 + i) & 4095 : x / 2;
    return x;
}

/* SwiftShader's compiler takes a time that doubles with each. */
TEST(sixty_branches_with_two_arms)
{
    assert_as_in_c("o = x; for (int i = 0; i < 60; i++) o = (o & 1) != 0 ? (o * 3 + i) & 4095 : o / 2;",
                   sixty_choices);
}

static const char *nested_loops(int depth)
{
    const char *glsl = "o += x;";
    for (int i = 0; i < depth; i++)
        glsl = format("for (int i = 0; i < (x & 1); i++) { %s }", glsl);
    return glsl;
}

static int if_odd(int x)
{
    return x & 1 ? x : 0;
}

TEST(loops_nest_ten_deep)
{
    assert_as_in_c(nested_loops(10), if_odd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_hundred_turns_with_a_break),          RIG_TEST(do_while),
        RIG_TEST(a_loop_that_only_a_break_ends),         RIG_TEST(a_test_with_effects),
        RIG_TEST(a_test_whose_value_is_used_afterwards), RIG_TEST(a_switch_in_a_loop),
        RIG_TEST(a_chain_of_a_hundred_branches),         RIG_TEST(branches_nested_ninety_deep),
        RIG_TEST(sixty_branches_with_two_arms),          RIG_TEST(loops_nest_ten_deep),
    };
    return RUN_TESTS(tests);
}
