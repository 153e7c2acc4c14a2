/* The options and the parsing that the benchmark and the meter's cases have in common. */
#pragma once

#include <freshet/program.h>
#include <getopt.h>

/* Entries for getopt_long, which override the scheduler's choices. */
/* clang-format off */
#define OVERRIDE_OPTIONS \
    {"target", required_argument, NULL, 't'}, \
    {"block", required_argument, NULL, 'b'}, \
    {"walk", required_argument, NULL, 'w'}, \
    {"workgroup", required_argument, NULL, 'g'}, \
    {"steps", required_argument, NULL, 's'}, \
    {"tiling", required_argument, NULL, 'T'}
/* clang-format on */

/* Returns false if the option is not one of those. */
bool take_override(int option, const char *argument, fr_compile_desc *schedule);

/* Reads up to `most` numbers from 1 to 65535, with commas between them. */
void parse_numbers(const char *text, uint32_t *numbers, int most);
/* Returns the index of the name. */
int parse_name(const char *text, const char *const *names, int count, const char *expected);

/* Each program defines this, and the functions above call it when they refuse a text. */
_Noreturn void bad_usage(const char *expected, const char *given);
