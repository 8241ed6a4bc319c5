/* A campaign's findings, in memory and under DIR/findings/. One bug gets one folder, which keeps
 * its first program and counts its hits across campaigns. */
#pragma once

#include "triage/known.h"
#include "triage/supervisor.h"

typedef struct {
    char id[96]; /* the folder's name */
    Finding finding;
    const KnownBug *known;
    uint64_t hits, saved_hits; /* in this campaign */
    bool is_first;             /* no earlier campaign had saved it */
    uint64_t first_program;    /* how many programs had run by its first hit */
} Entry;

/* The caller sets the first three, which are borrowed, and zeroes the rest. */
typedef struct {
    const char *out;
    const KnownList *known;
    const Description *description;
    Entry *entries;
    size_t count, capacity;
} Ledger;

/* Counts a hit, and on the first one saves the worker's programs and output. The entry lasts until
 * the next call. NULL if it could not be saved. */
Entry *ledger_add(Ledger *ledger, const Finding *finding, const Worker *worker, Problem *problem);
/* Replaces the entry's program with one that shows it better, keeping the first as original.fp. */
bool ledger_improve(Ledger *ledger, Entry *entry, const Finding *finding, Program *program,
                    Problem *problem);
bool ledger_save_hits(Ledger *ledger, Problem *problem);
size_t ledger_count_new(const Ledger *ledger);
void ledger_free(Ledger *ledger);
