/* Churn creates or destroys something round a step's call, while work is still pending. Like a
 * breach, it changes neither the program's results nor its legality. docs/lifetimes.md has the
 * rules. */
#pragma once

#include "program/action_set.h"
#include "program/program.h"

enum { CHURN_CHANCES = 96, MAX_BORROWED = 6 };

typedef struct {
    uint32_t chance;  /* out of CHURN_CHANCES, that the generator gives it to a step that it fits */
    Rule rule;        /* that it relies on, or RULE_COUNT */
    const char *call; /* NULL where that depends on the step */
    Action borrowed[MAX_BORROWED]; /* the actions whose calls it makes too */
} ChurnInfo;

extern const ChurnInfo churns[CHURN_COUNT];
extern const char *const churn_names[CHURN_COUNT];

bool churn_fits(const Program *program, const Step *step, Churn churn);
/* The step's churn. One that an edit to the program has left unfit counts as none. */
Churn step_churn(const Program *program, const Step *step);
/* The call that creates what the step's churn destroys or replaces. */
const char *churn_main_call(const Program *program, const Step *step);
/* Whether it would make the call of one of these actions, in this API. */
bool churn_calls_any(Churn churn, Api api, const ActionSet *set);
