/* One wait or flush that the program did not ask for would hide the races behind it. These tests
 * read the dispatcher's record of real runs, and accept only calls that are known to order nothing.
 */
#include "driver/cl/calls.h"
#include "driver/gl/calls.h"
#include "program/surface.h"
#include "tests/driver/drivers.h"

/* It runs the first number of programs, and more until every step has been seen. */
enum { PROGRAMS = 100, MAX_PROGRAMS = 3000 };

/* Neither a wait nor a flush nor a barrier nor a query, which may hide one. A context is created
 * not to flush when another is made current, where the driver can do that. */
static const char harmless[] =
    " eglBindAPI eglMakeCurrent glXMakeContextCurrent eglDestroySync glDeleteSync glBindBuffer"
    " glBindBufferBase glBindTexture glBindImageTexture glFramebufferTexture2D glEnable glDisable"
    " glScissor glViewport glUseProgram glUniform2i glUniform4i glUniform4ui clSetKernelArg"
    " clRetainEvent clReleaseEvent cuCtxSetCurrent cuEventCreate cuEventDestroy cuSurfObjectCreate"
    " cuSurfObjectDestroy cuGraphicsResourceGetMappedPointer cuGraphicsSubResourceGetMappedArray"
    " cuGraphicsResourceGetMappedEglFrame glPixelStorei glBindRenderbuffer glFramebufferTexture1D"
    " glFramebufferTextureLayer glFramebufferRenderbuffer glGenBuffers glGenTextures"
    " glTexParameteri glCreateBuffers glCreateTextures glTextureParameteri glActiveTexture"
    " glBindSampler glBindBufferRange glBindVertexBuffer glVertexAttribFormat glVertexAttribIFormat"
    " glVertexBindingDivisor glEnableVertexAttribArray glDisableVertexAttribArray"
    " cuTexObjectCreate ";

/* Those whose third argument says whether they block. */
static const char may_block[] =
    " clEnqueueWriteBuffer clEnqueueWriteBufferRect clEnqueueWriteImage clEnqueueMapBuffer "
    " clEnqueueMapImage clEnqueueReadBuffer clEnqueueReadBufferRect clEnqueueReadImage ";

