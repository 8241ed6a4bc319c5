#include "worker/fuzz.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "campaign/workspace.h"
#include "fuzzers/atomic_corpus.h"
#include "fuzzers/driver_coverage.h"
#include "fuzzers/mutator.h"
#include "stress/selftest/worker.h"
#include "worker/corpus.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    /* A few files that were put in the corpus by hand run at once, shortest first. */
    FIRST_FILES = 16,
    /* A bug that most programs would hit is cheaper to shrink from a narrow one. */
    FIRST_NARROW_PROGRAMS = 128,
    /* What a wide program or a loop that could not be made is charged, as a multiple of its cost.
     * Under some aims none can be. */
    FAILED_CHAINS_FACTOR = 16,
    /* The same for a wide program on the CPU, where there are no context switches to share. */
    CPU_WIDE_FACTOR = 3,
    /* Making a wide program and compiling its shaders take longer than running it. It is run with
     * new data until that has taken this many times as long as all up to its first run's end. */
    RERUN_FACTOR = 4,
};

static SharedState *ipc;
static TestCaseRunner *run_test;
static Random file_order;
static Share share; /* of the input that was last asked for */
static double asked_at;
/* Of the input in hand. */
static bool has_known_finding;
static uint32_t outcome_feature;

void fuzz_note_finding(const Finding *finding, bool is_known) {
    has_known_finding |= is_known;
    if (!is_known)
        outcome_feature = features_outcome(finding->signature);
}

/* False if the program was not run, or proved nothing past a known bug. */
static bool try_input(TestCase *test, const uint8_t *data, size_t size) {
    uint64_t programs = ipc->counters.programs;
    has_known_finding = false;
    /* Before the run, since it may end the worker. */
    corpus_note_run(&ipc->fuzz, data, size);
    if (test->program.object_count && !mutator_avoid(&test->plan))
        run_test(test);
    return ipc->counters.programs != programs && !has_known_finding;
}

static TestCase *decode(const uint8_t *data, size_t size) {
    TestCase *test = mutator_decode(data, size, &(Error){0});
    return test ? selftest_worker_adapt(test) : NULL;
}

/* libFuzzer gives all of the corpus before it mutates anything. */
static void load_file(const uint8_t *data, size_t size) {
    bool is_due = ipc->fuzz.runs_corpus && !corpus_has_run(&ipc->fuzz, data, size);
    if (corpus_is_full()) {
        if (is_due)
            corpus_defer(&ipc->fuzz, data, size);
        return;
    }
    TestCase *test = decode(data, size);
    if (!test)
        return;
    bool is_parent = test->program.object_count;
    if (is_due && ipc->counters.programs < FIRST_FILES)
        is_parent = try_input(test, data, size);
    else if (is_due && is_parent)
        corpus_defer(&ipc->fuzz, data, size);
    if (is_parent)
        corpus_note_file(mutator_show_features(&test->plan));
    else
        mutator_hide_features();
    test_case_free(test);
}

/* A campaign that is limited by --runs counts steps, so that its seed fixes its programs. */
static void charge(const TestCase *test) {
    TimeShares *shares = &ipc->fuzz.shares;
    double seconds = clock_now() - asked_at;
    double cost = ipc->request.runs ? 1 + (double)(test ? test->plan.count : 0) : seconds;
    bool has_failed = (share == SHARE_WIDE || share == SHARE_LOOP) && !mutator_input_has_chains();
    if (share == SHARE_WIDE && ipc->description.drivers[API_GL].device.software)
        cost *= CPU_WIDE_FACTOR;
    time_shares_charge(shares, share, has_failed ? FAILED_CHAINS_FACTOR * cost : cost);
    if (test && !ipc->request.runs)
        time_shares_charge_bridges(shares, program_bridges(&test->program), seconds);
    /* Programs that other campaigns add to the corpus come unasked, one after another. */
    share = SHARE_NARROW;
    asked_at = clock_now();
}

static void rerun(TestCase *test) {
    double now = clock_now();
    double deadline = now + RERUN_FACTOR * (now - asked_at);
    uint64_t reports = ipc->reports;
    while (clock_now() < deadline && ipc->reports == reports && !shared_is_over(ipc)) {
        test->program.salt = random_mix(test->program.salt, 1);
        run_test(test);
    }
}

static void run_input(const uint8_t *data, size_t size) {
    TestCase *test = decode(data, size);
    outcome_feature = FEATURE_COUNT;
    uint64_t reports = ipc->reports;
    bool has_passed = test && try_input(test, data, size);
    bool has_chains = mutator_input_has_chains();
    if (has_passed && has_chains && ipc->reports == reports && !ipc->request.runs)
        rerun(test);
    if (!has_passed || has_chains || share == SHARE_CORPUS || !corpus_admit(mutator_features()))
        mutator_hide_features();
    if (outcome_feature < FEATURE_COUNT && !has_chains && share != SHARE_CORPUS)
        mutator_features()[outcome_feature] = 1;
    charge(test);
    if (test)
        test_case_free(test);
}

