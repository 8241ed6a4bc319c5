/* Says whether a whole valid program obeys the rules, and if not, why. */
#pragma once

#include "oracle/legality/checker.h"

/* The violation names steps by their index in the program. `round` may be NULL; otherwise it gets
 * how often the refused step had already run. */
bool legality_check(const Program *program, Violation *violation, uint32_t *round);
bool legality_holds(const Program *program);
/* The same check, with a message for the user that names both steps and the rule. */
bool legality_explain(const Program *program, Error *error);
/* Parses a text, and accepts it only if it is legal. The caller frees the program. */
bool legality_parse(const void *bytes, size_t size, Program *program, Error *error);
