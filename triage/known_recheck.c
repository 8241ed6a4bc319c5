#include "triage/known_recheck.h"

#include "base/clock.h"
#include "finding/failure_rate.h"
#include "finding/input.h"
#include "finding/json.h"
#include "finding/untested.h"
#include "generator/filter/unsafe_breaches.h"

#include <stdio.h>
#include <string.h>

/* Most known bugs show at once. For the flaky ones, these rule out rates of 3% and of 0.1%. */
enum { QUICK_RUNS = 10, TELLING_RUNS = 100, MOST_RUNS = 3000 };
/* One ordering bug gets blamed on many steps, so a failure that does not fit is not the end. */
enum { MOST_OTHER_FAILURES = 10 };

static const char *const status_names[RECHECK_STATUS_COUNT] = {
    "not-checked", "cannot-run", "undecided", "gone", "fails-otherwise", "occurs"};

/* Whether the entry would match if it had no `version` line; or with no finding, nothing but its
 * `driver` line and that. */
static bool fits(KnownBug bug, bool any_version, const Finding *finding,
                 const Description *description) {
    static const Finding nothing;
    const Names anything = {(char *[]){"*"}, 1};
    if (any_version)
        bug.versions = anything;
    if (!finding) {
        bug.signatures = anything;
        bug.conditions.count = 0;
    }
    return known_match(&(KnownList){&bug, 1}, finding ? finding : &nothing, description);
}

Rechecks rechecks_list(const KnownList *known, const Description *description) {
    Rechecks rechecks = {description};
    for (size_t i = 0; i < known->count; i++) {
        const KnownBug *bug = &known->bugs[i];
        if (fits(*bug, true, NULL, description))
            LIST_ADD(rechecks.checks, (Recheck){bug, fits(*bug, false, NULL, description),
                                                capabilities_suffice(&description->capabilities,
                                                                     &bug->program, NULL, NULL)});
    }
    return rechecks;
}

void rechecks_exclude(Rechecks *rechecks, const Terms *excluded, const char *why) {
    for (size_t i = 0; i < rechecks->checks.count && excluded->count; i++) {
        Recheck *check = &rechecks->checks.items[i];
        Plan plan;
        plan_build(&plan, &check->bug->program, check->bug->program.check);
        if (!check->excluded && terms_match_any(excluded, &plan))
            check->excluded = why;
        plan_free(&plan);
    }
}

void rechecks_exclude_unsafe(Rechecks *rechecks, const Filter *filter) {
    for (size_t i = 0; i < rechecks->checks.count; i++) {
        Recheck *check = &rechecks->checks.items[i];
        if (unsafe_breaches_in(&check->bug->program, &rechecks->description->capabilities, filter))
            check->excluded = "its invalid call could write outside its program's memory";
    }
}

void rechecks_note_hit(Rechecks *rechecks, const KnownBug *bug) {
    for (size_t i = 0; i < rechecks->checks.count; i++)
        rechecks->checks.items[i].occurs |= rechecks->checks.items[i].bug == bug;
}

static bool is_open(const Recheck *check) {
    return check->runnable && !check->excluded && !check->bug->is_harmful && !check->occurs &&
           check->runs < MOST_RUNS && check->other_failures < MOST_OTHER_FAILURES;
}

size_t rechecks_count_open(const Rechecks *rechecks) {
    size_t count = 0;
    for (size_t i = 0; i < rechecks->checks.count; i++)
        count += is_open(&rechecks->checks.items[i]);
    return count;
}

typedef struct {
    Recheck *check;
    const Rechecks *rechecks;
    const Session *session;
} Subject;

static bool settles(void *context, const Finding *finding) {
    const Subject *subject = context;
    Recheck *check = subject->check;
    const Rechecks *rechecks = subject->rechecks;
    if (rechecks->take && !fits(*check->bug, false, finding, rechecks->description))
        rechecks->take(rechecks->context, finding, &subject->session->worker);
    if (fits(*check->bug, true, finding, rechecks->description))
        check->occurs = true;
    else if (!check->other_failures++)
        snprintf(check->other_signature, sizeof check->other_signature, "%s", finding->signature);
    return !is_open(check);
}

static bool try_one(Subject subject, Session *session, bool quickly, double deadline,
                    Error *error) {
    Recheck *check = subject.check;
    Program program;
    program_copy(&program, &check->bug->program);
    input_salt((const uint8_t *)check->bug->name, strlen(check->bug->name), &program);
    Job job = {&program,
               1,
               .runs = quickly ? QUICK_RUNS : MOST_RUNS - check->runs,
               .failures = 1,
               .deadline = deadline,
               .fresh = !quickly,
               .counts = settles,
               .context = &subject};
    ReplayResult result = {.runs = check->runs};
    bool sound = session_run(session, &job, &result, error);
    check->ran_alone |= job.fresh && result.runs > check->runs;
    check->runs = result.runs;
    replay_result_free(&result);
    program_free(&program);
    return sound;
}

