#include "runner/health_check.h"

#include "base/memory.h"

/* A lost context is lost in one GL configuration only, but a dead device in all. */
static bool check_profile(Runner *runner, Profile profile, uint32_t size, Error *error) {
    const Capabilities *capabilities = &runner->device.description.capabilities;
    Program program;
    program_init(&program);
    program.profile = profile;
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++) {
        if (!capabilities->apis[api].usable)
            continue;
        Object object = object_blank(KIND_BUFFER);
        object.width = MIN(size, capabilities->apis[api].max_buffer_size);
        object.home[api] = program_add_timeline(&program, (Timeline){api});
        program_add_object(&program, &object);
    }
    TestCase *test = test_case_new(&program);
    Finding finding;
    Outcome outcome = capabilities_suffice(capabilities, &test->program, NULL, NULL)
                          ? runner_isolate(runner, test, &finding)
                          : OUTCOME_PASS;
    test_case_free(test);
    return (outcome != OUTCOME_ERROR && outcome != OUTCOME_MISMATCH) ||
           error_set(error, 0, "a program that only makes a buffer fails: %s", finding.symptom);
}

bool health_check(Runner *runner, uint32_t size, Error *error) {
    bool works = true;
    for (Profile profile = 0; works && profile < PROFILE_COUNT; profile++)
        works = check_profile(runner, profile, size, error);
    return works;
}
