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
} InquestCase;

/* Zeroed at first. */
typedef struct {
    LIST(InquestCase) cases;
} Inquest;

/* For a finding of this worker's that is about to be filed. It takes a second or two: if the
 * finding would be a new one, at the first few hits with one key, and then ever more seldom. */
void inquest_hold(Inquest *inquest, const Ledger *ledger, const Worker *worker, Finding *finding);
void inquest_free(Inquest *inquest);
