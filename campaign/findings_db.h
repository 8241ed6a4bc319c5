/* A campaign's findings, in memory and under DIR/findings/. One bug gets one folder, which keeps
 * one program and counts its hits across campaigns, also those that run at the same time. */
#pragma once

#include "campaign/workspace.h"
#include "triage/store/finding_store.h"

typedef struct {
    char id[112]; /* the folder's name */
    Finding finding;
    const KnownBug *known;
    uint64_t hits, saved_hits; /* in this campaign */
    bool is_first;             /* the folder's program is this campaign's */
    bool is_certain;           /* the folder's finding is: see identity.h */
    bool minimize_attempted;   /* this campaign has no more to do about minimizing it */
    uint64_t first_program;    /* how many programs had run by its first hit */
    int lead;                  /* of the hits with its signature over those with another */
    int replacements;          /* of its program, for that reason */
    uint32_t signatures[MAX_VARIANTS + 1]; /* a hash of each that it has been hit with */
    size_t signature_count;
} Entry;

/* The caller sets the first three, which are borrowed, and zeroes the rest. */
typedef struct {
    const Workspace *workspace;
    const KnownList *known;
    const Description *description;
    Entry *entries;
    size_t count, capacity;
    bool disk_is_full; /* the disk is full, so it saves only what a finding needs */
} FindingsDb;

/* Counts a hit, and saves the worker's programs and output if the bug has no folder yet. The entry
 * lasts until the next call. NULL if it could not be saved. */
Entry *findings_db_add(FindingsDb *findings_db, const Finding *finding, const Worker *worker,
                       Error *error);
/* Whether this campaign has had that very bug before. */
bool findings_db_has(const FindingsDb *findings_db, const Finding *finding);
/* The caller frees the path. */
char *findings_db_folder(const FindingsDb *findings_db, const char *id);
/* As finding_store_improve, for an entry. */
bool findings_db_improve(FindingsDb *findings_db, Entry *entry, const Finding *finding,
                         Program *program, const Minimized *minimized, Error *error);
bool findings_db_save_hits(FindingsDb *findings_db, Error *error);
size_t findings_db_count_new(const FindingsDb *findings_db);
void findings_db_free(FindingsDb *findings_db);
