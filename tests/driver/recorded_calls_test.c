/* One wait or flush that the program did not ask for would hide the races behind it. These tests
 * read the doorway's record of real runs, and accept only calls that are known to order nothing. */
#include "tests/driver/drivers.h"

#include <stdio.h>

enum { PROGRAMS = 400, LANES = 5 };

/* Neither a wait nor a flush nor a barrier nor a query, which may hide one. A context is created
 * not to flush when another is made current, where the driver can do that. */
static const char harmless[] =
    " eglMakeCurrent eglDestroySync glDeleteSync glBindBuffer glBindBufferBase glBindTexture"
    " glBindImageTexture glFramebufferTexture2D glEnable glDisable glScissor glViewport "
    "glUseProgram"
    " glUniform2i glUniform3ui glUniform4i clSetKernelArg clRetainEvent clReleaseEvent "
    "cuCtxSetCurrent"
    " cuEventCreate cuEventDestroy cuSurfObjectCreate cuGraphicsResourceGetMappedPointer"
    " cuGraphicsSubResourceGetMappedArray ";

/* Those whose third argument says whether they block. */
static const char may_block[] = " clEnqueueWriteBuffer clEnqueueWriteImage clEnqueueMapBuffer ";

static bool is_in(const char *list, const char *name) {
    char word[CALL_NAME_SIZE + 2];
    snprintf(word, sizeof word, " %s ", name);
    return strstr(list, word) != NULL;
}

static bool is_the_call_of(Action action, const char *name) {
    if (action == GL_CLEAR_ATTACHMENT)
        return is_in(" glClearBufferuiv glClearBufferiv glClearBufferfv ", name);
    if (action == CUDA_MEMSET)
        return is_in(" cuMemsetD8Async cuMemsetD16Async cuMemsetD32Async ", name);
    if (action == CL_STALL)
        return is_in(" clCreateUserEvent clEnqueueBarrierWithWaitList ", name);
    return strcmp(actions[action].call, name) == 0;
}

/* How many of its calls an operation makes. */
static size_t calls_of(Action action, bool focus) {
    if (actions[action].verb == VERB_STALL)
        return !focus ? 0 : action == CL_STALL ? 2 : 1;
    return actions[action].api != API_HOST && action != CL_WAIT_LIST;
}

/* The events that the program has put in this command's wait list. */
static size_t listed_events(const Plan *plan, uint32_t index) {
    const Step *command = &plan->operations[index].step;
    if (command->action == CL_STALL)
        return 1;
    size_t count = command->action == CL_WAIT_BARRIER;
    while (index-- > 0) {
        const Step *step = &plan->operations[index].step;
        if (step->timeline == command->timeline && !action_has(step->action, TRAIT_NO_COMMAND))
            break;
        count += step->timeline == command->timeline && step->action == CL_WAIT_LIST;
    }
    return count;
}

static bool has_extra_argument(const Passage *passage, const Plan *plan) {
    const Call *call = passage->call;
    const Step *step = &plan->operations[passage->place.operation].step;
    if (is_in(may_block, call->name) && passage->arguments[2])
        return true;
    if (strncmp(call->name, "clEnqueue", strlen("clEnqueue")) == 0)
        return passage->arguments[call->count - 3 - (call->failing == FAILS_LAST)] !=
               listed_events(plan, passage->place.operation);
    if (is_in(" glClientWaitSync eglClientWaitSync ", call->name))
        return (passage->arguments[call->count - 2] != 0) !=
               action_has(step->action, TRAIT_FLUSHES);
    if (step->action == GL_BARRIER && !(step->amount >> USE_ALL & 1U))
        return __builtin_popcountll(passage->arguments[0]) != __builtin_popcount(step->amount);
    return false;
}

/* The first call, from the batch's first step to its last, that no step asked for; or NULL. */
static const char *find_unasked(const Record *record, const Run *runs, size_t count) {
    size_t first = 0;
    size_t end = record->count;
    size_t due = 0;
    while (first < end && record->passages[first].place.phase != PHASE_STEPS)
        first++;
    while (end > first && record->passages[end - 1].place.phase != PHASE_STEPS)
        end--;
    for (size_t lane = 0; lane < count; lane++)
        for (size_t i = 0; i < runs[lane].plan->count; i++)
            due += calls_of(runs[lane].plan->operations[i].step.action, lane == 0);
    for (const Passage *passage = &record->passages[first]; passage < &record->passages[end];
         passage++) {
        const char *name = passage->call->name;
        if (passage->place.phase != PHASE_STEPS)
            return name;
        const Plan *plan = runs[passage->place.lane].plan;
        Action action = plan->operations[passage->place.operation].step.action;
        bool own =
            is_the_call_of(action, name) || (action == GL_REBIND && is_in(" glBindBuffer ", name));
        if (own ? has_extra_argument(passage, plan) || !due-- : !is_in(harmless, name))
            return name;
    }
    return due ? "too few calls" : NULL;
}

static const char *run_recorded(Rig *rig, Run *runs, size_t count) {
    Record record = {0};
    rig->door.record = &record;
    executor_run(rig->executor, runs, count);
    rig->door.record = NULL;
    const char *unasked = find_unasked(&record, runs, count);
    free(record.passages);
    return unasked;
}

static void expect_only_what_is_asked(Bridge bridge) {
    Rig *rig = rig_with(1U << bridge);
    bool issued[ACTION_COUNT] = {0};
    for (uint64_t seed = 0; seed < PROGRAMS;) {
        Trial *trials[LANES];
        Run runs[LANES];
        size_t count = seed < PROGRAMS / 2 ? 1 : LANES;
        for (size_t i = 0; i < count; i++, seed++) {
            trials[i] = generated_trial(rig, bridge, seed);
            runs[i] = (Run){&trials[i]->plan, seed};
        }
        const char *unasked = run_recorded(rig, runs, count);
        EXPECT(!unasked, "before seed %llu: %s", (unsigned long long)seed, unasked);
        for (size_t i = 0; i < count; i++) {
            for (size_t j = 0; j < trials[i]->plan.count; j++)
                issued[trials[i]->plan.operations[j].step.action] = true;
            trial_free(trials[i]);
        }
    }
    for (size_t action = HOST_FILL; action < ACTION_COUNT; action++)
        EXPECT(issued[action] || actions[action].api != bridges[bridge].guest, "no program had %s",
               actions[action].call);
}

static void cl_host_gets_only_what_is_asked(void **state) {
    (void)state;
    expect_only_what_is_asked(BRIDGE_CL_HOST);
}

static void gl_gl_gets_only_what_is_asked(void **state) {
    (void)state;
    expect_only_what_is_asked(BRIDGE_GL_GL);
}

static void cuda_gl_gets_only_what_is_asked(void **state) {
    (void)state;
    expect_only_what_is_asked(BRIDGE_CUDA_GL);
}

static void the_waits_of_a_serial_run_are_noticed(void **state) {
    (void)state;
    Rig *rig = rig_with(1U << BRIDGE_GL_GL);
    Trial *trial = written_trial("buffer b 64\ngl0 fill b\ngl0 check b\n");
    assert_null(run_recorded(rig, &(Run){&trial->plan}, 1));
    assert_non_null(run_recorded(rig, &(Run){&trial->plan, .serial = true}, 1));
    trial_free(trial);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cl_host_gets_only_what_is_asked),
        cmocka_unit_test(gl_gl_gets_only_what_is_asked),
        cmocka_unit_test(cuda_gl_gets_only_what_is_asked),
        cmocka_unit_test(the_waits_of_a_serial_run_are_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
