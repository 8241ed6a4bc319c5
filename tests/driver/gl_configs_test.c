/* One thread that switches between EGL and GLX contexts, and between profiles. */
#include "runner/discovery/discovery.h"
#include "tests/driver/drivers.h"

static Selection select_for(Bridge bridge, DeviceOptions device_options) {
    Error error;
    /* OpenGL ES is required of both, and Mesa's software driver is sure to have it. */
    device_options.wish[API_GL] = "llvmpipe";
    Discovery *discovery = discovery_take_in_forks(&device_options, 1U << bridge, &error);
    Selection selection = discovery ? discovery->selection : (Selection){0};
    bool works = discovery && discovery->description.capabilities.bridges;
    if (!works)
        print_message("# SKIP %s\n",
                      discovery ? discovery->reasons[bridge].message : error.message);
    free(discovery);
    if (!works)
        skip();
    return selection;
}

static size_t count_in_steps(const Record *record, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < record->count; i++)
        count += record->call_records[i].place.phase == PHASE_STEPS &&
                 strcmp(record->call_records[i].call->name, name) == 0;
    return count;
}

/* cl-host is given to GLX alone and gl-gl to EGL alone, so the programs take turns between the two.
 */
static void one_process_mixes_platforms_and_profiles(void **state) {
    (void)state;
    static Runner runner;
    static Breadcrumb breadcrumb;
    Error error;
    Selection selection = select_for(BRIDGE_GL_GL, (DeviceOptions){0});
    Selection glx = select_for(BRIDGE_CL_HOST, (DeviceOptions){.platforms = 1U << PLATFORM_GLX});
    selection.profiles[PLATFORM_GLX] = glx.profiles[PLATFORM_GLX];
    memcpy(selection.bridges[PLATFORM_GLX], glx.bridges[PLATFORM_GLX],
           sizeof glx.bridges[PLATFORM_GLX]);
    capabilities_merge(&selection.discovered, &glx.discovered);
    EXPECT(
        runner_open(&runner, &breadcrumb, &selection, 0, ONLY(GL_GL) | ONLY(CL_HOST), NULL, &error),
        "%s", error.message);
    avoid_known_bugs(&runner.device.description);
    Record record = {0};
    size_t seen[PROFILE_COUNT][2] = {0};
    runner.dispatch.record = &record;
    for (uint64_t seed = 0; seed < 120; seed++) {
        Capabilities within = capabilities_restrict(runner.device.description.capabilities,
                                                    seed % 2 ? ONLY(CL_HOST) : ONLY(GL_GL));
        TestCase *trial = generated_trial(&within, seed);
        Run run = {&trial->plan, seed};
        seen[trial->program.profile][seed % 2]++;
        executor_run(runner.executor, &run);
        EXPECT(run.verdict.outcome == OUTCOME_PASS, "seed %llu: outcome %d %s",
               (unsigned long long)seed, run.verdict.outcome, run.verdict.failure.call);
        test_case_free(trial);
    }
    assert_true(seen[PROFILE_CORE][0] && seen[PROFILE_CORE][1] && seen[PROFILE_ES][0] &&
                seen[PROFILE_ES][1]);
    assert_true(count_in_steps(&record, "eglMakeCurrent") > 30);
    assert_true(count_in_steps(&record, "glXMakeContextCurrent") > 30);
    free(record.call_records);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_process_mixes_platforms_and_profiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
