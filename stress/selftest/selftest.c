#include "stress/selftest/selftest.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/status.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_HUNTS (fault_count + BRIDGE_COUNT)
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

bool selftest_read_names(const char *names, BridgeSet *shared, Problem *problem) {
    *shared = 0;
    while (names) {
        const char *name = names;
        const Fault *fault = next_named(&names);
        if (!fault)
            return refuse(problem, 0, "there is no fault '%.*s': see `fencepost selftest --list`",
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

static bool can_run(const Survey *survey, const Fault *fault, Problem *reason) {
    const Capabilities *found = &survey->description.capabilities;
    Capabilities capabilities = capabilities_restrict(*found, 1U << fault->bridge);
    Program program;
    if (!capabilities.bridges) {
        *reason = survey->reasons[fault->bridge];
        return false;
    }
    if (!fault_directed(fault, &capabilities, &program, reason))
        return false;
    program_free(&program);
    return true;
}

static void add_hunt(Selftest *selftest, const Fault *fault, BridgeSet shared) {
    selftest->hunts[selftest->hunt_count++] = (Hunt){fault, shared, HUNT_BROKEN};
}

Selftest selftest_plan(const SelftestOptions *options) {
    const Survey *survey = options->hunting.survey;
    BridgeSet usable = survey->description.capabilities.bridges;
    bool together = technique_mixes_bridges(options->hunting.technique);
    /* Each hunt fills in its own from a process of its own. */
    Selftest selftest = {options,
                         mmap(NULL, MAX_HUNTS * sizeof(Hunt), PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_ANONYMOUS, -1, 0),
                         .skips = memory_zeroed(fault_count, sizeof(Skip))};
    if (selftest.hunts == MAP_FAILED)
        fatal("cannot map memory for the results: %s", strerror(errno));
    for (const Fault *fault = faults; !options->controls_only && fault < faults + fault_count;
         fault++) {
        Skip skip = {fault};
        if (!is_chosen(options, fault))
            continue;
        if (can_run(survey, fault, &skip.reason))
            add_hunt(&selftest, fault, together ? usable : 1U << fault->bridge);
        else
            selftest.skips[selftest.skip_count++] = skip;
    }
    if (options->controls_only && !together) {
        for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
            if (bridge_set_has(usable, bridge))
                add_hunt(&selftest, NULL, 1U << bridge);
    } else if (options->controls_only ? usable : selftest.hunt_count && !options->names) {
        add_hunt(&selftest, NULL, usable);
    }
    return selftest;
}

static pid_t start_hunt(const SelftestOptions *options, Hunt *hunt) {
    pid_t parent = getpid();
    fflush(NULL);
    pid_t pid = fork();
    if (pid < 0)
        fatal("cannot start a process: %s", strerror(errno));
    if (pid)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    HuntOptions how = options->hunting;
    Hunt result = *hunt;
    if (!hunt->fault && !options->controls_only) {
        how.seconds /= BRIEF_ONE_IN;
        how.runs = (how.runs + BRIEF_ONE_IN - 1) / BRIEF_ONE_IN;
    }
    if (getppid() == parent)
        hunt_run(&result, &how);
    *hunt = result;
    _exit(STATUS_CLEAN);
}

/* Clears the place of a hunt that has ended. False if none has. */
static bool reap_hunt(pid_t *pids, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (pids[i] && waitpid(pids[i], NULL, WNOHANG) != 0) {
            pids[i] = 0;
            return true;
        }
    }
    return false;
}

/* A hunt's worker dies with it. */
static void kill_hunts(const pid_t *pids, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (pids[i] && kill(pids[i], SIGKILL) == 0)
            waitpid(pids[i], NULL, 0);
}

void selftest_run(Selftest *selftest, void (*done)(const Hunt *hunt)) {
    pid_t *pids = memory_zeroed(selftest->hunt_count, sizeof *pids);
    size_t started = 0;
    size_t running = 0;
    for (size_t told = 0; told < selftest->hunt_count;) {
        if (interrupt_came()) {
            kill_hunts(pids, started);
            selftest->unfinished = selftest->hunt_count - told;
            selftest->hunt_count = told;
        } else if (told < started && !pids[told]) {
            if (selftest->hunts[told].status == HUNT_BROKEN)
                selftest->hunt_count = started;
            done(&selftest->hunts[told++]);
        } else if (started < selftest->hunt_count && running < selftest->options->jobs) {
            refuse(&selftest->hunts[started].problem, 0, "the process of a hunt has died");
            pids[started] = start_hunt(selftest->options, &selftest->hunts[started]);
            started++;
            running++;
        } else if (reap_hunt(pids, started)) {
            running--;
        } else {
            clock_sleep(LOOK_SECONDS);
        }
    }
    free(pids);
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_numbers);
    return count ? (values[(count - 1) / 2] + values[count / 2]) / 2 : 0;
}

Score selftest_score(const Selftest *selftest) {
    Score score = {0};
    double *seconds = memory_zeroed(MAX_HUNTS, sizeof *seconds);
    double *runs = memory_zeroed(MAX_HUNTS, sizeof *runs);
    for (const Hunt *hunt = selftest->hunts; hunt < selftest->hunts + selftest->hunt_count;
         hunt++) {
        if (hunt->status == HUNT_BROKEN) {
            score.broken = score.broken ? score.broken : &hunt->problem;
        } else if (!hunt->fault) {
            score.false_alarm |= hunt_found_new(hunt);
        } else if (hunt->status == HUNT_UNOBSERVABLE) {
            score.unobservable++;
        } else {
            score.caught += hunt->status == HUNT_CAUGHT;
            seconds[score.observable] = hunt->seconds;
            runs[score.observable++] = (double)hunt->runs;
        }
    }
    score.median_seconds = median(seconds, score.observable);
    score.median_runs = median(runs, score.observable);
    free(seconds);
    free(runs);
    return score;
}

void selftest_free(Selftest *selftest) {
    munmap(selftest->hunts, MAX_HUNTS * sizeof(Hunt));
    free(selftest->skips);
}
