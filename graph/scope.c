/* A kernel's file scope: which names are its own, and what it may not contain. */
#include "graph/lexer.h"

#include <string.h>

/* Compilers recurse over brackets and expressions, so these limits bound the stack in base/stack.c. */
enum { DEEPEST_BRACKETS = 200, LONGEST_EXPRESSION = 16384, MOST_TOKENS = 1 << 19 };

typedef struct {
    arena *arena;
    const node *stage;
    tokens *list;
    LIST(const char) names;
} scope;

/* The line with that number, or the last that is not blank if the text ends first. */
static const char *find_line(const char *glsl, int *line)
{
    int reached = 1;
    for (const char *end; reached < *line && (end = strchr(glsl, '\n')) && end[strspn(end, " \r\n")];
         reached++)
        glsl = end + 1;
    *line = reached;
    return glsl + strspn(glsl, " \t");
}

void fr_kernel_error(arena *a, const node *stage, kernel_part part, int line, const char *fault,
                     const char *remedy)
{
    const kernel *k = stage->kernel;
    const char *glsl = find_line(part == PART_HELPERS ? k->helpers
                                 : part == PART_START ? k->start
                                                      : k->body,
                                 &line);
    const char *place = part == PART_HELPERS ? " (in its helpers)"
                        : part == PART_START ? " (in its start)"
                                             : "";
    fr_raise(a, FR_ERROR_KERNEL, "%s: kernel \"%s\" %s%s\n%5d | %.*s%s%s", stage->where, stage->name, fault,
             place, line, (int)MIN(strcspn(glsl, "\r\n"), (size_t)600), glsl, remedy ? "\n        " : "",
             remedy ? remedy : "");
}

static _Noreturn void refuse(const scope *s, const token *t, const char *fault, const char *remedy)
{
    fr_kernel_error(s->arena, s->stage, t->part, t->line, fr_format(s->arena, "%s `%s`", fault, t->text),
                    remedy);
}

static bool is_declared(const scope *s, const char *name)
{
    FOR_EACH (declared, s->names)
        if (!strcmp(declared, name))
            return true;
    return false;
}

static void declare(scope *s, const token *t)
{
    if (t->kind != TOKEN_NAME)
        return;
    if (fr_name_fault(t->text) && !strcmp(fr_name_fault(t->text), "is a GLSL keyword"))
        refuse(s, t, "declares the keyword", "choose another name");
    PUSH(s->arena, s->names, t->text);
}

/* Declares the names in the file-scope declaration at `at`, and returns where the next one starts. */
static int read_declaration(scope *s, int at)
{
    const token *t = s->list->items;
    bool constant = false;
    for (int i = at; i < s->list->count; i++) {
        constant |= fr_is(&t[i], "const");
        /* Only a declared name follows a type, which ends in a name, an array size or a struct's brace. */
        const bool after_type =
            i > at && (t[i - 1].kind == TOKEN_NAME || fr_is_one_of(t[i - 1].text, " ] } , "));
        const bool variable = t[i].kind == TOKEN_NAME && after_type &&
                              fr_is_one_of(t[i + 1].text, " = , ; [ ") &&
                              !fr_is_one_of(t[i - 1].text, " const shared precise highp mediump lowp ");
        if (fr_is(&t[i], "precision"))
            return fr_skip_to(s->list, i, ";") + 1;
        if (fr_is(&t[i], "struct")) {
            declare(s, &t[i + 1]);
        } else if (variable) {
            if (!constant && !s->stage->kernel->raw)
                refuse(s, &t[i], "has the mutable global", "make it const, or pass it as an argument");
            declare(s, &t[i]);
        } else if (fr_is(&t[i], "=")) {
            i = MIN(fr_skip_to(s->list, i, ","), fr_skip_to(s->list, i, ";")) - 1;
        } else if (fr_is(&t[i], "(") && i > at) {
            declare(s, &t[i - 1]);
            const int after = t[i].partner + 1;
            return fr_is(&t[after], "{") ? t[after].partner + 1 : after;
        } else if (fr_is(&t[i], "[") || fr_is(&t[i], "{")) {
            i = t[i].partner;
        } else if (fr_is(&t[i], ";") || t[i].kind == TOKEN_DIRECTIVE) {
            return i + 1;
        }
    }
    return s->list->count;
}

static bool is_provided(const char *name)
{
    return fr_is_one_of(name, " fr_pos fr_size fr_body fr_start fr_report fr_swept ") ||
           !strncmp(name, "fr_sizeof_", 10);
}

