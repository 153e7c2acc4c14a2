/* Loops leave out the tiles that no change reaches, and still give the bits that they give without that. */
#include "stepping.h"

/* A schedule for a GPU reviews data of these sizes only rarely. */
#define on_cpu(...) fr_compile_desc(.target = FR_TARGET_CPU, __VA_ARGS__)

/* The greatest neighbour spreads as fast as a stencil lets anything, so it finds any tile that wakes late. */
static const char *const growth[] = {
    NULL,
    "o = max(a(0), max(a(-1), a(1)));",
    "for (int y = -1; y <= 1; y++) for (int x = -1; x <= 1; x++) o = max(o, a(x, y));",
    "o = max(max(a(0, 0, 0), max(a(-1, 0, 0), a(1, 0, 0))), max(max(a(0, -1, 0), a(0, 1, 0)), max(a(0, 0, "
    "-1), a(0, 0, 1))));",
};

static fr_value grow(fr_value a, fr_border border)
{
    const int rank = fr_rank_of(g, a);
    return map(fr_type_of(g, a), growth[rank],
               fr_with_border(fr_stencil("a", a, 1, rank > 1, rank > 2), border));
}

static void declare_growth(fr_type type, int rank, fr_border border)
{
    const fr_value a = fr_input(g, "a", type, rank);
    const fr_loop loop = begin_loop();
    const fr_value s = fr_loop_state(g, loop, a);
    fr_output(g, "taken", end_loop(loop, s, grow(s, border)));
}

static grid speck(fr_type type, fr_shape shape, place where)
{
    const grid field = grid_new(type, shape);
    *grid_at(field, where) = 7;
    return field;
}

/* `program` is then the one that skips. */
static void compile_pair(fr_compile_desc desc)
{
    desc.flags |= FR_NO_SKIP;
    compile(&desc);
    desc.flags &= ~(fr_compile_flags)FR_NO_SKIP;
    compile(&desc);
}

static void run_steps(grid a, int steps)
{
    put("a", a);
    set("steps", steps);
    run();
    assert_same_bits("o", a.type);
}

static double share_run(void)
{
    return (double)stats().tiles_run / (double)(stats().tiles_run + stats().tiles_skipped);
}

/* What growth makes of a speck: a square, which FR_WRAP takes round the edges. */
static grid square(grid start, place centre, int radius, bool wraps)
{
    const grid field = grid_new(start.type, start.shape);
    for (int y = -radius; y <= radius; y++) {
        for (int x = -radius; x <= radius; x++) {
            const fr_border border = wraps ? FR_WRAP : FR_CLAMP;
            *grid_at(field, (place){{bordered(centre.at[0] + x, start.shape.size[0], border),
                                     bordered(centre.at[1] + y, start.shape.size[1], border)}}) = 7;
        }
    }
    return field;
}

TEST(a_front_wakes_its_neighbours_under_every_border)
{
    for (fr_border border = FR_CLAMP; border <= FR_WRAP; border++) {
        new_graph();
        declare_growth(FR_U8, 2, border);
        compile(
            fr_compile_desc(.target = border % 2 ? FR_TARGET_GPU : FR_TARGET_CPU, .steps_per_dispatch = 2));
        const place corner = {{1510, 3}};
        const grid a = speck(FR_U8, fr_shape(1531, 1019), corner);
        put("a", a);
        set("steps", 151);
        run();
        assert_output("o", square(a, corner, 151, border == FR_WRAP));
        assert_true(share_run() < 0.6);
    }
}

TEST(lines_and_volumes_skip_too)
{
    const fr_shape shapes[] = {fr_shape(300001), fr_shape(150, 131, 97)};
    for (int i = 0; i < LENGTH(shapes); i++) {
        new_graph();
        declare_growth(FR_F32, (int)shapes[i].rank, FR_WRAP);
        compile_pair(*on_cpu(.steps_per_dispatch = 1));
        run_steps(speck(FR_F32, shapes[i], (place){{2, i * 70, i * 95}}), i ? 26 : 200);
        assert_true(share_run() < 0.6);
    }
}

