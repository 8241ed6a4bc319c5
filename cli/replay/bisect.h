/* `replay --bisect`: one bug's presence, in the exit statuses of `git bisect run`. */
#pragma once

#include "base/status.h"
#include "triage/reproduce.h"

/* git takes any status from 1 to 127 but 125 for a bad commit. If these arguments ask to bisect,
 * the process will end with 125 in place of STATUS_CANNOT_RUN and STATUS_CUT_SHORT. It ends with
 * 128, which stops git, after an interruption and in place of any other status but the first two.
 */
void bisect_translate_statuses(int argc, char **argv);

/* The caller sets the first two, and zeroes the rest. */
typedef struct {
    const char *pattern; /* of the bug's signature, or NULL for the bug in the input's notes */
    const Input *input;
    Finding noted;
    uint64_t others; /* failures that are not that bug */
    Finding other;   /* the first of them */
} Bisection;

/* False, with a message, if nothing says which bug it is. */
bool bisect_choose_bug(Bisection *bisection);
/* An Effort's `counts`, for a Bisection. */
bool bisect_counts(void *bisection, const Finding *finding);
/* Why these runs do not show a good build, as a new string; or NULL. */
char *bisect_why_inconclusive(const Bisection *bisection, const ReplayResult *result);
/* Says the verdict on standard error. `entry` is the input's in the JSON, or NULL if it has none.
 */
Status bisect_judge(const Bisection *bisection, const json_t *entry);
