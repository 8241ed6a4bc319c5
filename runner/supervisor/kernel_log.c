#include "runner/supervisor/kernel_log.h"

#include "base/clock.h"
#include "base/memory.h"
#include "runner/supervisor/fault_line.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { KEPT_LINES = 64, LINE_SIZE = 300, RECORD_SIZE = 8192, KEPT_VICTIMS = 16 };
/* The first lines of a burst name the cause, and hundreds may follow. */
enum { LINES_OF_A_BURST = 24 };
#define BURST_SECONDS 5.0
/* Lines this close are one fault: no worker can start and fault again so soon. */
#define SAME_FAULT_SECONDS 0.1
/* A reset that comes this soon after a fault is the recovery from it. */
#define RESET_SECONDS 30.0

static struct {
    bool opened;
    int file;
    char trouble[400];
    Text partial; /* of a line whose end has not come yet */
    struct {
        double time;
        char text[LINE_SIZE];
    } lines[KEPT_LINES];
    size_t count, burst;
    double burst_began;
    long victims[KEPT_VICTIMS];
    size_t victim_count;
    LIST(KernelFault) faults;
} kernel;

static bool has_any(const char *line, const char *const *patterns, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], line, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static bool is_from_gpu_driver(const char *line) {
    static const char *const drivers[] = {
        "*NVRM*",    "*nvidia*", "*nvgpu*",   "*nouveau*", "*amdgpu*", "*radeon*",
        "*i915*",    "xe *",     "* xe *",    "*[[]drm*",  "*adreno*", "*panfrost*",
        "*panthor*", "*mali *",  "*etnaviv*", "*v3d *",    "*lima *"};
    return has_any(line, drivers, COUNT_OF(drivers));
}

bool kernel_log_is_about_gpu(const char *line) {
    /* Neither "default" nor a process's "segfault" is a GPU's fault. */
    static const char *const troubles[] = {
        "*Xid*",       "*reset*",    "* hang*",       "* hung*",  "*timeout*",
        "*timed out*", "*timedout*", "*[!eg]fault*",  "*lockup*", "*fallen off*",
        "*wedged*",    "*recover*",  "*VRAM is lost*"};
    return is_from_gpu_driver(line) && has_any(line, troubles, COUNT_OF(troubles));
}

/* A driver takes several lines for one fault, of which only one may name the process. */
static void take_fault(const char *line, double now) {
    KernelFault fault = {kernel.faults.count, now};
    FaultLine kind = fault_line_read(line, &fault);
    KernelFault *last = kernel.faults.count ? &kernel.faults.items[kernel.faults.count - 1] : NULL;
    double age = last ? now - last->time : INFINITY;
    if (last && age < SAME_FAULT_SECONDS &&
        (!last->process || !fault.process || last->process == fault.process)) {
        last->process = last->process ? last->process : fault.process;
        last->has_other_owner |= fault.has_other_owner;
        last->is_named |= fault.is_named;
    } else if (kind == LINE_OF_FAULT ||
               (kind == LINE_OF_RESET && (fault.process || age > RESET_SECONDS))) {
        LIST_ADD(kernel.faults, fault);
    }
}

static void take_line(const char *line) {
    static const char killed[] = "Killed process ";
    /* /dev/kmsg has "PRIORITY,NUMBER,TIME,FLAGS;" first, and then lines of indented properties. */
    size_t header = strcspn(line, "; ");
    if (line[header] == ';')
        line += header + 1;
    else if (*line == ' ')
        return;
    const char *victim = strstr(line, killed);
    if (victim)
        kernel.victims[kernel.victim_count++ % KEPT_VICTIMS] =
            strtol(victim + strlen(killed), NULL, 10);
    double now = clock_now();
    if (is_from_gpu_driver(line))
        take_fault(line, now);
    if (!kernel_log_is_about_gpu(line))
        return;
    if (now > kernel.burst_began + BURST_SECONDS) {
        kernel.burst_began = now;
        kernel.burst = 0;
    }
    if (kernel.burst++ >= LINES_OF_A_BURST)
        return;
    size_t slot = kernel.count++ % KEPT_LINES;
    kernel.lines[slot].time = now;
    string_copy_plain(kernel.lines[slot].text, LINE_SIZE, line);
}

bool kernel_log_is_chosen(void) {
    const char *path = getenv("FENCEPOST_KERNEL_LOG");
    return path && *path;
}

static const char *path_of_log(void) {
    return kernel_log_is_chosen() ? getenv("FENCEPOST_KERNEL_LOG") : "/dev/kmsg";
}

const KernelFault *kernel_log_fault(size_t number) {
    return number < kernel.faults.count ? &kernel.faults.items[number] : NULL;
}

size_t kernel_log_count_faults(void) {
    return kernel.faults.count;
}

static void give_up(void) {
    snprintf(kernel.trouble, sizeof kernel.trouble, "%.300s: %s", path_of_log(), strerror(errno));
}

void kernel_log_follow(void) {
    if (!kernel.opened) {
        kernel.opened = true;
        kernel.file = open(path_of_log(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        if (kernel.file < 0)
            give_up();
        else
            lseek(kernel.file, 0, SEEK_END);
    }
    /* Bounded, since a kernel in trouble can print faster than we read. */
    for (int reads = 0; reads < 1024 && !*kernel.trouble; reads++) {
        char record[RECORD_SIZE];
        ssize_t size = read(kernel.file, record, sizeof record);
        /* EPIPE says that some records were overwritten. */
        if (size < 0 && errno != EAGAIN && errno != EPIPE && errno != EINTR)
            give_up();
        if (size == 0 || (size < 0 && errno == EAGAIN))
            return;
        for (ssize_t i = 0; i < size; i++) {
            if (record[i] == '\n') {
                take_line(text_string(&kernel.partial));
                text_clear(&kernel.partial);
            } else if (record[i] != '\r' && kernel.partial.size < RECORD_SIZE) {
                text_append(&kernel.partial, &record[i], 1);
            }
        }
    }
}

const char *kernel_log_trouble(void) {
    kernel_log_follow();
    return *kernel.trouble ? kernel.trouble : NULL;
}

void kernel_log_print(double since, Text *text) {
    kernel_log_follow();
    for (size_t i = kernel.count - MIN(kernel.count, KEPT_LINES); i < kernel.count; i++)
        if (kernel.lines[i % KEPT_LINES].time >= since)
            text_format(text, "%s\n", kernel.lines[i % KEPT_LINES].text);
}

json_t *kernel_log_to_json(double since) {
    Text text = {0};
    json_t *lines = json_array();
    kernel_log_print(since, &text);
    for (const char *line = text_string(&text); *line; line += strcspn(line, "\n") + 1)
        json_array_append_new(lines, json_stringn(line, strcspn(line, "\n")));
    text_clear(&text);
    text_add_plain(&text, kernel.trouble);
    json_t *value = json_pack("{sb ss? so}", "readable", !text.size, "reason",
                              text.size ? text.bytes : NULL, "lines", lines);
    text_free(&text);
    return value;
}

bool kernel_log_tells_of_killing(pid_t process) {
    kernel_log_follow();
    for (size_t i = 0; i < MIN(kernel.victim_count, KEPT_VICTIMS); i++)
        if (kernel.victims[i] == process)
            return true;
    return false;
}
