#include "driver/exec/threads.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "driver/backend/stall_gates.h"
#include "driver/exec/lane.h"

#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

/* Most waits are for one call of another thread's. Waking from a sleep takes longer than that, and
 * would keep the threads from being in the driver together. */
enum { YIELDS_BEFORE_SLEEP = 2000 };
#define SLEEP_SECONDS 50e-6

typedef struct {
    uint8_t number;
    bool started;
    sem_t go, gone;
    Dispatch dispatch;
    Device device;
    Lane lane;
    Record record;
    Times times;
    _Atomic uint32_t passed; /* one more than the index of the last operation that it issued */
} Member;

static struct {
    Member members[MAX_THREADS];
    Breadcrumb
        breadcrumbs[MAX_THREADS - 1]; /* for a dispatcher whose owner keeps none for threads */
    uint32_t index;
    const Run *run;
    _Atomic unsigned ready; /* as a bit for each thread */
    _Atomic bool failed;
} crew;

static void pause_briefly(unsigned *tries) {
    if (++*tries < YIELDS_BEFORE_SLEEP)
        sched_yield();
    else
        clock_sleep(SLEEP_SECONDS);
}

static bool await_turn(const Operation *operation) {
    unsigned tries = 0;
    for (size_t i = 0; i < MAX_THREADS; i++)
        while (crew.members[i].passed < operation->after[i] && !crew.failed)
            pause_briefly(&tries);
    return !crew.failed;
}

static void leave(Lane *lane, uint32_t timelines) {
    if (lane->gl && timelines)
        backends[API_GL]->leave(lane, timelines);
}

static void issue_own(Member *member) {
    Lane *lane = &member->lane;
    const Plan *plan = lane->plan;
    crew.ready |= 1U << member->number;
    for (unsigned tries = 0; (crew.ready & plan->threads) != plan->threads;)
        pause_briefly(&tries);
    for (uint32_t time = 0; time < plan->count; time++) {
        const Operation *operation = &plan->operations[time];
        if (operation->step.thread != member->number)
            continue;
        if (!await_turn(operation))
            break;
        dispatch_move(lane->dispatch, PHASE_STEPS, crew.index, time);
        lane_stop(lane, crew.run, operation);
        lane_issue(lane, operation, crew.run->times ? &member->times : NULL);
        leave(lane, operation->leaves);
        if (plan->has_stalls)
            gates_extend(time);
        if (lane->dispatch->failed)
            crew.failed = true;
        member->passed = time + 1;
    }
    dispatch_begin_clean_up(lane->dispatch);
    leave(lane, member->number ? UINT32_MAX : 0);
    dispatch_end_clean_up(lane->dispatch);
}

static void await_post(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static void *serve(void *argument) {
    Member *member = argument;
    for (;;) {
        await_post(&member->go);
        member->dispatch.breadcrumb->thread = gettid();
        issue_own(member);
        dispatch_move(&member->dispatch, PHASE_IDLE, 0, NO_STEP);
        sem_post(&member->gone);
    }
}

static void prepare(Member *member, const Lane *lane) {
    const Dispatch *dispatch = lane->dispatch;
    Breadcrumb *others =
        dispatch->thread_breadcrumbs ? dispatch->thread_breadcrumbs : crew.breadcrumbs;
    member->number = (uint8_t)(member - crew.members);
    member->dispatch = *dispatch;
    member->dispatch.breadcrumb =
        member->number ? &others[member->number - 1] : dispatch->breadcrumb;
    member->dispatch.breadcrumb->allowance = dispatch->breadcrumb->allowance;
    member->dispatch.record = dispatch->record ? &member->record : NULL;
    member->record.count = 0;
    member->device = *lane->device;
    member->device.dispatch = &member->dispatch;
    member->lane = *lane;
    member->lane.device = &member->device;
    member->lane.dispatch = &member->dispatch;
    member->times = (Times){0};
    member->passed = 0;
    if (member->number && !member->started) {
        sem_init(&member->go, 0, 0);
        sem_init(&member->gone, 0, 0);
        thread_start(serve, member);
        member->started = true;
    }
}

/* In the plan's order, which is one in which the calls could have been made. */
static void merge_records(const Plan *plan, Record *record) {
    size_t next[MAX_THREADS] = {0};
    for (uint32_t time = 0; time < plan->count; time++) {
        uint8_t thread = plan->operations[time].step.thread;
        const Record *own = &crew.members[thread].record;
        for (; next[thread] < own->count && own->call_records[next[thread]].place.operation == time;
             next[thread]++) {
            RESERVE(record->call_records, record->capacity, record->count + 1);
            record->call_records[record->count++] = own->call_records[next[thread]];
        }
    }
}

static void collect(const Member *member, Dispatch *dispatch, Times *times) {
    if (member->dispatch.failed && (!dispatch->failed || member->dispatch.failure.place.operation <
                                                             dispatch->failure.place.operation)) {
        dispatch->failed = true;
        dispatch->failure = member->dispatch.failure;
    }
    if (times)
        times_add(times, &member->times);
}

void threads_issue(Lane *lane, uint32_t index, const Run *run) {
    unsigned threads = lane->plan->threads | 1U;
    leave(lane, UINT32_MAX);
    if (lane->dispatch->failed)
        return;
    dispatch_move(lane->dispatch, PHASE_STEPS, index, NO_STEP);
    crew.index = index;
    crew.run = run;
    crew.ready = 0;
    crew.failed = false;
    for (unsigned left = threads; left; left &= left - 1)
        prepare(&crew.members[__builtin_ctz(left)], lane);
    for (unsigned left = threads & ~1U; left; left &= left - 1)
        sem_post(&crew.members[__builtin_ctz(left)].go);
    issue_own(&crew.members[0]);
    for (unsigned left = threads; left; left &= left - 1) {
        Member *member = &crew.members[__builtin_ctz(left)];
        if (member->number)
            await_post(&member->gone);
        collect(member, lane->dispatch, run->times);
    }
    if (lane->dispatch->record)
        merge_records(lane->plan, lane->dispatch->record);
}
