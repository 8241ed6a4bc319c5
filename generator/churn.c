#include "generator/churn.h"

#include "program/churn.h"

/* The chance of each kind at a step that it fits, out of CHANCES. Few steps can take the first
 * four. A context takes a driver as long as tens of programs, and a failure needs one. */
enum { CHANCES = 96 };
static const uint32_t chances[CHURN_COUNT] = {
    [CHURN_SHARE] = 48,       [CHURN_DISCARD] = 64,   [CHURN_VIEW] = 48,
    [CHURN_ORPHAN] = 64,      [CHURN_QUEUE] = 16,     [CHURN_CONTEXT] = 4,
    [CHURN_EARLY_EVENT] = 8,  [CHURN_LATE_EVENT] = 8, [CHURN_EARLY_FAILURE] = 1,
    [CHURN_LATE_FAILURE] = 1,
};

static bool makes_a_context(Churn churn) {
    return churn == CHURN_CONTEXT || churn >= CHURN_EARLY_FAILURE;
}

void churn_add(Program *program, const Capabilities *capabilities, Churn favoured, Random *random) {
    int depth = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        Step *step = &program->steps[i];
        depth += (step->action == ACTION_REPEAT) - (step->action == ACTION_DONE);
        uint32_t drawn = random_below(random, CHANCES);
        uint32_t total = 0;
        /* A breach may depend on the churn that the step has. */
        for (int kind = CHURN_NONE + 1; kind < CHURN_COUNT && !step->churn; kind++) {
            Churn churn = (Churn)kind;
            if (!churn_fits(program, step, churn) || (depth && makes_a_context(churn)) ||
                churn_calls_any(churn, actions[step->action].api, &capabilities->withheld))
                continue;
            if (favoured ? churn == favoured && drawn < CHANCES / 3
                         : drawn >= total && drawn < total + chances[churn])
                step->churn = churn;
            total += chances[churn];
        }
    }
}

void churn_remove(Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        program->steps[i].churn = CHURN_NONE;
}

void churn_settle(Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        program->steps[i].churn = step_churn(program, &program->steps[i]);
}
