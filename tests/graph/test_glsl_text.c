/* Ordinary GLSL keeps its meaning when its names are rewritten and its kernels are fused. */
#include "rig.h"

static fr_value kernel(const char *name, fr_value source, const char *helpers, const char *glsl)
{
    return fr_map(g, fr_kernel_desc(FR_INPUTS(fr_point(name, source)), FR_OUTPUTS(fr_out("o", FR_I32)),
                                    .helpers = helpers, .glsl = glsl));
}

/* Applies a kernel twice, so that its names meet themselves, and expects it to add one each time. */
static void check_adds_one(const char *name, const char *helpers, const char *glsl)
{
    new_graph();
    fr_output(g, "out",
              kernel(name, kernel(name, fr_input(g, "in", FR_I32, 1), helpers, glsl), helpers, glsl));
    compile(NULL);
    put("in", grid_list(FR_I32, 5, -7, 100));
    run();
    assert_output("out", grid_list(FR_I32, 7, -5, 102));
}

TEST(swizzles_may_be_named_like_inputs)
{
    check_adds_one("x", NULL, "ivec2 v = ivec2(1, x); o = v.x + v . y;");
    check_adds_one("rg", NULL, "o = ivec4(rg, 1, 0, 0).rg.x + ivec4(rg, 1, 0, 0)./* */rg.y;");
}

TEST(struct_members_may_be_named_like_inputs_and_helpers)
{
    check_adds_one("a", "struct Pair { int a, o; int one; };\nint one() { return 1; }",
                   "Pair p = Pair(a, 0, one()); o = p.a + p.o + p.one;");
    check_adds_one("a", NULL, "struct Local { int a; int o[2]; } l; l.a = a; l.o[1] = 1; o = l.a + l.o[1];");
}

TEST(parameters_and_locals_may_hide_inputs)
{
    check_adds_one("a", "int next(int a) { int o = a + 1; return o; }", "o = next(a);");
    check_adds_one("a", NULL, "o = a; { int a = 1; o += a; }");
    check_adds_one("i", NULL, "o = i; for (int i = 0; i < 2; i++) o += i;");
}

TEST(helpers_take_every_file_scope_form)
{
    check_adds_one(
        "a",
        "const int table[3] = int[3](4, 5, 6), less = 2, more = table[0] - 1;\n"
        "const int[2] pair = {0, 1};\n"
        "int add(int v);\n"
        "int add(ivec2 v) { return add(v.x) + v.y; }\n"
        "int add(int v) { return v + more - less; }\n"
        "void halves(const in int v, out int low, inout int high) { low = v & 1; high += v & ~1; }\n"
        "int[2] both() { return int[2](a, 0); }\n",
        "int low, high = 0; halves(both()[0], low, high); o = add(ivec2(low + high, pair[0]));");
}

TEST(macros_expand_within_their_own_kernel)
{
    check_adds_one("a", "#define NEXT(v) \\\n    ((v) + ONE)\n#define ONE 1\n#define SOURCE a\n",
                   "o = NEXT(SOURCE);");
    check_adds_one("a", "#ifdef SEEN\n#error twice\n#endif\n#define SEEN\n",
                   "#if FR_RANK == 1\no = a + 1;\n#else\nshared nonsense gl_Position\n#endif");
}

TEST(comments_and_line_ends_are_not_code)
{
    check_adds_one("a", "// shared float gl_x; }\n/* barrier(); \"quoted\" it's \xC3\xA9 */ // no newline",
                   "o = a /* + 5 { */ + 1; // a(9, 9) fr_secret");
    check_adds_one("a", "int one()\r\n{\r\n\treturn 1;\r\n}\r\n", "o = a;\r\no += one();\r\n");
}

