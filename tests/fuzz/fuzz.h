/* What each fuzz target defines, for libFuzzer or replay.c to call. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Aborts if the input breaks a rule, and otherwise returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
