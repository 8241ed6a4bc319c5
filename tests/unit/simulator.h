/* A driver that is as unhelpful as the specifications allow, to test the checker against. It shares
 * no code and no method with the checker: it runs real bytes through queues that lag the host, in
 * a seeded order, and compares them with the contents model. */
#pragma once

#include "oracle/plan.h"

typedef enum {
    SIMULATION_AGREES,
    SIMULATION_WRONG_BYTES, /* in a check, a witness or the final state */
    SIMULATION_DEADLOCK,    /* or a call that fails */
} Simulation;

/* The first outcome of `runs` interleavings that is not agreement. */
Simulation simulate_plan(const Plan *plan, uint64_t seed, unsigned runs);
/* The same for a valid program without witnesses. It need not be legal. */
Simulation simulate_program(const Program *program, uint64_t seed, unsigned runs);