TEST(numbers_keep_their_suffixes)
{
    check_adds_one("e", NULL, "o = e + int(1e0 + 0.e+3 + .0E-1f) + int(0x0e - 14u) + 010 - 8;");
    check_adds_one("f", NULL, "o = f + int(1.f);");
    check_adds_one("u", NULL, "o = u - -1 + int(0u) + - - 0;");
}

TEST(a_body_may_branch_and_return)
{
    check_adds_one("a", NULL,
                   "switch (a & 1) { case 0: o = 1; break; default: o++; }\n"
                   "int n = 0; do { n++; } while (n < 3); while (true) if (--n == 0) break;\n"
                   "o += a + n; if (o != 1000) return; o = 0;");
}

TEST(names_that_generated_code_might_want_are_free)
{
    check_adds_one("p", "const int size = 1, pos = 0, tile = 0, fresh = 0, frame1 = 0;",
                   "int x = p, y = size, i = pos, row = tile; o = x + y + i + row + fresh + frame1;");
    check_adds_one("_a", "int _one() { return 1; }", "o = _a + _one();");
}

TEST(two_kernels_may_define_one_name)
{
    const fr_value a = fr_input(g, "a", FR_I32, 1);
    const fr_value b =
        kernel("a", a, "struct S { int v; }; int weight() { return S(2).v * a; }", "o = weight();");
    const fr_value c = kernel("b", b, "const int weight = 3; struct S { float v; };", "o = weight * b;");
    fr_output(g, "o", kernel("weight", c, "int S() { return 1; }", "o = weight + S();"));
    compile_all();
    put("a", grid_list(FR_I32, 1, 10));
    run();
    assert_output("o", grid_list(FR_I32, 7, 61));
}

TEST(loops_over_a_stencil_take_any_form)
{
    static const char *const bodies[] = {
        "for (int i = -1; i <= 1; i++) o += a(i);",
        "for (int i = 1; i >= -1; i--) o += a(i);",
        "for (int i = 0; i < 3; i += 1) o += a(i - 1);",
        "for (uint i = 0u; i != 3u; ++i) o += a(1 - int(i));",
        "[[unroll]] for (int i = -1; i < 2; i++) o += a(i);",
        "const int R = 1; for (int i = -R; i <= R; i += 2) o += a(i); o += a(R - 1);",
        "for (int i = -1; i < 9; i++) { if (i > 1) break; o += a(i); }",
        "for (int i = -1; i <= 1; i++) { o += a(i); if (i == -1) { o += a(0); i++; } }",
        "int i = -2; while (++i < 2) o += a(i);",
        "for (int i = -n; i <= n; i++) o += a(i);",
        "o = a(-1) + a(a(0) - a(0)) + a(max(min(n, 1), 0));",
    };
    const fr_value a = fr_input(g, "a", FR_I32, 1), n = fr_param(g, "n", FR_I32);
    const fr_value doubled = map(FR_I32, "o = 2 * a;", fr_point("a", a));
    for (int i = 0; i < LENGTH(bodies); i++)
        fr_output(g, bodies[i], map(FR_I32, bodies[i], fr_stencil("a", doubled, 1), fr_point("n", n)));
    compile(fr_compile_desc(.target = FR_TARGET_CPU));
    compile(fr_compile_desc(.target = FR_TARGET_GPU));
    put("a", grid_list(FR_I32, 1, 10, 100, 1000, 10000));
    set("n", 1);
    run();
    for (int i = 0; i < LENGTH(bodies); i++)
        assert_output(bodies[i], grid_list(FR_I32, 24, 222, 2220, 22200, 42000));
}

TEST(indices_and_offsets_may_be_unsigned)
{
    const fr_value a = fr_input(g, "a", FR_I32, 2);
    fr_output(
        g, "o",
        map(FR_I32,
            "o = a(1u, 0) + 10 * a(uvec2(0, 1)) + 100 * b(uint(fr_pos.y), fr_pos.x) + 1000 * b(0u - 1u, 0u);",
            fr_stencil("a", a, 1, 1), fr_gather("b", a)));
    compile_all();
    put("a", grid_of(FR_I32, fr_shape(2, 2), 1, 2, 3, 4));
    run();
    assert_output("o", grid_of(FR_I32, fr_shape(2, 2), 1132, 1342, 1234, 1444));
}

