/* What a kernel costs and how it reads, judged from its tokens. Every loop sets `loops` or `unrolls`. The
 * other findings only guide the schedule: a wrong guess is slow, and never a wrong answer. */
#include "graph/lexer.h"

#include <stdlib.h>
#include <string.h>

enum {
    ASSUMED_TRIPS = 16,
    TRANSCENDENTAL_OPS = 12,
    DIVISION_OPS = 4,
};

typedef struct {
    double ops;
    bool loops;
    usage *uses;
} tally;

/* A name whose meaning is known when compiling. */
typedef struct {
    const char *name;
    bool has_number; /* otherwise an unrolled counter or a helper's parameter */
    bool parameter;
    long number;
    tally *function;
} known;

typedef struct {
    arena *arena;
    const node *stage;
    const tokens *list;
    token *t;
    LIST(known) known;
    int longest_unroll;
} analysis;

static const known *look_up(const analysis *an, const token *t)
{
    FOR_EACH_BACK (k, an->known)
        if (k->name && fr_is(t, k->name))
            return k;
    return NULL;
}

static known *learn(analysis *an, known fact)
{
    PUSH(an->arena, an->known, CLONE(an->arena, &fact));
    return an->known.items[an->known.count - 1];
}

/* Evaluates [at, end) if it is sums and products of small integer constants. */
static bool constant(const analysis *an, int at, int end, long *number)
{
    const long largest = 1L << 20;
    long sum = 0, product = 1;
    for (bool operand = true; at < end; at++) {
        const token *t = &an->t[at];
        const known *k = look_up(an, t);
        long factor = k ? k->number : 0;
        char *rest = NULL;
        if (fr_is(t, "+") || fr_is(t, "-")) {
            sum += operand ? 0 : product;
            product = (operand ? product : 1) * (fr_is(t, "-") ? -1 : 1);
        } else if (fr_is(t, "(")) {
            if (t->partner >= end || !constant(an, at + 1, t->partner, &factor))
                return false;
            at = t->partner;
        } else if (t->kind == TOKEN_NUMBER) {
            factor = strtol(t->text, &rest, 0);
        } else if (!fr_is(t, "*") && !(k && k->has_number)) {
            return false;
        }
        operand = fr_is_one_of(t->text, " + - * ");
        if ((rest && *rest && *rest != 'u') || labs(factor) > largest || labs(product) > largest)
            return false;
        product *= operand ? 1 : factor;
    }
    *number = sum + product;
    return labs(*number) <= largest;
}

static int statement_end(const analysis *an, int at)
{
    const token *t = &an->t[at];
    if (fr_is(t, "{"))
        return t->partner;
    if (fr_is_one_of(t->text, " for while if switch ") && fr_is(t + 1, "(") &&
        t[1].partner < an->list->count) {
        const int end = statement_end(an, t[1].partner + 1);
        return fr_is(t, "if") && fr_is(&an->t[end + 1], "else") ? statement_end(an, end + 2) : end;
    }
    return fr_skip_to(an->list, at, ";");
}

static bool is_changed(const analysis *an, const char *name, int at, int end)
{
    for (const token *t = &an->t[at]; t < &an->t[end]; t++)
        if (fr_is(t, name) && (fr_is_one_of(t[1].text, " = += -= *= /= %= <<= >>= &= |= ^= ++ -- ") ||
                               fr_is_one_of(t[-1].text, " ++ -- ")))
            return true;
    return false;
}

/* The trips of `for (int i = A; i < B; i++)` and its like, with its body ending at `end`; or -1. */
static long trip_count(const analysis *an, int at, int end)
{
    const token *t = an->t, *counter = &t[at + 3];
    if (!fr_is_one_of(t[at + 2].text, " int uint ") || !fr_is(counter + 1, "="))
        return -1;
    const int test = fr_skip_to(an->list, at + 2, ";") + 1, close = t[at + 1].partner;
    const int advance = fr_skip_to(an->list, test, ";") + 1;
    const token *op = fr_is(&t[advance], counter->text) ? &t[advance + 1] : &t[advance];
    const bool up = fr_is_one_of(t[test + 1].text, " < <= ");
    long first, bound, stride = 1;
    if (!fr_is(&t[test], counter->text) || !fr_is_one_of(t[test + 1].text, " < <= > >= ") ||
        !constant(an, at + 5, test - 1, &first) || !constant(an, test + 2, advance - 1, &bound) ||
        !is_changed(an, counter->text, advance, close) || is_changed(an, counter->text, close, end) ||
        !(fr_is(op, up ? "++" : "--") ||
          (fr_is(op, up ? "+=" : "-=") && constant(an, advance + 2, close, &stride) && stride > 0)))
        return -1;
    const long span = (up ? bound - first : first - bound) + (t[test + 1].text[1] == '=');
    return span > 0 ? CEIL_DIV(span, stride) : 0;
}