/* The calls of each step that does not make just the one in its row of the step table. */
static const char *const sequences[ACTION_COUNT] = {
    [HOST_FILL] = "",
    [HOST_CHECK] = "",
    [HOST_FILL_IMPORTED_BUFFER] = "",
    [HOST_FILL_IMPORTED_IMAGE] = "",
    [HOST_CHECK_IMPORTED_BUFFER] = "",
    [HOST_CHECK_IMPORTED_IMAGE] = "",
    [HOST_FILL_GBM] = "gbm_bo_map gbm_bo_unmap",
    [HOST_CHECK_GBM] = "gbm_bo_map gbm_bo_unmap",
    [HOST_FILL_DMA_BUF] = "ioctl ioctl",
    [HOST_CHECK_DMA_BUF] = "ioctl ioctl",
    [GL_FILL_MAPPED] = "glMapBufferRange glUnmapBuffer",
    [GL_REFILL_RANGE] = "glMapBufferRange glUnmapBuffer",
    [GL_REFILL_BUFFER] = "glMapBufferRange glUnmapBuffer",
    [GL_FILL_UNSYNCHRONIZED] = "glMapBufferRange glUnmapBuffer",
    [GL_FILL_FLUSHED] = "glMapBufferRange glFlushMappedBufferRange glUnmapBuffer",
    [CUDA_RECREATE_BUFFER] = "cuMemFreeAsync cuMemAllocAsync cuMemcpyHtoDAsync",
    [CUDA_FILL_BY_HOST] = "cuMemsetD8Async cuMemcpyDtoHAsync cuLaunchHostFunc cuMemcpyHtoDAsync",
    [GL_COPY_MAPPED] = "glMapBufferRange glMapBufferRange glUnmapBuffer glUnmapBuffer",
    [GL_CHECK_MAPPED] = "glMapBufferRange glUnmapBuffer",
    [GL_DOWNLOAD_BUFFER] = "glCopyBufferSubData glGetBufferSubData",
    [GL_WAIT_NATIVE_DEVICE] = "eglDupNativeFenceFDANDROID eglCreateSync eglWaitSync",
    [GL_WAIT_NATIVE_HOST] = "eglDupNativeFenceFDANDROID eglCreateSync eglClientWaitSync",
    [GL_WAIT_CL_DEVICE] = "glCreateSyncFromCLeventARB glWaitSync",
    [GL_WAIT_CL_HOST] = "glCreateSyncFromCLeventARB glClientWaitSync",
    [GL_WAIT_CL_EGL_DEVICE] = "eglCreateSync eglWaitSync",
    [GL_WAIT_CL_EGL_HOST] = "eglCreateSync eglClientWaitSync",
    [GL_WAIT_CUDA_DEVICE] = "eglCreateSync eglWaitSync",
    [GL_WAIT_CUDA_HOST] = "eglCreateSync eglClientWaitSync",
    [GL_RECREATE_BUFFER] = "glDeleteBuffers glBufferData",
    [GL_RECREATE_IMAGE] = "glDeleteTextures glTexStorage2D glTexSubImage2D",
    [CL_RECREATE_BUFFER] = "clReleaseMemObject clCreateBuffer clEnqueueWriteBuffer",
    [CL_RECREATE_IMAGE] = "clReleaseMemObject clCreateImage clEnqueueWriteImage",
    [CL_FILL_MAPPED_BUFFER] = "clEnqueueMapBuffer clEnqueueUnmapMemObject",
    [CL_FILL_MAPPED_IMAGE] = "clEnqueueMapImage clEnqueueUnmapMemObject",
    [CL_REFILL_BUFFER] = "clEnqueueMapBuffer clEnqueueUnmapMemObject",
    [CL_REFILL_IMAGE] = "clEnqueueMapImage clEnqueueUnmapMemObject",
    [CL_CHECK_MAPPED_BUFFER] = "clEnqueueMapBuffer clEnqueueUnmapMemObject",
    [CL_CHECK_MAPPED_IMAGE] = "clEnqueueMapImage clEnqueueUnmapMemObject",
    [CL_WAIT_LIST] = "",
    [CL_STALL] = "clCreateUserEvent clEnqueueBarrierWithWaitList",
    /* These flush only a private helper. */
    [CL_STALL_WAIT] =
        "clCreateUserEvent clEnqueueMarkerWithWaitList clFlush clEnqueueBarrierWithWaitList",
    [GL_STALL_WAIT] = "glDrawArrays glFenceSync glFlush glWaitSync",
    [GL_STALL_UNMAP] = "cuLaunchHostFunc cuGraphicsUnmapResources",
    [CUDA_STALL_WAIT] = "cuLaunchHostFunc cuEventRecord cuStreamWaitEvent",
    [CL_LAUNCH_WITH_NEXT] = "",
    [CL_RELEASE_GL_IMPLICIT] = "clEnqueueReleaseGLObjects clFlush", /* CLGL-8 */
    [CL_WAIT_GL_HOST] = "clCreateEventFromGLsyncKHR clWaitForEvents",
    [CL_WAIT_EGL_HOST] = "clCreateEventFromEGLSyncKHR clWaitForEvents",
    [CUDA_WAIT_EGL_DEVICE] = "cuEventCreateFromEGLSync cuStreamWaitEvent",
    [CUDA_WAIT_EGL_HOST] = "cuEventCreateFromEGLSync cuEventSynchronize",
};

/* The other names under which a step makes the call in its row. */
static const char *const aliases[ACTION_COUNT] = {
    [GL_CLEAR_IMAGE] = " glClearTexSubImageEXT ",
    [GL_COPY_IMAGE] = " glCopyImageSubDataEXT ",
    [GL_CLEAR_ATTACHMENT] = " glClearBufferuiv glClearBufferiv glClearBufferfv ",
    [GL_REBIND] = " glBindBuffer glBindRenderbuffer ",
    [CUDA_MEMSET] = " cuMemsetD8Async cuMemsetD16Async cuMemsetD32Async ",
};

