/* Setting a matrix parameter, through the vector parameters that fr_matrix_param makes of its columns. */
#include <freshet/program.h>
#include <stdio.h>
#include <string.h>

static fr_status refuse(fr_error *error, const char *name, int size, const char *reason)
{
    if (error) {
        error->status = FR_ERROR_ARGUMENT;
        (void)snprintf(error->message, sizeof error->message,
                       "cannot set \"%.*s\" to a %d x %d matrix: %.1700s", FR_MAX_MATRIX_NAME,
                       name ? name : "", size, size, reason);
    }
    return FR_ERROR_ARGUMENT;
}

fr_status fr_set_matrix(fr_program *program, const char *name, const double *rows, int size, fr_error *error)
{
    if (!name || strlen(name) > FR_MAX_MATRIX_NAME)
        return refuse(error, name, size, "no matrix has that name");
    if (!rows || size < 2 || size > 4)
        return refuse(error, name, size, rows ? "the size must be 2, 3 or 4" : "its elements are NULL");
    /* A wrong name or size fails at the first column, and so changes nothing. */
    for (int i = 0; i < size; i++) {
        char column_name[FR_MAX_MATRIX_NAME + sizeof "[0]"];
        (void)snprintf(column_name, sizeof column_name, "%s[%c]", name, '0' + i);
        double column[4];
        for (int row = 0; row < size; row++)
            column[row] = rows[row * size + i];
        fr_error cause;
        const fr_status status = fr_set_vector(program, column_name, column, size, &cause);
        if (status == FR_ERROR_ARGUMENT)
            return refuse(error, name, size, cause.message);
        if (status != FR_OK) {
            if (error)
                *error = cause;
            return status;
        }
    }
    return FR_OK;
}
