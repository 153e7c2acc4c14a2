/* The order in which folds combine floats, which every schedule must follow bit for bit. */
#include "rig.h"

enum { QUAD = 4, PACKET = 64, ROW_CHUNK = 1024, COLUMN_CHUNK = 64 };

/* Adds up every `step`th number in packets of quads, and leaves in `sums` each one's sum from `carry` on. */
static float sum_in_quads(const float *x, int64_t count, int64_t step, float carry, bool exclusive,
                          float *sums)
{
    float total = 0, packet = 0, part = 0;
    for (int64_t i = 0; i < count; i++) {
        if (i % QUAD == 0) {
            packet += part;
            part = 0;
        }
        if (i % PACKET == 0) {
            total += packet;
            packet = 0;
        }
        const float before = part;
        part += x[i * step];
        sums[i] = carry + total + packet + (exclusive ? before : part);
    }
    return total + (packet + part);
}

static float sum_in_turn(const float *x, int64_t count, int64_t step, float carry, float *sums)
{
    float part = 0;
    for (int64_t i = 0; i < count; i++)
        sums[i] = carry + (part += x[i * step]);
    return part;
}

/* The sum of a line as docs/kernels.md orders it. Its running sums go to `sums`. */
static float sum_of_line(const float *x, int64_t count, int64_t step, int64_t chunk, float *sums)
{
    const int64_t chunks = (count + chunk - 1) / chunk;
    float *totals = scratch(sizeof(float) * (size_t)chunks),
          *carries = scratch(sizeof(float) * (size_t)chunks);
    float total = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (int64_t i = 0, first = 0; i < chunks; i++, first += chunk) {
            const int64_t length = count - first < chunk ? count - first : chunk;
            totals[i] = chunk == COLUMN_CHUNK
                            ? sum_in_turn(x + first * step, length, step, carries[i], sums + first)
                            : sum_in_quads(x + first * step, length, step, carries[i], false, sums + first);
        }
        total = sum_in_quads(totals, chunks, 1, 0, true, carries);
    }
    return total;
}

static void declare_folds(int rank, int axis)
{
    const fr_value a = fr_input(g, "a", FR_F32, rank);
    fr_output(g, "sum", fr_reduce(g, a, fr_fold_desc(.axes = FR_X << axis)));
    fr_output(g, "scan", fr_scan(g, a, fr_fold_desc(.axes = FR_X << axis)));
}

/* The numbers round at nearly every addition, so another order would give other bits. */
static void check_order(fr_shape shape, int axis, int64_t chunk)
{
    const grid data = grid_between(FR_F32, shape, -(1 << 22), 1 << 24, 1);
    const grid sum = grid_reduce(data, FR_SUM, FR_X << axis), scan = grid_new(FR_F32, shape);
    const float *x = grid_pack(data).data;
    const int64_t count = shape.size[axis];
    int64_t step = 1;
    for (int before = 0; before < axis; before++)
        step *= shape.size[before];
    float *sums = scratch(sizeof(float) * (size_t)count);
    for (int64_t line = 0; line < grid_count(sum); line++) {
        const int64_t first = line / step * step * count + line % step;
        sum.data[line] = sum_of_line(x + first, count, step, chunk, sums);
        for (int64_t i = 0; i < count; i++)
            scan.data[first + i * step] = sums[i];
    }
    put("a", data);
    run();
    assert_output("sum", sum);
    assert_output("scan", scan);
}

static void compile_many(void)
{
    compile(fr_compile_desc(.target = FR_TARGET_MINIMAL_GPU));
    compile(fr_compile_desc(.shuffle = 5));
    compile_both();
}

TEST(a_stream_is_summed_in_quads_packets_and_chunks_that_grow_with_it)
{
    static const int lengths[] = {1, 3, 5, 63, 65, 1023, 1024, 1029, 70001};
    declare_folds(1, 0);
    compile_many();
    for (int i = 0; i < LENGTH(lengths); i++)
        check_order(fr_shape(lengths[i]), 0, ROW_CHUNK);
    check_order(fr_shape((1 << 20) + 77), 0, 2 * (int64_t)ROW_CHUNK);
}

/* The last two are thin enough to be planned again. */
TEST(long_and_short_rows_have_the_same_order)
{
    const fr_shape shapes[] = {fr_shape(70, 37), fr_shape(5003, 19), fr_shape(11, 30000),
                               fr_shape(100003, 3)};
    declare_folds(2, 0);
    compile_many();
    for (int i = 0; i < LENGTH(shapes); i++)
        check_order(shapes[i], 0, ROW_CHUNK);
}

