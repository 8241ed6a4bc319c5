/* A file with the programs that one worker has in flight, so that they outlast a kill or a power
 * cut. It is text: a comment with the size and the hash of the batch, and then its programs. What
 * follows those is left over from earlier batches. */
#pragma once

#include "base/dir.h"
#include "runner/ipc/shared_memory.h"

/* For the worker, before each batch. The supervisor puts it on the disk every second; with
 * FENCEPOST_SYNC_IN_FLIGHT set, this does. */
bool journal_write(const SharedState *ipc, Error *error);
/* The text of each program. A journal that was cut short has none, since its batch never began. */
Names journal_read(const char *path);
