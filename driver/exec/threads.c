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
    Door door;
    Device device;
    Lane lane;
    Record record;
    Times times;
    _Atomic uint32_t passed; /* one more than the index of the last operation that it issued */
} Member;

static struct {
    Member members[MAX_THREADS];
    Beacon beacons[MAX_THREADS - 1]; /* for a door whose owner keeps none for threads */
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
        door_move(lane->door, PHASE_STEPS, crew.index, time);
        lane_stop(lane, crew.run, operation);
        lane_issue(lane, operation, crew.run->times ? &member->times : NULL);
        leave(lane, operation->leaves);
        if (plan->has_stalls)
            gates_extend(time);
        if (lane->door->failed)
            crew.failed = true;
        member->passed = time + 1;
    }
    door_begin_clean_up(lane->door);
    leave(lane, member->number ? UINT32_MAX : 0);
    door_end_clean_up(lane->door);
}

static void await_post(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0 && errno == EINTR)
        continue;
}

static void *serve(void *argument) {
    Member *member = argument;
    for (;;) {
        await_post(&member->go);
        member->door.beacon->thread = gettid();
        issue_own(member);
        door_move(&member->door, PHASE_IDLE, 0, NO_STEP);
        sem_post(&member->gone);
    }
}

static void prepare(Member *member, const Lane *lane) {
    const Door *door = lane->door;
    Beacon *others = door->thread_beacons ? door->thread_beacons : crew.beacons;
    member->number = (uint8_t)(member - crew.members);
    member->door = *door;
    member->door.beacon = member->number ? &others[member->number - 1] : door->beacon;
    member->door.beacon->allowance = door->beacon->allowance;
    member->door.record = door->record ? &member->record : NULL;
    member->record.count = 0;
    member->device = *lane->device;
    member->device.door = &member->door;
    member->lane = *lane;
    member->lane.device = &member->device;
    member->lane.door = &member->door;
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
        for (; next[thread] < own->count && own->passages[next[thread]].place.operation == time;
             next[thread]++) {
            RESERVE(record->passages, record->capacity, record->count + 1);
            record->passages[record->count++] = own->passages[next[thread]];
        }
    }
}

static void collect(const Member *member, Door *door, Times *times) {
    if (member->door.failed &&
        (!door->failed || member->door.failure.place.operation < door->failure.place.operation)) {
        door->failed = true;
        door->failure = member->door.failure;
    }
    if (times)
        times_add(times, &member->times);
}

void crew_issue(Lane *lane, uint32_t index, const Run *run) {
    unsigned threads = lane->plan->threads | 1U;
    leave(lane, UINT32_MAX);
    if (lane->door->failed)
        return;
    door_move(lane->door, PHASE_STEPS, index, NO_STEP);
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
        collect(member, lane->door, run->times);
    }
    if (lane->door->record)
        merge_records(lane->plan, lane->door->record);
}
