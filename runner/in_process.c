#include "runner/in_process.h"

#include "base/memory.h"
#include "base/process.h"
#include "base/status.h"
#include "program/print.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

static const int fatal_numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
static struct sigaction earlier[SIGSYS + 1];
static Breadcrumb breadcrumbs[MAX_THREADS];
static Runner runner;
static Stops stops;

/* Safe in a signal's handler. */
static void say(const char *words) {
    if (write(STDERR_FILENO, words, strnlen(words, BUFSIZ)) < 0)
        return;
}

static void say_where(const char *what) {
    const Breadcrumb *breadcrumb = &breadcrumbs[0];
    for (size_t i = 1; i < MAX_THREADS; i++)
        if (breadcrumbs[i].thread == gettid())
            breadcrumb = &breadcrumbs[i];
    say("\nfencepost: ");
    say(what);
    say(breadcrumb->in_call ? " during " : " after ");
    say(breadcrumb->call);
    say("\n");
}

static void note_crash(int number, siginfo_t *info, void *context __attribute__((unused))) {
    say_where("the process crashed");
    sigaction(number, &earlier[number], NULL);
    /* A fault happens again on return; a signal that was sent does not. */
    if (info->si_code <= 0)
        raise(number);
}

/* Without this handler a driver's exit(0) would look like a pass. */
static void note_exit(int status, void *context __attribute__((unused))) {
    if (!breadcrumbs[0].busy || status == STATUS_OWN_FAILURE)
        return;
    fflush(stdout);
    say_where("a driver called exit");
    _exit(STATUS_FINDING);
}

static bool has_debugger(void) {
    Text status = process_read(getpid(), "status");
    const char *line = strstr(text_string(&status), "TracerPid:");
    bool traced = line && strtol(line + strlen("TracerPid:"), NULL, 10) != 0;
    text_free(&status);
    return traced;
}

/* With no debugger SIGTRAP would only end the process, and its objects with it. */
static void hand_over(void) {
    if (has_debugger()) {
        raise(SIGTRAP);
    } else if (isatty(STDIN_FILENO) && isatty(STDERR_FILENO)) {
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
        fprintf(stderr, "Attach with `gdb -p %d`, or press Enter to go on.\n", getpid());
        for (int key = 0; key != '\n' && key != EOF;)
            key = getchar();
        prctl(PR_SET_PTRACER, 0);
    } else {
        fputs("No debugger is attached, so the run goes on. To stop here, start Fencepost with "
              "`gdb --args`.\n",
              stderr);
    }
}

static void stop(const Run *run, const Operation *before, const char *handles) {
    Text text = {0};
    if (before) {
        text_format(&text, "stopped before step %u", before->index + 1);
        if (before->round)
            text_format(&text, ", in round %u", before->round + 1);
        text_add(&text, ": ");
        print_step(run->plan->program, &before->step, &text);
        text_add(&text, "\n");
    } else {
        Finding finding;
        finding_from_run(&finding, run);
        text_format(&text, "stopped at a failure: %s\n", finding.symptom);
    }
    fflush(stdout);
    fprintf(stderr, "fencepost: %s%s", text.bytes, handles);
    text_free(&text);
    hand_over();
}

Runner *in_process_open(const InProcessOptions *options, Error *error) {
    if (!runner_open(&runner, &breadcrumbs[0], options->selection, options->apis, options->bridges,
                     NULL, error))
        return NULL;
    stops = (Stops){options->break_at, options->trap, stop};
    runner.dispatch.thread_breadcrumbs = &breadcrumbs[1];
    runner.stops = &stops;
    runner.trace_stream = options->trace_stream;
    struct sigaction action = {.sa_sigaction = note_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(fatal_numbers); i++)
        sigaction(fatal_numbers[i], &action, &earlier[fatal_numbers[i]]);
    on_exit(note_exit, NULL);
    return &runner;
}
