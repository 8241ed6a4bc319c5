/* The order between host threads. Each thread issues its own operations in the plan's order, and
 * waits for another only where the program's legality depends on which call is made first. So every
 * interleaving that this allows is itself a legal program, with the same results. */
#pragma once

#include "oracle/plan.h"

/* Fills in each operation's `after` and `leaves`. */
void threads_order(Plan *plan);
