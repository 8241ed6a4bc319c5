/* Child processes, and what the kernel says of a process. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

/* As fork, for a child that is killed when the calling thread ends. A failure is fatal. */
pid_t process_fork(const char *what);
/* The contents of /proc/PROCESS/NAME, which are empty if it has gone. The caller frees the text. */
Text process_read(pid_t process, const char *name);
