#include "driver/device.h"

#include "driver/gl/state.h"
#include "driver/pinning.h"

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

static bool open_api(Device *device, Api api, Problem *problem) {
    Door *door = device->door;
    Handlers saved;
    Listing listing;
    int index = device->selection.index[api];
    device_list(door, api, &listing);
    if (!listing.count)
        return refuse(problem, 0, "%s", listing.problem.message);
    if (index == NO_DEVICE || index >= listing.count ||
        !pinning_allows(&device->selection, api, &listing.devices[index]))
        return refuse(problem, 0, "the chosen %s device has gone", apis[api].title);
    device->description.drivers[api].device = listing.devices[index];
    enter(door, &saved);
    backends[api]->open(device, index);
    leave(door, &saved);
    if (door->failed)
        return device_refuse(door, problem);
    device->description.capabilities.apis[api].usable = true;
    return true;
}

static bool open_in_flavour(Device *device, Bridge bridge, Platform platform, Profile profile,
                            Problem *problem) {
    Door *door = device->door;
    Flavour *flavour = &device->description.capabilities.flavours[platform][profile];
    Flavour before = *flavour;
    Handlers saved;
    if (platform == PLATFORM_GLX && bridges[bridge].egl)
        return refuse(problem, 0, "it needs EGL, and the GL platform is glx");
    flavour->bridges |= 1U << bridge;
    enter(door, &saved);
    door_move(door, PHASE_OPEN, profile, NO_STEP);
    gl_enter_flavour(device, platform, profile, SET_FOCUS, 0, 0);
    if (!door->failed && bridge_backends[bridge]->open)
        bridge_backends[bridge]->open(device, flavour);
    bool opened = !door->failed || device_refuse(door, problem);
    if (!opened) {
        *flavour = before;
        /* Its error must not be found by what comes next. */
        door_glGetError(door);
        door_recover(door);
    }
    leave(door, &saved);
    return opened;
}

static bool open_bridge(Device *device, Bridge bridge, Problem *problem) {
    const Selection *selection = &device->selection;
    const Capabilities *capabilities = &device->description.capabilities;
    size_t tried = 0;
    size_t opened = 0;
    refuse(problem, 0, "no GL platform has the bridge %s", bridges[bridge].name);
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
            if (!capabilities->flavours[platform][profile].usable ||
                !bridge_set_has(selection->bridges[platform][profile], bridge))
                continue;
            opened += open_in_flavour(device, bridge, platform, profile,
                                      opened == tried ? problem : NULL);
            tried++;
        }
    }
    return opened && (opened == tried || selection->tentative);
}

/* CUDA binds to the window system of the first GL object that a process registers, and refuses the
 * other's. So cuda-gl stays on EGL, unless every bridge in use can join cl-gl on GLX. */
static void settle_cuda_gl(Capabilities *capabilities) {
    BridgeSet on_egl = 0;
    BridgeSet on_glx = 0;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            *(platform == PLATFORM_GLX ? &on_glx : &on_egl) |=
                capabilities->flavours[platform][profile].bridges;
    if (!(on_egl & on_glx & ONLY(CUDA_GL)))
        return;
    bool joins = on_glx == capabilities->bridges && on_glx & ~on_egl & ONLY(CL_GL);
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            if ((platform == PLATFORM_GLX) != joins)
                capabilities->flavours[platform][profile].bridges &= ~ONLY(CUDA_GL);
}

bool device_open(Device *device, Door *door, const Selection *selection, unsigned wanted,
                 BridgeSet shared, Problem *problem) {
    *device = (Device){door, *selection};
    Capabilities *capabilities = &device->description.capabilities;
    capabilities->apis[API_HOST].usable = true;
    capabilities->bridges = shared;
    wanted |= bridge_set_apis(shared);
    for (Api api = API_GL; api < API_COUNT; api++)
        if (wanted >> api & 1U && !open_api(device, api, problem))
            return false;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(shared, bridge) && !open_bridge(device, bridge, problem))
            return false;
    settle_cuda_gl(capabilities);
    return true;
}
