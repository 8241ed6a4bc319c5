/* The hunt for one planted fault: a campaign from an empty corpus, which keeps no corpus. */
#pragma once

#include "campaign/campaign.h"
#include "stress/selftest/match_finding.h"

enum { MAX_BYCATCH = 16 };

typedef struct {
    const Survey *survey;
    const KnownList *known;
    Technique technique;
    double seconds; /* 0 for no limit */
    uint64_t runs;  /* the same */
    uint64_t seed;
    double timeout;
    uint32_t lanes;  /* or 0 for what suits the device */
    const char *out; /* the folder for the programs of new findings that do not count, or NULL */
} HuntOptions;

typedef enum {
    HUNT_MISSED,
    HUNT_CAUGHT,
    HUNT_UNOBSERVABLE,
    HUNT_BROKEN, /* by Fencepost's own failure */
} HuntStatus;

/* A finding that did not count. */
typedef struct {
    char signature[sizeof((Finding){0}).signature];
    char known[96]; /* the known bug's name, or empty */
    Fit fit;
    uint64_t hits;
    char file[96]; /* the name under which its first program was saved, or empty */
} Bycatch;

/* Plain data. The caller sets the first two. */
typedef struct {
    const Fault *fault; /* NULL for a control, which finds only bycatch */
    BridgeSet bridges;  /* to fuzz */
    HuntStatus status;
    Directed directed;
    double seconds; /* until it was caught or given up, from when the drivers had started */
    uint64_t runs, fired;
    char signature[sizeof((Finding){0}).signature]; /* that caught it */
    Fit fit;
    Bycatch bycatch[MAX_BYCATCH];
    size_t bycatch_count;
    Problem problem; /* that broke it */
} Hunt;

void hunt_run(Hunt *hunt, const HuntOptions *options);
/* Whether its bycatch has a finding that is neither known nor the fault's doing. */
bool hunt_found_new(const Hunt *hunt);
