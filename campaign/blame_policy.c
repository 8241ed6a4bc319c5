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
#define BLAME_QUEUE_SECONDS 20.0
/* With more, not even the runs with a wait after every step would end in that time. */
enum { MOST_STEPS = 8192 };

typedef struct {
    Session session;
    double deadline;
    bool cut_short; /* so a run that did not fail proves nothing */
} BlameSession;

static bool fails(void *context, const Program *program, unsigned runs, Finding *finding) {
    BlameSession *session = context;
    Job job = {program, 1, .runs = runs, .failures = 1, .deadline = session->deadline};
    ReplayResult result = {0};
    Error error;
    session->cut_short = session->cut_short ||
                         !session_run(&session->session, &job, &result, &error) ||
                         session_is_over(&session->session) || clock_now() > session->deadline;
    bool found = result.kind_count > 0;
    if (found)
        *finding = result.kinds[0].finding;
    replay_result_free(&result);
    return found;
}

static BlameCase *find_case(BlameQueue *blame_queue, const Finding *finding) {
    BugKey key = finding_bug_key(finding->signature);
    for (size_t i = 0; i < blame_queue->cases.count; i++)
        if (strcmp(blame_queue->cases.items[i].key.text, key.text) == 0)
            return &blame_queue->cases.items[i];
    LIST_ADD(blame_queue->cases, (BlameCase){key});
    return &blame_queue->cases.items[blame_queue->cases.count - 1];
}

static bool is_interrupted(void *context __attribute__((unused))) {
    return interrupt_came() || workers_unkillable();
}

static void sit(const Worker *worker, Finding *finding) {
    Program program;
    if (is_interrupted(NULL) || !shared_get_program(worker->ipc, finding->lane, &program))
        return;
    if (validate_cost(&program).steps > MOST_STEPS) {
        program_free(&program);
        return;
    }
    BlameSession session = {
        {&worker->ipc->request.selection, worker->timeout, .interrupted = is_interrupted},
        clock_now() + BLAME_QUEUE_SECONDS};
    Finding settled = *finding;
    session_expect(&session.session, &program);
    blame_settle(&program, &settled, fails, &session);
    session_end(&session.session);
    if (!session.cut_short)
        *finding = settled;
    program_free(&program);
}

static bool would_be_new(const FindingsDb *findings_db, const Finding *finding) {
    for (size_t i = 0; i < findings_db->count; i++)
        if (!findings_db->entries[i].known &&
            finding_same_bug(&findings_db->entries[i].finding, finding))
            return false;
    return true;
}

void blame_policy_run(BlameQueue *blame_queue, const FindingsDb *findings_db, const Worker *worker,
                      Finding *finding) {
    if (finding->kind != FINDING_MISMATCH ||
        known_match(findings_db->known, finding, findings_db->description))
        return;
    BlameCase *own = find_case(blame_queue, finding);
    uint64_t hits = ++own->hits;
    bool is_due = !own->proved && (hits <= EAGER_HITS || !(hits & (hits - 1)));
    if (!finding_is_certain(finding) && (is_due || would_be_new(findings_db, finding)))
        sit(worker, finding);
    find_case(blame_queue, finding)->proved |= finding_is_certain(finding);
}

void blame_policy_free(BlameQueue *blame_queue) {
    free(blame_queue->cases.items);
}
