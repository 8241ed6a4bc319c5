#include "program/action.h"

#include "program/program.h"

#include <string.h>

const char *const verb_names[VERB_COUNT] = {
    "fill",  "copy",   "launch",  "check",  "acquire", "release", "signal", "wait",
    "flush", "finish", "barrier", "rebind", "stall",   "repeat",  "done",
};

const char *const use_names[USE_COUNT] = {
    "all",           "texture-fetch", "shader-image",  "shader-storage", "texture-update",
    "framebuffer",   "pixel-buffer",  "buffer-update", "client-mapped",  "vertex-attrib-array",
    "element-array", "uniform",
};

#define NONE KIND_NONE
#define BUFFER KIND_BUFFER
#define IMAGE KIND_IMAGE
#define ON_HOST (TRAIT_BLOCKS | TRAIT_NO_COMMAND)
#define BINDS (TRAIT_BINDS_SOURCE | TRAIT_BINDS_TARGET)
#define DRAWS (TRAIT_BINDS_TARGET | TRAIT_CONVERTS | TRAIT_RENDERS | TRAIT_DRAWS)
#define OF(name) (1U << BREACH_##name)
#define SOURCE (OF(SOURCE_X) | OF(SOURCE_Y) | OF(SOURCE_LAYER) | OF(SOURCE_BEFORE))
#define TARGET (OF(TARGET_X) | OF(TARGET_Y) | OF(TARGET_LAYER) | OF(TARGET_BEFORE))
#define LIST_AND_SIZE (OF(WAIT_LIST) | OF(SIZE))
#define SHARE (OF(SHARE_FLAGS) | OF(SHARE_NAME))

const ActionInfo actions[ACTION_COUNT] = {
#define ACTION(name, api, verb, via, ...) {API_##api, VERB_##verb, via, __VA_ARGS__},
#define TARGET_NEEDS(...)
#include "program/actions.def"
};

/* The first row that has all that `wanted` gives of via, source and traits, or ACTION_COUNT. */
static Action find(ActionInfo wanted) {
    for (const ActionInfo *row = actions; row < actions + ACTION_COUNT; row++)
        if (row->api == wanted.api && row->verb == wanted.verb &&
            (!wanted.via || (row->via && strcmp(row->via, wanted.via) == 0)) &&
            (!wanted.source || row->source == wanted.source) &&
            (row->traits & wanted.traits) == wanted.traits)
            return (Action)(row - actions);
    return ACTION_COUNT;
}

Action action_find(Api api, Verb verb) {
    return find((ActionInfo){api, verb});
}

Action action_find_via(Api api, Verb verb, const char *via) {
    return find((ActionInfo){api, verb, via});
}

Action action_find_check(Api api, Kind kind) {
    return find((ActionInfo){api, VERB_CHECK, .source = kind});
}

Action action_find_host_wait(Api api) {
    unsigned flushes = apis[api].needs_flush ? TRAIT_FLUSHES : 0;
    return find((ActionInfo){api, VERB_WAIT, .traits = TRAIT_BLOCKS | flushes});
}

bool actions_are_one_call(Action a, Action b) {
    return actions[a].api == actions[b].api && actions[a].verb == actions[b].verb &&
           actions[a].sync == actions[b].sync && strcmp(actions[a].call, actions[b].call) == 0;
}
