/* The meter's workloads: each one's graph, size and targets. */
#include "cases.h"
#include "graphs.h"

#include "median.glsl.h"

/* ---- Graphs ---- `steps` is a parameter, as in the benchmark, and only counted loops have one. */

static fr_value harris(fr_graph *g, const fr_value *in)
{
    return fr_harris(g, fr_grey_planes(g, in[0], in[1], in[2], NULL), fr_float(g, 0.04));
}

static fr_value spread_until(fr_graph *g, const fr_value *in, fr_value until)
{
    return fr_spread(g, in[0], in[1],
                     fr_diffusion_desc(.steps = fr_param(g, "steps", FR_U32), .kappa = fr_float(g, 0.316),
                                       .low = fr_float(g, 0.02), .high = fr_float(g, 0.98), .until = until));
}

static fr_value spread(fr_graph *g, const fr_value *in)
{
    return spread_until(g, in, (fr_value){0});
}

/* The condition is tested at every step, and never holds. */
static fr_value until(fr_graph *g, const fr_value *in)
{
    return spread_until(g, in, fr_float(g, 1e-9));
}

static fr_value denoise(fr_graph *g, const fr_value *in)
{
    return fr_smooth(g, in[0],
                     fr_diffusion_desc(.steps = fr_param(g, "steps", FR_U32), .kappa = fr_float(g, 0.5)));
}

static fr_value box(fr_graph *g, const fr_value *in)
{
    return fr_convert(g, fr_box(g, in[0], fr_int(g, 11)), FR_U8);
}

static fr_value gaussian(fr_graph *g, const fr_value *in)
{
    return fr_gaussian(g, in[0], 2, 0);
}

static fr_value sum(fr_graph *g, const fr_value *in)
{
    return fr_reduce(g, in[0], NULL);
}

static fr_value scan(fr_graph *g, const fr_value *in)
{
    return fr_scan(g, in[0], fr_fold_desc(.op = FR_SUM));
}

static fr_value rows(fr_graph *g, const fr_value *in)
{
    return fr_reduce(g, in[0], fr_fold_desc(.axes = FR_AXIS_X));
}

static fr_value columns(fr_graph *g, const fr_value *in)
{
    return fr_reduce(g, in[0], fr_fold_desc(.axes = FR_AXIS_Y));
}

static fr_value argmax(fr_graph *g, const fr_value *in)
{
    return fr_reduce(g, in[0], fr_fold_desc(.op = FR_ARGMAX));
}

static fr_value integral(fr_graph *g, const fr_value *in)
{
    return fr_scan(g, scan(g, in), fr_fold_desc(.axes = FR_AXIS_Y));
}

/* y = a * y + b, as a scan of functions, whose composition does not commute. */
static fr_value recurrence(fr_graph *g, const fr_value *in)
{
    const fr_value steps =
        fr_formula(g, FR_VEC(FR_F32, 2), "vec2(a, b)", fr_point("a", in[0]), fr_point("b", in[1]));
    const fr_value all =
        fr_scan(g, steps, fr_fold_desc(.combine = "a.x * b.x, a.y * b.x + b.y", .identity = "1, 0"));
    return fr_formula(g, FR_F32, "f.y", fr_point("f", all));
}

static fr_value decay(fr_graph *g, const fr_value *in)
{
    fr_value v = in[0];
    for (fr_axes along = FR_AXIS_X; along <= FR_AXIS_Y; along <<= 1)
        v = fr_sweep(g, fr_sweep_desc(.along = along),
                     fr_kernel_desc(.name = "decay", FR_INPUTS(fr_point("x", v)),
                                    FR_OUTPUTS(fr_out("y", FR_F32)), .glsl = "y = mix(y, x, 0.1);"));
    return v;
}

static fr_value wide_box(fr_graph *g, const fr_value *in)
{
    return fr_convert(g, fr_box(g, in[0], fr_int(g, 50)), fr_type_of(g, in[0]));
}

static fr_value erode(fr_graph *g, const fr_value *in)
{
    return fr_erode(g, in[0], fr_int(g, 11));
}

