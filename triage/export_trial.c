#include "triage/export_trial.h"

#include "base/clock.h"
#include "base/dir.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/process.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BUG_SHOWS = 1, NOT_STARTED = 127, UNFINISHED = -1 };
enum { MOST_OUTPUT = 16 << 20, SECONDS_TO_BUILD = 60, MICROSECONDS_BETWEEN_LOOKS = 2000 };

bool export_trial_open(Trial *trial, Error *error) {
    const char *temporary = getenv("TMPDIR");
    trial->folder =
        string_format("%s/fencepost-export-XXXXXX", temporary && *temporary ? temporary : "/tmp");
    if (mkdtemp(trial->folder))
        return true;
    error_set(error, 0, "cannot make %s: %s", trial->folder, strerror(errno));
    free(trial->folder);
    trial->folder = NULL;
    return false;
}

void export_trial_close(Trial *trial) {
    if (trial->folder) {
        char *parent = file_folder_of(trial->folder);
        dir_remove(parent, strrchr(trial->folder, '/') + 1);
        free(parent);
    }
    free(trial->folder);
    trial->folder = NULL;
}

__attribute__((noreturn)) static void become(const Trial *trial, const char *log,
                                             char *const *arguments) {
    static const char *const variables[API_COUNT] = {
        [API_GL] = "GL_DEVICE", [API_CL] = "CL_DEVICE", [API_CUDA] = "CUDA_DEVICE"};
    int output = open(log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        if (trial->devices[api])
            setenv(variables[api], trial->devices[api], 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0)
        execvp(arguments[0], arguments);
    _exit(NOT_STARTED);
}

/* Returns its exit status, or UNFINISHED, and adds all that it printed to `output`. */
static int run(const Trial *trial, char *const *arguments, double deadline, Text *output) {
    char *log = string_format("%s/output", trial->folder);
    int status = 0;
    pid_t child = process_fork(arguments[0]);
    if (!child)
        become(trial, log, arguments);
    while (waitpid(child, &status, WNOHANG) == 0) {
        if (clock_now() > deadline || interrupt_came())
            kill(child, SIGKILL);
        usleep(MICROSECONDS_BETWEEN_LOOKS);
    }
    file_read(log, MOST_OUTPUT, output, NULL);
    free(log);
    return WIFEXITED(status) ? WEXITSTATUS(status) : UNFINISHED;
}

bool export_trial_build(const Trial *trial, const Exported *exported, Error *error) {
    char *executable = string_format("%s/bug", trial->folder);
    char *source = string_format("%s.c", executable);
    char *flags = memory_copy_string(text_string(&exported->flags));
    LIST(char *) arguments = {0};
    Text output = {0};
    char *const start[] = {"cc", "-o", executable, source};
    for (size_t i = 0; i < COUNT_OF(start); i++)
        LIST_ADD(arguments, start[i]);
    for (char *rest = flags, *flag; (flag = strtok_r(rest, " ", &rest));)
        LIST_ADD(arguments, flag);
    LIST_ADD(arguments, NULL);
    bool is_built = file_write_unsynced(source, exported->code.bytes, error);
    int status =
        is_built ? run(trial, arguments.items, clock_now() + SECONDS_TO_BUILD, &output) : 0;
    if (status) {
        char cause[160];
        const char *said = strstr(text_string(&output), "error");
        string_copy_plain(cause, MIN(sizeof cause, (said ? strcspn(said, "\n") : 0) + 1),
                          said ? said : "");
        is_built = status == NOT_STARTED ? error_set(error, 0, "there is no C compiler, cc")
                                         : error_set(error, 0, "cc cannot build it: %s", cause);
    }
    text_free(&output);
    free(arguments.items);
    free(flags);
    free(source);
    free(executable);
    return is_built;
}

/* From "#3 t0\n 4 of 16 bytes are wrong, from byte 8 of the object:\n expected ...\n actual ...".
 */
static void read_probe(const char *report, Symptom *symptom) {
    enum { SHOWN = sizeof " 00 00 00 00" - 1 };
    const char *number = strchr(report, '#');
    const char *offset = strstr(report, "from byte ");
    const char *expected = strstr(report, "  expected ");
    const char *actual = strstr(report, "  actual   ");
    char *name = NULL;
    if (!number || !offset || !expected || !actual)
        return;
    symptom->focus =
        (Focus){strtoul(number + 1, &name, 10), strtoul(offset + strlen("from byte "), NULL, 10)};
    snprintf(symptom->object, sizeof symptom->object, "%.*s", (int)strcspn(name + 1, "\n"),
             name + 1);
    expected += strlen("  expected");
    actual += strlen("  actual  ");
    snprintf(symptom->words, sizeof symptom->words, "expected%.*s, got%.*s",
             (int)MIN(strcspn(expected, "\n"), SHOWN), expected,
             (int)MIN(strcspn(actual, "\n"), SHOWN), actual);
}

/* The first call's name and what follows its arguments, which differ from one form to another. */
static void read_error(const char *line, Symptom *symptom) {
    const char *open = strchr(line, '(');
    const char *close = strrchr(line, ')');
    while (open && !isalnum((unsigned char)open[-1]))
        open = strchr(open + 1, '(');
    const char *name = open;
    while (name && isalnum((unsigned char)name[-1]))
        name--;
    const char *invalid = strstr(line, " is invalid and ");
    if (open && close)
        snprintf(symptom->words, sizeof symptom->words, "%.*s%s", (int)(open - name), name,
                 invalid ? invalid : close + 1);
    else
        snprintf(symptom->words, sizeof symptom->words, "%s", strrchr(line, ':') + 2);
}

static void read_symptom(const char *report, Symptom *symptom) {
    char *line = string_format("%.*s", (int)strcspn(report, "\n"), report);
    const char *said = strstr(line, ": ");
    *symptom = (Symptom){FINDING_ERROR};
    said = said ? said + strlen(": ") : "";
    snprintf(symptom->words, sizeof symptom->words, "%s", said);
    if (string_starts_with(said, "it hangs"))
        symptom->kind = FINDING_HANG;
    else if (string_starts_with(said, "it crashed") || string_starts_with(said, "the driver c") ||
             string_starts_with(said, "the process holds"))
        symptom->kind = FINDING_CRASH;
    else if (string_starts_with(said, "it leaks"))
        symptom->kind = FINDING_LEAK;
    else if (string_starts_with(said, "expected ") || strstr(said, " read of ") ||
             strstr(report, " bytes are wrong, "))
        symptom->kind = FINDING_MISMATCH;
    else if (*said)
        read_error(line, symptom);
    if (symptom->kind == FINDING_MISMATCH)
        read_probe(report, symptom);
    free(line);
}

bool export_trial_fails(const Trial *trial, uint64_t runs, double timeout, double deadline,
                        Symptom *symptom) {
    char *arguments[] = {string_format("%s/bug", trial->folder),
                         string_format("%llu", (unsigned long long)runs),
                         string_format("%.0f", ceil(timeout)), NULL};
    Text output = {0};
    text_add(&output, "\n");
    bool fails = run(trial, arguments, deadline, &output) == BUG_SHOWS;
    const char *report = strstr(output.bytes, "\nFAIL");
    if (fails && report)
        read_symptom(report + 1, symptom);
    for (char **argument = arguments; *argument; argument++)
        free(*argument);
    text_free(&output);
    return fails && report;
}
