#include "finding/way.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

BugKey finding_bug_key(const char *signature) {
    BugKey key;
    const char *call = strchr(signature, ':');
    const char *class = call ? strchr(call + 1, ':') : NULL;
    const char *shared = class;
    if (class && string_starts_with(signature, "mismatch:") && strcmp(class, ":race") != 0)
        shared = ":data";
    /* Which of the two a wild access gets depends on what is mapped there. */
    else if (class && strcmp(class, ":SIGBUS") == 0)
        shared = ":SIGSEGV";
    snprintf(key.text, sizeof key.text, "%.*s%s",
             (int)(class ? (size_t)(class - signature) : strlen(signature)), signature,
             shared ? shared : "");
    /* A driver has one path for GL's 1D, 2D and 3D forms of a call. */
    char *form = strstr(key.text, "TexSubImage");
    if (form && form[strlen("TexSubImage")] && form[strlen("TexSubImage") + 1] == 'D')
        form[strlen("TexSubImage")] = '2';
    return key;
}

bool finding_has_key_of(const Finding *finding, const Finding *other) {
    return strcmp(finding_bug_key(finding->signature).text,
                  finding_bug_key(other->signature).text) == 0;
}

bool finding_shares_frame(const Finding *finding, const Finding *other) {
    bool shares = false;
    for (size_t i = 0; i < COUNT_OF(finding->frames); i++)
        for (size_t j = 0; j < COUNT_OF(other->frames); j++)
            shares |= finding->frames[i] && finding->frames[i] == other->frames[j];
    return shares && finding->kind == other->kind;
}

bool finding_looks_like(const Finding *finding, const Finding *other) {
    return finding_has_key_of(finding, other) ||
           (finding_shares_frame(finding, other) && !finding->serial && !other->serial);
}

FailureWay way_of_signatures(const char *pattern) {
    FailureWay way;
    const char *class = strrchr(pattern, ':');
    class = class && class != strchr(pattern, ':') ? class + 1 : "*";
    if (strncasecmp(pattern, "mismatch:", strlen("mismatch:")) == 0 &&
        strcasecmp(class, MISREAD) != 0)
        class = "*";
    /* A damaged heap ends a process with any of them. */
    else if (strncasecmp(class, "SIG", strlen("SIG")) == 0)
        class = "signal";
    snprintf(way.text, sizeof way.text, "%.*s:%s", (int)strcspn(pattern, ":"), pattern, class);
    return way;
}

FailureWay finding_way(const Finding *finding) {
    FailureWay way = way_of_signatures(finding->signature);
    if (!finding_has_own_program(finding))
        snprintf(way.text, sizeof way.text, "%s", finding->signature);
    else if (strcmp(way.text, "mismatch:*") == 0)
        snprintf(way.text, sizeof way.text, "mismatch:%s", finding->serial ? "data" : "race");
    return way;
}

bool finding_same_way(const Finding *finding, const Finding *other) {
    return strcmp(finding_way(finding).text, finding_way(other).text) == 0 &&
           (!*finding->site || !*other->site || strcmp(finding->site, other->site) == 0);
}

/* Earlier releases named Vulkan's map where GL's import is at fault. */
static bool was_named_by_map(const Finding *finding, const Finding *noted) {
    return string_starts_with(noted->signature, "mismatch:vkMapMemory:") &&
           finding->kind == FINDING_MISMATCH && strstr(finding->call, "StorageMem");
}

/* Only a run with a wait after every step is sure of its call. */
bool finding_may_be(const Finding *finding, const Finding *noted) {
    return finding_has_key_of(finding, noted) || was_named_by_map(finding, noted) ||
           ((!finding->serial || finding->kind == FINDING_LEAK) &&
            (finding->kind != FINDING_LEAK || finding_is_slow_leak(noted)) &&
            finding->kind != FINDING_ERROR &&
            strcmp(way_of_signatures(finding->signature).text,
                   way_of_signatures(noted->signature).text) == 0);
}

bool finding_is_slow_leak(const Finding *finding) {
    const char *call = finding->signature + strlen("leak:");
    for (Workload workload = 0; workload < WORKLOAD_COUNT; workload++)
        if (string_starts_with(finding->signature, "leak:") &&
            string_starts_with(call, workload_names[workload]) &&
            call[strlen(workload_names[workload])] == ':')
            return true;
    return false;
}

bool finding_has_own_program(const Finding *finding) {
    return !finding->at_startup && !finding_is_slow_leak(finding) && !finding_is_gpu_fault(finding);
}

bool finding_costs_worker(const Finding *finding) {
    return (finding->kind != FINDING_MISMATCH && finding->kind != FINDING_ERROR) ||
           finding_is_accepted_breach(finding) ||
           (finding->kind == FINDING_ERROR && apis[finding->api].errors_are_sticky);
}
