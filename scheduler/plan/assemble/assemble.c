/* The driver that makes a script. */
#include "scheduler/plan/assemble/assemble.h"

static const script_pass passes[] = {
    {"memory", fr_place_buffers, fr_verify_placement},
    {"sequence", fr_sequence, fr_verify_tasks},
    {"trim", fr_trim_buffers, fr_verify_buffer_sizes},
    {"barriers", fr_insert_barriers, fr_verify_barriers},
};

const script_pass *fr_script_pass(int index)
{
    return index < COUNT_OF(passes) ? &passes[index] : NULL;
}

void fr_run_script_pass(script *s, const script_pass *pass)
{
    pass->run(s);
    const char *broken = pass->verify(s);
    if (broken)
        fr_raise(s->arena, FR_ERROR_UNSUPPORTED,
                 "internal error in the script of \"%s\", after pass \"%s\": %s; please report this as a bug",
                 s->plan->ir.name, pass->name, broken);
}

script *fr_empty_script(arena *a, const plan *p, const int64_t *numbers, site where)
{
    return NEW(a, script, .arena = a, .site = where, .plan = p,
               .numbers = fr_duplicate(a, numbers, (size_t)p->ir.extents.count * sizeof *numbers),
               .depends_on = NEW_ARRAY(a, bool, p->ir.extents.count));
}

script *fr_write_script(arena *a, const plan *p, const int64_t *numbers, site where)
{
    script *s = fr_empty_script(a, p, numbers, where);
    for (int i = 0; i < COUNT_OF(passes); i++)
        fr_run_script_pass(s, &passes[i]);
    return s;
}
