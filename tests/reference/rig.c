/* The programs of the running test, and the comparison of their outputs with grids. */
#include "rig.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

fr_graph *g;
fr_program *program;

static struct {
    fr_program *program;
    char label[48];
} schedules[12];
static int schedule_count;
static fr_stream *streams[16];
static int stream_count;
static const char *dump_prefix;

static void drop_graph(void)
{
    while (schedule_count)
        fr_program_destroy(schedules[--schedule_count].program);
    while (stream_count)
        fr_stream_destroy(streams[--stream_count]);
    fr_graph_destroy(g);
    g = NULL;
    program = NULL;
    dump_prefix = NULL;
}

void new_graph(void)
{
    drop_graph();
    g = fr_graph_create("test");
}

int rig_up(void **fixture)
{
    (void)fixture;
    new_graph();
    return 0;
}

int rig_down(void **fixture)
{
    (void)fixture;
    drop_graph();
    free_scratch();
    return 0;
}

const char *format(const char *pattern, ...)
{
    va_list arguments;
    va_start(arguments, pattern);
    const size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *text = scratch(size);
    va_start(arguments, pattern);
    vsnprintf(text, size, pattern, arguments);
    va_end(arguments);
    return text;
}

void dump_programs_to(const char *prefix)
{
    dump_prefix = prefix;
}

static const char *label_of(const fr_compile_desc *given)
{
    static const char *const targets[] = {"device", "cpu", "gpu", "integrated", "minimal"};
    if (!given)
        return "default";
    fr_compile_desc desc = {0}; /* what is given may be an older, shorter one */
    memcpy(&desc, given, given->struct_size < sizeof desc ? given->struct_size : sizeof desc);
    return format("%s%s%s", targets[desc.target], desc.flags & FR_NO_FUSE ? "-unfused" : "",
                  desc.shuffle ? format("-shuffle-%" PRIu32, desc.shuffle) : "");
}

fr_status try_compile(const fr_compile_desc *desc)
{
    assert_true(schedule_count < LENGTH(schedules));
    const fr_status status = fr_compile(test_device(), g, desc, &program, &error);
    if (status != FR_OK)
        return status;
    schedules[schedule_count].program = program;
    snprintf(schedules[schedule_count++].label, sizeof schedules->label, "%s", label_of(desc));
    return dump_prefix ? fr_program_dump(program, format("%s%s", dump_prefix, label_of(desc)), &error)
                       : FR_OK;
}

void compile(const fr_compile_desc *desc)
{
    const fr_status status = try_compile(desc);
    if (status != FR_OK)
        fail_call(status, format("fr_compile for the schedule %s", label_of(desc)), __FILE__, __LINE__);
}

void compile_both(void)
{
    compile(fr_compile_desc(.target = FR_TARGET_GPU));
    compile(fr_compile_desc(.target = FR_TARGET_CPU));
}

void compile_all(void)
{
    compile(fr_compile_desc(.flags = FR_NO_FUSE));
    compile_both();
}

void put(const char *name, grid data)
{
    const fr_array packed = grid_pack(data);
    for (int i = 0; i < schedule_count; i++)
        assert_ok(fr_write(schedules[i].program, name, &packed, &error));
}

void set(const char *name, double value)
{
    for (int i = 0; i < schedule_count; i++)
        assert_ok(fr_set(schedules[i].program, name, value, &error));
}

void set_vector(const char *name, grid value)
{
    for (int i = 0; i < schedule_count; i++)
        assert_ok(fr_set_vector(schedules[i].program, name, value.data, FR_COMPONENTS(value.type), &error));
}

void run_or_skip(const char *limit)
{
    for (int i = 0; i < schedule_count; i++) {
        const fr_status status = fr_run(schedules[i].program, &error);
        if (limit && status == FR_ERROR_LIMIT && strstr(error.message, limit))
            skip();
        if (status != FR_OK)
            fail_call(status, format("fr_run under the schedule %s", schedules[i].label), __FILE__, __LINE__);
    }
}

void run(void)
{
    run_or_skip(NULL);
}

void run_fails(fr_status status, const char *part)
{
    for (int i = 0; i < schedule_count; i++)
        assert_fails(fr_run(schedules[i].program, &error), status, part);
}

static fr_array bytes_of(fr_program *from, const char *name, fr_type type)
{
    fr_shape shape;
    assert_ok(fr_output_shape(from, name, &shape, &error));
    const fr_array packed = grid_pack(grid_new(type, shape));
    assert_ok(fr_read(from, name, &packed, &error));
    return packed;
}

static grid output_of(fr_program *from, const char *name, fr_type type)
{
    const fr_array packed = bytes_of(from, name, type);
    return grid_unpack(&packed);
}

grid get(const char *name, fr_type type)
{
    return output_of(program, name, type);
}

fr_stats stats(void)
{
    return *fr_program_stats(program);
}

