/* Chooses the kinds of a program's queues and streams, and accesses that put them under pressure.
 * What comes out needs repair.h to become legal. */
#pragma once

#include "generator/access.h"

/* Chooses afresh the kind of every OpenCL queue and CUDA stream. */
void queues_choose_kinds(const Draft *draft);
/* Adds a long run of dependent steps on one timeline, and then a hand-off of what they wrote. */
void queues_add_run(const Draft *draft);
/* Adds steps that pass one object round two or three timelines, again and again. */
void queues_add_rally(const Draft *draft);
