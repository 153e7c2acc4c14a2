/* Binding streams and setting parameters: what works, and what each misuse is told. */
#include "rig.h"

#include <math.h>

static void compile_axpy(void)
{
    const fr_value x = fr_input(g, "left", FR_F32, 1), y = fr_input(g, "right", FR_F32, 1);
    const fr_value a = fr_param(g, "gain", FR_F32);
    fr_output(g, "sum", map(FR_F32, "o = a * x + y;", fr_point("a", a), fr_point("x", x), fr_point("y", y)));
    fr_output(g, "twice", map(FR_F32, "o = 2.0 * x;", fr_point("x", x)));
    compile(NULL);
}

static void feed_axpy(void)
{
    put("left", grid_list(FR_F32, 1, 2, 3));
    put("right", grid_list(FR_F32, 10, 20, 30));
    set("gain", 2);
}

static void assert_axpy_works(void)
{
    feed_axpy();
    run();
    assert_output("sum", grid_list(FR_F32, 12, 24, 36));
}

TEST(names_what_is_missing)
{
    compile_axpy();
    put("left", grid_list(FR_F32, 1));
    set("gain", 1);
    run_fails(FR_ERROR_ARGUMENT, "right");
    assert_axpy_works();
    assert_ok(fr_bind(program, "left", NULL, &error));
    run_fails(FR_ERROR_ARGUMENT, "left");

    new_graph();
    compile_axpy();
    put("left", grid_list(FR_F32, 1));
    put("right", grid_list(FR_F32, 1));
    run_fails(FR_ERROR_ARGUMENT, "gain");
    assert_int_equal(fr_run(program, NULL), FR_ERROR_ARGUMENT);
}

TEST(refuses_unknown_and_misused_names)
{
    compile_axpy();
    float data[3] = {0};
    const fr_array *array = fr_array(FR_F32, data, 3);
    fr_shape shape;
    assert_fails(fr_set(program, "gian", 1, &error), FR_ERROR_ARGUMENT, "gian");
    assert_fails(fr_set(program, "left", 1, &error), FR_ERROR_ARGUMENT, "left");
    assert_fails(fr_set(program, NULL, 1, &error), FR_ERROR_ARGUMENT, "");
    assert_fails(fr_bind(program, "gain", stream_of(grid_scalar(FR_F32, 1)), &error), FR_ERROR_ARGUMENT,
                 "gain");
    assert_fails(fr_write(program, "sum", array, &error), FR_ERROR_ARGUMENT, "sum");
    assert_fails(fr_read(program, "sum", array, &error), FR_ERROR_ARGUMENT, "run");
    assert_axpy_works();
    assert_fails(fr_read(program, "left", array, &error), FR_ERROR_ARGUMENT, "left");
    assert_fails(fr_output_shape(program, "total", &shape, &error), FR_ERROR_ARGUMENT, "total");
}

TEST(refuses_the_wrong_type_rank_or_device)
{
    compile_axpy();
    feed_axpy();
    uint8_t bytes[3] = {0};
    assert_fails(fr_bind(program, "left", stream_of(grid_list(FR_U8, 1)), &error), FR_ERROR_ARGUMENT, "u8");
    assert_fails(fr_bind(program, "sum", stream_of(grid_list(FR_I32, 1)), &error), FR_ERROR_ARGUMENT, "f32");
    assert_fails(fr_bind(program, "left", stream_of(grid_scalar(FR_F32, 1)), &error), FR_ERROR_ARGUMENT,
                 "rank");
    assert_fails(fr_write(program, "left", fr_array(FR_U8, bytes, 3), &error), FR_ERROR_ARGUMENT, "left");

    fr_device *other = new_test_device(0);
    fr_stream *foreign = NULL;
    assert_ok(fr_stream_create(other, FR_F32, fr_shape(3), &foreign, &error));
    assert_fails(fr_bind(program, "left", foreign, &error), FR_ERROR_ARGUMENT, "device");
    fr_stream_destroy(foreign);
    fr_device_destroy(other);

    run();
    assert_output("sum", grid_list(FR_F32, 12, 24, 36));
    assert_fails(fr_read(program, "sum", fr_array(FR_U8, bytes, 3), &error), FR_ERROR_ARGUMENT, "u8");
}