static tally *new_tally(const analysis *an)
{
    return NEW(an->arena, tally, .uses = NEW_ARRAY(an->arena, usage, an->stage->inputs.count));
}

static void add_tally(const analysis *an, tally *to, const tally *from, double times)
{
    to->ops += from->ops * times;
    to->loops |= from->loops;
    for (int i = 0; i < an->stage->inputs.count; i++) {
        to->uses[i].taps += from->uses[i].taps * times;
        to->uses[i].dynamic |= from->uses[i].dynamic;
        to->uses[i].passed |= from->uses[i].passed;
    }
}

static void check_offsets(const analysis *an, const input *in, int open)
{
    bool beyond = false;
    text call = {.arena = an->arena}, reach = {.arena = an->arena};
    for (int axis = 0, at = open + 1; axis < in->source->shape.rank && at < an->t[open].partner; axis++) {
        const int end = fr_skip_to(an->list, at, ",");
        long offset;
        beyond |= constant(an, at, end, &offset) && (offset < in->lo[axis] || offset > in->hi[axis]);
        fr_join(&call, ", ", "%s", "");
        for (; at < end; at++)
            fr_append(&call, "%s", an->t[at].text);
        fr_join(&reach, " x ", "%d..%d", in->lo[axis], in->hi[axis]);
        at++;
    }
    if (beyond)
        fr_kernel_error(an->arena, an->stage, an->t[open].part, an->t[open].line,
                        fr_format(an->arena, "reads %s(%s), beyond its declared reach of %s", in->name,
                                  call.chars, reach.chars),
                        fr_format(an->arena, "widen the reach in fr_stencil(\"%s\", ...)", in->name));
}

static usage judge_arguments(const analysis *an, int open)
{
    usage use = {0};
    for (const token *t = &an->t[open]; t < &an->t[an->t[open].partner]; t++) {
        if (t->kind != TOKEN_NAME || fr_is(t - 1, "."))
            continue;
        const known *k = look_up(an, t);
        use.dynamic |= !k && (!fr_name_fault(t->text) || fr_is_reserved(t->text));
        use.passed |= k && (k->parameter || k->function);
    }
    return use;
}

/* Returns where to go on counting: arithmetic on a known offset costs nothing. */
static int count_call(const analysis *an, int at, tally *sum)
{
    const token *t = &an->t[at];
    const known *k = look_up(an, t);
    const usage arguments = judge_arguments(an, at + 1);
    if (k && k->function) {
        add_tally(an, sum, k->function, 1);
        return at;
    }
    for (int i = 0; i < an->stage->inputs.count; i++) {
        const input *in = an->stage->inputs.items[i];
        if (!fr_is(t, in->name))
            continue;
        if (in->access == FR_STENCIL)
            check_offsets(an, in, at + 1);
        sum->uses[i].taps += in->access == FR_LINEAR ? 1 << in->source->shape.rank : 1;
        sum->uses[i].dynamic |= arguments.dynamic;
        sum->uses[i].passed |= arguments.passed;
        return arguments.dynamic || arguments.passed ? at : t[1].partner;
    }
    const bool slow =
        fr_is_one_of(t->text, " exp exp2 log log2 pow sin cos tan asin acos atan sinh cosh tanh ");
    sum->ops += slow ? TRANSCENDENTAL_OPS : 1;
    return at;
}

/* Whether a loop is worth unrolling: it is not marked otherwise, and has at most one jump, under one
 * condition. */
static bool is_plain(const analysis *an, int at, int end)
{
    int jumps = 0, conditions = 0;
    for (const token *t = &an->t[at]; t < &an->t[end]; t++) {
        jumps += fr_is_one_of(t->text, " break continue return ");
        conditions += fr_is(t, "if");
    }
    const bool marked = at >= 3 && fr_is(&an->t[at - 1], "]") && !fr_is(&an->t[at - 3], "unroll");
    return !marked && (!jumps || (jumps == 1 && conditions == 1));
}

static void count(analysis *an, int at, int end, tally *sum);

