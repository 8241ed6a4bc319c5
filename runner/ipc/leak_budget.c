#include "runner/ipc/leak_budget.h"

/* A third of all runs, and from the start enough to clear a few programs. */
enum { PROGRAMS_FOR_A_RUN = 2, ADVANCE = 32 };

static uint64_t in_hand(const LeakBudget *leak_budget, uint64_t programs) {
    return programs / PROGRAMS_FOR_A_RUN + ADVANCE - leak_budget->spent;
}

bool leak_budget_begin(LeakBudget *leak_budget, uint64_t programs) {
    if (in_hand(leak_budget, programs) < leak_budget->awaited)
        return false;
    leak_budget->current = leak_budget->awaited = 0;
    return true;
}

bool leak_budget_take(LeakBudget *leak_budget, uint64_t programs) {
    if (!in_hand(leak_budget, programs)) {
        leak_budget->awaited = 2 * leak_budget->current;
        return false;
    }
    leak_budget->spent++;
    leak_budget->current++;
    return true;
}
