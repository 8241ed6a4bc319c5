/* Follows the kernel's log for what GPU drivers say about faults and resets. FENCEPOST_KERNEL_LOG
 * names a file to follow in place of /dev/kmsg. Times are clock_now's, of when a line was read. */
#pragma once

#include "base/text.h"

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

/* Reads what is new. The first call passes over all that is there. */
void kernel_log_follow(void);
/* Why it cannot be read, or NULL. */
const char *kernel_log_trouble(void);
/* Appends the GPU's lines since then. Of a flood it has the first and the latest. */
void kernel_log_print(double since, Text *text);
/* A new object with `readable`, `reason` and `lines`. */
json_t *kernel_log_to_json(double since);
/* Whether the log says that the process was killed for lack of memory. */
bool kernel_log_tells_of_killing(pid_t process);
bool kernel_log_is_about_gpu(const char *line);
