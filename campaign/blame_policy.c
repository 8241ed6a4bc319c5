#include "campaign/blame_policy.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "program/validate.h"
#include "runner/supervisor/session.h"
#include "triage/blame.h"

#include <stdlib.h>
#include <string.h>

enum { EAGER_HITS = 4 };
/* A generated program needs a second or two. A user's large one is left unsettled. */
#define INQUEST_SECONDS 20.0
/* With more, not even the runs with a wait after every step would end in that time. */
enum { MOST_STEPS = 8192 };

typedef struct {
    Session session;
    double deadline;
    bool cut_short; /* so a run that did not fail proves nothing */
} Sitting;

static bool fails(void *context, const Program *program, unsigned runs, Finding *finding) {
    Sitting *sitting = context;
    Job job = {program, 1, .runs = runs, .failures = 1, .deadline = sitting->deadline};
    ReplayResult result = {0};
    Problem problem;
    sitting->cut_short = sitting->cut_short ||
                         !session_run(&sitting->session, &job, &result, &problem) ||
                         session_is_over(&sitting->session) || clock_now() > sitting->deadline;
    bool found = result.kind_count > 0;
    if (found)
        *finding = result.kinds[0].finding;
    replay_result_free(&result);
    return found;
}

static InquestCase *find_case(Inquest *inquest, const Finding *finding) {
    BugKey key = finding_bug_key(finding->signature);
    for (size_t i = 0; i < inquest->cases.count; i++)
        if (strcmp(inquest->cases.items[i].key.text, key.text) == 0)
            return &inquest->cases.items[i];
    LIST_ADD(inquest->cases, (InquestCase){key});
    return &inquest->cases.items[inquest->cases.count - 1];
}

static bool is_interrupted(void *context __attribute__((unused))) {
    return interrupt_came() || workers_unkillable();
}

static void sit(const Worker *worker, Finding *finding) {
    Program program;
    if (is_interrupted(NULL) || !exchange_get_program(worker->exchange, finding->lane, &program))
        return;
    if (validate_cost(&program).steps > MOST_STEPS) {
        program_free(&program);
        return;
    }
    Sitting sitting = {
        {&worker->exchange->request.selection, worker->timeout, .interrupted = is_interrupted},
        clock_now() + INQUEST_SECONDS};
    Finding settled = *finding;
    session_expect(&sitting.session, &program);
    culprit_settle(&program, &settled, fails, &sitting);
    session_end(&sitting.session);
    if (!sitting.cut_short)
        *finding = settled;
    program_free(&program);
}

static bool would_be_new(const Ledger *ledger, const Finding *finding) {
    for (size_t i = 0; i < ledger->count; i++)
        if (!ledger->entries[i].known && finding_same_bug(&ledger->entries[i].finding, finding))
            return false;
    return true;
}

void inquest_hold(Inquest *inquest, const Ledger *ledger, const Worker *worker, Finding *finding) {
    if (finding->kind != FINDING_MISMATCH ||
        known_match(ledger->known, finding, ledger->description))
        return;
    InquestCase *own = find_case(inquest, finding);
    uint64_t hits = ++own->hits;
    bool is_due = !own->proved && (hits <= EAGER_HITS || !(hits & (hits - 1)));
    if (!finding_is_certain(finding) && (is_due || would_be_new(ledger, finding)))
        sit(worker, finding);
    find_case(inquest, finding)->proved |= finding_is_certain(finding);
}

void inquest_free(Inquest *inquest) {
    free(inquest->cases.items);
}
