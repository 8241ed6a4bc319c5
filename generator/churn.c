#include "generator/churn.h"

#include "program/churn.h"

static bool makes_a_context(Churn churn) {
    return churn == CHURN_CONTEXT || churn >= CHURN_EARLY_FAILURE;
}

void churn_add(Program *program, const Capabilities *capabilities, Churn favoured, Random *random) {
    int depth = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        Step *step = &program->steps[i];
        depth += (step->action == ACTION_REPEAT) - (step->action == ACTION_DONE);
        uint32_t drawn = random_below(random, CHURN_CHANCES);
        uint32_t total = 0;
        /* A breach may depend on the churn that the step has. */
        for (int kind = CHURN_NONE + 1; kind < CHURN_COUNT && !step->churn; kind++) {
            Churn churn = (Churn)kind;
            if (!churn_fits(program, step, churn) || (depth && makes_a_context(churn)) ||
                churn_calls_any(churn, actions[step->action].api, &capabilities->withheld))
                continue;
            if (favoured ? churn == favoured && drawn < CHURN_CHANCES / 3
                         : drawn >= total && drawn < total + churns[churn].chance)
                step->churn = churn;
            total += churns[churn].chance;
        }
    }
}

void churn_remove(Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        program->steps[i].churn = CHURN_NONE;
}

void churn_drop_unfit(Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        program->steps[i].churn = step_churn(program, &program->steps[i]);
}
