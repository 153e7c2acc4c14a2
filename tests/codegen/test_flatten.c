/* A flattened shader is valid, is as small as it should be, and computes what the original does. */
#include "scheduler/codegen/codegen.h"
#include "scheduler/codegen/flatten/module.h"
#include "stream/backend.h"
#include "support.h"

#include <stdio.h>
#include <string.h>

enum { LANES = 32, DEEPEST = 18 /* of the branches in any flat shader */ };

/* `glsl` defines int f(int x), for x from -8 to 23. The rest is what remains of it. */
typedef struct {
    const char *name, *glsl;
    int loops, variables;
} sample;

static const sample samples[] = {
    {"an array in marked loops vanishes",
     "int a[3][4]; void fill(ivec2 p, int x) { a[p.y][clamp(p.x, 0, 3)] = x * p.x - p.y; }"
     "int f(int x) { EACH(j, 3) EACH(i, 5) fill(ivec2(i, j), x);"
     "  int s = 0; EACH(i, 12) s = s * 3 + a[i / 4][i % 4]; return s; }",
     0, 0},
    {"integers fold as a device computes them",
     "int f(int x) { int s = x; EACH(n, 7) { int i = n * 5 - 17; uint u = uint(i);"
     "  s = s * 7 + i / 3 + (i >> 2) + (i << 3) + abs(i) + min(i, 2) + max(i, -4) + (~i ^ 5 | 2) + (-i & 9)"
     "    + int(u / 7u + u % 5u + (u >> 29) + min(u, 9u) + max(u, 9u) + clamp(u, 4u, 11u)) + n % 3;"
     "  s += int(i < 3) + 2 * int(u < 3u) + 4 * int(i >= 3) + 8 * int(u >= 3u) + 16 * int(i <= 3 && u > 3u)"
     "    + 32 * int(i > 3 || !(u <= 3u)) + 64 * int(i == 8) + 128 * int(u != 3u); } return s; }",
     0, 0},
    {"vectors, matrices and structures come apart",
     "struct pair { vec3 v; int n[2]; mat2 m; };"
     "pair make(int x) { return pair(vec3(x, vec2(2, x).yx), int[](x, 5), mat2(1, x, 3, 4)); }"
     "int f(int x) { pair p = make(x), q = p; q.v.zx = p.m * p.v.yz; q.n[1] += 2;"
     "  ivec3 r = mix(ivec3(q.v), ivec3(7), lessThan(ivec3(x, 0, 9), ivec3(4)));"
     "  int s = q.n[1] * p.n[0]; EACH(i, 3) s = s * 5 + (r + 1)[i]; return s; }",
     0, 0},
    {"only what a branch changes is a variable",
     "int f(int x) { int a = x, b = 2 * x, c = 5; if (x > 3) { a = b + 1; c = 5; } return a * 100 + b + c; }",
     0, 1},
    {"what one arm computes is not used after it",
     "int f(int x) { int s = 1; if (x > 3) s = x * x; return s + x * x; }", 0, 1},
    {"short circuits keep their effects",
     "int n; bool more(int x) { return ++n < x; }"
     "int f(int x) { n = 0; bool b = x > 1 && more(x) && more(x - 3) || more(2); return 2 * n + int(b); }",
     0, 4},
    {"a loop forgets all that it changes, however indirectly",
     "int f(int x) { int a = 1, b = 1, c = 1, k = 3;"
     "  for (int i = 0; i < x; i++) { c = b; b = a; a += k; if (i == 4) continue; if (a > 40) break; c++; }"
     "  return a * 10000 + b * 100 + c; }",
     1, 7},
    {"a loop that runs once stays valid",
     "int f(int x) { do { if (x > 5) break; x *= 2; } while (false); return x; }", 1, 3},
    {"a marked loop of unknown length stays", "int f(int x) { int s = 0; EACH(i, x) s += i; return s; }", 1,
     4},
    {"a marked loop with an unknown exit is unrolled",
     "int f(int x) { int s = 0; EACH(i, 60) { if (i > x) break; s += i; } return s; }", 0, 2},
    {"an unknown index keeps its array",
     "int f(int x) { int a[4], b[4]; EACH(i, 4) a[i] = b[i] = i * i; a[x & 3] += 7; return a[3] + b[2]; }", 0,
     1},
    {"a built-in writes through a pointer",
     "int f(int x) { float whole; float part = modf(float(x) / 4.0, whole); return int(whole * 10.0 + part * "
     "4.0); }",
     0, 1},
    {"early returns become branches",
     "void bump(inout int x) { if (x < 0) return; x += 100; }"
     "int f(int x) { bump(x); if (x > 105) { if (x % 2 == 0) return 1; x++; } if (x < -4) return 2; return "
     "x; }",
     0, 6},
    {"a return leaves an unrolled loop", "int f(int x) { EACH(i, 9) if (i * i > x) return i; return -1; }", 0,
     2},
    {"a return leaves two loops",
     "int f(int x) { for (int i = 0; i < x; i++) for (int j = 0; j < i; j++) if (i * j > x) return i + 9 * j;"
     "  return -1; }",
     2, 7},
    {"a switch falls through, and has its default anywhere",
     "int f(int x) { switch (x) { case 1: x = 5; default: x += 3; case 7: case -2: x *= 2; break;"
     "  case 9: if (x > 3) break; case 10: return 77; case 11: x--; } return x; }",
     0, 8},
    {"a known switch leaves nothing",
     "int f(int x) { EACH(i, 5) { switch (i) { case 0: x += 2; case 1: x *= 3; break; case 3: continue;"
     "  default: x--; } x ^= i; } return x; }",
     0, 0},
    {"a value outlives the guard that it was computed in",
     "int f(int x) { int a[4]; EACH(i, 4) a[i] = i; if (x < -5) return 0; int y = x * x;"
     "  if (x == 3) return 1; a[x & 3] += y; if (x == 9) return 2; return y + a[1]; }",
     0, 4},
    {"branches that nest deeply become shallow",
     "#define A(n, rest) if (x > n) { s = s * 3 + y; rest; s ^= n; } else if (x == n) return s; else s -= "
     "y;\n"
     "#define B(n, rest) A(n, A(n + 1, A(n + 2, A(n + 3, rest))))\n"
     "int f(int x) { int s = 1, y = x * x;"
     "  B(-7, B(-3, B(1, B(5, B(9, B(13, for (int i = 17; i < x; i++) s += x > 20 ? y : i)))))) return s; }",
     1, 100},
    {"a loop too long to unroll stays",
     "int f(int x) { int s = x; [[unroll]] for (int i = 1; i < 20000; i += 1 + (i & 1)) s ^= i * x; return "
     "s; }",
     1, 4},
    {"precise arithmetic is flattened",
     "int f(int x) { precise float y = float(x) * 0.5 + 1.0; return int(y); }", 0, 0},
};

