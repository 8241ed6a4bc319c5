#include "cli/bisect.h"

#include "base/interrupt.h"
#include "triage/identity.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { GIT_SKIPS = 125, GIT_STOPS = 128 };

static void translate(int status, void *unused __attribute__((unused))) {
    if (status == STATUS_CLEAN || status == STATUS_FINDING)
        return;
    fflush(NULL);
    _exit(status == STATUS_CANNOT_RUN && !interrupt_came() ? GIT_SKIPS : GIT_STOPS);
}

void bisect_translate_statuses(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], "--bisect") == 0)
            on_exit(translate, NULL);
}

bool bisect_choose_bug(Bisection *bisection) {
    input_noted_bug(bisection->input, &bisection->noted);
    if (bisection->pattern || *bisection->noted.signature)
        return true;
    complain(STATUS_BAD_INPUT,
             "--bisect: the notes of %s name no bug: give --bug the signature that `fencepost "
             "replay` prints on a bad build",
             bisection->input->path);
    return false;
}

bool bisect_counts(void *context, const Finding *finding) {
    Bisection *bisection = context;
    if (bisection->pattern ? fnmatch(bisection->pattern, finding->signature, 0) == 0
                           : finding_could_be(finding, &bisection->noted))
        return true;
    if (!bisection->others++)
        bisection->other = *finding;
    return false;
}

/* A run that fails in another way may never have come to the bug. */
Status bisect_judge(const Bisection *bisection, uint64_t runs, uint64_t failures) {
    if (failures)
        return complain(STATUS_FINDING, "bad: the bug showed");
    if (!runs || interrupt_came())
        return complain(STATUS_CANNOT_RUN, "not tested: its runs could not be made");
    if (bisection->others * 2 > runs)
        return complain(STATUS_CANNOT_RUN, "not tested: most runs failed in another way, with %s",
                        bisection->other.signature);
    if (bisection->others)
        complain(STATUS_CLEAN, "some runs failed in another way, with %s",
                 bisection->other.signature);
    return complain(STATUS_CLEAN, "good: the bug did not show");
}
