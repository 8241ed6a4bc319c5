#include "generator/breaches.h"

#include "program/overrun.h"

/* Breaches cost one call each, but a program ends at the first that the driver gets wrong. */
enum { STEP_ONE_IN = 3 };
/* The weight of the breaches that few steps can take. */
enum { RARE_WEIGHT = 4 };

void breaches_add(Program *program, const Capabilities *capabilities, Random *random) {
    for (size_t i = 0; i < program->step_count; i++) {
        Step *step = &program->steps[i];
        if (!random_one_in(random, STEP_ONE_IN))
            continue;
        Step plain = *step;
        uint32_t total = 0;
        for (int breach = BREACH_NONE + 1; breach < BREACH_COUNT; breach++) {
            Churn needed = breach_churn((Breach)breach);
            Step breached = plain;
            breached.breach = (Breach)breach;
            breached.churn = needed ? needed : plain.churn;
            if (!breach_fits(program, &breached, breached.breach) ||
                overrun_is_unsafe(capabilities, program, &breached))
                continue;
            bool is_rare = breaches[breach].axis == AXIS_LAYER || breach == BREACH_OVERLAP ||
                           breaches[breach].class == BREACH_OF_VIEW;
            if (random_keeps(random, &total, is_rare ? RARE_WEIGHT : 1))
                *step = breached;
        }
    }
}

void breaches_drop_unfit(Program *program, const Capabilities *capabilities) {
    for (Step *step = program->steps; step < program->steps + program->step_count; step++)
        step->breach = overrun_is_unsafe(capabilities, program, step) ? BREACH_NONE
                                                                      : step_breach(program, step);
}
