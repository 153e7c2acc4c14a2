/* Keeping a random half of a long stream, which is the worst case for branches. */
#include "copy.h"

static fr_program *checked_program(const float *data, size_t count)
{
    fr_graph *g = fr_graph_create("compact");
    const fr_value x = fr_input(g, "x", FR_F32, 1);
    const fr_value keep =
        fr_map(g, fr_kernel_desc(.name = "test", FR_INPUTS(fr_point("x", x)),
                                 FR_OUTPUTS(fr_out("keep", FR_U8)), .glsl = "keep = uint(x < 0.5);"));
    fr_value kept = {0};
    fr_compact(g, fr_compact_desc(.keep = keep, FR_PAYLOADS({x, &kept})));
    fr_output(g, "kept", kept);
    fr_program *program = program_over(g, data, count);

    float *expected = new_memory(count, sizeof *expected);
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        if (data[i] < 0.5F)
            expected[length++] = data[i];
    expect_output(program, "kept", expected, length, 0);
    return program;
}

static void run(void)
{
    race_collective(checked_program, 3);
}

const bench_case compact_case = {"keeping a random half of 2^24 floats", run};
