/* A flattened shader is valid, is as small as it should be, and computes what the original does. */
#include "scheduler/codegen/codegen.h"
#include "scheduler/codegen/flatten/flatten.h"
#include "stream/backend.h"
#include "support.h"

#include <string.h>

enum { LANES = 32, UNFLATTENED = -1 };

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
     1, 4},
    {"a loop that runs once stays valid",
     "int f(int x) { do { if (x > 5) break; x *= 2; } while (false); return x; }", 1, 1},
    {"a marked loop of unknown length stays", "int f(int x) { int s = 0; EACH(i, x) s += i; return s; }", 1,
     2},
    {"a marked loop with an unknown exit stays",
     "int f(int x) { int s = 0; EACH(i, 9) { if (i > x) break; s += i; } return s; }", 1, 2},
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
    {"a return from a loop is left to the driver",
     "int f(int x) { EACH(i, 9) if (i * i > x) return i; return -1; }", UNFLATTENED, 0},
    {"so is a switch", "int f(int x) { switch (x) { case 1: x = 5; case 2: x++; } return x; }", UNFLATTENED,
     0},
    {"and so is precise", "int f(int x) { precise float y = float(x) * 0.5 + 1.0; return int(y); }",
     UNFLATTENED, 0},
    {"and a loop too long to unroll",
     "int f(int x) { int s = 0; if (x > 99) EACH(i, 9999999) s ^= i; return s + x; }", UNFLATTENED, 0},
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

static int count_of(uint32_t op, const uint32_t *spirv, size_t words)
{
    int count = 0;
    for (const uint32_t *at = spirv + HEADER_WORDS; at < spirv + words; at += WORD_COUNT(at))
        count += OPCODE(at) == op && (op != OP_VARIABLE || at[3] == STORAGE_FUNCTION);
    return count;
}

static void flattens_faithfully(void **fixture)
{
    const sample *s = *fixture;
    static arena a;
    static compiler c;
    if (CATCH(&a))
        fail_msg("%s", a.error.message);
    const compiled plain = fr_compile_glsl(
        &a, &c,
        fr_format(&a,
                  "#version 450\n#extension GL_EXT_control_flow_attributes : require\n"
                  "#define EACH(i, n) [[unroll]] for (int i = 0; i < n; i++)\n"
                  "layout(local_size_x = %d) in; layout(binding = 0) buffer Out { int results[]; };\n%s\n"
                  "void main() { results[gl_LocalInvocationIndex] = f(int(gl_LocalInvocationIndex) - 8); }",
                  LANES, s->glsl));
    if (plain.errors)
        fail_msg("%s", plain.errors);
    size_t words = plain.size / sizeof(uint32_t);
    const uint32_t *flat = fr_flatten(&a, plain.bytes, &words);
    if (s->loops == UNFLATTENED) {
        assert_ptr_equal(flat, plain.bytes);
        assert_int_equal(words * sizeof *flat, plain.size);
    } else {
        assert_int_equal(count_of(OP_FUNCTION, flat, words), 1);
        assert_int_equal(count_of(OP_LOOP_MERGE, flat, words), s->loops);
        assert_in_range(count_of(OP_VARIABLE, flat, words), 0, s->variables);
        int32_t expected[LANES], actual[LANES];
        run_shader(plain.bytes, plain.size / sizeof(uint32_t), expected);
        run_shader(flat, words, actual);
        assert_memory_equal(actual, expected, sizeof actual);
        assert_int_not_equal(expected[0], expected[LANES - 1]);
    }
    fr_close_compiler(&c);
    fr_arena_free(&a);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(samples)];
    for (int i = 0; i < COUNT_OF(samples); i++)
        tests[i] =
            (struct CMUnitTest){samples[i].name, flattens_faithfully, .initial_state = (void *)&samples[i]};
    return RUN_TESTS(tests);
}
