/* Decides which of a campaign's findings are worth the experiments of culprit.h, and runs those in
 * a worker of their own, where a crash costs nothing. */
#pragma once

#include "base/memory.h"
#include "campaign/findings_db.h"
#include "finding/dedup.h"

typedef struct {
    BugKey key;
    uint64_t hits;
    bool proved; /* a finding with this key has been certain */
} BlameCase;

/* Zeroed at first. */
typedef struct {
    LIST(BlameCase) cases;
} BlameQueue;

/* For a finding of this worker's that is about to be filed. It takes a second or two: if the
 * finding would be a new one, at the first few hits with one key, and then ever more seldom. */
void blame_policy_run(BlameQueue *blame_queue, const FindingsDb *findings_db, const Worker *worker,
                      Finding *finding);
void blame_policy_free(BlameQueue *blame_queue);
