/* A compiled peer's side of the conversation that peer.c describes, for planes of floats. C and CUDA. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

enum { MODE_ARGUMENT = 1, CASE_ARGUMENT, WIDTH_ARGUMENT, HEIGHT_ARGUMENT };

static inline void require(int is_well, const char *problem)
{
    if (!is_well) {
        fprintf(stderr, "%s\n", problem);
        exit(1);
    }
}

#ifdef __CUDACC__
static inline void must(cudaError_t status)
{
    require(status == cudaSuccess, cudaGetErrorString(status));
}
#endif

static inline float parameter(char **argv, const char *name)
{
    const size_t length = strlen(name);
    while (*argv && (strncmp(*argv, name, length) != 0 || (*argv)[length] != '='))
        argv++;
    require(*argv != NULL, "a parameter is missing");
    return strtof(*argv + length + 1, NULL);
}

static inline float *new_plane(size_t bytes)
{
    float *plane = (float *)calloc(bytes, 1);
    require(plane != NULL, "out of memory");
    return plane;
}

static inline float *receive_plane(size_t bytes)
{
    float *plane = new_plane(bytes);
    require(recv(0, plane, bytes, MSG_WAITALL) == (ssize_t)bytes, "an input is cut short");
    return plane;
}

static inline double milliseconds(void (*run)(void))
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    run();
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (double)(end.tv_sec - start.tv_sec) * 1e3 + (double)(end.tv_nsec - start.tv_nsec) * 1e-6;
}

static inline void serve(const float *result, size_t bytes, void (*run)(void))
{
    send(0, result, bytes, 0);
    for (char request; recv(0, &request, 1, 0) == 1;) {
        const double time = milliseconds(run);
        send(0, &time, sizeof time, 0);
    }
}
