/* One program over several ranks, each with a device of its own. freshet/mpi.h, in libfreshet-mpi, makes a
 * team of an MPI communicator; these callbacks can make one of anything else.
 *
 * Inputs are split along their slowest axis, one position of which is a layer. Each rank gives as many layers
 * as it likes, and they follow those of the rank before it. A computed value is split in the same proportions
 * if the size of its slowest axis is derived from the inputs'. Any other value, such as a sum, is complete on
 * every rank. Kernels see the positions and sizes of the whole value, and not of their rank's part. */
#ifndef FRESHET_TEAM_H
#define FRESHET_TEAM_H

#include <freshet/program.h>

typedef struct fr_message {
    void *data;
    uint64_t bytes; /* less than 2^31 */
    int32_t peer;
    uint32_t incoming;
} fr_message;

#define FR_WHOLE(...) .whole = FR_LIST(fr_name, __VA_ARGS__)
typedef const char *fr_name;

typedef struct fr_team_desc {
    uint64_t struct_size;
    int32_t rank;
    int32_t ranks;
    FR_LIST_OF(fr_name) whole; /* the inputs that are not split, besides those that have no axes */
    void *user;
    /* All ranks call these in the same order. Each returns when it is done. There is no way to report a
     * failure, so one that fails must terminate every rank. */
    void (*minimum)(void *user, int64_t *numbers, size_t count); /* replaces each by its least on any rank */
    void (*broadcast)(void *user, void *data, size_t bytes, int32_t root);
    void (*exchange)(void *user, const fr_message *messages, size_t count); /* in order for each peer */
    void (*release)(void *user); /* if not NULL: when the program is destroyed, or could not be made */
} fr_team_desc;
#define fr_team_desc(...) FR_DESC(fr_team_desc, __VA_ARGS__)

/* Like fr_compile. It refuses a node that needs more of a split value than a halo: a gather, a scatter, a
 * sort, a compaction, a raw shader, or a wrap or a transposition of the slowest axis.
 *
 * Every rank calls this, fr_run and fr_program_destroy, with the same graph and parameters. If a call fails
 * on one, it fails on all with that one's message. fr_bind, fr_write, fr_read and fr_output_shape deal with
 * the rank's own part. fr_submit, fr_record and fr_tune are refused. */
FR_API fr_status fr_compile_team(fr_device *device, const fr_graph *graph, const fr_compile_desc *desc,
                                 const fr_team_desc *team, fr_program **program, fr_error *error);

/* After a run: the layer at which this rank's part of an output or a state starts, and the layers in all. */
FR_API fr_status fr_output_part(fr_program *program, const char *name, int64_t *first, int64_t *layers,
                                fr_error *error);

#endif
