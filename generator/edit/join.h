/* Gives one program the declarations of another, so that it can take that one's steps. */
#pragma once

#include "program/program.h"

/* Where the other program's declarations have gone. */
typedef struct {
    uint8_t timelines[MAX_TIMELINES];
    size_t first_object, first_view, first_sync;
} Joined;

/* `other` has no streams. Its objects, views and syncs are added under new names, and timelines are
 * shared as far as their kinds allow. False if there is no room, which may leave spare timelines.
 */
bool join_declarations(Program *program, const Program *other, Joined *joined);
/* One of the other program's steps, for thread 0 of the joined one. */
Step join_step(const Joined *joined, Step step);