TEST(one_text_may_have_several_radii_from_the_graph)
{
    const fr_operand a = fr_stencil("a", fr_input(g, "a", FR_I32, 1), 2);
    for (int r = 0; r < 4; r++)
        fr_output(g, format("%d", r),
                  map(FR_I32, "for (int i = -r; i <= r; i++) o += a(i); o -= a(r);", a,
                      fr_point("r", fr_int(g, r))));
    compile_all();
    put("a", grid_list(FR_I32, 1, 10, 100, 1000));
    run();
    assert_output("0", grid_list(FR_I32, 0, 0, 0, 0));
    assert_output("1", grid_list(FR_I32, 2, 11, 110, 1100));
    assert_output("2", grid_list(FR_I32, 13, 112, 1111, 2110));
    assert_output("3", grid_list(FR_I32, 114, 1113, 2112, 3120));
}

TEST(a_helper_may_overload_a_built_in)
{
    check_adds_one("a", "int max(int a, int b, int c) { return max(a, max(b, c)); }",
                   "o = max(a, a + 1, -999);");
    check_adds_one("a", "struct S { int v; };\nint min(S a, S b) { return min(a.v, b.v); }",
                   "o = min(min(S(a + 1), S(a + 2)), 999);");
}

TEST(a_text_may_start_with_a_byte_order_mark)
{
    check_adds_one("a", "\xEF\xBB\xBF#define ONE 1\r\n", "\xEF\xBB\xBFo = a + ONE;");
}

TEST(arrays_may_be_indexed_by_the_data)
{
    const char *numbers = "1";
    for (int i = 1; i < 256; i++)
        numbers = format("%s, %d", numbers, i + 1);
    check_adds_one("a", format("const int next[256] = int[](%s);", numbers), "o = next[a + 100] - 100;");
    check_adds_one("a",
                   "const ivec2 pairs[2][3] = {{ivec2(9, 1), ivec2(8, 1), ivec2(7, 1)}, {ivec2(6, 1), "
                   "ivec2(5, 1), ivec2(4, 1)}};",
                   "ivec2 p = pairs[a & 1][abs(a) % 3]; o = a + p.y + p.x - 9 + 3 * (a & 1) + abs(a) % 3;");
    check_adds_one("a", NULL,
                   "int bins[40]; for (int i = 0; i < 40; i++) bins[i] = 0;\n"
                   "bins[a & 31]++; bins[(a & 31) + 1] += 5; o = a + bins[a & 31] + bins[39];");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(swizzles_may_be_named_like_inputs),
        RIG_TEST(struct_members_may_be_named_like_inputs_and_helpers),
        RIG_TEST(parameters_and_locals_may_hide_inputs),
        RIG_TEST(helpers_take_every_file_scope_form),
        RIG_TEST(macros_expand_within_their_own_kernel),
        RIG_TEST(comments_and_line_ends_are_not_code),
        RIG_TEST(numbers_keep_their_suffixes),
        RIG_TEST(a_body_may_branch_and_return),
        RIG_TEST(names_that_generated_code_might_want_are_free),
        RIG_TEST(two_kernels_may_define_one_name),
        RIG_TEST(loops_over_a_stencil_take_any_form),
        RIG_TEST(indices_and_offsets_may_be_unsigned),
        RIG_TEST(one_text_may_have_several_radii_from_the_graph),
        RIG_TEST(a_helper_may_overload_a_built_in),
        RIG_TEST(a_text_may_start_with_a_byte_order_mark),
        RIG_TEST(arrays_may_be_indexed_by_the_data),
    };
    return RUN_TESTS(tests);
}
