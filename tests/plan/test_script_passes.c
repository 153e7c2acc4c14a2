/* The verifiers catch a pass that goes wrong, and the printer shows what a script does. */
#include "planner.h"

#include "scheduler/plan/script/print.h"

#include <string.h>

enum { SIZE = 256 };

static const script_pass *faulty_pass;
static void (*damage)(script *s);

static void run_and_damage(script *s)
{
    faulty_pass->run(s);
    damage(s);
}

/* Makes the script again, with the named pass ending in a mistake. */
static fr_status remake(const script *good, const char *name, void (*mistake)(script *s))
{
    if (CATCH(good->arena))
        return fr_caught(good->arena, &error);
    script *s = fr_empty_script(good->arena, good->plan, good->numbers, good->site);
    damage = mistake;
    for (int i = 0; (faulty_pass = fr_script_pass(i)); i++) {
        script_pass pass = *faulty_pass;
        if (!strcmp(pass.name, name))
            pass.run = run_and_damage;
        fr_run_script_pass(s, &pass);
    }
    return FR_OK;
}

static void assert_caught(const script *good, const char *name, void (*mistake)(script *s),
                          const char *invariant)
{
    assert_int_equal(remake(good, name, mistake), FR_ERROR_UNSUPPORTED);
    assert_contains(error.message, invariant);
    assert_contains(error.message, "internal error");
    assert_contains(error.message, format("after pass \"%s\"", name));
}

/* Three dispatches in one submission, with a scratch buffer after each of the first two. */
static script *chain(void)
{
    const fr_value a = fr_input(g, "a", FR_F32, 2);
    fr_output(g, "o", neighbours("third", neighbours("second", neighbours("first", a))));
    return script_for(plan_with(.flags = FR_NO_FUSE), SIZE, 0);
}

static script *loop_with_stop(void)
{
    const fr_value a = fr_input(g, "a", FR_F32, 2);
    const fr_loop loop = fr_loop_begin(g, fr_loop_desc(.count = fr_int(g, 100000)));
    const fr_value s = fr_loop_state(g, loop, a), next = neighbours("relax", s);
    fr_loop_next(g, s, next);
    fr_loop_until(g, loop, map(FR_U32, "o = uint(a > 9.0);", fr_point("a", fr_reduce(g, next, NULL))));
    fr_loop_end(g, loop);
    fr_output(g, "o", fr_loop_result(g, s));
    return script_for(default_plan(), SIZE, 0);
}

static buffer **result_buffer(script *s, int dispatch)
{
    return &s->buffer_of[s->plan->shaders.items[dispatch]->layout->stores.items[0]->id];
}

static void forget_a_value(script *s)
{
    *result_buffer(s, 0) = NULL;
}

static void shrink_a_buffer(script *s)
{
    (*result_buffer(s, 0))->bytes /= 2;
}

static void free_a_buffer(script *s)
{
    (*result_buffer(s, 0))->bytes = 0;
}

static void reuse_a_live_buffer(script *s)
{
    *result_buffer(s, 1) = *result_buffer(s, 0);
}

TEST(mistakes_in_placing_buffers_are_caught)
{
    const script *s = chain();
    assert_caught(s, "memory", forget_a_value, "\"first.o\" has no buffer");
    assert_caught(s, "memory", shrink_a_buffer, "\"first.o\" does not fit");
    assert_caught(s, "memory", reuse_a_live_buffer, "\"first.o\" is still needed when \"second.o\"");
    assert_caught(s, "trim", free_a_buffer, "which has no memory");
}

static action *first_action(script *s)
{
    return s->submissions.items[0]->actions.items[0];
}

static void overwrite_the_input(script *s)
{
    const action *act = first_action(s);
    for (int i = 0; i < act->buffers.count; i++)
        if (action_writes(act, i))
            act->buffers.items[i] = s->buffer_of[s->plan->ir.ports.items[0]->value->id];
}

static void dispatch_too_many(script *s)
{
    first_action(s)->workgroups[1] = UINT32_MAX;
}

static void lose_a_task(script *s)
{
    KEEP_IF(each, s->root.tasks, !each->actions.count);
}

