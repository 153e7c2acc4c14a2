/* Random loops in which most tiles are quiet. Each state starts as a constant with a few specks. Each kernel
 * of the body is applied both to the states and to their constants, and a state keeps its constant wherever
 * the two agree. So a speck spreads along the very taps that the kernels read, until it meets a wall. */
#include "model.h"

#include <string.h>

enum { MOST_STEPS = 30, MOST_SPECKS = 3 };

/* By value: what it would be without the specks, or NULL if that is itself. */
static value *calm[MAX_VALUES];

static value **calm_of(const value *v)
{
    return &calm[v - m.values];
}

/* Inputs of one `least` have one constant. `most` is the number of specks. */
static void evaluate_specks(const node *self)
{
    value *input = self->out[0];
    const size_t bytes = (size_t)FR_COMPONENTS(input->type) * sizeof(double);
    const grid noise = grid_random(input->type, m.shapes[0], (uint64_t)self->least + m.run_seed);
    input->data = grid_new(input->type, m.shapes[0]);
    for (int64_t i = 0; i < grid_count(noise); i++)
        memcpy(grid_element(input->data, i), noise.data, bytes);
    uint64_t dice = self->seed + m.run_seed;
    for (int i = 0; i < self->most; i++) {
        const int at = roll(&dice, 0, (int)grid_count(noise) - 1);
        memcpy(grid_element(input->data, at), grid_element(noise, at), bytes);
    }
    put(input->source_name, input->data);
}

static value *add_specks(fr_type type, int rank, int constant, int specks)
{
    node *added = add_drafted_node(evaluate_specks, &(node){.least = constant, .most = specks});
    const char *name = format("in%d", m.value_count);
    m.inputs[0] = added->out[0] = add_value(fr_input(g, name, type, rank), m.inputs[0]);
    m.inputs[0]->source_name = name;
    m.inputs[0]->used = true;
    return m.inputs[0];
}

/* Adds the kernel twice, and returns the first result of the one that sees the specks. */
static value *add_pair(kernel recipe)
{
    const int first = m.value_count;
    add_kernel(&recipe);
    for (int i = 0; i < recipe.read_count; i++) {
        reading *read = &recipe.reads[i];
        read->source = *calm_of(read->source) ? *calm_of(read->source) : read->source;
        read->operand.value = read->source->handle;
    }
    recipe.like = m.inputs[0];
    add_kernel(&recipe);
    for (int i = first; i < first + recipe.result_count; i++) {
        calm[i] = &m.values[i + recipe.result_count];
        calm[i]->hidden = true;
    }
    return &m.values[first];
}

/* `in` is a result, what it would be without the specks, and the state's constant. Walls are `count` apart.
 */
static void evaluate_outcome(const node *self)
{
    const grid found = self->in[0]->data;
    const size_t bytes = (size_t)FR_COMPONENTS(found.type) * sizeof(double);
    self->out[0]->data = grid_new(found.type, found.shape);
    self->out[1]->data = grid_new(FR_U8, found.shape);
    for (int64_t i = 0; i < grid_count(found); i++) {
        const bool wall = grid_place(found, i).at[self->least] % self->count >= self->count - self->most;
        const bool stirred =
            !wall && memcmp(grid_element(found, i), grid_element(self->in[1]->data, i), bytes) != 0;
        memcpy(grid_element(self->out[0]->data, i), grid_element(self->in[stirred ? 0 : 2]->data, i), bytes);
        self->out[1]->data.data[i] = stirred;
    }
}

/* The node's first result is the state's next value, and its second is 1 where that is not the constant. */
static const node *add_outcome(value *state)
{
    value *like = state;
    for (int i = between(0, 2) / 2; i > 0; i--)
        like = add_pair(random_kernel(like));
    kernel recipe = random_kernel(like);
    recipe.results[0] = (result){.type = state->type};
    value *found = add_pair(recipe);
    node *self = add_drafted_node(evaluate_outcome, &(node){.in = {found, *calm_of(found), *calm_of(state)}});
    self->count = between(9, 60);
    self->least = between(0, state->rank - 1);
    self->most = between(0, 4);
    fr_value next, stirred;
    fr_map(g,
           fr_kernel_desc(.name = "outcome",
                          FR_INPUTS(fr_point("found", use(self->in[0])), fr_point("usual", use(self->in[1])),
                                    fr_point("constant", use(self->in[2]))),
                          FR_OUTPUTS(fr_out_to("next", state->type, &next),
                                     fr_out_to("stirred", FR_U8, &stirred)),
                          .glsl = format("stirred = uint(fr_pos.%c %% %d < %d && found != usual);"
                                         "next = stirred != 0u ? found : constant;",
                                         "xyzw"[self->least], self -> count, self -> count - self -> most)));
    self->out[0] = add_value(next, state);
    self->out[1] = add_value(stirred, state);
    self->out[0]->hidden = self->out[1]->hidden = true;
    return self;
}

static void evaluate_limit(const node *self)
{
    const grid stirred = grid_reduce(self->in[0]->data, FR_SUM, 0);
    self->out[0]->data = grid_scalar(FR_I32, stirred.data[0] > self->most);
}

/* Holds once so much is stirred. */
static value *add_limit(value *stirred)
{
    node *self = add_drafted_node(evaluate_limit, &(node){.in = {stirred}, .most = 1 << between(3, 12)});
    const fr_value sum = fr_reduce(g, use(stirred), NULL);
    return self->out[0] =
               add_value(map(FR_I32, format("o = int(sum > %du);", self->most), fr_point("sum", sum)), NULL);
}

static void add_front_loop(value *const *starts, int states)
{
    value *count = add_small_extent(4, MOST_STEPS);
    node *self =
        add_drafted_node(evaluate_loop, &(node){.sizes = {count}, .count = states, .flag = chance(20)});
    const int first_value = m.value_count;
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = use(count)));
    m.depth++;
    for (int i = 0; i < states; i++) {
        self->in[INITIAL + i] = starts[i];
        self->out[STATE + i] = add_value(fr_loop_state(g, loop, starts[i]->handle), starts[i]);
        *calm_of(self->out[STATE + i]) = starts[i] - 1;
    }
    for (int i = 0; i < states; i++) {
        const node *outcome = add_outcome(self->out[STATE + i]);
        fr_loop_next(g, self->out[STATE + i]->handle, use(self->in[NEXT + i] = outcome->out[0]));
        if (i == states - 1 && chance(30))
            fr_loop_until(g, loop, use(self->in[STOP] = add_limit(outcome->out[1])));
    }
    if (self->flag)
        fr_loop_until_fixed(g, loop);
    end_loop(self, loop, first_value);
    if (chance(50))
        self->out[STEPS] = add_value(fr_loop_steps(g, loop), NULL);
    for (int i = 0; i < states; i++)
        self->out[RESULT + i] = add_value(fr_loop_result(g, self->out[STATE + i]->handle), starts[i]);
}

void add_front_graph(void)
{
    static const int ranks[] = {1, 2, 2, 2, 2, 3, 3, 4};
    const int rank = ranks[between(0, LENGTH(ranks) - 1)], states = chance(60) ? 1 : between(2, MAX_STATES);
    value *starts[MAX_STATES];
    memset(calm, 0, sizeof calm);
    /* A sweep or a raw shader would keep the loop from skipping. */
    m.everything = false;
    for (int i = 0; i < states; i++) {
        const fr_type type = random_type();
        add_specks(type, rank, i, 0);
        starts[i] = add_specks(type, rank, i, between(!i, MOST_SPECKS));
    }
    add_front_loop(starts, states);
}
