#include "tests/driver/drivers.h"

#include "generator/generate.h"
#include "triage/survey.h"

static Survey *survey;
static Beacon beacon;
static Rig rig;

static void open_all(void) {
    Problem problem;
    survey = survey_take_in_forks(&(Wishes){0}, ALL_BRIDGES, &problem);
    EXPECT(survey, "%s", problem.message);
    const Capabilities *found = &survey->description.capabilities;
    EXPECT(rig_open(&rig, &beacon, &survey->selection, capabilities_apis(found, ALL_BRIDGES),
                    found->bridges, &problem),
           "%s", problem.message);
}

Rig *rig_with(BridgeSet needed) {
    if (!rig.executor)
        open_all();
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        if (bridge_set_has(needed & ~survey->description.capabilities.bridges, bridge)) {
            print_message("# SKIP %s: %s\n", bridges[bridge].name, survey->reasons[bridge].message);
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
