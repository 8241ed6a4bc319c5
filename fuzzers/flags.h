/* Fills in the libFuzzer flags whose own defaults do not suit a plain target. */
#pragma once

#include <stdbool.h>

typedef struct {
    bool delegates; /* other processes will run the inputs, as with -fork and -merge */
    bool replays;   /* it was given files, and no corpus */
    bool helps;     /* it will only print its flags */
    bool has_exact_artifact;
    const char *artifact_prefix;
    int crash_status;
} TargetFlags;

/* Replaces the arguments with a longer list, which is never freed. The user's flags win. */
TargetFlags flags_complete(int *argc, char ***argv);