/* Whether `t` names the start or the body, and a brace of the user's ends that function early. */
static bool is_cut_short(const scope *s, const token *t)
{
    if (!fr_is_one_of(t->text, " fr_start fr_body ") || !fr_is(t + 3, "{"))
        return false;
    const token *after = &s->list->items[t[3].partner + 1];
    return after->kind != TOKEN_END && !fr_is(after + 1, "fr_body");
}

static void check_token(const scope *s, const token *t)
{
    const kernel *k = s->stage->kernel;
    if (t->kind == TOKEN_DIRECTIVE && t->part != PART_LIBRARY && strncmp(t->text, "#pragma", 7) != 0)
        refuse(s, t, "uses the directive", "kernels are plain GLSL 4.50");
    if (t->kind != TOKEN_NAME || fr_is(t - 1, "."))
        return;
    if (is_cut_short(s, t))
        refuse(s, &s->list->items[t[3].partner], "has an unmatched", "functions belong in `helpers`");
    if (fr_is_one_of(t->text, " layout uniform buffer "))
        refuse(s, t, "declares a binding with", "declare it in FR_INPUTS or FR_OUTPUTS");
    if (fr_is_reserved(t->text) && !k->trusted && !is_provided(t->text) && strncmp(t->text, "fr_to_", 6) != 0)
        refuse(s, t, "uses the reserved name", "names that start with fr_ belong to the library");
    if (k->raw) {
        if (fr_is(t, "fr_pos"))
            refuse(s, t, "is a raw shader, and so has no", "use gl_GlobalInvocationID");
    } else if (!strncmp(t->text, "gl_", 3)) {
        refuse(s, t, "uses", "use fr_pos and fr_size, or write a shader with fr_raw");
    } else if (fr_is_one_of(t->text, " shared barrier groupMemoryBarrier ") ||
               !strncmp(t->text, "memoryBarrier", 13)) {
        refuse(s, t, "uses", "a kernel is a pure function; fr_raw allows shared memory and barriers");
    }
}

static void check_depth(const scope *s)
{
    if (s->list->count > MOST_TOKENS)
        fr_raise(s->arena, FR_ERROR_LIMIT,
                 "%s: kernel \"%s\" is too long: its macros expand to more than %d tokens", s->stage->where,
                 s->stage->name, MOST_TOKENS);
    int depth = 0, length = 0;
    for (const token *t = s->list->items; t->kind != TOKEN_END; t++) {
        depth += fr_is_one_of(t->text, " ( [ { ") - (depth && fr_is_one_of(t->text, " ) ] } "));
        length = fr_is_one_of(t->text, " , ; { } ") ? 0 : length + 1;
        /* The braces around the start and the body are not the user's. */
        if (depth - (t->part >= PART_START) > DEEPEST_BRACKETS || length > LONGEST_EXPRESSION)
            fr_raise(s->arena, FR_ERROR_LIMIT,
                     "%s: kernel \"%s\" is too intricate at line %d: brackets nest at most %d deep, and an "
                     "expression has at most %d tokens",
                     s->stage->where, s->stage->name, t->line, DEEPEST_BRACKETS, LONGEST_EXPRESSION);
    }
}

/* A struct's members keep their names, since a name after a dot does. Their types and sizes do not. */
static void spare_members(token *t, int brace)
{
    bool typed = false;
    for (int i = brace + 1; i < t[brace].partner; i++) {
        if (fr_is(&t[i], "["))
            i = t[i].partner;
        else if (fr_is(&t[i], ";"))
            typed = false;
        else if (typed)
            t[i].private = false;
        else
            typed = !fr_is_one_of(t[i].text, " highp mediump lowp ");
    }
}

void fr_find_private_names(arena *a, const node *stage)
{
    scope s = {.arena = a, .stage = stage, .list = stage->kernel->tokens};
    token *t = s.list->items;
    check_depth(&s);
    for (int i = 0; i < s.list->count; i++)
        check_token(&s, &t[i]);

    FOR_EACH (in, stage->inputs)
        PUSH(a, s.names, in->name);
    FOR_EACH (out, stage->outputs)
        PUSH(a, s.names, out->name);
    for (int at = 0; at < s.list->count;)
        at = read_declaration(&s, at);

    for (int i = 0; i < s.list->count; i++)
        t[i].private = t[i].kind == TOKEN_NAME && !fr_is(&t[i - 1], ".") &&
                       (is_provided(t[i].text) || is_declared(&s, t[i].text));
    for (int i = 0; i < s.list->count; i++)
        if (fr_is(&t[i], "{") && (fr_is(&t[i - 1], "struct") || fr_is(&t[i - 2], "struct")))
            spare_members(t, i);
}
