/* Compaction, streams whose length is on the device, sorting and top-k. */
#include "rig.h"

#include <math.h>
#include <string.h>

/* The elements of input "a" that are above the parameter "floor". */
static fr_value above_floor(fr_type type, fr_value capacity)
{
    fr_value kept;
    const fr_value a = fr_input(g, "a", type, 1), floor = fr_param(g, "floor", type);
    const fr_value keep = map(FR_U8, "o = uint(a > f);", fr_point("a", a), fr_point("f", floor));
    fr_compact(g, fr_compact_desc(.keep = keep, .capacity = capacity, FR_PAYLOADS({a, &kept})));
    return kept;
}

TEST(none_some_or_all_pass_in_order_with_their_payloads)
{
    const fr_type colour = FR_VEC(FR_U8, 3);
    fr_value colours, halves;
    const fr_value keep = fr_input(g, "keep", FR_I8, 2), a = fr_input(g, "a", colour, 2),
                   b = fr_input(g, "b", FR_F16, 2);
    fr_output(g, "places",
              fr_compact(g, fr_compact_desc(.keep = keep, FR_PAYLOADS({a, &colours}, {b, &halves}))));
    fr_output(g, "colours", colours);
    fr_output(g, "halves", halves);
    fr_output(g, "length", fr_length_of(g, halves));
    fr_output(g, "capacity", fr_size_of(g, halves, 0));
    compile_all();
    const fr_shape shapes[] = {fr_shape(512, 64), fr_shape(63, 515), fr_shape(1, 1), fr_shape(0, 4)};
    static const int ranges[][2] = {{1, 9}, {0, 0}, {-1, 1}};
    for (int i = 0; i < LENGTH(shapes) * LENGTH(ranges); i++) {
        const fr_shape shape = shapes[i / LENGTH(ranges)];
        const int *range = ranges[i % LENGTH(ranges)];
        const grid mask = grid_between(FR_I8, shape, range[0], range[1], i),
                   kept = grid_kept(mask, INT64_MAX);
        const grid first = grid_random(colour, shape, i), second = grid_random(FR_F16, shape, i);
        put("keep", mask);
        put("a", first);
        put("b", second);
        run();
        assert_output("places", grid_places(mask, kept));
        assert_output("colours", grid_take(first, kept));
        assert_output("halves", grid_take(second, kept));
        assert_output("length", grid_scalar(FR_I32, (double)grid_count(kept)));
        assert_output("capacity", grid_scalar(FR_I32, (double)grid_count(mask)));
    }
}

TEST(later_stages_see_only_the_length_even_if_it_is_zero)
{
    const fr_value kept = above_floor(FR_I32, (fr_value){0});
    fr_output(g, "map",
              map(FR_I32, "o = 100 * a(1) + fr_size;", fr_with_border(fr_stencil("a", kept, 1), FR_WRAP)));
    fr_output(g, "last", map(FR_I32, "o = 100 * a(99) + fr_sizeof(a);", fr_gather("a", kept)));
    fr_output(g, "sum", fr_reduce(g, kept, NULL));
    fr_output(g, "argmin", fr_reduce(g, kept, fr_fold_desc(.op = FR_ARGMIN)));
    fr_output(g, "scan", fr_scan(g, kept, NULL));
    fr_output(g, "sorted", fr_sort(g, fr_sort_desc(.key = kept)));
    fr_output(g, "top", fr_top_k(g, fr_int(g, 4), kept));
    fr_output(g, "histogram", fr_histogram(g, kept, fr_int(g, 6)));
    fr_output(g, "odd",
              fr_compact(g, fr_compact_desc(.keep = map(FR_I32, "o = a & 1;", fr_point("a", kept)))));
    fr_output(g, "sweep",
              fr_sweep(g, fr_sweep_desc(.reverse = 1),
                       fr_kernel_desc(FR_INPUTS(fr_point("a", kept)), FR_OUTPUTS(fr_out("o", FR_I32)),
                                      .glsl = "o = 10 * o + a;")));
    compile_both();
    put("a", grid_list(FR_I32, 5, 1, 3, 2, 4, 1));
    set("floor", 0); /* leaves stale elements beyond the lengths that follow */
    run();

    set("floor", 2);
    run();
    assert_output("map", grid_list(FR_I32, 303, 403, 503));
    assert_output("last", grid_scalar(FR_I32, 403));
    assert_output("sum", grid_scalar(FR_I32, 12));
    assert_output("argmin", grid_scalar(FR_I32, 1));
    assert_output("scan", grid_list(FR_I32, 5, 8, 12));
    assert_output("sorted", grid_list(FR_I32, 3, 4, 5));
    assert_output("top", grid_list(FR_I32, 5, 4, 3));
    assert_output("histogram", grid_list(FR_U32, 0, 0, 0, 1, 1, 1));
    assert_output("odd", grid_list(FR_I32, 0, 1));
    assert_output("sweep", grid_list(FR_I32, 435, 43, 4));

    const uint64_t recordings = stats().recordings;
    set("floor", 5);
    run();
    static const char *const lists[] = {"map", "scan", "sorted", "top", "odd", "sweep"};
    for (int i = 0; i < LENGTH(lists); i++)
        assert_output(lists[i], grid_new(FR_I32, fr_shape(0)));
    assert_output("last", grid_scalar(FR_I32, 0));
    assert_output("sum", grid_scalar(FR_I32, 0));
    assert_output("argmin", grid_scalar(FR_I32, -1));
    assert_output("histogram", grid_new(FR_U32, fr_shape(6)));
    assert_int_equal(stats().recordings, recordings);
}

