/* Decides which findings are one bug. A signature says how a failure looked, and one faulty call
 * looks different from one program to the next; a key leaves out what varies.
 *
 * All of this reads only a finding's `signature` and `facts`, so it also serves findings that were
 * loaded from any release's finding.json, and the signature in a program's notes. */
#pragma once

#include "finding/finding.h"

typedef struct {
    char text[160]; /* KIND:CALL:CLASS, like a signature */
} BugKey;

/* The same on every machine, so it can name a folder. */
BugKey finding_bug_key(const char *signature);
/* False if it has `suspect` facts: other calls than its own that may be the one at fault. */
bool finding_is_certain(const Finding *finding);
/* A soak's leak names a profile in place of a call, and any leak of its resource could be it. */
bool finding_is_slow_leak(const Finding *finding);
/* Whether the finding has the key of `bug`, or suspects it. This is the test for a minimizer: it
 * cannot be led from one bug to another by way of what the first only suspected. */
bool finding_could_be(const Finding *finding, const Finding *bug);
/* True for equal keys, and where one finding suspects what the other blames or suspects too. That
 * is not transitive, so look for an equal key first. */
bool finding_same_bug(const Finding *a, const Finding *b);
