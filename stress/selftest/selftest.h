/* The self-test: which faults to plant, the search for each, and their score. */
#pragma once

#include "stress/selftest/fault_run.h"

#include <jansson.h>

enum { PASSING_PERCENT = 95 };

typedef struct {
    FaultRunOptions search;
    BridgeSet bridges;
    const char *names; /* of faults, separated by commas; NULL for all */
    bool controls_only;
    uint32_t jobs;
} SelftestOptions;

typedef struct {
    const Fault *fault;
    Error reason;
} Skip;

typedef struct {
    const SelftestOptions *options; /* borrowed */
    FaultRun *fault_runs;           /* the controls come last */
    size_t fault_run_count;
    size_t unfinished; /* the fault runs that an interrupt took off that count */
    Skip *skips;
    size_t skip_count;
} Selftest;

typedef struct {
    size_t caught, observable, unobservable;
    double median_seconds, median_runs; /* over the observable, with a miss as all that it took */
    bool false_alarm;                   /* a control has found something new */
    const Error *broken;                /* or NULL */
} Score;

extern const char *const technique_names[TECHNIQUE_COUNT];

static inline bool technique_mixes_bridges(Technique technique) {
    return technique == TECHNIQUE_MIXED || technique == TECHNIQUE_SCENARIOS;
}

/* Whether each name is that of a fault. `shared` gets their bridges. */
bool selftest_read_names(const char *names, BridgeSet *shared, Error *error);
/* Chooses the fault runs that this device can run. */
Selftest selftest_plan(const SelftestOptions *options);
/* Calls `done`, unless it is NULL, for each fault run, in their order. Stops early after a broken
 * one, or an interrupt. */
void selftest_run(Selftest *selftest, void (*done)(const FaultRun *fault_run));
Score selftest_score(const Selftest *selftest);
void selftest_free(Selftest *selftest);

/* json.c */
const char *fault_run_status_name(const FaultRun *fault_run);
json_t *selftest_json(const Selftest *selftest);
