/* Learns the trigger of an invalid call that a driver does not refuse as it should. Such calls are
 * a table, of calls and conditions, so it tries the entries around the one that failed. */
#pragma once

#include "triage/trigger/generalize.h"

/* Whether the failure is about the minimized program's invalid call. */
bool missing_check_is(const Program *program, const Finding *finding);
/* As generalize. The variant gets a trigger for each condition of that class that goes unchecked.
 */
void missing_check_learn(const Program *program, const Finding *finding,
                         const GeneralizeOptions *options, Lesson *lesson);
/* Whether two triggers break the same kind of condition, on the same kind of operand. */
bool missing_check_is_same(const Trigger *a, const Trigger *b);
