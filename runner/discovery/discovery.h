/* Finds out what this machine can run. Every driver is tried in a throw-away worker, because an
 * extension string proves nothing and a driver may end the process that asks. */
#pragma once

#include "driver/device/matching.h"
#include "runner/supervisor/startup_failure.h"

/* Further failures are dropped: these all differ in signature, and one fails a run. */
enum { MAX_STARTUP_FAILURES = 32 };

typedef struct {
    Listing listings[API_COUNT];
    Selection selection;          /* with the GL configurations and bridges that work */
    Description description;      /* of what was asked for and works */
    Error reasons[BRIDGE_COUNT];  /* why a bridge that was asked for does not */
    Error api_reasons[API_COUNT]; /* the same for an API */
    bool is_narrowed;             /* the user has chosen a GL profile or platform */
    unsigned requested_profiles;  /* as a bit for each */
    /* The parts whose trials have failed, and the bugs that those failures show. */
    Omission omissions[4 * MAX_OMISSIONS];
    StartupFailure failures[MAX_STARTUP_FAILURES];
    size_t omission_count, failure_count;
} Discovery;

/* Tries these bridges, and the APIs in `wanted`, which has a bit for each. NULL if an option names
 * no device, or another driver than the expected one is loaded. The caller frees the discovery. It
 * may start an X server: see xvfb.h. */
Discovery *discovery_take(const DeviceOptions *device_options, BridgeSet shared, unsigned wanted,
                          Error *error);
/* The same in forks of this process, which needs no worker beside it but must not have loaded a
 * driver yet. */
Discovery *discovery_take_in_forks(const DeviceOptions *device_options, BridgeSet shared,
                                   Error *error);
/* What a discovery of only these bridges would have found, which opens no more than they need. The
 * caller frees it. */
Discovery *discovery_narrow(const Discovery *whole, BridgeSet shared);
/* The discovery as if the parts with bugs had passed their trials, so that the programs of those
 * findings can be run. The caller frees it. */
Discovery *discovery_assume_failed_parts(const Discovery *whole);
/* For a command that gives no verdict on the drivers: says its failures on standard error. */
void discovery_tell_failures(const Discovery *discovery);
/* NULL if the part's trial has passed, or was never made. */
const Omission *discovery_find_omission(const Discovery *discovery, const StartupTrial *part);
/* The GL configurations in which any of these bridges works, as in "device (core, es), glx (core)".
 */
void discovery_print_gl_configs(const Discovery *discovery, BridgeSet shared, Text *text);
