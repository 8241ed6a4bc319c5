#include "cli/common/options.h"

#include "base/clock.h"
#include "base/lines.h"
#include "base/random.h"
#include "base/suggest.h"
#include "finding/input.h"
#include "runner/supervisor/supervisor.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    MAX_JOBS = 256,
    MAX_TASK_LENGTH = 40,
    MAX_MEMORY_LIMIT = 1 << 24,
    MAX_PRESSURE = MAX_LANES << 10,
    FIRST_CODE = 256
};
#define MAX_SECONDS 1e9
#define LEAST_RATE 1e-15

// clang-format off
static const struct {
    const char *name, *value, *help;
} flags[FLAG_COUNT] = {
    [FLAG_TIME] = {"time", "T", "stop after T, such as 90, 90s, 15m or 8h"},
    [FLAG_RUNS] = {"runs", "N", "make this many runs"},
    [FLAG_BRIDGE] = {"bridge", "A,B", "the bridges to generate or decode programs for (default: all that work)"},
    [FLAG_SEED] = {"seed", "N", "the seed of all random choices (default: a new one)"},
    [FLAG_JOBS] = {"jobs", "N", "worker processes (default: 1)"},
    [FLAG_LANES] = {"lanes", "N", "programs in a batch (default: 1, and 16 to fuzz CUDA)"},
    [FLAG_KNOWN] = {"known", "FILE|none", "the list of known bugs (default: corpus/known/)"},
    [FLAG_OUT] = {"out", "DIR", "where the corpus and the findings go (default: out)"},
    [FLAG_TASK] = {"task", "NAME", "runs with one name are parts of one run, as after a requeue"},
    [FLAG_UNTIL_FINDING] = {"until-finding", NULL, "stop at the first new finding"},
    [FLAG_BLIND] = {"blind", NULL, "generate every program afresh, without feedback"},
    [FLAG_FOCUS] = {"focus", "A,B", "generate programs that have these steps, calls or features"},
    [FLAG_EXCLUDE] = {"exclude", "A,B", "generate none that has these steps, calls or features"},
    [FLAG_FROM] = {"from", "FINDING", "fuzz around this finding or program"},
    [FLAG_MINIMIZE] = {"minimize", "T|none", "the most time to spend minimizing each new finding (default: 2m)"},
    [FLAG_MEMORY_LIMIT] = {"memory-limit", "MIB", "a worker that holds more memory has run away (default: up to 4096)"},
    [FLAG_PROFILE] = {"profile", "A,B", "mixed (the default), ping-pong, frames, churn, threads, pressure or generated"},
    [FLAG_PRESSURE] = {"pressure", "MIB", "the most that the objects of the pressure profile take (default: 256)"},
    [FLAG_ON_FINDING] = {"on-finding", "WHAT", "stop, or continue (the default), after a new finding"},
    [FLAG_ON_GPU_FAULT] = {"on-gpu-fault", "WHAT", "stop at the first GPU fault in the kernel's log, or continue to the third (the default)"},
    [FLAG_DEVICES] = {"devices", "all|N,N", "soak every GPU, or these OpenGL devices, at once"},
    [FLAG_UNTIL_FAIL] = {"until-fail", NULL, "run until the first failure, with no other limit by default"},
    [FLAG_RULE_OUT] = {"rule-out", "RATE", "make enough runs to rule out this failure rate, such as 1e-4"},
    [FLAG_GATE] = {"gate", NULL, "run each briefly in one worker, and let known bugs pass"},
    [FLAG_BISECT] = {"bisect", NULL, "for `git bisect run`: 1 if the bug shows, 0 if not, 125 if it cannot be tested"},
    [FLAG_BUG] = {"bug", "SIGNATURE", "for --bisect: the bug, as a shell pattern (default: the one in the notes)"},
    [FLAG_EXPECT_DEVICES] = {"expect-devices", "N", "fail unless this many devices have been tested"},
    [FLAG_EXPECT_BRIDGES] = {"expect-bridges", "A,B", "fail unless these bridges are tested"},
    [FLAG_MIN_TIME] = {"min-time", "T", "fail unless each device has been tested for this long"},
    [FLAG_EXPECT_DRIVER] = {"expect-driver", "PATH", "fail unless a driver is this library or build id, or is in this folder"},
    [FLAG_STALLS] = {"stalls", NULL, "add stalls where they make a race likelier"},
    [FLAG_IN_PROCESS] = {"in-process", NULL, "run in this process, with no watchdog, as for a debugger"},
    [FLAG_BREAK_AT] = {"break-at", "STEP", "stop for a debugger before this step, with the objects alive"},
    [FLAG_TRAP] = {"trap", NULL, "stop for a debugger at a failure, with the objects alive"},
    [FLAG_OUTPUT] = {"output", "FILE", "the file to write, or - for standard output (also -o)"},
    [FLAG_JUNIT] = {"junit", "FILE", "where the JUnit XML goes"},
    [FLAG_LOAD] = {"load", "KIND", "keep the gpu, the cpu or both busy meanwhile (default: none)"},
    [FLAG_CHECK] = {"check", "step|sync|end", "the check mode (default: the program's own)"},
    [FLAG_TRACE] = {"trace", NULL, "print the driver calls of the first run"},
    [FLAG_TIMES] = {"times", NULL, "report the host's time in each kind of synchronization"},
    [FLAG_FRAMES] = {"frames", "FILE", "fill a stream's frames from this raw ARGB or YUV file"},
    [FLAG_NUMBERED] = {"numbered", NULL, "give each step's number in a comment"},
    [FLAG_FAULT] = {"fault", "A,B", "the faults to plant (default: all of these bridges')"},
    [FLAG_TECHNIQUE] = {"technique", "NAME", "full (the default), mixed, scenarios, no-stalls, step, sync or end"},
    [FLAG_CONTROL] = {"control", NULL, "make the same runs with no fault planted"},
    [FLAG_LIST] = {"list", NULL, "list the faults, and run nothing"},
    [FLAG_MEASURE] = {"measure", "A,B", "soak, lanes, frames, own-time, memory, oracle or scale (default: all)"},
    [FLAG_TIMEOUT] = {"timeout", "T", "a driver call that takes this long has hung (default: 10s)"},
    [FLAG_JSON] = {"json", NULL, "print JSON"},
    [FLAG_GL_DEVICE] = {"gl-device", "N|NAME", "the OpenGL device, as `fencepost doctor` lists it"},
    [FLAG_GL_PLATFORM] = {"gl-platform", "NAME", "device, surfaceless, gbm or glx (default: as each bridge needs)"},
    [FLAG_GL_PROFILE] = {"gl-profile", "core|es", "use only desktop OpenGL, or only OpenGL ES (default: both)"},
    [FLAG_CL_DEVICE] = {"cl-device", "N|NAME", "the OpenCL device"},
    [FLAG_CUDA_DEVICE] = {"cuda-device", "N|NAME", "the CUDA device"},
    [FLAG_GPU] = {"gpu", "WHICH", "use this GPU in every API, or fail: visible (the only one), a UUID, a name or none"},
    [FLAG_ALLOW_CPU] = {"allow-cpu", NULL, "with --gpu: an API that lacks it may use a CPU driver"},
};
// clang-format on

