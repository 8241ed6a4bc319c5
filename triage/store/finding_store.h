/* One finding's folder, as docs/findings.md describes it. Changes to one that is in use are made
 * under its lock, and leave it whole wherever the process is killed. */
#pragma once

#include "runner/supervisor/supervisor.h"
#include "triage/minimize/minimize.h"

/* A finding, with what its files say about it. Everything is borrowed. */
typedef struct {
    const Finding *finding;
    const KnownBug *known; /* or NULL */
    const Description *description;
} Filing;

/* Writes a new folder from the worker that had the finding, and puts it on the disk. A lean one
 * leaves out the other programs, for when the disk is full. */
bool finding_store_write(const char *folder, const Filing *filing, const Worker *worker,
                         bool disk_is_full, Error *error);
/* Makes such a draft the folder. If there is one already, its hits and other people's files stay.
 */
bool finding_store_publish(const char *draft, const char *folder, Error *error);

/* Its finding.json, as a new reference, or NULL if that is missing or damaged. */
json_t *finding_store_read(const char *folder);
/* Fills in the signature and the kind, and nothing else. */
bool finding_store_identify(const char *folder, Finding *finding);

/* Keeps the program of a hit that was counted here with another signature than the folder's, in
 * case it is another bug: the first of each signature, and at most this many. */
enum { MAX_VARIANTS = 8 };
bool finding_store_add_variant(const char *folder, const Filing *filing, const Worker *worker,
                               Error *error);
/* Keeps the program of one folder among the other's. */
bool finding_store_keep_beside(const char *from, const char *to, Error *error);
/* Whether it has its bug as a known list; and whether it lacks one that experiments could give it.
 */
bool finding_store_has_bug(const char *folder);
bool finding_store_awaits_trigger(const char *folder);
/* NULL if it has none that can be read. The caller frees it. */
KnownBug *finding_store_read_bug(const char *folder);
/* Saves the bug's trigger and variants. `extent` is as in Lesson, or NULL to keep what is there. */
bool finding_store_describe_bug(const char *folder, const KnownBug *bug, const char *extent,
                                Error *error);
/* Unless it has some. They are as calls_from_trace gives them. */
bool finding_store_add_calls(const char *folder, json_t *calls, Error *error);
/* Does nothing for a folder that has been removed. */
bool finding_store_add_hits(const char *folder, uint64_t hits, Error *error);
/* Replaces the program with one that shows the bug better, and keeps the first as original.fp.
 * This sets the program's notes. `minimized` is NULL if it was neither minimized nor measured; if
 * it says that the bug did not show, only that rate is saved. */
bool finding_store_improve(const char *folder, const Finding *finding, const KnownBug *known,
                           const Description *description, Program *program,
                           const Minimized *minimized, Error *error);
