#include "runner/ipc/leak_budget.h"

/* A third of all runs, and from the start enough to clear a few programs. */
enum { PROGRAMS_FOR_A_RUN = 2, ADVANCE = 32 };

static uint64_t in_hand(const Ration *ration, uint64_t programs) {
    return programs / PROGRAMS_FOR_A_RUN + ADVANCE - ration->spent;
}

bool ration_begin(Ration *ration, uint64_t programs) {
    if (in_hand(ration, programs) < ration->awaited)
        return false;
    ration->current = ration->awaited = 0;
    return true;
}

bool ration_take(Ration *ration, uint64_t programs) {
    if (!in_hand(ration, programs)) {
        ration->awaited = 2 * ration->current;
        return false;
    }
    ration->spent++;
    ration->current++;
    return true;
}
