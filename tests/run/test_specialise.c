/* A program changes its plan for thin inputs, and for data that needs slabs, and nothing else changes. */

/* The rig and the scheduler each have a `grid` and a `place`. These tests use the rig's. */
#define grid workgroup_grid
#define place member_place
#include "scheduler/run/program.h"
#undef place
#undef grid

#include "rig.h"

#include <string.h>

enum { LARGE = 1 << 18 };

static void declare_shift(const fr_compile_desc *desc)
{
    const fr_value a = fr_input(g, "a", FR_I32, 2), by = fr_param(g, "by", FR_I32);
    fr_output(g, "o",
              map(FR_I32, "o = a(by, 0) + 2 * a(0, -1);", fr_stencil("a", a, 1, 1), fr_point("by", by)));
    compile(desc);
    set("by", 1);
}

static grid picture(int64_t width, int64_t height)
{
    return grid_between(FR_I32, fr_shape(width, height), -99, 99, (uint64_t)width);
}

static grid shifted(grid a)
{
    const fr_operand clamped = {0};
    const grid o = grid_new(FR_I32, a.shape);
    for (int64_t i = 0; i < grid_count(a); i++) {
        const int64_t x = i % a.shape.size[0], y = i / a.shape.size[0];
        o.data[i] = grid_read(a, &clamped, (place){{x + 1, y}}, 0) +
                    2 * grid_read(a, &clamped, (place){{x, y - 1}}, 0);
    }
    return o;
}

static void check_shift(int64_t width, int64_t height)
{
    const grid a = picture(width, height);
    put("a", a);
    fr_shape shape;
    assert_ok(fr_output_shape(program, "o", &shape, &error));
    assert_true(fr_same_shape(shape, a.shape));
    run();
    assert_output("o", shifted(a));
}

/* What the current plan was told of the size of a port along an axis. */
static int64_t known_size(int index, int axis)
{
    const int64_t *sizes = program->code->plan.short_sizes;
    return sizes ? sizes[program->graph->ports.items[index]->value->shape.size[axis]->id] : 0;
}

TEST(each_short_size_gets_a_plan_that_is_kept)
{
    declare_shift(NULL);
    const executable *general = program->code;
    check_shift(3, LARGE / 2);
    const executable *narrow_plan = program->code;
    assert_true(narrow_plan != general && known_size(0, 0) == 3 && known_size(0, 1) == 0);
    assert_contains(explain(), "made for input \"a\" with size 3 along x");

    check_shift(LARGE, 1);
    assert_true(known_size(0, 0) == 0 && known_size(0, 1) == 1);
    assert_contains(explain(), "with size 1 along y");
    const uint64_t shaders = stats().shaders;

    check_shift(40, 30);
    assert_ptr_equal(program->code, general);
    assert_null(strstr(explain(), "made for"));
    check_shift(3, LARGE / 2 + 5);
    assert_ptr_equal(program->code, narrow_plan);
    assert_int_equal(stats().shaders, shaders);
    assert_int_equal(fr_program_timing(program, 0)->dispatches, stats().dispatches);

    const uint64_t recordings = stats().recordings;
    run();
    assert_int_equal(stats().recordings, recordings);
}

TEST(only_large_inputs_with_a_short_x_or_y_get_one)
{
    declare_shift(NULL);
    check_shift(8, LARGE / 8 - 1);
    check_shift(41, LARGE / 32);
    check_shift(LARGE / 8, 9);
    assert_int_equal(program->specialisations.count, 1);
    check_shift(8, LARGE / 8);
    assert_int_equal(known_size(0, 0), 8);

    new_graph();
    fr_output(g, "o", map(FR_U8, "o = a + 1u;", fr_point("a", fr_input(g, "a", FR_U8, 3))));
    compile(NULL);
    put("a", grid_new(FR_U8, fr_shape(512, 256, 2)));
    run();
    assert_int_equal(program->specialisations.count, 1);
}

TEST(a_size_that_the_graph_states_needs_no_plan)
{
    const fr_value a = fr_input(g, "a", FR_I32, 2);
    const fr_value columns = fr_broadcast(g, fr_input(g, "b", FR_I32, 1), 0, fr_int(g, 2));
    fr_output(g, "o", map(FR_I32, "o = a + b;", fr_point("a", a), fr_point("b", columns)));
    compile(NULL);
    put("a", picture(2, LARGE));
    put("b", grid_new(FR_I32, fr_shape(LARGE)));
    run();
    assert_output("o", picture(2, LARGE));
    assert_int_equal(program->specialisations.count, 1);
}

static void check_collectives(int64_t width, int64_t height)
{
    const grid a = grid_between(FR_F32, fr_shape(width, height), -9, 9, 1);
    for (int64_t i = 0; i < grid_count(a); i++)
        a.data[i] = narrow(FR_F32, a.data[i] / 7);
    put("a", a);
    run();
    assert_near("sums", grid_reduce(a, FR_SUM, FR_X), 1e-4);
    assert_near("before", grid_scan(a, FR_SUM, 0, true), 1e-4);
    assert_output("highest", grid_scan(a, FR_MAX, 1, false));
    assert_output("lowest", grid_reduce(a, FR_ARGMIN, FR_X));
}

