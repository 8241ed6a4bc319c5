/* The parts of a soak's cycle. A station is one workload on one bridge, or one of the user's
 * programs, and makes the programs of its turn. These depend only on its dice and
 * the device, until a finding makes the generator steer. */
#pragma once

#include "base/memory.h"
#include "fuzzers/batcher.h"
#include "runner/ipc/shared_memory.h"

typedef struct {
    Workload workload;
    Bridge bridge;
    Trial *fixed; /* the program of every turn, or NULL if each has new ones */
} Station;

typedef LIST(Station) Stations;

/* A turn that repeats an earlier one has the same choices for its programs, and new salts. */
typedef struct {
    Random programs, salts;
} Dice;

/* Those that the order asks for and the device can serve. They last as long as the process. */
Stations stations_list(Exchange *exchange, Rig *rig);
/* Stops early if the exchange says so. */
void station_take_turn(const Station *station, Exchange *exchange, const Rig *rig, Dice dice,
                       BatchRunner *run);
