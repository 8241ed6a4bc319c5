#include "stress/selftest/selftest.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/status.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_FAULT_RUNS (fault_count + BRIDGE_COUNT)
#define LOOK_SECONDS 0.01

const char *const technique_names[TECHNIQUE_COUNT] = {"full", "mixed", "scenarios", "no-stalls",
                                                      "step", "sync",  "end"};

/* Takes the first name off a list, and returns its fault or NULL. After the last, the list is NULL.
 */
static const Fault *next_named(const char **names) {
    const char *name = *names;
    size_t length = strcspn(name, ",");
    *names = name[length] ? name + length + 1 : NULL;
    for (const Fault *fault = faults; fault < faults + fault_count; fault++)
        if (strlen(fault->name) == length && strncasecmp(fault->name, name, length) == 0)
            return fault;
    return NULL;
}

bool selftest_read_names(const char *names, BridgeSet *shared, Error *error) {
    *shared = 0;
    while (names) {
        const char *name = names;
        const Fault *fault = next_named(&names);
        if (!fault)
            return error_set(error, 0, "there is no fault '%.*s': see `fencepost selftest --list`",
                             (int)strcspn(name, ","), name);
        *shared |= 1U << fault->bridge;
    }
    return true;
}

static bool is_chosen(const SelftestOptions *options, const Fault *fault) {
    bool named = !options->names;
    for (const char *names = options->names; names;)
        named |= next_named(&names) == fault;
    return named && bridge_set_has(options->bridges, fault->bridge);
}

static bool can_run(const Discovery *discovery, const Fault *fault, Error *reason) {
    const Capabilities *found = &discovery->description.capabilities;
    Capabilities capabilities = capabilities_restrict(*found, 1U << fault->bridge);
    Program program;
    if (!capabilities.bridges) {
        *reason = discovery->reasons[fault->bridge];
        return false;
    }
    if (!fault_directed(fault, &capabilities, &program, reason))
        return false;
    program_free(&program);
    return true;
}

static void add_fault_run(Selftest *selftest, const Fault *fault, BridgeSet shared) {
    selftest->fault_runs[selftest->fault_run_count++] = (FaultRun){fault, shared, FAULT_RUN_BROKEN};
}

Selftest selftest_plan(const SelftestOptions *options) {
    const Discovery *discovery = options->search.discovery;
    BridgeSet usable = discovery->description.capabilities.bridges;
    bool together = technique_mixes_bridges(options->search.technique);
    /* The results are shared memory, since each fault run has a process of its own. */
    Selftest selftest = {options,
                         mmap(NULL, MAX_FAULT_RUNS * sizeof(FaultRun), PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_ANONYMOUS, -1, 0),
                         .skips = memory_zeroed(fault_count, sizeof(Skip))};
    if (selftest.fault_runs == MAP_FAILED)
        fatal("cannot map memory for the results: %s", strerror(errno));
    for (const Fault *fault = faults; !options->controls_only && fault < faults + fault_count;
         fault++) {
        Skip skip = {fault};
        if (!is_chosen(options, fault))
            continue;
        if (can_run(discovery, fault, &skip.reason))
            add_fault_run(&selftest, fault, together ? usable : 1U << fault->bridge);
        else
            selftest.skips[selftest.skip_count++] = skip;
    }
    if (options->controls_only && !together) {
        for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
            if (bridge_set_has(usable, bridge))
                add_fault_run(&selftest, NULL, 1U << bridge);
    } else if (options->controls_only ? usable : selftest.fault_run_count && !options->names) {
        add_fault_run(&selftest, NULL, usable);
    }
    return selftest;
}

static pid_t start_fault_run(const SelftestOptions *options, FaultRun *fault_run) {
    pid_t pid = process_fork("a process");
    if (pid)
        return pid;
    FaultRunOptions how = options->search;
    FaultRun result = *fault_run;
    if (!fault_run->fault && !options->controls_only) {
        how.seconds /= BRIEF_ONE_IN;
        how.runs = (how.runs + BRIEF_ONE_IN - 1) / BRIEF_ONE_IN;
    }
    fault_run_run(&result, &how);
    *fault_run = result;
    _exit(STATUS_CLEAN);
}

/* Clears the place of a fault run that has ended. False if none has. */
static bool reap_fault_run(pid_t *pids, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (pids[i] && waitpid(pids[i], NULL, WNOHANG) != 0) {
            pids[i] = 0;
            return true;
        }
    }
    return false;
}

/* A fault run's worker dies with it. */
static void kill_fault_runs(const pid_t *pids, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (pids[i] && kill(pids[i], SIGKILL) == 0)
            waitpid(pids[i], NULL, 0);
}

void selftest_run(Selftest *selftest, void (*done)(const FaultRun *fault_run)) {
    pid_t *pids = memory_zeroed(selftest->fault_run_count, sizeof *pids);
    size_t started = 0;
    size_t running = 0;
    for (size_t told = 0; told < selftest->fault_run_count;) {
        if (interrupt_came()) {
            kill_fault_runs(pids, started);
            selftest->unfinished = selftest->fault_run_count - told;
            selftest->fault_run_count = told;
        } else if (told < started && !pids[told]) {
            if (selftest->fault_runs[told].status == FAULT_RUN_BROKEN)
                selftest->fault_run_count = started;
            if (done)
                done(&selftest->fault_runs[told]);
            told++;
        } else if (started < selftest->fault_run_count && running < selftest->options->jobs) {
            error_set(&selftest->fault_runs[started].error, 0, "the process of a search has died");
            pids[started] = start_fault_run(selftest->options, &selftest->fault_runs[started]);
            started++;
            running++;
        } else if (reap_fault_run(pids, started)) {
            running--;
        } else {
            clock_sleep(LOOK_SECONDS);
        }
    }
    free(pids);
}

static double median(double *values, size_t count) {
    sort_doubles(values, count);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

Score selftest_score(const Selftest *selftest) {
    Score score = {0};
    double *seconds = memory_zeroed(MAX_FAULT_RUNS, sizeof *seconds);
    double *runs = memory_zeroed(MAX_FAULT_RUNS, sizeof *runs);
    for (const FaultRun *fault_run = selftest->fault_runs;
         fault_run < selftest->fault_runs + selftest->fault_run_count; fault_run++) {
        if (fault_run->status == FAULT_RUN_BROKEN) {
            score.broken = score.broken ? score.broken : &fault_run->error;
        } else if (!fault_run->fault) {
            score.false_alarm |= fault_run_found_new(fault_run);
        } else if (fault_run->status == FAULT_RUN_UNOBSERVABLE) {
            score.unobservable++;
        } else {
            score.caught += fault_run->status == FAULT_RUN_CAUGHT;
            seconds[score.observable] = fault_run->seconds;
            runs[score.observable++] = (double)fault_run->runs;
        }
    }
    score.median_seconds = median(seconds, score.observable);
    score.median_runs = median(runs, score.observable);
    free(seconds);
    free(runs);
    return score;
}

void selftest_free(Selftest *selftest) {
    munmap(selftest->fault_runs, MAX_FAULT_RUNS * sizeof(FaultRun));
    free(selftest->skips);
}
