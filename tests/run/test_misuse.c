/* A null pointer or a malformed descriptor gets a status and a sentence from every call. */
#include "rig.h"

static void compile_copy(void)
{
    fr_output(g, "o", map(FR_U8, "o = a;", fr_point("a", fr_input(g, "a", FR_U8, 1))));
    compile(NULL);
    put("a", grid_list(FR_U8, 1, 2));
    run();
}

#define misused(call, part) assert_fails(call, FR_ERROR_ARGUMENT, part)

TEST(a_null_program)
{
    uint8_t data[2] = {0};
    const fr_array *array = fr_array(FR_U8, data, 2);
    fr_shape shape;
    const char *text;
    misused(fr_set(NULL, "p", 1, &error), "program");
    misused(fr_bind(NULL, "a", NULL, &error), "program");
    misused(fr_write(NULL, "a", array, &error), "program");
    misused(fr_run(NULL, &error), "program");
    misused(fr_output_shape(NULL, "o", &shape, &error), "program");
    misused(fr_read(NULL, "o", array, &error), "program");
    misused(fr_program_explain(NULL, &text, &error), "program");
    misused(fr_program_dump(NULL, ".", &error), "program");
    assert_null(fr_program_stats(NULL));
    assert_null(fr_program_timing(NULL, 0));
    fr_program_on_progress(NULL, NULL, NULL);
    fr_program_destroy(NULL);
}

TEST(null_arguments)
{
    compile_copy();
    fr_program *other = program;
    misused(fr_compile(NULL, g, NULL, &other, &error), "device");
    assert_null(other);
    misused(fr_compile(test_device(), g, NULL, NULL, &error), "program");
    misused(fr_bind(program, NULL, NULL, &error), "name");
    misused(fr_write(program, "a", NULL, &error), "array");
    misused(fr_write(program, "a", fr_array(FR_U8, NULL, 2), &error), "data");
    misused(fr_read(program, "o", NULL, &error), "array");
    misused(fr_read(program, "o", fr_array(FR_U8, NULL, 2), &error), "data");
    misused(fr_output_shape(program, "o", NULL, &error), "shape");
    misused(fr_program_explain(program, NULL, &error), "text");
    misused(fr_program_dump(program, NULL, &error), "directory");
    assert_output("o", grid_list(FR_U8, 1, 2));
}

TEST(impossible_arrays)
{
    compile_copy();
    uint8_t data[3] = {0};
    assert_fails(fr_write(program, "a", fr_array(FR_U8, data, -1), &error), FR_ERROR_SIZE, "-1");
    assert_fails(fr_write(program, "a", fr_array(FR_U8, data, INT64_MAX), &error), FR_ERROR_SIZE, "2^31");
    assert_fails(fr_read(program, "o", fr_array(FR_U8, data, 3), &error), FR_ERROR_SIZE, "\"o\"");
    misused(fr_write(program, "a", fr_array(0, data, 3), &error), "type");
    misused(fr_write(program, "a", FR_DESC(fr_array, .type = FR_U8, .data = data, .shape.rank = 5), &error),
            "rank");
    run();
    assert_output("o", grid_list(FR_U8, 1, 2));
}

TEST(descriptors_from_other_versions)
{
    compile_copy();
    misused(try_compile(&(fr_compile_desc){.flags = FR_TIMED}), "struct_size");
    misused(try_compile(fr_compile_desc(.flags = 1U << 31)), "flag");
    misused(try_compile(fr_compile_desc(.target = -1)), "target");

    const uint32_t older[] = {2 * sizeof(uint32_t), FR_NO_FUSE};
    assert_ok(try_compile((const fr_compile_desc *)older));
    assert_contains(explain(), "1 dispatch");
    struct {
        fr_compile_desc known;
        uint64_t added;
    } newer;
    fr_desc_init(&newer, sizeof newer);
    assert_ok(try_compile(&newer.known));
    newer.added = 1;
    assert_fails(try_compile(&newer.known), FR_ERROR_UNSUPPORTED, "newer");
}

TEST(lists_from_other_versions)
{
    struct {
        fr_operand known;
        uint64_t added;
    } newer[] = {{fr_point("a", fr_int(g, 3)), 0}, {fr_point("b", fr_int(g, 4)), 0}};
    const fr_kernel_desc *product = fr_kernel_desc(.inputs = {&newer->known, 2, sizeof *newer},
                                                   FR_OUTPUTS(fr_out("o", FR_I32)), .glsl = "o = a * b;");
    fr_output(g, "o", fr_map(g, product));
    compile(NULL);
    run();
    assert_output("o", grid_scalar(FR_I32, 12));
    newer[1].added = 1;
    fr_map(g, product);
    assert_fails(fr_graph_status(g, &error), FR_ERROR_GRAPH, "newer");

    new_graph();
    fr_map(g, fr_kernel_desc(.inputs.count = 1, FR_OUTPUTS(fr_out("o", FR_I32)), .glsl = ""));
    assert_fails(fr_graph_status(g, &error), FR_ERROR_GRAPH, "no items");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_null_program),
        RIG_TEST(null_arguments),
        RIG_TEST(impossible_arrays),
        RIG_TEST(descriptors_from_other_versions),
        RIG_TEST(lists_from_other_versions),
    };
    return RUN_TESTS(tests);
}
