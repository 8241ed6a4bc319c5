/* The words about a failure that a known list's `when` lines match. docs/known-bugs.md lists them.
 * Each is appended once, after a space. */
#pragma once

#include "oracle/explain.h"

extern const char *const fact_keys[];
extern const size_t fact_key_count;

void facts_of_object(const Object *object, Text *facts);
/* The operation, its objects, and the calls that used those before it. */
void facts_of_operation(const Plan *plan, uint32_t operation, Text *facts);
/* The pairs of calls that, taking effect in the wrong order, could have changed the first wrong
 * byte. One lost ordering shows in many ways, and these are what all of them have in common. */
void facts_of_hazards(const Plan *plan, const Explanation *explanation, Text *facts);
