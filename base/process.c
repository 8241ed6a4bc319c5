#include "base/process.h"

#include "base/file.h"
#include "base/status.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

pid_t process_fork(const char *what) {
    pid_t parent = getpid();
    fflush(NULL);
    pid_t child = fork();
    if (child < 0)
        fatal("cannot start %s: %s", what, strerror(errno));
    if (child)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* The parent may have died before that was set. */
    if (getppid() != parent)
        _exit(STATUS_OWN_FAILURE);
    return 0;
}

Text process_read(pid_t process, const char *name) {
    char path[64];
    Text text = {0};
    snprintf(path, sizeof path, "/proc/%d/%s", process, name);
    file_read(path, 1 << 20, &text, NULL);
    return text;
}
