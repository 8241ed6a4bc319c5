/* The executor on real drivers, with faults planted at the dispatcher. */
#include "base/file.h"
#include "generator/wide.h"
#include "tests/driver/drivers.h"

#include <stdio.h>

enum { WIDTH = 16, PROGRAMS = 60 };

static const char stalled_handoff[] = "buffer b 256 bridge=cl-host\n"
                                      "cl0 acquire b\n"
                                      "cl0 stall 100ms\n"
                                      "cl0 fill b seed=1\n"
                                      "cl0 release b\n"
                                      "cl0 signal e\n"
                                      "cl0 wait e via=host\n"
                                      "gl0 check b\n";

typedef struct {
    const Wide *wide;
    const Plan *plan;
    const char *call;
    uint8_t chain;
    Word result;
} Fault;

/* Answers one call of one chain's steps without reaching the driver. */
static Word swallow(Dispatch *dispatch, const Call *call, Word *arguments) {
    const Fault *fault = dispatch->intercept_context;
    Place place = dispatch->breadcrumb->place;
    bool fires = place.phase == PHASE_STEPS && strcmp(call->name, fault->call) == 0 &&
                 fault->wide->chain[fault->plan->operations[place.operation].index] == fault->chain;
    return fires ? fault->result : call->invoke(arguments);
}

/* Runs a wide program of copies of the body. `edge` gets the wait that a mismatch is blamed on. */
static Verdict run_wide(Runner *runner, const char *body, Fault fault, Action *edge) {
    TestCase *trial = written_trial(body);
    Program chains[WIDTH];
    Wide wide;
    Plan plan;
    for (size_t i = 0; i < WIDTH; i++)
        chains[i] = trial->program;
    assert_true(wide_merge(chains, WIDTH, &runner->device.description.capabilities, &wide));
    plan_build(&plan, &wide.program, wide.program.check);
    Run run = {&plan, 1};
    fault.wide = &wide;
    fault.plan = &plan;
    runner->dispatch.intercept = swallow;
    runner->dispatch.intercept_context = &fault;
    executor_run(runner->executor, &run);
    runner->dispatch.intercept = NULL;
    if (edge && run.verdict.outcome == OUTCOME_MISMATCH)
        *edge = plan.operations[run.verdict.explanation.edge].step.action;
    plan_free(&plan);
    wide_free(&wide);
    test_case_free(trial);
    return run.verdict;
}

static void a_fault_in_one_chain_fails_a_wide_program(void **state) {
    (void)state;
    Verdict verdict = run_wide(runner_with(ONLY(GL_GL)), "buffer b 64\ngl0 fill b[8:40]\n",
                               (Fault){.call = "glBufferSubData", .chain = 5}, NULL);
    assert_int_equal(verdict.outcome, OUTCOME_MISMATCH);
}

static void other_chains_do_not_hide_the_lost_wait_of_the_first(void **state) {
    (void)state;
    Action edge = ACTION_COUNT;
    Verdict verdict = run_wide(runner_with(ONLY(CL_HOST)), stalled_handoff,
                               (Fault){.call = "clWaitForEvents"}, &edge);
    assert_int_equal(verdict.outcome, OUTCOME_MISMATCH);
    assert_int_equal(edge, CL_WAIT_HOST);
}

static void an_error_ends_the_run_and_leaves_the_device_usable(void **state) {
    (void)state;
    Runner *runner = runner_with(ONLY(CL_HOST));
    Verdict verdict = run_wide(runner, stalled_handoff,
                               (Fault){.call = "clEnqueueWriteBuffer", .result = (Word)-5}, NULL);
    assert_int_equal(verdict.outcome, OUTCOME_ERROR);
    assert_string_equal(verdict.failure.error, "CL_OUT_OF_RESOURCES");
    verdict = run_wide(runner, stalled_handoff, (Fault){.call = "none"}, NULL);
    assert_int_equal(verdict.outcome, OUTCOME_PASS);
}

static Word give_one(const Word *arguments __attribute__((unused))) {
    return 1;
}

