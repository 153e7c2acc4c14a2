/* A program's communication with the other processes of its team. Each collective call is preceded by a vote
 * on whether any process has failed. A process that fails goes straight to such a vote, so that none is left
 * waiting. */
#include "scheduler/run/program.h"

#include <inttypes.h>
#include <string.h>

fr_status fr_vote(const fr_team_desc *team, fr_status status, fr_error *error)
{
    int64_t first = status == FR_OK ? team->ranks : team->rank;
    team->minimum(team->user, &first, 1);
    if (first == team->ranks)
        return FR_OK;
    fr_error cause = status == FR_OK ? (fr_error){0} : *error;
    team->broadcast(team->user, &cause, sizeof cause, (int32_t)first);
    return fr_fail(error, cause.status, "rank %" PRId64 ": %s", first, cause.message);
}

static void meet(fr_program *program)
{
    const fr_status status = fr_vote(&program->team, FR_OK, &program->scratch.error);
    program->team_failed = status != FR_OK;
    fr_must(&program->scratch, status);
}

static bool all_agree(const fr_team_desc *team, cache_key key)
{
    int64_t bits;
    memcpy(&bits, &key, sizeof bits);
    int64_t both[] = {bits, ~bits};
    team->minimum(team->user, both, COUNT_OF(both));
    return both[0] == ~both[1];
}

fr_status fr_join_team(fr_program *program, fr_error *error)
{
    const device_limits *limits = fr_device_limits(program->device);
    const uint64_t deciding[] = {limits->is_cpu, limits->max_texels, limits->max_buffer_bytes,
                                 limits->max_allocation_bytes};
    int64_t budget = (int64_t)MIN(limits->memory_budget, (uint64_t)INT64_MAX);
    program->team.minimum(program->team.user, &budget, 1);
    program->parts.least_budget = (uint64_t)budget;
    if (all_agree(&program->team, fr_key_with(fr_fingerprint(program->code), deciding, sizeof deciding)))
        return FR_OK;
    return fr_fail(
        error, FR_ERROR_ARGUMENT,
        "the ranks made different plans of \"%s\"; give them the same graph and options, and devices "
        "of one kind with the same max_binding_bytes and max_allocation_bytes",
        program->code->plan.ir.name);
}

static int64_t own_layers(fr_program *program, const port_facts *facts)
{
    const slot *first = NULL;
    int64_t layers = 0;
    FOR_SLOTS (s, program) {
        const fr_shape *shape = &facts[s - program->slots].shape;
        if (s->kind != SLOT_INPUT || !fr_port_of(program, s)->value->notes->split)
            continue;
        if (first && shape->size[shape->rank - 1] != layers)
            fr_raise(&program->scratch, FR_ERROR_SIZE,
                     "input \"%s\" has %" PRId64 " layers, but \"%s\" has %" PRId64
                     "; split them alike, or name one in `whole`",
                     fr_port_of(program, first)->name, layers, fr_port_of(program, s)->name,
                     shape->size[shape->rank - 1]);
        first = s;
        layers = shape->size[shape->rank - 1];
    }
    return layers;
}

int64_t *fr_team_extents(fr_program *program, port_facts *facts)
{
    const fr_team_desc *team = &program->team;
    const ir *g = &program->code->plan.ir;
    int64_t *bounds = program->parts.bounds;
    for (int process = 0; process < team->ranks; process++)
        bounds[process + 1] = process == team->rank ? own_layers(program, facts) : INT64_MAX;
    meet(program);
    team->minimum(team->user, bounds + 1, (size_t)team->ranks);
    for (int process = 0; process < team->ranks; process++)
        bounds[process + 1] += bounds[process];
    if (!bounds[team->ranks] || bounds[team->ranks] > INT32_MAX)
        fr_raise(&program->scratch, FR_ERROR_SIZE,
                 "the ranks have %" PRId64 " layers in all, not 1 to 2^31 - 1", bounds[team->ranks]);
    for (int i = 0; i < program->slot_count; i++)
        if (program->slots[i].kind == SLOT_INPUT && g->ports.items[i]->value->notes->split)
            facts[i].shape.size[facts[i].shape.rank - 1] = bounds[team->ranks];

    int64_t *numbers = fr_evaluate_extents(&program->scratch, g, facts);
    meet(program);
    if (!all_agree(team, fr_key_with((cache_key){0}, numbers, (size_t)g->extents.count * sizeof *numbers)))
        fr_raise(&program->scratch, FR_ERROR_SIZE,
                 "the ranks differ in an integer parameter, or in a size that is not split");
    return numbers;
}

void fr_play_messages(fr_program *program, const task *s, void *message_buffer)
{
    const fr_team_desc *team = &program->team;
    const arena_mark mark = fr_arena_mark(&program->scratch);
    fr_message *messages = NEW_ARRAY(&program->scratch, fr_message, s->messages.count + 1);
    for (int i = 0; i < s->messages.count; i++) {
        const message *each = s->messages.items[i];
        messages[i] = (fr_message){(char *)message_buffer + each->place.offset, each->place.bytes, each->peer,
                                   each->incoming};
        program->stats.bytes_received += each->incoming ? each->place.bytes : 0;
    }
    meet(program);
    if (s->kind == TASK_BROADCAST)
        team->broadcast(team->user, messages->data, messages->bytes, messages->peer);
    else
        team->exchange(team->user, messages, (size_t)s->messages.count);
    program->stats.exchanges += s->kind == TASK_EXCHANGE;
    fr_arena_rewind(&program->scratch, mark);
}
