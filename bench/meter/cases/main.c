/* Runs one case once for the meter, or lists them all as JSON.
 *
 *     run-case [--small] --list
 *     run-case [--small] [--explain] [--dump DIR] [OVERRIDE...] NAME
 */
#include "cases.h"

#include "bench/options.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const input_names[MOST_INPUTS] = {"a", "b", "c"};

static fr_compile_desc overrides = {.struct_size = sizeof overrides};
static bool small, explain;
static const char *dump;
static fr_error error;

static const case_size *size_of(const workload *w)
{
    return small ? &w->small : &w->size;
}

static int64_t cells_in(const workload *w)
{
    const fr_shape *shape = &size_of(w)->shape;
    int64_t cells = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        cells *= shape->size[axis];
    return cells;
}

static fr_type type_of(contents kind)
{
    return kind == FLOATS ? FR_F32 : kind == FLAGS ? FR_I32 : FR_U8;
}

static uint32_t random_24_bits(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 40);
}

static void fill(contents kind, void *data, int64_t cells)
{
    for (int64_t i = 0; i < cells; i++) {
        const uint32_t bits = random_24_bits();
        if (kind == FLOATS)
            ((float *)data)[i] = (float)bits / (1 << 24);
        else if (kind == FLAGS)
            ((int32_t *)data)[i] = bits % 100 ? 0 : 1 << (bits >> 20);
        else
            ((uint8_t *)data)[i] = (uint8_t)(kind == BYTES ? bits >> 16 : kind == BITS ? bits >> 23 : 7);
    }
}

static void check(fr_status status)
{
    if (status != FR_OK) {
        fprintf(stderr, "run-case: %s\n", error.message);
        exit(1);
    }
}

/* A device that has a log also names its pipelines, and the meter shows those names. */
static void print_log(void *user, const char *message)
{
    (void)user;
    fprintf(stderr, "run-case: %s\n", message);
}

static void write_inputs(const workload *w, fr_program *program)
{
    void *data = malloc((size_t)cells_in(w) * sizeof(float));
    if (!data) {
        perror("run-case");
        exit(1);
    }
    for (int i = 0; i < MOST_INPUTS && w->inputs[i]; i++) {
        fill(w->inputs[i], data, cells_in(w));
        const fr_array *array =
            FR_DESC(fr_array, .type = type_of(w->inputs[i]), .data = data, .shape = size_of(w)->shape);
        check(fr_write(program, input_names[i], array, &error));
    }
    free(data);
    if (size_of(w)->steps)
        check(fr_set(program, "steps", size_of(w)->steps, &error));
}

static void run(const workload *w)
{
    fr_graph *g = fr_graph_create(w->name);
    fr_value in[MOST_INPUTS];
    for (int i = 0; i < MOST_INPUTS && w->inputs[i]; i++)
        in[i] = fr_input(g, input_names[i], type_of(w->inputs[i]), (int)size_of(w)->shape.rank);
    fr_output(g, "result", w->build(g, in));

    /* A cache could hold a tuned schedule. */
    fr_device *device = NULL;
    fr_program *program = NULL;
    check(fr_device_create(fr_device_desc(.log = print_log, .cache_directory = ""), &device, &error));
    check(fr_compile(device, g, &overrides, &program, &error));
    write_inputs(w, program);
    check(fr_run(program, &error));
    if (explain) {
        const char *explanation;
        check(fr_program_explain(program, &explanation, &error));
        puts(explanation);
    }
    if (dump)
        check(fr_program_dump(program, dump, &error));

    fr_program_destroy(program);
    fr_device_destroy(device);
    fr_graph_destroy(g);
}

/* A line of JSON. A small case's only target is its ceiling. */
static void describe(const workload *w)
{
    const case_size *size = size_of(w);
    const case_targets t = small ? (case_targets){.vector = w->ceiling} : w->targets;
    printf("{\"name\": \"%s\", \"shape\": [", w->name);
    for (int axis = 0; axis < size->shape.rank; axis++)
        printf("%s%" PRId64, axis ? ", " : "", size->shape.size[axis]);
    printf("], \"steps\": %d, \"elements\": %" PRId64 ", \"least_bytes\": %.0f, ", size->steps,
           cells_in(w) * (size->steps ? size->steps
                          : w->terms  ? w->terms
                                      : 1),
           (double)cells_in(w) * (w->bytes + w->step_bytes * size->steps));
    printf("\"targets\": {\"vector\": %g, \"memory\": %g, \"dram_bytes\": %g, \"vector_over_float\": %g, "
           "\"load_coalescing\": %g, \"store_coalescing\": %g, \"RX6800\": %g, \"H100\": %g, \"dispatches\": "
           "%g}}\n",
           t.vector, t.memory, t.dram_bytes, t.vector_over_float, t.load_coalescing, t.store_coalescing,
           t.radeon, t.h100, t.dispatches);
}

void bad_usage(const char *expected, const char *given)
{
    fprintf(stderr, "run-case: expected %s, not \"%s\"\n", expected, given);
    exit(2);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"list", no_argument, NULL, 'l'},
        {"small", no_argument, NULL, 'S'},
        {"explain", no_argument, NULL, 'e'},
        {"dump", required_argument, NULL, 'D'},
        OVERRIDE_OPTIONS,
        {0},
    };
    bool lists = false;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        /* clang-format off */
        switch (option) {
        case 'l': lists = true; break;
        case 'S': small = true; break;
        case 'e': explain = true; break;
        case 'D': dump = optarg; break;
        default: if (!take_override(option, optarg, &overrides)) return 2;
        }
        /* clang-format on */
    }
    for (const workload *w = workloads; w->name; w++) {
        if (small && !w->ceiling)
            continue;
        if (lists) {
            describe(w);
        } else if (optind + 1 == argc && !strcmp(argv[optind], w->name)) {
            run(w);
            return 0;
        }
    }
    if (!lists)
        fputs("run-case: expected --list, or the name of a case\n", stderr);
    return lists ? 0 : 2;
}