static bool takes_several_inputs(const Command *command) {
    return command->max_inputs > 1 && !command->takes_folder;
}

void options_print_help(const Command *command) {
    printf("usage: fencepost %s [FLAG...]%s\n\n%s\n\n", command->name,
           command->takes_folder     ? command->max_inputs > 1 ? " DIR..." : " DIR"
           : command->max_inputs > 1 ? command->min_inputs ? " INPUT..." : " [INPUT...]"
           : command->max_inputs     ? " INPUT"
                                     : "",
           command->summary);
    for (Flag flag = 0; flag < FLAG_COUNT; flag++) {
        if (!(command->flags >> flag & 1U))
            continue;
        int width =
            printf("  --%s %s", flags[flag].name, flags[flag].value ? flags[flag].value : "");
        printf("%*s%s\n", 26 - width, "", flags[flag].help);
    }
    if (command->max_inputs && !command->takes_folder)
        puts("\nAn INPUT is a program, a raw fuzzer input or a finding's folder.");
    if (takes_several_inputs(command))
        puts("A folder of NAME.fp files stands for them all.");
    printf("\nFor example:\n%s", command->examples);
}

static Status refuse_flag(const Command *command, const char *typed) {
    const char *name = typed + strspn(typed, "-");
    Suggestion nearest = {name, strcspn(name, "=")};
    Suggestion of_any = nearest;
    for (Flag flag = 0; flag < FLAG_COUNT; flag++) {
        suggestion_offer(&of_any, flags[flag].name);
        if (command->flags >> flag & 1U)
            suggestion_offer(&nearest, flags[flag].name);
    }
    suggestion_offer(&nearest, "help");
    if (name[nearest.length] && strlen(nearest.word) == nearest.length &&
        string_starts_with(name, nearest.word))
        return print_error(STATUS_BAD_INPUT, "--%s takes no value", nearest.word);
    /* Another command's flag is no slip, unless ours only spells it longer or shorter. */
    if (!of_any.distance && nearest.distance && !string_starts_with(nearest.word, of_any.word) &&
        !string_starts_with(of_any.word, nearest.word))
        return print_error(
            STATUS_BAD_INPUT,
            "%s does not take %s, which is for other commands: see `fencepost %s --help`",
            command->name, typed, command->name);
    return print_error(STATUS_BAD_INPUT,
                       "%s does not take %s: the nearest is --%s; see `fencepost %s --help`",
                       command->name, typed, nearest.word, command->name);
}

