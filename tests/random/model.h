/* A random graph in two forms, built side by side: the library's, and nodes that plain C evaluates.
 *
 * Kernels hash all that they read into each output, so one wrong read shows. Floats are multiples of a
 * small power of two, so they too are the same under every schedule, and may feed narrowing and indices. */
#pragma once

#include "draw.h"

enum { MAX_VALUES = 400, MAX_READS = 3, MAX_RESULTS = 3, MAX_TAPS = 4, MAX_STATES = 3, INPUT_SHAPES = 2 };

typedef enum { FIXED, MAY_BE_EMPTY, ON_DEVICE } length_kind;

typedef struct value {
    fr_value handle;
    fr_type type;
    int rank;
    const struct value *family; /* values of one family have the same shape in every run */
    length_kind length;
    bool hidden; /* later nodes do not pick it */
    bool used;
    bool modest;  /* small enough for interpolation to be exact */
    bool inexact; /* depends on rounding, so it is only an output */
    const char *source_name, *output_name;
    grid data;
} value;

/* A kernel's result is (hash % count) * step + first, in quarters if it is a float. */
typedef struct range {
    uint32_t count; /* 0 means all that the type holds, and more if it is narrow, to make it saturate */
    int first, step;
} range;
#define ANY_RANGE ((range){0})
/* Float sums of these are exact in any order. */
#define SMALL_RANGE ((range){33, -16, 1})

typedef enum { LITERAL, THROUGH_HELPER, IN_LOOP, FROM_DATA, MAPPED } read_style;

typedef struct reading {
    value *source;
    fr_operand operand;
    read_style style; /* a gather is FROM_DATA, MAPPED, or else near fr_pos */
    bool guarded;     /* skipped for half of the hashes */
    int tap_count;
    int taps[MAX_TAPS][FR_MAX_RANK];
    axis_map maps[FR_MAX_RANK]; /* MAPPED: the position that the taps are added to */
} reading;

typedef struct result {
    fr_type type;
    range range;
    bool sparse; /* left as it starts for half of the hashes */
    bool inexact;
} result;

typedef enum { MAP, SWEEP, RAW } kernel_form;

typedef struct statement statement;

typedef struct kernel {
    kernel_form form;
    value *like;
    uint32_t factor;
    int spelling; /* bits that choose between ways to write the same GLSL */
    bool hashes_position;
    const statement *routine; /* control flow that follows the reads, or NULL */
    int axis;
    bool reverse, starts; /* of a sweep */
    int read_count, result_count;
    reading reads[MAX_READS];
    result results[MAX_RESULTS];
} kernel;

typedef struct node {
    void (*evaluate)(const struct node *);
    const struct node *next; /* after a loop, this skips its body */
    value *in[2 * MAX_STATES + 2], *out[2 * MAX_STATES + 3];
    value *sizes[FR_MAX_RANK];
    struct {
        value *scale, *offset, *divisor;
        int along;
        fr_border border;
    } maps[FR_MAX_RANK];
    kernel kernel;
    fr_op op;
    fr_axes axes;
    int count, least, most;
    bool flag;
    double fill;
    uint64_t seed;
} node;

typedef struct model {
    uint64_t dice;
    bool everything; /* all kinds of node, and not only kernels and counted loops */
    bool resamples;
    bool doubles;
    int depth; /* of open loops */
    int value_count, node_count;
    value values[MAX_VALUES];
    node nodes[MAX_VALUES];
    value *inputs[INPUT_SHAPES];
    /* Of the present run. */
    fr_shape shapes[INPUT_SHAPES];
    uint64_t run_seed;
} model;
extern model m;

/* model.c */
int between(int least, int most);
bool chance(int percent);
fr_type random_type(void);
fr_border random_border(void);
double random_fill(void);
node *add_node(void (*evaluate)(const node *));
/* For a node that has to follow the nodes that were added while it was drawn. */
node *add_drafted_node(void (*evaluate)(const node *), const node *draft);
/* The value has the shape of `like`, or if that is NULL starts a family. */
value *add_value(fr_value handle, const value *like);
fr_value use(value *source);
typedef bool (*filter)(const value *candidate, const value *other);
bool same_shape(const value *candidate, const value *other);
bool has_axes(const value *candidate, const value *other);
bool is_single(const value *candidate, const value *other);
/* One of the values that pass, most often a recent one, or NULL. */
value *pick(filter passes, const value *other);
void evaluate_nodes(const node *first, const node *end);
void add_sources(void);
value *add_integer(int number);
/* An extent from `least` to `most`: a constant, or a parameter that changes from run to run. */
value *add_small_extent(int least, int most);
int64_t integer_in(const value *extent);

/* kernel.c and glsl.c */
kernel random_kernel(value *like);
value *add_kernel(const kernel *recipe);
/* A random kernel whose first result is as asked. */
value *add_kernel_for(value *like, fr_type type, range numbers);
void add_twin_kernel(void);
/* A random kernel whose first input is a gather of a few elements around where `maps` point. */
void add_mapped_gather(value *like, value *source, const axis_map *maps);
const char *helpers_of(const kernel *recipe);
const char *body_of(const kernel *recipe);
const char *result_name(int i);

/* evaluate.c */
/* One element's evaluation. */
typedef struct visit {
    const kernel *recipe;
    place here;
    uint32_t hash;
} visit;
void stir(visit *v, uint32_t word);
/* Hashes the first input, which is a point or a stencil, at its first offset. */
void take_first_tap(visit *v);
range range_of(const result *out);
void evaluate_kernel(const node *self);

/* routine.c */
const statement *draw_routine(bool may_take);
/* The GLSL of `uint routine(uint h)`. `take` is a statement that does what take_first_tap does. */
const char *write_routine(const statement *first, const char *take);
void run_routine(const statement *first, visit *v);

/* floats.c */
void add_float_graph(void);

/* front.c */
void add_front_graph(void);

/* loop.c */
/* Places in a loop node's `in` and `out`. Its `sizes` are the count, and the value whose shape it collects.
 * With its `flag` it stops at a fixed point. */
enum { INITIAL = 0, NEXT = MAX_STATES, STOP = 2 * MAX_STATES, WATCHED };
enum { STATE = 0, RESULT = MAX_STATES, INDEX = 2 * MAX_STATES, STEPS, COLLECTED };
void evaluate_loop(const node *self);
/* Ends the loop of that node, and hides the values from the first on. */
void end_loop(node *self, fr_loop loop, int first_value);
void add_loop(void);
void add_stage(void);

/* view.c and collective.c */
void add_view(void);
void add_resampling(void);
void add_collective(void);
