/* The executor on real drivers, with faults planted at the doorway. */
#include "tests/driver/drivers.h"

enum { LANES = 16 };

static const char stalled_handoff[] = "buffer b 256 bridge=cl-host\n"
                                      "cl0 acquire b\n"
                                      "cl0 stall 100ms\n"
                                      "cl0 fill b seed=1\n"
                                      "cl0 release b\n"
                                      "cl0 signal e\n"
                                      "cl0 wait e via=host\n"
                                      "gl0 check b\n";

typedef struct {
    const Beacon *beacon;
    const char *call;
    uint32_t lane;
    Word result;
} Fault;

/* Answers one call of one lane's steps without reaching the driver. */
static Word swallow(void *context, const Call *call, Word *arguments) {
    const Fault *fault = context;
    Place place = fault->beacon->place;
    bool fires = place.phase == PHASE_STEPS && place.lane == fault->lane &&
                 strcmp(call->name, fault->call) == 0;
    return fires ? fault->result : call->invoke(arguments);
}

static void run_lanes(Rig *rig, const Trial *trial, Fault fault, Run *runs) {
    fault.beacon = rig->door.beacon;
    for (size_t i = 0; i < LANES; i++)
        runs[i] = (Run){&trial->plan, i};
    rig->door.intercept = swallow;
    rig->door.intercept_context = &fault;
    executor_run(rig->executor, runs, LANES);
    rig->door.intercept = NULL;
}

static void only_the_faulty_lane_fails(void **state) {
    (void)state;
    Rig *rig = rig_with(1U << BRIDGE_GL_GL);
    Trial *trial = written_trial("buffer b 64\ngl0 fill b[8:40]\n");
    Run runs[LANES];
    run_lanes(rig, trial, (Fault){.call = "glBufferSubData", .lane = 5}, runs);
    for (size_t i = 0; i < LANES; i++)
        assert_int_equal(runs[i].verdict.outcome, i == 5 ? OUTCOME_MISMATCH : OUTCOME_PASS);
    trial_free(trial);
}

static void other_lanes_do_not_hide_the_lost_wait_of_the_focus(void **state) {
    (void)state;
    Rig *rig = rig_with(1U << BRIDGE_CL_HOST);
    Trial *trial = written_trial(stalled_handoff);
    Run runs[LANES];
    run_lanes(rig, trial, (Fault){.call = "clWaitForEvents"}, runs);
    assert_int_equal(runs[0].verdict.outcome, OUTCOME_MISMATCH);
    assert_int_equal(trial->plan.operations[runs[0].verdict.explanation.edge].step.action,
                     CL_WAIT_HOST);
    for (size_t i = 1; i < LANES; i++)
        assert_int_equal(runs[i].verdict.outcome, OUTCOME_PASS);
    trial_free(trial);
}

static void an_error_ends_the_batch_and_leaves_the_device_usable(void **state) {
    (void)state;
    Rig *rig = rig_with(1U << BRIDGE_CL_HOST);
    Trial *trial = written_trial(stalled_handoff);
    Run runs[LANES];
    run_lanes(rig, trial, (Fault){.call = "clEnqueueWriteBuffer", .result = (Word)-5}, runs);
    assert_int_equal(runs[0].verdict.outcome, OUTCOME_ERROR);
    assert_string_equal(runs[0].verdict.failure.error, "CL_OUT_OF_RESOURCES");
    assert_int_equal(runs[1].verdict.outcome, OUTCOME_UNJUDGED);
    run_lanes(rig, trial, (Fault){.call = "none"}, runs);
    for (size_t i = 0; i < LANES; i++)
        assert_int_equal(runs[i].verdict.outcome, OUTCOME_PASS);
    trial_free(trial);
}

/* Counts what has been made and not yet destroyed. */
static Word count_objects(void *context, const Call *call, Word *arguments) {
    static const char *const makers[] = {"glGenBuffers",  "glGenTextures",  "glFenceSync",
                                         "eglCreateSync", "eglCreateImage", "clCreateBuffer",
                                         "clCreateImage", "clRetainEvent"};
    static const char *const destroyers[] = {
        "glDeleteBuffers", "glDeleteTextures",   "glDeleteSync",  "eglDestroySync",
        "eglDestroyImage", "clReleaseMemObject", "clReleaseEvent"};
    long *alive = context;
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        *alive += strcmp(call->name, makers[i]) == 0;
    for (size_t i = 0; i < COUNT_OF(destroyers); i++)
        *alive -= strcmp(call->name, destroyers[i]) == 0;
    if (strncmp(call->name, "clEnqueue", strlen("clEnqueue")) == 0)
        *alive += arguments[call->count - 1 - (call->failing == FAILS_LAST)] != 0;
    return call->invoke(arguments);
}

static void a_run_destroys_all_that_it_makes(void **state) {
    (void)state;
    Rig *rig = rig_with(1U << BRIDGE_CL_HOST);
    for (uint64_t seed = 0; seed < 200; seed++) {
        long alive = 0;
        Trial *trial = generated_trial(rig, seed % 2 ? BRIDGE_CL_HOST : BRIDGE_GL_GL, seed);
        rig->door.intercept = count_objects;
        rig->door.intercept_context = &alive;
        executor_run(rig->executor, &(Run){&trial->plan, seed, .serial = seed % 20 < 2}, 1);
        rig->door.intercept = NULL;
        trial_free(trial);
        EXPECT(alive == 0, "seed %llu leaves %ld objects", (unsigned long long)seed, alive);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_faulty_lane_fails),
        cmocka_unit_test(other_lanes_do_not_hide_the_lost_wait_of_the_focus),
        cmocka_unit_test(an_error_ends_the_batch_and_leaves_the_device_usable),
        cmocka_unit_test(a_run_destroys_all_that_it_makes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
