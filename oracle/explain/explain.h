/* Says what wrong bytes are, by running the model again under each way in which the driver could
 * have gone wrong and seeing which one gives them. Called only after a mismatch. */
#pragma once

#include "oracle/explain/evidence.h"
#include "oracle/model/contents.h"

typedef enum {
    CAUSE_STALE,      /* older contents: `other` was missed */
    CAUSE_EARLY,      /* `other`, a later operation, got there first */
    CAUSE_TORN,       /* only part of `other` was seen */
    CAUSE_MISPLACED,  /* bytes that belong somewhere else */
    CAUSE_BYSTANDER,  /* bytes outside what the operation was to write */
    CAUSE_OFF_BY_ONE, /* converted values, each one step away (rules FMT-5 and FMT-6) */
    CAUSE_GARBAGE,
    CAUSE_COUNT
} Cause;

extern const char *const cause_names[CAUSE_COUNT];

typedef struct {
    uint32_t time; /* operations before this one had been issued */
    Region region;
    const uint8_t *bytes; /* packed */
    bool logged;          /* operation `time` copied these into its log; else the host read them */
    bool serial; /* every timeline was drained, and all was right, after each earlier operation */
    bool converted; /* by the read itself */
} Observation;

static inline Reading observation_reading(const Observation *observation) {
    return (Reading){observation->region, observation->bytes, observation->converted};
}

enum { WINDOW_SIZE = 16 };
/* How many writes to the same place a read is taken to be out by. It seldom misses more than a few;
 * but an upload that the host makes at once can overtake a whole queue of them. */
enum { WRITES_BEFORE = 8, WRITES_AFTER = 64 };

/* Operations are indices into the plan, or NO_STEP. */
typedef struct {
    Cause cause;
    uint32_t blamed; /* NO_STEP: the object was wrong from its creation */
    uint32_t other;
    uint32_t edge; /* the wait, acquire or release that should have ordered the two */
    Region region; /* what was looked at */
    uint32_t time; /* and when and how, as in the observation */
    bool logged;
    size_t wrong_count;
    bool only_zeros;     /* every wrong byte is 0 */
    size_t first_offset; /* of the first wrong byte, in the object */
    uint32_t from_object;
    size_t from_offset; /* where misplaced bytes belong */
    size_t window_size; /* the bytes from the first wrong one on */
    uint8_t expected[WINDOW_SIZE], actual[WINDOW_SIZE];
    Evidence evidence;
} Explanation;

/* The observation differs from the model. */
Explanation explain(const Plan *plan, uint64_t salt, const Observation *observation);
