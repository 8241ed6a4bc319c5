/* call_glFinish(dispatch) and the like, for every row of calls.def. */
#pragma once

#include "driver/dispatch/call_table.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#define CALL DECLARED_CALL
#include "driver/gl/calls.def"
#undef CALL