static fr_value top_k(fr_graph *g, const fr_value *in)
{
    return fr_top_k(g, fr_int(g, 1000), in[0]);
}

static fr_value corners(fr_graph *g, const fr_value *in)
{
    const corner_settings settings = {.taps = 5, .sigma = 1, .k = 0.04, .max_corners = 500};
    return find_corners(g, fr_grey(g, in[0], NULL), &settings).positions;
}

static fr_value stereo(fr_graph *g, const fr_value *in)
{
    return match_blocks(g, fr_grey(g, in[0], NULL), fr_grey(g, in[1], NULL), 4, fr_int(g, 0),
                        fr_param(g, "steps", FR_I32));
}

static fr_value compact(fr_graph *g, const fr_value *in)
{
    const fr_value keep = fr_formula(g, FR_U8, "x < 0.5", fr_point("x", in[0]));
    fr_value kept = {0};
    fr_compact(g, fr_compact_desc(.keep = keep, FR_PAYLOADS({in[0], &kept})));
    return kept;
}

static fr_value sort(fr_graph *g, const fr_value *in)
{
    return fr_sort(g, fr_sort_desc(.key = in[0]));
}

static fr_value histogram(fr_graph *g, const fr_value *in)
{
    return fr_histogram(g, in[0], fr_int(g, 256));
}

static fr_value transpose(fr_graph *g, const fr_value *in)
{
    return fr_transpose(g, in[0], 0, 1);
}

/* Sums a(z, y) * b(x, z) over z. */
static fr_value sgemm(fr_graph *g, const fr_value *in)
{
    const fr_value n = fr_size_of(g, in[0], 1);
    const fr_value a =
        fr_view(g, in[0], fr_view_desc(.size = {n, n, n}, FR_AXES({.along = FR_Z}, {.along = FR_Y})));
    return fr_reduce(g, fr_multiply(g, a, fr_broadcast(g, in[1], 1, n)), fr_fold_desc(.axes = FR_Z));
}

static fr_value map(fr_graph *g, const fr_value *in)
{
    return fr_formula(g, FR_F32, "2.0 * x", fr_point("x", in[0]));
}

static fr_value varconv(fr_graph *g, const fr_value *in)
{
    const varying_kernel kernel = default_varying_kernel();
    const exposure out =
        convolve_varying(g, (exposure){.image = in[0], .mask = in[1], .variance = in[2]}, &kernel, NULL);
    fr_output(g, "mask", out.mask);
    fr_output(g, "variance", out.variance);
    return out.image;
}

static fr_value unsharp(fr_graph *g, const fr_value *in)
{
    return fr_formula(g, FR_F32, "I + 1.5 * (I - soft)", fr_point("I", in[0]),
                      fr_point("soft", fr_gaussian(g, in[0], 1.5, 7)));
}

static fr_loop begin_steps(fr_graph *g)
{
    return fr_loop_begin(g, fr_loop_desc(.count = fr_param(g, "steps", FR_U32)));
}

static fr_value jacobi(fr_graph *g, const fr_value *in)
{
    const fr_loop loop = begin_steps(g);
    const fr_value u = fr_loop_state(g, loop, in[0]);
    fr_loop_next(g, u,
                 fr_formula(g, FR_F32, "0.25 * (f + u(-1, 0) + u(1, 0) + u(0, -1) + u(0, 1))",
                            fr_with_fill(fr_stencil("u", u, 1, 1), 0), fr_point("f", in[0])));
    fr_loop_end(g, loop);
    return fr_loop_result(g, u);
}

/* The random speeds are scaled to where the scheme is stable. */
static fr_value wave(fr_graph *g, const fr_value *in)
{
    const fr_value place = fr_formula(g, FR_VEC(FR_I32, 2), "ivec2(at)", fr_point("at", fr_int(g, 100)));
    const wave_setup setup = {.speed = fr_formula(g, FR_F32, "0.7 * c", fr_point("c", in[0])),
                              .source = place,
                              .receiver = place,
                              .period = fr_float(g, 8),
                              .steps = fr_param(g, "steps", FR_U32)};
    return propagate_wave(g, &setup).field;
}

