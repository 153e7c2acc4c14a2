#!/bin/sh
# Runs a command on so many of Open MPI's ranks, all on this machine and talking through its memory.
# usage: on_ranks.sh RANKS COMMAND...
set -eu
ranks=$1
shift
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
# Containers forbid one process to read another's memory, and may have fewer cores than ranks.
export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_mpi_yield_when_idle=1
# Open MPI keeps memory after MPI_Finalize.
export ASAN_OPTIONS="${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0"
exec mpirun -n "$ranks" --host "localhost:$ranks" --oversubscribe --bind-to none "$@"
