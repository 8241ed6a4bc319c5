#include "runner/health_check.h"

#include "base/memory.h"

/* A lost context is lost in one flavour only, but a dead device in all. */
static bool check_profile(Rig *rig, Profile profile, uint32_t size, Problem *problem) {
    const Capabilities *capabilities = &rig->device.description.capabilities;
    Program program;
    program_init(&program);
    program.profile = profile;
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (!capabilities->apis[api].usable)
            continue;
        Object object = object_blank(KIND_BUFFER);
        object.width = MIN(size, capabilities->apis[api].max_buffer_size);
        object.home[api] = program_add_timeline(&program, (Timeline){api});
        program_add_object(&program, &object);
    }
    Trial *trial = trial_new(&program);
    Finding finding;
    Outcome outcome = capabilities_suffice(capabilities, &trial->program, NULL, NULL)
                          ? rig_isolate(rig, trial, 0, &finding)
                          : OUTCOME_PASS;
    trial_free(trial);
    return (outcome != OUTCOME_ERROR && outcome != OUTCOME_MISMATCH) ||
           refuse(problem, 0, "a program that only makes a buffer fails: %s", finding.symptom);
}

bool health_check(Rig *rig, uint32_t size, Problem *problem) {
    bool works = true;
    for (Profile profile = 0; works && profile < PROFILE_COUNT; profile++)
        works = check_profile(rig, profile, size, problem);
    return works;
}
