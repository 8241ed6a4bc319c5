#include "generator/leaks.h"

#include "generator/stalls.h"
#include "program/validate.h"

/* A program that leaks runs a thousand times, which should take seconds. */
enum { MOST_STEPS = 128, MOST_BYTES = 1 << 20 };

void leaks_enable(Program *program) {
    Cost cost = validate_cost(program);
    if (cost.steps > MOST_STEPS || cost.memory + cost.traffic > MOST_BYTES)
        return;
    stalls_remove(program);
    /* A leak in a witness would be blamed on its step. */
    program->check = CHECK_END;
    program->witnesses = WITNESS_NORMAL;
    program->measures_leaks = true;
}