static void run_shader(const uint32_t *spirv, size_t words, int32_t results[LANES])
{
    const pipeline_desc desc = {.label = "sample",
                                .spirv = spirv,
                                .spirv_bytes = words * sizeof *spirv,
                                .bindings = (const binding_kind[]){BIND_STORAGE},
                                .binding_count = 1};
    pipeline *pipe;
    device_buffer *out;
    recording *list;
    assert_ok(fr_pipeline_create(test_device(), &desc, &pipe, &error));
    assert_ok(fr_buffer_create(test_device(), MEMORY_UPLOAD, LANES * sizeof *results, &out, &error));
    const command commands[] = {{.pipe = pipe, .buffers = &out, .groups = {1, 1, 1}},
                                {.kind = COMMAND_HOST_BARRIER}};
    assert_ok(fr_recording_create(test_device(), commands, COUNT_OF(commands), false, &list, &error));
    assert_ok(fr_recording_submit(list, &error));
    assert_ok(fr_recording_wait(list, &error));
    memcpy(results, fr_buffer_data(out), LANES * sizeof *results);
    fr_recording_destroy(list);
    fr_buffer_destroy(out);
    fr_pipeline_destroy(pipe);
}

static int count_of(uint32_t op, flat_shader flat)
{
    int count = 0;
    for (const uint32_t *at = flat.words + HEADER_WORDS; at < flat.words + flat.count; at += WORD_COUNT(at))
        count += OPCODE(at) == op && (op != SpvOpVariable || at[3] == SpvStorageClassFunction);
    return count;
}

/* Each loop is left only by the test that follows its header, and branches are shallow. */
static void assert_safe_dialect(flat_shader flat)
{
    uint32_t merges[DEEPEST] = {0};
    int depth = 0, tests = 0;
    for (const uint32_t *at = flat.words + HEADER_WORDS; at < flat.words + flat.count; at += WORD_COUNT(at)) {
        if (OPCODE(at) == SpvOpLabel && depth && at[1] == merges[depth - 1])
            depth--;
        if (OPCODE(at) == SpvOpSelectionMerge) {
            assert_in_range(depth, 0, DEEPEST - 1);
            merges[depth++] = at[1];
        }
        if (OPCODE(at) != SpvOpLoopMerge)
            continue;
        const uint32_t *test = at + WORD_COUNT(at);
        for (int passed = 0; OPCODE(test) != SpvOpBranchConditional; passed++, test += WORD_COUNT(test))
            assert_in_range(passed, 0, 4);
        assert_int_equal(test[3], at[1]);
        for (const uint32_t *later = test; OPCODE(later) != SpvOpLabel || later[1] != at[1];
             later += WORD_COUNT(later))
            assert_false(OPCODE(later) == SpvOpBranch && later[1] == at[1]);
        tests++;
    }
    assert_int_equal(count_of(SpvOpBranchConditional, flat), count_of(SpvOpSelectionMerge, flat) + tests);
    assert_int_equal(count_of(SpvOpFunction, flat), 1);
    assert_int_equal(count_of(SpvOpReturn, flat), 1);
    assert_int_equal(count_of(SpvOpSwitch, flat), 0);
}

static arena a;
static compiler c;

