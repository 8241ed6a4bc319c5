/* The ordering rules that the checker enforces. docs/rules.md gives their sources. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    RULE_MOD_3,
    RULE_MOD_5,
    RULE_GL_1,
    RULE_GL_3,
    RULE_GL_4,
    RULE_GL_5,
    RULE_GL_6,
    RULE_GL_8,
    RULE_GL_9,
    RULE_GL_10,
    RULE_GL_12,
    RULE_GL_13,
    RULE_SYNC_1,
    RULE_IMG_4,
    RULE_CL_2,
    RULE_CL_4,
    RULE_CL_5,
    RULE_CL_10,
    RULE_CU_3,
    RULE_CU_6,
    RULE_CUGL_2,
    RULE_CUGL_3,
    RULE_CUGL_4,
    RULE_CUGL_5,
    RULE_FMT_6, /* relied on, and never a reason to refuse */
    RULE_FMT_12,
    RULE_COUNT
} Rule;

typedef uint64_t RuleSet; /* bit N stands for rule N */

typedef struct {
    const char *id;
    bool policy; /* our reading, where the specifications are silent or disagree */
    const char *text;
} RuleInfo;

extern const RuleInfo rules[RULE_COUNT];
