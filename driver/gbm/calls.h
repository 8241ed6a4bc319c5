/* call_gbm_bo_destroy(dispatcher, bo) and the like, for every row of calls.def. */
#pragma once

#include "base/error.h"
#include "driver/dispatch/call_table.h"

#include <gbm.h>
#include <sys/types.h>

/* Finds libgbm and its functions. No GBM call may be made until this has succeeded. */
bool gbm_calls_load(Error *error);

#define CALL(type, name, failing, ...) DECLARE_CALL(type, call_##name, info_##name, __VA_ARGS__)
#define VOID(name, ...) DECLARE_CALL(void, call_##name, info_##name, __VA_ARGS__)
#define HANDLE(name, ...) DECLARE_CALL(uint32_t, call_##name, info_##name, __VA_ARGS__)
#define SYSTEM CALL
#include "driver/gbm/calls.def"
#undef CALL
#undef VOID
#undef HANDLE
#undef SYSTEM
