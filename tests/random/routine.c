/* Random control flow. A routine is a tree of statements that stir a hash, and the hash steers them in turn,
 * so that neighbouring elements take different paths. It is drawn, written as GLSL and run in C here. */
#include "model.h"

typedef enum {
    STIR,
    TAKE, /* the kernel's first input */
    PUT_IN_TABLE,
    ADD_FROM_TABLE,
    RETURN,
    BREAK,
    CONTINUE,
    IF,
    SWITCH,
    CASE,
    /* Each loop has a counter, which is stirred in afterwards. */
    FOR_CONSTANT,
    FOR,
    WHILE, /* whose test has effects */
    DO_WHILE,
    ENDLESS,
} statement_kind;

struct statement {
    statement_kind kind;
    int id;
    uint32_t number; /* to stir in, a case's label, the odds of an `if`, or a loop's most turns */
    int shift;       /* of the bits of the hash that steer it */
    statement *body, *otherwise, *next;
};

enum { TABLE = 8, LABELS = 6, DEFAULT = LABELS };

typedef struct {
    int depth;
    bool in_loop, in_switch, may_take;
    int turns; /* of the loops around, multiplied */
} context;

static int drawn;

static statement *new_statement(statement_kind kind, int number)
{
    statement *s = scratch(sizeof *s);
    *s = (statement){kind, drawn++, (uint32_t)number, .shift = between(3, 24)};
    return s;
}

static statement *draw_list(context around);

static statement *draw_jump(context around)
{
    statement *s = new_statement(IF, between(2, 12));
    const bool breaks = (around.in_loop || around.in_switch) && chance(60);
    s->body = new_statement(breaks ? BREAK : around.in_loop && chance(60) ? CONTINUE : RETURN, 0);
    return s;
}

/* Often beyond the 80 levels that lavapipe can follow. Most elements go deep. */
static statement *draw_nest(context around)
{
    statement *inner = draw_jump(around);
    const bool chain = chance(50);
    for (int level = between(15, 95); level > 0; level--) {
        statement *s = new_statement(IF, 90);
        s->body = new_statement(STIR, level);
        s->otherwise = new_statement(STIR, 7);
        s->otherwise->next = inner;
        inner->next = chain ? NULL : new_statement(STIR, 1);
        inner = s;
    }
    return inner;
}

static statement *draw_switch(context around)
{
    statement *s = new_statement(SWITCH, 0), **last = &s->body;
    around.in_switch = true;
    const int first = between(0, DEFAULT);
    for (int i = 0, cases = between(1, 4); i < cases; i++, last = &(*last)->next) {
        *last = new_statement(CASE, (first + 3 * i) % (DEFAULT + 1));
        (*last)->body = draw_list(around);
        statement **end = &(*last)->body;
        while (*end)
            end = &(*end)->next;
        *end = chance(60) ? new_statement(BREAK, 0) : NULL;
    }
    return s;
}

static statement *draw_loop(context around)
{
    const bool long_one = around.turns == 1 && chance(15);
    statement *s = new_statement(between(FOR_CONSTANT, ENDLESS), long_one ? between(60, 110) : between(1, 5));
    around.in_loop = true;
    around.turns *= (int)s->number + 1;
    s->body = long_one ? new_statement(STIR, 5) : draw_list(around);
    if (long_one) {
        s->body->next = draw_jump(around);
        s->body->next->number = 50;
    }
    return s;
}

static statement *draw_statement(context around)
{
    if (++around.depth > 3 || chance(35)) {
        const statement_kind kind = between(STIR, ADD_FROM_TABLE);
        return new_statement(kind == TAKE && !around.may_take ? STIR : kind, between(1, 999));
    }
    if (chance(around.in_loop || around.in_switch ? 45 : 15))
        return draw_jump(around);
    if (chance(50))
        return draw_loop(around);
    if (chance(35))
        return draw_switch(around);
    if (around.depth == 1 && chance(20))
        return draw_nest(around);
    statement *s = new_statement(IF, between(2, 3));
    s->body = draw_list(around);
    s->otherwise = chance(50) ? draw_list(around) : NULL;
    return s;
}

static statement *draw_list(context around)
{
    statement *first = NULL;
    for (int i = between(1, around.depth ? 2 : 3); i > 0; i--) {
        statement *s = draw_statement(around);
        s->next = first;
        first = s;
    }
    return first;
}

const statement *draw_routine(bool may_take)
{
    drawn = 0;
    return draw_list((context){.may_take = may_take, .turns = 1});
}

static const char *write_list(const statement *s, const char *take);

