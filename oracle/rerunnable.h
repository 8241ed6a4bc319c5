/* Whether a plan can run again on the objects of its last run, with only their contents renewed. */
#pragma once

#include "oracle/plan.h"

bool plan_can_recur(const Plan *plan);
/* Whether its program also asks for that. */
bool plan_keeps_objects(const Plan *plan);
