/* How a verifier is written: a function that returns what is wrong, or NULL. */
#pragma once

#include "base/text.h"

/* `owner` is a plan or a script. */
#define REQUIRE(owner, condition, ...)                                                                       \
    do {                                                                                                     \
        if (!(condition))                                                                                    \
            return fr_format((owner)->arena, __VA_ARGS__);                                                   \
    } while (0)

/* Returns from the calling verifier if this one finds something. */
#define VERIFY(call)                                                                                         \
    do {                                                                                                     \
        const char *broken_ = (call);                                                                        \
        if (broken_)                                                                                         \
            return broken_;                                                                                  \
    } while (0)