TEST(a_size_mismatch_names_both_values)
{
    compile_axpy();
    feed_axpy();
    put("left", grid_new(FR_F32, fr_shape(317)));
    put("right", grid_new(FR_F32, fr_shape(318)));
    static const char *const parts[] = {"left", "right", "317", "318", __FILE__};
    for (int i = 0; i < LENGTH(parts); i++)
        run_fails(FR_ERROR_SIZE, parts[i]);
    assert_axpy_works();
}

TEST(an_output_stream_must_fit_and_be_its_own)
{
    compile_axpy();
    feed_axpy();
    assert_ok(fr_bind(program, "sum", stream_of(grid_list(FR_F32, 0, 0)), &error));
    run_fails(FR_ERROR_SIZE, "sum");

    fr_stream *shared = stream_of(grid_list(FR_F32, 1, 2, 3));
    static const char *const rivals[] = {"left", "twice"};
    for (int i = 0; i < LENGTH(rivals); i++) {
        assert_ok(fr_bind(program, "sum", NULL, &error));
        assert_ok(fr_bind(program, rivals[i], shared, &error));
        const fr_status status = fr_bind(program, "sum", shared, &error);
        assert_fails(status != FR_OK ? status : fr_run(program, &error), FR_ERROR_ARGUMENT, rivals[i]);
        assert_grid(grid_in(shared), grid_list(FR_F32, 1, 2, 3));
        feed_axpy();
    }
}

TEST(streams_may_swap_roles_between_runs)
{
    compile_axpy();
    set("gain", 2);
    fr_stream *pair[] = {stream_of(grid_list(FR_F32, 1, 2)), stream_of(grid_list(FR_F32, 0, 0))};
    for (int i = 0; i < 3; i++) {
        assert_ok(fr_bind(program, "left", pair[i % 2], &error));
        assert_ok(fr_bind(program, "right", pair[i % 2], &error));
        assert_ok(fr_bind(program, "sum", pair[1 - i % 2], &error));
        run();
    }
    assert_grid(grid_in(pair[0]), grid_list(FR_F32, 9, 18));
    assert_grid(grid_in(pair[1]), grid_list(FR_F32, 27, 54));
}

TEST(writing_an_input_leaves_a_bound_stream_alone)
{
    compile_axpy();
    fr_stream *mine = stream_of(grid_list(FR_F32, 7, 8, 9));
    assert_ok(fr_bind(program, "left", mine, &error));
    assert_axpy_works();
    assert_grid(grid_in(mine), grid_list(FR_F32, 7, 8, 9));
}

TEST(a_program_keeps_its_streams_and_device_alive)
{
    fr_output(g, "o", map(FR_U8, "o = a(-1) + 1u;", fr_stencil("a", fr_input(g, "a", FR_U8, 1), 1)));
    fr_device *device = new_test_device(FR_DEVICE_STAGED);
    fr_program *survivor = NULL;
    fr_stream *stream = NULL;
    uint8_t data[] = {1, 2, 3};
    assert_ok(fr_compile(device, g, NULL, &survivor, &error));
    assert_ok(fr_stream_create(device, FR_U8, fr_shape(3), &stream, &error));
    assert_ok(fr_stream_upload(stream, fr_array(FR_U8, data, 3), &error));
    assert_ok(fr_bind(survivor, "a", stream, &error));
    fr_device_destroy(device);
    fr_stream_destroy(stream);
    assert_ok(fr_run(survivor, &error));
    assert_ok(fr_read(survivor, "o", fr_array(FR_U8, data, 3), &error));
    fr_program_destroy(survivor);
    assert_memory_equal(data, ((uint8_t[]){2, 2, 3}), 3);
}

