/* Says which of the drivers' handles are which of a program's names, for someone in a debugger.
 * Private to driver/. */
#pragma once

#include "driver/backend/backend.h"

/* A line for each timeline and object. It calls no driver. */
void debug_handles_print(const Lane *lane, Text *text);