TEST(an_overflow_is_reported_and_the_first_are_kept)
{
    const fr_value kept = above_floor(FR_U8, fr_param(g, "capacity", FR_U32));
    fr_output(g, "kept", kept);
    fr_output(g, "sum", fr_reduce(g, kept, NULL));
    compile_both();
    put("a", grid_list(FR_U8, 5, 1, 3, 2, 4, 1));
    set("capacity", 3);
    set("floor", 1);
    fr_shape shape;
    assert_ok(fr_output_shape(program, "kept", &shape, &error));
    assert_int_equal(shape.size[0], 3);
    run_fails(FR_ERROR_OVERFLOW, "capacity");
    assert_output("kept", grid_list(FR_U8, 5, 3, 2));
    assert_output("sum", grid_scalar(FR_U32, 10));
    set("floor", 2);
    run();
    assert_output("kept", grid_list(FR_U8, 5, 3, 4));
    set("capacity", 0);
    run_fails(FR_ERROR_OVERFLOW, __FILE__);
    assert_output("kept", grid_new(FR_U8, fr_shape(0)));
}

TEST(a_bound_stream_has_the_capacity)
{
    fr_output(g, "kept", above_floor(FR_U16, (fr_value){0}));
    compile(NULL);
    fr_stream *stream = stream_of(grid_new(FR_U16, fr_shape(5)));
    assert_ok(fr_bind(program, "kept", stream, &error));
    put("a", grid_list(FR_U16, 1, 7, 1, 8, 9));
    set("floor", 1);
    run();
    assert_output("kept", grid_list(FR_U16, 7, 8, 9));
    assert_grid(grid_take(grid_in(stream), grid_list(FR_I32, 0, 1, 2)), grid_list(FR_U16, 7, 8, 9));
}

/* Outputs "keys" and "order", the keys' original positions. */
static void declare_sort(fr_type type, bool descending, fr_value limit)
{
    fr_value order;
    const fr_value a = fr_input(g, "a", type, 1), numbers = map(FR_I32, "o = fr_pos;", fr_point("a", a));
    fr_output(g, "keys",
              fr_sort(g, fr_sort_desc(.key = a, .descending = descending, .limit = limit,
                                      FR_PAYLOADS({numbers, &order}))));
    fr_output(g, "order", order);
}

static void check_sort(grid keys, bool descending, int64_t limit)
{
    const grid order = grid_order(keys, descending, limit);
    put("a", keys);
    run();
    assert_output("order", order);
    assert_output("keys", grid_take(keys, order));
}

TEST(keys_of_every_type_sort_stably)
{
    static const int lengths[] = {0, 1, 2, 255, 4099, 30011};
    for (fr_type type = FR_U8; type <= FR_F32; type++) {
        const bool descending = type % 3 == 1;
        new_graph();
        declare_sort(type, descending, (fr_value){0});
        compile(fr_compile_desc(.target = type % 2 ? FR_TARGET_GPU : FR_TARGET_CPU));
        for (int i = 0; i < LENGTH(lengths); i++)
            check_sort(grid_random(type, fr_shape(lengths[i]), i), descending, INT64_MAX);
        check_sort(grid_list(type, greatest_of(type), 0, least_of(type), greatest_of(type), least_of(type)),
                   descending, INT64_MAX);
    }
}

