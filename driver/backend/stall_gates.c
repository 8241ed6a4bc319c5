#include "driver/backend/stall_gates.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/thread.h"
#include "program/program.h"

#include <pthread.h>

/* A stall's consumer follows it closely, so only the newest gates can still be waiting for one. */
enum { EXTENDED_GATES = 16 };

typedef struct {
    double length, deadline;
    uint32_t consumer;
    GateOpener *open;
    void *handle;
} Entry;

/* Gates are numbered for the life of the process, and open in that order. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool started;
    Entry *entries; /* from gate `first` on */
    size_t capacity;
    Gate first, opened, closed;
    Breadcrumb breadcrumb;
    Dispatch dispatch;
} gates = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};

static void *open_gates(void *unused __attribute__((unused))) {
    pthread_mutex_lock(&gates.lock);
    for (;;) {
        while (gates.opened == gates.closed)
            pthread_cond_wait(&gates.changed, &gates.lock);
        Entry entry = gates.entries[gates.opened - gates.first];
        pthread_mutex_unlock(&gates.lock);
        bool due = clock_now() >= entry.deadline;
        if (!due)
            clock_sleep(entry.deadline - clock_now());
        else if (entry.open)
            entry.open(&gates.dispatch, entry.handle);
        pthread_mutex_lock(&gates.lock);
        gates.opened += due;
        pthread_cond_broadcast(&gates.changed);
    }
}

static void start(void) {
    gates.dispatch = (Dispatch){.breadcrumb = &gates.breadcrumb, .clean_ups = 1};
    thread_start(open_gates, NULL);
    gates.started = true;
}

Gate stall_gates_close(uint32_t microseconds, uint32_t consumer, GateOpener *open, void *handle) {
    double length = microseconds * 1e-6;
    pthread_mutex_lock(&gates.lock);
    if (!gates.started)
        start();
    Gate gate = gates.closed++;
    RESERVE(gates.entries, gates.capacity, gates.closed - gates.first);
    gates.entries[gate - gates.first] =
        (Entry){length, clock_now() + length, consumer, open, handle};
    pthread_cond_broadcast(&gates.changed);
    pthread_mutex_unlock(&gates.lock);
    return gate;
}

void stall_gates_extend(uint32_t operation) {
    pthread_mutex_lock(&gates.lock);
    for (Gate gate = gates.closed; gate > gates.opened && gates.closed - gate < EXTENDED_GATES;
         gate--) {
        Entry *entry = &gates.entries[gate - 1 - gates.first];
        if (entry->consumer != NO_STEP && entry->consumer >= operation)
            entry->deadline = clock_now() + entry->length;
    }
    pthread_mutex_unlock(&gates.lock);
}

void stall_gates_await(Gate gate) {
    pthread_mutex_lock(&gates.lock);
    while (gates.opened <= gate)
        pthread_cond_wait(&gates.changed, &gates.lock);
    pthread_mutex_unlock(&gates.lock);
}

void stall_gates_settle(Dispatch *dispatch) {
    pthread_mutex_lock(&gates.lock);
    while (gates.opened < gates.closed)
        pthread_cond_wait(&gates.changed, &gates.lock);
    gates.first = gates.closed;
    /* With no gate closed, the gates' thread does not touch its dispatcher. */
    if (dispatch_recover(&gates.dispatch)) {
        dispatch_move(dispatch, PHASE_TEARDOWN, NO_STEP);
        dispatch_fail(dispatch, gates.dispatch.failure.call, gates.dispatch.failure.error, NULL);
    }
    pthread_mutex_unlock(&gates.lock);
}
