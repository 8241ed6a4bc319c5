#include "stress/selftest/selftest.h"

#include "base/dir.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/status.h"
#include "stress/selftest/processes.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define MAX_FAULT_RUNS (fault_count + BRIDGE_COUNT)

const char *const technique_names[TECHNIQUE_COUNT] = {"full", "mixed", "scenarios", "no-stalls",
                                                      "step", "sync",  "end"};

/* A fault or a case; or neither, if none has the name. */
typedef struct {
    const Fault *fault;
    const Case *which;
} Named;

/* Takes the first name off a list. After the last, the list is NULL. */
static Named next_named(const char **names) {
    const char *name = *names;
    size_t length = strcspn(name, ",");
    *names = name[length] ? name + length + 1 : NULL;
    for (const Case *which = cases; which < cases + case_count; which++)
        if (strlen(which->name) == length && strncasecmp(which->name, name, length) == 0)
            return (Named){.which = which};
    return (Named){fault_find(name, length)};
}

static Bridge bridge_of(Named named) {
    return named.fault ? named.fault->bridge : case_bridge(named.which);
}

bool selftest_read_names(const char *names, BridgeSet *shared, Error *error) {
    *shared = 0;
    while (names) {
        const char *name = names;
        Named named = next_named(&names);
        if (!named.fault && !named.which)
            return error_set(error, 0, "there is no fault '%.*s': see `fencepost selftest --list`",
                             (int)strcspn(name, ","), name);
        *shared |= 1U << bridge_of(named);
    }
    return true;
}

/* The techniques measure the search for faults, so they have no cases unless some are named. */
static bool is_chosen(const SelftestOptions *options, Named one) {
    bool chosen =
        !options->names && !options->controls_only &&
        (one.fault ? !one.fault->by_name_only : options->search.technique == TECHNIQUE_FULL);
    for (const char *names = options->names; names;) {
        Named named = next_named(&names);
        chosen |= named.fault == one.fault && named.which == one.which;
    }
    return chosen && bridge_set_has(options->bridges, bridge_of(one));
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
    FaultRun *fault_run = &selftest->fault_runs[selftest->fault_run_count++];
    *fault_run = (FaultRun){fault, shared, FAULT_RUN_BROKEN};
    error_set(&fault_run->error, 0, "the process of a search has died");
}

static void plan_case(Selftest *selftest, const Case *which) {
    for (size_t i = 0; case_fault(which, i); i++) {
        Skip skip = {case_fault(which, i), which};
        if (!can_run(selftest->options->search.discovery, skip.fault, &skip.reason)) {
            selftest->skips[selftest->skip_count++] = skip;
            return;
        }
    }
    CaseRun *case_run = &selftest->case_runs[selftest->case_run_count++];
    case_run->which = which;
    error_set(&case_run->error, 0, "the process of a case has died");
}

/* The results are shared memory, since each run has a process of its own. */
static void *share(size_t size) {
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        fatal("cannot map memory for the results: %s", strerror(errno));
    return memory;
}

