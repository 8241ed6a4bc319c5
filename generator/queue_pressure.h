/* Adds accesses that put queues under pressure. What comes out needs repair.h to become legal. */
#pragma once

#include "generator/access.h"

/* Adds a long run of dependent steps on one timeline, and then a hand-off of what they wrote. */
void queue_pressure_add_run(const Draft *draft);
/* Adds steps that pass one object round two or three timelines, again and again. */
void queue_pressure_add_relay(const Draft *draft);
