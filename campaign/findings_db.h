/* A campaign's findings, in memory and under DIR/findings/. One bug gets one folder, which counts
 * its hits across campaigns, also those that run at the same time. A failure gets a folder as soon
 * as it is seen, and gives it up if it turns out to be a bug that has one. */
#pragma once

#include "campaign/workspace.h"
#include "triage/store/finding_store.h"

typedef struct {
    char id[112]; /* the folder's name */
    Finding finding;
    KnownBug *bug;             /* NULL until its trigger is known */
    uint64_t hits, saved_hits; /* in this campaign */
    bool is_first;             /* the folder's program is this campaign's */
    bool is_pending;           /* it waits to be learnt */
    unsigned turns;            /* in which it has given way to others, half minimized */
    bool is_announced;
    uint64_t first_program; /* how many programs had run by its first hit */
    Trigger suspect;        /* the step that it blames, which stands in for its trigger meanwhile */
    uint32_t signatures[MAX_VARIANTS + 1]; /* a hash of each that it has been hit with */
    size_t signature_count;
} Entry;

/* The caller sets the first three, which are borrowed, and zeroes the rest. */
typedef struct {
    const Workspace *workspace;
    const Description *description;
    bool learns; /* new entries are pending; otherwise only their looks tell them apart */
    Entry *entries;
    size_t count, capacity;
    bool disk_is_full; /* so it saves only what a finding needs */
} FindingsDb;

/* The entry's bug if a list has accepted it, or NULL. */
static inline const KnownBug *entry_known(const Entry *entry) {
    return entry->bug && !entry->bug->folder ? entry->bug : NULL;
}

/* False for an earlier campaign's finding that has yet to fail again. */
static inline bool entry_counts(const Entry *entry) {
    return entry->hits || entry->bug;
}

/* Every entry that these return lasts until the next is added or removed. */

/* Counts a hit, and saves the worker's programs and output if it needs a folder. `bug` is what it
 * has been recognized as, or NULL. NULL if it could not be saved. */
Entry *findings_db_add(FindingsDb *findings_db, const Finding *finding, KnownBug *bug,
                       const Worker *worker, Error *error);
/* An entry with no hits, for a folder that is there. NULL if that is damaged. */
Entry *findings_db_recall(FindingsDb *findings_db, const char *id);
Entry *findings_db_find(const FindingsDb *findings_db, const char *id);
Entry *findings_db_find_bug(const FindingsDb *findings_db, const KnownBug *bug);
/* Whether this campaign has had a failure that looks like this one. */
bool findings_db_has(const FindingsDb *findings_db, const Finding *finding);
void findings_db_forget(FindingsDb *findings_db, Entry *entry);
/* The caller frees the path. */
char *findings_db_folder(const FindingsDb *findings_db, const char *id);

/* As finding_store_improve, for an entry. */
bool findings_db_improve(FindingsDb *findings_db, Entry *entry, const Finding *finding,
                         Program *program, const Minimized *minimized, Error *error);
/* Names a folder of which nobody has been told after the call that has proved to be at fault. */
bool findings_db_name_anew(FindingsDb *findings_db, Entry *entry, Error *error);
/* Gives a pending entry's hits to this bug's entry, which it returns; NULL if that fails. */
Entry *findings_db_merge(FindingsDb *findings_db, Entry *entry, KnownBug *bug, Error *error);
/* For a pending entry that did not fail again. It may join another that looks the same, which is
 * returned. NULL if it was an earlier campaign's, and has been forgotten. */
Entry *findings_db_give_up(FindingsDb *findings_db, Entry *entry);
/* Whether it is pending, and looks like one that did not recur. */
bool findings_db_is_retry(const FindingsDb *findings_db, const Entry *entry);
/* Gives the entry's hits and program to `heir`. Returns the one of the two that is left, or `entry`
 * if its program cannot be kept. */
Entry *findings_db_keep_beside(FindingsDb *findings_db, Entry *entry, Entry *heir);
/* As finding_store_describe_bug, in the folder of the bug's entry. */
bool findings_db_save_bug(FindingsDb *findings_db, const KnownBug *bug, const char *extent,
                          Error *error);
bool findings_db_save_hits(FindingsDb *findings_db, Error *error);
/* Those that fail the run, this campaign's and earlier ones; and the accepted ones that it has hit.
 */
size_t findings_db_count_new(const FindingsDb *findings_db);
size_t findings_db_count_known(const FindingsDb *findings_db);
void findings_db_free(FindingsDb *findings_db);
