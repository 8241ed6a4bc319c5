#include "cli/common/options.h"

#include "base/clock.h"
#include "base/lines.h"
#include "base/random.h"
#include "base/suggest.h"
#include "finding/input.h"
#include "generator/wide.h"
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
    MAX_PRESSURE = 256 << 10,
    FIRST_CODE = 256
};
#define MAX_SECONDS 1e9
#define LEAST_RATE 1e-15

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

static bool read_time_or_none(const char *word, double *seconds, Error *error) {
    *seconds = 0;
    return strcasecmp(word, "none") == 0 || read_time(word, seconds, error);
}

static bool read_bridges(const char *word, BridgeSet *set, Error *error) {
    return bridge_set_parse(word, set, 0, error);
}

static bool read_text(const char *word, const char **text, Error *error __attribute__((unused))) {
    *text = word;
    return true;
}

static bool read_another(const char *word, Choices *choices, Error *error) {
    if (choices->count == COUNT_OF(choices->items))
        return error_set(error, 0, "it can be given at most %zu times", choices->count);
    choices->items[choices->count++] = word;
    return true;
}

/* A task's name becomes a part of a file's name. */
static bool read_task(const char *word, const char **task, Error *error) {
    size_t length = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_' || word[length] == '-')
        length++;
    *task = word;
    return (!word[length] && length <= MAX_TASK_LENGTH) ||
           error_set(error, 0, "'%s' is not up to %d letters, digits, dashes and underscores", word,
                     MAX_TASK_LENGTH);
}

/* A function for each row, so that the compiler checks its field against its parser. */
#define SWITCH(...)
#define OPTION(id, name, value, help, parser, field, ...)                                          \
    static bool parse_##id(const char *word, Options *options, Error *error) {                     \
        return parser(word, ##__VA_ARGS__, &options->field, error);                                \
    }
#include "cli/common/flags.def"

static const struct {
    const char *name, *value, *help;
    bool (*parse)(const char *word, Options *options, Error *error);
} flags[FLAG_COUNT] = {
#define SWITCH(id, name, help) {name, NULL, help},
#define OPTION(id, name, value, help, ...) {name, value, help, parse_##id},
#include "cli/common/flags.def"
};

static bool takes_several_inputs(const Command *command) {
    return command->max_inputs > 1 && !command->takes_folder;
}

void options_print_help(const Command *command) {
    printf("usage: fencepost %s [FLAG...]%s\n\n%s\n\n", command->name,
           command->operands         ? command->operands
           : command->takes_folder   ? command->max_inputs > 1 ? " DIR..." : " DIR"
           : command->max_inputs > 1 ? command->min_inputs ? " INPUT..." : " [INPUT...]"
           : command->max_inputs     ? " INPUT"
                                     : "",
           command->summary);
    for (Flag flag = 0; flag < FLAG_COUNT; flag++) {
        if (!(command->flags >> flag & 1U))
            continue;
        int width =
            printf("  --%s %s", flags[flag].name, flags[flag].value ? flags[flag].value : "");
        const char *own = command->flag_help ? command->flag_help[flag] : NULL;
        printf("%*s%s\n", 26 - width, "", own ? own : flags[flag].help);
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
        return complain(STATUS_BAD_INPUT, "--%s takes no value", nearest.word);
    /* Another command's flag is not a typing error, unless it is a prefix of one of ours, or ours
     * of it. */
    if (!of_any.distance && nearest.distance && !string_starts_with(nearest.word, of_any.word) &&
        !string_starts_with(of_any.word, nearest.word))
        return complain(
            STATUS_BAD_INPUT,
            "%s does not take %s, which is for other commands: see `fencepost %s --help`",
            command->name, typed, command->name);
    return complain(STATUS_BAD_INPUT,
                    "%s does not take %s: the nearest is --%s; see `fencepost %s --help`",
                    command->name, typed, nearest.word, command->name);
}

static Status refuse_letter(const Command *command, int letter) {
    Flag flag = 0;
    while (flag < FLAG_COUNT && !(command->flags >> flag & 1U && *flags[flag].name == letter))
        flag++;
    return complain(STATUS_BAD_INPUT,
                    "%s does not take -%c: flags are words after two dashes, as in --%s",
                    command->name, letter, flag < FLAG_COUNT ? flags[flag].name : "help");
}

static void check_inputs(const Command *command, const Options *options) {
    if (options->input_count < command->min_inputs)
        exit(complain(STATUS_BAD_INPUT, "%s needs %s", command->name,
                      command->takes_folder
                          ? "a campaign's folder"
                          : "a program, a raw fuzzer input or a finding's folder"));
    if (options->input_count > command->max_inputs && takes_several_inputs(command))
        exit(complain(STATUS_BAD_INPUT, "%s takes at most %zu inputs, and was given %zu",
                      command->name, command->max_inputs, options->input_count));
    if (options->input_count > command->max_inputs)
        exit(complain(STATUS_BAD_INPUT, "%s does not take '%s': see `fencepost %s --help`",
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
            exit(complain(STATUS_BAD_INPUT, "%s needs a value", argv[optind - 1]));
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
        if (optarg && !*optarg)
            exit(complain(STATUS_BAD_INPUT, "--%s: the value is empty", flags[flag].name));
        if (optarg && !flags[flag].parse(optarg, &options, &error))
            exit(complain(STATUS_BAD_INPUT, "--%s: %s", flags[flag].name, error.message));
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
