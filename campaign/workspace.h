/* What a campaign keeps in DIR/running/NAME/ while it runs: all that is not yet fit to be seen. It
 * holds a lock there, so a folder without one is a killed campaign's, and the next takes it over.
 */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* New corpus files, until they are on the disk. */
#define WORKSPACE_INCOMING "incoming"
/* Recovered programs that have yet to run. */
#define WORKSPACE_RERUN "rerun"

typedef struct {
    const char *out;  /* borrowed */
    char name[96];    /* the time, the host and the process */
    char *path;       /* NULL unless it is open */
    int owner;        /* the locked file */
    size_t recovered; /* programs that killed campaigns had in flight, now in DIR/in-flight/ */
} Workspace;

/* Also recovers what killed campaigns have left. workspace_close is needed either way. */
bool workspace_open(Workspace *workspace, const char *out, Error *error);
/* The path of a worker's journal, which the caller frees. */
char *workspace_journal(const Workspace *workspace, uint32_t job);
/* For when nothing that the worker had in flight can be lost any more. */
void workspace_drop_journal(const Workspace *workspace, uint32_t job);
/* Puts the journals and the new corpus files on the disk, and moves the latter into the corpus. */
bool workspace_sync(const Workspace *workspace, Error *error);
/* Frees the room that it has held back for a last finding and the summary. */
void workspace_free_reserve(const Workspace *workspace);
/* Whether it has programs for the next campaign to recover. */
bool workspace_has_leftovers(const Workspace *workspace);
/* Removes it, unless it has those. */
void workspace_close(Workspace *workspace);