static const char *write_loop(const statement *s, const char *body)
{
    const char *n = format("n%d", s->id), *turns = format("int((h >> %d) %% %uu)", s->shift, s->number + 1);
    const char *loop =
        s->kind == FOR_CONSTANT ? format("for (int i = 0; i < %u; i++) {\n%s = i;\n%s}", s->number, n, body)
        : s->kind == FOR        ? format("for (int end = %s; %s < end; %s++) {\n%s}", turns, n, n, body)
        : s->kind == WHILE ? format("%s = %s;\nwhile (%s-- > 0 && (h += 3u) != 1u) {\n%s}", n, turns, n, body)
        : s->kind == DO_WHILE
            ? format("%s = %s;\ndo {\n%s} while (--%s > 0);", n, turns, body, n)
            : format("%s = %s;\nfor (;;) {\nh += uint(%s);\nif (--%s < 0) break;\n%s}", n, turns, n, n, body);
    return format("int %s = 0;\n%s\nh = stir(h, uint(%s));\n", n, loop, n);
}

static const char *write_statement(const statement *s, const char *take)
{
    const char *body = write_list(s->body, take), *bits = format("(h >> %d)", s->shift);
    switch (s->kind) {
    case STIR:
        return format("h = stir(h, %uu);\n", s->number);
    case TAKE:
        return take;
    case PUT_IN_TABLE:
        return format("table[%s %% %du] = h;\n", bits, TABLE);
    case ADD_FROM_TABLE:
        return format("h += table[%s %% %du];\n", bits, TABLE);
    case RETURN:
        return "return h;\n";
    case BREAK:
        return "break;\n";
    case CONTINUE:
        return "continue;\n";
    case IF:
        return format("if (%s %% %uu == 0u) {\n%s}%s\n", bits, s->number, body,
                      s->otherwise ? format(" else {\n%s}", write_list(s->otherwise, take)) : "");
    case SWITCH:
        return format("switch (%s %% %du) {\n%s}\n", bits, LABELS, body);
    case CASE:
        return format("%s: {\n%s}\n", s->number == DEFAULT ? "default" : format("case %uu", s->number), body);
    default:
        return write_loop(s, body);
    }
}

static const char *write_list(const statement *s, const char *take)
{
    return s ? format("%s%s", write_statement(s, take), write_list(s->next, take)) : "";
}

const char *write_routine(const statement *first, const char *take)
{
    return format(
        "uint routine(uint h)\n{\nuint table[] = {1u, 2u, 3u, 4u, 5u, 6u, 7u, 8u};\n%sreturn ~h;\n}\n",
        write_list(first, take));
}

typedef struct {
    visit *visit;
    uint32_t table[TABLE];
} machine;

/* These return RETURN, BREAK or CONTINUE for a jump, and otherwise STIR. */
static statement_kind run_list(machine *it, const statement *s);

static bool starts_turn(const statement *s, uint32_t *hash, int turn, int end, int *n)
{
    switch (s->kind) {
    case FOR_CONSTANT:
        *n = turn < (int)s->number ? turn : *n;
        return turn < (int)s->number;
    case FOR:
        return (*n = turn) < end;
    case WHILE:
        return (*n)-- > 0 && (*hash += 3) != 1;
    case DO_WHILE:
        return !turn || --*n > 0;
    default:
        *hash += (uint32_t)*n;
        return --*n >= 0;
    }
}

static statement_kind run_loop(machine *it, const statement *s)
{
    const int end = (int)((it->visit->hash >> s->shift) % (s->number + 1));
    int n = end;
    for (int turn = 0; starts_turn(s, &it->visit->hash, turn, end, &n); turn++) {
        const statement_kind jump = run_list(it, s->body);
        if (jump == RETURN)
            return RETURN;
        if (jump == BREAK)
            break;
    }
    stir(it->visit, (uint32_t)n);
    return STIR;
}

static statement_kind run_switch(machine *it, const statement *cases, uint32_t selector)
{
    const statement *entry = NULL;
    for (const statement *c = cases; c; c = c->next)
        entry = c->number == selector || (c->number == DEFAULT && !entry) ? c : entry;
    const statement_kind jump = run_list(it, entry);
    return jump == BREAK ? STIR : jump;
}

static statement_kind run_statement(machine *it, const statement *s)
{
    const uint32_t bits = it->visit->hash >> s->shift;
    switch (s->kind) {
    case STIR:
        stir(it->visit, s->number);
        return STIR;
    case TAKE:
        take_first_tap(it->visit);
        return STIR;
    case PUT_IN_TABLE:
        it->table[bits % TABLE] = it->visit->hash;
        return STIR;
    case ADD_FROM_TABLE:
        it->visit->hash += it->table[bits % TABLE];
        return STIR;
    case IF:
        return run_list(it, bits % s->number ? s->otherwise : s->body);
    case SWITCH:
        return run_switch(it, s->body, bits % LABELS);
    case CASE:
        return run_list(it, s->body);
    default:
        return s->kind >= FOR_CONSTANT ? run_loop(it, s) : s->kind;
    }
}

static statement_kind run_list(machine *it, const statement *s)
{
    statement_kind jump = STIR;
    for (; s && jump == STIR; s = s->next)
        jump = run_statement(it, s);
    return jump;
}

void run_routine(const statement *first, visit *v)
{
    if (run_list(&(machine){v, {1, 2, 3, 4, 5, 6, 7, 8}}, first) != RETURN)
        v->hash = ~v->hash;
}
