/* The plain libFuzzer targets, build/fuzz-BRIDGE and build/fuzz-mixed. Each input has finished when
 * the target returns, so the artifact of a failure is the input that failed. */
#include "base/file.h"
#include "base/memory.h"
#include "base/status.h"
#include "finding/known.h"
#include "fuzzers/default_flags.h"
#include "fuzzers/minimize_crash.h"
#include "fuzzers/mutator.h"
#include "program/parse.h"
#include "program/print.h"
#include "runner/discovery/discovery.h"
#include "triage/provoke.h"
#include "triage/trigger/recognize.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

/* ninja/executables.ninja sets this for each target. Empty means every bridge that works. */
#ifndef TARGET_BRIDGE
#define TARGET_BRIDGE ""
#endif

/* fuzzer::FuzzerDriver, which is null if LIB_FUZZING_ENGINE named another engine. Those imitate
 * libFuzzer's public functions, so none of them would tell. */
void libfuzzer_main(void) __asm__("_ZN6fuzzer12FuzzerDriverEPiPPPcPFiPKhmE") __attribute__((weak));

static Discovery *discovery;
static Runner runner;
static Breadcrumb breadcrumb;
static KnownList known;
static Guidance guidance;
static bool *known_seen;
static TargetFlags flags;
static bool refused_a_file, passed;

/* exit() would make libFuzzer save the input as a crash. */
static _Noreturn void give_up(const char *reason) {
    fprintf(stderr, "fencepost: %s\n", reason);
    _exit(EXIT_CANNOT_START);
}

static DeviceOptions read_device_options(void) {
    DeviceOptions device_options = {{[API_GL] = getenv("FENCEPOST_GL_DEVICE"),
                                     [API_CL] = getenv("FENCEPOST_CL_DEVICE"),
                                     [API_CUDA] = getenv("FENCEPOST_CUDA_DEVICE")}};
    const char *platform = getenv("FENCEPOST_GL_PLATFORM");
    const char *profile = getenv("FENCEPOST_GL_PROFILE");
    Error error;
    if (platform && !matching_read_platform(platform, &device_options, &error))
        give_up(string_format("FENCEPOST_GL_PLATFORM: %s", error.message));
    if (profile && !matching_read_profile(profile, &device_options, &error))
        give_up(string_format("FENCEPOST_GL_PROFILE: %s", error.message));
    return device_options;
}

/* No driver may start here yet, so a trial's program is passed over by its trigger, as an input is.
 */
static bool is_known_at_startup(StartupFailure *failure, const Description *description) {
    Program program;
    bool is_known =
        startup_failure_program(failure, &program) && finding_has_own_program(&failure->finding)
            ? known_find_fatal(&known, &program, description)
            : recognize(&(Recognizer){&known, description}, NULL, &failure->finding, NULL);
    program_free(&program);
    return is_known;
}

/* No input causes such a bug, so there is no artifact: its program is printed. */
static void end_at_startup_bug(void) {
    Discovery *assumed = discovery_assume_failed_parts(discovery);
    for (size_t i = 0; i < discovery->failure_count; i++) {
        StartupFailure *failure = &discovery->failures[i];
        Text text = {0};
        if (is_known_at_startup(failure, &assumed->description))
            continue;
        finding_print(&failure->finding, &text);
        fprintf(stderr, "fencepost: a bug at start-up: %s%s", text.bytes, failure->program);
        abort();
    }
    free(assumed);
}

/* Before libFuzzer has started, which would take a driver that ends a trial for a crash. Under
 * -fork this also finds out once what would otherwise pass for a crashing input in every process.
 */
static void take_discovery(void) {
    DeviceOptions device_options = read_device_options();
    Error error;
    BridgeSet asked = *TARGET_BRIDGE ? 0 : ALL_BRIDGES;
    if (*TARGET_BRIDGE)
        bridge_set_parse(TARGET_BRIDGE, &asked, 0, NULL);
    discovery = discovery_take_in_forks(&device_options, asked, &error);
    if (!discovery)
        give_up(error.message);
    end_at_startup_bug();
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (*discovery->reasons[bridge].message)
            fprintf(stderr, "fencepost: not fuzzing %s: %s\n", bridges[bridge].name,
                    discovery->reasons[bridge].message);
    if (!discovery->description.capabilities.bridges)
        give_up("nothing can be fuzzed here");
}

/* Drivers start on first use: with -fork or -merge the first process only starts others, and so
 * does a round of -minimize_crash. */
const Capabilities *mutator_capabilities(void) {
    const Capabilities *found = &discovery->description.capabilities;
    Error error;
    if (flags.crash_to_minimize)
        return found;
    if (!runner.executor &&
        !runner_open(&runner, &breadcrumb, &discovery->selection,
                     capabilities_apis(found, ALL_BRIDGES), found->bridges, NULL, &error))
        give_up(error.message);
    return &runner.device.description.capabilities;
}

static void fail_if_refused(void) {
    if (refused_a_file)
        give_up("not every file could be run");
}

