/* Parses options' arguments, and the overrides of the scheduler's choices. */
#include "options.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

void parse_numbers(const char *text, uint32_t *numbers, int most)
{
    const char *rest = text;
    for (int i = 0; i < most; i++) {
        char *end;
        const long number = strtol(rest, &end, 10);
        if (number < 1 || number > UINT16_MAX)
            break;
        numbers[i] = (uint32_t)number;
        if (!*end)
            return;
        if (*end != ',')
            break;
        rest = end + 1;
    }
    bad_usage(most == 1 ? "a number from 1 to 65535" : "a number from 1 to 65535 for each axis", text);
}

int parse_name(const char *text, const char *const *names, int count, const char *expected)
{
    for (int i = 0; i < count; i++)
        if (!strcmp(names[i], text))
            return i;
    bad_usage(expected, text);
}

bool take_override(int option, const char *argument, fr_compile_desc *schedule)
{
    static const char *const targets[] = {
        [FR_TARGET_DEVICE] = "device",
        [FR_TARGET_CPU] = "cpu",
        [FR_TARGET_GPU] = "gpu",
        [FR_TARGET_INTEGRATED_GPU] = "integrated",
        [FR_TARGET_MINIMAL_GPU] = "minimal",
    };
    /* clang-format off */
    switch (option) {
    case 't': schedule->target = parse_name(argument, targets, COUNT_OF(targets), "a target"); break;
    case 'b': parse_numbers(argument, schedule->block, 3); break;
    case 'w': parse_numbers(argument, &schedule->walk, 1); break;
    case 'g': parse_numbers(argument, schedule->workgroup, 2); break;
    case 's': parse_numbers(argument, &schedule->steps_per_dispatch, 1); break;
    case 'T': parse_numbers(argument, &schedule->tiling, 1); break;
    default: return false;
    }
    /* clang-format on */
    return true;
}
