/* call_glFinish(dispatcher) and the like, for every row of calls.def. */
#pragma once

#include "driver/dispatch/call_table.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#define CALL(type, name, failing, ...) DECLARE_CALL(type, call_##name, info_##name, __VA_ARGS__)
#define VOID(name, ...) DECLARE_CALL(void, call_##name, info_##name, __VA_ARGS__)
#include "driver/gl/calls.def"
#undef CALL
#undef VOID