/* What churn adds to a step. None of it makes the host wait. */
static const char *const churning[CHURN_COUNT] = {
    [CHURN_SHARE] = " cuGraphicsUnregisterResource cuGraphicsGLRegisterBuffer"
                    " cuGraphicsGLRegisterImage clReleaseMemObject clCreateFromGLBuffer"
                    " clCreateFromGLTexture clCreateFromEGLImageKHR clGetGLObjectInfo"
                    " clGetGLTextureInfo clCreateFromGLRenderbuffer cuGraphicsResourceSetMapFlags ",
    [CHURN_DISCARD] =
        " cuGraphicsUnmapResources cuGraphicsResourceSetMapFlags cuGraphicsMapResources ",
    [CHURN_VIEW] = " clReleaseMemObject clCreateSubBuffer clCreateImage glDeleteTextures"
                   " glTextureView glTexBufferRange ",
    [CHURN_QUEUE] = " clCreateCommandQueue clEnqueueMarkerWithWaitList clFlush"
                    " clEnqueueBarrierWithWaitList clReleaseCommandQueue cuStreamCreate"
                    " cuEventRecord cuStreamWaitEvent cuStreamDestroy ",
    [CHURN_CONTEXT] = " eglCreateContext glXCreateContextAttribsARB glMemoryBarrier glFenceSync"
                      " glFlush glGetError glWaitSync glGenFramebuffers glBindFramebuffer"
                      " glGenVertexArrays glBindVertexArray glClampColor eglDestroyContext"
                      " glXDestroyContext ",
    [CHURN_CALLBACK] = " clSetEventCallback ",
    [CHURN_CALLBACK_EVENT] = " clSetEventCallback clCreateUserEvent clEnqueueBarrierWithWaitList ",
    [CHURN_GRAPH] = " cuStreamBeginCapture cuStreamEndCapture cuGraphInstantiateWithFlags"
                    " cuGraphLaunch cuGraphExecDestroy cuGraphDestroy ",
    [CHURN_EARLY_EVENT] = " clCreateUserEvent clSetUserEventStatus ",
    [CHURN_LATE_EVENT] = " clCreateUserEvent clSetUserEventStatus ",
};

/* What unsharing and sharing add to a step that replaces storage. These do make the host wait. */
static const char sharing_anew[] =
    " glDeleteTextures eglDestroyImage eglCreateImage glEGLImageTargetTexStorageEXT glFinish"
    " glTexStorage2D glTextureStorage2D glTexSubImage2D clFinish clReleaseMemObject "
    "clCreateFromGLBuffer "
    "clCreateFromGLTexture"
    " clCreateFromEGLImageKHR clGetGLObjectInfo clGetGLTextureInfo cuCtxSynchronize"
    " cuGraphicsUnregisterResource cuGraphicsGLRegisterBuffer cuGraphicsGLRegisterImage"
    " cuGraphicsResourceSetMapFlags cuGraphicsEGLRegisterImage "
    "cuGraphicsResourceGetMappedEglFrame ";

/* The same where GL has imported the memory, which is then freed and allocated anew. */
static bool is_of_importing(const char *name) {
    static const char others[] =
        " glDeleteBuffers glBufferSubData glMemoryBarrier glFenceSync glClientWaitSync glGetError"
        " glBindBufferBase glBindImageTexture clEnqueueMarkerWithWaitList clWaitForEvents"
        " clCreateBufferWithProperties clCreateImageWithProperties cuEventRecord"
        " cuStreamSynchronize cuEventSynchronize cuSurfObjectDestroy cuMemFree"
        " cuMipmappedArrayDestroy cuMipmappedArrayGetLevel clGetImageInfo eglQueryString"
        " eglQueryDmaBufModifiersEXT mmap munmap ";
    return is_in(others, name) || strncmp(name, "vk", 2) == 0 || strncmp(name, "gbm_", 4) == 0 ||
           strstr(name, "ExternalMemory") || (strstr(name, "Mem") && strstr(name, "EXT"));
}

/* The same for cl-host, which drains GL, and has an OpenCL queue of its own. */
static const char hosting_anew[] =
    " clCreateCommandQueue clEnqueueUnmapMemObject clReleaseCommandQueue glDeleteBuffers"
    " clSetMemObjectDestructorCallback glBufferStorage glBufferStorageEXT glMapBufferRange"
    " clCreateBuffer clEnqueueMapBuffer glMemoryBarrier glFenceSync glClientWaitSync glGetError ";

static bool renews_on(const Program *program, const Step *step, BridgeSet these) {
    return step_shares_anew(program, step) && step_bridges(program, step) & these;
}

static bool recreates_gl_image(Action action) {
    return action_recreates(action) && actions[action].api == API_GL &&
           actions[action].target == KIND_IMAGE;
}