TEST(the_flag_and_the_counts_agree)
{
    declare_growth(FR_U8, 2, FR_CLAMP);
    compile(on_cpu(.flags = FR_NO_SKIP, .steps_per_dispatch = 2));
    const grid a = speck(FR_U8, fr_shape(1024, 1024), (place){{500, 500}});
    put("a", a);
    set("steps", 100);
    run();
    const fr_stats dense = stats();
    assert_int_equal(dense.tiles_skipped, 0);
    assert_contains(explain(), "every tile runs, because skipping is off");

    compile(on_cpu(.steps_per_dispatch = 2));
    run_steps(a, 100);
    assert_int_equal(stats().tiles_run + stats().tiles_skipped, dense.tiles_run);
    assert_in_range(stats().tiles_run, 1, dense.tiles_run / 3);
    assert_contains(explain(), "skips  tiles whose inputs have not changed");
    assert_contains(explain(), "a change spreads by 2x2 in a pass");
    /* Nothing that a run has learnt is used for the next. */
    run_steps(grid_random(FR_U8, a.shape, 1), 30);
    run_steps(speck(FR_U8, a.shape, (place){{20, 1000}}), 100);
}

/* Two states that swap, a value between two dispatches, and all that in an outer loop. */
TEST(several_states_and_dispatches_in_an_inner_loop)
{
    const fr_value a = fr_input(g, "a", FR_U32, 2);
    const fr_loop outer = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 3)));
    const fr_value start = fr_loop_state(g, outer, a);
    const fr_loop inner = begin_loop();
    const fr_value now = fr_loop_state(g, inner, start), before = fr_loop_state(g, inner, a);
    const fr_value slow =
        map(FR_U32, "for (uint left = a % 5u; left > 0u; left--) o += a;", fr_point("a", now));
    fr_loop_next(g, now,
                 map(FR_U32, "o = a - b;", fr_point("a", grow(slow, FR_MIRROR)), fr_point("b", before)));
    fr_loop_next(g, before, now);
    fr_loop_end(g, inner);
    end_loop(outer, start, fr_loop_result(g, now));
    compile_pair(*on_cpu(.steps_per_dispatch = 1));
    run_steps(speck(FR_U32, fr_shape(700, 600), (place){{600, 30}}), 37);
    assert_true(share_run() < 0.6);
    assert_contains(explain(), "1 stored intermediate");
}

static bool note_progress(void *user, double done)
{
    double *latest = user;
    assert_true(done >= *latest && done <= 1);
    *latest = done;
    return true;
}

TEST(a_fixed_point_ends_a_loop_whatever_its_count)
{
    declare_growth(FR_U8, 2, FR_CLAMP);
    compile(NULL);
    double done = 0;
    fr_program_on_progress(program, note_progress, &done);
    const place centre = {{40, 30}};
    const grid a = speck(FR_U8, fr_shape(90, 70), centre);
    put("a", a);
    set("steps", INT32_MAX);
    run();
    assert_output("o", square(a, centre, 60, false));
    assert_output("taken", grid_scalar(FR_I32, INT32_MAX));
    assert_true(stats().dispatches < 10000 && share_run() < 1e-4);

    fr_ticket ticket;
    fr_program_on_progress(program, NULL, NULL);
    assert_ok(fr_submit(program, &ticket, &error));
    assert_ok(fr_wait(program, ticket, FR_FOREVER, &error));
    assert_output("o", square(a, centre, 60, false));
}

/* The stop never comes, so all the steps count. A scalar that still changes puts the fixed point off. */
TEST(a_fixed_point_takes_in_scalars_and_counts_every_step)
{
    const fr_value a = fr_input(g, "a", FR_U8, 2), zero = fr_int(g, 0);
    const fr_loop loop = begin_loop();
    const fr_value s = fr_loop_state(g, loop, a), tally = fr_loop_state(g, loop, zero);
    fr_loop_next(g, tally, map(FR_I32, "o = min(t + 1, 5000);", fr_point("t", tally)));
    fr_loop_until(g, loop, map(FR_I32, "o = int(t < 0);", fr_point("t", tally)));
    fr_output(g, "taken", end_loop(loop, s, grow(s, FR_CLAMP)));
    fr_output(g, "tally", fr_loop_result(g, tally));
    compile(fr_compile_desc(.steps_per_dispatch = 3));
    put("a", speck(FR_U8, fr_shape(40, 30), (place){{4, 3}}));
    set("steps", 2000000000);
    run();
    assert_output("tally", grid_scalar(FR_I32, 5000));
    assert_output("taken", grid_scalar(FR_I32, 2000000000));
}

static void assert_dense(const char *why)
{
    compile(on_cpu(.steps_per_dispatch = 1));
    assert_contains(explain(), why);
    put("a", grid_new(FR_U32, fr_shape(300, 300)));
    set("steps", 200);
    run();
    assert_int_equal(stats().tiles_skipped, 0);
    new_graph();
}

