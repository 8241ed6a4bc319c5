/* The words about a failure that a known list's `when` lines match. docs/known-bugs.md lists them.
 * Each is appended once, after a space. */
#pragma once

#include "oracle/explain/explain.h"

extern const char *const fact_keys[];
extern const size_t fact_key_count;

void facts_of_layout(const Object *object, Text *facts);
void facts_of_views(const Program *program, Text *facts);
/* The object, and the calls that used it before operation `time`. */
void facts_of_object(const Plan *plan, uint32_t index, uint32_t time, Text *facts);
/* The operation and its objects. */
void facts_of_operation(const Plan *plan, uint32_t operation, Text *facts);
/* Whether an out-of-order queue gets a barrier with a wait list while an earlier may be pending. */
void facts_of_barriers(const Plan *plan, Text *facts);
/* The pairs of calls that, taking effect in the wrong order, could have changed the first wrong
 * byte. One lost ordering shows in many ways, and these are what all of them have in common. */
void facts_of_hazards(const Plan *plan, const Explanation *explanation, Text *facts);
