/* The OpenCL stand-in refuses misuse and holds data back; and over it, cl-gl and cl-egl leak
 * nothing. The test starts itself again with the stand-in under it. */
#include "base/memory.h"
#include "driver/cl/sharing.h"
#include "runner/discovery/discovery.h"
#include "tests/driver/drivers.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BOTH (ONLY(CL_GL) | ONLY(CL_EGL))

static Runner runner;
static Dispatch *const dispatch = &runner.dispatch;
static cl_int status;

/* What each test starts with. Each way of sharing has one object, which holds one word. */
enum { BY_GL, BY_EGL, WAYS };
static ClTransfer *const acquires[] = {call_clEnqueueAcquireGLObjects,
                                       call_clEnqueueAcquireEGLObjectsKHR};
static ClTransfer *const releases[] = {call_clEnqueueReleaseGLObjects,
                                       call_clEnqueueReleaseEGLObjectsKHR};
static const Region texel = {.width = 1, .height = 1};
static cl_context context;
static cl_command_queue queue, other_queue;
static GLuint textures[WAYS];
static cl_mem objects[WAYS];

#define SUCCEEDED()                                                                                \
    EXPECT(!dispatch_recover(dispatch), "%s: %s", dispatch->failure.call, dispatch->failure.error)
#define REFUSED(code, call)                                                                        \
    do {                                                                                           \
        SUCCEEDED();                                                                               \
        (void)(call);                                                                              \
        EXPECT(dispatch_recover(dispatch), "%s is accepted", #call);                               \
        assert_string_equal(dispatch->failure.error, #code);                                       \
    } while (0)

static GlContext *enter(size_t group, size_t rank) {
    return gl_enter_config(&runner.device, gl_current->display->platform, PROFILE_CORE, false,
                           group, rank);
}

static int open_standin(void **state __attribute__((unused))) {
    static Breadcrumb breadcrumb;
    Error error;
    DeviceOptions device_options = {.wish = {[API_GL] = "llvmpipe", [API_CL] = "portable"}};
    Discovery *discovery = discovery_take_in_forks(&device_options, BOTH, &error);
    EXPECT(discovery, "%s", error.message);
    EXPECT(discovery->description.capabilities.bridges == BOTH, "%s %s",
           discovery->reasons[BRIDGE_CL_GL].message, discovery->reasons[BRIDGE_CL_EGL].message);
    EXPECT(runner_open(&runner, &breadcrumb, &discovery->selection, 0, BOTH, NULL, &error), "%s",
           error.message);
    free(discovery);
    return 0;
}

static int share(void **state __attribute__((unused))) {
    Device *device = &runner.device;
    ClContext *made = cl_context_from_gl(device, enter(0, 0), 0);
    context = made->handle;
    queue = cl_queue_at(device, made, 0);
    other_queue = cl_queue_at(device, made, 1);
    for (size_t way = 0; way < WAYS; way++) {
        textures[way] = gl_new_texture(dispatch);
        call_glTexStorage2D(dispatch, GL_TEXTURE_2D, 1, GL_R32UI, 1, 1);
        call_glTexSubImage2D(dispatch, GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RED_INTEGER,
                             GL_UNSIGNED_INT, &(uint32_t){1});
    }
    call_glFinish(dispatch);
    objects[BY_GL] = call_clCreateFromGLTexture(dispatch, context, CL_MEM_READ_WRITE, GL_TEXTURE_2D,
                                                0, textures[BY_GL], &status);
    objects[BY_EGL] = call_clCreateFromEGLImageKHR(dispatch, context, gl_display(),
                                                   gl_export_texture(device, textures[BY_EGL]),
                                                   CL_MEM_READ_WRITE, NULL, &status);
    SUCCEEDED();
    return 0;
}

static cl_int acquire(size_t way, cl_event after) {
    return acquires[way](dispatch, queue, 1, &objects[way], after != NULL, after ? &after : NULL,
                         NULL);
}

static cl_event release(size_t way, cl_event after) {
    cl_event event = NULL;
    releases[way](dispatch, queue, 1, &objects[way], after != NULL, after ? &after : NULL, &event);
    call_clFlush(dispatch, queue);
    return event;
}

static cl_int write_in_cl(size_t way, uint32_t value) {
    return call_clEnqueueWriteImage(dispatch, queue, objects[way], CL_TRUE, ORIGIN(texel),
                                    EXTENT(texel), 0, 0, &value, NO_WAIT_LIST);
}

static uint32_t read_in_gl(size_t way) {
    uint32_t value = 0;
    call_glBindTexture(dispatch, GL_TEXTURE_2D, textures[way]);
    call_glGetError(dispatch);
    call_glGetTexImage(dispatch, GL_TEXTURE_2D, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, &value);
    return value;
}

static cl_event marker(cl_command_queue on, cl_event after) {
    cl_event event = NULL;
    call_clEnqueueMarkerWithWaitList(dispatch, on, after != NULL, after ? &after : NULL, &event);
    return event;
}

static cl_event from_fence(size_t way, cl_context in) {
    EGLDisplay display = gl_display();
    void *fence = way == BY_GL ? call_glFenceSync(dispatch, GL_SYNC_GPU_COMMANDS_COMPLETE, 0)
                               : call_eglCreateSync(dispatch, display, EGL_SYNC_FENCE, NULL);
    call_glFlush(dispatch);
    return way == BY_GL ? call_clCreateEventFromGLsyncKHR(dispatch, in, fence, &status)
                        : call_clCreateEventFromEGLSyncKHR(dispatch, in, fence, display, &status);
}

static void use_needs_an_acquire(void **state __attribute__((unused))) {
    REFUSED(CL_INVALID_OPERATION, write_in_cl(BY_GL, 2));
    REFUSED(CL_EGL_RESOURCE_NOT_ACQUIRED_KHR, write_in_cl(BY_EGL, 2));
    ClContext *made = cl_context_from_gl(&runner.device, enter(0, 0), 0);
    cl_build(&runner.device, made, KERNELS_PLAIN);
    cl_kernel kernel =
        call_clCreateKernel(dispatch, made->programs[KERNELS_PLAIN], "image_uint", &status);
    call_clSetKernelArg(dispatch, kernel, 0, sizeof(cl_mem), &objects[BY_GL]);
    REFUSED(CL_INVALID_OPERATION, call_clEnqueueNDRangeKernel(dispatch, queue, kernel, 2, NULL,
                                                              EXTENT(texel), NULL, NO_WAIT_LIST));
}

static void an_object_has_one_owner(void **state __attribute__((unused))) {
    for (size_t way = 0; way < WAYS; way++) {
        REFUSED(CL_INVALID_OPERATION, release(way, NULL));
        acquire(way, NULL);
        REFUSED(CL_INVALID_OPERATION, acquire(way, NULL));
        REFUSED(GL_INVALID_OPERATION, read_in_gl(way));
        REFUSED(CL_INVALID_OPERATION, call_clReleaseMemObject(dispatch, objects[way]));
        release(way, NULL);
        REFUSED(CL_INVALID_OPERATION, release(way, NULL));
    }
    REFUSED(CL_INVALID_GL_OBJECT,
            acquires[BY_GL](dispatch, queue, 1, &objects[BY_EGL], NO_WAIT_LIST));
    REFUSED(CL_INVALID_EGL_OBJECT_KHR,
            acquires[BY_EGL](dispatch, queue, 1, &objects[BY_GL], NO_WAIT_LIST));
}

static void a_linked_event_is_for_its_own_transfers(void **state __attribute__((unused))) {
    cl_event linked[] = {from_fence(BY_GL, context), from_fence(BY_EGL, context)};
    for (size_t way = 0; way < WAYS; way++) {
        REFUSED(CL_INVALID_EVENT, marker(queue, linked[way]));
        REFUSED(CL_INVALID_EVENT, acquire(way, linked[!way]));
        acquire(way, linked[way]);
    }
    REFUSED(CL_INVALID_EVENT, release(BY_GL, linked[BY_GL]));
    release(BY_GL, NULL);
    release(BY_EGL, linked[BY_EGL]);
    SUCCEEDED();
}

static void a_sync_is_made_from_a_release(void **state __attribute__((unused))) {
    acquire(BY_EGL, NULL);
    cl_event to_egl = release(BY_EGL, NULL);
    cl_event ordinary = marker(queue, NULL);
    REFUSED(GL_INVALID_OPERATION, call_glCreateSyncFromCLeventARB(dispatch, context, ordinary, 0));
    REFUSED(GL_INVALID_OPERATION, call_glCreateSyncFromCLeventARB(dispatch, context, to_egl, 0));
    REFUSED(EGL_BAD_ATTRIBUTE, cl_wait_in_egl(&runner.device, ordinary, true));
}

static void a_context_has_one_share_group(void **state __attribute__((unused))) {
    acquire(BY_GL, NULL);
    cl_event released = release(BY_GL, NULL);
    cl_context plain = cl_context_at(&runner.device, 0)->handle;
    cl_context foreign = cl_context_from_gl(&runner.device, enter(1, 0), 0)->handle;
    REFUSED(CL_INVALID_CONTEXT, call_clCreateFromGLTexture(dispatch, plain, CL_MEM_READ_WRITE,
                                                           GL_TEXTURE_2D, 0, textures[0], &status));
    REFUSED(CL_INVALID_GL_OBJECT,
            call_clCreateFromGLTexture(dispatch, foreign, CL_MEM_READ_WRITE, GL_TEXTURE_2D, 0,
                                       textures[0], &status));
    REFUSED(CL_INVALID_GL_OBJECT, from_fence(BY_GL, context));
    REFUSED(GL_INVALID_OPERATION, call_glCreateSyncFromCLeventARB(dispatch, context, released, 0));
    REFUSED(CL_INVALID_EGL_OBJECT_KHR,
            call_clCreateFromEGLImageKHR(dispatch, context, gl_display(), &status, CL_MEM_READ_ONLY,
                                         NULL, &status));
}

static void data_arrives_with_a_wait_that_follows_the_release(void **state
                                                              __attribute__((unused))) {
    for (size_t way = 0; way < WAYS; way++) {
        enter(0, 0);
        acquire(way, NULL);
        write_in_cl(way, 2);
        cl_event earlier = marker(queue, NULL);
        cl_event released = release(way, NULL);
        enter(0, 1);
        call_clWaitForEvents(dispatch, 1, &earlier);
        call_clFinish(dispatch, other_queue);
        assert_int_equal(read_in_gl(way), 1);
        marker(other_queue, released);
        call_clFinish(dispatch, other_queue);
        assert_int_equal(read_in_gl(way), 2);
    }
}

static void only_cl_gl_orders_the_current_context(void **state __attribute__((unused))) {
    for (size_t way = 0; way < WAYS; way++) {
        acquire(way, NULL);
        write_in_cl(way, 2);
        release(way, NULL);
        assert_int_equal(read_in_gl(way), way == BY_GL ? 2 : 1);
    }
}

typedef struct {
    _Atomic long alive;
    _Atomic long transfers_left; /* before one fails */
    const Plan *plan;
} Account;

static bool starts_with(const char *name, const char *const *prefixes) {
    while (*prefixes && strncmp(name, *prefixes, strlen(*prefixes)) != 0)
        prefixes++;
    return *prefixes;
}

#define IS(...) starts_with(call->name, (const char *const[]){__VA_ARGS__, NULL})

static Word count(Dispatch *caller, const Call *call, Word *arguments) {
    Account *account = caller->intercept_context;
    if (IS("clEnqueueAcquire", "clEnqueueRelease") && !caller->clean_ups && !caller->refusal &&
        account->transfers_left-- == 0)
        return (Word)CL_OUT_OF_RESOURCES;
    Word result = call->invoke(arguments);
    if (IS("clCreateFrom", "clCreateEventFrom", "clCreateBuffer", "clCreateSubBuffer",
           "clCreateImage", "glFenceSync", "glCreateSyncFrom", "eglCreateSync", "eglCreateImage"))
        account->alive += result != 0;
    else if (IS("clEnqueue") && call->failing == FAILS_STATUS)
        account->alive += !(cl_int)result && arguments[call->count - 1];
    else if (IS("clRetainEvent") || (result && makes_own_user_event(caller, call, account->plan)))
        account->alive++;
    else if (IS("clReleaseEvent", "clReleaseMemObject") ||
             leaves_event_to_callback(caller, call, account->plan))
        account->alive -= !(cl_int)result;
    else if (IS("glDeleteSync", "eglDestroySync", "eglDestroyImage"))
        account->alive -= arguments[call->count - 1] != 0;
    return result;
}

static void a_run_leaks_nothing_even_if_a_transfer_fails(void **state __attribute__((unused))) {
    size_t failures = 0;
    avoid_known_bugs(&runner.device.description);
    for (uint64_t seed = 0; seed < 90; seed++) {
        Account account = {.transfers_left = seed % 3 ? -1 : (long)(seed % 5)};
        bool may_fail = account.transfers_left >= 0;
        Capabilities within = capabilities_restrict(runner.device.description.capabilities,
                                                    seed % 2 ? ONLY(CL_GL) : ONLY(CL_EGL));
        TestCase *trial = generated_trial(&within, seed);
        Run run = {&trial->plan, seed, .serial = seed % 10 < 2};
        account.plan = &trial->plan;
        dispatch->intercept = count;
        dispatch->intercept_context = &account;
        executor_run(runner.executor, &run);
        dispatch->intercept = NULL;
        test_case_free(trial);
        bool failed = may_fail && account.transfers_left < 0;
        failures += failed;
        assert_int_equal(run.verdict.outcome, failed ? OUTCOME_ERROR : OUTCOME_PASS);
        EXPECT(account.alive == 0, "seed %d leaves %ld objects", (int)seed, account.alive);
    }
    assert_true(failures > 0);
}

static Word refuse_contexts(Dispatch *through __attribute__((unused)), const Call *call,
                            Word *arguments) {
    return strstr(call->name, "CreateContext") && !string_starts_with(call->name, "cl")
               ? 0
               : call->invoke(arguments);
}

static void a_gl_context_that_cannot_be_made_is_an_error(void **state __attribute__((unused))) {
    TestCase *trial = written_trial("profile es\ntimeline gl0 group=1\n"
                                    "buffer b 4 bridge=cl-gl on=gl0,cl0\ngl0 fill b\ngl0 finish\n"
                                    "cl0 acquire b\ncl0 fill b\ncl0 release b\n");
    Run run = {.plan = &trial->plan};
    dispatch->intercept = refuse_contexts;
    executor_run(runner.executor, &run);
    dispatch->intercept = NULL;
    assert_int_equal(run.verdict.outcome, OUTCOME_ERROR);
    assert_non_null(strstr(run.verdict.failure.call, "CreateContext"));
    test_case_free(trial);
}

int main(int count_of_arguments __attribute__((unused)), char **arguments) {
    if (!getenv("OPENCL_LAYERS")) {
        char *self = realpath("/proc/self/exe", NULL);
        char *standin = string_format("%s/opencl-standin.so", dirname(self));
        setenv("OPENCL_LAYERS", standin, 1);
        setenv("LD_PRELOAD", standin, 1);
        free(standin);
        free(self);
        return execv("/proc/self/exe", arguments);
    }
    /* The others leave their objects behind. */
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gl_context_that_cannot_be_made_is_an_error),
        cmocka_unit_test(a_run_leaks_nothing_even_if_a_transfer_fails),
        cmocka_unit_test_setup(use_needs_an_acquire, share),
        cmocka_unit_test_setup(an_object_has_one_owner, share),
        cmocka_unit_test_setup(a_linked_event_is_for_its_own_transfers, share),
        cmocka_unit_test_setup(a_sync_is_made_from_a_release, share),
        cmocka_unit_test_setup(a_context_has_one_share_group, share),
        cmocka_unit_test_setup(data_arrives_with_a_wait_that_follows_the_release, share),
        cmocka_unit_test_setup(only_cl_gl_orders_the_current_context, share),
    };
    return cmocka_run_group_tests(tests, open_standin, NULL);
}