/* FENCEPOST_KNOWN is like --known, with a colon between two choices. */
static bool load_known(void) {
    const char *given = getenv("FENCEPOST_KNOWN");
    char *copy = memory_copy_string(given ? given : "shipped");
    bool loaded = true;
    for (char *rest = copy, *choice; loaded && (choice = strsep(&rest, ":"));)
        loaded = known_load((const char *[]){choice}, 1, &known);
    free(copy);
    return loaded;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    /* Another engine would take libFuzzer's flags for the names of files. */
    flags = libfuzzer_main ? flags_complete(argc, argv)
                           : (TargetFlags){.artifact_prefix = "", .has_exact_artifact = true};
    if (!load_known())
        _exit(complain(STATUS_BAD_INPUT, "no known list was read; FENCEPOST_KNOWN chooses it"));
    FilterOptions *filter_options = filter_options_read(NULL, NULL, NULL);
    if (!filter_options)
        _exit(EXIT_CANNOT_START);
    guidance.filter_options = *filter_options;
    free(filter_options);
    known_seen = memory_zeroed(known.count, sizeof *known_seen);
    if (!flags.helps)
        take_discovery();
    if (discovery)
        known_add_triggers(&known, &discovery->description, &guidance.triggers);
    guidance.edition = 2;
    mutator_follow(&guidance);
    if (discovery && flags.crash_to_minimize)
        _exit(minimize_crash(&flags, discovery, &known));
    atexit(fail_if_refused);
    return 0;
}

/* Saves a program where libFuzzer puts its artifacts, and returns the path, which the caller frees.
 * NULL if it cannot, or if an earlier failure has left the same file. */
static char *save_artifact(const char *kind, const char *suffix, const Program *program) {
    Text text = {0};
    print_program(program, &text);
    char *path = string_format("%s%s-%016llx%s", flags.artifact_prefix, kind,
                               (unsigned long long)XXH64(text.bytes, text.size, 0), suffix);
    if (access(path, F_OK) == 0 || !file_write(path, text.bytes, NULL)) {
        free(path);
        path = NULL;
    }
    text_free(&text);
    return path;
}

static bool always_fails(void *context __attribute__((unused)), const Program *program,
                         Finding *finding) {
    ReplayResult result = {0};
    JobRunner jobs = runner_job_runner(&runner);
    jobs.run(jobs.context, &(Job){program, .runs = PROVOKE_RUNS}, &result);
    return provoke_judge(&result, finding);
}

static void print_finding(const Finding *finding) {
    Text text = {0};
    finding_print(finding, &text);
    fprintf(stderr, "\nfencepost: %s\n", text.bytes);
    text_free(&text);
}

/* libFuzzer would save the input, in which a race may show once in a thousand runs. So where a
 * stall makes it certain, this writes that program as the artifact, and ends as libFuzzer would. */
static void end_with_stalled_artifact(const TestCase *trial, Finding finding) {
    Program program;
    program_copy(&program, &trial->program);
    if (provoke(&program, &finding, always_fails, NULL)) {
        char *path = save_artifact("crash", "", &program);
        if (path) {
            print_finding(&finding);
            fprintf(stderr, "Test unit written to %s\n", path);
            _exit(flags.crash_status);
        }
    }
    program_free(&program);
}

static void pass_over(const KnownBug *bug, const char *how) {
    size_t index = 0;
    while (known.items[index] != bug)
        index++;
    if (!known_seen[index])
        fprintf(stderr, "fencepost: passing over the known bug %s%s\n", bug->name, how);
    known_seen[index] = true;
}

static void report(void *trial, const Finding *finding) {
    Recognizer recognizer = {&known, &runner.device.description, runner_job_runner(&runner)};
    Finding copy = *finding;
    const KnownBug *bug = recognize(&recognizer, &((TestCase *)trial)->program, &copy, NULL);
    mutator_credit_finding(finding, bug != NULL);
    passed = false;
    if (bug && !runner.poisoned) {
        pass_over(bug, "");
        return;
    }
    if (bug)
        fprintf(stderr, "fencepost: the known bug %s has left the driver unusable\n", bug->name);
    if (mutator_have_mutated() && !flags.has_exact_artifact)
        end_with_stalled_artifact(trial, *finding);
    print_finding(finding);
    abort();
}

static void run(TestCase *trial, bool is_raw) {
    mutator_credit(&trial->plan);
    if (!trial->program.object_count)
        return;
    /* Raw bytes mean something only to this build on this device, so their program waits beside
     * where the artifact would go until they have passed. */
    char *decoded = is_raw ? save_artifact("decoded", ".fp", &trial->program) : NULL;
    passed = true;
    runner_run(&runner, trial, report, trial);
    mutator_note_coverage(trial, passed);
    if (decoded)
        unlink(decoded);
    free(decoded);
}

static void note_refusal(const uint8_t *data, size_t size, const Error *error) {
    static uint64_t last_hash; /* -runs repeats a file, and once is enough to say what is wrong */
    uint64_t hash = XXH64(data, size, 0);
    /* libFuzzer starts with an empty input of its own, and with one line end if it has no corpus.
     */
    if (size <= 1 && !flags.replays && !mutator_have_mutated())
        return;
    if (hash != last_hash && error->line)
        fprintf(stderr, "fencepost: not running an input: line %u: %s\n", error->line,
                error->message);
    else if (hash != last_hash)
        fprintf(stderr, "fencepost: not running an input: %s\n", error->message);
    last_hash = hash;
    refused_a_file |= flags.replays;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    TestCase *trial = mutator_decode(data, size, &error);
    if (!trial) {
        note_refusal(data, size, &error);
        return 0;
    }
    bool is_screened = mutator_input_is_screened();
    const KnownBug *bug =
        is_screened ? NULL : known_find_fatal(&known, &trial->program, &discovery->description);
    if (bug)
        pass_over(bug, ": an input that would set it off is not run");
    else
        run(trial, !is_screened && !parse_looks_like_text(data, size));
    test_case_free(trial);
    return 0;
}
