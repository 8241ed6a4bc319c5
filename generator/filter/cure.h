/* Takes triggers out of a legal program, by the cheapest edits that do it. The program stays legal,
 * and keeps its salt. No cure adds a wait, which would hide other bugs. */
#pragma once

#include "generator/filter/trigger.h"
#include "program/capabilities.h"

/* Changes nothing else, so that the result can be compared with the original. False if no program
 * is left; the caller still frees it. */
bool cure_each(Program *program, const Trigger *triggers, size_t count,
               const Capabilities *capabilities);
/* Also removes the synchronization that the cures have made needless. `triggers` may be NULL. */
bool cure_all(Program *program, const Triggers *triggers, const Capabilities *capabilities);
/* Makes only the cure that keeps every step: the program excuses misreads if it has the trigger of
 * one, and otherwise not, whatever it did before. */
void cure_misreads(Program *program, const Triggers *triggers);
