/* The benchmark's command line, and its walk over the cases. */
#include "bench.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bench_settings settings;
fr_error error;

#define CASE(name) {#name, &name##_case},
static const struct {
    const char *name;
    const bench_case *body;
} cases[] = {CASES};

static const char usage[] =
    "usage: bench [OPTION...] [CASE...]\n"
    "Checks results, times contestants in turn and compares them with targets. A missed target is\n"
    "reported; a wrong result is a failure.\n\n"
    "  --device N|NAME    the device, by default the best\n"
    "  --yardsticks DIR   where harris.comp and pmlseg.comp are, to race against\n"
    "  --json FILE        save every time and target\n"
    "  --rounds N         time each contestant N times; by default 5 or more, for 2 seconds or more\n"
    "  --quick            leave out the slow, naive schedules\n"
    "  --explain          print each program's plan, and its time by shader\n"
    "  --dump DIR         write each program's plan and shaders into DIR/CASE-N/\n\n"
    "Overrides of the scheduler's choices:\n"
    "  --target cpu|gpu   --block X[,Y[,Z]]   --walk N   --workgroup X[,Y]   --steps N\n\n"
    "Cases, by default all:\n";

void die(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fprintf(stderr, "bench: %s%s", settings.case_name ? settings.case_name : "",
            settings.case_name ? ": " : "");
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    exit(1);
}

static _Noreturn void bad_usage(const char *problem, const char *given)
{
    fprintf(stderr, "bench: %s, not \"%s\"; see --help\n", problem, given);
    exit(2);
}

static void parse_numbers(const char *text, uint32_t *numbers, int most)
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
    bad_usage(most == 1 ? "expected a number from 1 to 65535"
                        : "expected a number from 1 to 65535 for each axis, with commas between",
              text);
}

static void parse_options(int argc, char **argv, const char **select, const char **json)
{
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'}, {"yardsticks", required_argument, NULL, 'y'},
        {"json", required_argument, NULL, 'j'},   {"rounds", required_argument, NULL, 'r'},
        {"quick", no_argument, NULL, 'q'},        {"explain", no_argument, NULL, 'e'},
        {"dump", required_argument, NULL, 'D'},   {"target", required_argument, NULL, 't'},
        {"block", required_argument, NULL, 'b'},  {"walk", required_argument, NULL, 'w'},
        {"steps", required_argument, NULL, 's'},  {"workgroup", required_argument, NULL, 'g'},
        {"help", no_argument, NULL, 'h'},         {0},
    };
    fr_compile_desc *schedule = &settings.schedule;
    fr_desc_init(schedule, sizeof *schedule);
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'd':
            *select = optarg;
            break;
        case 'y':
            settings.yardsticks = optarg;
            break;
        case 'j':
            *json = optarg;
            break;
        case 'r':
            parse_numbers(optarg, &settings.rounds, 1);
            break;
        case 'q':
            settings.quick = true;
            break;
        case 'e':
            settings.explain = true;
            schedule->flags |= FR_TIMED;
            break;
        case 'D':
            settings.dump = optarg;
            break;
        case 't':
            if (strcmp(optarg, "cpu") != 0 && strcmp(optarg, "gpu") != 0)
                bad_usage("the target is cpu or gpu", optarg);
            schedule->target = *optarg == 'c' ? FR_TARGET_CPU : FR_TARGET_GPU;
            break;
        case 'b':
            parse_numbers(optarg, schedule->block, 3);
            break;
        case 'w':
            parse_numbers(optarg, &schedule->walk, 1);
            break;
        case 's':
            parse_numbers(optarg, &schedule->steps_per_dispatch, 1);
            break;
        case 'g':
            parse_numbers(optarg, schedule->workgroup, 2);
            break;
        case 'h':
            fputs(usage, stdout);
            for (int i = 0; i < COUNT_OF(cases); i++)
                printf("  %-10s %s\n", cases[i].name, cases[i].body->summary);
            exit(0);
        default:
            exit(2);
        }
    }
}

static int find_case(const char *name)
{
    for (int i = 0; i < COUNT_OF(cases); i++)
        if (!strcmp(cases[i].name, name))
            return i;
    bad_usage("expected the name of a case", name);
}

int main(int argc, char **argv)
{
    const char *select = NULL, *json = NULL;
    parse_options(argc, argv, &select, &json);
    bool named[COUNT_OF(cases)] = {0};
    for (int i = optind; i < argc; i++)
        named[find_case(argv[i])] = true;

    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    MUST(fr_device_create(fr_device_desc(.select = select), &settings.device, &error));
    const fr_device_info *info = fr_device_get_info(settings.device);
    printf("Freshet %s on %s, %s\n", fr_version(), info->name, info->driver);
    for (int i = 0; i < COUNT_OF(cases); i++) {
        if (optind < argc && !named[i])
            continue;
        printf("\n%s: %s\n", cases[i].name, cases[i].body->summary);
        settings.case_name = cases[i].name;
        cases[i].body->run();
        release_fixtures();
    }
    settings.case_name = NULL;
    finish_report(json);
    fr_device_destroy(settings.device);
    return 0;
}