/* Starting a worker takes longer than most of them need, so first they share one. */
bool rechecks_run(Rechecks *rechecks, Session *session, double seconds, Error *error) {
    double deadline = clock_now() + seconds;
    Recheck *first = rechecks->checks.items;
    Recheck *end = first + rechecks->checks.count;
    bool sound = true;
    for (const Recheck *check = first; check < end; check++)
        if (is_open(check))
            session_expect(session, &check->bug->program);
    for (int quickly = rechecks_count_open(rechecks) > 1; quickly >= 0; quickly--) {
        size_t waiting = rechecks_count_open(rechecks);
        for (Recheck *check = first; sound && check < end && clock_now() < deadline; check++) {
            if (!is_open(check))
                continue;
            double share = (deadline - clock_now()) / (double)waiting--;
            rechecks->current = check;
            sound = try_one((Subject){check, rechecks, session}, session, quickly,
                            quickly ? deadline : clock_now() + share, error);
        }
    }
    rechecks->current = NULL;
    session_end(session);
    return sound;
}

static RecheckStatus status_of(const Recheck *check) {
    if (check->occurs)
        return RECHECK_OCCURS;
    if (check->other_failures)
        return RECHECK_FAILS_OTHERWISE;
    if (check->runs)
        return check->runs >= TELLING_RUNS && check->ran_alone ? RECHECK_GONE : RECHECK_UNDECIDED;
    return check->runnable ? RECHECK_NOT_CHECKED : RECHECK_CANNOT_RUN;
}

static void print_one(const Recheck *check, Text *text) {
    RecheckStatus status = status_of(check);
    const char *name = check->bug->name;
    if (status == RECHECK_GONE) {
        text_format(
            text,
            "  %s no longer occurs: its program passed %llu runs, which rules out a rate above ",
            name, (unsigned long long)check->runs);
        rate_print_value(rate_ruled_out(check->runs), text);
        text_add(text, "\n");
    } else if (status == RECHECK_FAILS_OTHERWISE) {
        text_format(text, "  %s has a program that now fails in another way: %s\n", name,
                    check->other_signature);
    } else if (status == RECHECK_OCCURS && !check->listed) {
        text_format(text, "  %s also occurs in this version of the driver, which its entry lacks\n",
                    name);
    }
}

void rechecks_list_untested(const Rechecks *rechecks, json_t *list) {
    for (size_t i = 0; i < rechecks->checks.count; i++) {
        const Recheck *check = &rechecks->checks.items[i];
        RecheckStatus status = status_of(check);
        if (status <= RECHECK_UNDECIDED)
            untested_format(list,
                            !check->runnable         ? "its program needs what this campaign lacks"
                            : check->bug->is_harmful ? "its entry says that its program is harmful"
                            : check->excluded        ? check->excluded
                                              : "the campaign had too little time to replay it",
                            "whether %s is still there", check->bug->name);
    }
}

void rechecks_print(const Rechecks *rechecks, Text *text) {
    static const char *const phrases[RECHECK_STATUS_COUNT] = {
        "not replayed yet",  "out of this campaign's reach",
        "undecided",         "gone",
        "failing otherwise", "still there"};
    const char *separator = "Known bugs of these drivers: ";
    for (RecheckStatus status = RECHECK_STATUS_COUNT; status-- > 0;) {
        size_t count = 0;
        for (size_t i = 0; i < rechecks->checks.count; i++)
            count += status_of(&rechecks->checks.items[i]) == status;
        if (count) {
            text_format(text, "%s%zu %s", separator, count, phrases[status]);
            separator = ", ";
        }
    }
    if (rechecks->checks.count)
        text_add(text, ".\n");
    for (size_t i = 0; i < rechecks->checks.count; i++)
        print_one(&rechecks->checks.items[i], text);
}

json_t *rechecks_to_json(const Rechecks *rechecks) {
    json_t *list = json_array();
    for (size_t i = 0; i < rechecks->checks.count; i++) {
        const Recheck *check = &rechecks->checks.items[i];
        RecheckStatus status = status_of(check);
        bool passed = status == RECHECK_GONE || status == RECHECK_UNDECIDED;
        json_t *avoided = json_array();
        for (size_t j = 0; check->listed && j < check->bug->avoided_texts.count; j++)
            json_array_append_new(avoided, json_from_foreign(check->bug->avoided_texts.items[j]));
        // clang-format off
        json_array_append_new(list, json_pack("{so so? ss sb sI so? ss? so}",
            "name", json_from_foreign(check->bug->name),
            "title", check->bug->title ? json_from_foreign(check->bug->title) : NULL,
            "status", status_names[status],
            "listed", check->listed,
            "runs", (json_int_t)check->runs,
            "ruled_out", passed ? json_real(rate_ruled_out(check->runs)) : NULL,
            "other_signature", check->other_failures ? check->other_signature : NULL,
            "avoid", avoided));
        // clang-format on
    }
    return list;
}
