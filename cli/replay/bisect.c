#include "cli/replay/bisect.h"

#include "base/interrupt.h"
#include "base/json_field.h"
#include "finding/way.h"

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
    bool is_untested = status == STATUS_CANNOT_RUN || status == STATUS_CUT_SHORT;
    _exit(is_untested && !interrupt_came() ? GIT_SKIPS : GIT_STOPS);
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
                           : finding_may_be(finding, &bisection->noted))
        return true;
    if (!bisection->others++)
        bisection->other = *finding;
    return false;
}

/* A run that fails in another way may never have come to the bug. */
char *bisect_why_inconclusive(const Bisection *bisection, const ReplayResult *result) {
    if (result->failures || bisection->others * 2 <= result->runs)
        return NULL;
    return string_format("most runs failed in another way, with %s", bisection->other.signature);
}

Status bisect_judge(const Bisection *bisection, const json_t *entry) {
    if (field_count(entry, "failures"))
        return complain(STATUS_FINDING, "bad: the bug showed");
    if (*field_text(entry, "cut_short"))
        return complain(STATUS_CUT_SHORT, "not tested: %s", field_text(entry, "cut_short"));
    if (!field_count(entry, "runs") || interrupt_came())
        return complain(STATUS_CANNOT_RUN, "not tested: its runs could not be made");
    if (bisection->others)
        complain(STATUS_CLEAN, "some runs failed in another way, with %s",
                 bisection->other.signature);
    return complain(STATUS_CLEAN, "good: the bug did not show");
}
