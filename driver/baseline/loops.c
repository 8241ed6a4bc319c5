#include "driver/baseline/loops.h"

#include "driver/gl/state.h"

static bool enter_context(Device *device, Bridge bridge) {
    const Capabilities *capabilities = &device->description.capabilities;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            if (bridge_set_has(capabilities->gl_configs[platform][profile].bridges, bridge))
                return gl_enter_config(device, platform, profile, 0, 0, 0);
    return false;
}

bool plain_loop_run(Device *device, PlainLoop loop, PlainTurn *turn, Error *error) {
    PlainResult result = {0};
    if (!enter_context(device, loop.bridge))
        return error_set(error, 0, "no GL context has %s", bridges[loop.bridge].name);
    dispatch_move(device->dispatch, PHASE_STEPS, NO_STEP);
    if (!(loop.bridge == BRIDGE_CL_HOST ? plain_cl_host : plain_cuda_gl)(device, loop, turn,
                                                                         &result, error))
        return false;
    uint32_t expected = loop.images ? result.trips % 256 * 0x01010101U : result.trips;
    return result.element == expected ||
           error_set(error, 0, "the plain loop ended with %#x, and not %#x", result.element,
                     expected);
}
