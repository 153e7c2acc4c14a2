/* Reductions and scans, as sweeps: chunks are folded side by side, and then their results in turn. No
 * workgroup ever waits for another. */
#include "scheduler/plan/lower/lower.h"

#include "extreme.glsl.h"
#include "fold.glsl.h"

/* A chunk of a row fills a page with floats, so that a CPU's prefetcher sees one steady stream in each. */
enum { ROW_CHUNK = 1024, CHUNK = 64 };

enum {
    ENOUGH_CHUNKS = 1 << 18, /* in all the lines together, to fill any device */
    LONGEST_CHUNK = 4096,    /* which bounds the rounding error of a sum */
    DEEPEST_BROADCAST = 6,   /* stages between a broadcast and its reduction */
};

static const char *name_of(const collective *how)
{
    return how->combine ? "fold" : fr_operator_name(how->op);
}

/* The identity of a minimum, or of a maximum. */
static const char *bound(fr_type type, bool greatest)
{
    if (!fr_is_integer(type))
        return greatest ? "uintBitsToFloat(0x7F800000u)" : "uintBitsToFloat(0xFF800000u)";
    if (fr_type_class(type) == CLASS_INT)
        return greatest ? "0x7FFFFFFF" : "0x80000000";
    return greatest ? "0xFFFFFFFFu" : "0";
}

/* A comparison with NaN is false, which keeps `a`. */
static const char *choice(ir *g, fr_type type, bool least)
{
    if (fr_is_integer(type))
        return least ? "min(a, b)" : "max(a, b)";
    if (FR_COMPONENTS(type) == 1)
        return least ? "mix(a, b, b < a)" : "mix(a, b, b > a)";
    return fr_format(g->arena, "mix(a, b, %sThan(b, a))", least ? "less" : "greater");
}

const char *fr_fold_helpers(ir *g, const collective *how)
{
    static const char *const combines[] = {"a + b", "a * b", [FR_AND] = "a & b", "a | b"};
    static const char *const identities[] = {"0", "1", [FR_AND] = "~0u", "0"};
    const bool least = how->op == FR_MIN || how->op == FR_ARGMIN;
    const bool compares = least || how->op == FR_MAX || how->op == FR_ARGMAX;
    const char *identity = compares ? bound(how->type, least) : identities[how->op];
    const char *combine = compares ? choice(g, how->type, least) : combines[how->op];
    /* The user's texts have lines of their own, so that a comment in one ends with it. */
    return fr_format(g->arena,
                     "%s\n#define fold_t fr_typeof(fold)\n"
                     "fold_t fold_identity() { return fold_t(\n%s\n); }\n"
                     "fold_t fold_combine(fold_t a, fold_t b) { return fold_t(\n%s\n); }\n",
                     how->helpers ? how->helpers : "", how->combine ? how->identity : identity,
                     how->combine ? how->combine : combine);
}

static node *add_sweep(ir *g, const char *name, value *source, const collective *how, kernel code)
{
    code.helpers = fr_fold_helpers(g, how);
    node *stage = fr_new_stage(g, name, source->shape, code);
    fr_add_input(g, stage, "fold_next", source, FR_POINT);
    fr_add_result(g, stage, "fold", how->type);
    return stage;
}

node *fr_add_fold(ir *g, const char *name, value *source, const collective *how, sweep order)
{
    node *stage =
        add_sweep(g, name, source, how, (kernel){.start = "fold = fold_identity();", .body = fold_glsl});
    order.early_start = true;
    fr_make_sweep(g, stage, order);
    return stage;
}

/* The size of an axis if it is known and lies within the smallest chunk, or else 0. However such an axis is
 * lowered, a built-in operator takes its elements one by one, starting from the identity. So the size may be
 * one that only this plan knows. A user's identity might round, so a user's operator is left out. */
static int size_within_chunk(const collective *how, const extent *size)
{
    return !how->combine && fr_known(size) <= CHUNK ? (int)fr_known(size) : 0;
}

/* The chunks of each level along an axis, ending in NULL for the whole. A single row has no other axis to
 * spread over, so it takes a level more. */
static extent *chunk_at(ir *g, const collective *how, domain shape, int axis, int level)
{
    const extent *whole = shape.size[axis];
    const int size = axis || level ? CHUNK : ROW_CHUNK;
    const bool small = whole->kind == EXTENT_LITERAL ? whole->number <= size : size_within_chunk(how, whole);
    return small || level == (shape.rank == 1 ? 2 : 1) ? NULL : fr_literal(g, size);
}

/* What a reduction has so far. Only argmin and argmax have a place. */
typedef struct {
    value *fold, *place;
} partial;

