/* Scatter, by atomics. They come in any order, which would change a float sum, so that is sorted by target
 * and added up in runs. */
#include "scheduler/plan/lower/lower.h"

#include "scatter.glsl.h"

static node *add_stage(ir *g, const char *name, domain shape, const value *base, const char *body)
{
    const char *helpers = fr_format(g->arena, "#define RANK %d\n%s", base->shape.rank, scatter_glsl);
    node *stage = fr_new_stage(g, name, shape, (kernel){.helpers = helpers, .body = body});
    FOR_AXES (axis, FR_MAX_RANK)
        fr_add_input(g, stage, fr_format(g->arena, "size_%c", "xyzw"[axis]),
                     fr_extent_value(g, axis < base->shape.rank ? base->shape.size[axis] : fr_literal(g, 1)),
                     FR_POINT);
    return stage;
}

/* Pairs of a flat target and the sum, as bits, of its values so far. */
static value *add_runs(ir *g, value *target, value *amount, const value *base)
{
    node *keys =
        add_stage(g, "scatter keys", target->shape, base, "key = flatten(place_t(target)); term = amount;");
    fr_add_input(g, keys, "target", target, FR_POINT);
    fr_add_input(g, keys, "amount", amount, FR_POINT);
    value *key = fr_add_result(g, keys, "key", FR_U32), *term = fr_add_result(g, keys, "term", FR_F32);

    lowering sort = {.ir = g};
    PUSH(g->arena, sort.sources, fr_add_flat(g, key));
    PUSH(g->arena, sort.sources, fr_add_flat(g, term));
    sort.shape = sort.sources.items[0]->shape;
    fr_lower_sort(&sort);

    node *pairs =
        fr_new_stage(g, "pair", sort.shape, (kernel){.body = "pair = uvec2(key, floatBitsToUint(term));"});
    fr_add_input(g, pairs, "key", sort.results.items[0], FR_POINT);
    fr_add_input(g, pairs, "term", sort.results.items[1], FR_POINT);
    const collective in_runs = {
        .axes = FR_X,
        .type = FR_VEC(FR_U32, 2),
        .combine = "b.x, a.x == b.x ? floatBitsToUint(uintBitsToFloat(a.y) + uintBitsToFloat(b.y)) : b.y",
        .identity = "~0u, 0",
    };
    return fr_add_scan(g, fr_add_result(g, pairs, "pair", in_runs.type), &in_runs);
}

static node *add_run_ends(ir *g, value *runs, value *base)
{
    node *stage = add_stage(g, "scatter", runs->shape, base,
                            "uvec2 run = runs(0);\n"
                            "place_t place = unflatten(run.x);\n"
                            "if (run.x != ~0u && (fr_pos == fr_size - 1 || runs(1).x != run.x))\n"
                            "    result(place, base(place) + uintBitsToFloat(run.y));");
    fr_add_input(g, stage, "runs", runs, FR_STENCIL)->hi[0] = 1;
    fr_add_input(g, stage, "base", base, FR_GATHER);
    return stage;
}

static value *add_scalar_scatter(const lowering *job, value *amount, value *base)
{
    static const char *const places[] = {"int", "ivec2", "ivec3", "ivec4"};
    ir *g = job->ir;
    const collective *how = &job->how;
    value *target = job->sources.items[0];
    const fr_type type = FR_SCALAR(how->type);
    const bool ordered = base && how->op == FR_SUM && type == FR_F32 && !how->unordered;
    node *stage;
    if (ordered) {
        stage = add_run_ends(g, add_runs(g, target, amount, base), base);
        stage->notes->remark = "a float scatter sorts its elements, so that their sum has one order; set "
                               "`unordered` if its last bits may vary, or scatter integers";
    } else {
        const char *body = fr_format(g->arena, "result(%s(target), fr_typeof(result)(amount));",
                                     places[job->shape.rank - 1]);
        stage = fr_new_stage(g, base ? "scatter" : "histogram", target->shape, (kernel){.body = body});
        fr_add_input(g, stage, "target", target, FR_POINT);
        fr_add_input(g, stage, "amount", amount, FR_POINT);
    }
    output *out = fr_add_output(g, stage, "result", type, job->shape);
    out->mode = ordered             ? WRITE_PUT
                : how->op == FR_SUM ? WRITE_ADD
                : how->op == FR_MIN ? WRITE_MIN
                                    : WRITE_MAX;
    out->base = base;
    return out->value;
}

static value *add_component(ir *g, value *source, int index)
{
    const char *body = fr_format(g->arena, "to = from[%d];", index);
    node *stage = fr_new_stage(g, "component", source->shape, (kernel){.body = body});
    fr_add_input(g, stage, "from", source, FR_POINT);
    return fr_add_result(g, stage, "to", FR_SCALAR(source->type));
}

static value *add_vector_scatter(const lowering *job, value *amount, value *base)
{
    static const char *const names[] = {"x", "y", "z", "w"};
    static const char *const bodies[] = {[2] = "x, y", "x, y, z", "x, y, z, w"};
    ir *g = job->ir;
    value_list parts = {0};
    for (int i = 0; i < FR_COMPONENTS(base->type); i++) {
        value *amounts = add_component(g, amount, i), *bases = add_component(g, base, i);
        PUSH(g->arena, parts, add_scalar_scatter(job, amounts, bases));
    }
    const char *body = fr_format(g->arena, "to = fr_typeof(to)(%s);", bodies[parts.count]);
    node *stage = fr_new_stage(g, "join components", job->shape, (kernel){.body = body});
    for (int i = 0; i < parts.count; i++)
        fr_add_input(g, stage, names[i], parts.items[i], FR_POINT);
    return fr_add_result(g, stage, "to", base->type);
}

void fr_lower_scatter(lowering *job)
{
    value *amount = job->sources.items[1], *base = job->sources.items[2];
    value *result = base && FR_COMPONENTS(base->type) > 1
                        ? add_vector_scatter(job, amount, base)
                        : add_scalar_scatter(job, amount, base ? fr_in_buffer(job->ir, base) : NULL);
    PUSH(job->ir->arena, job->results, result);
}
