#include "program/rules.h"

#include "base/text.h"

#include <string.h>

enum { SPEC, POLICY };

const RuleInfo rules[RULE_COUNT] = {
#define RULE(name, id, source, text) {id, (source) == POLICY, text},
#include "program/rules.def"
};

static bool names_a_lack_of_memory(const char *signature) {
    /* An invalid call's error is the one that the specification names, whatever memory there is. */
    return !strstr(signature, "-for-") &&
           (strstr(signature, "_OUT_OF_") || strstr(signature, "_ALLOCATION_FAILURE") ||
            strstr(signature, "EGL_BAD_ALLOC"));
}

RuleSet rules_of_signature(const char *signature) {
    return (RuleSet)string_starts_with(signature, "leak:") << RULE_LIFE_16 |
           (RuleSet)names_a_lack_of_memory(signature) << RULE_MOD_8;
}
