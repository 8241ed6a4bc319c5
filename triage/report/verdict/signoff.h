/* The verdict on a folder: whether its campaigns are enough to sign one driver off. */
#pragma once

#include "triage/report/fleet.h"

typedef enum {
    CRITERION_FINDINGS,
    CRITERION_DEVICES,
    CRITERION_TIME,
    CRITERION_DRIVERS,
    CRITERION_COMPLETE,
    CRITERION_HANDOFFS,
    CRITERION_BRIDGES,
    CRITERION_ABILITIES,
    CRITERION_SOAKS,
    CRITERION_COUNT
} Criterion;

typedef struct {
    const char *name, *title;
} CriterionInfo;

extern const CriterionInfo criteria[CRITERION_COUNT];

typedef struct {
    uint64_t devices;  /* the least that must have been tested */
    double seconds;    /* each for this long */
    BridgeSet bridges; /* and with each of these */
} SignoffTerms;

/* It owns its strings until signoff_free. */
typedef struct {
    SignoffTerms terms;
    Gaps objections[CRITERION_COUNT]; /* a sentence for each */
} Signoff;

Signoff signoff_judge(const CampaignDir *folder, const Fleet *fleet, SignoffTerms terms);
bool signoff_passes(const Signoff *signoff);
/* What was asked for, as in "4 devices for 8 h each". */
void signoff_print_terms(const Signoff *signoff, Text *text);
void signoff_free(Signoff *signoff);
