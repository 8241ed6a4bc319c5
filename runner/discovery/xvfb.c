#include "runner/discovery/xvfb.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { START_MILLISECONDS = 60000, SPARE_DESCRIPTOR = 10, NOT_INSTALLED = 127 };
#define STOP_SECONDS 5.0

static pid_t server, owner;

/* SIGTERM lets it remove its socket. */
static int stop(void) {
    int status = 0;
    kill(server, SIGTERM);
    for (double deadline = clock_now() + STOP_SECONDS; waitpid(server, &status, WNOHANG) == 0;
         clock_sleep(0.001))
        if (clock_now() > deadline)
            kill(server, SIGKILL);
    server = 0;
    return status;
}

static void stop_at_exit(void) {
    if (server && getpid() == owner)
        stop();
}

static _Noreturn void become_server(const char *program, int announcement, int output) {
    char number[16];
    snprintf(number, sizeof number, "%d", fcntl(announcement, F_DUPFD, SPARE_DESCRIPTOR));
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    /* Ctrl-C must not end it under the workers, which are still finishing their programs. */
    setsid();
    signal(SIGTERM, SIG_DFL);
    /* Were this ignored, the server would send it to us when it is ready. */
    signal(SIGUSR1, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == owner)
        execlp(program, program, "-displayfd", number, "-nolisten", "tcp", "-noreset", "-screen",
               "0", "64x64x24", NULL);
    fputs(strerror(errno), stderr);
    _exit(NOT_INSTALLED);
}

/* The server writes its display's number and a newline once it takes connections. */
static bool read_display(int announcement, char *name, size_t size) {
    struct pollfd ready = {announcement, POLLIN};
    name[0] = ':';
    for (size_t i = 1; i < size; i++) {
        if (TEMP_FAILURE_RETRY(poll(&ready, 1, START_MILLISECONDS)) != 1 ||
            TEMP_FAILURE_RETRY(read(announcement, &name[i], 1)) != 1)
            return false;
        if (name[i] == '\n') {
            name[i] = '\0';
            return i > 1;
        }
    }
    return false;
}

static bool explain_failure(const char *program, int output, Error *error) {
    char words[300] = "";
    char plain[sizeof words];
    int status = stop();
    if (pread(output, words, sizeof words - 1, 0) < 0)
        *words = '\0';
    for (char *end = words; (end = strchr(end, '\n'));)
        *end = ' ';
    string_copy_plain(plain, sizeof plain, words);
    if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_INSTALLED)
        return error_set(
            error, 0,
            "GLX needs an X server, and %.200s cannot be run (%s): set DISPLAY to one, or "
            "install Xvfb (on Debian, the package xvfb)",
            program, plain);
    return error_set(error, 0,
                     "GLX needs an X server, and %.200s did not start (%s): set DISPLAY to one",
                     program, *plain ? plain : "it said nothing");
}

bool xvfb_start(Error *error) {
    const char *program = getenv("FENCEPOST_XVFB");
    int ends[2];
    char name[16];
    if (server)
        return true;
    if (!program || !*program)
        program = "Xvfb";
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, 0, "cannot start an X server: %s", strerror(errno));
    int output = memfd_create("fencepost-xvfb", MFD_CLOEXEC);
    owner = getpid();
    pid_t child = fork();
    if (child == 0)
        become_server(program, ends[1], output);
    bool started =
        child > 0 || error_set(error, 0, "cannot start an X server: %s", strerror(errno));
    server = started ? child : 0;
    close(ends[1]);
    started = started &&
              (read_display(ends[0], name, sizeof name) || explain_failure(program, output, error));
    close(ends[0]);
    close(output);
    if (started) {
        setenv("DISPLAY", name, 1);
        atexit(stop_at_exit);
    }
    return started;
}