static partial find_extremes(ir *g, partial from, const collective *how, sweep order)
{
    text here = {.arena = g->arena};
    FOR_AXES (axis, from.fold->shape.rank)
        if (how->axes >> axis & 1)
            fr_append(&here, "%c", "xyzw"[axis]);
    const char *body =
        fr_format(g->arena, "#define BETTER %c\n#define PLACE %s%s\n%s", how->op == FR_ARGMIN ? '<' : '>',
                  from.place ? "" : "fr_pos.", from.place ? "candidate" : here.chars, extreme_glsl);
    node *stage =
        add_sweep(g, name_of(how), from.fold, how,
                  (kernel){.start = "fold = fold_identity(); place = fr_typeof(place)(-1);", .body = body});
    if (from.place)
        fr_add_input(g, stage, "candidate", from.place, FR_POINT);
    fr_add_result(g, stage, "place", FR_VEC(FR_I32, here.length));
    order.early_start = true;
    fr_make_sweep(g, stage, order);
    return (partial){stage->outputs.items[0]->last, stage->outputs.items[1]->last};
}

/* A short axis is folded by a map, which fuses like any other and keeps a sweep's order. The map has `shape`,
 * and takes the elements `fr_i` for which the GLSL `wanted` holds. Returns NULL for any other axis. */
static value *fold_short_axis(lowering *job, value *source, int axis, domain shape, const char *wanted)
{
    ir *g = job->ir;
    const collective *how = &job->how;
    const int size = size_within_chunk(how, source->shape.size[axis]);
    const bool slowest = axis == shape.rank - 1;
    if (!size || size > SHORT_AXIS || shape.rank == 1 || how->op >= FR_ARGMIN || (job->layered && slowest))
        return NULL;
    job->holds_layers |= slowest;
    text position = {.arena = g->arena};
    FOR_AXES (other, shape.rank)
        fr_join(&position, ", ", other == axis ? "fr_i" : "fr_pos.%c", "xyzw"[other]);
    /* The identity is marked as given, as a sweep's variable is, so that the arithmetic is the same. */
    const char *body = fr_format(g->arena,
                                 "fold = fr_given(fold_identity());\n"
                                 "for (int fr_i = 0; fr_i < %d; fr_i++) {\n"
                                 "    fold_t next = fr_given(fold_combine(fold, fold_t(fold_from(%s))));\n"
                                 "    fold = %s ? next : fold;\n"
                                 "}",
                                 size, position.chars, wanted);
    node *stage = fr_new_stage(g, name_of(how), shape,
                               (kernel){.helpers = fr_fold_helpers(g, how), .body = body, .trusted = true});
    fr_add_input(g, stage, "fold_from", source, FR_GATHER);
    return fr_add_result(g, stage, "fold", how->type);
}

/* Whether a value is computed from broadcasts, and so may be far larger than anything that is stored. */
static bool is_broadcast(const value *v, int depth)
{
    if (!depth || !v->producer || !fr_is_map(v->producer))
        return false;
    FOR_EACH (in, v->producer->inputs) {
        const int rank = in->source->shape.rank;
        if (rank && ((in->access == FR_POINT && rank < v->shape.rank) || is_broadcast(in->source, depth - 1)))
            return true;
    }
    return false;
}

/* The partial results of such a value would be large too, so its chunks grow until there are only enough of
 * them to fill a device. */
static extent *long_chunk(ir *g, domain shape, int axis)
{
    extent *one = fr_literal(g, 1), *unit = fr_literal(g, CHUNK), *chunks = fr_literal(g, ENOUGH_CHUNKS);
    FOR_AXES (other, shape.rank)
        if (other != axis)
            chunks = fr_operate(g, chunks, FR_CEIL_DIV, fr_operate(g, shape.size[other], FR_GREATER, one));
    extent *units = fr_operate(g, fr_operate(g, shape.size[axis], FR_CEIL_DIV, unit), FR_CEIL_DIV, chunks);
    units =
        fr_operate(g, fr_operate(g, units, FR_GREATER, one), FR_LESSER, fr_literal(g, LONGEST_CHUNK / CHUNK));
    return fr_operate(g, units, FR_TIMES, unit);
}

