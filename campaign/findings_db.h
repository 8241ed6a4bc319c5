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
    bool is_tidied;            /* this campaign has no more to do about minimizing it */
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
    bool lean; /* the disk is full, so it saves only what a finding needs */
} Ledger;

/* Counts a hit, and saves the worker's programs and output if the bug has no folder yet. The entry
 * lasts until the next call. NULL if it could not be saved. */
Entry *ledger_add(Ledger *ledger, const Finding *finding, const Worker *worker, Problem *problem);
/* Whether this campaign has had that very bug before. */
bool ledger_has(const Ledger *ledger, const Finding *finding);
/* The caller frees the path. */
char *ledger_folder(const Ledger *ledger, const char *id);
/* As finding_folder_improve, for an entry. */
bool ledger_improve(Ledger *ledger, Entry *entry, const Finding *finding, Program *program,
                    const Minimized *minimized, Problem *problem);
bool ledger_save_hits(Ledger *ledger, Problem *problem);
size_t ledger_count_new(const Ledger *ledger);
void ledger_free(Ledger *ledger);
