/* Mistakes in sources, kernels' descriptors and loops are reported where they are made. */
#include "mistakes.h"

#include <string.h>

static fr_value image(void)
{
    return input(FR_F32, 2);
}

static fr_loop begin(void)
{
    return fr_loop_begin(g, fr_loop_desc(.name = "relax", .count = fr_int(g, 3)));
}

TEST(knows_types_and_ranks)
{
    const fr_value a = input(FR_VEC(FR_U8, 3), 3), p = fr_param(g, "p", FR_VEC(FR_F32, 2));
    const fr_value b = map(FR_F16, "o = p.x;", fr_point("a", a), fr_point("p", p));
    const fr_value c = map(FR_I8, "o = 1;", fr_gather("a", a));
    assert_ok(fr_graph_status(g, &error));
    assert_int_equal(fr_type_of(g, a), FR_VEC(FR_U8, 3));
    assert_int_equal(fr_type_of(g, b), FR_F16);
    assert_int_equal(fr_type_of(g, fr_float(g, 1)), FR_F32);
    assert_int_equal(fr_type_of(g, fr_size_of(g, a, 2)), FR_I32);
    assert_int_equal(fr_type_of(g, NO_VALUE), 0);
    assert_int_equal(fr_rank_of(g, p), 0);
    assert_int_equal(fr_rank_of(g, b), 3);
    assert_int_equal(fr_rank_of(g, c), 0);
}

TEST(keeps_the_first_error)
{
    const fr_value good = image();
    assert_int_equal(fr_input(g, "first", FR_F32, 9).id, 0);
    assert_int_equal(fr_input(g, "second", 0, 2).id, 0);
    assert_int_equal(map(FR_F32, "o = a;", fr_point("a", good)).id, 0);
    assert_int_equal(begin().id, 0);
    assert_int_equal(fr_graph_status(g, NULL), FR_ERROR_GRAPH);
    assert_fails(try_compile(NULL), FR_ERROR_GRAPH, "first");
    assert_null(program);
}

TEST(records_an_error_of_the_callers)
{
    refused(fr_graph_fail(FR_HERE, g, "sigma is %d", -3), "sigma is -3");
}

TEST(takes_a_null_graph_as_out_of_memory)
{
    const fr_value a = fr_input(NULL, "a", FR_F32, 1);
    fr_output(NULL, "o", fr_reduce(NULL, fr_flip(NULL, a, 0), NULL));
    fr_loop_end(NULL, fr_loop_begin(NULL, fr_loop_desc(.count = fr_int(NULL, 1))));
    assert_int_equal(a.id, 0);
    assert_fails(fr_compile(test_device(), NULL, NULL, &program, &error), FR_ERROR_MEMORY, "memory");
    fr_graph_destroy(NULL);
}

TEST(refuses_bad_sources)
{
    refused(fr_input(g, "a", FR_F32, 5), "rank");
    refused(fr_input(g, "a", FR_F32, -1), "rank");
    refused(fr_input(g, "a", 77, 1), "type");
    refused(fr_param(g, "p", FR_VEC(FR_F32, 5)), "type");
    refused(fr_input(g, NULL, FR_F32, 1), "name");
    refused(fr_param(g, "", FR_F32), "name");
    refused(fr_int(g, 1LL << 40), "1099511627776");
    refused(fr_constant(g, fr_array(FR_F32, NULL, 3)), "");
    refused(fr_constant(g, NULL), "");
}

TEST(refuses_a_name_used_twice)
{
    fr_input(g, "gain", FR_F32, 1);
    refused(fr_param(g, "gain", FR_F32), "gain");
    const fr_value a = fr_input(g, "field", FR_F32, 1);
    refused(fr_output(g, "field", a), "field");
}

