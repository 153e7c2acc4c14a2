/* Evaluates a random kernel in C. glsl.c writes the same sums as GLSL. */
#include "model.h"

#include <math.h>
#include <string.h>

range range_of(const result *out)
{
    static const range widest[FR_F64 + 1] = {
        [FR_U8] = {300, 0, 1},         [FR_I8] = {300, -150, 1},      [FR_U16] = {75000, 0, 1},
        [FR_I16] = {75000, -37500, 1}, [FR_F16] = {32001, -16000, 1}, [FR_F32] = {32001, -16000, 1},
        [FR_F64] = {32001, -16000, 1},
    };
    return out->range.count ? out->range : widest[FR_SCALAR(out->type)];
}

void stir(visit *v, uint32_t word)
{
    v->hash = v->hash * v->recipe->factor + word;
}

static void scramble(visit *v)
{
    v->hash = (v->hash ^ v->hash >> 15) * v->recipe->factor;
    v->hash ^= v->hash >> 13;
}

static void take_number(visit *v, fr_type type, double number)
{
    stir(v, (uint32_t)(int64_t)(is_float(type) ? fmin(fmax(number, -1e6), 1e6) * 64 : number));
}

static void take_element(visit *v, const reading *read, place where)
{
    const grid source = read->source->data;
    double halved[FR_MAX_RANK];
    for (int axis = 0; axis < FR_MAX_RANK; axis++)
        halved[axis] = (double)where.at[axis] / 2;
    for (int c = 0; c < FR_COMPONENTS(source.type); c++)
        take_number(v, source.type,
                    read->operand.access == FR_LINEAR ? grid_interpolate(source, &read->operand, halved, c)
                                                      : grid_read(source, &read->operand, where, c));
}

void take_first_tap(visit *v)
{
    const reading *read = &v->recipe->reads[0];
    place where = v->here;
    for (int axis = 0; axis < read->source->rank; axis++)
        where.at[axis] += read->taps[0][axis];
    take_element(v, read, where);
}

static void gather(visit *v, const reading *read)
{
    place where = {{0}};
    for (int axis = 0; axis < read->source->rank; axis++) {
        const int64_t size = read->source->data.shape.size[axis];
        where.at[axis] = read->style == FROM_DATA ? (v->hash >> 4 * axis) % (3 * size + 4) - size - 2
                                                  : v->here.at[(axis + 1) % v->recipe->like->rank] - 1;
    }
    take_element(v, read, where);
}

static void mapped_gather(visit *v, const reading *read)
{
    for (int tap = 0; tap < read->tap_count; tap++) {
        place where = {{0}};
        for (int axis = 0; axis < read->source->rank; axis++) {
            const axis_map map = read->maps[axis];
            const int64_t scaled = map.scale * v->here.at[map.along] + map.offset;
            where.at[axis] = (int64_t)floor((double)scaled / (double)map.divisor) + read->taps[tap][axis];
        }
        take_element(v, read, where);
    }
}

static void stencil(visit *v, const reading *read)
{
    const int32_t *lo = read->operand.lo, *hi = read->operand.hi;
    const int rank = read->source->rank;
    grid box = {.shape = {.rank = rank}};
    for (int axis = 0; axis < rank; axis++)
        box.shape.size[axis] = hi[axis] - lo[axis] + 1;
    const int64_t taps = read->style == IN_LOOP     ? grid_count(box)
                         : read->style == FROM_DATA ? 1
                                                    : read->tap_count;
    for (int64_t tap = 0; tap < taps; tap++) {
        place where = v->here;
        for (int axis = 0; axis < rank; axis++) {
            const int64_t width = box.shape.size[axis];
            if (read->style == IN_LOOP)
                where.at[axis] += lo[axis] + grid_place(box, tap).at[axis];
            else if (read->style == FROM_DATA)
                where.at[axis] +=
                    lo[axis] + bordered((v->hash >> 4 * axis) % (width + 2) - 1, width, FR_CLAMP);
            else
                where.at[axis] += read->taps[tap][axis];
        }
        take_element(v, read, where);
    }
}

static void read_input(visit *v, const reading *read)
{
    if (read->guarded || read->style == FROM_DATA)
        scramble(v);
    if (read->guarded && !(v->hash & 64))
        return;
    if (read->operand.access == FR_POINT)
        take_element(v, read, v->here);
    else if (read->operand.access == FR_STENCIL)
        stencil(v, read);
    else if (read->style == MAPPED)
        mapped_gather(v, read);
    else
        gather(v, read);
}

static void write_output(visit *v, const result *out, double *element)
{
    const range numbers = range_of(out);
    scramble(v);
    if (out->sparse && !(v->hash & 32))
        return;
    for (int c = 0; c < FR_COMPONENTS(out->type); c++) {
        const uint32_t bits = v->hash * (uint32_t)(2 * c + 1);
        double number = is_signed(out->type) && bits > INT32_MAX ? bits - 0x1p32 : bits;
        if (numbers.count)
            number = (double)(bits % numbers.count) * numbers.step + numbers.first;
        element[c] = out->inexact ? sqrt(v->hash >> 8) / 3
                                  : narrow(out->type, is_float(out->type) ? number / 4 : number);
    }
}

/* Starts a sweep's outputs from the element before, and hashes the first of them. */
static void carry(visit *v, const node *self)
{
    const kernel *recipe = v->recipe;
    const grid first = self->out[0]->data;
    place before = v->here;
    before.at[recipe->axis] += recipe->reverse ? 1 : -1;
    const bool starting = bordered(before.at[recipe->axis], first.shape.size[recipe->axis], FR_CONSTANT) < 0;
    for (int i = 0; !starting && i < recipe->result_count; i++) {
        const grid out = self->out[i]->data;
        memcpy(grid_at(out, v->here), grid_at(out, before), FR_COMPONENTS(out.type) * sizeof(double));
    }
    for (int c = 0; c < FR_COMPONENTS(first.type); c++) {
        if (starting && recipe->starts)
            grid_at(first, v->here)[c] = 3;
        take_number(v, first.type, grid_at(first, v->here)[c]);
    }
}

void evaluate_kernel(const node *self)
{
    const kernel *recipe = &self->kernel;
    const grid like = recipe->like->data;
    for (int i = 0; i < recipe->result_count; i++)
        self->out[i]->data = grid_new(recipe->results[i].type, like.shape);
    for (int64_t n = 0, count = grid_count(like); n < count; n++) {
        visit v = {recipe, grid_place(like, recipe->reverse ? count - 1 - n : n), 1};
        if (recipe->form == SWEEP)
            carry(&v, self);
        for (int axis = 0; recipe->hashes_position && axis < like.shape.rank; axis++)
            stir(&v, (uint32_t)(v.here.at[axis] + 7 * like.shape.size[axis]));
        for (int i = 0; i < recipe->read_count; i++)
            read_input(&v, &recipe->reads[i]);
        if (recipe->routine) {
            scramble(&v);
            run_routine(recipe->routine, &v);
        }
        for (int i = 0; i < recipe->result_count; i++)
            write_output(&v, &recipe->results[i], grid_at(self->out[i]->data, v.here));
    }
}
