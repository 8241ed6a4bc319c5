#include "oracle/rerunnable.h"

#include "oracle/legality/checker.h"

/* Whether the step leaves something behind that lasts as long as the objects. */
static bool needs_fresh_start(const Step *step) {
    const ActionInfo *info = &actions[step->action];
    bool is_linked = info->verb == VERB_WAIT && info->bridges && info->sync != SYNC_SEMAPHORE;
    return info->verb == VERB_FILL || info->verb == VERB_CHECK || info->verb == VERB_STALL ||
           is_linked || step->breach || step->churn;
}

/* A plan that is legal twice in a row leaves each object and semaphore as it found them. */
bool plan_is_rerunnable(const Plan *plan) {
    const Program *program = plan->program;
    bool can = !program->stream_count && !program->measures_leaks && program->check != CHECK_SYNC;
    Checker *checker = checker_new(program);
    for (size_t i = 0; can && i < 2 * plan->count; i++) {
        const Step *step = &plan->operations[i % plan->count].step;
        Violation violation;
        can = !needs_fresh_start(step) && checker_step(checker, step, (uint32_t)i, &violation);
    }
    checker_free(checker);
    return can;
}

bool plan_keeps_objects(const Plan *plan) {
    return plan->program->keeps_objects && plan_is_rerunnable(plan);
}