static fr_value life(fr_graph *g, const fr_value *in)
{
    const fr_loop loop = begin_steps(g);
    const fr_value cells = fr_loop_state(g, loop, in[0]);
    const fr_value next = fr_map(
        g, fr_kernel_desc(.name = "life", FR_INPUTS(fr_with_border(fr_stencil("a", cells, 1, 1), FR_WRAP)),
                          FR_OUTPUTS(fr_out("o", FR_U8)),
                          .glsl = "uint n = a(-1, -1) + a(0, -1) + a(1, -1) + a(-1, 0) + a(1, 0) +\n"
                                  "         a(-1, 1) + a(0, 1) + a(1, 1);\n"
                                  "o = uint((n | a(0, 0)) == 3u);"));
    fr_loop_next(g, cells, next);
    fr_loop_end(g, loop);
    return fr_loop_result(g, cells);
}

static fr_value median(fr_graph *g, const fr_value *in)
{
    return fr_map(g, fr_kernel_desc(.name = "median", FR_INPUTS(fr_stencil("a", in[0], 2, 2)),
                                    FR_OUTPUTS(fr_out("o", FR_U8)), .glsl = median_glsl,
                                    .helpers = "void order(inout uint p, inout uint q)\n"
                                               "{ uint least = min(p, q); q = max(p, q); p = least; }"));
}

static fr_value pyramid(fr_graph *g, const fr_value *in)
{
    const fr_value coarse = fr_pyramid_down(g, in[0], FR_AXIS_X | FR_AXIS_Y);
    return fr_pyramid_up(g, coarse, FR_AXIS_X | FR_AXIS_Y, in[0]);
}

/* The thresholds are about one and two deviations of the slope of the smoothed noise. */
static fr_value canny(fr_graph *g, const fr_value *in)
{
    return canny_edges(g, fr_gaussian(g, in[0], 2, 0), fr_float(g, 0.015), fr_float(g, 0.03));
}

/* ---- Cases ---- A loop's least bytes are those of four steps a pass, or two in a volume. */

