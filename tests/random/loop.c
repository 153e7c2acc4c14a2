/* Random loops, and the choice of each stage in a graph or a loop's body. */
#include "model.h"

#include <string.h>

static bool anything(const value *candidate, const value *other)
{
    (void)candidate;
    (void)other;
    return true;
}

static bool interchangeable(const value *candidate, const value *other)
{
    return candidate->type == other->type && same_shape(candidate, other);
}

static value *pick_shape(void)
{
    value *like = chance(90) ? pick(has_axes, NULL) : NULL;
    return like ? like : pick(anything, NULL);
}

void add_stage(void)
{
    const bool may_loop = m.depth == 0 || (m.everything && m.depth == 1);
    if (may_loop && chance(m.depth ? 12 : 18)) {
        add_loop();
    } else if (m.resamples && chance(45)) {
        add_resampling();
    } else if (m.everything && chance(22)) {
        add_view();
    } else if (m.everything && chance(m.resamples ? 20 : 45)) {
        add_collective();
    } else {
        const kernel recipe = random_kernel(pick_shape());
        add_kernel(&recipe);
        if (chance(12))
            add_twin_kernel();
    }
}

/* Evaluates the body, and returns whether the step is taken. */
static bool try_step(const node *self, int64_t step)
{
    if (self->out[INDEX])
        self->out[INDEX]->data = grid_scalar(FR_I32, (double)step);
    evaluate_nodes(self + 1, self->next);
    bool goes_on = !self->flag;
    for (int i = 0; i < self->count && !goes_on; i++) {
        const grid now = self->out[STATE + i]->data;
        goes_on =
            memcmp(now.data, self->in[NEXT + i]->data.data, (size_t)grid_numbers(now) * sizeof(double)) != 0;
    }
    return goes_on && (!self->in[STOP] || integer_in(self->in[STOP]) == 0);
}

void evaluate_loop(const node *self)
{
    const int64_t count = integer_in(self->sizes[0]);
    grid collected = {0};
    if (self->in[WATCHED]) {
        fr_shape shape = self->sizes[1]->data.shape;
        shape.size[shape.rank++] = count;
        collected = grid_new(self->in[WATCHED]->type, shape);
    }
    for (int i = 0; i < self->count; i++)
        self->out[STATE + i]->data = self->in[INITIAL + i]->data;
    int64_t step = 0;
    for (; step < count && try_step(self, step); step++) {
        if (collected.data) {
            const grid watched = self->in[WATCHED]->data;
            memcpy(collected.data + step * grid_numbers(watched), watched.data,
                   (size_t)grid_numbers(watched) * sizeof(double));
        }
        for (int i = 0; i < self->count; i++)
            self->out[RESULT + i]->data = self->in[NEXT + i]->data;
        for (int i = 0; i < self->count; i++)
            self->out[STATE + i]->data = self->out[RESULT + i]->data;
    }
    for (int i = 0; i < self->count; i++)
        self->out[RESULT + i]->data = self->out[STATE + i]->data;
    if (self->out[STEPS])
        self->out[STEPS]->data = grid_scalar(FR_I32, (double)step);
    if (collected.shape.rank == 1)
        collected.shape.size[0] = step;
    if (self->out[COLLECTED])
        self->out[COLLECTED]->data = collected;
}

/* A length on the device may change in a loop, so only the states that start with one go on sharing it. */
static void add_carried(node *self, int first, int i, fr_value handle)
{
    const value *initial = self->in[INITIAL + i], *like = initial->length == ON_DEVICE ? NULL : initial;
    for (int other = 0; other < self->count; other++)
        if (self->out[first + other] && self->in[INITIAL + other]->family == initial->family)
            like = self->out[first + other];
    self->out[first + i] = add_value(handle, like);
    self->out[first + i]->length = initial->length;
}

static void add_states(node *self, fr_loop loop)
{
    self->count = chance(50) ? 1 : between(2, MAX_STATES);
    self->in[INITIAL] = pick_shape();
    for (int i = 1; i < self->count; i++)
        self->in[INITIAL + i] =
            chance(20) ? pick_shape() : pick(chance(60) ? interchangeable : same_shape, self->in[INITIAL]);
    for (int i = 0; i < self->count; i++)
        add_carried(self, STATE, i, fr_loop_state(g, loop, use(self->in[INITIAL + i])));
}

/* A state's next value is a new kernel's, or one that exists: itself, another state, or one from outside. */
static void add_next_values(node *self)
{
    for (int i = 0; i < self->count; i++) {
        value *state = self->out[STATE + i], *partner = self->out[STATE + between(0, self->count - 1)];
        if (chance(i == 0 ? 90 : 35))
            self->in[NEXT + i] = add_kernel_for(pick(same_shape, state), state->type, ANY_RANGE);
        else
            self->in[NEXT + i] =
                chance(70) && interchangeable(partner, state) ? partner : pick(interchangeable, state);
        fr_loop_next(g, state->handle, use(self->in[NEXT + i]));
    }
}

static void add_stop(node *self, fr_loop loop)
{
    kernel recipe = random_kernel(pick(is_single, NULL));
    recipe.results[0] = (result){.type = between(FR_U8, FR_I32), .range = {2, 0, 1}, .sparse = true};
    self->in[STOP] = add_kernel(&recipe);
    fr_loop_until(g, loop, use(self->in[STOP]));
}

/* What is collected has a shape from outside the loop, which is known even if no step is taken. */
static fr_value add_collection(node *self, fr_loop loop)
{
    value *shape = chance(50) ? self->sizes[0] : self->in[INITIAL];
    if (shape->rank == FR_MAX_RANK || shape->length == ON_DEVICE)
        shape = self->sizes[0];
    self->sizes[1] = shape;
    self->in[WATCHED] = pick(same_shape, shape);
    return fr_loop_collect(g, loop, use(self->in[WATCHED]));
}

void end_loop(node *self, fr_loop loop, int first_value)
{
    fr_loop_end(g, loop);
    m.depth--;
    self->next = &m.nodes[m.node_count];
    for (int i = first_value; i < m.value_count; i++)
        m.values[i].hidden = m.values[i].used = true;
}

void add_loop(void)
{
    value *count = add_small_extent(0, m.depth ? 3 : 9);
    node *self = add_node(evaluate_loop);
    const int first_value = m.value_count;
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = use(count)));
    self->sizes[0] = count;
    m.depth++;
    add_states(self, loop);
    if (m.everything)
        self->out[INDEX] = add_value(fr_loop_index(g, loop), NULL);
    for (int i = between(0, 2); i > 0; i--)
        add_stage();
    add_next_values(self);
    if (m.everything && chance(45))
        add_stop(self, loop);
    const fr_value collected = m.everything && chance(35) ? add_collection(self, loop) : (fr_value){0};
    end_loop(self, loop, first_value);
    if (m.everything && chance(50))
        self->out[STEPS] = add_value(fr_loop_steps(g, loop), NULL);
    if (collected.id) {
        self->out[COLLECTED] = add_value(collected, NULL);
        self->out[COLLECTED]->length =
            self->in[STOP] && self->in[WATCHED]->rank == 0 ? ON_DEVICE : MAY_BE_EMPTY;
    }
    for (int i = self->count - 1; i >= 0; i--)
        add_carried(self, RESULT, i, fr_loop_result(g, self->out[STATE + i]->handle));
}
