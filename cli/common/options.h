/* The command line. flags.def holds every flag, and each command lists those that it takes. */
#pragma once

#include "base/status.h"
#include "driver/device/matching.h"
#include "runner/supervisor/background_load.h"

typedef enum {
#define SWITCH(id, ...) FLAG_##id,
#define OPTION(id, ...) FLAG_##id,
#include "cli/common/flags.def"
    FLAG_COUNT
} Flag;

typedef uint64_t FlagSet;
_Static_assert(FLAG_COUNT <= 64, "a FlagSet has a bit for each flag");

#define FLAG(name) ((FlagSet)1 << FLAG_##name)
#define DEVICE_FLAGS                                                                               \
    (FLAG(GL_DEVICE) | FLAG(GL_PLATFORM) | FLAG(GL_PROFILE) | FLAG(CL_DEVICE) |                    \
     FLAG(CUDA_DEVICE) | FLAG(GPU) | FLAG(ALLOW_CPU) | FLAG(EXPECT_DRIVER))

/* The values of a flag that can be repeated. */
typedef struct {
    const char *items[32];
    size_t count;
} Choices;

/* It owns `inputs` until options_free. Its other strings point into the arguments. */
typedef struct {
    FlagSet given;
    double seconds, timeout;
    double minimize_seconds, rule_out, min_seconds;
    uint64_t runs, seed, jobs, lanes, break_at, expected_devices;
    uint64_t memory_limit, pressure; /* in MiB */
    unsigned workloads;
    bool stops_on_finding, stops_on_gpu_fault;
    BridgeSet bridges, expected_bridges;
    Choices known;
    const char *out, *task, *frames, *faults, *technique;
    const char *focus, *exclude, *from, *output, *junit, *devices, *measures, *bug;
    CheckMode check;
    Load load;
    DeviceOptions device_options;
    char **inputs;
    size_t input_count;
} Options;

typedef struct {
    const char *name, *summary;
    const char *examples; /* whole lines */
    FlagSet flags;
    size_t min_inputs, max_inputs;
    Status (*run)(const Options *options);
    bool takes_folder; /* a campaign's, in place of an INPUT */
    /* By flag, for those that mean something else here than in other commands; or NULL. */
    const char *const *flag_help;
    const char *operands; /* for the usage line, if they are not all alike */
} Command;

extern const Command doctor_command, fuzz_command, replay_command, minimize_command, export_command,
    report_command, show_command, selftest_command, soak_command, bench_command, merge_command,
    accept_command, compare_command;

void options_print_help(const Command *command);
/* `argv[0]` is the command's name. Ends the process after --help, or on bad usage. */
Options options_parse(const Command *command, int argc, char **argv);
void options_free(Options *options);

/* These two are what the flag says, or else a new seed and all bridges. */
uint64_t options_seed(const Options *options);
BridgeSet options_bridges(const Options *options);
/* Finds a word among the names, in any letter case. The error lists them. */
bool options_read_word(const char *word, const char *const *names, unsigned count, unsigned *index,
                       Error *error);
