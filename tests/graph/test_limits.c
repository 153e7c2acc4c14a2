/* Each stated limit is usable, and what lies beyond it is refused with the limit named. */
#include "mistakes.h"
#include "stream/backend.h"

#include <pthread.h>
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

static void assert_gives(const char *glsl, int result)
{
    assert_ok(try_text(glsl));
    run();
    assert_output("o", grid_scalar(FR_I32, result));
}

TEST(kernel_text)
{
    assert_fails(try_text(format("%131073s", "o = a;")), FR_ERROR_LIMIT, "131072 bytes");
    assert_ok(try_text(format("%131072s", "o = a;")));
    assert_fails(try_text(format("o = %sa%s;", repeated("(", 201), repeated(")", 201))), FR_ERROR_LIMIT,
                 "200 deep");
    assert_gives(format("o = %sa%s;", repeated("(", 200), repeated(")", 200)), 7);
}

TEST(nesting_without_brackets)
{
    assert_fails(try_text(format("o = a%s;", repeated("+a", 8191))), FR_ERROR_LIMIT, "16384 tokens");
    assert_gives(format("o = +a%s;", repeated("+a", 8190)), 7 * 8191);
    assert_fails(try_text(format("%so = a;", repeated("if (a < 0) o = 1; else ", 5000))), FR_ERROR_LIMIT,
                 "nests too deeply");
    assert_fails(try_text(format("o = %sa;", repeated("~", 16000))), FR_ERROR_LIMIT, "nests too deeply");
    assert_gives(format("o = %sa;", repeated("~", 2000)), 7);
}

/* Each of these makes glslang, its preprocessor or flattening recurse as deeply as the limits allow. */
TEST(long_chains)
{
    const char *commas = format("#define A %s\n", repeated("a,", 500));
    assert_gives(format("%so = (%s a);", commas, repeated("A ", 520)), 7);
    assert_fails(try_text(format("%so = (%s a);", commas, repeated("A ", 530))), FR_ERROR_LIMIT,
                 "524288 tokens");
    assert_gives(format("#if %s1%s\no = a;\n#endif", repeated("(", 60000), repeated(")", 60000)), 7);
    assert_gives(format("#define F(x) x\no = %sa%s;", repeated("F(", 1000), repeated(")", 1000)), 7);

    const char *calls = "int f0() { return a; }";
    for (int i = 1; i <= 2000; i++)
        calls = format("%sint f%d(){return f%d();}", calls, i, i - 1);
    new_graph();
    fr_output(
        g, "o",
        fr_map(g, fr_kernel_desc(FR_INPUTS(fr_point("a", fr_int(g, 7))), FR_OUTPUTS(fr_out("o", FR_I32)),
                                 .helpers = calls, .glsl = "o = f2000();")));
    compile(NULL);
    run();
    assert_output("o", grid_scalar(FR_I32, 7));
}

TEST(shared_memory)
{
    const uint32_t floats = fr_device_limits(test_device())->shared_bytes / 4;
    const char *const declarations[] = {
        format("shared float tile[%u];", floats),
        format("shared float tile[%u]; shared bool more;", floats),
        format("struct S { vec3 v[%u]; }; shared S s[2]; shared float tile[64];", floats / 8),
        "shared float tile[64], huge[65536][65536];",
    };
    for (int i = 0; i < LENGTH(declarations); i++) {
        new_graph();
        fr_output(g, "o",
                  fr_raw(g, fr_raw_desc(.workgroup = {2}),
                         fr_kernel_desc(FR_OUTPUTS(fr_out("o", FR_F32)), .size = {fr_int(g, 2)},
                                        .helpers = declarations[i],
                                        .glsl = "int i = int(gl_LocalInvocationIndex); tile[i] = float(i);"
                                                "barrier(); o(i, tile[1 - i]);")));
        if (i) {
            assert_fails(try_compile(NULL), FR_ERROR_LIMIT, "bytes of shared memory; the device's limit is");
            continue;
        }
        compile(NULL);
        run();
        assert_output("o", grid_list(FR_F32, 1, 0));
    }
}

TEST(a_graph_of_the_most_values_runs)
{
    fr_value v = fr_input(g, "x", FR_I32, 1);
    for (int i = 0; i < 65536 - 2; i++)
        fr_float(g, i);
    fr_output(g, "o", fr_reduce(g, v, NULL));
    compile(NULL);
    put("x", grid_list(FR_I32, 3, 4));
    run();
    assert_output("o", grid_scalar(FR_I32, 7));
}

TEST(the_most_outputs_and_the_widest_reach)
{
    fr_result results[64];
    fr_value values[64];
    const char *glsl = "";
    for (int i = 0; i < 64; i++) {
        results[i] = fr_out_to(format("o%d", i), FR_I32, &values[i]);
        glsl = format("%so%d = a(1024) - a(-1024) + %d;", glsl, i, i);
    }
    fr_map(g, fr_kernel_desc(FR_INPUTS(fr_stencil("a", fr_input(g, "x", FR_I32, 1), 1024)),
                             .outputs = {results, 64, sizeof *results}, .glsl = glsl));
    for (int i = 0; i < 64; i++)
        fr_output(g, results[i].name, values[i]);
    compile(NULL);
    put("x", grid_list(FR_I32, 3, 10));
    run();
    assert_output("o63", grid_list(FR_I32, 70, 70));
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

static void *run_all(void *failed)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(graphs),
        RIG_TEST(operands),
        RIG_TEST(kernel_text),
        RIG_TEST(nesting_without_brackets),
        RIG_TEST(long_chains),
        RIG_TEST(shared_memory),
        RIG_TEST(a_graph_of_the_most_values_runs),
        RIG_TEST(the_most_outputs_and_the_widest_reach),
        RIG_TEST(streams),
    };
    *(int *)failed = RUN_TESTS(tests);
    return NULL;
}

/* All on a stack of 1 MB, which is what Windows gives a thread. */
int main(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    int failed = 1;
    return pthread_attr_init(&attributes) || pthread_attr_setstacksize(&attributes, 1 << 20) ||
           pthread_create(&thread, &attributes, run_all, &failed) || pthread_join(thread, NULL) || failed;
}
