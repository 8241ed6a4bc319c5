/* The search for one planted fault: a campaign from an empty corpus, which keeps no corpus. */
#pragma once

#include "campaign/campaign.h"
#include "stress/selftest/match_finding.h"

enum { MAX_OTHER_FINDINGS = 16 };

typedef struct {
    const Discovery *discovery;
    KnownList *known;
    Technique technique;
    double seconds; /* 0 for no limit */
    uint64_t runs;  /* the same */
    uint64_t seed;
    double timeout;
    uint32_t lanes;  /* or 0 for the usual number */
    const char *out; /* the folder for what is kept, or NULL */
} FaultRunOptions;

typedef enum {
    FAULT_RUN_MISSED,
    FAULT_RUN_CAUGHT,
    FAULT_RUN_UNOBSERVABLE,
    FAULT_RUN_BROKEN, /* by Fencepost's own failure */
} FaultRunStatus;

/* A finding that did not count. */
typedef struct {
    char signature[sizeof((Finding){0}).signature];
    char known[96]; /* the known bug's name, or empty */
    Match match;
    uint64_t hits;
    char file[96]; /* the name under which its first program was saved, or empty */
} OtherFinding;

/* Plain data. The caller sets the first two. */
typedef struct {
    const Fault *fault; /* NULL for a control, which has only other findings */
    BridgeSet bridges;  /* to fuzz */
    FaultRunStatus status;
    Directed directed;
    double seconds; /* until it was caught or given up, from when the drivers had started */
    uint64_t runs, fired;
    char signature[sizeof((Finding){0}).signature]; /* that caught it */
    Match match;
    OtherFinding other_findings[MAX_OTHER_FINDINGS];
    size_t other_findings_count;
    Error error; /* that broke it */
} FaultRun;

/* With no limits. Each name has programs of its own, whichever others are chosen. NULL is for a
 * control, which has those of `fencepost fuzz` with the same seed. */
CampaignOptions fault_run_campaign_options(const FaultRunOptions *options,
                                           const Discovery *discovery, const char *name);
void fault_run_run(FaultRun *fault_run, const FaultRunOptions *options);
/* Whether any of its other findings is neither known nor the fault's doing. */
bool fault_run_found_new(const FaultRun *fault_run);