static const char *explanation_of(fr_program *which)
{
    const char *text = NULL;
    assert_ok(fr_program_explain(which, &text, &error));
    return format("%s", text);
}

const char *explain(void)
{
    return explanation_of(program);
}

fr_stream *stream_of(grid data)
{
    assert_true(stream_count < LENGTH(streams));
    const fr_array packed = grid_pack(data);
    assert_ok(fr_stream_create(test_device(), data.type, data.shape, &streams[stream_count], &error));
    fr_stream *stream = streams[stream_count++];
    assert_ok(fr_stream_upload(stream, &packed, &error));
    return stream;
}

grid grid_in(fr_stream *stream)
{
    const fr_array packed = grid_pack(grid_new(fr_stream_type(stream), fr_stream_shape(stream)));
    assert_ok(fr_stream_download(stream, &packed, &error));
    return grid_unpack(&packed);
}

static const char *tuple(const int64_t *numbers, int64_t count)
{
    const char *text = "";
    for (int i = 0; i < count; i++)
        text = format("%s%s%" PRId64, text, i ? ", " : "", numbers[i]);
    return format("(%s)", text);
}

/* NULL if there is none. */
static const char *difference(grid actual, grid expected, double tolerance)
{
    const char *size = tuple(actual.shape.size, actual.shape.rank);
    const char *expected_size = tuple(expected.shape.size, expected.shape.rank);
    if (actual.type != expected.type || strcmp(size, expected_size) != 0)
        return format("is %s of size %s, not %s of size %s", fr_type_name(actual.type), size,
                      fr_type_name(expected.type), expected_size);
    int64_t wrong = 0, first = 0;
    for (int64_t i = grid_numbers(actual) - 1; i >= 0; i--) {
        const double a = actual.data[i], e = expected.data[i];
        if (a == e || (isnan(a) && isnan(e)) || (isfinite(e) && fabs(a - e) <= tolerance * fmax(1, fabs(e))))
            continue;
        wrong++;
        first = i;
    }
    if (!wrong)
        return NULL;
    const int components = FR_COMPONENTS(actual.type);
    const place where = grid_place(actual, first / components);
    return format("(%s, size %s) has %" PRId64 " wrong of %" PRId64
                  ": component %d at %s is %.17g, not %.17g",
                  fr_type_name(actual.type), size, wrong, grid_numbers(actual), (int)(first % components),
                  tuple(where.at, actual.shape.rank), actual.data[first], expected.data[first]);
}

void fail_with(const char *text, const char *file, int line)
{
    fprintf(stderr, "%s\n", text); /* cmocka's own printing cuts long text short */
    _fail(file, line);
}

static uint64_t bits_at(fr_array packed, int64_t i)
{
    const size_t size = fr_type_size(FR_SCALAR(packed.type));
    uint64_t bits = 0;
    memcpy(&bits, (const char *)packed.data + (size_t)i * size, size);
    return bits;
}

void check_same_bits(const char *name, fr_type type, const char *file, int line)
{
    assert_true(schedule_count > 1);
    const fr_array first = bytes_of(schedules[0].program, name, type);
    const int64_t count = grid_numbers((grid){type, .shape = first.shape});
    for (int i = 1; i < schedule_count; i++) {
        const fr_array other = bytes_of(schedules[i].program, name, type);
        assert_memory_equal(&other.shape, &first.shape, sizeof first.shape);
        for (int64_t n = 0; n < count; n++)
            if (bits_at(other, n) != bits_at(first, n))
                fail_with(format("number %" PRId64 " of output \"%s\" has the bits %#" PRIx64
                                 " under the schedule %s, but %#" PRIx64 " under %s\n%s",
                                 n, name, bits_at(other, n), schedules[i].label, bits_at(first, n),
                                 schedules[0].label, explanation_of(schedules[i].program)),
                          file, line);
    }
}

void check_each(const char *name, grid expected, double tolerance, const char *file, int line)
{
    assert_true(schedule_count > 0);
    for (int i = 0; i < schedule_count; i++) {
        const char *fault =
            difference(output_of(schedules[i].program, name, expected.type), expected, tolerance);
        if (fault)
            fail_with(format("under the schedule %s, output \"%s\" %s\n%s", schedules[i].label, name, fault,
                             explanation_of(schedules[i].program)),
                      file, line);
    }
}

void check_output(const char *name, grid expected, double tolerance, const char *file, int line)
{
    check_each(name, expected, tolerance, file, line);
    if (schedule_count > 1 && is_float(expected.type))
        check_same_bits(name, expected.type, file, line);
}

void check_grid(grid actual, grid expected, const char *file, int line)
{
    const char *fault = difference(actual, expected, 0);
    if (fault)
        fail_with(format("the grid %s", fault), file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part))
        fail_with(format("\"%s\" is missing from:\n%s", part, text), file, line);
}