static void a_clean_up_outlasts_one_inside_it(void **state) {
    (void)state;
    const Call call = {.invoke = give_one};
    Breadcrumb breadcrumb = {0};
    Dispatch dispatch = {&breadcrumb, .failed = true};
    Word arguments[MAX_ARGUMENTS] = {0};
    dispatch_begin_clean_up(&dispatch);
    dispatch_begin_clean_up(&dispatch);
    dispatch_end_clean_up(&dispatch);
    assert_int_equal(dispatch_pass(&dispatch, &call, arguments), 1);
    dispatch_end_clean_up(&dispatch);
    assert_int_equal(dispatch_pass(&dispatch, &call, arguments), 0);
}

// clang-format off
static const struct {
    const char *makers, *destroyers;
} lifetimes[] = {
    {" glGenBuffers glCreateBuffers ", " glDeleteBuffers "},
    {" glGenTextures glCreateTextures ", " glDeleteTextures "},
    {" glGenRenderbuffers ", " glDeleteRenderbuffers "},
    {" glFenceSync glCreateSyncFromCLeventARB ", " glDeleteSync "},
    {" glCreateMemoryObjectsEXT ", " glDeleteMemoryObjectsEXT "},
    {" glGenSemaphoresEXT ", " glDeleteSemaphoresEXT "},
    {" eglCreateSync ", " eglDestroySync "},
    {" eglCreateImage ", " eglDestroyImage "},
    {" eglCreateStreamKHR ", " eglDestroyStreamKHR "},
    {" clCreateBuffer clCreateSubBuffer clCreateImage"
     " clCreateBufferWithProperties clCreateImageWithProperties"
     " clCreateFromGLBuffer clCreateFromGLTexture clCreateFromGLRenderbuffer"
     " clCreateFromEGLImageKHR ", " clReleaseMemObject "},
    {" clRetainEvent clCreateEventFromGLsyncKHR clCreateEventFromEGLSyncKHR ", " clReleaseEvent "},
    {" clCreateSemaphoreWithPropertiesKHR ", " clReleaseSemaphoreKHR "},
    {" cuGraphicsGLRegisterBuffer cuGraphicsGLRegisterImage cuGraphicsEGLRegisterImage ",
     " cuGraphicsUnregisterResource "},
    {" cuSurfObjectCreate ", " cuSurfObjectDestroy "},
    {" cuTexObjectCreate ", " cuTexObjectDestroy "},
    {" cuStreamEndCapture ", " cuGraphDestroy "},
    {" cuGraphInstantiateWithFlags ", " cuGraphExecDestroy "},
    {" cuImportExternalMemory ", " cuDestroyExternalMemory "},
    {" cuImportExternalSemaphore ", " cuDestroyExternalSemaphore "},
    {" cuEGLStreamProducerConnect ", " cuEGLStreamProducerDisconnect "},
    {" cuEGLStreamConsumerConnect ", " cuEGLStreamConsumerDisconnect "},
    {" vkAllocateMemory ", " vkFreeMemory "},
    {" vkCreateBuffer ", " vkDestroyBuffer "},
    {" vkCreateImage ", " vkDestroyImage "},
    {" vkCreateSemaphore ", " vkDestroySemaphore "},
    {" gbm_bo_create ", " gbm_bo_destroy "},
    {" mmap ", " munmap "},
};
// clang-format on

typedef struct {
    const Plan *plan;
    _Atomic long alive[COUNT_OF(lifetimes)]; /* made on any thread, and not yet destroyed */
} Counters;

static Word count_objects(Dispatch *dispatch, const Call *call, Word *arguments) {
    Counters *counters = dispatch->intercept_context;
    const char *name =
        makes_own_user_event(dispatch, call, counters->plan) ? "clRetainEvent" : call->name;
    if (leaves_event_to_callback(dispatch, call, counters->plan))
        name = "clReleaseEvent";
    if (strncmp(name, "clEnqueue", strlen("clEnqueue")) == 0 &&
        arguments[call->count - 1 - (call->failing == FAILS_LAST)])
        name = "clRetainEvent";
    for (size_t i = 0; i < COUNT_OF(lifetimes) && !dispatch->refusal; i++)
        counters->alive[i] +=
            is_in(lifetimes[i].makers, name) - is_in(lifetimes[i].destroyers, name);
    return call->invoke(arguments);
}

