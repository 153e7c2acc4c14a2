/* What the planner learns from a kernel's compiled form, and the advice that it gives. */
#include "planner.h"

#include <string.h>

/* A kernel with a stencil `a` that reaches 7 x 7, and an integer parameter `n`. */
static const plan *plan_of(const char *body)
{
    new_graph();
    fr_output(g, "o",
              stage("kernel", body, fr_stencil("a", fr_input(g, "a", FR_F32, 2), 7, 7),
                    fr_point("n", fr_param(g, "n", FR_I32))));
    return default_plan();
}

static const kernel_facts *facts_of(const char *body)
{
    return plan_of(body)->shaders.items[0]->stages.items[0]->kernel->facts;
}

static const char *explained(const plan *p)
{
    return fr_explain_plan(p->arena, p);
}

TEST(loops_of_any_spelling_are_unrolled_when_their_turns_are_known)
{
    static const char *const bodies[] = {
        "for (int y = -2; y <= 2; y++) for (int x = -2; x <= 2; x++) o += a(x, y);",
        "for (int i = 0; i < 25; i++) o += a(i % 5 - 2, i / 5 - 2);",
        "int i = 25; while (i-- > 0) o += a(i % 5 - 2, i / 5 - 2);",
        "for (uint y = 0u; y < 5u; y++) { int x = -2; do o += a(x, int(y) - 2); while (++x < 3); }",
        "for (int i = 0; i < 49; i++) if (i % 7 < 5 && i / 7 < 5) o += a(i % 7 - 2, i / 7 - 2);",
    };
    for (int i = 0; i < LENGTH(bodies); i++) {
        const kernel_facts *facts = facts_of(bodies[i]);
        assert_false(facts->loops);
        assert_int_equal(facts->uses[0].taps, 25);
        for (int axis = 0; axis < 2; axis++)
            assert_true(facts->uses[0].at[axis].lo == -2 && facts->uses[0].at[axis].hi == 2);
        assert_int_equal(facts->remarks.count, 0);
    }
}

TEST(a_small_number_from_the_graph_is_a_constant_too)
{
    const fr_operand a = fr_stencil("a", fr_input(g, "a", FR_F32, 1), 9);
    for (int r = 1; r <= 2; r++)
        fr_output(g, format("%d", r),
                  stage("box", "for (int i = -r; i <= r; i++) o += a(i);", a, fr_point("r", fr_int(g, r))));
    const plan *p = default_plan();
    for (int r = 1; r <= 2; r++) {
        const kernel_facts *facts = p->kernels.items[r - 1]->facts;
        assert_true(!facts->loops && facts->uses[0].at[0].hi == r);
    }
}

TEST(equal_reads_count_once_and_dead_ones_not_at_all)
{
    assert_int_equal(facts_of("float unused = a(3, 3); o = a(1, 0) * a(1, 0) + a(2 - 1, 0);")->uses[0].taps,
                     1);
}

TEST(a_loop_stays_if_the_data_ends_it_or_its_author_asks)
{
    assert_true(facts_of("for (int i = 0; i < n; i++) o += a(0, 0) * o + 1.0;")->open_ended);
    const kernel_facts *escape =
        facts_of("for (int i = 0; i < 256; i++) { o = o * o + a(0, 0); if (o > 4.0) break; }");
    assert_true(escape->loops && escape->open_ended);
    assert_true(facts_of("[[dont_unroll]] for (int i = 0; i < 3; i++) o += a(i, 0);")->loops);
}

TEST(a_constant_array_indexed_by_the_data_is_a_table)
{
    const char *numbers = "0.5";
    for (int i = 1; i < 64; i++)
        numbers = format("%s, %d.0", numbers, i * i % 17);
    const plan *p =
        plan_of(format("const float curve[64] = float[](%s); o = curve[int(a(0, 0)) & 63];", numbers));
    assert_int_equal(p->tables.count, 1);
    assert_int_equal(p->tables.items[0]->count, 64);
    assert_null(strstr(explained(p), "slow"));
}

TEST(each_slow_path_in_a_kernel_is_named_with_its_remedy)
{
    static const char *const cases[][3] = {
        {"for (int i = -n; i <= n; i++) o += a(i, 0);", "at line 1, a loop stays a loop",
         "give it constant bounds"},
        {"o = a(n, 0);", "offsets that are not known", "make them constants"},
        {"\nfor (int i = 0; i < 9; i++) o += a(i, 0);",
         "at line 2, it reads a(8, 0), beyond its declared reach", "widen the reach"},
        {"for (int i = 0; i < 20000; i++) o = sin(o + a(0, 0));", "too long to unroll", "split the kernel"},
        {"for (int i = 0; i < 256; i++) { o = o * o + a(0, 0); if (o > 4.0) break; }", "may end early",
         "take the exit out"},
        {"float bins[32]; for (int i = 0; i < 32; i++) bins[i] = 0.0; bins[int(a(0, 0)) & 31] = 1.0; o = "
         "bins[n & 31];",
         "an array of 32 numbers is indexed at run time", "index it by constants"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        const char *said = explained(plan_of(cases[i][0]));
        assert_contains(said, "slow   \"kernel\" (");
        assert_contains(said, cases[i][1]);
        assert_contains(said, cases[i][2]);
    }
    assert_null(strstr(explained(plan_of("o = a(-1, 0) + a(1, 0);")), "slow"));
}

TEST(each_slow_path_in_a_graph_is_named_with_its_remedy)
{
    const fr_value a = fr_input(g, "a", FR_F32, 2), line = fr_input(g, "line", FR_F32, 1);
    fr_output(g, "warped", stage("warp", "o = a(int(b), fr_pos.y);", fr_gather("a", a), fr_point("b", a)));
    fr_output(g, "flipped", fr_named(g, "mirror image", fr_flip(g, a, FR_AXIS_X)));
    fr_output(g, "swept",
              fr_sweep(g, fr_sweep_desc(.along = FR_AXIS_X),
                       fr_kernel_desc(FR_INPUTS(fr_point("a", line)), FR_OUTPUTS(fr_out("o", FR_F32)),
                                      .glsl = "o += a;")));
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 99)));
    const fr_value now = fr_loop_state(g, loop, a);
    fr_loop_next(
        g, now, stage("scale", "o = a / sum;", fr_point("a", now), fr_point("sum", fr_reduce(g, now, NULL))));
    fr_loop_end(g, loop);
    fr_output(g, "settled", fr_loop_result(g, now));

    const char *said = explained(default_plan());
    assert_contains(said, "it gathers \"a\" an element at a time");
    assert_contains(said, "slow   \"mirror image\"");
    assert_contains(said, "use fr_scan if the step is associative");
    assert_contains(said, "keeps steps from sharing a pass; move that out");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAN_TEST(loops_of_any_spelling_are_unrolled_when_their_turns_are_known),
        PLAN_TEST(a_small_number_from_the_graph_is_a_constant_too),
        PLAN_TEST(equal_reads_count_once_and_dead_ones_not_at_all),
        PLAN_TEST(a_loop_stays_if_the_data_ends_it_or_its_author_asks),
        PLAN_TEST(a_constant_array_indexed_by_the_data_is_a_table),
        PLAN_TEST(each_slow_path_in_a_kernel_is_named_with_its_remedy),
        PLAN_TEST(each_slow_path_in_a_graph_is_named_with_its_remedy),
    };
    return run_for_both_targets(tests, LENGTH(tests));
}