TEST(refuses_null_and_foreign_values)
{
    fr_graph *other = fr_graph_create("other");
    const fr_value foreign = fr_input(other, "a", FR_F32, 2);
    image();
    refused(fr_output(g, "o", foreign), "graph");
    image();
    refused(map(FR_F32, "o = a;", fr_point("a", foreign)), "graph");
    fr_graph_destroy(other);
    refused(fr_output(g, "o", NO_VALUE), "null");
    refused(map(FR_F32, "o = left;", fr_point("left", NO_VALUE)), "left");
}

TEST(refuses_bad_operands)
{
    refused(map(FR_F32, "", fr_point("twice", image()), fr_point("twice", image())), "twice");
    refused(map(FR_F32, "", fr_point("o", image())), "\"o\"");
    refused(map(FR_F32, "", fr_point("a", image()), fr_point("line", input(FR_F32, 1))), "rank");
    refused(map(FR_F32, "", fr_with_reach(fr_stencil("a", image(), 1, 1), 0, 2, 1)), "reach");
    refused(map(FR_F32, "", fr_stencil("a", image(), FR_MAX_REACH + 1, 0)), "reach");
    refused(map(FR_F32, "", fr_stencil("a", image(), 1, 1, 1)), "rank");
    refused(map(FR_F32, "", fr_with_border(fr_stencil("a", image(), 1, 1), 9)), "border");
    refused(map(FR_F32, "", fr_operand_of("a", image(), 9, 0, 0, 0, 0)), "access");
    refused(map(FR_F32, "", fr_point(NULL, image())), "name");
    refused(map(99, "", fr_point("a", image())), "type");
}

TEST(refuses_incomplete_kernels)
{
    refused(fr_map(g, NULL), "");
    refused(fr_map(g, fr_kernel_desc(.name = "idle", .glsl = "")), "output");
    refused(map(FR_F32, NULL, fr_point("a", image())), "");
    fr_map(g, &(fr_kernel_desc){.glsl = "o = 1.0;", FR_OUTPUTS(fr_out("o", FR_F32))});
    assert_fails(fr_graph_status(g, &error), FR_ERROR_ARGUMENT, "struct_size");
}

TEST(refuses_what_is_not_an_extent)
{
    refused(fr_extent(g, fr_float(g, 1), FR_PLUS, fr_int(g, 1)), "extent");
    refused(fr_extent(g, fr_int(g, 1), FR_PLUS, input(FR_I32, 0)), "extent");
    refused(fr_extent(g, fr_int(g, 1), 99, fr_int(g, 1)), "");
    refused(fr_size_of(g, image(), 2), "axis");
    refused(fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "n", FR_F32))), "extent");
    refused(fr_loop_begin(g, fr_loop_desc(.name = "endless")), "count");
    const fr_value computed = map(FR_I32, "o = n;", fr_point("n", fr_int(g, 2)));
    refused(fr_loop_begin(g, fr_loop_desc(.count = computed)), "extent");
}

TEST(refuses_a_graph_without_outputs)
{
    image();
    assert_fails(try_compile(NULL), FR_ERROR_GRAPH, "output");
}

TEST(reports_an_unclosed_loop_where_it_began)
{
    fr_output(g, "o", image());
    fr_loop_begin_at("solver.c:41", g, fr_loop_desc(.name = "relax", .count = fr_int(g, 3)));
    assert_fails(try_compile(NULL), FR_ERROR_GRAPH, "solver.c:41");
    assert_fails(try_compile(NULL), FR_ERROR_GRAPH, "fr_loop_end");
}

TEST(refuses_a_state_without_a_next_value)
{
    const fr_value a = image();
    const fr_loop loop = begin();
    fr_loop_state(g, loop, a);
    fr_loop_end(g, loop);
    assert_fails(fr_graph_status(g, &error), FR_ERROR_GRAPH, "fr_loop_next");
    assert_fails(fr_graph_status(g, &error), FR_ERROR_GRAPH, __FILE__);
}

