/* Fetching results, and comparing them with answers worked out on the host. */
#include "bench.h"

#include <math.h>

static double number_at(fr_type type, const void *data, size_t i)
{
    switch (FR_SCALAR(type)) {
    case FR_U8:
        return ((const uint8_t *)data)[i];
    case FR_U16:
        return ((const uint16_t *)data)[i];
    case FR_F32:
        return ((const float *)data)[i];
    default:
        return ((const int32_t *)data)[i];
    }
}

bool is_checked_row(const problem *p, int y)
{
    return !p->leeway.row_step || y % p->leeway.row_step == 0 || y == p->shape.size[1] - 1;
}

const char *mismatch(const problem *p, const plane *answer, const void *got, leeway allowed)
{
    const size_t count = plane_bytes(p, answer) / fr_type_size(FR_SCALAR(answer->type));
    const size_t width = answer->count ? count : (size_t)p->shape.size[0], height = count / width;
    const size_t margin = (size_t)allowed.margin;
    double spare = allowed.misses * (double)count / fmax(1, p->leeway.row_step);
    for (size_t y = margin; y + margin < height; y++) {
        for (size_t x = margin; x + margin < width && is_checked_row(p, (int)y); x++) {
            const double is = number_at(answer->type, got, y * width + x);
            const double should = number_at(answer->type, answer->data, y * width + x);
            const double scale = fabs(should) > 1 ? fabs(should) : 1;
            const bool agrees = isnan(should) ? isnan(is) : fabs(is - should) <= allowed.tolerance * scale;
            if (!agrees && --spare < 0)
                return new_text("wrong result: \"%s\" has %.9g at %zu, %zu and should have %.9g",
                                answer->name, is, x, y, should);
        }
    }
    return NULL;
}

static const fr_array *new_array(const problem *p, const plane *answer, fr_shape shape)
{
    const size_t count = plane_bytes(p, answer) / fr_type_size(answer->type);
    if (elements_in(shape) != count)
        die("wrong result: \"%s\" has %zu elements and should have %zu", answer->name, elements_in(shape),
            count);
    fr_array *array = new_memory(1, sizeof *array);
    *array = (fr_array){sizeof *array, answer->type, new_memory(plane_bytes(p, answer), 1), shape, {0}};
    return array;
}

static void require(const char *wrong)
{
    if (wrong)
        die("%s", wrong);
}

void check_program(const problem *p, fr_program *program)
{
    for (const plane *answer = p->answers; answer->name; answer++) {
        fr_shape shape;
        MUST(fr_output_shape(program, answer->name, &shape, &error));
        const fr_array *got = new_array(p, answer, shape);
        MUST(fr_read(program, answer->name, got, &error));
        require(mismatch(p, answer, got->data, p->leeway));
    }
}

void check_streams(const problem *p, fr_stream *const *streams, leeway allowed)
{
    for (const plane *answer = p->answers; answer->name; answer++, streams++) {
        const fr_array *got = new_array(p, answer, fr_stream_shape(*streams));
        MUST(fr_stream_download(*streams, got, &error));
        require(mismatch(p, answer, got->data, allowed));
    }
}
