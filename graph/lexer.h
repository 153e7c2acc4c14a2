/* The GLSL lexer, which serves to rename a kernel's own names and to refuse what it may not contain. */
#pragma once

#include "graph/ir.h"

typedef enum { TOKEN_NAME, TOKEN_NUMBER, TOKEN_SYMBOL, TOKEN_DIRECTIVE, TOKEN_END } token_kind;

/* The source string numbers that #line gives a kernel's texts. */
typedef enum { PART_LIBRARY, PART_HELPERS, PART_START, PART_BODY } kernel_part;

typedef struct {
    token_kind kind;
    const char *text;
    kernel_part part;
    int line;
    int partner;  /* of a bracket: the index of the other one, or of the end if there is none */
    bool private; /* a name that each instance of the kernel has its own version of */
    bool unroll;  /* a loop that the kernel's survey unrolled */
} token;

/* `items` ends with TOKEN_END, and may be read a few places beyond either end. */
typedef struct tokens {
    token *items;
    int count;
} tokens;

/* Skips comments, and follows #line. Any other directive is one token. */
tokens *fr_lex(arena *a, const char *glsl);
bool fr_is(const token *t, const char *spelling);
/* The index of the first `separator` or unmatched closing bracket from `at` on, outside brackets. */
int fr_skip_to(const tokens *list, int at, const char *separator);

/* A kernel's three texts as one, in which the body is fr_body() and the start is fr_start(). */
const char *fr_kernel_source(arena *a, const kernel *k);

/* Why `name` cannot be an input or an output, or NULL. */
const char *fr_name_fault(const char *name);
bool fr_is_reserved(const char *name);
bool fr_is_built_in(const char *name);
/* Whether `t` is the name in a call of a function, and whether in a declaration of one. */
bool fr_is_call(const token *t);
bool fr_declares_function(const token *t);
/* The arguments or the parameters in the brackets after the name at `at`. */
int fr_count_arguments(const tokens *list, int at);

/* ---- scope.c ---- */

/* Marks the private names in a stage's tokens, and rejects what a kernel may not contain. */
void fr_find_private_names(arena *a, const node *stage);
/* Raises FR_ERROR_KERNEL, showing the user's line. `remedy` may be NULL. */
_Noreturn void fr_kernel_error(arena *a, const node *stage, kernel_part part, int line, const char *fault,
                               const char *remedy);