/* Each of these is quiet for a long time, and then changes an element far from any other change. */
TEST(what_is_not_local_does_not_skip)
{
    static const char *const reasons[] = {"depends on the step's index",
                                          "a scalar that changes from step to step", "gathers from",
                                          "neither a map nor a stencil"};
    for (int i = 0; i < LENGTH(reasons); i++) {
        const fr_value a = fr_input(g, "a", FR_U32, 2), zero = fr_int(g, 0);
        const fr_loop loop = begin_loop();
        const fr_value s = fr_loop_state(g, loop, a), time = fr_loop_state(g, loop, zero);
        fr_loop_next(g, time, map(FR_I32, "o = t + 2;", fr_point("t", time)));
        const fr_value next =
            i < 2    ? map(FR_U32, "o = s + uint(t == 150);", fr_point("s", s),
                           fr_point("t", i ? time : fr_loop_index(g, loop)))
               : i == 2 ? map(FR_U32, "o = p + s(fr_size - 1 - fr_pos);", fr_point("p", s), fr_gather("s", s))
                     : fr_scan(g, s, fr_fold_desc(.op = FR_MAX, .axes = FR_AXIS_X));
        end_loop(loop, s, next);
        assert_dense(reasons[i]);
    }
}

TEST(a_stop_condition_sees_the_tiles_that_are_skipped)
{
    const fr_value a = fr_input(g, "a", FR_U8, 2);
    const fr_loop loop = begin_loop();
    const fr_value s = fr_loop_state(g, loop, a);
    const fr_value sum = fr_reduce(g, s, NULL);
    fr_loop_until(g, loop, map(FR_I32, "o = int(sum >= 7u * 201u * 201u);", fr_point("sum", sum)));
    fr_output(g, "taken", end_loop(loop, s, grow(s, FR_CLAMP)));
    compile(fr_compile_desc(.steps_per_dispatch = 3, .target = FR_TARGET_GPU));
    compile(fr_compile_desc(.steps_per_dispatch = 3));
    const place centre = {{700, 300}};
    const grid start = speck(FR_U8, fr_shape(1400, 1100), centre);
    run_steps(start, 1000);
    assert_output("taken", grid_scalar(FR_I32, 100));
    assert_output("o", square(start, centre, 100, false));
    assert_true(share_run() < 0.5);
}

TEST(a_quiet_slab_is_not_copied)
{
    limit_test_device(0, 0, 1 << 20);
    const place centre = {{100, 2000}};
    const grid a = speck(FR_U32, fr_shape(200, 6000), centre);
    uint64_t staged[2];
    for (int skips = 0; skips < 2; skips++) {
        new_graph();
        declare_growth(FR_U32, 2, FR_CLAMP);
        compile(fr_compile_desc(.flags = skips ? 0 : FR_NO_SKIP, .steps_per_dispatch = 1));
        put("a", a);
        set("steps", 170);
        run();
        assert_output("o", square(a, centre, 170, false));
        staged[skips] = stats().bytes_staged;
    }
    assert_in_range(staged[1], 1, staged[0] / 2);
    limit_test_device(0, 0, 0);
}

TEST(slabs_on_the_device_skip_their_tiles)
{
    limit_test_device(700000, 0, 0);
    declare_growth(FR_U32, 2, FR_REFLECT);
    compile(on_cpu(.steps_per_dispatch = 2));
    const place centre = {{100, 390}};
    const grid a = speck(FR_U32, fr_shape(900, 800), centre);
    put("a", a);
    set("steps", 91);
    run();
    assert_output("o", square(a, centre, 91, false));
    assert_true(share_run() < 0.4);
    limit_test_device(0, 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_front_wakes_its_neighbours_under_every_border),
        RIG_TEST(lines_and_volumes_skip_too),
        RIG_TEST(the_flag_and_the_counts_agree),
        RIG_TEST(several_states_and_dispatches_in_an_inner_loop),
        RIG_TEST(a_fixed_point_ends_a_loop_whatever_its_count),
        RIG_TEST(a_fixed_point_takes_in_scalars_and_counts_every_step),
        RIG_TEST(what_is_not_local_does_not_skip),
        RIG_TEST(a_stop_condition_sees_the_tiles_that_are_skipped),
        RIG_TEST(a_quiet_slab_is_not_copied),
        RIG_TEST(slabs_on_the_device_skip_their_tiles),
    };
    return RUN_TESTS(tests);
}
