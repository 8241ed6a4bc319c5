/* What the self-test adds to a campaign's request, and what its worker tells in return. */
#pragma once

#include "driver/device/description.h"
#include "driver/faults/planter.h"

/* Each technique but the first disables a part of the fuzzer, to measure its worth. */
typedef enum {
    TECHNIQUE_FULL,
    TECHNIQUE_MIXED, /* all bridges at once, and not only the fault's */
    TECHNIQUE_SCENARIOS,
    TECHNIQUE_NO_STALLS,
    TECHNIQUE_STEP, /* these three are in the order of CheckMode */
    TECHNIQUE_SYNC,
    TECHNIQUE_END,
    TECHNIQUE_COUNT
} Technique;

/* A fault that its directed program does not show gets this share of the time and the runs. */
enum { BRIEF_ONE_IN = 10 };

typedef struct {
    bool wanted;
    bool tries_directed; /* the program of the first fault in the selection */
    Technique technique;
} Planting;

typedef enum {
    DIRECTED_NOT_RUN,
    DIRECTED_SHOWS,     /* it failed, or ended the worker */
    DIRECTED_UNFIRED,   /* it passed, and proves nothing */
    DIRECTED_NO_EFFECT, /* it passed every time, with the fault firing */
} Directed;

typedef struct {
    _Atomic Directed directed;
    _Atomic double start;                 /* by clock_now, when the search began; until then 0 */
    _Atomic bool exhausted;               /* no scenario gives the fault a chance */
    InjectionLog injections[MAX_PLANTED]; /* in the order of the selection */
} Planted;
