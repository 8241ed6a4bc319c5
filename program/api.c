#include "program/api.h"

#include "base/memory.h"
#include "program/bridge.h"

#define RULES(order, launch, two_objects, deletion, import)                                        \
    { RULE_##order, RULE_##launch, RULE_##two_objects, RULE_##deletion, RULE_##import }

const ApiInfo apis[API_COUNT] = {
#define API(NAME, name, title, prefix, context, rules, ...)                                        \
    {name, title, prefix, context, rules, __VA_ARGS__},
#include "program/apis.def"
};

const SyncInfo sync_info[] = {
    {API_HOST, RULE_MOD_5},      /* none */
    {API_GL, RULE_GL_3},         /* a GL fence */
    {API_GL, RULE_SYNC_1, true}, /* an EGL fence */
    {API_CL, RULE_CL_2},         /* an OpenCL event */
    {API_CUDA, RULE_CU_3},       /* a CUDA event */
    {API_GL, RULE_SYNC_3, true}, /* a native fence */
    {API_HOST, RULE_EXT_5},      /* a semaphore */
};
_Static_assert(COUNT_OF(sync_info) == SYNC_KIND_COUNT, "each kind of sync needs a row");