static bool is_of_renewal(const Program *program, const Step *step, const char *name) {
    /* Such a step makes its row's call in as many share groups as have the image. */
    bool is_by_group =
        recreates_gl_image(step->action) && strcmp(name, actions[step->action].call) == 0;
    return (step_shares_anew(program, step) && (is_in(sharing_anew, name) || is_by_group)) ||
           (renews_on(program, step, ONLY(CL_HOST)) && is_in(hosting_anew, name)) ||
           (renews_on(program, step, bridges_with(SHARING_IMPORTED)) && is_of_importing(name));
}

static bool joins_a_list(Action action) {
    return action == CL_WAIT_LIST || action == CL_WAIT_GL_LIST || action == CL_WAIT_EGL_LIST;
}

/* The events that the program has put in this command's wait list. On an out-of-order queue a
 * witness has its write's, and an access has the gate of its stall. */
static size_t listed_events(const Plan *plan, uint32_t index) {
    const Step *command = &plan->operations[index].step;
    if (actions[command->action].verb == VERB_STALL)
        return 1;
    size_t count = command->action == CL_WAIT_BARRIER || command->trails;
    count += command->churn == CHURN_EARLY_EVENT || command->churn == CHURN_LATE_EVENT;
    while (index-- > 0) {
        const Step *step = &plan->operations[index].step;
        if (step->timeline == command->timeline && !step->with_next &&
            !action_has(step->action, TRAIT_NO_COMMAND | TRAIT_WITH_NEXT))
            break;
        count += step->timeline == command->timeline && joins_a_list(step->action);
        count += step->timeline == command->timeline && actions[step->action].verb == VERB_STALL &&
                 plan_stalls_one_command(plan, &plan->operations[index]);
    }
    return count;
}

static Word further_map_bit(Action action) {
    static const GLbitfield bits[ACTION_COUNT] = {[GL_REFILL_RANGE] = GL_MAP_INVALIDATE_RANGE_BIT,
                                                  [GL_REFILL_BUFFER] = GL_MAP_INVALIDATE_BUFFER_BIT,
                                                  [GL_FILL_FLUSHED] = GL_MAP_FLUSH_EXPLICIT_BIT,
                                                  [GL_FILL_UNSYNCHRONIZED] =
                                                      GL_MAP_UNSYNCHRONIZED_BIT};
    return bits[action];
}

static bool has_extra_argument(const CallRecord *call_record, const Plan *plan) {
    const Call *call = call_record->call;
    const Step *step = &plan->operations[call_record->place.operation].step;
    bool maps = action_has(step->action, TRAIT_MAPS);
    if (is_in(may_block, call->name) && (call_record->arguments[2] != 0) != maps)
        return true;
    if (maps && call == &info_clEnqueueUnmapMemObject)
        return call_record->arguments[call->count - 3] != 0;
    if (strncmp(call->name, "clEnqueue", strlen("clEnqueue")) == 0)
        return call_record->arguments[call->count - 3 - (call->failing == FAILS_LAST)] !=
               listed_events(plan, call_record->place.operation);
    if (is_in(" glClientWaitSync eglClientWaitSync ", call->name))
        return (call_record->arguments[call->count - 2] != 0) !=
               action_has(step->action, TRAIT_FLUSHES);
    if (strcmp(call->name, "glMapBufferRange") == 0)
        return __builtin_popcountll(call_record->arguments[3] & ~further_map_bit(step->action)) !=
               1;
    if (step->action == GL_BARRIER && !(step->amount >> USE_ALL & 1U))
        return __builtin_popcountll(call_record->arguments[0]) != __builtin_popcount(step->amount);
    return false;
}

static void add_word(Text *text, const char *word) {
    if (*word)
        text_format(text, " %s", word);
}

static const char *usual_name(Action action, const char *name) {
    if (action_recreates(action) && strcmp(name, "glNamedBufferData") == 0)
        return "glBufferData";
    if (action_recreates(action) && strcmp(name, "glTextureStorage2D") == 0)
        return "glTexStorage2D";
    return aliases[action] && is_in(aliases[action], name) ? actions[action].call : name;
}

