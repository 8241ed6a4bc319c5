#include "driver/device.h"

#include "driver/backend.h"

#include <signal.h>

/* A driver may compile its kernels from nothing, on a loaded machine. */
enum { OPEN_ALLOWANCE_SECONDS = 60 };

/* PoCL's compiler takes over the handlers of libFuzzer and the sanitizers when it starts. */
typedef struct {
    struct sigaction actions[SIGSYS + 1];
} Handlers;

static void enter(Door *door, Handlers *saved) {
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &saved->actions[number]);
    door->beacon->allowance = OPEN_ALLOWANCE_SECONDS;
    door_move(door, PHASE_OPEN, 0, NO_STEP);
}

static void leave(Door *door, const Handlers *saved) {
    door_move(door, PHASE_IDLE, 0, NO_STEP);
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, &saved->actions[number], NULL);
}

bool device_refuse(Door *door, Problem *problem) {
    const Failure *failure = &door->failure;
    door_recover(door);
    return refuse(problem, 0, "%s: %s%s%.600s", failure->call, failure->error,
                  *failure->detail ? ": " : "", failure->detail);
}

void device_list(Door *door, Api api, Listing *listing) {
    Handlers saved;
    *listing = (Listing){0};
    enter(door, &saved);
    backends[api]->list(door, listing);
    leave(door, &saved);
    if (door->failed)
        device_refuse(door, &listing->problem);
    if (listing->count)
        return;
    Problem cause = listing->problem;
    refuse(&listing->problem, 0, "no %s device (%.700s): %s", apis[api].title,
           *cause.message ? cause.message : "the driver lists none", backends[api]->advice);
}

bool device_open(Device *device, Door *door, const Selection *selection, unsigned wanted,
                 BridgeSet shared, Problem *problem) {
    Handlers saved;
    *device = (Device){.door = door};
    Capabilities *capabilities = &device->description.capabilities;
    capabilities->apis[API_HOST].usable = true;
    capabilities->bridges = shared;
    wanted |= bridge_set_apis(shared);
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (!(wanted >> api & 1U))
            continue;
        Listing listing;
        int index = selection->index[api];
        device_list(door, api, &listing);
        if (!listing.count)
            return refuse(problem, 0, "%s", listing.problem.message);
        if (index == NO_DEVICE || index >= listing.count)
            return refuse(problem, 0, "the chosen %s device has gone", apis[api].title);
        device->description.drivers[api].device = listing.devices[index];
        enter(door, &saved);
        backends[api]->open(device, index);
        leave(door, &saved);
        if (door->failed)
            return device_refuse(door, problem);
        capabilities->apis[api].usable = true;
    }
    enter(door, &saved);
    Flavour *flavour = &capabilities->flavours[PLATFORM_DEVICE][PROFILE_CORE];
    flavour->bridges = shared;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(shared, bridge) && bridge_backends[bridge]->open)
            bridge_backends[bridge]->open(device, flavour);
    leave(door, &saved);
    return !door->failed || device_refuse(door, problem);
}
