/* Writes what passes between ranks. Every rank works out every other's needs, so none has to ask. */
#include "scheduler/plan/slabs/visit.h"

#include <inttypes.h>

interval fr_part_of(const parts *split, int64_t layers, int rank)
{
    const int64_t all = split->bounds[split->ranks];
    return (interval){split->bounds[rank] * layers / all, split->bounds[rank + 1] * layers / all};
}

interval fr_own_layers(const script *s, domain shape, bool split, int rank)
{
    const interval all = fr_all_layers(s, shape);
    return split ? fr_part_of(&s->site.parts, all.end, rank) : all;
}

static void reserve_mail(script *s, uint64_t bytes)
{
    const uint64_t most = MIN(s->plan->profile.limits.max_allocation_bytes, (uint64_t)INT32_MAX);
    s->mail->bytes = MAX(s->mail->bytes, CEIL_DIV(bytes, ROW_ALIGNMENT) * ROW_ALIGNMENT);
    if (s->mail->bytes > most)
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
    reserve_mail(s, offset + bytes);
    if (root == s->site.parts.rank)
        fr_write_copy(w, s->mail, offset, home, 0, bytes);
    step *broadcast = fr_add_step(w, (step){.kind = STEP_BROADCAST});
    PUSH(s->arena, broadcast->letters, NEW(s->arena, letter, .peer = root, .place = {offset, bytes}));
    if (root != s->site.parts.rank)
        fr_write_copy(w, home, 0, s->mail, offset, bytes);
}

/* Adds the letter for what `taker` needs of an item and `giver` has, if this rank is one of the two. */
static void add_letter(writer *w, visit *v, item *it, int taker, int giver)
{
    script *s = w->script;
    const int me = s->site.parts.rank;
    const interval own = fr_own_layers(s, it->value->shape, true, giver), layers = fr_overlap(it->held, own);
    const uint64_t each = fr_layer_bytes(s, it->value), bytes = (uint64_t)(layers.end - layers.first) * each;
    if (!bytes || giver == taker || (giver != me && taker != me))
        return;
    letter *added =
        NEW(s->arena, letter, taker == me ? giver : taker, taker == me, {v->mail_bytes, bytes}, layers);
    reserve_mail(s, v->mail_bytes += bytes);
    PUSH(s->arena, v->letters, added);
    if (added->incoming)
        PUSH(s->arena, it->halos, added);
    else
        fr_write_copy(w, s->mail, added->place.offset, it->home, (uint64_t)(layers.first - own.first) * each,
                      bytes);
}

void fr_write_exchange(writer *w, visit *v)
{
    const parts *split = &w->script->site.parts;
    const int64_t slabs = v->slabs;
    bool any = false;
    v->slabs = 1;
    for (int taker = 0; taker < split->ranks; taker++) {
        fr_assign_visit(v, taker);
        fr_enter_slab(v, 0);
        FOR_EACH (it, v->items) {
            if (it->made || !it->value->split || it->held.first == it->held.end)
                continue;
            any |= it->held.first < it->own.first || it->held.end > it->own.end;
            for (int giver = 0; giver < split->ranks; giver++)
                add_letter(w, v, it, taker, giver);
        }
    }
    v->slabs = slabs;
    fr_assign_visit(v, split->rank);
    if (!any)
        return;
    step *exchange = fr_add_step(w, (step){.kind = STEP_EXCHANGE});
    FOR_EACH (each, v->letters)
        PUSH(w->script->arena, exchange->letters, each);
}
