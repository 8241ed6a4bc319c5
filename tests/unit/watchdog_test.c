/* The watchdog, on forks that stand in for a worker in a driver's call. */
#include "base/clock.h"
#include "finding/results.h"
#include "runner/supervisor/supervisor.h"
#include "tests/unit/support.h"

#include <unistd.h>

#define CALL_SECONDS (2 * DEADLOCK_SECONDS)

static void sleep_for_ever(SharedState *ipc) {
    ipc->breadcrumb.busy = true;
    for (;;)
        pause();
}

static void sleep_a_while(SharedState *ipc) {
    ipc->breadcrumb.busy = true;
    clock_sleep(CALL_SECONDS);
    ipc->finished = true;
    _exit(0);
}

static void sleep_as_allowed(SharedState *ipc) {
    ipc->breadcrumb.allowance = 1000;
    sleep_a_while(ipc);
}

static void compute_a_while(SharedState *ipc) {
    ipc->breadcrumb.busy = true;
    for (double end = clock_now() + CALL_SECONDS; clock_now() < end;)
        continue;
    ipc->finished = true;
    _exit(0);
}

static void only_a_sleep_is_taken_for_an_expected_deadlock(void **state) {
    (void)state;
    static const struct {
        void (*serve)(SharedState *ipc);
        bool expects_deadlock;
        Event event;
    } cases[] = {
        {sleep_for_ever, true, EVENT_HUNG},
        {sleep_a_while, false, EVENT_FINISHED},
        {sleep_as_allowed, true, EVENT_FINISHED},
        {compute_a_while, true, EVENT_FINISHED},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Worker worker;
        worker_init(&worker, &(Request){0}, 1e6);
        worker.serve = cases[i].serve;
        worker.expects_deadlock = cases[i].expects_deadlock;
        worker_start(&worker);
        Event event = worker_await(&worker);
        EXPECT(event == cases[i].event, "case %zu: event %d", i, event);
        worker_free(&worker);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_sleep_is_taken_for_an_expected_deadlock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