TEST(parameters_must_fit_their_type)
{
    const fr_value level = fr_param(g, "level", FR_U8), shift = fr_param(g, "shift", FR_VEC(FR_I32, 3));
    fr_output(g, "o", map(FR_VEC(FR_I32, 3), "o = s + int(l);", fr_point("l", level), fr_point("s", shift)));
    compile(NULL);
    set("level", 255);
    set_vector("shift", grid_scalar(FR_VEC(FR_I32, 3), -5, -5, -5));
    run();
    assert_output("o", grid_scalar(FR_VEC(FR_I32, 3), 250, 250, 250));
    set_vector("shift", grid_scalar(FR_VEC(FR_I32, 3), 1, 2, INT32_MIN));

    const double misfits[] = {256, -1, 1.5, NAN, INFINITY};
    for (int i = 0; i < LENGTH(misfits); i++)
        assert_fails(fr_set(program, "level", misfits[i], &error), FR_ERROR_ARGUMENT, "level");
    assert_fails(fr_set_vector(program, "shift", misfits, 2, &error), FR_ERROR_ARGUMENT, "shift");
    assert_fails(fr_set_vector(program, "shift", misfits, 3, &error), FR_ERROR_ARGUMENT, "shift");
    run();
    assert_output("o", grid_scalar(FR_VEC(FR_I32, 3), 256, 257, INT32_MIN + 255));
}

TEST(any_value_may_be_an_output_any_number_of_times)
{
    const fr_value a = fr_input(g, "a", FR_VEC(FR_U8, 3), 2);
    const fr_value b = map(FR_U16, "o = a.r + a.b;", fr_point("a", a));
    fr_output(g, "input", a);
    fr_output(g, "parameter", fr_param(g, "p", FR_F16));
    fr_output(g, "constant", fr_int(g, -4));
    fr_output(g, "height", fr_size_of(g, b, 1));
    fr_output(g, "once", b);
    fr_output(g, "again", b);
    fr_output(g, "equal", map(FR_U16, "o = a.r + a.b;", fr_point("a", a)));
    compile_all();
    const grid pixels = grid_of(FR_VEC(FR_U8, 3), fr_shape(1, 2), 1, 2, 3, 200, 0, 100);
    put("a", pixels);
    set("p", 2049);
    run();
    assert_output("input", pixels);
    assert_output("parameter", grid_scalar(FR_F16, 2048));
    assert_output("constant", grid_scalar(FR_I32, -4));
    assert_output("height", grid_scalar(FR_I32, 2));
    static const char *const names[] = {"once", "again", "equal"};
    for (int i = 0; i < LENGTH(names); i++)
        assert_output(names[i], grid_of(FR_U16, fr_shape(1, 2), 4, 300));
}

TEST(a_kernel_may_have_more_inputs_than_fit_in_push_constants)
{
    enum { COUNT = 40 };
    fr_operand operands[COUNT];
    const char *glsl = "";
    for (int i = 0; i < COUNT; i++) {
        const char *name = format("p%d", i);
        operands[i] = fr_point(name, fr_param(g, name, FR_VEC(FR_I32, 4)));
        glsl = format("%so += %s.w * %d;\n", glsl, name, i);
    }
    fr_output(g, "o",
              fr_map(g, fr_kernel_desc(.inputs = {operands, COUNT, sizeof *operands}, .glsl = glsl,
                                       FR_OUTPUTS(fr_out("o", FR_I32)))));
    compile(NULL);
    for (int i = 0; i < COUNT; i++)
        set_vector(operands[i].name, grid_scalar(FR_VEC(FR_I32, 4), 0, 0, 0, i));
    run();
    assert_output("o", grid_scalar(FR_I32, (COUNT - 1) * COUNT * (2 * COUNT - 1) / 6.0));
}

