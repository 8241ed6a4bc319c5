/* call_gbm_bo_destroy(dispatch, bo) and the like, for every row of calls.def. */
#pragma once

#include "driver/device/library.h"
#include "driver/dispatch/call_table.h"

#include <gbm.h>
#include <sys/types.h>

#define CALL DECLARED_CALL
#define WRAPPED DECLARED_CALL
#include "driver/gbm/calls.def"
#undef CALL
#undef WRAPPED
