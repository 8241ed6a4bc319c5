/* Follows the kernel's log for what GPU drivers say about faults and resets. FENCEPOST_KERNEL_LOG
 * names a file to follow in place of /dev/kmsg. Times are clock_now's, of when a line was read. */
#pragma once

#include "base/text.h"

#include <jansson.h>
#include <stdbool.h>
#include <sys/types.h>

/* One fault or reset, which may have taken several lines. */
typedef struct {
    size_t number; /* from 0 */
    double time;
    pid_t process;        /* that the kernel names, or 0 */
    bool has_other_owner; /* it names another program, or a Fencepost that is running here */
    bool is_named;        /* it names a Fencepost */
    char code[32];        /* such as "Xid 31" */
    char line[300];
} KernelFault;

/* Reads what is new. The first call passes over all that is there. */
void kernel_log_follow(void);
/* The fault with this number among those that have been read, or NULL. It lasts until more is read.
 */
const KernelFault *kernel_log_fault(size_t number);
size_t kernel_log_count_faults(void);
/* Whether FENCEPOST_KERNEL_LOG has named the log. */
bool kernel_log_is_chosen(void);
/* Why it cannot be read, or NULL. */
const char *kernel_log_trouble(void);
/* Appends the GPU's lines since then. Of a flood it has the first and the latest. */
void kernel_log_print(double since, Text *text);
/* A new object with `readable`, `reason` and `lines`. */
json_t *kernel_log_to_json(double since);
/* Whether the log says that the process was killed for lack of memory. */
bool kernel_log_tells_of_killing(pid_t process);
bool kernel_log_is_about_gpu(const char *line);
