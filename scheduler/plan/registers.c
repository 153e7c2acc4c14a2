/* Estimates the registers that an invocation needs for its windows. */
#include "scheduler/plan/plan.h"

enum { MOST_WORDS = INT32_MAX / 4 };

static int words_in(const window *w, box cells)
{
    return w->tiled ? 0 : fr_register_words(w->value->type) * fr_box_cells(cells);
}

/* Without a precise count, the widest window stands for all, some of which are alive at once. A sweep takes
 * each cell as soon as it is made. */
static int guess_fresh_words(const profile *device, const layout *l)
{
    int widest = 0;
    FOR_EACH (w, l->windows)
        widest = MAX(widest, words_in(w, w->fresh));
    return (int)((l->sweep.active ? 1 : device->fresh_copies) * widest);
}

/* Fresh cells live from the member that loads or computes them to their last reader, or to the end of the
 * block if they are stored. */
typedef struct {
    int born, dies;
} lifetime;

static void find_lifetimes(const layout *l, lifetime *lives)
{
    FOR_EACH (w, l->windows) {
        const bool outlasts = w->producer && CONTAINS(l->stores, w->value);
        lives[w->id] =
            (lifetime){w->producer ? w->producer->id : l->members.count, outlasts ? l->members.count : 0};
    }
    FOR_EACH (m, l->members) {
        for (int i = 0; i < m->stage->inputs.count; i++) {
            const window *w = m->routes[i].window;
            if (w)
                lives[w->id] = (lifetime){MIN(lives[w->id].born, m->id), MAX(lives[w->id].dies, m->id)};
        }
    }
}

/* The most that are alive at once, with the rows that slide. While a member runs, its results take the place
 * of the inputs that it is the last to read. */
static int count_live_words(arena *a, const layout *l)
{
    lifetime *lives = NEW_ARRAY(a, lifetime, l->windows.count);
    find_lifetimes(l, lives);
    int64_t most = 0;
    FOR_EACH (m, l->members) {
        int64_t passing = 0, dying = 0, made = 0;
        FOR_EACH (w, l->windows) {
            const lifetime life = lives[w->id];
            const int fresh = words_in(w, w->fresh), old = words_in(w, w->kept) - fresh;
            /* After its last reader, a sliding window holds as many rows as it started with. */
            passing += old;
            if (w->producer == m)
                made += fresh;
            else if (life.born <= m->id && m->id <= life.dies)
                *(life.dies == m->id ? &dying : &passing) += fresh;
        }
        most = MAX(most, passing + MAX(dying, made));
    }
    return (int)MIN(most, MOST_WORDS);
}

int fr_count_registers(const plan *p, const layout *l)
{
    if (!p->profile.fresh_copies)
        return count_live_words(p->arena, l);
    int words = guess_fresh_words(&p->profile, l);
    FOR_EACH (w, l->windows)
        words = MIN(words + words_in(w, w->kept) - words_in(w, w->fresh), MOST_WORDS);
    return words;
}
