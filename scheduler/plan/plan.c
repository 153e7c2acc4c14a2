/* The scheduler's driver. */
#include "scheduler/plan/plan.h"

enum {
    /* A constant of this size or less is read from the table, which GPUs cache apart from buffers. */
    LARGEST_UNIFORM_CONSTANT = 4096,
    LONGEST_LABEL = 72,
};

unsigned fr_shuffled(const plan *p, int key, int choice)
{
    uint64_t bits = ((uint64_t)p->options.shuffle << 32 | (uint32_t)key) + ((uint64_t)choice << 24);
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15U;
    return (unsigned)(bits >> 33);
}

bool fr_is_uniform(const value *v)
{
    return v->kind == VALUE_PARAM || v->kind == VALUE_EXTENT ||
           (v->kind == VALUE_CONSTANT && (!v->shape.rank || v->notes->table_word >= 0));
}

static bool has_stop(const subgraph *b)
{
    bool found = b->stop;
    FOR_EACH (n, b->nodes)
        found |= n->body && has_stop(n->body);
    return found;
}

/* The table holds every extent by id, the word that tells of a stop, the parameters, and then the kernels'
 * lookup tables and small constants that fit. It is laid out before any pass, since they all ask what has a
 * buffer; no pass makes an extent. */
static void lay_out_table(plan *p)
{
    const int capacity = (int)(p->profile.limits.uniform_bytes / sizeof(uint32_t));
    p->table_words = p->ir.extents.count;
    p->stopped_word = has_stop(p->ir.root) ? p->table_words++ : -1;
    FOR_EACH (v, p->ir.values) {
        v->notes->table_word = -1;
        if (v->kind != VALUE_PARAM)
            continue;
        v->notes->table_word = p->table_words;
        p->table_words += fr_register_words(v->type);
    }
    if (p->table_words > capacity)
        fr_raise(p->arena, FR_ERROR_LIMIT,
                 "the graph has %d words of parameters and extents; the limit is %d", p->table_words,
                 capacity);
    FOR_EACH (k, p->kernels) {
        FOR_EACH (table, k->facts->tables) {
            if (p->table_words + table->count > capacity)
                continue;
            table->table_word = p->table_words;
            p->table_words += table->count;
            PUSH(p->arena, p->tables, table);
        }
    }
    FOR_EACH (v, p->ir.values) {
        if (v->kind != VALUE_CONSTANT || !v->shape.rank)
            continue;
        const uint64_t bytes = fr_stream_bytes(v->type, fr_literal_shape(v->shape));
        if (bytes <= LARGEST_UNIFORM_CONSTANT && p->table_words + (int)bytes / 4 <= capacity) {
            v->notes->table_word = p->table_words;
            p->table_words += (int)bytes / 4;
        }
    }
    p->table_words = MAX(CEIL_DIV(p->table_words, 4) * 4, 4);
}

static const char *label_of(arena *a, const group *g)
{
    text label = {.arena = a};
    int unnamed = 0;
    FOR_EACH_BACK (stage, g->stages) {
        bool repeated = false;
        for (node **other = stage_at + 1; *other; other++)
            repeated |= (*other)->kernel == stage->kernel;
        if (!repeated && label.length < LONGEST_LABEL)
            fr_join(&label, " + ", "%s", stage->name);
        else
            unnamed += !repeated;
    }
    if (unnamed)
        fr_append(&label, " + %d more", unnamed);
    return label.chars;
}

static void number_subgraph(plan *p, const subgraph *b)
{
    bool gated = b->stop;
    FOR_EACH (g, b->notes->groups)
        gated &= !g->loop;
    FOR_EACH (g, b->notes->groups) {
        if (g->loop) {
            if (g->loop->notes->wide_body)
                number_subgraph(p, g->loop->notes->wide_body);
            number_subgraph(p, g->loop->body);
            continue;
        }
        g->id = p->shaders.count;
        g->gated = gated;
        g->looped = b->loop;
        g->label = label_of(p->arena, g);
        if (b->notes->steps > 1)
            g->label = fr_format(p->arena, "%s (%d steps)", g->label, b->notes->steps);
        p->holds_layers |= g->layout->holds_layers;
        PUSH(p->arena, p->shaders, g);
    }
}

static void number_shaders(plan *p)
{
    number_subgraph(p, p->ir.root);
}

static const struct {
    const char *name;
    void (*run)(plan *p);
    const char *(*verify)(const plan *p);
} passes[] = {
    {"lower", fr_lower, fr_verify_stages},
    {"table", lay_out_table, fr_verify_table},
    {"simplify", fr_simplify, fr_verify_liveness},
    {"divide", fr_divide, fr_verify_stages},
    {"hoist", fr_hoist, fr_verify_stages},
    {"inline", fr_mark_inline, fr_verify_inlining},
    {"steps", fr_block_steps, fr_verify_stages},
    {"fuse", fr_fuse, fr_verify_groups},
    {"number", number_shaders, fr_verify_dispatches},
    {"split", fr_split, fr_verify_dispatches},
    {"skip", fr_plan_skipping, fr_verify_dispatches},
};

void fr_make_plan(plan *p, const ir *graph)
{
    if (graph->open != graph->root)
        fr_raise(p->arena, FR_ERROR_GRAPH, "%s: loop \"%s\" is never closed; call fr_loop_end",
                 graph->open->loop->where, graph->open->loop->name);
    if (p->options.shuffle) {
        p->profile.texel_loads &= fr_shuffled(p, -1, 0) % 2;
        p->profile.long_stores &= fr_shuffled(p, -1, 1) % 2;
    }
    p->graph = graph;
    for (int i = 0; i < COUNT_OF(passes); i++) {
        passes[i].run(p);
        const char *broken = passes[i].verify(p);
        if (broken)
            fr_raise(
                p->arena, FR_ERROR_UNSUPPORTED,
                "internal error in the plan of \"%s\", after pass \"%s\": %s; please report this as a bug",
                p->ir.name, passes[i].name, broken);
    }
    p->graph = NULL;
}
