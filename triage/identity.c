#include "triage/identity.h"

#include <stdio.h>
#include <string.h>

#define SUSPECT " suspect="

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

BugKey finding_bug_key(const char *signature) {
    BugKey key;
    const char *call = strchr(signature, ':');
    const char *class = call ? strchr(call + 1, ':') : NULL;
    const char *shared = class;
    if (class && starts_with(signature, "mismatch:") && strcmp(class, ":race") != 0)
        shared = ":data";
    /* Which of the two a wild access gets depends on what is mapped there. */
    else if (class && strcmp(class, ":SIGBUS") == 0)
        shared = ":SIGSEGV";
    snprintf(key.text, sizeof key.text, "%.*s%s",
             (int)(class ? (size_t)(class - signature) : strlen(signature)), signature,
             shared ? shared : "");
    return key;
}

bool finding_is_certain(const Finding *finding) {
    return !strstr(finding->facts, SUSPECT);
}

/* A suspect is the key that the finding would have if that call were to blame. */
static bool suspects(const Finding *finding, const char *key, size_t length) {
    for (const char *fact = finding->facts; (fact = strstr(fact, SUSPECT));) {
        fact += strlen(SUSPECT);
        if (strcspn(fact, " ") == length && strncmp(fact, key, length) == 0)
            return true;
    }
    return false;
}

/* The first suspect of a mismatch is the write whose bytes went missing. Two findings that share
 * only later ones, such as a common wait, have nothing more in common than any two programs. */
static bool miss_the_same_write(const Finding *a, const Finding *b) {
    const char *first = strstr(a->facts, SUSPECT "mismatch:");
    const char *second = strstr(b->facts, SUSPECT "mismatch:");
    if (!first || !second)
        return false;
    size_t length = strcspn(first + 1, " ") + 1;
    return strcspn(second + 1, " ") + 1 == length && strncmp(first, second, length) == 0 &&
           starts_with(first + length - strlen(":data"), ":data");
}

bool finding_same_bug(const Finding *a, const Finding *b) {
    BugKey first = finding_bug_key(a->signature);
    BugKey second = finding_bug_key(b->signature);
    return strcmp(first.text, second.text) == 0 || suspects(a, second.text, strlen(second.text)) ||
           suspects(b, first.text, strlen(first.text)) || miss_the_same_write(a, b);
}
