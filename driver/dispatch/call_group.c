#include "driver/dispatch/call_group.h"

#include <stddef.h>

#define AS_INFO(name, api, title, library) {API_##api, title, library},
const CallGroupInfo call_groups[CALL_GROUP_COUNT] = {CALL_GROUPS(AS_INFO)};