static void a_run_destroys_all_that_it_makes(void **state) {
    Capabilities within;
    Runner *runner = runner_for(*state, &within);
    size_t growths = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        size_t descriptors = file_count_open();
        TestCase *trial = generated_trial(&within, seed);
        Run run = {&trial->plan, seed, .serial = seed % 10 == 0};
        Counters counters = {&trial->plan};
        runner->dispatch.intercept = count_objects;
        runner->dispatch.intercept_context = &counters;
        executor_run(runner->executor, &run);
        runner->dispatch.intercept = NULL;
        test_case_free(trial);
        EXPECT(run.verdict.outcome != OUTCOME_ERROR, "seed %llu: %s gave %s",
               (unsigned long long)seed, run.verdict.failure.call, run.verdict.failure.error);
        for (size_t i = 0; i < COUNT_OF(lifetimes); i++)
            EXPECT(counters.alive[i] == 0, "seed %llu leaves %ld for%s", (unsigned long long)seed,
                   counters.alive[i], lifetimes[i].destroyers);
        growths += file_count_open() > descriptors;
    }
    /* A driver may open some for each context, and a few programs are the first to use one. */
    EXPECT(growths < PROGRAMS / 4, "%zu programs left descriptors open", growths);
}

/* Spoils the first result that this call gives the final comparison. */
static Word misread(Dispatch *dispatch, const Call *call, Word *arguments) {
    static uint8_t zeros[1 << 16];
    Fault *fault = dispatch->intercept_context;
    Word result = call->invoke(arguments);
    if (dispatch->breadcrumb->place.phase != PHASE_COMPARE || strcmp(call->name, fault->call) != 0)
        return result;
    fault->call = "none";
    if (strcmp(call->name, "glMapBufferRange") == 0)
        return (Word)zeros;
    *(uint8_t *)arguments[call->count - 1] ^= 1;
    return result;
}

/* The read is named only if the second path gets every byte right. */
static void expect_misread(Runner *runner, const char *object, const char *spoiled,
                           const char *named) {
    char *body = string_format("profile es\n%s\n", object);
    TestCase *trial = written_trial(body);
    Run run = {&trial->plan, 1};
    runner->dispatch.intercept = misread;
    runner->dispatch.intercept_context = &(Fault){.call = spoiled};
    executor_run(runner->executor, &run);
    runner->dispatch.intercept = NULL;
    EXPECT(run.verdict.faulty_read && strcmp(run.verdict.faulty_read, named) == 0,
           "%s: outcome %d, and %s is not named", object, run.verdict.outcome, named);
    test_case_free(trial);
    free(body);
}

static void es_reads_by_two_paths(void **state) {
    (void)state;
    Capabilities within;
    Runner *runner = runner_for(&(Case){BRIDGE_GL_GL, PROFILE_ES}, &within);
    FormatSet possible =
        capabilities_gl_config(&within, &(Program){.profile = PROFILE_ES})->formats;
    expect_misread(runner, "buffer b 4099", "glMapBufferRange", "glMapBufferRange");
    expect_misread(runner, "image t rgba8 2d 2048x2051", "glReadPixels", "glReadPixels");
    for (size_t format = 0; format < FORMAT_COUNT; format++) {
        char image[64];
        snprintf(image, sizeof image, "image t %s 2d 37x11", formats[format].name);
        if (possible >> format & 1U)
            expect_misread(runner, image, "glReadPixels", "glReadPixels");
    }
}

static void es_reads_an_imported_buffer_by_two_paths(void **state) {
    (void)state;
    Capabilities within;
    Runner *runner = runner_for(&(Case){BRIDGE_OPAQUE_FD, PROFILE_ES}, &within);
    expect_misread(runner, "buffer b 4099 bridge=opaque-fd on=gl0", "glMapBufferRange",
                   "glCopyBufferSubData");
}

/* An argument is a pattern for the names of the tests to run. */
int main(int argc, char **argv) {
    struct CMUnitTest tests[6 + CASE_COUNT] = {
        cmocka_unit_test(a_fault_in_one_chain_fails_a_wide_program),
        cmocka_unit_test(other_chains_do_not_hide_the_lost_wait_of_the_first),
        cmocka_unit_test(an_error_ends_the_run_and_leaves_the_device_usable),
        cmocka_unit_test(a_clean_up_outlasts_one_inside_it),
        cmocka_unit_test(es_reads_by_two_paths),
        cmocka_unit_test(es_reads_an_imported_buffer_by_two_paths),
    };
    add_cases(&tests[6], "a run destroys all that it makes", a_run_destroys_all_that_it_makes);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
