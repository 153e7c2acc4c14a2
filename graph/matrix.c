/* Matrix parameters. A matrix is not a value: each of its columns is a vector parameter, named "m[0]" and so
 * on, and a kernel that takes the matrix reads the columns and starts by putting them together. */
#include "graph/builder.h"

#include <string.h>

/* Set in the index of a matrix's handle, which is then beyond that of any value. */
enum { MATRIX_HANDLE = 1 << 30 };

const matrix *fr_find_matrix(const fr_graph *graph, fr_value handle)
{
    const uint32_t index = (uint32_t)handle.id ^ MATRIX_HANDLE;
    const bool ours = handle.id >> 32 == graph->tag && index < (uint32_t)graph->matrices.count;
    return ours ? graph->matrices.items[index] : NULL;
}

static fr_value add_matrix(fr_graph *graph, const char *name, fr_type scalar, int size)
{
    arena *a = &graph->arena;
    matrix *m = NEW(a, matrix, .name = fr_copy_text(a, name), .size = size);
    for (int i = 0; i < size; i++)
        m->columns[i] = fr_add_param(graph, fr_format(a, "%s[%d]", name, i), FR_VEC(scalar, size));
    PUSH(a, graph->matrices, m);
    return (fr_value){(uint64_t)graph->tag << 32 | MATRIX_HANDLE | (uint32_t)(graph->matrices.count - 1)};
}

fr_value fr_matrix_param_at(const char *where, fr_graph *graph, const char *name, fr_type scalar, int size)
{
    BUILD(graph, where, NO_VALUE);
    const ir *g = &graph->ir;
    fr_check_port_name(graph, name);
    if (strlen(name) > FR_MAX_MATRIX_NAME)
        fr_reject(g, "a matrix's name has at most %d bytes", FR_MAX_MATRIX_NAME);
    if (scalar != FR_F32 && scalar != FR_F64)
        fr_reject(g, "matrix \"%s\" must be FR_F32 or FR_F64, not %s", name, fr_type_name(scalar));
    if (size < 2 || size > LARGEST_MATRIX)
        fr_reject(g, "matrix \"%s\" must have 2, 3 or 4 rows and columns, not %d", name, size);
    return add_matrix(graph, name, scalar, size);
}

const char *fr_column_name(arena *a, const char *operand, int column)
{
    return fr_format(a, "%sColumn%d", operand, column);
}

/* The declaration shares the text's first line, so that errors keep the user's line numbers. A directive
 * cannot share a line. */
static const char *declare_in(arena *a, const char *declaration, const char *glsl)
{
    return fr_format(a, "%s%c%s", declaration, glsl[strspn(glsl, " \t")] == '#' ? '\n' : ' ', glsl);
}

void fr_read_matrix(ir *g, node *stage, const char *name, const matrix *m)
{
    arena *a = g->arena;
    text columns = {.arena = a};
    for (int i = 0; i < m->size; i++) {
        const input *in = fr_add_input(g, stage, fr_column_name(a, name, i), m->columns[i], FR_POINT);
        fr_join(&columns, ", ", "%s", in->name);
    }
    const char *type = fr_format(a, "%smat%d", FR_SCALAR(m->columns[0]->type) == FR_F64 ? "d" : "", m->size);
    const char *declaration = fr_format(a, "%s %s = %s(%s);", type, name, type, columns.chars);
    kernel *k = stage->kernel;
    k->body = declare_in(a, declaration, k->body);
    if (*k->start)
        k->start = declare_in(a, declaration, k->start);
}
