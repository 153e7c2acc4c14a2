/* Fetching results and comparing them with answers worked out on the host. */
#include "base/element.h"
#include "bench.h"

#include <math.h>

static size_t elements_in(fr_shape shape)
{
    return (size_t)(fr_shape_size(shape, 0) * fr_shape_size(shape, 1));
}

float *download(fr_stream *stream)
{
    const fr_shape shape = fr_stream_shape(stream);
    float *data = new_memory(elements_in(shape), sizeof *data);
    MUST(fr_stream_download(stream, FR_DESC(fr_array, .type = FR_F32, .data = data, .shape = shape), &error));
    return data;
}

void *read_output(fr_program *program, const char *output, fr_type type, size_t count)
{
    fr_shape shape;
    MUST(fr_output_shape(program, output, &shape, &error));
    if (elements_in(shape) != count)
        die("wrong result: \"%s\" has %zu elements and should have %zu", output, elements_in(shape), count);
    void *data = new_memory(count, fr_type_size(type));
    MUST(fr_read(program, output, FR_DESC(fr_array, .type = type, .data = data, .shape = shape), &error));
    return data;
}

void expect_close(const char *who, const float *got, const float *expected, size_t count, double tolerance)
{
    for (size_t i = 0; i < count; i++)
        if (!(fabs((double)got[i] - expected[i]) <= tolerance * fmax(1, fabsf(expected[i]))))
            die("wrong result: element %zu of \"%s\" is %.9g and should be %.9g", i, who, got[i],
                expected[i]);
}

void expect_output(fr_program *program, const char *output, const float *expected, size_t count,
                   double tolerance)
{
    run_program(program);
    expect_close(output, read_output(program, output, FR_F32, count), expected, count, tolerance);
}
