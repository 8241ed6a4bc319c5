/* The way in which a program fails, apart from the call in which that happened to show. One cause
 * shows in many calls, so experiments compare ways. Which bug a failure is, only they can tell: see
 * triage/trigger/. */
#pragma once

#include "finding/finding.h"

typedef struct {
    char text[160];
} BugKey, FailureWay;

/* KIND:CALL:CLASS, like the signature but without what varies from run to run. It is the same on
 * every machine, so it can name a folder. */
BugKey finding_bug_key(const char *signature);
bool finding_has_key_of(const Finding *finding, const Finding *other);
/* Whether two crashes or hangs have one of their innermost frames in the driver in common. */
bool finding_shares_frame(const Finding *finding, const Finding *other);
/* Also true of two crashes or hangs that share a frame, if neither is sure of its call. */
bool finding_looks_like(const Finding *finding, const Finding *other);

/* Such as mismatch:race, mismatch:data, crash:signal or error:CL_INVALID_VALUE. For a finding that
 * has no program of its own, it is the whole signature. */
FailureWay finding_way(const Finding *finding);
/* The shell pattern for the ways of the signatures that this pattern matches. */
FailureWay way_of_signatures(const char *pattern);
/* Also asks that two crashes be in one place, where both places are known. */
bool finding_same_way(const Finding *finding, const Finding *other);
/* For `noted`, which may have only a signature: whether nothing rules out that it is this. */
bool finding_may_be(const Finding *finding, const Finding *noted);

/* A soak's leak names a profile in place of a call, and any leak of its resource could be it. */
bool finding_is_slow_leak(const Finding *finding);
/* False for a start-up trial, a slow leak and a GPU fault, which no experiment can look into. */
bool finding_has_own_program(const Finding *finding);
/* Whether each such failure ends its worker. */
bool finding_costs_worker(const Finding *finding);
