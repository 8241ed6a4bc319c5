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
} HostThread;

static struct {
    HostThread threads[MAX_THREADS];
    Breadcrumb
        breadcrumbs[MAX_THREADS - 1]; /* for a dispatcher whose owner keeps none for threads */
    const Run *run;
    _Atomic unsigned ready; /* as a bit for each thread */
    _Atomic bool failed;
} pool;

static void pause_briefly(unsigned *tries) {
    if (++*tries < YIELDS_BEFORE_SLEEP)
        sched_yield();
    else
        clock_sleep(SLEEP_SECONDS);
}

static bool await_turn(const Operation *operation) {
    unsigned tries = 0;
    for (size_t i = 0; i < MAX_THREADS; i++)
        while (pool.threads[i].passed < operation->after[i] && !pool.failed)
            pause_briefly(&tries);
    return !pool.failed;
}

static void leave(Lane *lane, uint32_t timelines) {
    if (lane->gl && timelines)
        backends[API_GL]->leave(lane, timelines);
}

static void issue_own(HostThread *host_thread) {
    Lane *lane = &host_thread->lane;
    const Plan *plan = lane->plan;
    pool.ready |= 1U << host_thread->number;
    for (unsigned tries = 0; (pool.ready & plan->threads) != plan->threads;)
        pause_briefly(&tries);
    for (uint32_t time = 0; time < plan->count; time++) {
        const Operation *operation = &plan->operations[time];
        if (operation->step.thread != host_thread->number)
            continue;
        if (!await_turn(operation))
            break;
        dispatch_move(lane->dispatch, PHASE_STEPS, time);
        lane_stop(lane, pool.run, operation);
        lane_issue(lane, operation, pool.run->times ? &host_thread->times : NULL);
        leave(lane, operation->leaves);
        if (plan->has_stalls)
            stall_gates_extend(time);
        if (lane->dispatch->failed)
            pool.failed = true;
        host_thread->passed = time + 1;
    }
    dispatch_begin_clean_up(lane->dispatch);
    leave(lane, host_thread->number ? UINT32_MAX : 0);
    dispatch_end_clean_up(lane->dispatch);
}

static void await_post(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static void *serve(void *argument) {
    HostThread *host_thread = argument;
    for (;;) {
        await_post(&host_thread->go);
        host_thread->dispatch.breadcrumb->thread = gettid();
        issue_own(host_thread);
        dispatch_move(&host_thread->dispatch, PHASE_IDLE, NO_STEP);
        sem_post(&host_thread->gone);
    }
}

static void prepare(HostThread *host_thread, const Lane *lane) {
    const Dispatch *dispatch = lane->dispatch;
    Breadcrumb *others =
        dispatch->thread_breadcrumbs ? dispatch->thread_breadcrumbs : pool.breadcrumbs;
    host_thread->number = (uint8_t)(host_thread - pool.threads);
    host_thread->dispatch = *dispatch;
    host_thread->dispatch.breadcrumb =
        host_thread->number ? &others[host_thread->number - 1] : dispatch->breadcrumb;
    host_thread->dispatch.breadcrumb->allowance = dispatch->breadcrumb->allowance;
    host_thread->dispatch.record = dispatch->record ? &host_thread->record : NULL;
    host_thread->record.count = 0;
    host_thread->device = *lane->device;
    host_thread->device.dispatch = &host_thread->dispatch;
    host_thread->lane = *lane;
    host_thread->lane.device = &host_thread->device;
    host_thread->lane.dispatch = &host_thread->dispatch;
    host_thread->times = (Times){0};
    host_thread->passed = 0;
    if (host_thread->number && !host_thread->started) {
        sem_init(&host_thread->go, 0, 0);
        sem_init(&host_thread->gone, 0, 0);
        thread_start(serve, host_thread);
        host_thread->started = true;
    }
}

/* Merges the threads' records in the plan's order, which is one in which the calls could have been
 * made. */
static void merge_records(const Plan *plan, Record *record) {
    size_t next[MAX_THREADS] = {0};
    for (uint32_t time = 0; time < plan->count; time++) {
        uint8_t thread = plan->operations[time].step.thread;
        const Record *own = &pool.threads[thread].record;
        for (; next[thread] < own->count && own->call_records[next[thread]].place.operation == time;
             next[thread]++) {
            RESERVE(record->call_records, record->capacity, record->count + 1);
            record->call_records[record->count++] = own->call_records[next[thread]];
        }
    }
}

static void collect(const HostThread *host_thread, Dispatch *dispatch, Times *times) {
    if (host_thread->dispatch.failed &&
        (!dispatch->failed ||
         host_thread->dispatch.failure.place.operation < dispatch->failure.place.operation)) {
        dispatch->failed = true;
        dispatch->failure = host_thread->dispatch.failure;
    }
    if (times)
        times_add(times, &host_thread->times);
}

void threads_issue(Lane *lane, const Run *run) {
    unsigned threads = lane->plan->threads | 1U;
    leave(lane, UINT32_MAX);
    if (lane->dispatch->failed)
        return;
    dispatch_move(lane->dispatch, PHASE_STEPS, NO_STEP);
    pool.run = run;
    pool.ready = 0;
    pool.failed = false;
    for (unsigned left = threads; left; left &= left - 1)
        prepare(&pool.threads[__builtin_ctz(left)], lane);
    for (unsigned left = threads & ~1U; left; left &= left - 1)
        sem_post(&pool.threads[__builtin_ctz(left)].go);
    issue_own(&pool.threads[0]);
    for (unsigned left = threads; left; left &= left - 1) {
        HostThread *host_thread = &pool.threads[__builtin_ctz(left)];
        if (host_thread->number)
            await_post(&host_thread->gone);
        collect(host_thread, lane->dispatch, run->times);
    }
    if (lane->dispatch->record)
        merge_records(lane->plan, lane->dispatch->record);
}
