#include "cli/replay/regression.h"

#include "base/json_field.h"
#include "finding/failure_rate.h"
#include "finding/json.h"
#include "triage/trigger/recognize.h"

#include <stdlib.h>
#include <string.h>

/* A stall makes a race show in most runs, and makes each run slow. */
enum { STALLED_RUNS = 100 };

static bool has_name(const Input *input, const KnownBug *bug) {
    char *path = realpath(input->folder ? input->folder : input->path, NULL);
    const char *name = path ? basename(path) : "";
    name += input->folder && string_starts_with(name, "known-") ? strlen("known-") : 0;
    size_t length = strlen(bug->name);
    bool has = strncasecmp(name, bug->name, length) == 0 &&
               strcmp(name + length, input->folder ? "" : ".fp") == 0;
    free(path);
    return has;
}

Regression regression_of(const KnownList *known, const Description *description,
                         const Input *input) {
    Regression found = {0};
    for (size_t i = 0; i < known->count; i++) {
        const KnownBug *bug = known->items[i];
        if (!known_is_for(bug, description))
            continue;
        const Variant *own = known_variant_of(bug, &input->program);
        Regression next = {bug, own ? own : bug->variants.items,
                           known_lists_version(bug, description)};
        if (has_name(input, bug))
            return next;
        found = own ? next : found;
    }
    return found;
}

/* On a version that is listed for it, a race that does not show is more likely rare than fixed. */
uint64_t regression_runs_to_clear(Regression regression, const Program *program) {
    uint64_t runs = recognize_runs_to_clear(regression.variant);
    for (size_t i = 0; i < program->step_count && !regression.is_listed; i++)
        if (actions[program->steps[i].action].verb == VERB_STALL)
            runs = MIN(runs, STALLED_RUNS);
    return MAX(runs, rate_runs_to_show(rate_of_program(program)));
}

static const char *judge_failure(Regression regression, const ReplayResult *result, Text *why) {
    for (size_t i = 0; i < result->kind_count; i++) {
        const Finding *finding = &result->kinds[i].finding;
        bool has_way = variant_has_way(regression.variant, finding);
        if (strcmp(finding->known_as, regression.bug->name) == 0)
            continue;
        if (*finding->known_as)
            text_format(why, "its program now shows the known bug %s", finding->known_as);
        else if (has_way && regression.variant->is_fixed)
            text_add(why, "it was accepted as fixed, and has come back");
        else
            text_format(why,
                        has_way ? "its program fails with %s, which that bug does not explain"
                                : "its program fails in another way: %s",
                        finding->signature);
        return !*finding->known_as && has_way && regression.variant->is_fixed
                   ? "new"
                   : bug_state_names[BUG_CHANGED];
    }
    text_add(why, regression.is_listed
                      ? "its program fails as before"
                      : "its program fails as before, in a version that its entry lacks");
    return bug_state_names[BUG_STILL_THERE];
}

static const char *judge_pass(Regression regression, const Program *program, uint64_t runs,
                              Text *why) {
    uint64_t needed = regression_runs_to_clear(regression, program);
    size_t others = regression.bug->variants.count - 1;
    if (runs < needed) {
        text_format(why, "its program had %lu of the %lu runs that would clear it", runs, needed);
        return bug_state_names[BUG_UNTESTED];
    }
    text_format(why, "its program passed %lu runs, which rules out a rate above ", runs);
    rate_print_value(rate_ruled_out(runs), why);
    if (others)
        text_format(why, "; a campaign replays its %zu other variant%s", others, plural(others));
    return bug_state_names[BUG_FIXED];
}

json_t *regression_judge(Regression regression, const Program *program,
                         const ReplayResult *result) {
    Text why = {0};
    const char *status = result->failures ? judge_failure(regression, result, &why)
                                          : judge_pass(regression, program, result->runs, &why);
    json_t *judged = json_pack("{ss ss so}", "name", regression.bug->name, "status", status, "why",
                               json_from_foreign(why.bytes));
    text_free(&why);
    return judged;
}

void regression_print(const json_t *judged, Text *text) {
    if (json_is_object(judged))
        text_format(text, "%s: %s: %s", field_text(judged, "status"), field_text(judged, "name"),
                    field_text(judged, "why"));
}
