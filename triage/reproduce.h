/* What `replay` does with one input: it tries to make it fail, alone and then in the company that
 * its finding kept, measures how often it does, and whether waiting after every step cures that. */
#pragma once

#include "finding/failure_rate.h"
#include "finding/input.h"
#include "runner/supervisor/session.h"

typedef enum {
    WAY_ALONE,
    WAY_BATCH,   /* merged with the programs of its batch/ */
    WAY_HISTORY, /* after the programs that ran before it; one run is all of them */
    WAY_COUNT
} Way;

typedef enum {
    DIAGNOSIS_NONE, /* nothing failed, or it was not looked into */
    DIAGNOSIS_RACE,
    DIAGNOSIS_DATA,
    DIAGNOSIS_UNCLEAR, /* sync mode passed, which may be chance, or for want of company */
    DIAGNOSIS_COUNT
} Diagnosis;

/* Why runs that did not fail are no pass. */
typedef enum {
    SHORTFALL_NONE,
    SHORTFALL_INTERRUPTED,
    SHORTFALL_DRIVERS_UNUSABLE, /* in this process, after a sticky error */
    SHORTFALL_GPU_FAULT,        /* of an earlier input, after which nothing runs */
    SHORTFALL_TOO_FEW_RUNS,     /* the time ended before `needed_runs` */
} Shortfall;

/* A failure that is not the one being looked for. */
typedef struct {
    Finding finding; /* the first with its signature */
    uint64_t hits;
    const char *path; /* the companion that failed, which lasts as the input does; or NULL */
} OtherFailure;

extern const char *const way_names[WAY_COUNT], *const diagnosis_names[DIAGNOSIS_COUNT];

/* With no limit and no `until_fail`, it runs until it fails, within a small budget that grows if
 * the program's notes say that the failure is rare. */
typedef struct {
    Session session; /* only the caller's part, as a model for each way's */
    const Capabilities *capabilities;
    uint64_t runs;  /* in each way; 0 for no limit */
    double seconds; /* in all ways together; 0 for no limit */
    bool until_fail;
    bool needs_all_runs; /* fewer than `runs` are no pass */
    bool alone;          /* try no other way */
    bool stalls;         /* try each stall that may help, and keep to the one that helps most */
    uint32_t lanes;      /* copies of the program to merge into a wide one; 0 is 1 */
    bool trace;
    /* If set, only the failures that it accepts count, and they are not looked into. */
    bool (*counts)(void *context, const Finding *finding);
    void *context;
} Effort;

typedef struct {
    Rate attempts[WAY_COUNT];
    Way way;             /* in which it failed, or else WAY_ALONE */
    ReplayResult result; /* of that way */
    const char
        *culprit;     /* the companion that failed, if not the input; it lasts as the input does */
    Program wide;     /* that failed in place of the input, or one with no steps */
    bool is_in_batch; /* that one was made of its batch, and not of copies */
    Rate rate;        /* with any runs that were added to measure it; with a stall, of that one */
    Diagnosis diagnosis;
    Rate sync;
    uint32_t lanes; /* the copies that could be merged */
    size_t stalls_tried;
    uint32_t stall_step; /* the number of the added stall with which it failed, or 0 */
    Shortfall shortfall;
    uint64_t needed_runs; /* for a pass, or 0 if any number will do */
    LIST(OtherFailure) others;
    size_t companions_left_out; /* as they cannot run here, or be merged */
} Reproduction;

/* The input's program has its salt and is within the capabilities. False on our own failure. */
bool reproduce(const Input *input, const Effort *effort, Reproduction *reproduction, Error *error);
/* Why the session makes no more runs, or SHORTFALL_NONE if it does. */
Shortfall reproduce_why_over(const Session *session);
void reproduce_free(Reproduction *reproduction);