TEST(zeros_are_equal_and_nan_is_last_in_both_directions)
{
    for (int descending = 0; descending < 2; descending++) {
        new_graph();
        declare_sort(FR_F32, descending, (fr_value){0});
        compile(NULL);
        check_sort(grid_list(FR_F32, -NAN, 0.0, INFINITY, -0.0, NAN, -INFINITY, 0.0, -1), descending,
                   INT64_MAX);
        assert_output("order", descending ? grid_list(FR_I32, 2, 1, 3, 6, 7, 5, 0, 4)
                                          : grid_list(FR_I32, 5, 7, 1, 3, 6, 2, 0, 4));
        assert_true(signbit(get("keys", FR_F32).data[descending ? 2 : 3]));
    }
}

TEST(top_k_keeps_equal_scores_in_order_on_every_run)
{
    declare_sort(FR_F32, true, fr_param(g, "k", FR_U32));
    compile_both();
    static const int limits[] = {0, 1, 500, 500, 500, 20000, 20001, INT32_MAX};
    for (int i = 0; i < LENGTH(limits); i++) {
        set("k", limits[i]);
        check_sort(grid_between(FR_F32, fr_shape(20000), -30, 30, 1), true, limits[i]);
    }
}

/* Without payloads the keys themselves move, and must keep every bit. The lengths lie around a GPU's tiles.
 */
TEST(keys_alone_sort_on_every_kind_of_device)
{
    static const fr_type types[] = {FR_F32, FR_I8, FR_U16, FR_F64};
    static const int lengths[] = {0, 1, 2047, 2048, 4096, 4097, 13001};
    for (int t = 0; t < LENGTH(types) - !fr_device_get_info(test_device())->has_f64; t++) {
        new_graph();
        fr_output(g, "keys",
                  fr_sort(g, fr_sort_desc(.key = fr_input(g, "a", types[t], 1), .descending = t % 2)));
        compile(fr_compile_desc(.target = FR_TARGET_MINIMAL_GPU));
        compile_both();
        for (int i = 0; i < LENGTH(lengths); i++) {
            const grid keys = grid_random(types[t], fr_shape(lengths[i]), i);
            for (int at = 0; is_float(types[t]) && at + 2 < lengths[i]; at += 97)
                memcpy(keys.data + at, (const double[]){0.0, NAN, -0.0}, 3 * sizeof(double));
            put("a", keys);
            run();
            assert_output("keys", grid_take(keys, grid_order(keys, t % 2, INT64_MAX)));
        }
    }
}

/* Each of these defeats some way of guessing a threshold: rising, falling, periodic, equal, and mostly NaN.
 */
TEST(top_k_is_exact_however_the_keys_lie)
{
    enum { COUNT = 9000, K = 50 };
    declare_sort(FR_F32, true, fr_int(g, K));
    compile_both();
    for (int kind = 0; kind < 5; kind++) {
        const grid keys = grid_new(FR_F32, fr_shape(COUNT));
        for (int i = 0; i < COUNT; i++)
            keys.data[i] = (const double[]){i, -i, i % K, -INFINITY, i % 500 ? NAN : (double)i}[kind];
        check_sort(keys, true, K);
    }
}

TEST(a_payload_of_another_size_is_refused)
{
    fr_value moved;
    const fr_value key = fr_input(g, "scores", FR_U32, 1), payload = fr_input(g, "names", FR_U32, 1);
    fr_sort(g, fr_sort_desc(.key = key, FR_PAYLOADS({payload, &moved})));
    fr_output(g, "o", moved);
    compile(NULL);
    put("scores", grid_new(FR_U32, fr_shape(5)));
    put("names", grid_new(FR_U32, fr_shape(4)));
    run_fails(FR_ERROR_SIZE, "scores");
    run_fails(FR_ERROR_SIZE, "names");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(none_some_or_all_pass_in_order_with_their_payloads),
        RIG_TEST(later_stages_see_only_the_length_even_if_it_is_zero),
        RIG_TEST(an_overflow_is_reported_and_the_first_are_kept),
        RIG_TEST(a_bound_stream_has_the_capacity),
        RIG_TEST(keys_of_every_type_sort_stably),
        RIG_TEST(zeros_are_equal_and_nan_is_last_in_both_directions),
        RIG_TEST(top_k_keeps_equal_scores_in_order_on_every_run),
        RIG_TEST(keys_alone_sort_on_every_kind_of_device),
        RIG_TEST(top_k_is_exact_however_the_keys_lie),
        RIG_TEST(a_payload_of_another_size_is_refused),
    };
    return RUN_TESTS(tests);
}
