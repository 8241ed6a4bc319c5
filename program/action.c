#include "program/action.h"

#include "program/program.h"

#include <string.h>

const char *const verb_names[VERB_COUNT] = {
    "fill",  "copy",   "launch",  "check",  "acquire", "release", "signal", "wait",
    "flush", "finish", "barrier", "rebind", "stall",   "repeat",  "done",
};

const char *const use_names[USE_COUNT] = {
    "all",         "texture-fetch", "shader-image",  "shader-storage", "texture-update",
    "framebuffer", "pixel-buffer",  "buffer-update",
};

#define NONE KIND_NONE
#define BUFFER KIND_BUFFER
#define IMAGE KIND_IMAGE
#define ON_HOST (TRAIT_BLOCKS | TRAIT_NO_COMMAND)
#define BINDS (TRAIT_BINDS_SOURCE | TRAIT_BINDS_TARGET)
#define OF(name) (1U << BREACH_##name)
#define SOURCE (OF(SOURCE_X) | OF(SOURCE_Y) | OF(SOURCE_LAYER) | OF(SOURCE_BEFORE))
#define TARGET (OF(TARGET_X) | OF(TARGET_Y) | OF(TARGET_LAYER) | OF(TARGET_BEFORE))
#define LIST_AND_SIZE (OF(WAIT_LIST) | OF(SIZE))
#define SHARE (OF(SHARE_FLAGS) | OF(SHARE_NAME))

const ActionInfo actions[ACTION_COUNT] = {
#define ACTION(name, api, verb, via, ...) {API_##api, VERB_##verb, via, __VA_ARGS__},
#include "program/actions.def"
};

Action action_find(Api api, Verb verb) {
    Action action = 0;
    while (action < ACTION_COUNT && (actions[action].api != api || actions[action].verb != verb))
        action++;
    return action;
}

Action action_find_via(Api api, Verb verb, const char *via) {
    for (size_t row = action_find(api, verb); row < ACTION_COUNT; row++)
        if (actions[row].api == api && actions[row].verb == verb && actions[row].via &&
            strcmp(actions[row].via, via) == 0)
            return (Action)row;
    return ACTION_COUNT;
}

Action action_find_check(Api api, Kind kind) {
    for (size_t row = action_find(api, VERB_CHECK); row < ACTION_COUNT; row++)
        if (actions[row].api == api && actions[row].verb == VERB_CHECK &&
            actions[row].source == kind)
            return (Action)row;
    return ACTION_COUNT;
}
