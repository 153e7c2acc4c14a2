/* libfreshet-mpi: a program over the ranks of an MPI communicator. freshet/team.h says how data is split. */
#ifndef FRESHET_MPI_H
#define FRESHET_MPI_H

#include <freshet/team.h>
#include <mpi.h>

/* Every rank of `comm` calls these, between MPI_Init and MPI_Finalize. A failure on one is returned on all.
 */

/* Like fr_device_create. Unless `desc` selects one, the ranks of a machine take its best devices in turn. */
FR_API fr_status fr_mpi_device_create(MPI_Comm comm, const fr_device_desc *desc, fr_device **device,
                                      fr_error *error);

typedef struct fr_mpi_desc {
    uint64_t struct_size;
    const fr_compile_desc *compile; /* may be NULL */
    FR_LIST_OF(fr_name) whole;      /* as in fr_team_desc: FR_WHOLE("weights") */
} fr_mpi_desc;
#define fr_mpi_desc(...) FR_DESC(fr_mpi_desc, __VA_ARGS__)

/* fr_compile_team on a duplicate of `comm`. `desc` may be NULL. Destroy the program before MPI_Finalize. */
FR_API fr_status fr_mpi_compile(MPI_Comm comm, fr_device *device, const fr_graph *graph,
                                const fr_mpi_desc *desc, fr_program **program, fr_error *error);

#endif