static Status refuse_letter(const Command *command, int letter) {
    Flag flag = 0;
    while (flag < FLAG_COUNT && !(command->flags >> flag & 1U && *flags[flag].name == letter))
        flag++;
    return print_error(STATUS_BAD_INPUT,
                       "%s does not take -%c: flags are words after two dashes, as in --%s",
                       command->name, letter, flag < FLAG_COUNT ? flags[flag].name : "help");
}

static bool read_number(const char *word, uint64_t least, uint64_t most, uint64_t *number,
                        Error *error) {
    return (lines_number(word, number) && *number >= least && *number <= most) ||
           error_set(error, 0, "'%s' is not a whole number from %llu to %llu", word,
                     (unsigned long long)least, (unsigned long long)most);
}

static bool read_time(const char *word, double *seconds, Error *error) {
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    char *suffix = NULL;
    double number = strtod(word, &suffix);
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        *seconds = number * units[i].seconds;
        if (suffix == word + strspn(word, "0123456789.") &&
            strcasecmp(suffix, units[i].suffix) == 0 && *seconds > 0 && *seconds <= MAX_SECONDS)
            return true;
    }
    return error_set(error, 0, "'%s' is not a time such as 90, 90s, 15m or 8h", word);
}

static bool read_rate(const char *word, double *rate, Error *error) {
    char *rest = NULL;
    *rate = strtod(word, &rest);
    if (strcmp(rest, "%") == 0) {
        *rate /= 100;
        rest++;
    }
    return (!*rest && *rate >= LEAST_RATE && *rate < 1) ||
           error_set(error, 0, "'%s' is not a rate from 1e-15 to under 1, such as 1e-4 or 2%%",
                     word);
}

bool options_read_word(const char *word, const char *const *names, unsigned count, unsigned *index,
                       Error *error) {
    for (*index = 0; *index < count; ++*index)
        if (strcasecmp(word, names[*index]) == 0)
            return true;
    Text list = {0};
    for (unsigned i = 0; i < count; i++)
        text_format(&list, "%s%s", !i ? "" : i + 1 < count ? ", " : " or ", names[i]);
    error_set(error, 0, "'%s' is not %s", word, text_string(&list));
    text_free(&list);
    return false;
}

