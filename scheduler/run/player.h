/* What play.c, control.c and pace.c share while one run is handed to the device. */
#pragma once

#include "scheduler/run/program.h"

typedef struct {
    fr_program *program;
    recorded_run *run;
    const script *script;
    struct VkCommandBuffer_T *target; /* or NULL for the queue */
    int stride, unmarked;             /* submissions between markers, and since the last */
    int turn;                         /* of the markers */
    recording *transfer;              /* that may still be running */
    bool caught_up;                   /* earlier runs are known to be done */
    bool device_ahead;                /* it may have written the control buffer since the host read that */
    int loop;                         /* the record of the innermost running loop that can stop, or 0 */
    double done;                      /* estimated seconds */
} player;

/* ---- play.c ---- */

/* Waits for the submissions of this run. */
void fr_finish_submitted(player *p);
/* Waits for all that the queue has been given, by this run and by earlier ones. */
void fr_catch_up(player *p);
/* Raises if the caller cancels. */
void fr_report_progress(const player *p);
void fr_count_tiles_of(const player *p, const action *act);
/* Counts a submission. `seconds` has a time for each action, or is NULL. */
void fr_account(player *p, const task *submission, const double *seconds);

/* ---- control.c ---- */

/* Write the table and the control buffer for the start of a run, and for the start of a TASK_UNTIL. */
void fr_start_control(player *p, const int64_t *numbers);
void fr_start_loop(player *p, const task *until);
/* Gives the device what the host has written. It comes before any commands that may use those buffers, and
 * they must start with a barrier. */
void fr_send_control(player *p);
/* Waits for the submissions of this run, and returns the control buffer as they left it. It may be uncached.
 */
uint32_t *fr_read_control(player *p);

/* ---- pace.c ---- */

/* Forgets the measurements that the new run's parameters and inputs have outdated. */
void fr_review_paces(const player *p);
/* Whether the submission might take much longer than the script intends. */
bool fr_needs_pacing(const player *p, const task *submission);
/* Runs its actions in submissions of their own, each sized from the time that earlier ones took. */
void fr_pace(player *p, const task *submission);
/* Whether it has a kernel with a loop that the text does not bound. */
bool fr_is_open_ended(const task *submission);
/* Corrects the paces of its shaders, since it has taken so long. */
void fr_learn_paces(player *p, const task *submission, double seconds);
