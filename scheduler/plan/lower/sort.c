/* A stable radix sort, four bits a pass, of pairs of a key and its index. Payloads are gathered at the end.
 */
#include "scheduler/plan/lower/lower.h"

#include "digits.glsl.h"
#include "key.glsl.h"

/* A chunk counts its 16 digits in the bytes of a uvec4, so it holds fewer than 256 elements. */
enum { DIGIT_BITS = 4, DIGITS = 1 << DIGIT_BITS, CHUNK = 128 };

static value *add_items(ir *g, value *key, bool descending)
{
    const fr_type type = key->type;
    const char *body = fr_format(
        g->arena, "#define FLOAT %d\n#define SIGNED %d\n#define BITS %d\n#define DESCENDING %d\n%s",
        !fr_is_integer(type), fr_type_class(type) == CLASS_INT, fr_scalar_bits(type), descending, key_glsl);
    node *stage = fr_new_stage(g, "sort keys", key->shape, (kernel){.body = body});
    fr_add_input(g, stage, "key", key, FR_POINT);
    return fr_add_result(g, stage, "item", FR_VEC(FR_U32, type == FR_F64 ? 3 : 2));
}

/* A length that follows from another, by an expression in `given` and `size`. */
static value *add_length(ir *g, value *given, extent *size, const char *expression)
{
    if (!given)
        return NULL;
    node *stage =
        fr_new_stage(g, "length", (domain){0}, (kernel){.body = fr_format(g->arena, "n = %s;", expression)});
    fr_add_input(g, stage, "given", given, FR_POINT);
    fr_add_input(g, stage, "size", fr_extent_value(g, size), FR_POINT);
    return fr_add_result(g, stage, "n", FR_I32);
}

/* For each digit, an entry for each chunk that holds elements. */
static domain table_shape(ir *g, domain items)
{
    extent *chunk = fr_literal(g, CHUNK), *chunks = fr_operate(g, items.size[0], FR_CEIL_DIV, chunk);
    return (domain){1,
                    {fr_operate(g, chunks, FR_TIMES, fr_literal(g, DIGITS))},
                    add_length(g, items.length, chunk, "(given + size - 1) / size * 16")};
}

static node *add_counting(ir *g, const char *name, value *items, value *pass, const char *body)
{
    node *stage = fr_new_stage(g, name, items->shape, (kernel){.helpers = digits_glsl, .body = body});
    fr_add_input(g, stage, "item", items, FR_POINT);
    fr_add_input(g, stage, "pass", pass, FR_POINT);
    fr_add_result(g, stage, "counts", FR_VEC(FR_U32, 4));
    fr_make_sweep(g, stage, (sweep){.chunk = fr_literal(g, CHUNK)});
    return stage;
}

static value *add_pass(ir *g, value *items, value *pass, domain table)
{
    const node *count = add_counting(g, "count digits", items, pass, "counts += one(digit_of(item, pass));");
    node *entries =
        fr_new_stage(g, "list counts", table,
                     (kernel){.helpers = digits_glsl,
                              .body = "int chunks = max(fr_size / 16, 1), digit = fr_pos / chunks;\n"
                                      "count = count_of(counts(fr_pos - digit * chunks), digit);"});
    fr_add_input(g, entries, "counts", count->outputs.items[0]->last, FR_GATHER);
    value *starts = fr_add_scan(g, fr_add_result(g, entries, "count", FR_I32),
                                &(collective){.axes = FR_X, .type = FR_I32, .exclusive = true});

    const char *body = fr_format(
        g->arena,
        "int digit = digit_of(item, pass);\n"
        "sorted(starts(digit * (fr_sizeof(starts) / 16) + fr_pos / %d) + count_of(counts, digit), item);\n"
        "counts += one(digit);",
        CHUNK);
    node *move = add_counting(g, "sort", items, pass, body);
    fr_add_input(g, move, "starts", starts, FR_GATHER);
    output *sorted = fr_add_output(g, move, "sorted", items->type, items->shape);
    sorted->mode = WRITE_PUT;
    sorted->covered = true;
    return sorted->value;
}

void fr_lower_sort(lowering *job)
{
    ir *g = job->ir;
    value *key = job->sources.items[0], *unsorted = add_items(g, key, job->how.descending);
    const domain table = table_shape(g, key->shape);
    const int bits = fr_scalar_bits(fr_is_integer(key->type) ? key->type : fr_widened(key->type));
    value *zero = fr_in_buffer(g, fr_extent_value(g, fr_literal(g, 0)));
    node *loop = fr_open_loop(g, "sort", fr_literal(g, bits / DIGIT_BITS));
    state *items = fr_add_state(g, loop, unsorted);
    state *pass = fr_index_state(g, loop);
    pass->initial = zero;
    items->next = add_pass(g, items->current, pass->current, table);
    g->open = loop->body->parent;

    const bool shortened = job->shape.length != key->shape.length;
    if (shortened)
        job->shape.length = add_length(g, key->shape.length, job->shape.size[0], "min(given, size)");
    FOR_EACH (payload, job->sources) {
        node *stage =
            fr_new_stage(g, "take sorted", job->shape, (kernel){.body = "to = from(int(items(fr_pos).x));"});
        fr_add_input(g, stage, "items", items->result, FR_GATHER);
        fr_add_input(g, stage, "from", payload, FR_GATHER);
        PUSH(g->arena, job->results, fr_add_result(g, stage, "to", payload->type));
    }
    if (shortened)
        PUSH(g->arena, job->results, job->shape.length);
}
