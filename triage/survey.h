/* Finds out what this machine can run. Every driver is tried in a throw-away worker, because an
 * extension string proves nothing and a driver may end the process that asks. */
#pragma once

#include "driver/matching.h"

typedef struct {
    Listing listings[API_COUNT];
    Selection selection;
    Description description;        /* of what was asked for and works */
    Problem reasons[BRIDGE_COUNT];  /* why a bridge that was asked for does not */
    Problem api_reasons[API_COUNT]; /* the same for an API */
} Survey;

/* Tries these bridges, and the APIs in `wanted`, which has a bit for each. NULL if a wish names no
 * device. The caller frees the survey. */
Survey *survey_take(const Wishes *wishes, BridgeSet shared, unsigned wanted, Problem *problem);