static int clean_up(void **fixture)
{
    (void)fixture;
    fr_close_compiler(&c);
    fr_arena_free(&a);
    return 0;
}

static flat_shader compile_plain(const char *glsl)
{
    if (CATCH(&a))
        fail_msg("%s", a.error.message);
    const compiled plain = fr_compile_glsl(
        &a, &c,
        fr_format(&a,
                  "#version 450\n#extension GL_EXT_control_flow_attributes : require\n"
                  "#define EACH(i, n) [[unroll]] for (int i = 0; i < n; i++)\n"
                  "layout(local_size_x = %d) in; layout(binding = 0) buffer Out { int results[]; };\n%s\n"
                  "void main() { results[gl_LocalInvocationIndex] = f(int(gl_LocalInvocationIndex) - 8); }",
                  LANES, glsl));
    if (plain.errors)
        fail_msg("%s", plain.errors);
    return (flat_shader){plain.bytes, .count = plain.size / sizeof(uint32_t)};
}

static flat_shader flatten(flat_shader plain, dialect driver)
{
    if (CATCH(&a))
        fail_msg("%s", a.error.message);
    return fr_flatten(&a, plain.words, plain.count, &driver, (table_list){0});
}

static void flattens_faithfully(void **fixture)
{
    const sample *s = *fixture;
    const flat_shader plain = compile_plain(s->glsl);
    const flat_shader flat = flatten(plain, fr_device_limits(test_device())->dialect);
    assert_non_null(flat.words);
    assert_safe_dialect(flat);
    assert_int_equal(count_of(SpvOpLoopMerge, flat), s->loops);
    assert_in_range(count_of(SpvOpVariable, flat), 0, s->variables);
    int32_t expected[LANES], actual[LANES];
    run_shader(plain.words, plain.count, expected);
    run_shader(flat.words, flat.count, actual);
    assert_memory_equal(actual, expected, sizeof actual);
    assert_int_not_equal(expected[0], expected[LANES - 1]);
}

static int count_built_in(uint32_t number, flat_shader flat)
{
    int count = 0;
    for (const uint32_t *at = flat.words + HEADER_WORDS; at < flat.words + flat.count; at += WORD_COUNT(at))
        count += OPCODE(at) == SpvOpExtInst && at[4] == number;
    return count;
}

static flat_shader flatten_floats(const char *statements, dialect driver)
{
    static char glsl[256];
    snprintf(glsl, sizeof glsl, "int f(int i) { float x = float(i), y = float(i + 1), o; %s return int(o); }",
             statements);
    return flatten(compile_plain(glsl), driver);
}

/* lavapipe splits a fused multiply-add again, so results cannot show this. */
static void only_a_product_in_the_same_expression_is_fused(void **fixture)
{
    (void)fixture;
    static const struct {
        const char *statements;
        int fused;
    } cases[] = {
        {"o = x * y + x;", 1},
        {"o = x; o -= x * y;", 1},
        {"o = dot(vec3(x, y, 1), vec3(y, 2, x));", 2},
        {"float p = x * y; o = p - floor(p);", 0},
        {"precise float p = x * y + x; o = p;", 0},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(count_built_in(GLSLstd450Fma, flatten_floats(cases[i].statements, (dialect){0})),
                         cases[i].fused);
}

static void the_dialect_follows_the_driver(void **fixture)
{
    (void)fixture;
    for (int able = 0; able < 2; able++) {
        const flat_shader flat = flatten_floats(
            "o = min(x, y) * y;", (dialect){.keeps_specials = {able, able}, .orders_zeros = able});
        assert_int_equal(count_built_in(GLSLstd450NMin, flat), able);
        assert_int_equal(count_of(SpvOpExecutionMode, flat), 1 + able);
    }
    const flat_shader nested = compile_plain("int f(int x) { while (x < 9) while (x < 5) x++; return x; }");
    assert_non_null(flatten(nested, (dialect){.deepest_loops = 2}).words);
    assert_non_null(strstr(flatten(nested, (dialect){.deepest_loops = 1}).refusal, "nest more than 1 deep"));

    const flat_shader loop = compile_plain("uint fr_zero = gl_WorkGroupID.x >> 31;"
                                           "int f(int x) { while (x < 9) x++; return x; }");
    for (int idle = 0; idle < 2; idle++) {
        const flat_shader flat = flatten(loop, (dialect){.deepest_loops = 1, .idle_turns = idle});
        assert_int_equal(count_of(SpvOpSelectionMerge, flat), idle);
    }
}

int main(void)
{
    struct CMUnitTest tests[2 + COUNT_OF(samples)] = {
        cmocka_unit_test_teardown(only_a_product_in_the_same_expression_is_fused, clean_up),
        cmocka_unit_test_teardown(the_dialect_follows_the_driver, clean_up),
    };
    for (int i = 0; i < COUNT_OF(samples); i++)
        tests[2 + i] =
            (struct CMUnitTest){samples[i].name, flattens_faithfully, NULL, clean_up, (void *)&samples[i]};
    return RUN_TESTS(tests);
}