TEST(columns_are_summed_in_turn_and_their_chunks_in_quads)
{
    for (int axis = 1; axis < 4; axis++) {
        new_graph();
        declare_folds(axis + 1, axis);
        compile_both();
        for (int length = 50; length < 10000; length *= 13) {
            fr_shape shape = {axis + 1, {axis == 1 ? 70 : 5, 2, 2, 2}};
            shape.size[axis] = length;
            check_order(shape, axis, COLUMN_CHUNK);
        }
    }
}

/* Its identity adds a little, so the result also shows how often that is used. */
TEST(an_operator_that_rounds_is_called_alike_under_every_schedule)
{
    const fr_value a = fr_input(g, "a", FR_VEC(FR_F32, 2), 2);
    for (int i = 0; i < 2; i++) {
        const fr_fold_desc *fold =
            fr_fold_desc(.combine = "a.x * b.x, a.y * b.x + b.y", .identity = "1, 3", .axes = FR_X << i);
        fr_fold_desc before = *fold;
        before.exclusive = 1;
        fr_output(g, format("reduce %d", i), fr_reduce(g, a, fold));
        fr_output(g, format("scan %d", i), fr_scan(g, a, &before));
    }
    compile_many();
    const fr_shape shapes[] = {fr_shape(1101, 9), fr_shape(6, 4999)};
    for (int s = 0; s < LENGTH(shapes); s++) {
        const grid data = grid_between(FR_VEC(FR_F32, 2), shapes[s], -4000, 4000, s);
        for (int64_t i = 0; i < grid_count(data); i++)
            data.data[2 * i] = 1 + data.data[2 * i] / (1 << 20);
        put("a", data);
        run();
        for (int i = 0; i < 2; i++) {
            assert_same_bits(format("reduce %d", i), FR_VEC(FR_F32, 2));
            assert_same_bits(format("scan %d", i), FR_VEC(FR_F32, 2));
        }
    }
}

/* Sums a(k, y) * b(x, k) over k, which is the axis `along` of the products. */
static fr_value matrix_product(fr_value a, fr_value b, int along)
{
    const fr_axes k = FR_X << along, x = along ? FR_X : FR_Y, y = along == 2 ? FR_Y : FR_Z;
    fr_view_desc rows = *fr_view_desc(FR_AXES({.along = k}, {.along = y}));
    rows.size[along] = fr_size_of(g, a, 0);
    rows.size[!along] = fr_size_of(g, b, 0);
    rows.size[along == 2 ? 1 : 2] = fr_size_of(g, a, 1);
    fr_view_desc columns = *fr_view_desc(.size = {rows.size[0], rows.size[1], rows.size[2]},
                                         FR_AXES({.along = x}, {.along = k}));
    const fr_value products = map(FR_F32, "o = a * b;", fr_point("a", fr_view(g, a, &rows)),
                                  fr_point("b", fr_view(g, b, &columns)));
    return fr_reduce(g, products, fr_fold_desc(.axes = k));
}

TEST(a_matrix_product_is_the_same_with_and_without_tiles)
{
    const fr_value a = fr_input(g, "a", FR_F32, 2), b = fr_input(g, "b", FR_F32, 2);
    fr_output(g, "along z", matrix_product(a, b, 2));
    fr_output(g, "along x", matrix_product(b, a, 0));
    compile_all();
    static const int sizes[][3] = {{131, 77, 9}, {3, 5, 140}, {1, 1, 1}};
    for (int i = 0; i < LENGTH(sizes); i++) {
        const int width = sizes[i][0], terms = sizes[i][1], height = sizes[i][2];
        const grid left = grid_between(FR_F32, fr_shape(terms, height), 1, 1 << 14, 1);
        const grid right = grid_between(FR_F32, fr_shape(width, terms), 1, 1 << 14, 2);
        put("a", left);
        put("b", right);
        run();
        assert_near("along z", grid_product(left, right), 1e-5);
        assert_same_bits("along x", FR_F32);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_stream_is_summed_in_quads_packets_and_chunks_that_grow_with_it),
        RIG_TEST(long_and_short_rows_have_the_same_order),
        RIG_TEST(columns_are_summed_in_turn_and_their_chunks_in_quads),
        RIG_TEST(an_operator_that_rounds_is_called_alike_under_every_schedule),
        RIG_TEST(a_matrix_product_is_the_same_with_and_without_tiles),
    };
    return RUN_TESTS(tests);
}
