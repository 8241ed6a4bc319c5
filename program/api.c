#include "program/api.h"

#include "program/bridge.h"

#define RULES(order, launch, two_objects, deletion, import)                                        \
    { RULE_##order, RULE_##launch, RULE_##two_objects, RULE_##deletion, RULE_##import }

const ApiInfo apis[API_COUNT] = {
#define API(NAME, name, title, prefix, context, rules, ...)                                        \
    {name, title, prefix, context, rules, __VA_ARGS__},
#include "program/apis.def"
};

const SyncInfo sync_info[SYNC_KIND_COUNT] = {
#define SYNC(name, signaller, letter, rule, any_context) {signaller, rule, letter, any_context},
#include "program/syncs.def"
};