/* The second program is not planned again, and so lowers each collective for any size. */
TEST(a_collective_over_a_short_axis_keeps_its_bits)
{
    const fr_value a = fr_input(g, "a", FR_F32, 2);
    fr_output(g, "sums", fr_reduce(g, a, fr_fold_desc(.axes = FR_AXIS_X)));
    fr_output(g, "before", fr_scan(g, a, fr_fold_desc(.axes = FR_AXIS_X, .exclusive = true)));
    fr_output(g, "highest", fr_scan(g, a, fr_fold_desc(.axes = FR_AXIS_Y, .op = FR_MAX)));
    fr_output(g, "lowest", fr_reduce(g, a, fr_fold_desc(.axes = FR_AXIS_X, .op = FR_ARGMIN)));
    compile(NULL);
    const fr_program *specialised = program;
    compile(NULL);
    program->graph = NULL;
    check_collectives(5, LARGE / 4);
    check_collectives(33, LARGE / 32);
    assert_int_equal(specialised->specialisations.count, 3);
    assert_int_equal(program->specialisations.count, 1);
}

TEST(the_graph_is_not_needed_for_a_later_plan)
{
    fr_graph *own = fr_graph_create("gone");
    fr_output(own, "o", fr_reduce(own, fr_input(own, "a", FR_I32, 2), fr_fold_desc(.axes = FR_Y)));
    fr_program *p;
    assert_ok(fr_compile(test_device(), own, NULL, &p, &error));
    fr_graph_destroy(own);
    const fr_array ones = grid_pack(grid_between(FR_I32, fr_shape(2, LARGE), 1, 1, 0));
    int32_t sums[2] = {0};
    assert_ok(fr_write(p, "a", &ones, &error));
    assert_ok(fr_run(p, &error));
    assert_ok(fr_read(p, "o", fr_array(FR_I32, sums, 2), &error));
    assert_true(p->code->plan.short_sizes && sums[0] == LARGE && sums[1] == LARGE);
    fr_program_destroy(p);
}

TEST(a_state_carries_on_from_plan_to_plan)
{
    const fr_value total = fr_state(g, "total", fr_int(g, 1000));
    const fr_value sum = fr_reduce(g, fr_input(g, "a", FR_I32, 2), NULL);
    fr_state_next(g, total, map(FR_I32, "o = t + s;", fr_point("t", total), fr_point("s", sum)));
    compile(NULL);
    const fr_shape shapes[] = {fr_shape(5, 5), fr_shape(2, LARGE), fr_shape(LARGE, 1), fr_shape(7, 3),
                               fr_shape(2, LARGE)};
    int64_t expected = 1000;
    for (int i = 0; i < LENGTH(shapes); i++) {
        put("a", grid_between(FR_I32, shapes[i], 1, 1, 0));
        run();
        expected += shapes[i].size[0] * shapes[i].size[1];
        assert_output("total", grid_scalar(FR_I32, (double)expected));
    }
    assert_int_equal(program->specialisations.count, 3);
}

TEST(runs_in_flight_keep_their_plans_and_their_faults)
{
    declare_shift(fr_compile_desc(.flags = FR_CHECKED));
    const grid frames[] = {picture(40, 30), picture(2, LARGE), picture(LARGE, 1), picture(30, 40)};
    enum { FAULTY = 1 };
    fr_ticket tickets[LENGTH(frames)];
    for (int i = 0; i < LENGTH(frames); i++) {
        put("a", frames[i]);
        set("by", i == FAULTY ? 2 : 1);
        assert_ok(fr_submit(program, &tickets[i], &error));
    }
    for (int i = 0; i < LENGTH(frames); i++) {
        if (i == FAULTY) {
            assert_fails(fr_wait(program, tickets[i], FR_FOREVER, &error), FR_ERROR_KERNEL, "reach");
        } else {
            assert_ok(fr_wait(program, tickets[i], FR_FOREVER, &error));
            assert_output("o", shifted(frames[i]));
        }
    }
}

/* The first plan is made to refuse a value that a plan made afterwards accepts. */
static void refuse_beyond(uint64_t bytes, bool holds_layers)
{
    program->code->plan.profile.limits.max_stream_bytes = bytes;
    program->code->plan.holds_layers = holds_layers;
}

TEST(a_plan_that_holds_layers_gives_way_to_a_layered_one)
{
    declare_shift(NULL);
    const executable *general = program->code;
    refuse_beyond(10000, true);
    check_shift(100, 100);
    assert_true(program->code->plan.layered && !program->code->plan.short_sizes);
    assert_contains(explain(), "made for data that is cut into slabs");

    const fr_stats before = stats();
    run();
    assert_int_equal(stats().recordings, before.recordings);
    check_shift(20, 20);
    assert_ptr_equal(program->code, general);
    check_shift(200, 100);
    assert_true(program->code->plan.layered);
    assert_int_equal(stats().shaders, before.shaders);
}

TEST(any_other_plan_reports_its_limit)
{
    declare_shift(NULL);
    refuse_beyond(10000, false);
    put("a", picture(100, 100));
    run_fails(FR_ERROR_LIMIT, "max_stream_bytes");
    assert_int_equal(program->specialisations.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(each_short_size_gets_a_plan_that_is_kept),
        RIG_TEST(only_large_inputs_with_a_short_x_or_y_get_one),
        RIG_TEST(a_size_that_the_graph_states_needs_no_plan),
        RIG_TEST(a_collective_over_a_short_axis_keeps_its_bits),
        RIG_TEST(the_graph_is_not_needed_for_a_later_plan),
        RIG_TEST(a_state_carries_on_from_plan_to_plan),
        RIG_TEST(runs_in_flight_keep_their_plans_and_their_faults),
        RIG_TEST(a_plan_that_holds_layers_gives_way_to_a_layered_one),
        RIG_TEST(any_other_plan_reports_its_limit),
    };
    return RUN_TESTS(tests);
}
