/* Writes the messages between the processes of a team. Each process works out what every other needs, so no
 * requests are sent. */
#include "scheduler/plan/slabs/visit.h"

#include <inttypes.h>

static void reserve_messages(script *s, uint64_t bytes)
{
    const uint64_t most = MIN(s->plan->profile.limits.max_allocation_bytes, (uint64_t)INT32_MAX);
    s->message_buffer->bytes = MAX(s->message_buffer->bytes, CEIL_DIV(bytes, ROW_ALIGNMENT) * ROW_ALIGNMENT);
    if (s->message_buffer->bytes > most)
        fr_raise(s->arena, FR_ERROR_LIMIT,
                 "a rank would exchange %" PRIu64 " bytes at once, but the limit is %" PRIu64
                 " (max_allocation_bytes, or 2 GiB)",
                 bytes, most);
}

void fr_write_broadcast(writer *w, const value *v, int root, uint64_t offset)
{
    script *s = w->script;
    buffer *home = s->buffer_of[v->id];
    const uint64_t bytes = fr_value_bytes(s, v);
    reserve_messages(s, offset + bytes);
    if (root == s->site.parts.process)
        fr_write_copy(w, s->message_buffer, offset, home, 0, bytes);
    task *broadcast = fr_add_task(w, (task){.kind = TASK_BROADCAST});
    PUSH(s->arena, broadcast->messages, NEW(s->arena, message, .peer = root, .place = {offset, bytes}));
    if (root != s->site.parts.process)
        fr_write_copy(w, home, 0, s->message_buffer, offset, bytes);
}

/* Adds a message with the layers of a value that `receiver` needs and `sender` owns, if this process is one
 * of the two. */
static void add_message(writer *w, visit *v, slab_value *it, int receiver, int sender)
{
    script *s = w->script;
    const int me = s->site.parts.process;
    const interval own = fr_own_layers(s, it->value->shape, true, sender), layers = fr_overlap(it->held, own);
    const uint64_t each = fr_layer_bytes(s, it->value), bytes = (uint64_t)(layers.end - layers.first) * each;
    if (!bytes || sender == receiver || (sender != me && receiver != me))
        return;
    message *added = NEW(s->arena, message, receiver == me ? sender : receiver, receiver == me,
                         {v->message_bytes, bytes}, layers);
    reserve_messages(s, v->message_bytes += bytes);
    PUSH(s->arena, v->messages, added);
    if (added->incoming)
        PUSH(s->arena, it->halos, added);
    else
        fr_write_copy(w, s->message_buffer, added->place.offset, it->home,
                      (uint64_t)(layers.first - own.first) * each, bytes);
}

/* A process receives all of its halos at once, so its whole part is treated here as a single slab. */
void fr_write_exchange(writer *w, visit *v)
{
    const parts *split = &w->script->site.parts;
    const int64_t slabs = v->slabs;
    bool any = false;
    v->slabs = 1;
    for (int receiver = 0; receiver < split->processes; receiver++) {
        fr_assign_visit(v, receiver);
        fr_enter_slab(v, 0);
        FOR_EACH (it, v->values) {
            if (it->made || !it->value->notes->split || fr_is_empty(it->held))
                continue;
            any |= it->held.first < it->own.first || it->held.end > it->own.end;
            for (int sender = 0; sender < split->processes; sender++)
                add_message(w, v, it, receiver, sender);
        }
    }
    v->slabs = slabs;
    fr_assign_visit(v, split->process);
    if (!any)
        return;
    task *exchange = fr_add_task(w, (task){.kind = TASK_EXCHANGE});
    FOR_EACH (each, v->messages)
        PUSH(w->script->arena, exchange->messages, each);
}
