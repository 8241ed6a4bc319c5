/* Keeps the runs that measure leaks to a share of a campaign. Most measurements take ten runs, but
 * one that sees growth takes thousands, which on a GPU is minutes. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Empty when zeroed. */
typedef struct {
    uint64_t spent;   /* runs, in all */
    uint64_t current; /* of those, in the last measurement */
    uint64_t awaited; /* how many must be in hand before another begins */
} LeakBudget;

/* Both take the number of programs that the campaign has run. */
bool leak_budget_begin(LeakBudget *leak_budget, uint64_t programs);
/* Whether the measurement may make another run. If not, the next waits for twice as many as this
 * one has had, so that any leak gets enough in the end. */
bool leak_budget_take(LeakBudget *leak_budget, uint64_t programs);
