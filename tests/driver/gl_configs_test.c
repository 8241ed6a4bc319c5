/* One thread that switches between EGL and GLX contexts, and between profiles, within a batch. */
#include "runner/discovery/discovery.h"
#include "tests/driver/drivers.h"

enum { LANES = 4 };

static Selection select_for(Bridge bridge, Wishes wishes) {
    Problem problem;
    /* OpenGL ES is required of both, and Mesa's software driver is sure to have it. */
    wishes.wish[API_GL] = "llvmpipe";
    Survey *survey = survey_take_in_forks(&wishes, 1U << bridge, &problem);
    Selection selection = survey ? survey->selection : (Selection){0};
    bool works = survey && survey->description.capabilities.bridges;
    if (!works)
        print_message("# SKIP %s\n", survey ? survey->reasons[bridge].message : problem.message);
    free(survey);
    if (!works)
        skip();
    return selection;
}

static size_t count_in_steps(const Record *record, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < record->count; i++)
        count += record->passages[i].place.phase == PHASE_STEPS &&
                 strcmp(record->passages[i].call->name, name) == 0;
    return count;
}

/* cl-host is given to GLX alone and gl-gl to EGL alone, so the lanes take turns between the two. */
static void a_batch_mixes_platforms_and_profiles(void **state) {
    (void)state;
    static Rig rig;
    static Beacon beacon;
    Problem problem;
    Selection selection = select_for(BRIDGE_GL_GL, (Wishes){0});
    Selection glx = select_for(BRIDGE_CL_HOST, (Wishes){.platforms = 1U << PLATFORM_GLX});
    selection.profiles[PLATFORM_GLX] = glx.profiles[PLATFORM_GLX];
    memcpy(selection.bridges[PLATFORM_GLX], glx.bridges[PLATFORM_GLX],
           sizeof glx.bridges[PLATFORM_GLX]);
    capabilities_merge(&selection.surveyed, &glx.surveyed);
    EXPECT(rig_open(&rig, &beacon, &selection, 0, ONLY(GL_GL) | ONLY(CL_HOST), &problem), "%s",
           problem.message);
    avoid_known_bugs(&rig.device.description);
    Record record = {0};
    size_t seen[PROFILE_COUNT][2] = {0};
    rig.door.record = &record;
    for (uint64_t seed = 0; seed < 120;) {
        Trial *trials[LANES];
        Run runs[LANES];
        for (size_t i = 0; i < LANES; i++, seed++) {
            Capabilities within = capabilities_restrict(rig.device.description.capabilities,
                                                        i % 2 ? ONLY(CL_HOST) : ONLY(GL_GL));
            trials[i] = generated_trial(&within, seed);
            runs[i] = (Run){&trials[i]->plan, seed};
            seen[trials[i]->program.profile][i % 2]++;
        }
        executor_run(rig.executor, runs, LANES);
        for (size_t i = 0; i < LANES; i++) {
            EXPECT(runs[i].verdict.outcome == OUTCOME_PASS, "before seed %llu: outcome %d %s",
                   (unsigned long long)seed, runs[i].verdict.outcome, runs[i].verdict.failure.call);
            trial_free(trials[i]);
        }
    }
    assert_true(seen[PROFILE_CORE][0] && seen[PROFILE_CORE][1] && seen[PROFILE_ES][0] &&
                seen[PROFILE_ES][1]);
    assert_true(count_in_steps(&record, "eglMakeCurrent") > 30);
    assert_true(count_in_steps(&record, "glXMakeContextCurrent") > 30);
    free(record.passages);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_batch_mixes_platforms_and_profiles)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
