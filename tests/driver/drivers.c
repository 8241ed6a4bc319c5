#include "tests/driver/drivers.h"

#include "driver/matching.h"
#include "generator/generate.h"

static Listing listings[API_COUNT];
static Beacon beacon;
static Rig rig;

static void open_all(void) {
    Selection selection;
    Problem problem;
    BridgeSet shared = 0;
    for (Api api = API_GL; api < API_COUNT; api++)
        device_list(&(Door){&beacon}, api, &listings[api]);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (listings[API_GL].count && listings[bridges[bridge].guest].count)
            shared |= 1U << bridge;
    EXPECT(matching_select(listings, &(Wishes){0}, &selection, &problem) &&
               rig_open(&rig, &beacon, &selection, 0, shared, &problem),
           "%s", problem.message);
}

Rig *rig_with(BridgeSet needed) {
    if (!rig.executor)
        open_all();
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (bridge_set_apis(needed) >> api & 1U && !listings[api].count) {
            print_message("# SKIP because there is %s\n", listings[api].problem.message);
            skip();
        }
    }
    return &rig;
}

Trial *generated_trial(const Rig *opened, Bridge bridge, uint64_t seed) {
    Capabilities capabilities =
        capabilities_restrict(opened->device.description.capabilities, 1U << bridge);
    Program program;
    generate_from_seed(seed, &capabilities, &program);
    program.salt = seed;
    return trial_new(&program);
}

Trial *written_trial(const char *body) {
    Program program = legal_program(body);
    return trial_new(&program);
}