Selftest selftest_plan(const SelftestOptions *options) {
    const Discovery *discovery = options->search.discovery;
    BridgeSet usable = discovery->description.capabilities.bridges;
    bool together = technique_mixes_bridges(options->search.technique);
    Selftest selftest = {options, share(MAX_FAULT_RUNS * sizeof(FaultRun)),
                         .case_runs = share(case_count * sizeof(CaseRun)),
                         .skips = memory_zeroed(fault_count + case_count, sizeof(Skip))};
    for (const Fault *fault = faults; fault < faults + fault_count; fault++) {
        Skip skip = {fault};
        if (!is_chosen(options, (Named){fault}))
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
    for (const Case *which = cases; which < cases + case_count; which++)
        if (is_chosen(options, (Named){.which = which}))
            plan_case(&selftest, which);
    return selftest;
}

typedef struct {
    Selftest *selftest;
    void (*fault_done)(const FaultRun *fault_run);
    void (*case_done)(const CaseRun *case_run);
} Running;

static void run_fault(void *context, size_t index) {
    const Selftest *selftest = ((Running *)context)->selftest;
    FaultRunOptions how = selftest->options->search;
    FaultRun result = selftest->fault_runs[index];
    if (!result.fault && !selftest->options->controls_only) {
        how.seconds /= BRIEF_ONE_IN;
        how.runs = (how.runs + BRIEF_ONE_IN - 1) / BRIEF_ONE_IN;
    }
    fault_run_run(&result, &how);
    selftest->fault_runs[index] = result;
}

static bool take_fault(void *context, size_t index) {
    const Running *running = context;
    const FaultRun *fault_run = &running->selftest->fault_runs[index];
    if (running->fault_done)
        running->fault_done(fault_run);
    if (fault_run->status == FAULT_RUN_BROKEN)
        running->selftest->case_run_count = 0;
    return fault_run->status != FAULT_RUN_BROKEN;
}

static void run_processes(Selftest *selftest, size_t *count, const Processes *processes) {
    size_t taken = processes_run(processes);
    selftest->unfinished += interrupt_came() ? *count - taken : 0;
    *count = taken;
}

void selftest_run_faults(Selftest *selftest, void (*done)(const FaultRun *fault_run)) {
    run_processes(selftest, &selftest->fault_run_count,
                  &(Processes){selftest->fault_run_count, selftest->options->jobs, run_fault,
                               take_fault, &(Running){selftest, .fault_done = done}});
}

static bool make_folder(CaseRun *case_run, const char *out) {
    const char *temporary = getenv("TMPDIR");
    const char *parent = out ? out : temporary && *temporary ? temporary : "/tmp";
    char folder[sizeof case_run->folder];
    snprintf(folder, sizeof folder, "%s/%s%s-XXXXXX", parent, out ? "" : "fencepost-",
             case_run->which->name);
    if (!mkdtemp(folder))
        return error_set(&case_run->error, 0, "cannot make a folder for a case in %s: %s", parent,
                         strerror(errno));
    memcpy(case_run->folder, folder, sizeof folder);
    return true;
}

static void run_case(void *context, size_t index) {
    const Selftest *selftest = ((Running *)context)->selftest;
    CaseRun *case_run = &selftest->case_runs[index];
    FaultRunOptions how = selftest->options->search;
    how.technique = TECHNIQUE_FULL;
    if (make_folder(case_run, how.out))
        case_run_run(case_run, &how);
}

static void remove_folder(CaseRun *case_run) {
    char *slash = strrchr(case_run->folder, '/');
    if (!slash)
        return;
    *slash = '\0';
    dir_remove(case_run->folder, slash + 1);
    *case_run->folder = '\0';
}

static bool take_case(void *context, size_t index) {
    const Running *running = context;
    CaseRun *case_run = &running->selftest->case_runs[index];
    if (case_run->status != CASE_RUN_FAILED || !running->selftest->options->search.out)
        remove_folder(case_run);
    if (running->case_done)
        running->case_done(case_run);
    return case_run->status != CASE_RUN_BROKEN;
}

void selftest_run_cases(Selftest *selftest, void (*done)(const CaseRun *case_run)) {
    size_t planned = selftest->case_run_count;
    run_processes(selftest, &selftest->case_run_count,
                  &(Processes){planned, selftest->options->jobs, run_case, take_case,
                               &(Running){selftest, .case_done = done}});
    for (size_t i = selftest->case_run_count; i < planned; i++)
        remove_folder(&selftest->case_runs[i]);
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
    for (const CaseRun *case_run = selftest->case_runs;
         case_run < selftest->case_runs + selftest->case_run_count; case_run++) {
        if (case_run->status == CASE_RUN_BROKEN && !score.broken)
            score.broken = &case_run->error;
        score.cases_passed += case_run->status == CASE_RUN_PASSED;
        score.cases_failed += case_run->status == CASE_RUN_FAILED;
    }
    score.median_seconds = median(seconds, score.observable);
    score.median_runs = median(runs, score.observable);
    free(seconds);
    free(runs);
    return score;
}

void selftest_free(Selftest *selftest) {
    munmap(selftest->fault_runs, MAX_FAULT_RUNS * sizeof(FaultRun));
    munmap(selftest->case_runs, case_count * sizeof(CaseRun));
    free(selftest->skips);
}
