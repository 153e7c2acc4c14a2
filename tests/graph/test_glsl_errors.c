/* A wrong kernel is reported with its caller's line, its name and its own text. */
#include "rig.h"

#include <string.h>

static void declare(const char *input_name, const char *helpers, const char *glsl)
{
    const fr_value image = fr_input(g, "image", FR_F32, 2);
    const fr_value before = map(FR_F32, "o = 2.0 * a;", fr_point("a", image));
    const fr_value edges = fr_map_at(
        "edges.c:41", g,
        fr_kernel_desc(.name = "sobel", .helpers = helpers, .glsl = glsl, FR_OUTPUTS(fr_out("gx", FR_F32)),
                       FR_INPUTS(fr_with_reach(fr_stencil(input_name, before, 1, 1), 1, 0, 2))));
    fr_output(g, "edges", map(FR_F32, "o = a + 1.0;", fr_point("a", edges)));
}

/* Returns the message. */
static const char *check_wrong(const char *helpers, const char *glsl, const char *part, int line)
{
    new_graph();
    declare("img", helpers, glsl);
    const fr_status status = try_compile(NULL);
    const char *message = format("%s", error.message);
    check_failure(status, FR_ERROR_KERNEL, part, __FILE__, line);
    check_contains(message, "edges.c:41", __FILE__, line);
    check_contains(message, "sobel", __FILE__, line);
    return message;
}
#define wrong(helpers, glsl, part) check_wrong(helpers, glsl, part, __LINE__)

TEST(shows_the_line_of_a_syntax_error)
{
    const char *message =
        wrong(NULL, "float fine = 1.0;\n\ngx = img(1, 0) +* fine;\n", "3 | gx = img(1, 0) +* fine;");
    assert_null(strstr(message, "float fine"));
}

TEST(shows_the_line_in_the_helpers)
{
    const char *helpers = "/* two\n   lines */\nfloat twice(float v)\n{\n    return v * missing;\n}\n";
    const char *message = wrong(helpers, "gx = twice(img(0, 0));", "return v * missing;");
    assert_contains(message, "5 |");
    assert_contains(message, "helpers");
}

TEST(counts_the_bodys_lines_from_its_own_start)
{
    wrong("#define ONE \\\n 1.0\nconst float two = 2.0;\n", "gx = ONE;\ngx = nothing;", "2 | gx = nothing;");
}

TEST(reports_wrong_types_and_calls)
{
    wrong(NULL, "gx = vec2(img(0, 0));", "gx = vec2(img(0, 0));");
    wrong(NULL, "img(0, 0) = 1.0;", "img(0, 0) = 1.0;");
    wrong("float f(int n) { return n > 0 ? f(n - 1) : 0.0; }", "gx = f(3);", "ecursi");
}

TEST(says_how_an_input_is_to_be_read)
{
    assert_contains(wrong(NULL, "gx = img;", "uses the stencil \"img\" without offsets"), "write img(0, 0)");
    assert_contains(wrong(NULL, "gx = img(0.5, 0.5);", "at an index that is a float"),
                    "convert it with int()");
    assert_contains(wrong(NULL, "gx = img(0, 0, 0);", "has rank 2, with 3 arguments"), "or give one ivec2");
    wrong(NULL, "gx = img(0);", "has rank 2, with 1 argument");
    wrong(NULL, "gx = img(0, 0) + img;", "without offsets");

    new_graph();
    fr_output(g, "o", map(FR_F32, "o = a(0, 0);", fr_point("a", fr_input(g, "a", FR_F32, 2))));
    assert_fails(try_compile(NULL), FR_ERROR_KERNEL, "gives offsets to \"a\", which is a point");
}

TEST(reports_unfinished_text)
{
    wrong(NULL, "gx = img(0, 0)", "");
    wrong(NULL, "if (gx > 0.0) { gx = 1.0;", "");
    wrong(NULL, "gx = 1.0; } void other() { ", "unmatched `}`");
    wrong(NULL, "gx = 1.0; /* never closed", "comment");
    wrong("#if 1\n", "gx = 1.0;", "");
    wrong("#error not on Tuesdays\n", "gx = 1.0;", "not on Tuesdays");
    wrong(NULL, "gx = 1.0 @ 2.0;", "@");
}

