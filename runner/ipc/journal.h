/* A file with the program that one worker has in flight, so that it outlasts a kill or a power cut.
 * It is text: a comment with the size and the hash of the program, and then the program. What
 * follows that is left over from earlier ones. */
#pragma once

#include "base/dir.h"
#include "runner/ipc/shared_memory.h"

/* For the worker, before each program. The supervisor puts it on the disk every second; with
 * FENCEPOST_SYNC_IN_FLIGHT set, this does. */
bool journal_write(const SharedState *ipc, Error *error);
/* The text of each program: an earlier release's journal may have several. One that was cut short
 * has none, since its program never began. */
Names journal_read(const char *path);