/* clang-format off */
const workload workloads[] = {
    {"harris", harris, {FLOATS, FLOATS, FLOATS}, {{2, {1536, 2560}}}, .bytes = 16,
     .targets = {.vector = 75, .h100 = 0.85},
     .small = {{2, {1536, 512}}}, .ceiling = 56},
    {"pmlseg", spread, {FLOATS, FLOATS}, {{2, {2048, 2048}}, .steps = 48}, .step_bytes = 12.0 / 4,
     .targets = {.vector = 26, .radeon = 0.75, .h100 = 0.75},
     .small = {{2, {1024, 512}}, .steps = 8}, .ceiling = 26},
    {"volume", spread, {FLOATS, FLOATS}, {{3, {256, 256, 256}}, .steps = 12}, .step_bytes = 12.0 / 2,
     .targets = {.vector = 50, .dram_bytes = 8}},
    {"denoise", denoise, {FLOATS}, {{2, {1920, 1080}}, .steps = 20}, .step_bytes = 8.0 / 4,
     .targets = {.vector = 40}},
    {"until", until, {FLOATS, FLOATS}, {{2, {2048, 2048}}, .steps = 24}, .step_bytes = 12.0 / 4,
     .targets = {.dram_bytes = 5, .dispatches = 36}},
    {"box", box, {BYTES}, {{2, {2048, 2048}}}, .bytes = 2,
     .targets = {.radeon = 0.35, .h100 = 0.2}},
    {"wide_box", wide_box, {BYTES}, {{2, {2048, 2048}}}, .bytes = 2},
    {"float_box", wide_box, {FLOATS}, {{2, {2048, 2048}}}, .bytes = 8},
    {"erode", erode, {BYTES}, {{2, {2048, 2048}}}, .bytes = 2},
    {"gaussian", gaussian, {FLOATS}, {{2, {1920, 1080}}}, .bytes = 8,
     .targets = {.vector = 70, .h100 = 0.6},
     .small = {{2, {1920, 512}}}, .ceiling = 50},
    {"sum", sum, {FLOATS}, {{1, {1 << 24}}}, .bytes = 4,
     .targets = {.load_coalescing = 0.95, .h100 = 0.8},
     .small = {{1, {1 << 20}}}, .ceiling = 16},
    {"rows", rows, {FLOATS}, {{2, {4096, 4096}}}, .bytes = 4},
    {"short_rows", rows, {FLOATS}, {{2, {64, 1 << 18}}}, .bytes = 4},
    {"columns", columns, {FLOATS}, {{2, {4096, 4096}}}, .bytes = 4},
    {"thin_columns", columns, {FLOATS}, {{2, {4, 1 << 22}}}, .bytes = 4},
    {"argmax", argmax, {FLOATS}, {{2, {4096, 4096}}}, .bytes = 4},
    {"scan", scan, {FLOATS}, {{1, {1 << 24}}}, .bytes = 8,
     .targets = {.load_coalescing = 0.95, .store_coalescing = 0.95, .h100 = 0.55}},
    {"integral", integral, {FLOATS}, {{2, {4096, 4096}}}, .bytes = 8},
    {"recurrence", recurrence, {FLOATS, FLOATS}, {{1, {1 << 24}}}, .bytes = 12},
    {"decay", decay, {FLOATS}, {{2, {4096, 4096}}}, .bytes = 8},
    {"compact", compact, {FLOATS}, {{1, {1 << 24}}}, .bytes = 6,
     .targets = {.h100 = 0.45}},
    /* One read for the counts, and then four passes of a byte each. */
    {"sort", sort, {FLOATS}, {{1, {1 << 22}}}, .bytes = 4 + 4 * 8,
     .targets = {.dram_bytes = 64, .radeon = 0.2, .h100 = 0.2},
     .small = {{1, {1 << 15}}}, .ceiling = 400},
    {"top_k", top_k, {FLOATS}, {{1, {1 << 24}}}, .bytes = 4},
    {"histogram", histogram, {BYTES}, {{2, {4096, 4096}}}, .bytes = 1,
     .targets = {.h100 = 0.4}},
    {"flat", histogram, {EQUAL_BYTES}, {{2, {4096, 4096}}}, .bytes = 1,
     .targets = {.h100 = 0.2}},
    {"corners", corners, {BYTES}, {{2, {1536, 2560}}}, .bytes = 1},
    {"stereo", stereo, {BYTES, BYTES}, {{2, {1280, 720}}, .steps = 128}, .bytes = 6},
    {"transpose", transpose, {FLOATS}, {{2, {4096, 4096}}}, .bytes = 8,
     .targets = {.load_coalescing = 0.95, .store_coalescing = 0.95},
     .small = {{2, {1024, 1024}}}, .ceiling = 4.5},
    {"sgemm", sgemm, {FLOATS, FLOATS}, {{2, {1024, 1024}}}, .bytes = 12, .terms = 1024,
     .targets = {.vector = 1.5, .memory = 0.05}},
    {"map", map, {FLOATS}, {{2, {4096, 4096}}}, .bytes = 8},
    {"varconv", varconv, {FLOATS, FLAGS, FLOATS}, {{2, {2048, 1489}}}, .bytes = 24,
     .targets = {.vector_over_float = 1.5}},
    {"unsharp", unsharp, {FLOATS}, {{2, {1536, 2560}}}, .bytes = 8},
    {"jacobi", jacobi, {FLOATS}, {{2, {1536, 2048}}, .steps = 40}, .step_bytes = 12.0 / 4},
    {"wave", wave, {FLOATS}, {{2, {2048, 1024}}, .steps = 24}, .step_bytes = 20.0 / 4},
    {"life", life, {BITS}, {{2, {2048, 2048}}, .steps = 24}, .step_bytes = 2.0 / 4},
    {"median", median, {BYTES}, {{2, {2048, 2048}}}, .bytes = 2},
    {"pyramid", pyramid, {FLOATS}, {{2, {2048, 2048}}}, .bytes = 8},
    {"canny", canny, {FLOATS}, {{2, {1920, 1080}}}, .bytes = 5},
    {"harris_odd", harris, {FLOATS, FLOATS, FLOATS}, {{2, {1001, 777}}}, .bytes = 16},
    {0},
};
/* clang-format on */
