/* build/fencepost: picks the command. */
#include "base/memory.h"
#include "base/suggest.h"
#include "cli/common/options.h"
#include "cli/replay/bisect.h"
#include "version.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

static const Command *const commands[] = {
    &doctor_command, &fuzz_command,     &soak_command,   &replay_command,  &minimize_command,
    &export_command, &report_command,   &accept_command, &compare_command, &show_command,
    &merge_command,  &selftest_command, &bench_command};

static void print_usage(FILE *stream) {
    fputs("Fencepost fuzzes the drivers that share data between OpenGL, OpenCL and CUDA.\n\n"
          "usage: fencepost COMMAND [--help] ...\n"
          "       fencepost --version\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-10s%.*s\n", commands[i]->name,
                (int)strcspn(commands[i]->summary, "\n"), commands[i]->summary);
    fputs("\nExit status: 0 nothing new, 1 a finding, 2 bad usage or input, 3 Fencepost's own "
          "failure,\n"
          "4 cut short, with no verdict, 77 nothing that was asked for can run here.\n",
          stream);
}

static const Command *find_command(const char *name) {
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    return NULL;
}

static Status refuse_command(const char *typed) {
    if (*typed == '-')
        return complain(STATUS_BAD_INPUT, "a command must come before %s: see `fencepost --help`",
                        typed);
    Suggestion nearest = {typed, strlen(typed)};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        suggestion_offer(&nearest, commands[i]->name);
    suggestion_offer(&nearest, "--version");
    suggestion_offer(&nearest, "--help");
    return complain(STATUS_BAD_INPUT,
                    "there is no command '%s': the nearest is '%s'; see `fencepost --help`", typed,
                    nearest.word);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0) {
        const Command *topic = argc > 2 ? find_command(argv[2]) : NULL;
        if (topic)
            options_print_help(topic);
        else
            print_usage(stdout);
        return STATUS_CLEAN;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("fencepost " FENCEPOST_VERSION " (commit " FENCEPOST_COMMIT ")");
        return STATUS_CLEAN;
    }
    bisect_translate_statuses(argc, argv);
    /* If our parent ignores SIGCHLD, so do we, and then no worker's status could be read. */
    signal(SIGCHLD, SIG_DFL);
    /* A reader that goes away must not take a campaign's summary with it. */
    signal(SIGPIPE, SIG_IGN);
    const Command *command = find_command(argv[1]);
    if (!command)
        return refuse_command(argv[1]);
    Options options = options_parse(command, argc - 1, argv + 1);
    Status status = command->run(&options);
    options_free(&options);
    if (fflush(stdout) != 0 || ferror(stdout))
        return complain(status ? status : STATUS_OWN_FAILURE, "cannot write to standard output");
    return status;
}