static bool read_stop(const char *word, bool *stops, Error *error) {
    *stops = strcasecmp(word, "stop") == 0;
    return *stops || strcasecmp(word, "continue") == 0 ||
           error_set(error, 0, "'%s' is not stop or continue", word);
}

/* It becomes a part of a file's name. */
static bool check_task(const char *word, Error *error) {
    size_t length = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_' || word[length] == '-')
        length++;
    return (!word[length] && length <= MAX_TASK_LENGTH) ||
           error_set(error, 0, "'%s' is not up to %d letters, digits, dashes and underscores", word,
                     MAX_TASK_LENGTH);
}

static bool read_value(Flag flag, const char *word, Options *options, Error *error) {
    if (!*word)
        return error_set(error, 0, "the value is empty");
    switch (flag) {
    case FLAG_TIME:
        return read_time(word, &options->seconds, error);
    case FLAG_TIMEOUT:
        return read_time(word, &options->timeout, error);
    case FLAG_RUNS:
        return read_number(word, 1, INT64_MAX, &options->runs, error);
    case FLAG_SEED:
        return read_number(word, 0, INT64_MAX, &options->seed, error);
    case FLAG_JOBS:
        return read_number(word, 1, MAX_JOBS, &options->jobs, error);
    case FLAG_LANES:
        return read_number(word, 1, MAX_LANES, &options->lanes, error);
    case FLAG_BRIDGE:
        return bridge_set_parse(word, &options->bridges, 0, error);
    case FLAG_CHECK:
        return options_read_word(word, check_mode_names, CHECK_MODE_COUNT, &options->check, error);
    case FLAG_LOAD:
        return options_read_word(word, load_names, LOAD_COUNT, &options->load, error);
    case FLAG_GL_PLATFORM:
        return matching_read_platform(word, &options->device_options, error);
    case FLAG_GL_PROFILE:
        return matching_read_profile(word, &options->device_options, error);
    case FLAG_MINIMIZE:
        options->minimize_seconds = 0;
        return strcasecmp(word, "none") == 0 || read_time(word, &options->minimize_seconds, error);
    case FLAG_MEMORY_LIMIT:
        return read_number(word, 1, MAX_MEMORY_LIMIT, &options->memory_limit, error);
    case FLAG_PRESSURE:
        return read_number(word, 1, MAX_PRESSURE, &options->pressure, error);
    case FLAG_PROFILE:
        return workloads_parse(word, &options->workloads, error);
    case FLAG_ON_FINDING:
        return read_stop(word, &options->stops_on_finding, error);
    case FLAG_ON_GPU_FAULT:
        return read_stop(word, &options->stops_on_gpu_fault, error);
    case FLAG_EXPECT_BRIDGES:
        return bridge_set_parse(word, &options->expected_bridges, 0, error);
    case FLAG_DEVICES:
        options->devices = word;
        return true;
    case FLAG_RULE_OUT:
        return read_rate(word, &options->rule_out, error);
    case FLAG_BREAK_AT:
        return read_number(word, 1, UINT32_MAX, &options->break_at, error);
    case FLAG_FOCUS:
        options->focus = word;
        return true;
    case FLAG_EXCLUDE:
        options->exclude = word;
        return true;
    case FLAG_FROM:
        options->from = word;
        return true;
    case FLAG_OUTPUT:
        options->output = word;
        return true;
    case FLAG_JUNIT:
        options->junit = word;
        return true;
    case FLAG_KNOWN:
        options->known = word;
        return true;
    case FLAG_FRAMES:
        options->frames = word;
        return true;
    case FLAG_FAULT:
        options->faults = word;
        return true;
    case FLAG_BUG:
        options->bug = word;
        return true;
    case FLAG_EXPECT_DRIVER:
        options->device_options.expected = word;
        return true;
    case FLAG_EXPECT_DEVICES:
        return read_number(word, 1, UINT32_MAX, &options->expected_devices, error);
    case FLAG_MIN_TIME:
        return read_time(word, &options->min_seconds, error);
    case FLAG_MEASURE:
        options->measures = word;
        return true;
    case FLAG_TECHNIQUE:
        options->technique = word;
        return true;
    case FLAG_TASK:
        options->task = word;
        return check_task(word, error);
    case FLAG_GPU:
        options->device_options.gpu = word;
        return true;
    case FLAG_OUT:
        options->out = word;
        return true;
    default:
        options->device_options.wish[flag == FLAG_GL_DEVICE   ? API_GL
                                     : flag == FLAG_CL_DEVICE ? API_CL
                                                              : API_CUDA] = word;
        return true;
    }
}

