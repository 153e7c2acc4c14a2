/* The shaders of probes.glsl, and what each must give. */
#pragma once

#include "bench.h"

enum {
    INSTRUCTIONS_A_TURN = 128,
    SHARED_LOADS_A_TURN = 16,
    QUADS_A_TURN = 4,
    WORDS_A_TURN = 4,
    LINE_WORDS = 32
};

/* One dispatch. Its first five words are the push constants. */
typedef struct {
    uint32_t turns, one, mask, stride, start;
    uint32_t workgroup, groups;
} probe_job;

typedef struct {
    const char *function;
    uint32_t (*answer)(const probe_job *job, uint32_t invocation); /* after at least one turn */
} probe;

extern const probe float_probe, integer_probe, product_probe, exponential_probe, shared_word_probe,
    shared_quad_probe, barrier_probe, load_probe, spaced_probe, chase_probe;

pipeline *new_probe(const probe *kind, uint32_t workgroup);
/* The word at an index of the buffer that the probes load from. */
uint32_t probed_word(uint32_t index);
