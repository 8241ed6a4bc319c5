#include "finding/workload.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *const workload_names[WORKLOAD_COUNT] = {"ping-pong", "frames",    "churn", "threads",
                                                    "pressure",  "generated", "given"};

static unsigned workloads_named(const char *word) {
    for (Workload workload = 0; workload < WORKLOAD_GIVEN; workload++)
        if (strcasecmp(word, workload_names[workload]) == 0)
            return 1U << workload;
    return strcasecmp(word, "mixed") == 0 ? MIXED_WORKLOADS : 0;
}

bool workloads_parse(const char *list, unsigned *workloads, Error *error) {
    char *copy = memory_copy_string(list);
    Text names = {0};
    bool read = true;
    workloads_print(MIXED_WORKLOADS, &names);
    *workloads = 0;
    for (char *rest = copy, *word; read && (word = strsep(&rest, ","));) {
        *workloads |= workloads_named(word);
        read = workloads_named(word) ||
               error_set(error, 0, "'%s' is not mixed, or one of %s", word, names.bytes);
    }
    text_free(&names);
    free(copy);
    return read;
}

void workloads_print(unsigned workloads, Text *text) {
    for (Workload workload = 0; workload < WORKLOAD_COUNT; workload++)
        if (workloads >> workload & 1U)
            text_format(text, "%s%s", workloads & ((1U << workload) - 1) ? "," : "",
                        workload_names[workload]);
}
