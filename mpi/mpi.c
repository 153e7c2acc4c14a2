/* A team's callbacks in terms of MPI, whose own failures end the job. */
#include "base/error.h"

#include <freshet/mpi.h>
#include <stdio.h>
#include <stdlib.h>

/* The callbacks' `user` is the integer that stands for the communicator, which needs no memory. */
static MPI_Comm comm_of(void *user)
{
    return MPI_Comm_f2c((MPI_Fint)(intptr_t)user);
}

static void minimum(void *user, int64_t *numbers, size_t count)
{
    MPI_Allreduce(MPI_IN_PLACE, numbers, (int)count, MPI_INT64_T, MPI_MIN, comm_of(user));
}

static void broadcast(void *user, void *data, size_t bytes, int32_t root)
{
    MPI_Bcast(data, (int)bytes, MPI_BYTE, root, comm_of(user));
}

static void exchange(void *user, const fr_message *messages, size_t count)
{
    MPI_Comm comm = comm_of(user);
    MPI_Request *requests = calloc(count + 1, sizeof(MPI_Request));
    if (!requests) {
        MPI_Comm_call_errhandler(comm, MPI_ERR_NO_MEM);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const fr_message *m = &messages[i];
        if (m->incoming)
            MPI_Irecv(m->data, (int)m->bytes, MPI_BYTE, m->peer, 0, comm, &requests[i]);
        else
            MPI_Isend(m->data, (int)m->bytes, MPI_BYTE, m->peer, 0, comm, &requests[i]);
    }
    MPI_Waitall((int)count, requests, MPI_STATUSES_IGNORE);
    free(requests);
}

static void release(void *user)
{
    MPI_Comm comm = comm_of(user);
    MPI_Comm_free(&comm);
}

static fr_status check_communicator(MPI_Comm comm, fr_error *error)
{
    int started, ended;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    if (!started || ended)
        return fr_fail(error, FR_ERROR_ARGUMENT, "MPI is not running; call MPI_Init first");
    return comm == MPI_COMM_NULL ? fr_fail(error, FR_ERROR_ARGUMENT, "the communicator is null") : FR_OK;
}

/* Gives every rank the error of the first that has one. */
static fr_status agree(MPI_Comm comm, fr_status status, fr_error *cause, fr_error *error)
{
    int rank, ranks, first;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    MPI_Allreduce(status == FR_OK ? &ranks : &rank, &first, 1, MPI_INT, MPI_MIN, comm);
    if (first == ranks)
        return FR_OK;
    MPI_Bcast(cause, sizeof *cause, MPI_BYTE, first, comm);
    return fr_fail(error, cause->status, "rank %d: %s", first, cause->message);
}

typedef struct {
    fr_device_kind kind;
    int count;
} best_devices;

static void count_device(void *user, const fr_device_info *info)
{
    best_devices *best = user;
    best->kind = info->index ? best->kind : info->kind;
    best->count += info->kind == best->kind;
}

static fr_status open_device(int turn, const fr_device_desc *desc, fr_device **device, fr_error *error)
{
    fr_device_desc wanted;
    best_devices best = {0};
    char index[16];
    TRY(fr_copy_desc(&wanted, sizeof wanted, desc, "fr_device_desc", error));
    if (!wanted.select) {
        TRY(fr_list_devices(count_device, &best, error));
        snprintf(index, sizeof index, "%d", best.count ? turn % best.count : 0);
        wanted.select = index;
    }
    wanted.struct_size = sizeof wanted;
    return fr_device_create(&wanted, device, error);
}

fr_status fr_mpi_device_create(MPI_Comm comm, const fr_device_desc *desc, fr_device **device, fr_error *error)
{
    if (device)
        *device = NULL;
    TRY(check_communicator(comm, error));
    MPI_Comm machine;
    int turn;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &turn);
    MPI_Comm_free(&machine);
    fr_error cause = {0};
    const fr_status status = agree(comm, open_device(turn, desc, device, &cause), &cause, error);
    if (status != FR_OK && device) {
        fr_device_destroy(*device);
        *device = NULL;
    }
    return status;
}

fr_status fr_mpi_compile(MPI_Comm comm, fr_device *device, const fr_graph *graph, const fr_mpi_desc *desc,
                         fr_program **program, fr_error *error)
{
    if (program)
        *program = NULL;
    TRY(check_communicator(comm, error));
    fr_mpi_desc given;
    fr_error cause = {0};
    TRY(agree(comm, fr_copy_desc(&given, sizeof given, desc, "fr_mpi_desc", &cause), &cause, error));

    MPI_Comm own;
    MPI_Comm_dup(comm, &own);
    MPI_Comm_set_errhandler(own, MPI_ERRORS_ARE_FATAL);
    fr_team_desc *team =
        fr_team_desc(.whole = {given.whole.items, given.whole.count, given.whole.item_size},
                     .minimum = minimum, .broadcast = broadcast, .exchange = exchange, .release = release);
    team->user = (void *)(intptr_t)MPI_Comm_c2f(own); /* NOLINT(performance-no-int-to-ptr) */
    MPI_Comm_rank(own, &team->rank);
    MPI_Comm_size(own, &team->ranks);
    return fr_compile_team(device, graph, given.compile, team, program, error);
}
