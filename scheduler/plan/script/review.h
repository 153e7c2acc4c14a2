/* Reviews, which tell a loop's dispatches what to skip. */
#pragma once

#include "scheduler/plan/script/writer.h"

/* A box of tiles. Along z they count through the fourth axis too. */
typedef struct {
    const group *group; /* whose tiles they are, or NULL if they are zones */
    int64_t first[3], count[3];
    int64_t side[FR_MAX_RANK];
    int64_t first_layer; /* where tile 0 starts */
} tile_range;

tile_range fr_tiles_of_piece(const action *piece, const grid *cover);
uint64_t fr_tiles_in(const tile_range *tiles);

typedef struct reviewer reviewer;

/* For rounds of so many passes. NULL if the states are too small or too large to review. */
reviewer *fr_new_reviewer(script *s, const node *loop, int passes);
/* The rounds from one review to the next, which are an even number. */
int64_t fr_review_period(const reviewer *r);
/* The control word that is not zero if the latest review found no change. */
int fr_settled_word(const reviewer *r);

/* A new reviewer first surveys two rounds, which are written only so that it learns the lists that they ask
 * for. This ends the survey. It returns false if those lists would be too many or too long. */
bool fr_reserve_lists(reviewer *r);
/* Makes a piece of a dispatch take only those of its tiles that are awake. */
void fr_take_list(reviewer *r, const tile_range *tiles, action *piece);
/* Returns a control word that is zero while the layers are quiet. */
int fr_watch_layers(reviewer *r, interval layers);

/* Comes before the first review, and makes the writer's dispatches skip. */
void fr_start_reviews(writer *w, reviewer *r);
/* A review compares what each state was after the last two rounds, and then writes the lists for so many of
 * the rounds that follow. `stopped` is the control word of the loop's stop, or 0. */
void fr_compare_state(writer *w, const state *carried, buffer *const homes[2], int stopped);
void fr_write_lists(writer *w, int64_t rounds, int stopped);