TEST(refuses_a_literal_offset_beyond_the_reach)
{
    assert_contains(wrong(NULL, "gx = img(2, 0) - img(-1, 0);", "reach"), "img(2, 0)");
    wrong(NULL, "gx = img(0, -1);", "reach");
    wrong(NULL, "gx = img( - 2 , 0 );", "reach");
    wrong(NULL, "gx = img(fr_pos.x & 1, 3);", "reach");
    wrong("float far() { return img(0, 3); }", "gx = far();", "reach");
    wrong("#define FAR 5\n", "gx = img(FAR, 0);", "reach");
}

TEST(refuses_what_is_not_pure)
{
    wrong("shared float tile[64];", "gx = tile[0];", "shared");
    wrong(NULL, "barrier();", "barrier");
    wrong(NULL, "memoryBarrierShared();", "memoryBarrierShared");
    wrong(NULL, "gx = float(gl_GlobalInvocationID.x);", "gl_GlobalInvocationID");
    wrong("layout(binding = 0) buffer B { float data[]; };", "gx = data[0];", "layout");
    wrong("float total;", "total += 1.0; gx = total;", "total");
    wrong("float total = 0.0;", "gx = total;", "total");
    wrong("#define PASTE(a, b) a##b\n", "gx = float(PASTE(gl_Local, InvocationIndex));",
          "gl_LocalInvocationIndex");
    wrong("#include \"other.glsl\"\n", "gx = 1.0;", "include");
}

TEST(refuses_reserved_names)
{
    wrong(NULL, "float fr_mine = 1.0; gx = fr_mine;", "fr_mine");
    wrong("const float fr0_k = 1.0;", "gx = fr0_k;", "fr0_k");
    wrong(NULL, "fr_pos.x = 0;", "fr_pos");
}

TEST(refuses_keywords_and_built_ins_as_input_names)
{
    static const char *const names[] = {"float", "in",    "sample",       "filter", "input", "mix",
                                        "step",  "fr_it", "gl_FragCoord", "2nd",    "a b",   "a;b"};
    for (int i = 0; i < LENGTH(names); i++) {
        new_graph();
        declare(names[i], NULL, "gx = 1.0;");
        const fr_status status = try_compile(NULL);
        if (status != FR_ERROR_GRAPH && status != FR_ERROR_KERNEL)
            fail_msg("the name \"%s\" gives status %d", names[i], status);
        assert_contains(error.message, "edges.c:41");
        assert_contains(error.message, names[i]);
    }
}

TEST(does_not_lend_one_kernels_names_to_another)
{
    const fr_value a = fr_input(g, "a", FR_F32, 1);
    const fr_value b = fr_map(g, fr_kernel_desc(FR_INPUTS(fr_point("a", a)), FR_OUTPUTS(fr_out("o", FR_F32)),
                                                .helpers = "#define GAIN 2.0\n", .glsl = "o = GAIN * a;"));
    fr_output(g, "o", map(FR_F32, "o = GAIN * b;", fr_point("b", b)));
    assert_fails(try_compile(NULL), FR_ERROR_KERNEL, "o = GAIN * b;");
}

TEST(keeps_the_cause_when_the_line_is_long)
{
    wrong(NULL, format("gx = 1.0;%5000s gx = nothing;", ""), "nothing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(shows_the_line_of_a_syntax_error),
        RIG_TEST(shows_the_line_in_the_helpers),
        RIG_TEST(counts_the_bodys_lines_from_its_own_start),
        RIG_TEST(reports_wrong_types_and_calls),
        RIG_TEST(says_how_an_input_is_to_be_read),
        RIG_TEST(reports_unfinished_text),
        RIG_TEST(refuses_a_literal_offset_beyond_the_reach),
        RIG_TEST(refuses_what_is_not_pure),
        RIG_TEST(refuses_reserved_names),
        RIG_TEST(refuses_keywords_and_built_ins_as_input_names),
        RIG_TEST(does_not_lend_one_kernels_names_to_another),
        RIG_TEST(keeps_the_cause_when_the_line_is_long),
    };
    return RUN_TESTS(tests);
}
