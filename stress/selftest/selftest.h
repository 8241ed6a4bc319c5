/* The self-test: which faults to plant, the search for each, the cases, and their score. */
#pragma once

#include "stress/selftest/case_run.h"

#include <jansson.h>

enum { PASSING_PERCENT = 95 };

typedef struct {
    FaultRunOptions search;
    BridgeSet bridges;
    const char *names; /* of faults and cases, separated by commas; NULL for all */
    bool controls_only;
    uint32_t jobs;
} SelftestOptions;

typedef struct {
    const Fault *fault;
    const Case *which; /* that has this fault, or NULL if the skip is of its own search */
    Error reason;
} Skip;

typedef struct {
    const SelftestOptions *options; /* borrowed */
    FaultRun *fault_runs;           /* the controls come last */
    size_t fault_run_count;
    CaseRun *case_runs;
    size_t case_run_count;
    size_t unfinished; /* the runs that an interrupt took off those counts */
    Skip *skips;
    size_t skip_count;
} Selftest;

typedef struct {
    size_t caught, observable, unobservable;
    double median_seconds, median_runs; /* over the observable, with a miss as all that it took */
    size_t cases_passed, cases_failed;
    bool false_alarm;    /* a control has found something new */
    const Error *broken; /* or NULL */
} Score;

extern const char *const technique_names[TECHNIQUE_COUNT];

static inline bool technique_mixes_bridges(Technique technique) {
    return technique == TECHNIQUE_MIXED || technique == TECHNIQUE_SCENARIOS;
}

/* Whether each name is that of a fault or a case. `shared` gets their bridges. */
bool selftest_read_names(const char *names, BridgeSet *shared, Error *error);
/* Chooses the fault runs and cases that this device can run. */
Selftest selftest_plan(const SelftestOptions *options);
/* Calls `done`, unless it is NULL, for each fault run, in their order. Stops early after a broken
 * one, or an interrupt. */
void selftest_run_faults(Selftest *selftest, void (*done)(const FaultRun *fault_run));
/* The same for the cases. A case's folder is left only if it has failed and there is an `out`. */
void selftest_run_cases(Selftest *selftest, void (*done)(const CaseRun *case_run));
Score selftest_score(const Selftest *selftest);
void selftest_free(Selftest *selftest);

/* json.c */
const char *case_run_status_name(const CaseRun *case_run);
const char *fault_run_status_name(const FaultRun *fault_run);
json_t *selftest_json(const Selftest *selftest);