TEST(mistakes_in_tasks_are_caught)
{
    const script *s = chain();
    assert_caught(s, "sequence", overwrite_the_input, "overwrites \"a\"");
    assert_caught(s, "sequence", dispatch_too_many, "more workgroups along axis 1");
    assert_caught(s, "sequence", lose_a_task, "belongs to no task");
}

static void shorten_the_control_buffer(script *s)
{
    s->control_words = CONTROL_RECORD;
}

static void overrun_a_copy(script *s)
{
    FOR_EACH (submission, s->submissions)
        FOR_EACH (act, submission->actions)
            if (act->kind == ACTION_COPY)
                act->regions[0].offset += ROW_ALIGNMENT;
}

TEST(mistakes_in_loops_are_caught)
{
    const script *s = loop_with_stop();
    assert_caught(s, "sequence", shorten_the_control_buffer, "outside the control buffer");
    assert_caught(s, "trim", overrun_a_copy, "are used, but it has");
}

/* check_script has shown that every barrier is needed. */
TEST(any_missing_barrier_is_caught)
{
    const script *s = loop_with_stop();
    int barriers = 0;
    FOR_EACH (submission, s->submissions) {
        FOR_EACH (act, submission->actions) {
            if (!fr_is_barrier(act))
                continue;
            const action_kind kind = act->kind;
            act->kind = ACTION_CLEAR; /* of no buffer, which does nothing */
            assert_non_null(fr_verify_barriers(s));
            act->kind = kind;
            barriers++;
        }
    }
    assert_true(barriers > s->submissions.count);
    assert_null(fr_verify_barriers(s));
}

static void drop_later_barriers(script *s)
{
    const action *first = first_action(s);
    KEEP_IF(act, s->submissions.items[0]->actions, act == first || !fr_is_barrier(act));
}

TEST(a_race_is_blamed_on_the_barriers)
{
    assert_caught(chain(), "barriers", drop_later_barriers, "lacks a barrier between two uses");
}

TEST(a_printed_script_shows_buffers_and_dispatches)
{
    const script *s = chain();
    const char *printed = fr_print_script(s->arena, s);
    assert_contains(printed, "\nb2: input \"a\", 262144 bytes\nb3: output \"o\", 262144 bytes\nb4: scratch");
    assert_contains(printed, "microseconds {\n    barrier\n    dispatch 0 \"first\": ");
    assert_contains(printed, "reads \"a\" in b2; writes \"first.o\" in b4\n    barrier\n    dispatch 1");
    assert_contains(printed, " in b3\n}\n");
}

TEST(a_printed_script_shows_loops)
{
    const script *s = loop_with_stop();
    const char *printed = fr_print_script(s->arena, s);
    assert_contains(printed, "copy b2[0, 262144) to b3[0, 262144)");
    assert_contains(printed, "until loop 4 stops {\n");
    assert_contains(printed, "\n    repeat ");
    assert_contains(printed, "test the stop condition of loop 4");
    assert_contains(printed, "wait, and leave loop 4 if it has stopped\n");
    assert_contains(printed, "wait, and if control word 4 is not zero {");
}

TEST(a_printed_script_shows_slabs)
{
    fr_output(g, "o", neighbours("only", fr_input(g, "a", FR_F32, 2)));
    const script *s = script_for(plan_on(&least_device, NULL), 16384, 0);
    const char *printed = fr_print_script(s->arena, s);
    assert_contains(printed, "input \"a\", 1073741824 bytes in host memory");
    assert_contains(printed, "staging slots");
    assert_contains(printed, "wait\nstart transfer 0 {");
    assert_contains(printed, ", layers [0, ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAN_TEST(mistakes_in_placing_buffers_are_caught),
        PLAN_TEST(mistakes_in_tasks_are_caught),
        PLAN_TEST(mistakes_in_loops_are_caught),
        PLAN_TEST(any_missing_barrier_is_caught),
        PLAN_TEST(a_race_is_blamed_on_the_barriers),
        PLAN_TEST(a_printed_script_shows_buffers_and_dispatches),
        PLAN_TEST(a_printed_script_shows_loops),
        PLAN_TEST(a_printed_script_shows_slabs),
    };
    return run_for_both_targets(tests, LENGTH(tests));
}
