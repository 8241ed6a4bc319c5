#include "fuzzers/default_flags.h"

#include "base/file.h"
#include "base/memory.h"
#include "fuzzers/mutator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ADDED_FLAGS = 5, LIBFUZZER_CRASH_STATUS = 77 };

/* The last value given for a flag, or NULL. */
static const char *find(int argc, char **argv, const char *flag) {
    for (int i = argc - 1; i > 0; i--)
        if (string_starts_with(argv[i], flag))
            return argv[i] + strlen(flag);
    return NULL;
}

static long number_of(int argc, char **argv, const char *flag) {
    const char *value = find(argc, argv, flag);
    return value ? strtol(value, NULL, 10) : 0;
}

static bool is_on(int argc, char **argv, const char *flag) {
    return number_of(argc, argv, flag) != 0;
}

TargetFlags flags_complete(int *argc, char ***argv) {
    static char **completed;
    static char max_len[32];
    static char runs[32];
    char **given = *argv;
    int count = *argc;
    const char *prefix = find(count, given, "-artifact_prefix=");
    const char *status = find(count, given, "-error_exitcode=");
    const char *exact_artifact = find(count, given, "-exact_artifact_path=");
    bool minimizes = exact_artifact && is_on(count, given, "-minimize_crash_internal_step=");
    TargetFlags flags = {
        .has_exact_artifact = exact_artifact != NULL,
        .minimized_crash = minimizes ? exact_artifact : NULL,
        .runs = number_of(count, given, "-runs="),
        .seconds = number_of(count, given, "-max_total_time="),
        .helps = is_on(count, given, "-help="),
        .crash_status = status ? (int)strtol(status, NULL, 10) : LIBFUZZER_CRASH_STATUS,
        .delegates = is_on(count, given, "-fork=") || is_on(count, given, "-merge=") ||
                     is_on(count, given, "-jobs="),
        .artifact_prefix = prefix ? prefix : "",
    };
    int paths = 0;
    for (int i = 1; i < count; i++) {
        paths += given[i][0] != '-';
        flags.replays |= given[i][0] != '-' && !file_is_folder(given[i]);
        if (minimizes && given[i][0] != '-')
            flags.crash_to_minimize = given[i];
    }
    flags.replays &= !flags.delegates && !is_on(count, given, "-minimize_crash=") && !minimizes;

    completed = memory_zeroed((size_t)count + ADDED_FLAGS + 1, sizeof *completed);
    *argc = 0;
    completed[(*argc)++] = given[0];
    /* A hang is a finding: the default waits 20 minutes, and under -fork then ignores it. */
    completed[(*argc)++] = "-timeout=60";
    completed[(*argc)++] = "-ignore_timeouts=0";
    /* The largest legal program has 2 GiB in the driver, in the model, and twice more in passing.
     */
    completed[(*argc)++] = "-rss_limit_mb=10240";
    snprintf(runs, sizeof runs, "-runs=%d", REPLAY_RUNS);
    if (flags.replays && paths == 1)
        completed[(*argc)++] = runs;
    for (int i = 1; i < count; i++)
        completed[(*argc)++] = given[i];
    const char *length = find(count, given, "-max_len=");
    if (!length || strtol(length, NULL, 10) < MIN_INPUT_SIZE) {
        if (length)
            fprintf(stderr, "fencepost: ignoring -max_len=%s, which would cut programs short\n",
                    length);
        snprintf(max_len, sizeof max_len, "-max_len=%d", MAX_INPUT_SIZE);
        completed[(*argc)++] = max_len;
    }
    *argv = completed;
    return flags;
}
