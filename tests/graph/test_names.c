/* The names that fr_named gives show in plans, pictures and errors, and change nothing else. */
#include "mistakes.h"

#include <stdio.h>

static const char *picture(void)
{
    enum { ROOM = 1 << 16 };
    const char *directory = temporary_directory();
    assert_ok(fr_program_dump(program, directory, &error));
    FILE *file = fopen(format("%s/plan.dot", directory), "r");
    assert_non_null(file);
    char *text = scratch(ROOM);
    assert_in_range(fread(text, 1, ROOM, file), 1, ROOM - 1);
    fclose(file);
    return text;
}

static void assert_shown(const char *name)
{
    assert_contains(explain(), name);
    assert_contains(picture(), name);
}

TEST(views_and_results_show_their_names)
{
    const fr_value a = fr_named(g, "the data", fr_input(g, "a", FR_I32, 1));
    const fr_value flipped = fr_named(g, "mirror image", fr_flip(g, a, FR_AXIS_X));
    const fr_value doubled = fr_named(g, "twice as much", map(FR_I32, "o = 2 * a;", fr_point("a", flipped)));
    fr_value high;
    fr_output(g, "low",
              fr_map(g, fr_kernel_desc(.name = "split digits", FR_INPUTS(fr_point("a", doubled)),
                                       FR_OUTPUTS(fr_out("low", FR_I32), fr_out_to("high", FR_I32, &high)),
                                       .glsl = "low = a % 10; high = a / 10;")));
    fr_output(g, "high", fr_named(g, "the tens", high));
    const char *const names[] = {"the data", "mirror image", "twice as much", "split digits", "the tens"};
    for (int fused = 0; fused < 2; fused++) {
        compile(fr_compile_desc(.flags = fused ? 0 : FR_NO_FUSE));
        for (int i = 0; i < LENGTH(names); i++)
            assert_shown(names[i]);
    }
    put("a", grid_list(FR_I32, 6, 17));
    run();
    assert_output("low", grid_list(FR_I32, 4, 2));
    assert_output("high", grid_list(FR_I32, 3, 1));
    assert_int_equal(stats().dispatches, 1);
}

TEST(loops_and_collectives_show_their_names)
{
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 9)));
    const fr_value state = fr_named(g, "pressure", fr_loop_state(g, loop, fr_input(g, "a", FR_F32, 2)));
    const fr_value other = fr_named(g, "density", fr_loop_state(g, loop, fr_input(g, "b", FR_F32, 2)));
    fr_loop_next(g, state, map(FR_F32, "o = a(1, 0) + b;", fr_stencil("a", state, 1), fr_point("b", other)));
    fr_loop_next(g, other, map(FR_F32, "o = a(0, 1);", fr_stencil("a", other, 0, 1)));
    fr_loop_end(g, loop);
    const fr_value last = fr_named(g, "at the end", fr_loop_result(g, state));
    fr_output(g, "o", fr_named(g, "grand total", fr_reduce(g, last, NULL)));
    const char *const names[] = {"pressure", "density", "at the end", "grand total"};
    for (int fused = 0; fused < 2; fused++) {
        compile(fr_compile_desc(.flags = fused ? 0 : FR_NO_FUSE));
        for (int i = 0; i < LENGTH(names); i++)
            assert_shown(names[i]);
    }
}

TEST(errors_use_names)
{
    const fr_value row = fr_named(g, "top row", fr_slice(g, input(FR_F32, 2), FR_AXIS_Y, fr_int(g, 0)));
    refused(fr_flip(g, row, FR_AXIS_Y), "\"top row\" has rank 1");

    fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 1)));
    fr_named(g, "pressure", fr_loop_state(g, loop, fr_int(g, 0)));
    refused(fr_loop_end(g, loop), "state \"pressure\" has no next value");

    loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 1)));
    const fr_value state = fr_named(g, "pressure", fr_loop_state(g, loop, fr_int(g, 0)));
    fr_loop_next(g, state, state);
    fr_loop_end(g, loop);
    refused(fr_flip(g, fr_loop_result(g, state), FR_AXIS_X), "\"pressure\" has rank 0");

    const fr_value a = fr_input(g, "a", FR_F32, 1);
    const fr_value head = fr_named(g, "first two", fr_crop(g, a, FR_AXIS_X, fr_int(g, 0), fr_int(g, 2)));
    fr_output(g, "o", map(FR_F32, "o = a + b;", fr_point("a", a), fr_point("b", head)));
    compile(NULL);
    put("a", grid_list(FR_F32, 1, 2, 3));
    run_fails(FR_ERROR_SIZE, "\"first two\" is 2");
}

TEST(a_name_stays_text)
{
    const char *const name = "*/ \"]; &lt;\n#error %s\\";
    fr_output(g, "o", fr_named(g, name, fr_flip(g, fr_input(g, "a", FR_I32, 1), FR_AXIS_X)));
    compile_all();
    put("a", grid_list(FR_I32, 1, 2));
    run();
    assert_output("o", grid_list(FR_I32, 2, 1));
    assert_contains(explain(), "*/ \"]; &lt; #error %s ");
    assert_contains(picture(), "label=\"*/ \\\"]; &amp;lt; #error %s \\n");
}

TEST(a_named_state_between_runs_keeps_its_declared_name)
{
    const fr_value total = fr_named(g, "so far", fr_state(g, "total", fr_int(g, 0)));
    fr_state_next(g, total, map(FR_I32, "o = total + 1;", fr_point("total", total)));
    fr_output(g, "o", total);
    compile(NULL);
    put("total", grid_scalar(FR_I32, 5));
    run();
    run();
    assert_output("o", grid_scalar(FR_I32, 6));
    assert_shown("so far");
}

TEST(mistakes_are_refused)
{
    refused(fr_named(g, NULL, input(FR_U8, 1)), "is NULL");
    refused(fr_named(g, "", input(FR_U8, 1)), "is empty");
    refused(fr_named(g, "nothing", NO_VALUE), "null value");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(views_and_results_show_their_names),
        RIG_TEST(loops_and_collectives_show_their_names),
        RIG_TEST(errors_use_names),
        RIG_TEST(a_name_stays_text),
        RIG_TEST(a_named_state_between_runs_keeps_its_declared_name),
        RIG_TEST(mistakes_are_refused),
    };
    return RUN_TESTS(tests);
}
