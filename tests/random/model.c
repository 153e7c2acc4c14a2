/* The model's values and nodes, its dice, and the sources that every graph starts from. */
#include "model.h"

model m;

int between(int least, int most)
{
    return roll(&m.dice, least, most);
}

bool chance(int percent)
{
    return between(0, 99) < percent;
}

fr_type random_type(void)
{
    const fr_type scalar = chance(25) ? FR_F32 : between(FR_U8, m.doubles ? FR_F64 : FR_F32);
    return FR_VEC(scalar, chance(70) ? 1 : between(2, 4));
}

fr_border random_border(void)
{
    return between(FR_CLAMP, FR_WRAP);
}

double random_fill(void)
{
    return between(-600, 1200) / 4.0;
}

node *add_drafted_node(void (*evaluate)(const node *), const node *draft)
{
    assert_true(m.node_count < MAX_VALUES);
    node *added = &m.nodes[m.node_count++];
    *added = *draft;
    added->evaluate = evaluate;
    added->next = added + 1;
    added->seed = (uint64_t)between(0, INT32_MAX);
    return added;
}

node *add_node(void (*evaluate)(const node *))
{
    return add_drafted_node(evaluate, &(node){0});
}

value *add_value(fr_value handle, const value *like)
{
    assert_ok(fr_graph_status(g, &error));
    assert_true(m.value_count < MAX_VALUES);
    value *added = &m.values[m.value_count++];
    *added = (value){.handle = handle,
                     .type = fr_type_of(g, handle),
                     .rank = fr_rank_of(g, handle),
                     .family = like ? like->family : added,
                     .length = like ? like->length : FIXED};
    return added;
}

fr_value use(value *source)
{
    source->used = true;
    return source->handle;
}

bool same_shape(const value *candidate, const value *other)
{
    return candidate->family == other->family || (candidate->rank == 0 && other->rank == 0);
}

bool has_axes(const value *candidate, const value *other)
{
    (void)other;
    return candidate->rank > 0;
}

bool is_single(const value *candidate, const value *other)
{
    (void)other;
    return candidate->rank == 0;
}

value *pick(filter passes, const value *other)
{
    value *found[MAX_VALUES];
    int count = 0;
    for (int i = m.value_count - 1; i >= 0; i--)
        if (!m.values[i].hidden && passes(&m.values[i], other))
            found[count++] = &m.values[i];
    if (!count)
        return NULL;
    /* Recent values make chains, which give the scheduler something to fuse. */
    return found[chance(55) ? 0 : between(0, count - 1)];
}

void evaluate_nodes(const node *first, const node *end)
{
    for (const node *each = first; each < end; each = each->next)
        each->evaluate(each);
}

int64_t integer_in(const value *extent)
{
    return (int64_t)extent->data.data[0];
}

static void evaluate_input(const node *self)
{
    value *input = self->out[0];
    const fr_shape shape = self->count < INPUT_SHAPES ? m.shapes[self->count] : RANK_0;
    input->data = grid_random(input->type, shape, self->seed + m.run_seed);
    if (self->flag)
        set_vector(input->source_name, input->data);
    else
        put(input->source_name, input->data);
}

/* `which` picks one of m.shapes, or is INPUT_SHAPES for a parameter. */
static value *add_input(int which, int rank)
{
    node *added = add_node(evaluate_input);
    const char *name = format("in%d", m.value_count);
    const fr_type type = random_type();
    added->count = which;
    added->flag = which == INPUT_SHAPES;
    value *input = added->flag ? add_value(fr_param(g, name, type), NULL)
                               : add_value(fr_input(g, name, type, rank), m.inputs[which]);
    input->source_name = name;
    input->modest = true;
    return added->out[0] = input;
}

static value *add_constant(grid data)
{
    const fr_array packed = grid_pack(data);
    value *constant = add_value(fr_constant(g, &packed), NULL);
    constant->data = data;
    constant->modest = true;
    return constant;
}

static void add_table(void)
{
    fr_shape shape = {.rank = between(0, 2)};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.size[axis] = between(1, 7);
    add_constant(grid_random(random_type(), shape, m.dice));
}

void add_sources(void)
{
    static const int ranks[] = {0, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 4};
    if (chance(50))
        add_table();
    for (int i = between(0, 2); i > 0; i--)
        add_input(INPUT_SHAPES, 0);
    if (chance(30))
        m.inputs[1] = add_input(1, between(0, 3));
    const int rank = ranks[between(0, LENGTH(ranks) - 1)];
    for (int i = between(1, 2); i > 0; i--)
        m.inputs[0] = add_input(0, rank);
    for (int i = 0; i < m.value_count; i++)
        m.values[i].used = true;
}

value *add_integer(int number)
{
    value *integer = add_value(fr_int(g, number), NULL);
    integer->data = grid_scalar(FR_I32, number);
    integer->hidden = integer->used = true;
    return integer;
}

static void evaluate_parameter(const node *self)
{
    value *parameter = self->out[0];
    parameter->data = grid_between(parameter->type, RANK_0, self->least, self->most, self->seed + m.run_seed);
    set(parameter->source_name, parameter->data.data[0]);
}

value *add_small_extent(int least, int most)
{
    /* A loop's body may never be evaluated, which would leave a parameter in it unset. */
    if (m.depth > 0 || chance(35))
        return add_integer(between(least, most));
    node *added = add_node(evaluate_parameter);
    const char *name = format("in%d", m.value_count);
    const fr_type type = least < 0 ? FR_I32 : between(FR_U8, FR_I32);
    added->least = least;
    added->most = most;
    added->out[0] = add_value(fr_param(g, name, type), NULL);
    added->out[0]->source_name = name;
    added->out[0]->hidden = chance(80);
    return added->out[0];
}
