#include "runner/supervisor/footprint.h"

#include "base/file.h"
#include "base/memory.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A worker on sound drivers holds a few hundred MiB. */
#define USUAL_LIMIT ((uint64_t)4 << 30)
#define LEAST_LIMIT ((uint64_t)512 << 20)
/* The drivers' objects and staging, the model, the witnesses and the bytes that are read back. */
enum { COPIES = 8 };
enum { MAX_REPORT_SIZE = 1 << 20 };

static uint64_t chosen_limit;
static unsigned sharers = 1;

void footprint_set_limit(uint64_t mebibytes) {
    chosen_limit = mebibytes << 20;
}

void footprint_share_among(unsigned jobs) {
    sharers = jobs;
}

/* The sum of the numbers that follow these labels in one of the kernel's reports. */
static uint64_t read_numbers(const char *path, const char *const *labels, size_t count) {
    Text report = {0};
    uint64_t sum = 0;
    file_read(path, MAX_REPORT_SIZE, &report, NULL);
    for (size_t i = 0; i < count; i++) {
        const char *label = strstr(text_string(&report), labels[i]);
        sum += label ? strtoull(label + strlen(labels[i]), NULL, 10) : 0;
    }
    text_free(&report);
    return sum;
}

uint64_t footprint_of_machine(void) {
    static const char *const caps[] = {"/sys/fs/cgroup/memory.max",
                                       "/sys/fs/cgroup/memory/memory.limit_in_bytes"};
    static uint64_t size;
    if (size)
        return size;
    size = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < COUNT_OF(caps); i++) {
        uint64_t cap = read_numbers(caps[i], (const char *[]){""}, 1);
        size = cap ? MIN(size, cap) : size;
    }
    return size;
}

uint64_t footprint_limit(uint64_t needed) {
    uint64_t share = footprint_of_machine() / 4 * 3 / sharers;
    return chosen_limit ? chosen_limit
                        : MIN(USUAL_LIMIT, MAX(share, LEAST_LIMIT)) + COPIES * needed;
}

uint64_t footprint_of(pid_t process) {
    static const char *const labels[] = {"\nRssAnon:", "\nRssShmem:", "\nVmSwap:"};
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/status", process);
    return read_numbers(path, labels, COUNT_OF(labels)) << 10;
}

uint64_t footprint_count_kills(void) {
    return read_numbers("/proc/vmstat", (const char *[]){"\noom_kill "}, 1);
}

void footprint_prefer_oom_kill(void) {
    int score = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (score < 0)
        return;
    dprintf(score, "1000");
    close(score);
}
