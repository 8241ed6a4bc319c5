/* The plain libFuzzer targets, build/fuzz-BRIDGE and build/fuzz-mixed. Each input has finished when
 * the target returns, so the artifact of a failure is the input that failed. */
#include "base/file.h"
#include "base/memory.h"
#include "driver/matching.h"
#include "fuzzers/flags.h"
#include "fuzzers/hooks.h"
#include "program/parse.h"
#include "program/print.h"
#include "triage/known.h"
#include "triage/provoke.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

/* build.ninja sets this for each target. Empty means every bridge that works. */
#ifndef TARGET_BRIDGE
#define TARGET_BRIDGE ""
#endif

/* libFuzzer's status for bad usage. Its 77 means a crash. */
enum { EXIT_CANNOT_START = 1 };

static Rig rig;
static Beacon beacon;
static KnownList known;
static bool *known_seen;
static TargetFlags flags;
static bool refused_a_file;

/* exit() would make libFuzzer save the input as a crash. */
static _Noreturn void give_up(const char *reason) {
    fprintf(stderr, "fencepost: %s\n", reason);
    _exit(EXIT_CANNOT_START);
}

static void open_rig(void) {
    static Listing listings[API_COUNT];
    Wishes wishes = {{[API_GL] = getenv("FENCEPOST_GL_DEVICE"),
                      [API_CL] = getenv("FENCEPOST_CL_DEVICE"),
                      [API_CUDA] = getenv("FENCEPOST_CUDA_DEVICE")}};
    Selection selection;
    Problem problem;
    BridgeSet shared = 0;
    for (Api api = API_GL; api < API_COUNT; api++)
        device_list(&(Door){&beacon}, api, &listings[api]);
    if (!matching_select(listings, &wishes, &selection, &problem))
        give_up(problem.message);
    if (*TARGET_BRIDGE)
        bridge_set_parse(TARGET_BRIDGE, &shared, 0, NULL);
    for (Bridge bridge = 0; !*TARGET_BRIDGE && bridge < BRIDGE_COUNT; bridge++) {
        const Listing *guest = &listings[bridges[bridge].guest];
        if (guest->count)
            shared |= 1U << bridge;
        else
            fprintf(stderr, "fencepost: not fuzzing %s: %s\n", bridges[bridge].name,
                    guest->problem.message);
    }
    if (!rig_open(&rig, &beacon, &selection, 1U << API_GL, shared, &problem))
        give_up(problem.message);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        if (!bridge_set_has(shared, bridge) || rig_probe(&rig, bridge, &problem))
            continue;
        if (*TARGET_BRIDGE)
            give_up(problem.message);
        fprintf(stderr, "fencepost: not fuzzing %s: %s\n", bridges[bridge].name, problem.message);
        Capabilities *capabilities = &rig.device.description.capabilities;
        *capabilities = capabilities_restrict(*capabilities, ~(1U << bridge));
        rig.poisoned = false;
    }
}

/* Drivers start on first use: with -fork or -merge the first process only starts others. */
const Capabilities *hooks_capabilities(void) {
    if (!rig.executor)
        open_rig();
    return &rig.device.description.capabilities;
}

/* Those others' failures to start would pass for crashing inputs, so try it once for them. */
static void try_in_child(void) {
    int status = 0;
    pid_t child = fork();
    if (child == 0) {
        open_rig();
        _exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        give_up("the drivers cannot be started");
}

static void fail_if_refused(void) {
    if (refused_a_file)
        give_up("not every file could be run");
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    flags = flags_complete(argc, argv);
    if (!known_load(getenv("FENCEPOST_KNOWN"), &known))
        _exit(EXIT_CANNOT_START);
    known_seen = memory_zeroed(known.count, sizeof *known_seen);
    atexit(fail_if_refused);
    if (flags.delegates)
        try_in_child();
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

static void count_failure(void *result, const Finding *finding) {
    replay_count_failure(result, finding);
}

static bool always_fails(void *context __attribute__((unused)), const Program *program,
                         Finding *finding) {
    Program copy;
    ReplayResult result = {0};
    program_copy(&copy, program);
    Trial *trial = trial_new(&copy);
    for (uint64_t run = 0; run < PROVOKE_RUNS && result.failures >= run; run++)
        rig_run(&rig, &trial, 1, count_failure, &result);
    trial_free(trial);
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
static void end_with_stalled_artifact(const Trial *trial, Finding finding) {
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

static void report(void *trial, const Finding *finding) {
    const KnownBug *bug = known_match(&known, finding, &rig.device.description);
    hooks_credit_finding(finding, bug != NULL);
    if (bug && !rig.poisoned) {
        if (!known_seen[bug - known.bugs])
            fprintf(stderr, "fencepost: passing over the known bug %s\n", bug->name);
        known_seen[bug - known.bugs] = true;
        return;
    }
    if (hooks_have_mutated() && !flags.has_exact_artifact)
        end_with_stalled_artifact(trial, *finding);
    print_finding(finding);
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static uint64_t last_hash; /* -runs repeats a file, and once is enough to say what is wrong */
    uint64_t hash = XXH64(data, size, 0);
    Problem problem;
    Trial *trial = hooks_decode(data, size, &problem);
    if (!trial) {
        if (hash != last_hash)
            fprintf(stderr, "fencepost: not running an input: line %u: %s\n", problem.line,
                    problem.message);
        last_hash = hash;
        refused_a_file |= flags.replays;
        return 0;
    }
    if (flags.replays && hash != last_hash && !parse_has_header(data, size) &&
        parse_looks_like_text(data, size))
        fputs(
            "fencepost: an input is text with no 'fencepost' header, so it is taken as raw bytes\n",
            stderr);
    last_hash = hash;
    hooks_credit(&trial->plan);
    if (trial->program.object_count) {
        /* Raw bytes mean something only to this build on this device, so their program waits
         * beside where the artifact would go until they have passed. */
        char *decoded =
            parse_has_header(data, size) ? NULL : save_artifact("decoded", ".fp", &trial->program);
        rig_run(&rig, &trial, 1, report, trial);
        if (decoded)
            unlink(decoded);
        free(decoded);
    }
    trial_free(trial);
    return 0;
}