/* An instrumented driver's coverage guides only if it can be put down to a small program. Where
 * findings are waiting more will come, and a wide program is slow to minimize. */
static MutatorOrder choose_order(void) {
    TimeShares *shares = &ipc->fuzz.shares;
    bool repeats = ipc->campaign.lanes > 1 && ipc->counters.programs >= FIRST_NARROW_PROGRAMS &&
                   !driver_coverage_is_present() && !ipc->campaign.guidance.has_backlog;
    share = time_shares_next(shares, 1U << SHARE_NARROW |
                                         (repeats ? 1U << SHARE_WIDE | 1U << SHARE_LOOP : 0) |
                                         (unsigned)(corpus_count_deferred() > 0) << SHARE_CORPUS);
    asked_at = clock_now();
    const Text *file = share == SHARE_CORPUS ? corpus_take_deferred(&ipc->fuzz, &file_order) : NULL;
    return (MutatorOrder){share == SHARE_CORPUS && !file ? SHARE_NARROW : share, file,
                          ipc->campaign.lanes, time_shares_overdrawn(shares)};
}

void fuzz_take_input(const uint8_t *data, size_t size) {
    if (mutator_have_mutated())
        run_input(data, size);
    else
        load_file(data, size);
}

/* A killed campaign may have been about to save a finding from one of these. Each is removed
 * first, since it may end the worker. */
static void run_recovered(void) {
    char *folder = string_format("%s/" WORKSPACE_RERUN, ipc->campaign.workspace);
    Names names = dir_list(folder, "*");
    for (size_t i = 0; i < names.count && !shared_is_over(ipc); i++) {
        char *path = string_format("%s/%s", folder, names.items[i]);
        Text text = {0};
        TestCase *test =
            file_read(path, MAX_TEXT_SIZE, &text, NULL)
                ? mutator_decode((const uint8_t *)text_string(&text), text.size, &(Error){0})
                : NULL;
        unlink(path);
        if (test) {
            run_test(test);
            test_case_free(test);
        }
        text_free(&text);
        free(path);
    }
    names_free(&names);
    free(folder);
}

/* A user who has aimed the campaign at leaks, or at one program, wants every measurement. */
static bool may_measure(bool begins) {
    const FilterOptions *filter_options = &ipc->campaign.guidance.filter_options;
    bool is_wanted = *filter_options->origin || !mutator_have_mutated();
    for (size_t i = 0; i < filter_options->filter.focus.count; i++)
        is_wanted |=
            attribute_set_has(filter_options->filter.focus.items[i].attributes, ATTRIBUTE_LEAKS);
    return !ipc->stop && (is_wanted || (begins ? leak_budget_begin : leak_budget_take)(
                                           &ipc->fuzz.leak_budget, ipc->counters.programs));
}

void fuzz_begin(SharedState *shared, Runner *runner, TestCaseRunner *run, int *argc, char ***argv) {
    const Request *request = &shared->request;
    ipc = shared;
    run_test = run;
    file_order = (Random){request->seed};
    ipc->fuzz.deferred_files = 0;
    /* The supervisor deals with crashes, hangs and signals, and writes the findings. */
    static char *arguments[] = {NULL, NULL, NULL, NULL, "-verbosity=0", "-timeout=0",
                                "-rss_limit_mb=0", "-malloc_limit_mb=0", "-detect_leaks=0",
                                "-report_slow_units=1000000", "-exact_artifact_path=/dev/null",
                                "-handle_segv=0", "-handle_bus=0", "-handle_abrt=0",
                                "-handle_ill=0", "-handle_fpe=0", "-handle_int=0", "-handle_term=0",
                                "-handle_xfsz=0", "-handle_usr1=0", "-handle_usr2=0",
                                /* With this many features it would take a third of the time, and
                                 * the mutator seeks the rare ones itself. */
                                "-entropic=0", "-reload=30"};
    arguments[0] = **argv;
    /* 0 would ask libFuzzer for a seed of its own. */
    arguments[1] = string_format("-seed=%u", (unsigned)(request->seed % INT32_MAX) + 1);
    arguments[2] = string_format("-max_len=%d", MAX_INPUT_SIZE);
    arguments[3] = *ipc->fuzz.corpus ? ipc->fuzz.corpus : "-reload=0";
    *argv = arguments;
    *argc = sizeof arguments / sizeof *arguments;
    runner->may_measure = may_measure;
    mutator_follow(&ipc->campaign.guidance);
    mutator_take_orders(choose_order);
    if (ipc->fuzz.blind)
        mutator_go_blind();
    corpus_files_divert(ipc);
    if (*ipc->campaign.workspace && ipc->fuzz.runs_corpus)
        run_recovered();
}