typedef struct open_loop {
    fr_loop loop;
    fr_value initial, state, next;
} open_loop;

static open_loop open_one(void)
{
    open_loop l = {.initial = image()};
    l.loop = begin();
    l.state = fr_loop_state(g, l.loop, l.initial);
    l.next = map(FR_F32, "o = s + 1.0;", fr_point("s", l.state));
    return l;
}

static open_loop close_one(void)
{
    const open_loop l = open_one();
    fr_loop_next(g, l.state, l.next);
    fr_loop_end(g, l.loop);
    assert_ok(fr_graph_status(g, &error));
    return l;
}

TEST(refuses_mistakes_in_a_body)
{
    open_loop l = open_one();
    refused(fr_loop_next(g, l.state, map(FR_U8, "", fr_point("s", l.state))), "u8");
    l = open_one();
    refused(fr_loop_next(g, l.state, fr_float(g, 0)), "rank");
    l = open_one();
    refused(fr_loop_next(g, l.next, l.state), "state");
    l = open_one();
    fr_loop_next(g, l.state, l.next);
    refused(fr_loop_next(g, l.state, l.state), "already");
    l = open_one();
    refused(fr_loop_state(g, l.loop, l.next), "steps of loop");
    l = open_one();
    refused(fr_loop_state(g, l.loop, l.state), "steps of loop");
    l = open_one();
    refused(fr_loop_result(g, l.state), "loop");
    l = open_one();
    refused(fr_output(g, "o", l.next), "loop");
    l = open_one();
    begin();
    refused(fr_loop_end(g, l.loop), "loop");
}

TEST(refuses_the_body_after_its_loop)
{
    open_loop l = close_one();
    refused(fr_output(g, "o", l.next), "loop");
    l = close_one();
    refused(map(FR_F32, "o = s;", fr_point("s", l.state)), "loop");
    l = close_one();
    refused(fr_loop_state(g, l.loop, l.initial), "loop");
    l = close_one();
    refused(fr_loop_end(g, l.loop), "loop");
    l = close_one();
    refused(fr_loop_result(g, l.initial), "state");
    refused(fr_loop_end(g, (fr_loop){0}), "loop");
}

TEST(copies_all_that_it_is_given)
{
    char name[] = "in", operand[] = "a", glsl[] = "o = a + w(0) + w(1);";
    float weights[] = {10, 200};
    const fr_value a = fr_input(g, name, FR_F32, 1), w = fr_constant(g, fr_array(FR_F32, weights, 2));
    fr_output(g, "o", map(FR_F32, glsl, fr_point(operand, a), fr_gather("w", w)));
    name[0] = operand[0] = glsl[0] = '?';
    memset(weights, 0, sizeof weights);
    compile(NULL);
    fr_graph_destroy(g);
    g = NULL;
    put("in", grid_list(FR_F32, 1, 2));
    run();
    assert_output("o", grid_list(FR_F32, 211, 212));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(knows_types_and_ranks),
        RIG_TEST(keeps_the_first_error),
        RIG_TEST(records_an_error_of_the_callers),
        RIG_TEST(takes_a_null_graph_as_out_of_memory),
        RIG_TEST(refuses_bad_sources),
        RIG_TEST(refuses_a_name_used_twice),
        RIG_TEST(refuses_null_and_foreign_values),
        RIG_TEST(refuses_bad_operands),
        RIG_TEST(refuses_incomplete_kernels),
        RIG_TEST(refuses_what_is_not_an_extent),
        RIG_TEST(refuses_a_graph_without_outputs),
        RIG_TEST(reports_an_unclosed_loop_where_it_began),
        RIG_TEST(refuses_a_state_without_a_next_value),
        RIG_TEST(refuses_mistakes_in_a_body),
        RIG_TEST(refuses_the_body_after_its_loop),
        RIG_TEST(copies_all_that_it_is_given),
    };
    return RUN_TESTS(tests);
}
