#include "driver/exec/open_device.h"

#include "driver/device/matching.h"
#include "driver/device/pinning.h"
#include "driver/device/startup.h"
#include "driver/gl/state.h"

#include <signal.h>

/* A driver may compile its kernels from nothing, on a loaded machine. */
enum { OPEN_ALLOWANCE_SECONDS = 60 };

/* PoCL's compiler takes over the handlers of libFuzzer and the sanitizers when it starts. */
typedef struct {
    struct sigaction actions[SIGSYS + 1];
} Handlers;

static void enter(Dispatch *dispatch, Handlers *saved) {
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &saved->actions[number]);
    dispatch->breadcrumb->allowance = OPEN_ALLOWANCE_SECONDS;
    dispatch_move(dispatch, PHASE_OPEN, NO_STEP);
}

static void leave(Dispatch *dispatch, const Handlers *saved) {
    dispatch_move(dispatch, PHASE_IDLE, NO_STEP);
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, &saved->actions[number], NULL);
}

void device_list(Dispatch *dispatch, Api api, Listing *listing) {
    Handlers saved;
    *listing = (Listing){0};
    enter(dispatch, &saved);
    backends[api]->list(dispatch, listing);
    leave(dispatch, &saved);
    if (dispatch->failed)
        device_take_error(dispatch, &listing->error);
    if (listing->count)
        return;
    Error cause = listing->error;
    error_set(&listing->error, 0, "no %s device (%.700s): %s", apis[api].title,
              *cause.message ? cause.message : "the driver lists none", backends[api]->advice);
}

static bool find_device(Device *device, Api api, Error *error) {
    Listing listing;
    int index = device->selection.index[api];
    device_list(device->dispatch, api, &listing);
    if (!listing.count)
        return error_set(error, 0, "%s", listing.error.message);
    if (index == NO_DEVICE || index >= listing.count ||
        !pinning_allows(&device->selection, api, &listing.devices[index]))
        return error_set(error, 0, "the chosen %s device has gone", apis[api].title);
    device->description.drivers[api].device = listing.devices[index];
    return true;
}

static bool open_api(Device *device, Api api, Error *error) {
    StartupTrial trial = {TRIAL_API, CLAIM_REQUIRED, api};
    Handlers saved;
    if (!startup_begin(device, trial))
        return device_take_trial_error(device, &trial, error);
    bool found = find_device(device, api, error);
    if (found) {
        enter(device->dispatch, &saved);
        backends[api]->open(device, device->selection.index[api]);
        leave(device->dispatch, &saved);
    }
    if (!startup_end(device))
        return device_take_trial_error(device, &trial, error);
    device->description.capabilities.apis[api].usable = found;
    return found;
}

/* Two devices need not be able to share anything but the host's memory. */
static Claim claim_of(const Device *device, Bridge bridge) {
    const DriverInfo *drivers = device->description.drivers;
    return bridge == BRIDGE_CL_HOST ||
                   matching_same(&drivers[API_GL].device, &drivers[bridges[bridge].importer].device)
               ? CLAIM_REQUIRED
               : CLAIM_OPTIONAL;
}

static bool open_in_config(Device *device, Bridge bridge, Platform platform, Profile profile,
                           Error *error) {
    Dispatch *dispatch = device->dispatch;
    GlConfig *gl_config = &device->description.capabilities.gl_configs[platform][profile];
    GlConfig before = *gl_config;
    StartupTrial trial = {
        TRIAL_BRIDGE, claim_of(device, bridge), API_GL, .bridge = 1U << bridge, platform, profile};
    Handlers saved;
    if (platform == PLATFORM_GLX && bridges[bridge].egl)
        return error_set(error, 0, "it needs EGL, and the GL platform is glx");
    if (!startup_begin(device, trial))
        return device_take_trial_error(device, &trial, error);
    gl_config->bridges |= 1U << bridge;
    enter(dispatch, &saved);
    /* So that a GL error is the error of the call that is named. */
    dispatch->strict = true;
    gl_enter_config(device, platform, profile, 0, 0, 0);
    if (!dispatch->failed && bridge_backends[bridge]->open)
        bridge_backends[bridge]->open(device, gl_config);
    if (dispatch->failed) {
        *gl_config = before;
        /* Its error must not be found by what comes next. */
        dispatch_begin_clean_up(dispatch);
        call_glGetError(dispatch);
        dispatch_end_clean_up(dispatch);
    } else {
        device->bridge_claim = dispatch->breadcrumb->trial.claim;
    }
    dispatch->strict = false;
    leave(dispatch, &saved);
    return startup_end(device) || device_take_trial_error(device, &trial, error);
}

static bool open_bridge(Device *device, Bridge bridge, Error *error) {
    const Selection *selection = &device->selection;
    const Capabilities *capabilities = &device->description.capabilities;
    size_t tried = 0;
    size_t opened = 0;
    error_set(error, 0, "no GL platform has the bridge %s", bridges[bridge].name);
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
            if (!capabilities->gl_configs[platform][profile].usable ||
                !bridge_set_has(selection->bridges[platform][profile], bridge))
                continue;
            opened +=
                open_in_config(device, bridge, platform, profile, opened == tried ? error : NULL);
            if (opened != ++tried && !device->log)
                return false;
        }
    }
    return opened;
}

/* CUDA binds to the window system of the first GL object that a process registers, and refuses the
 * other's. So cuda-gl stays on EGL, unless every bridge in use can join cl-gl on GLX. */
static void settle_cuda_gl(Capabilities *capabilities) {
    BridgeSet on_egl = 0;
    BridgeSet on_glx = 0;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            *(platform == PLATFORM_GLX ? &on_glx : &on_egl) |=
                capabilities->gl_configs[platform][profile].bridges;
    if (!(on_egl & on_glx & ONLY(CUDA_GL)))
        return;
    bool joins = on_glx == capabilities->bridges && on_glx & ~on_egl & ONLY(CL_GL);
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            if ((platform == PLATFORM_GLX) != joins)
                capabilities->gl_configs[platform][profile].bridges &= ~ONLY(CUDA_GL);
}

bool device_open(Device *device, Dispatch *dispatch, const Selection *selection, unsigned wanted,
                 BridgeSet shared, StartupLog *log, Error *error) {
    *device = (Device){dispatch, *selection, .log = log};
    Capabilities *capabilities = &device->description.capabilities;
    capabilities->apis[API_HOST].usable = true;
    capabilities->bridges = shared;
    /* A bridge that is being surveyed can do without an API that only imports from it. */
    unsigned needed = bridge_set_apis(shared) | (log && shared ? 0 : wanted);
    for (Api api = API_GL; api < API_COUNT; api++)
        if ((wanted | needed) >> api & 1U && !open_api(device, api, error) && needed >> api & 1U)
            return false;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(shared, bridge) && !open_bridge(device, bridge, error))
            return false;
    settle_cuda_gl(capabilities);
    return true;
}