static partial reduce_axis(lowering *job, partial from, int axis)
{
    ir *g = job->ir;
    const collective *how = &job->how;
    const domain shape = from.fold->shape;
    domain folded_shape = shape;
    folded_shape.size[axis] = fr_literal(g, 1);
    value *folded = fold_short_axis(job, from.fold, axis, folded_shape, "true");
    if (folded)
        return (partial){.fold = folded};
    for (int level = 0;; level++) {
        sweep order = {.axis = axis, .chunk = chunk_at(g, how, from.fold->shape, axis, level)};
        if (order.chunk && shape.rank > 1 && is_broadcast(from.fold, DEEPEST_BROADCAST))
            order.chunk = long_chunk(g, shape, axis);
        if (how->op >= FR_ARGMIN)
            from = find_extremes(g, from, how, order);
        else
            from.fold = fr_add_fold(g, name_of(how), from.fold, how, order)->outputs.items[0]->last;
        if (!order.chunk)
            return from;
    }
}

void fr_lower_reduce(lowering *job)
{
    ir *g = job->ir;
    const collective *how = &job->how;
    partial so_far = {.fold = job->sources.items[0]};
    const int rank = so_far.fold->shape.rank;
    if (!rank) {
        const char *body = fr_format(g->arena, "fold = fold_identity();\n%s", fold_glsl);
        PUSH(g->arena, job->results,
             add_sweep(g, name_of(how), so_far.fold, how, (kernel){.body = body})->outputs.items[0]->value);
        return;
    }
    /* Going down the columns first lets a stencil's windows slide, but only x first keeps the elements'
     * order. */
    const int swap = rank > 1 && !how->combine && how->op < FR_ARGMIN;
    view_axis maps[FR_MAX_RANK] = {{0}};
    int kept = 0;
    FOR_AXES (i, rank) {
        const int axis = i < 2 ? i ^ swap : i;
        if (how->axes >> axis & 1)
            so_far = reduce_axis(job, so_far, axis);
        maps[i].along = how->axes >> i & 1 ? -1 : kept++;
    }
    value *result = fr_add_view(g, "reduce", so_far.place ? so_far.place : so_far.fold, job->shape, maps, 0);
    PUSH(g->arena, job->results, result);
}

/* The position of the chunk that holds fr_pos. */
static const char *chunk_position(ir *g, int rank, sweep order)
{
    text position = {.arena = g->arena};
    FOR_AXES (axis, rank)
        fr_join(&position, ", ", "fr_pos.%c / %d", "xyzw"[axis],
                axis == order.axis ? (int)order.chunk->number : 1);
    return position.chars;
}

/* Floats are folded apart from their chunk's carry, since a large one would round each of them away. */
static kernel scan_kernel(ir *g, const char *carry, bool apart, bool exclusive)
{
    const char *take = apart ? "fold_result = fold_combine(fold_base, fold);" : "fold_result = fold;";
    const char *start = apart ? "fold = fold_identity(); fold_base" : "fold";
    return (kernel){
        .start = fr_format(g->arena, "%s = %s;", start, carry),
        .body = fr_format(g->arena, "%s\n%s", exclusive ? take : fold_glsl, exclusive ? fold_glsl : take)};
}

static value *scan_level(ir *g, value *source, const collective *how, int axis, int level)
{
    const sweep order = {
        .axis = axis, .early_start = true, .chunk = chunk_at(g, how, source->shape, axis, level)};
    const char *carry = "fold_identity()";
    value *carries = NULL;
    if (order.chunk) {
        collective earlier = *how;
        earlier.exclusive = true;
        node *totals = fr_add_fold(g, fr_format(g->arena, "%s of chunks", name_of(how)), source, how, order);
        if (source->producer)
            source->producer->notes->read_twice = true;
        carries = scan_level(g, totals->outputs.items[0]->last, &earlier, axis, level + 1);
        carry = fr_format(g->arena, "fold_carry(%s)", chunk_position(g, source->shape.rank, order));
    }
    const bool apart = carries && !fr_is_integer(how->type);
    node *stage = add_sweep(g, "scan", source, how, scan_kernel(g, carry, apart, how->exclusive));
    if (carries)
        fr_add_input(g, stage, "fold_carry", carries, FR_GATHER);
    if (apart)
        fr_add_result(g, stage, "fold_base", how->type);
    value *result = fr_add_result(g, stage, "fold_result", how->type);
    fr_make_sweep(g, stage, order);
    return result;
}

value *fr_add_scan(ir *g, value *source, const collective *how)
{
    return scan_level(g, source, how, __builtin_ctz(how->axes), 0);
}

void fr_lower_scan(lowering *job)
{
    ir *g = job->ir;
    value *source = job->sources.items[0];
    const int axis = __builtin_ctz(job->how.axes);
    const char *earlier =
        fr_format(g->arena, "fr_i <%s fr_pos.%c", job->how.exclusive ? "" : "=", "xyzw"[axis]);
    value *scanned = fold_short_axis(job, source, axis, source->shape, earlier);
    PUSH(g->arena, job->results, scanned ? scanned : fr_add_scan(g, source, &job->how));
}