TEST(a_chain_may_have_more_inputs_than_a_shader_can_bind)
{
    enum { COUNT = 40 };
    fr_value sum = fr_int(g, 0);
    for (int i = 0; i < COUNT; i++)
        sum = map(FR_I32, "o = s + a;", fr_point("s", sum),
                  fr_point("a", fr_input(g, format("a%d", i), FR_I32, 1)));
    fr_output(g, "o", sum);
    compile(fr_compile_desc(.target = FR_TARGET_CPU));
    compile(fr_compile_desc(.target = FR_TARGET_GPU));
    for (int i = 0; i < COUNT; i++)
        put(format("a%d", i), grid_list(FR_I32, 1, i));
    run();
    assert_output("o", grid_list(FR_I32, COUNT, COUNT * (COUNT - 1) / 2.0));
}

enum { MANY_OUTPUTS = 40 };

/* One kernel, whose output i is a + i. */
static void add_each_number(fr_value a, fr_value results[MANY_OUTPUTS])
{
    fr_result outputs[MANY_OUTPUTS];
    const char *body = "";
    for (int i = 0; i < MANY_OUTPUTS; i++) {
        outputs[i] = fr_out_to(format("o%d", i), FR_I32, &results[i]);
        body = format("%so%d = a + %d;", body, i, i);
    }
    fr_map(g, fr_kernel_desc(FR_INPUTS(fr_point("a", a)), .outputs = {outputs, MANY_OUTPUTS, sizeof *outputs},
                             .glsl = body));
}

TEST(a_kernel_may_have_more_outputs_than_a_shader_can_bind)
{
    fr_value results[MANY_OUTPUTS];
    add_each_number(fr_input(g, "a", FR_I32, 1), results);
    for (int i = 1; i < MANY_OUTPUTS; i++)
        fr_output(g, format("o%d", i), results[i]);
    compile_all();
    put("a", grid_list(FR_I32, 100, 200));
    run();
    for (int i = 1; i < MANY_OUTPUTS; i++)
        assert_output(format("o%d", i), grid_list(FR_I32, 100 + i, 200 + i));
}

TEST(so_may_a_kernel_in_a_loop)
{
    const fr_value a = fr_input(g, "a", FR_I32, 1);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 3)));
    fr_value states[MANY_OUTPUTS], results[MANY_OUTPUTS];
    for (int i = 0; i < MANY_OUTPUTS; i++)
        states[i] = fr_loop_state(g, loop, a);
    add_each_number(states[MANY_OUTPUTS - 1], results);
    for (int i = 0; i < MANY_OUTPUTS; i++)
        fr_loop_next(g, states[i], results[i]);
    fr_loop_end(g, loop);
    for (int i = 0; i < MANY_OUTPUTS; i++)
        fr_output(g, format("o%d", i), fr_loop_result(g, states[i]));
    compile(fr_compile_desc(.flags = FR_NO_FUSE));
    compile(fr_compile_desc(.steps_per_dispatch = 2));
    put("a", grid_list(FR_I32, 100));
    run();
    for (int i = 0; i < MANY_OUTPUTS; i++)
        assert_output(format("o%d", i), grid_list(FR_I32, 100 + 2 * (MANY_OUTPUTS - 1) + i));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(names_what_is_missing),
        RIG_TEST(refuses_unknown_and_misused_names),
        RIG_TEST(refuses_the_wrong_type_rank_or_device),
        RIG_TEST(a_size_mismatch_names_both_values),
        RIG_TEST(an_output_stream_must_fit_and_be_its_own),
        RIG_TEST(streams_may_swap_roles_between_runs),
        RIG_TEST(writing_an_input_leaves_a_bound_stream_alone),
        RIG_TEST(a_program_keeps_its_streams_and_device_alive),
        RIG_TEST(parameters_must_fit_their_type),
        RIG_TEST(any_value_may_be_an_output_any_number_of_times),
        RIG_TEST(a_kernel_may_have_more_inputs_than_fit_in_push_constants),
        RIG_TEST(a_chain_may_have_more_inputs_than_a_shader_can_bind),
        RIG_TEST(a_kernel_may_have_more_outputs_than_a_shader_can_bind),
        RIG_TEST(so_may_a_kernel_in_a_loop),
    };
    return RUN_TESTS(tests);
}