static void check_inputs(const Command *command, const Options *options) {
    if (options->input_count < command->min_inputs)
        exit(print_error(STATUS_BAD_INPUT, "%s needs %s", command->name,
                         command->takes_folder
                             ? "a campaign's folder"
                             : "a program, a raw fuzzer input or a finding's folder"));
    if (options->input_count > command->max_inputs && takes_several_inputs(command))
        exit(print_error(STATUS_BAD_INPUT, "%s takes at most %zu inputs, and was given %zu",
                         command->name, command->max_inputs, options->input_count));
    if (options->input_count > command->max_inputs)
        exit(print_error(STATUS_BAD_INPUT, "%s does not take '%s': see `fencepost %s --help`",
                         command->name, options->inputs[command->max_inputs], command->name));
}

Options options_parse(const Command *command, int argc, char **argv) {
    struct option table[FLAG_COUNT + 2] = {{"help", no_argument, NULL, 'h'}};
    Options options = {.timeout = DEFAULT_TIMEOUT_SECONDS, .jobs = 1, .out = "out"};
    size_t count = 1;
    for (Flag flag = 0; flag < FLAG_COUNT; flag++)
        if (command->flags >> flag & 1U)
            table[count++] = (struct option){flags[flag].name, flags[flag].value != NULL, NULL,
                                             FIRST_CODE + (int)flag};
    const char *letters = command->flags & FLAG(OUTPUT) ? ":ho:" : ":h";
    for (int code = 0; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        Error error;
        if (code == 'h') {
            options_print_help(command);
            exit(STATUS_CLEAN);
        }
        if (code == ':')
            exit(print_error(STATUS_BAD_INPUT, "%s needs a value", argv[optind - 1]));
        bool is_letter = code == 'o';
        if (is_letter)
            code = FIRST_CODE + FLAG_OUTPUT;
        if (code < FIRST_CODE && optopt && optopt != 'h' && optopt < FIRST_CODE)
            exit(refuse_letter(command, optopt));
        Flag flag = (Flag)(code - FIRST_CODE);
        const char *typed = argv[optind - 1 - (optarg == argv[optind - 1])];
        /* An abbreviation that works today could become ambiguous with the next flag. */
        if (code < FIRST_CODE ||
            (!is_letter && strcspn(typed + 2, "=") != strlen(flags[flag].name)))
            exit(refuse_flag(command, typed));
        if (optarg && !read_value(flag, optarg, &options, &error))
            exit(print_error(STATUS_BAD_INPUT, "--%s: %s", flags[flag].name, error.message));
        options.given |= (FlagSet)1 << flag;
    }
    options.device_options.allows_cpu = options.given & FLAG(ALLOW_CPU);
    Names paths = {0};
    for (int i = optind; i < argc; i++)
        if (takes_several_inputs(command))
            input_list_paths(argv[i], &paths);
        else
            LIST_ADD(paths, memory_copy_string(argv[i]));
    options.inputs = paths.items;
    options.input_count = paths.count;
    check_inputs(command, &options);
    return options;
}

void options_free(Options *options) {
    names_free(&(Names){options->inputs, options->input_count});
}

uint64_t options_seed(const Options *options) {
    enum { NEW_SEEDS = 1000000000 }; /* so that one is short enough to type */
    return options->given & FLAG(SEED)
               ? options->seed
               : random_mix((uint64_t)(clock_now() * 1e9), (uint64_t)getpid()) % NEW_SEEDS;
}

BridgeSet options_bridges(const Options *options) {
    return options->bridges ? options->bridges : ALL_BRIDGES;
}
