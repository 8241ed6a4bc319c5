#include "finding/dedup.h"

#include "finding/suspects.h"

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

bool finding_is_certain(const Finding *finding) {
    return !strstr(finding->facts, SUSPECT_FACT);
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

static bool explains_slow_leak(const Finding *finding, const Finding *bug) {
    return finding_is_slow_leak(bug) && string_starts_with(finding->signature, "leak:") &&
           strcmp(strrchr(finding->signature, ':'), strrchr(bug->signature, ':')) == 0;
}

bool finding_could_be(const Finding *finding, const Finding *bug) {
    BugKey key = finding_bug_key(bug->signature);
    return strcmp(finding_bug_key(finding->signature).text, key.text) == 0 ||
           suspects_have(finding->facts, key.text) || explains_slow_leak(finding, bug);
}

/* The first suspect of a mismatch is the write whose bytes went missing. Two findings that share
 * only later ones, such as a common wait, have nothing more in common than any two programs. */
static bool miss_the_same_write(const Finding *a, const Finding *b) {
    const char *first = strstr(a->facts, SUSPECT_FACT "mismatch:");
    const char *second = strstr(b->facts, SUSPECT_FACT "mismatch:");
    if (!first || !second)
        return false;
    size_t length = strcspn(first + 1, " ") + 1;
    return strcspn(second + 1, " ") + 1 == length && strncmp(first, second, length) == 0 &&
           string_starts_with(first + length - strlen(":data"), ":data");
}

bool finding_same_bug(const Finding *a, const Finding *b) {
    return finding_could_be(a, b) || finding_could_be(b, a) || miss_the_same_write(a, b);
}