/* Gathers the calls of an operation, from `*next` on, less the harmless ones. */
static void gather(const Record *record, size_t *next, Place place, const Plan *plan, Text *made) {
    const Step *step = &plan->operations[place.operation].step;
    Action action = step->action;
    size_t invalid = 0;
    bool is_elsewhere = false; /* in the context of a failing event */
    for (; *next < record->count; (*next)++) {
        const CallRecord *call_record = &record->call_records[*next];
        const char *name = call_record->call->name;
        if (call_record->place.phase != PHASE_STEPS)
            continue;
        if (call_record->place.operation != place.operation)
            break;
        is_elsewhere |= step->churn && strcmp(name, "clCreateContext") == 0;
        invalid += call_record->is_invalid && !is_elsewhere;
        if (is_elsewhere || (churning[step->churn] && is_in(churning[step->churn], name)))
            continue;
        if (is_of_renewal(plan->program, step, name))
            continue;
        /* GL's error is taken before an invalid call, which must have one of its own. */
        if (call_record->is_invalid ||
            (strcmp(name, "glGetError") == 0 && call_record[1].is_invalid))
            continue;
        name = usual_name(action, name);
        bool own = strcmp(name, actions[action].call) == 0;
        /* The return of a frame is tried again after a time-out, and a rebind binds each view. */
        bool repeats =
            action == CUDA_RETURN_FRAME ||
            (action == GL_REBIND && object_has_view(plan->program, step->target.object, API_GL));
        if ((!own && is_in(harmless, name)) || (own && repeats && made->size))
            continue;
        add_word(made, name);
        add_word(made, has_extra_argument(call_record, plan) ? "(with more than was asked)" : "");
    }
    add_word(made, invalid == (step->breach != BREACH_NONE) ? "" : "(with the wrong breaches)");
}

static const char *calls_for(const Plan *plan, const Operation *operation) {
    Action action = operation->step.action;
    if (operation->step.with_next)
        return "";
    if (actions[action].verb == VERB_STALL && plan_stalls_one_command(plan, operation))
        return action == CL_STALL ? "clCreateUserEvent"
                                  : "clCreateUserEvent clEnqueueMarkerWithWaitList clFlush";
    if (renews_on(plan->program, &operation->step, bridges_with(SHARING_IMPORTED)))
        return "";
    if (renews_on(plan->program, &operation->step, ONLY(CL_HOST)))
        return "glBufferSubData";
    if (recreates_gl_image(action) && step_shares_anew(plan->program, &operation->step))
        return plan->program->objects[operation->step.target.object].layout.is_mutable
                   ? "glTexImage2D"
                   : "";
    if (recreates_gl_image(action) &&
        plan->program->objects[operation->step.target.object].layout.is_mutable)
        return "glDeleteTextures glTexImage2D glTexSubImage2D";
    return sequences[action] ? sequences[action] : step_main_call(plan->program, &operation->step);
}

static bool steps_are_as_asked(const Record *record, const Plan *plan, Error *error) {
    size_t next = 0;
    bool same = true;
    for (uint32_t time = 0; time < plan->count && same; time++) {
        Text made = {0};
        Text asked = {0};
        add_word(&asked, calls_for(plan, &plan->operations[time]));
        gather(record, &next, (Place){PHASE_STEPS, time}, plan, &made);
        same = strcmp(text_string(&made), text_string(&asked)) == 0 ||
               error_set(error, 0, "it called%s for%s", text_string(&made), text_string(&asked));
        text_free(&made);
        text_free(&asked);
    }
    return same;
}

/* Whether every call, from the program's first step to its last, is one that a step asked for. */
static bool is_as_asked(const Record *record, const Run *run, Error *error) {
    const char *between = NULL;
    bool started = false;
    for (const CallRecord *call_record = record->call_records;
         call_record < record->call_records + record->count; call_record++) {
        if (call_record->place.phase == PHASE_STEPS && between)
            return error_set(error, 0, "%s came between two steps", between);
        if (call_record->place.phase == PHASE_STEPS)
            started = true;
        else if (started)
            between = call_record->call->name;
    }
    if (run->verdict.outcome == OUTCOME_ERROR)
        return error_set(error, 0, "%s gave %s", run->verdict.failure.call,
                         run->verdict.failure.error);
    return steps_are_as_asked(record, run->plan, error);
}

static bool runs_as_asked(Runner *runner, Run *run, Error *error) {
    Record record = {0};
    runner->dispatch.record = &record;
    executor_run(runner->executor, run);
    runner->dispatch.record = NULL;
    bool as_asked = is_as_asked(&record, run, error);
    free(record.call_records);
    return as_asked;
}

