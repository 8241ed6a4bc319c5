#include "stress/bench/worker.h"

#include "base/status.h"
#include "runner/replay_server.h"

#include <errno.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SAMPLE_NANOSECONDS = 1000000 };

static SharedState *shared;

static uint64_t time_since_last(clockid_t clock, uint64_t *last) {
    struct timespec now = {0};
    uint64_t before = *last;
    clock_gettime(clock, &now);
    *last = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    return before ? *last - before : 0;
}

/* The timer runs only while the thread does, so its signal interrupts no wait. */
static void take_sample(int number __attribute__((unused))) {
    static uint64_t thread;
    static uint64_t process;
    uint64_t spent = time_since_last(CLOCK_THREAD_CPUTIME_ID, &thread);
    shared->bench.own_nanoseconds += shared->breadcrumb.in_call ? 0 : spent;
    shared->bench.all_nanoseconds += time_since_last(CLOCK_PROCESS_CPUTIME_ID, &process);
}

void bench_count_own_time(SharedState *ipc) {
    struct sigaction action = {.sa_handler = take_sample, .sa_flags = SA_RESTART};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    struct itimerspec every = {{0, SAMPLE_NANOSECONDS}, {0, SAMPLE_NANOSECONDS}};
    timer_t timer = NULL;
    shared = ipc;
    event._sigev_un._tid = gettid();
    if (sigaction(SIGPROF, &action, NULL) != 0 ||
        timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0 ||
        timer_settime(timer, 0, &every, NULL) != 0)
        fatal("cannot sample the worker's processor time: %s", strerror(errno));
}

static bool count_round_trip(void) {
    shared->counters.handoffs += 2;
    shared->breadcrumb.progress++;
    return !shared->stop;
}

void bench_worker_serve(SharedState *ipc, Runner *runner, FindingHandler *report) {
    shared = ipc;
    if (!ipc->program_size) {
        ipc->refused =
            !plain_loop_run(&runner->device, ipc->bench.plain, count_round_trip, &ipc->error);
        return;
    }
    while (!ipc->stop && !runner->poisoned) {
        TestCase *test = replay_take_test_case(ipc);
        runner_run(runner, test, report, NULL);
        test_case_free(test);
        ipc->counters.programs++;
    }
}