/* Returns where the loop at `at` ends. */
static int count_loop(analysis *an, int at, tally *sum)
{
    token *t = &an->t[at];
    const int end = statement_end(an, at), body = t[1].partner + 1;
    const long most = fr_is(t, "for") ? trip_count(an, at, end) : -1;
    const long trips = is_plain(an, at, end) ? most : -1;
    known *counter = learn(an, (known){.name = trips < 0 ? NULL : t[3].text});
    tally *inner = new_tally(an);
    count(an, trips < 0 ? at + 2 : body, end, inner);
    counter->name = NULL;

    /* A loop with jumps may end long before its bound. Only the innermost of a nest is assumed to repeat,
     * since a product of guesses could refuse a stage as too long. */
    const bool bounded = trips >= 0 || (most >= 0 && most <= ASSUMED_TRIPS);
    const long assumed = inner->loops ? 1 : ASSUMED_TRIPS;
    t->unroll = trips >= 0 && !inner->loops && (inner->ops + 1) * (double)trips <= an->longest_unroll;
    inner->loops |= !t->unroll;
    an->stage->kernel->unrolls |= t->unroll;
    an->stage->kernel->open_ended |= !bounded && !an->stage->kernel->brief;
    add_tally(an, sum, inner, (double)(bounded ? most : assumed));
    return end;
}

static void learn_constant(analysis *an, int name)
{
    known fact = {.name = an->t[name].text};
    const int end = MIN(fr_skip_to(an->list, name, ","), fr_skip_to(an->list, name, ";"));
    fact.has_number = constant(an, name + 2, end, &fact.number);
    learn(an, fact);
}

static void count(analysis *an, int at, int end, tally *sum)
{
    const int outer = an->known.count;
    for (end = MIN(end, an->list->count); at < end; at++) {
        const token *t = &an->t[at];
        if (fr_is_one_of(t->text, " for while ") && fr_is(t + 1, "(")) {
            at = count_loop(an, at, sum);
        } else if (fr_is(t, "{")) {
            count(an, at + 1, t->partner, sum);
            at = t->partner;
        } else if (t->kind == TOKEN_NAME && fr_is(t + 1, "(")) {
            at = count_call(an, at, sum);
        } else if (t->kind == TOKEN_NAME && fr_is(t - 2, "const") && fr_is(t + 1, "=")) {
            learn_constant(an, at);
        } else if (t->kind == TOKEN_NAME && fr_is_one_of(t[-1].text, " int uint ") && look_up(an, t)) {
            learn(an, (known){.name = t->text}); /* a variable hides the constant */
        } else if (t->kind == TOKEN_SYMBOL && strchr("+-*/%<>&|^?", t->text[0])) {
            const bool sign = fr_is_one_of(t[-1].text, " ( , ");
            sum->ops += strchr("/%", t->text[0]) ? DIVISION_OPS : !sign;
        }
    }
    for (int i = outer; i < an->known.count; i++)
        an->known.items[i]->name = NULL;
}

static tally *count_function(analysis *an, int open)
{
    const int close = an->t[open].partner, outer = an->known.count;
    for (int i = open + 1; i < close; i++)
        if (fr_is_one_of(an->t[i + 1].text, " , ) "))
            learn(an, (known){.name = an->t[i].text, .parameter = true});
    tally *sum = new_tally(an);
    count(an, close + 2, an->t[close + 1].partner, sum);
    for (int i = outer; i < an->known.count; i++)
        an->known.items[i]->name = NULL;
    return sum;
}

void fr_analyse_kernel(arena *a, const node *stage, int longest_unroll)
{
    kernel *k = stage->kernel;
    analysis an = {.arena = a,
                   .stage = stage,
                   .list = k->tokens,
                   .t = k->tokens->items,
                   .longest_unroll = longest_unroll};
    tally *total = new_tally(&an);
    for (int at = 0; at < an.list->count; at++) {
        const token *t = &an.t[at];
        if (t->kind == TOKEN_NAME && fr_is(t + 1, "(") && fr_is(&an.t[t[1].partner + 1], "{")) {
            tally *function = count_function(&an, at + 1);
            learn(&an, (known){.name = t->text, .function = function});
            total->loops |= function->loops;
            if (fr_is(t, "fr_body"))
                add_tally(&an, total, function, 1);
            at = an.t[t[1].partner + 1].partner;
        } else if (t->kind == TOKEN_NAME && fr_is(t + 1, "=")) {
            learn_constant(&an, at);
        }
    }
    k->ops = total->ops + 1;
    k->loops = total->loops;
    k->uses = total->uses;
    for (int i = 0; i < stage->inputs.count; i++) {
        if (stage->inputs.items[i]->access == FR_POINT)
            k->uses[i].taps = 1;
        else
            k->uses[i].dynamic |= k->loops;
    }
}
