/* Finds the dispatches whose shaders are the same but for names and marked numbers, and gives them one. */
#include "scheduler/codegen/codegen.h"

#include "graph/lexer.h"

#include <stdlib.h>
#include <string.h>

static const char mark[] = "FR_NUMBER(";

/* A shader's text taken apart. */
typedef struct {
    const char *shape; /* without comments and marked numbers, and with our own names numbered in order */
    LIST(const char) numbers; /* where each marked number starts in the text */
} pattern;

typedef LIST(const char) name_list;

static int number_name(arena *a, name_list *names, const char *name, size_t length)
{
    FOR_EACH (known, *names)
        if (!strncmp(known, name, length) && !fr_is_name_char(known[length]))
            return (int)(known_at - names->items);
    PUSH(a, *names, name);
    return names->count - 1;
}

static pattern *find_pattern(arena *a, const char *glsl)
{
    pattern *found = NEW_ARRAY(a, pattern, 1);
    text shape = {.arena = a};
    name_list names = {0};
    const char *copied = glsl;
    for (const char *c = glsl; *c;) {
        size_t length = 0;
        while (fr_is_name_char(c[length]))
            length++;
        const bool comment = !strncmp(c, "//", 2), ours = length && fr_is_reserved(c);
        const bool marked = length && !strncmp(c, mark, strlen(mark)) && fr_is_digit(c[strlen(mark)]);
        length = comment ? strcspn(c, "\n") : marked ? strcspn(c, ")") : MAX(length, (size_t)1);
        if (marked)
            PUSH(a, found->numbers, c + strlen(mark));
        if (comment || marked || ours) {
            fr_append(&shape, "%.*s@%d ", (int)(c - copied), copied,
                      ours ? number_name(a, &names, c, length) : -1);
            copied = c + length;
        }
        c += length;
    }
    fr_append(&shape, "%s", copied);
    found->shape = shape.chars;
    return found;
}

/* A quick test, which spares most shaders being taken apart. */
static bool may_share(const layout *a, const layout *b)
{
    bool alike = a->members.count == b->members.count && a->bindings.count == b->bindings.count;
    for (int i = 0; alike && i < a->members.count; i++)
        alike = a->members.items[i]->stage->kernel == b->members.items[i]->stage->kernel;
    for (int i = 0; alike && i < a->bindings.count; i++)
        alike = a->bindings.items[i]->use == b->bindings.items[i]->use &&
                a->bindings.items[i]->unit == b->bindings.items[i]->unit;
    return alike;
}

typedef struct {
    arena *scratch;
    const plan *plan;
    dispatch_code *codes;
    pattern **patterns; /* by dispatch, once needed */
    int *sharers;       /* the dispatches that share the present shader, its owner first */
    int sharer_count;
} sharing;

static const pattern *pattern_of(const sharing *s, int dispatch)
{
    if (!s->patterns[dispatch])
        s->patterns[dispatch] = find_pattern(s->scratch, s->codes[dispatch].glsl);
    return s->patterns[dispatch];
}

static int32_t number_at(const sharing *s, int sharer, int nth)
{
    return (int32_t)strtol(pattern_of(s, s->sharers[sharer])->numbers.items[nth], NULL, 10);
}

/* The argument that holds the sharers' numbers at a place: a new one if need be, or -1 if they are all equal.
 * Returns MOST_ARGUMENTS if there is no room for it. */
static int find_argument(const sharing *s, int nth)
{
    dispatch_code *owner = &s->codes[s->sharers[0]];
    for (int argument = -1; argument < owner->argument_count; argument++) {
        bool same = true;
        for (int i = 0; same && i < s->sharer_count; i++)
            same = number_at(s, i, nth) ==
                   (argument < 0 ? number_at(s, 0, nth) : s->codes[s->sharers[i]].arguments[argument]);
        if (same)
            return argument;
    }
    const int added = owner->argument_count;
    for (int i = 0; i < s->sharer_count && added < MOST_ARGUMENTS; i++) {
        s->codes[s->sharers[i]].arguments[added] = number_at(s, i, nth);
        s->codes[s->sharers[i]].argument_count = added + 1;
    }
    return added;
}

/* The owner's text with arguments in place of the numbers that differ, or NULL if there are too many. */
static const char *with_arguments(const sharing *s)
{
    const dispatch_code *owner = &s->codes[s->sharers[0]];
    const pattern *own = pattern_of(s, s->sharers[0]);
    const char *version_end = strchr(owner->glsl, '\n'), *copied = version_end;
    text rest = {.arena = s->scratch};
    for (int nth = 0; nth < own->numbers.count; nth++) {
        const int argument = find_argument(s, nth);
        if (argument == MOST_ARGUMENTS)
            return NULL;
        if (argument < 0)
            continue;
        const char *number = own->numbers.items[nth];
        fr_append(&rest, "%.*sfr_launch.arguments[%d]", (int)(number - copied), copied, argument);
        copied = strchr(number, ')');
    }
    return !owner->argument_count ? owner->glsl
                                  : fr_format(s->plan->arena, "%.*s\n#define FR_ARGUMENTS %d%s%s",
                                              (int)(version_end - owner->glsl), owner->glsl,
                                              owner->argument_count, rest.chars, copied);
}

static void share(sharing *s, int owner)
{
    const plan *p = s->plan;
    s->sharers[0] = owner;
    s->sharer_count = 1;
    for (int other = owner + 1; other < p->shaders.count; other++)
        if (s->codes[other].owner == other &&
            may_share(p->shaders.items[owner]->layout, p->shaders.items[other]->layout) &&
            !strcmp(pattern_of(s, owner)->shape, pattern_of(s, other)->shape))
            s->sharers[s->sharer_count++] = other;
    const char *glsl = s->sharer_count > 1 ? with_arguments(s) : NULL;
    for (int i = 0; i < s->sharer_count; i++) {
        dispatch_code *code = &s->codes[s->sharers[i]];
        code->argument_count = glsl ? code->argument_count : 0;
        code->owner = glsl ? owner : code->owner;
        code->glsl = glsl ? glsl : code->glsl;
    }
}

dispatch_code *fr_emit_shared_shaders(arena *scratch, const plan *p, fault_list *faults)
{
    const int count = p->shaders.count;
    dispatch_code *codes = NEW_ARRAY(p->arena, dispatch_code, count);
    FOR_EACH (g, p->shaders) {
        fr_arena_free(scratch);
        codes[g->id].owner = g->id;
        codes[g->id].glsl = fr_copy_text(p->arena, fr_emit_shader(scratch, p, g, NULL, faults));
    }
    sharing s = {scratch, p, codes, NEW_ARRAY(scratch, pattern *, count), NEW_ARRAY(scratch, int, count), 0};
    for (int id = 0; id < count; id++)
        if (codes[id].owner == id)
            share(&s, id);
    return codes;
}
