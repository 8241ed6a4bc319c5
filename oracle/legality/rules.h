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
    RULE_FMT_6,
    RULE_FMT_12,
    RULE_GL_11,
    RULE_SYNC_3,
    RULE_CL_9,
    RULE_CLGL_2,
    RULE_CLGL_3,
    RULE_CLGL_4,
    RULE_CLGL_5,
    RULE_CLGL_6,
    RULE_CLGL_7,
    RULE_CLGL_8,
    RULE_CLGL_9,
    RULE_CLEGL_2,
    RULE_CLEGL_3,
    RULE_CLEGL_4,
    RULE_CLEGL_5,
    RULE_CLEGL_6,
    RULE_CUEGL_2,
    RULE_CUEGL_3,
    RULE_CUEGL_4,
    RULE_CUEGL_5,
    RULE_STR_3,
    RULE_STR_8,
    RULE_STR_9,
    RULE_STR_10,
    RULE_EXT_3,
    RULE_EXT_4,
    RULE_EXT_5,
    RULE_EXT_6,
    RULE_EXT_7,
    RULE_EXT_9,
    RULE_DMA_3,
    RULE_CL_1,
    RULE_CU_1,
    RULE_VIEW_1,
    RULE_LIFE_1,
    RULE_LIFE_4,
    RULE_LIFE_8,
    RULE_FMT_5,
    RULE_FMT_7,
    RULE_FMT_8,
    RULE_FMT_9,
    RULE_LIFE_11,
    RULE_LIFE_12,
    RULE_LIFE_5,
    RULE_CUGL_7,
    RULE_LIFE_10,
    RULE_MOD_2,
    RULE_MOD_8,
    RULE_LIFE_16,
    RULE_CL_11,
    RULE_CLEGL_7,
    RULE_EXT_10,
    RULE_EXT_11,
    RULE_FMT_14,
    RULE_STR_12,
    RULE_COUNT
} Rule;

__extension__ typedef unsigned __int128 RuleSet; /* bit N stands for rule N */
_Static_assert(RULE_COUNT <= 8 * sizeof(RuleSet), "a RuleSet needs a bit for each rule");

typedef struct {
    const char *id;
    bool policy; /* our reading, where the specifications are silent or disagree */
    const char *text;
} RuleInfo;

extern const RuleInfo rules[RULE_COUNT];

/* The rules by which a failure with this signature is a fault, whatever its program relies on. */
RuleSet rules_of_signature(const char *signature);
