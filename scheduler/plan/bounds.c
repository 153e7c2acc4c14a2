/* What can be told about sizes before a run, from the expressions that they are. */
#include "scheduler/plan/plan.h"

#include <math.h>

enum {
    USUAL_SIZE = 1024,    /* of an input along any axis, and of a parameter */
    LONGEST_OVERHANG = 8, /* a window would need as many more cells to find an element inside the value */
    DEEPEST_EXTENT = 24,  /* operations that are followed; an expression may share its operands */
};

static bool learn(const extent *e, int64_t number)
{
    const bool is_news = !fr_known(e) && e->kind != EXTENT_LITERAL && number > 0;
    if (is_news)
        e->notes->known = number;
    return is_news;
}

void fr_find_known_extents(const ir *g)
{
    for (bool learnt = true; learnt;) {
        learnt = false;
        FOR_EACH (e, g->extents) {
            int64_t number;
            if (e->kind == EXTENT_OPERATION && fr_known(e->a) && fr_known(e->b) &&
                !fr_apply_extent_op(fr_known(e->a), (fr_extent_op)e->number, fr_known(e->b), &number))
                learnt |= learn(e, number);
            learnt |= learn(fr_representative(e), fr_known(e));
            learnt |= learn(e, fr_known(fr_representative(e)));
        }
    }
}

/* An extent lies from slope * base + lo to slope * base + hi. */
typedef struct {
    const extent *base; /* NULL for a constant */
    double slope, lo, hi;
} line;

static line constant(double number)
{
    return (line){.lo = number, .hi = number};
}

static bool is_constant(line a)
{
    return !a.base && a.lo == a.hi;
}

static line scaled(line a, double factor)
{
    return (line){a.base, a.slope * factor, MIN(a.lo * factor, a.hi * factor),
                  MAX(a.lo * factor, a.hi * factor)};
}

static line divided(line a, double divisor, bool up)
{
    a = scaled(a, 1 / divisor);
    *(up ? &a.hi : &a.lo) += (up ? 1 : -1) * (divisor - 1) / divisor;
    return a;
}

static line line_of(extent *e, int *budget)
{
    e = fr_representative(e);
    const line itself = {e, 1, 0, 0};
    if (fr_known(e) || e->kind == EXTENT_LITERAL)
        return constant((double)(fr_known(e) ? fr_known(e) : e->number));
    if (e->kind != EXTENT_OPERATION || --*budget < 0)
        return itself;
    const line a = line_of(e->a, budget), b = scaled(line_of(e->b, budget), e->number == FR_MINUS ? -1 : 1);
    switch (e->number) {
    case FR_PLUS:
    case FR_MINUS:
        return a.base && b.base && a.base != b.base
                   ? itself
                   : (line){a.base ? a.base : b.base, a.slope + b.slope, a.lo + b.lo, a.hi + b.hi};
    case FR_TIMES:
        return is_constant(a) ? scaled(b, a.lo) : is_constant(b) ? scaled(a, b.lo) : itself;
    case FR_FLOOR_DIV:
    case FR_CEIL_DIV:
        return is_constant(b) && b.lo > 0 ? divided(a, b.lo, e->number == FR_CEIL_DIV) : itself;
    default:
        return itself;
    }
}

/* How far the map of a reader's last position may be beyond the source's last, if the source has one. */
static int find_beyond(affine_map map, extent *reader_size, extent *source_size)
{
    /* Whole numbers are compared, so this only has to cover the rounding of doubles. */
    const double slack = 1e-6;
    line reader = constant(1), source = line_of(source_size, &(int){DEEPEST_EXTENT});
    if (reader_size && fr_representative(reader_size) == fr_representative(source_size))
        reader = source = (line){source_size, 1, 0, 0};
    else if (reader_size)
        reader = line_of(reader_size, &(int){DEEPEST_EXTENT});
    const double rate = (double)map.scale.number / map.divisor.number;
    if (reader.base != source.base || reader.slope < 0 || fabs(reader.slope * rate - source.slope) > slack)
        return UNBOUNDED;
    const double least = source.lo + (reader.slope > 0 ? rate * (1 - reader.hi) : 0);
    const double last = rate * (reader.hi - 1) + (double)map.offset.number / map.divisor.number;
    const double beyond = floor(last - (source.lo - 1) + slack);
    return least < slack || beyond > LONGEST_OVERHANG ? UNBOUNDED : (int)MAX(beyond, 0);
}

void fr_bound_read(const node *reader, input *in)
{
    FOR_AXES (axis, in->aligned ? 0 : in->source->shape.rank) {
        const affine_map map = in->map[axis];
        /* A running sum starts before its first position. */
        const bool early = reader->sweep.lookback && map.along == reader->sweep.axis;
        in->before[axis] = in->beyond[axis] = UNBOUNDED;
        if (!fr_is_static(map) || map.scale.number < 0 || early || reader->shape.length ||
            in->source->shape.length)
            continue;
        const int64_t before = MAX(-fr_apply_map(map, 0), 0);
        const int beyond = find_beyond(map, map.along >= 0 ? reader->shape.size[map.along] : NULL,
                                       in->source->shape.size[axis]);
        /* A mirror would bring an overhang back to the other side of the reader. */
        const bool mirrored = in->border[axis] == FR_MIRROR || in->border[axis] == FR_REFLECT;
        in->before[axis] = before > (mirrored ? 0 : LONGEST_OVERHANG) ? UNBOUNDED : (int)before;
        in->beyond[axis] = mirrored && beyond ? UNBOUNDED : beyond;
    }
}

bool fr_is_bounded(const input *in, int axis)
{
    return in->before[axis] < UNBOUNDED && in->beyond[axis] < UNBOUNDED;
}

static double usual_size(extent *e, int *budget)
{
    e = fr_representative(e);
    if (fr_known(e) || e->kind == EXTENT_LITERAL)
        return (double)(fr_known(e) ? fr_known(e) : e->number);
    if (e->kind != EXTENT_OPERATION || --*budget < 0)
        return USUAL_SIZE;
    const double a = usual_size(e->a, budget), b = usual_size(e->b, budget);
    switch (e->number) {
    case FR_PLUS:
        return a + b;
    case FR_TIMES:
        return a * b;
    case FR_FLOOR_DIV:
        return a / MAX(b, 1);
    case FR_CEIL_DIV:
        return ceil(a / MAX(b, 1));
    case FR_LESSER:
        return MIN(a, b);
    default:
        return MAX(a, b);
    }
}

double fr_usual_size(domain shape, int axis)
{
    const double size = usual_size(shape.size[axis], &(int){DEEPEST_EXTENT});
    return MIN(MAX(size, 1), INT32_MAX);
}

double fr_usual_elements(domain shape)
{
    double elements = 1;
    FOR_AXES (axis, shape.rank)
        elements *= fr_usual_size(shape, axis);
    return elements;
}
