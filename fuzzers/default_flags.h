/* Fills in the libFuzzer flags whose own defaults do not suit a plain target. */
#pragma once

#include <stdbool.h>

/* libFuzzer's status for bad usage. Its 77 means a crash. */
enum { EXIT_CANNOT_START = 1 };

/* How often a lone file runs, since a race need not show in every run. */
enum { REPLAY_RUNS = 50 };

typedef struct {
    bool delegates; /* other processes will run the inputs, as with -fork and -merge */
    bool replays;   /* it was given files, and no corpus */
    bool helps;     /* it will only print its flags */
    bool has_exact_artifact;
    const char *artifact_prefix;
    int crash_status;
    /* In one round of -minimize_crash: the input, and the file for the result. Otherwise NULL. */
    const char *crash_to_minimize, *minimized_crash;
    long runs, seconds; /* of -runs and -max_total_time; 0 or less for no limit */
} TargetFlags;

/* Replaces the arguments with a longer list, which is never freed. The user's flags win. */
TargetFlags flags_complete(int *argc, char ***argv);
