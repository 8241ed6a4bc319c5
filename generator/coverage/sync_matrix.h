/* The combinations of producer, sync and consumer: which there are, and which a plan has. The
 * producer and the consumer are accesses to one object from two timelines, and one writes. */
#pragma once

#include "oracle/plan.h"

#include <stdatomic.h>

/* What the object passes through: a bridge, or one of these. */
enum { ROUTE_CL = BRIDGE_COUNT, ROUTE_CUDA, ROUTE_CL_CUDA, ROUTE_COUNT };
typedef uint8_t Route;

/* In place of a sync: the host's own order of issue, or that of CUDA's legacy stream. */
#define NO_SYNC_CALL ACTION_REPEAT

typedef struct {
    Route route;
    Action producer;
    Action sync; /* a wait, a finish, or an acquire or release that orders by itself */
    Action consumer;
} Combination;

typedef struct {
    char text[96];
} PartName;

const char *route_name(Route route);
/* As in "glTexSubImage2D (gl copy unpack image)". Each producer, sync and consumer has its own. */
PartName combination_part_name(Action action);
/* Whether the rules have such a hand-off, on a device that can do everything. */
bool combination_exists(Combination combination);

enum { COMBINATION_SLOTS = 1 << 17 };

/* A hash table that is empty when zeroed. One thread adds to it, and another process may read. */
typedef struct {
    _Atomic uint32_t keys[COMBINATION_SLOTS];
    _Atomic uint64_t counts[COMBINATION_SLOTS];
} Combinations;

void combinations_add(Combinations *table, Combination combination, uint64_t count);
void combinations_add_plan(Combinations *table, const Plan *plan);
uint64_t combinations_count(const Combinations *table, Combination combination);
/* What is in a slot, and how often it has occurred; 0 if nothing is. */
uint64_t combinations_at(const Combinations *table, size_t slot, Combination *combination);
