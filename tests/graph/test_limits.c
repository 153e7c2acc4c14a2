/* Each stated limit is usable, and what lies beyond it is refused with the limit named. */
#include "mistakes.h"

#include <string.h>

/* Returns how many calls were accepted. */
static int add_until_refused(fr_value (*add)(int), const char *limit)
{
    int count = 0;
    while (count < 1 << 20 && add(count).id)
        count++;
    assert_fails(fr_graph_status(g, &error), FR_ERROR_LIMIT, limit);
    new_graph();
    return count;
}

static fr_value add_float(int i)
{
    return fr_float(g, i);
}

static fr_value add_extent(int i)
{
    return fr_int(g, i);
}

static fr_value add_port(int i)
{
    return fr_param(g, format("p%d", i), FR_F32);
}

static fr_value add_loop(int i)
{
    return (fr_value){fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, i))).id};
}

TEST(graphs)
{
    assert_in_range(add_until_refused(add_float, "65536 values"), 65536, 65537);
    assert_in_range(add_until_refused(add_extent, "4096 different extents"), 4096, 4097);
    assert_in_range(add_until_refused(add_port, "4096 inputs"), 4096, 4097);
    assert_int_equal(add_until_refused(add_loop, "4 deep"), 4);
}

static fr_status try_operands(uint32_t count)
{
    new_graph();
    fr_operand *operands = scratch(count * sizeof *operands);
    for (uint32_t i = 0; i < count; i++)
        operands[i] = fr_point(format("a%u", i), fr_int(g, i));
    fr_output(g, "o",
              fr_map(g, fr_kernel_desc(.inputs = {operands, count, sizeof *operands},
                                       FR_OUTPUTS(fr_out("o", FR_I32)), .glsl = "o = a63;")));
    return try_compile(NULL);
}

TEST(operands)
{
    assert_fails(try_operands(65), FR_ERROR_LIMIT, "64 inputs");
    assert_ok(try_operands(64));
    run();
    assert_output("o", grid_scalar(FR_I32, 63));
}

static const char *repeated(const char *piece, size_t count)
{
    const size_t length = strlen(piece);
    char *text = scratch(count * length + 1);
    for (size_t i = 0; i < count * length; i++)
        text[i] = piece[i % length];
    return text;
}

static fr_status try_text(const char *glsl)
{
    new_graph();
    fr_output(g, "o", map(FR_I32, glsl, fr_point("a", fr_int(g, 7))));
    return try_compile(NULL);
}

TEST(kernel_text)
{
    assert_fails(try_text(format("%131073s", "o = a;")), FR_ERROR_LIMIT, "131072 bytes");
    assert_ok(try_text(format("%131072s", "o = a;")));
    assert_fails(try_text(format("o = %sa%s;", repeated("(", 200), repeated(")", 200))), FR_ERROR_LIMIT,
                 "200 deep");
    assert_ok(try_text(format("o = %sa%s;", repeated("(", 199), repeated(")", 199))));
    run();
    assert_output("o", grid_scalar(FR_I32, 7));
}

TEST(nesting_without_brackets)
{
    assert_fails(try_text(format("o = a%s;", repeated("+a", 60000))), FR_ERROR_LIMIT, "16384 tokens");
    assert_fails(try_text(format("%so = a;", repeated("if (a < 0) o = 1; else ", 5000))), FR_ERROR_KERNEL,
                 "does not compile");
    assert_ok(try_text(format("o = a%s;", repeated("+a", 8000))));
    run();
    assert_output("o", grid_scalar(FR_I32, 7 * 8001));
}

TEST(streams)
{
    const fr_value n = fr_param(g, "n", FR_I32);
    fr_output(g, "huge",
              fr_map(g, fr_kernel_desc(FR_OUTPUTS(fr_out("o", FR_F32)), .size = {n, n, n, n}, .glsl = "")));
    compile(NULL);
    set("n", INT32_MAX);
    run_fails(FR_ERROR_SIZE, "overflows");
    set("n", 2000);
    run_fails(FR_ERROR_LIMIT, "huge");
    set("n", 1);
    run();
    assert_output("huge", grid_new(FR_F32, fr_shape(1, 1, 1, 1)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(graphs),  RIG_TEST(operands), RIG_TEST(kernel_text), RIG_TEST(nesting_without_brackets),
        RIG_TEST(streams),
    };
    return RUN_TESTS(tests);
}
