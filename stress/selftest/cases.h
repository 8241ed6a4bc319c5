/* The self-test's cases: faults that a campaign could take for one another, or for several. A case
 * passes if each of its faults ends up in one finding of its own. */
#pragma once

#include "driver/faults/planter.h"

enum { CASE_PROGRAMS = 2, MAX_CASE_FINDINGS = 12 };

typedef enum {
    CASE_HIDDEN, /* the first fault is learnt and accepted, and the second looks like it */
    CASE_PAIR,   /* two faults in one call */
    CASE_SPREAD, /* one fault in several calls */
    CASE_KIND_COUNT
} CaseKind;

typedef struct {
    const char *name;
    CaseKind kind;
    const char *faults[MAX_PLANTED]; /* by name, and of one bridge */
    /* They show the last fault in other calls than its directed program, and are written alike. */
    const char *programs[CASE_PROGRAMS];
} Case;

typedef enum {
    MISTAKE_KNOWN,  /* a fault that nobody has accepted is filed as a known bug */
    MISTAKE_MERGED, /* a new finding has two faults */
    MISTAKE_SPLIT,  /* a fault has two findings */
    MISTAKE_MISSED, /* fuzzing did not find a fault */
    MISTAKE_COUNT
} Mistake;

/* A finding under which a campaign has filed a failure of the case's faults. */
typedef struct {
    char name[112]; /* its id, or the name of the known bug */
    bool is_known;
    unsigned faults;    /* a bit for each of the case's */
    char triggers[320]; /* of its variants, with semicolons between them */
} CaseFinding;

extern const Case cases[];
extern const size_t case_count;
extern const char *const case_kind_names[CASE_KIND_COUNT];
extern const char *const mistake_names[MISTAKE_COUNT];

/* NULL past the last. */
const Fault *case_fault(const Case *which, size_t index);
Bridge case_bridge(const Case *which);
/* A bit for each of its faults that is to be a new finding. */
unsigned case_new_faults(const Case *which);
/* A bit for each Mistake. `fuzzed` has one for each fault that fuzzing has found. */
unsigned case_judge(const Case *which, const CaseFinding *findings, size_t count, unsigned fuzzed);