/* What an action needs beyond what its own row says. */
static Ability implied_need(Action action) {
    const ActionInfo *info = &actions[action];
    if (info->bridges == ONLY(OPAQUE_FD) && info->api != API_GL)
        return info->api == API_HOST ? ABILITY_MAPPED_IMPORT
               : info->api == API_CL ? ABILITY_CL_IMPORT
                                     : ABILITY_CUDA_IMPORT;
    if (info->bridges == ONLY(EGL_STREAM) && info->api == API_GL)
        return ABILITY_GL_CONSUMER;
    return info->sync == SYNC_NATIVE_FENCE ? ABILITY_NATIVE_FENCES
           : info->sync == SYNC_EGL_FENCE  ? ABILITY_EGL_FENCES
                                           : ABILITY_NONE;
}

/* Each API's common steps are looked for under its first bridge. */
static bool is_due(Action action, const Case *tested, const Capabilities *within) {
    const ActionInfo *info = &actions[action];
    bool first = bridge_set_has(ONLY(GL_GL) | ONLY(CL_HOST) | ONLY(CUDA_GL), tested->bridge);
    if (info->bridges ? !bridge_set_has(info->bridges, tested->bridge)
                      : !first || info->api != bridges[tested->bridge].importer)
        return false;
    if (tested->profile == PROFILE_ES && action_has(action, TRAIT_DESKTOP))
        return false;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        const GlConfig *gl_config = &within->gl_configs[platform][tested->profile];
        if (gl_config->bridges && capabilities_have(within, gl_config, info->needs) &&
            capabilities_have(within, gl_config, implied_need(action)))
            return true;
    }
    return false;
}

static Action first_unseen(const bool issued[ACTION_COUNT], const Case *tested,
                           const Capabilities *within) {
    Action action = HOST_FILL;
    while (action < ACTION_COUNT &&
           (issued[action] || is_known_to_fail(action) || !is_due(action, tested, within)))
        action++;
    return action;
}

static void gets_only_what_is_asked(void **state) {
    const Case *tested = *state;
    Capabilities within;
    Runner *runner = runner_for(tested, &within);
    bool issued[ACTION_COUNT] = {0};
    Action unseen = ACTION_COUNT;
    for (uint64_t seed = 0; seed < PROGRAMS || (unseen < ACTION_COUNT && seed < MAX_PROGRAMS);
         seed++) {
        TestCase *trial = generated_trial(&within, seed);
        Error error;
        EXPECT(runs_as_asked(runner, &(Run){&trial->plan, seed}, &error), "seed %llu: %s",
               (unsigned long long)seed, error.message);
        for (size_t i = 0; i < trial->plan.count; i++)
            issued[trial->plan.operations[i].step.action] = true;
        test_case_free(trial);
        unseen = first_unseen(issued, tested, &within);
    }
    EXPECT(unseen == ACTION_COUNT, "no program had %s via=%s", actions[unseen].call,
           actions[unseen].via ? actions[unseen].via : "");
}

static void the_waits_of_a_serial_run_are_noticed(void **state) {
    (void)state;
    Runner *runner = runner_with(1U << BRIDGE_GL_GL);
    TestCase *trial = written_trial("buffer b 64\ngl0 fill b\ngl0 check b\n");
    assert_true(runs_as_asked(runner, &(Run){&trial->plan}, NULL));
    assert_false(runs_as_asked(runner, &(Run){&trial->plan, .serial = true}, NULL));
    test_case_free(trial);
}

static Word finish_first(Dispatch *dispatch, const Call *call, Word *arguments) {
    if (dispatch->breadcrumb->place.phase == PHASE_STEPS && call == &info_glBufferSubData)
        call_glFinish(dispatch);
    return call->invoke(arguments);
}

static void a_wait_within_a_step_is_noticed(void **state) {
    (void)state;
    Runner *runner = runner_with(1U << BRIDGE_GL_GL);
    TestCase *trial = written_trial("buffer b 64\ngl0 fill b\n");
    runner->dispatch.intercept = finish_first;
    bool as_asked = runs_as_asked(runner, &(Run){&trial->plan}, NULL);
    runner->dispatch.intercept = NULL;
    assert_false(as_asked);
    test_case_free(trial);
}

/* An argument is a pattern for the names of the tests to run. */
int main(int argc, char **argv) {
    struct CMUnitTest tests[2 + CASE_COUNT] = {
        cmocka_unit_test(the_waits_of_a_serial_run_are_noticed),
        cmocka_unit_test(a_wait_within_a_step_is_noticed),
    };
    add_cases(&tests[2], "only what is asked", gets_only_what_is_asked);
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
