/* Keeps the counts from depending on the host's speed. The library cuts a first run into pieces by the time
 * that they take, which here is lavapipe's. The linker puts this in place of that decision, so the meter sees
 * what a GPU is given once its pace is known. */
#include "scheduler/run/player.h"

__typeof__(fr_needs_pacing) __wrap_fr_needs_pacing;
bool __wrap_fr_needs_pacing(const player *p, const task *submission)
{
    (void)p, (void)submission;
    return false;
}
