/* Finds out what this machine can run. Every driver is tried in a throw-away worker, because an
 * extension string proves nothing and a driver may end the process that asks. */
#pragma once

#include "driver/device/matching.h"
#include "runner/supervisor/startup_failure.h"

/* Each has another signature, and one is enough to fail a run. */
enum { MAX_STARTUP_FAILURES = 32 };

typedef struct {
    Listing listings[API_COUNT];
    Selection selection;            /* with the flavours and bridges that work */
    Description description;        /* of what was asked for and works */
    Problem reasons[BRIDGE_COUNT];  /* why a bridge that was asked for does not */
    Problem api_reasons[API_COUNT]; /* the same for an API */
    bool is_narrowed;               /* the user has chosen a GL profile or platform */
    unsigned wished_profiles;       /* as a bit for each */
    /* The parts whose trials have failed, and the bugs that those failures show. */
    Omission omissions[4 * MAX_OMISSIONS];
    StartupFailure failures[MAX_STARTUP_FAILURES];
    size_t omission_count, failure_count;
} Survey;

/* Tries these bridges, and the APIs in `wanted`, which has a bit for each. NULL if a wish names no
 * device, or another driver than the expected one is loaded. The caller frees the survey. It may
 * start an X server: see xvfb.h. */
Survey *survey_take(const Wishes *wishes, BridgeSet shared, unsigned wanted, Problem *problem);
/* The same in forks of this process, which needs no worker beside it but must not have loaded a
 * driver yet. */
Survey *survey_take_in_forks(const Wishes *wishes, BridgeSet shared, Problem *problem);
/* What a survey of only these bridges would have found, which opens no more than they need. The
 * caller frees it. */
Survey *survey_narrow(const Survey *whole, BridgeSet shared);
/* The survey as if the parts with bugs had passed their trials, so that the programs of those
 * findings can be run. The caller frees it. */
Survey *survey_assume_failed_parts(const Survey *whole);
/* For a command that gives no verdict on the drivers: says its failures on standard error. */
void survey_tell_failures(const Survey *survey);
/* NULL if the part's trial has passed, or was never made. */
const Omission *survey_find_omission(const Survey *survey, const StartupTrial *part);
/* The flavours in which any of these bridges works, as in "device (core, es), glx (core)". */
void survey_print_flavours(const Survey *survey, BridgeSet shared, Text *text);
