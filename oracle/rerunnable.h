/* Whether a plan can run again on the objects of its last run, with only their contents renewed. */
#pragma once

#include "oracle/plan.h"

bool plan_is_rerunnable(const Plan *plan);
/* Whether the plan is rerunnable, and its program asks to keep its objects. */
bool plan_keeps_objects(const Plan *plan);
