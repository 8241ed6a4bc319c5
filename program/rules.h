/* The ordering rules that the checker enforces. docs/rules.md gives their sources. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
#define RULE(name, ...) RULE_##name,
#include "program/rules.def"
#undef RULE
    RULE_COUNT
} Rule;

__extension__ typedef unsigned __int128 RuleSet; /* bit N stands for rule N */
_Static_assert(RULE_COUNT <= 8 * sizeof(RuleSet), "a RuleSet needs a bit for each rule");

typedef struct {
    const char *id;
    bool policy;
    const char *text;
} RuleInfo;

extern const RuleInfo rules[RULE_COUNT];

/* The rules by which a failure with this signature is a fault, whatever its program relies on. */
RuleSet rules_of_signature(const char *signature);
